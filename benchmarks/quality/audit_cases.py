"""Tables whose wrong targets are known: injected, made by people and rules, or absent."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rockelm.noise import corrupt_targets, flip_labels

from ..report import Scope
from .mixed_data import read
from .protocol import tables

INJECTED = [
    "wdbc",
    "ionosphere",
    "australian",
    "qsar",
    "spambase",
    "banana",
    "splice",
    "wifi",
    "segment",
    "usps",
]
REAL = [
    *["music_genre", "ktas_triage", "wilms_histology", "agnews_crowd", "amazon_isbook"],
    *["yoruba_news", "hausa_news", "youtube_rules", "trec_rules"],
]
OUTCOMES = [
    "telco_churn",
    "bank_marketing",
    "compas",
    "credit_card_default",
    "give_me_some_credit",
    "diabetes130",
]
NUMERIC = ["abalone", "ames_housing", "california_housing", "cpu_act", "kin8nm", "king_county_houses"]
MOST_ROWS = 3000


@dataclass(frozen=True)
class Case:
    errors: str
    name: str
    X: pd.DataFrame
    given: Any
    truth: Any


def _sample(folder: str, name: str) -> pd.DataFrame:
    table = read(folder, name)
    return table.sample(min(MOST_ROWS, len(table)), random_state=1, ignore_index=True)


def injected(scope: Scope) -> Iterator[Case]:
    for name, (X, y) in tables(scope.some(INJECTED)).items():
        chosen, n_classes = np.random.default_rng(1).random(len(y)) < 0.2, y.max() + 1
        first, second = np.argsort(-np.bincount(y), kind="stable")[:2]
        kinds = {
            "5% flipped": flip_labels(X, y, 0.05, random_state=0)[1],
            "20% flipped": flip_labels(X, y, 0.2, random_state=0)[1],
            "20% to the next class": np.where(chosen & (y < n_classes - 1), y + 1, y),
        }
        if n_classes > 2:
            swapped = chosen & np.isin(y, [first, second])
            kinds["20% of two classes swapped"] = np.where(swapped, first + second - y, y)
        for errors, given in kinds.items():
            yield Case(errors, name, pd.DataFrame(X), given, y)


def real(scope: Scope) -> Iterator[Case]:
    for name in scope.some(REAL):
        table = _sample("real-noise", name)
        given, classes = pd.factorize(table.pop("noisy"), sort=True)
        truth = classes.get_indexer(table.pop("target"))
        yield Case("real", name, table, given, truth)


def outcomes(scope: Scope) -> Iterator[Case]:
    for name in scope.some(OUTCOMES):
        table = _sample("classification", name)
        y = pd.factorize(table.pop("target"), sort=True)[0]
        yield Case("none", name, table, y, y)


def numeric(scope: Scope) -> Iterator[Case]:
    for name in scope.some(NUMERIC):
        table = _sample("regression", name)
        y = table.pop("target").to_numpy(float)
        yield Case("10% of numbers wrong", name, table, corrupt_targets(table, y, 0.1, random_state=0)[1], y)
