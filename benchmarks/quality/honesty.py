"""Whether what a model says of itself holds on new rows: its out-of-fold scores and its importances."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import spearmanr
from sklearn.inspection import permutation_importance

from ..report import Results, Scope
from .mixed import MODELS, fitted, points, predictions
from .mixed_data import MOST_TRAINING_ROWS, Split, names, split

_METRICS = {"classification": ("roc_auc", "AUC"), "regression": ("r2", "R²")}
_SUBJECTS, _VISITS, _DRIFT = 1000, 5, 0.05
_PERMUTED_ROWS = 3000


def _optimism(model: Any, task: str, data: Split) -> float:
    out_of_fold = 100 * model.cv_scores_.loc[_METRICS[task][0], "model"]
    return float(out_of_fold - points(data.y_test, predictions(model, data.X_test)))


def _visits(data: Split) -> tuple[Split, Any]:
    """Make each row a subject that is seen several times, with one target and slightly different numbers."""
    groups, rng = np.repeat(np.arange(len(data.y)), _VISITS), np.random.default_rng(0)
    X = data.X.iloc[groups].reset_index(drop=True)
    for name in X.select_dtypes("number"):
        spread = np.subtract(*np.nanpercentile(X[name], [75, 25]))
        X[name] = X[name] + _DRIFT * spread * rng.normal(size=len(X))
    return Split(X, data.y[groups], data.X_test, data.y_test), groups


def _trial(task: str, name: str) -> dict[str, float]:
    found = {}
    for title, rows in {"up to 15,000 rows": MOST_TRAINING_ROWS, "1,000 rows": 1000, "300 rows": 300}.items():
        data = split(task, name, most_rows=rows)
        model = fitted(MODELS[task], data)
        found[title] = _optimism(model, task, data)
        if rows == MOST_TRAINING_ROWS:
            found["agreement"] = _agreement(model, data)
    data, groups = _visits(split(task, name, most_rows=_SUBJECTS))
    if data.X.select_dtypes("number").shape[1]:
        found["1,000 subjects seen 5 times, with `groups`"] = _optimism(
            fitted(MODELS[task], data, groups), task, data
        )
        found["the same without `groups`"] = _optimism(fitted(MODELS[task], data), task, data)
    return found


def _agreement(model: Any, data: Split) -> float:
    def score(model: Any, X: Any, y: Any) -> float:
        return points(y, predictions(model, X))

    X, y = data.X_test[:_PERMUTED_ROWS], data.y_test[:_PERMUTED_ROWS]
    permuted = permutation_importance(model, X, y, scoring=score, n_repeats=1, random_state=0)
    return float(spearmanr(model.feature_importances_, permuted.importances_mean).statistic)


def honesty(scope: Scope) -> Results:
    gaps, agreements = {}, {}
    for task, (_, metric) in _METRICS.items():
        found = pd.DataFrame(Parallel(-1)(delayed(_trial)(task, name) for name in names(scope, task)))
        agreements[task] = found.pop("agreement").agg(["median", "min"])
        gaps[metric] = {title: f"{gap.mean():+.2f} ± {gap.sem():.2f}" for title, gap in found.items()}
    yield "out-of-fold-scores", pd.DataFrame(gaps).rename_axis("`cv_scores_` minus the test score, points")
    yield "importances", pd.DataFrame(agreements).map("{:.2f}".format).rename_axis("rank correlation")
