"""Rows that come later than all training rows, from the folder future/."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone

from ..report import Results, Scope
from .boosted import PEERS, boosted_predictions
from .mixed import MODELS, error_of, fitted, predictions
from .mixed_data import MOST_TRAINING_ROWS, Split, names, read

SETTINGS = {"`None`": None, '`"auto"`': "auto", "named": "time"}


def _cut(task: str, name: str) -> Split:
    X = read(f"future/{task}", name)
    target = X.pop("target").to_numpy()
    y = np.unique(target, return_inverse=True)[1] if task == "classification" else target.astype(float)
    end = int((X["time"] < X["time"].iloc[int(0.7 * len(X))]).sum())
    train = slice(max(end - MOST_TRAINING_ROWS, 0), end)
    return Split(X[train], y[train], X[end:], y[end:])


def _with_seasons(data: Split) -> Split:
    def widened(X: pd.DataFrame) -> pd.DataFrame:
        dates = pd.to_datetime(X["time"]).dt
        return X.assign(day_of_year=dates.day_of_year, hour_of_day=dates.hour)

    return (
        data
        if data.X["time"].dtype.kind in "if"
        else replace(data, X=widened(data.X), X_test=widened(data.X_test))
    )


def _promised(model: Any) -> float:
    scores = getattr(model, "forward_scores_", model.cv_scores_)["model"]
    if "rmse" in scores:
        return scores["rmse"]
    return 1 - scores["roc_auc"] if len(model.classes_) == 2 else scores["log_loss"]


def _trial(task: str, name: str) -> list[dict[str, Any]]:
    data, rows = _cut(task, name), []
    peer = error_of(data.y_test, boosted_predictions(_with_seasons(data), *PEERS["LightGBM"], refits=True))
    for title, setting in SETTINGS.items():
        model = fitted(clone(MODELS[task]).set_params(time_column=setting), data)
        error = error_of(data.y_test, predictions(model, data.X_test))
        rows.append({"time_column": title, "error": error / peer, "promise": _promised(model) / error})
        if task == "regression":
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                low, high = model.predict_interval(data.X_test).T
            rows[-1]["coverage"] = 100 * np.mean((low <= data.y_test) & (data.y_test <= high))
    return rows


def later_rows(scope: Scope) -> Results:
    jobs = (delayed(_trial)(task, name) for task in MODELS for name in names(scope, f"future/{task}"))
    results = pd.DataFrame([row for rows in Parallel(-1)(jobs) for row in rows]).set_index("time_column")
    ratios = np.exp(np.log(results[["error", "promise"]]).groupby(level=0, sort=False).mean())
    by_setting = results.groupby(level=0, sort=False)
    table = {
        "error, over LightGBM's": ratios["error"].map("{:.2f}".format),
        "the same, at worst": by_setting["error"].max().map("{:.2f}".format),
        "promised error, over the real one": ratios["promise"].map("{:.2f}".format),
        "coverage of 90% intervals, %": by_setting["coverage"].mean().map("{:.0f}".format),
        "the same, on the worst table": by_setting["coverage"].min().map("{:.0f}".format),
    }
    yield "later-rows", pd.DataFrame(table).T.rename_axis("`time_column`")
