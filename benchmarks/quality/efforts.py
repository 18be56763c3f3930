"""What each effort gives and costs on the clean mixed tables, beside one CatBoost model."""

from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from sklearn.metrics import log_loss, root_mean_squared_error

from ..report import Results, Scope
from .boosted import PEERS, peer_predictions
from .mixed import MODELS, fitted, points, predictions
from .mixed_data import names, split


def _error(y: Any, predicted: Any) -> float:
    if predicted.ndim == 1:
        return root_mean_squared_error(y, predicted)
    return log_loss(y, predicted) if predicted.shape[1] > 2 else 1 - points(y, predicted) / 100


def _trial(task: str, name: str, effort: str) -> dict[str, Any]:
    data, started = split(task, name, "clean"), process_time()
    model = fitted(clone(MODELS[task]).set_params(effort=effort), data)
    seconds = process_time() - started
    ours = _error(data.y_test, predictions(model, data.X_test))
    theirs = _error(data.y_test, peer_predictions(task, name, "clean", *PEERS["CatBoost"]))
    return {"effort": effort, "table": name, "ratio": ours / theirs, "seconds": seconds}


def efforts(scope: Scope) -> Results:
    tables = [(task, name) for task in MODELS for name in names(scope, task)]
    jobs = (delayed(_trial)(*table, effort) for effort in ("low", "medium", "high") for table in tables)
    by_effort = pd.DataFrame(Parallel(-1)(jobs)).groupby("effort", sort=False)
    ratios = by_effort["ratio"]
    columns = {
        "error over CatBoost's: geometric mean": ratios.agg(lambda r: f"{np.exp(np.log(r).mean()):.3f}"),
        "median": ratios.median().map("{:.3f}".format),
        "tables ahead": ratios.agg(lambda r: f"{(r < 1).sum()} of {len(r)}"),
        "median seconds on one core": by_effort["seconds"].median().map("{:.1f}".format),
    }
    yield "efforts", pd.DataFrame(columns)
