"""CatBoost and LightGBM as a careful user runs them: native categories, dates as numbers, early stopping."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Memory

from .mixed_data import Split, split

PEERS: dict[str, tuple[str, dict[str, Any]]] = {
    "CatBoost": ("catboost", {}),
    "LightGBM": ("lightgbm", {}),
    "LightGBM, Huber loss": ("lightgbm", {"objective": "huber", "alpha": 0.3}),
}
_STOPPING_SHARE, _PATIENCE = 0.15, 50
_DATE = r"\d+[-/]\d+[-/]\d+"


def _for_trees(data: Split) -> tuple[pd.DataFrame, pd.DataFrame]:
    columns = []
    for _, cells in pd.concat([data.X, data.X_test], ignore_index=True).items():
        if cells.dtype.kind in "biuf":
            columns.append(cells)
        elif cells.dropna().astype(str).str.match(_DATE).all():
            days = pd.to_datetime(cells, format="mixed")
            columns += [(days - days.min()).dt.days, days.dt.month, days.dt.day_of_week]
        else:
            columns.append(cells.astype(object).fillna("").astype(str).astype("category"))
    table = pd.concat(columns, axis=1, ignore_index=True).add_prefix("c")
    return table[: len(data.X)], table[len(data.X) :]


def boosted_predictions(
    data: Split, library: str, options: dict[str, Any], threads: int = 1, refits: bool = False
) -> Any:
    (X, X_test), is_numeric = _for_trees(data), data.y.dtype.kind == "f"
    low, centre, high = np.percentile(data.y, [25, 50, 75])
    unit = high - low or 1.0  # the Huber loss's knee is in these units
    y, cut = (data.y - centre) / unit if is_numeric else data.y, int((1 - _STOPPING_SHARE) * len(X))
    if library == "catboost":
        from catboost import CatBoostClassifier, CatBoostRegressor

        model = (CatBoostRegressor if is_numeric else CatBoostClassifier)(
            cat_features=list(X.select_dtypes("category")),
            early_stopping_rounds=_PATIENCE,
            thread_count=threads,
            silent=True,
            allow_writing_files=False,
        )
    else:
        from lightgbm import LGBMClassifier, LGBMRegressor

        model = (LGBMRegressor if is_numeric else LGBMClassifier)(
            n_estimators=3000,
            learning_rate=0.05,
            colsample_bytree=0.7,
            early_stopping_round=_PATIENCE,
            n_jobs=threads,
            verbose=-1,
            **options,
        )
    with warnings.catch_warnings(action="ignore"):
        model.fit(X[:cut], y[:cut], eval_set=[(X[cut:], y[cut:])])
        if refits:  # LightGBM only
            model.set_params(n_estimators=model.best_iteration_, early_stopping_round=0).fit(X, y)
    return centre + unit * model.predict(X_test) if is_numeric else model.predict_proba(X_test)


@Memory(Path(__file__).parents[2] / "build" / "peers", verbose=0).cache
def peer_predictions(task: str, name: str, condition: str, library: str, options: dict[str, Any]) -> Any:
    """The peers take most of a run, and do not change with rockelm."""
    return boosted_predictions(split(task, name, condition), library, options)
