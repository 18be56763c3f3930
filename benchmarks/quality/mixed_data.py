"""Real mixed tables, split and spoiled, from the folders classification/ and regression/."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rockelm.noise import corrupt_targets, flip_labels

from ..report import Scope

MOST_TRAINING_ROWS, MOST_TEST_ROWS, WRONG = 15_000, 20_000, 0.1
CONDITIONS = ["clean", "10% wrong"]


@dataclass(frozen=True)
class Split:
    X: pd.DataFrame
    y: Any
    X_test: pd.DataFrame
    y_test: Any


def folder_of(task: str) -> Path:
    if not os.environ.get("ROCKELM_TABLES"):
        raise ValueError("Set ROCKELM_TABLES to a folder that holds the mixed tables: see docs/accuracy.md.")
    return Path(os.environ["ROCKELM_TABLES"], task)


def names(scope: Scope, task: str) -> list[str]:
    return scope.some(sorted(path.name.removesuffix(".csv.gz") for path in folder_of(task).glob("*.csv.gz")))


def read(task: str, name: str) -> pd.DataFrame:
    # Some levels are spelled "None", so only an empty cell is a missing value.
    return pd.read_csv(
        folder_of(task) / f"{name}.csv.gz", keep_default_na=False, na_values=[""], low_memory=False
    )


def split(task: str, name: str, condition: str = "clean", most_rows: int = MOST_TRAINING_ROWS) -> Split:
    """Test rows stay clean. The defaults were chosen on another split of these tables."""
    X = read(task, name).sample(frac=1, random_state=1, ignore_index=True)
    target = X.pop("target").to_numpy()
    y = np.unique(target, return_inverse=True)[1] if task == "classification" else target.astype(float)
    n_train = min(most_rows, int(0.7 * len(y)))
    train, test = slice(n_train), slice(n_train, n_train + MOST_TEST_ROWS)
    spoil = flip_labels if task == "classification" else corrupt_targets
    given = y[train] if condition == "clean" else spoil(X[train], y[train], WRONG, random_state=0)[1]
    return Split(X[train], given, X[test], y[test])
