"""The data sets and the ways they are corrupted."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rockelm.datasets import load_benchmark
from rockelm.evaluation import compare

from ..report import Scope

# The defaults were chosen on the first group. The second played no part in that.
DEVELOPMENT = [
    *["heart", "australian", "banana", "german", "horse-colic", "ilpd", "ionosphere", "musk", "pima", "qsar"],
    *["sonar", "spambase", "splice", "thyroid", "usps", "vote", "wdbc", "wholesale", "wifi", "wilt"],
]
UNSEEN = ["breast-w", "cleveland", "hepatitis", "mammographic", "wpbc"]
MOST_ROWS = 2000
CONDITIONS = {
    "clean": {"levels": [0]},
    "20% wrong labels": {"noise": "labels", "levels": [0.2]},
    "noisy features": {"noise": "gaussian", "levels": [0.5]},
    "10% outliers": {"noise": "outliers", "levels": [0.1]},
    "30% missing": {"noise": "missing", "levels": [0.3], "corrupt": "all"},
}


def tables(names: list[str]) -> dict[str, Any]:
    found = {}
    for name in names:
        X, y = load_benchmark(name)
        rows = np.random.default_rng(1).permutation(len(y))[:MOST_ROWS]
        found[name] = X[rows], np.unique(y[rows], return_inverse=True)[1]
    return found


def under_conditions(
    scope: Scope, models: dict[str, Any], names: list[str], conditions: Iterable[str] = CONDITIONS
) -> pd.DataFrame:
    sets, options = tables(scope.some(names)), {"cv": scope.folds(5), "scoring": "accuracy", "n_jobs": -1}
    return pd.concat(
        compare(models, sets, **options, **CONDITIONS[condition]).assign(condition=condition)
        for condition in conditions
    )


def mean_accuracy(results: pd.DataFrame, rows: Any = "model") -> pd.DataFrame:
    if (failed := results["error"][results["error"] != ""]).size:
        raise ValueError(failed.iloc[0])
    return 100 * results.pivot_table("accuracy", rows, "condition", sort=False)
