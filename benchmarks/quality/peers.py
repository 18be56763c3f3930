"""Accuracy and calibration beside SVMs, forests and boosted trees."""

from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import KNNImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.svm import SVC

from rockelm import RobustELMClassifier
from rockelm.evaluation import compare

from ..report import Results, Scope
from .protocol import DEVELOPMENT, UNSEEN, mean_accuracy, tables, under_conditions

OURS = "RobustELMClassifier"


def prepared(model: Any, scaler: Any = None) -> Any:
    return make_pipeline(scaler or StandardScaler(), KNNImputer(keep_empty_features=True), model)


def boosted() -> Any:
    return LGBMClassifier(n_jobs=1, verbose=-1)


def _models() -> dict[str, Any]:
    return {
        OURS: RobustELMClassifier(),
        "SVC, C tuned": prepared(GridSearchCV(SVC(), {"C": [0.2, 1, 5, 25]}, cv=3)),
        "SVC on quantiles": prepared(SVC(), QuantileTransformer(n_quantiles=50)),
        "ExtraTrees": ExtraTreesClassifier(),
        "LightGBM": boosted(),
    }


def _summary(results: pd.DataFrame) -> pd.DataFrame:
    table, by_set = mean_accuracy(results), mean_accuracy(results, ["model", "dataset"])
    leads = [by_set.loc[OURS, name] - by_set.loc[table[name].drop(OURS).idxmax(), name] for name in table]
    last = {lead.name: f"{lead.mean():+.1f} ± {lead.sem():.1f}" for lead in leads}
    return pd.concat([table, pd.DataFrame(last, ["lead over the best peer"])]).rename_axis("accuracy, %")


def accuracy(scope: Scope) -> Results:
    yield "accuracy", _summary(under_conditions(scope, _models(), DEVELOPMENT))


def unseen(scope: Scope) -> Results:
    yield "accuracy-unseen", _summary(under_conditions(scope, _models(), UNSEEN))


def _calibration_error(model: Any, X: Any, y: Any) -> float:
    """The gap between confidence and accuracy, over ten equal bins of the top probability."""
    probabilities = model.predict_proba(X)
    confidence = probabilities.max(axis=1)
    gaps = confidence - (probabilities.argmax(axis=1) == y)
    return float(np.abs(np.bincount(np.minimum(10 * confidence, 9).astype(int), gaps)).sum() / len(y))


def calibration(scope: Scope) -> Results:
    models = {
        OURS: RobustELMClassifier(),
        "calibrated SVC": prepared(CalibratedClassifierCV(SVC(), ensemble=False)),
        "LightGBM": boosted(),
        "calibrated LightGBM": CalibratedClassifierCV(boosted(), ensemble=False),
    }
    scoring = {"log loss": "neg_log_loss", "calibration error": _calibration_error}
    results = compare(
        models, tables(scope.some(DEVELOPMENT)), levels=[0], cv=scope.folds(5), scoring=scoring, n_jobs=-1
    )
    yield "calibration", results.groupby("model", sort=False)[list(scoring)].mean().abs().map("{:.3f}".format)
