"""Elo ratings among TabArena's published entries, on those of its tables that are at hand.

TabArena's first split is rebuilt from its description: pandas shuffles the table, and OpenML cuts it as
Weka's three-fold cross-validation does.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from rockelm.datasets import load_benchmark

from ..report import Results, Scope
from .mixed import MODELS, error_of, fitted, predictions
from .mixed_data import Split, folder_of, read

_TABLES = {  # TabArena's name: ours, and how often its copy was shuffled
    "Bank_Customer_Churn": ("churn_modelling", 1),
    "bank-marketing": ("bank_marketing", 2),
    "diabetes": ("pima", 1),
    "heloc": ("heloc", 2),
    "HR_Analytics_Job_Change_of_Data_Scientists": ("hr_job_change", 1),
    "jm1": ("jm1", 1),
    "online_shoppers_intention": ("online_shoppers", 2),
    "students_dropout_and_academic_success": ("student_dropout", 2),
    "wine_quality": ("wine_quality", 2),
}
_ANCHOR, _ANCHOR_ELO = "CAT (default)", 1361
_ENTRIES = {
    "TABICLV2 (default)": "TabICLv2, pretrained, on a GPU",
    "REALMLP_GPU (tuned + ensemble)": "RealMLP, tuned and ensembled, on a GPU",
    "CAT (tuned + ensemble)": "CatBoost, tuned and ensembled",
    _ANCHOR: "CatBoost, a bag of eight with default settings",
}
_OURS = {"medium": "rockelm", "high": 'rockelm, `effort="high"`'}
_PRIOR_WINS = 0.01  # of each entry over each other, which keeps every rating finite


def _java_draws(bounds: range) -> Iterator[int]:
    """Yield ``java.util.Random(0).nextInt(bound)`` for each bound."""
    state = multiplier = 0x5DEECE66D
    for bound in bounds:
        is_power_of_two, bits = bound.bit_count() == 1, None
        while bits is None or (not is_power_of_two and bits >= 2**31 - 2**31 % bound):
            state = (multiplier * state + 11) % 2**48
            bits = state >> 17
        yield bits * bound >> 31 if is_power_of_two else bits % bound


def _test_rows(y: Any, has_classes: bool) -> Any:
    rows, bounds = np.arange(len(y)), range(len(y), 1, -1)
    for bound, draw in zip(bounds, _java_draws(bounds), strict=True):
        rows[[bound - 1, draw]] = rows[[draw, bound - 1]]
    if not has_classes:
        return rows[: len(rows[::3])]
    end = 0
    while end < len(rows):  # Weka swaps the rows of one class after another to the front
        for place in end + np.flatnonzero(y[rows[end:]] == y[rows[end]]):
            rows[[end, place]] = rows[[place, end]]
            end += 1
    return rows[::3]


def _error(name: str, shuffles: int, effort: str) -> float:
    task = "regression" if name == "wine_quality" else "classification"
    if name == "pima":
        numbers, labels = load_benchmark(name)
        X = pd.DataFrame(numbers).assign(target=labels)
    else:
        X = read(task, name).drop(columns=["day", "month"] if name == "bank_marketing" else [])
    for _ in range(shuffles):
        X = X.sample(frac=1, random_state=42, ignore_index=True)
    target = X.pop("target").to_numpy()
    y = np.unique(target, return_inverse=True)[1] if task == "classification" else target.astype(float)
    tests = np.isin(np.arange(len(y)), _test_rows(y, task == "classification"))
    data = Split(X[~tests], y[~tests], X[tests], y[tests])
    model = fitted(clone(MODELS[task]).set_params(effort=effort), data)
    return error_of(data.y_test, predictions(model, data.X_test))


def _elo(errors: pd.DataFrame) -> pd.Series:
    """Bradley and Terry's model is a logistic regression on who beat whom."""
    entries = np.eye(errors.shape[1])
    winners, losers = np.nonzero(1 - entries)
    wins = np.sum(errors.to_numpy()[:, winners] < errors.to_numpy()[:, losers], axis=0) + _PRIOR_WINS
    matches = entries[winners] - entries[losers]
    model = LogisticRegression(C=1e6, fit_intercept=False, tol=1e-8, max_iter=1000)
    model.fit(np.vstack([matches, -matches]), np.repeat([1, 0], len(wins)), np.tile(wins, 2))
    ratings = pd.Series(400 / np.log(10) * model.coef_[0], errors.columns)
    return ratings - ratings[_ANCHOR] + _ANCHOR_ELO


def arena(scope: Scope) -> Results:
    titles = scope.some(list(_TABLES))
    published = pd.read_csv(folder_of("tabarena.csv"), index_col=0).loc[titles]
    found = {}
    for effort, entry in _OURS.items():
        errors = Parallel(-1)(delayed(_error)(*_TABLES[title], effort) for title in titles)
        ratings = _elo(published.assign(ours=errors))
        found |= {entry: ratings["ours"]} | ratings[list(_ENTRIES)].rename(_ENTRIES).to_dict()
    ranked = pd.Series(found).sort_values(ascending=False).map("{:.0f}".format)
    yield "arena", ranked.rename_axis("entry").to_frame("Elo")
