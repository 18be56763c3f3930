"""Counts and claims, from the folder amounts/, beside LightGBM with the same loss."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import d2_tweedie_score
from sklearn.model_selection import KFold

from rockelm import RobustELMRegressor

from ..report import Results, Scope
from .mixed_data import names, read

POWERS = {"poisson": 1.0, "tweedie": 1.5, "gamma": 2.0}


def _lightgbm(X: pd.DataFrame, y: Any, weights: Any, loss: str) -> Any:
    from lightgbm import LGBMRegressor

    cut = int(0.85 * len(y))
    small = {"num_leaves": 15, "min_child_samples": 50, "learning_rate": 0.05, "colsample_bytree": 0.7}
    model = LGBMRegressor(
        objective=loss, n_estimators=3000, early_stopping_round=50, n_jobs=1, verbose=-1, **small
    )
    return model.fit(
        X[:cut], y[:cut], weights[:cut], eval_set=[(X[cut:], y[cut:])], eval_sample_weight=[weights[cut:]]
    )


def _trial(name: str, n_folds: int) -> dict[str, str]:
    X = read("amounts", name).sample(frac=1, random_state=1, ignore_index=True)
    amounts = X.pop("target").to_numpy(float)
    loss = (
        "gamma"
        if amounts.min() > 0
        else "tweedie"
        if (amounts % 1).any() or amounts.max() >= 100
        else "poisson"
    )
    exposure = X.pop("exposure").to_numpy(float) if "exposure" in X else np.ones(len(X))
    y, (ours, theirs) = amounts / exposure, np.empty((2, len(X)))
    coded = X.astype({name: "category" for name in X if X[name].dtype.kind not in "biuf"})
    with warnings.catch_warnings(action="ignore"):
        for train, test in KFold(n_folds).split(X):
            model = RobustELMRegressor(loss=loss, random_state=0).fit(
                X.iloc[train], y[train], exposure[train]
            )
            ours[test] = model.predict(X.iloc[test])
            theirs[test] = _lightgbm(coded.iloc[train], y[train], exposure[train], loss).predict(
                coded.iloc[test]
            )
    row = {"table": f"`{name}`", "loss": loss}
    for who, predicted in {"rockelm": ours, "LightGBM": theirs}.items():
        explained = d2_tweedie_score(y, predicted, sample_weight=exposure, power=POWERS[loss])
        row[f"{who}: D², %"] = f"{100 * explained:.1f}"
        row[f"{who}: total"] = f"{exposure @ predicted / amounts.sum():.2f}"
    return row


def amounts(scope: Scope) -> Results:
    rows = Parallel(-1)(delayed(_trial)(name, scope.folds(3)) for name in names(scope, "amounts"))
    yield "amounts", pd.DataFrame(rows).set_index("table")
