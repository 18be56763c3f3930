"""The scores of a comparison: scikit-learn's, and three of our own."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import check_scoring, mean_absolute_error, roc_auc_score

from .._common.types import Array, Data

Scorer = Callable[[Any, Data, Data], float]

CLASSIFIER_SCORES = ("accuracy", "f1_macro", "auc", "log_loss")
REGRESSOR_SCORES = ("r2", "mean_absolute_error")
_LEAST_PROBABILITY = np.finfo(float).eps  # keeps the loss of a sure mistake finite, as scikit-learn does


def _class_scores(model: Any, X: Data, method: str) -> pd.DataFrame | None:
    """Return what `method` gives, with a column for each class, or None if the model has no such scores."""
    try:
        scores, classes = np.asarray(getattr(model, method)(X), dtype=float), model.classes_
    except (AttributeError, NotImplementedError):
        return None
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    elif method == "decision_function" and _scores_pairs(model):
        return None
    usable = scores.shape[1] == len(classes) and np.isfinite(scores).all()
    return pd.DataFrame(scores, columns=classes) if usable else None


def _scores_pairs(model: Any) -> bool:
    """An SVC can score pairs of classes, and three classes have three pairs."""
    settings = getattr(model, "best_estimator_", model).get_params()
    return any(name.endswith("decision_function_shape") and settings[name] == "ovo" for name in settings)


def _for_labels(scores: pd.DataFrame, y: Data) -> tuple[Array, Array]:
    """Return which rows have each label of y, and their scores for it: 0 if the model never saw it."""
    labels, codes = np.unique(y, return_inverse=True)
    columns = scores.columns.get_indexer(labels)
    return codes[:, None] == np.arange(len(labels)), np.where(columns >= 0, scores.to_numpy()[:, columns], 0)


def _auc(model: Any, X: Data, y: Data) -> float:
    """Return the area under the ROC curve of each class against the rest, averaged."""
    scores = _class_scores(model, X, "predict_proba")
    if scores is None:
        scores = _class_scores(model, X, "decision_function")
    if scores is None or len(np.unique(y)) < 2:
        return np.nan
    return float(roc_auc_score(*_for_labels(scores, y)))


def _log_loss(model: Any, X: Data, y: Data) -> float:
    probabilities = _class_scores(model, X, "predict_proba")
    if probabilities is None:
        return np.nan
    is_label, of_labels = _for_labels(probabilities, y)
    return float(-np.log(np.maximum(of_labels[is_label], _LEAST_PROBABILITY)).mean())


def _mean_absolute_error(model: Any, X: Data, y: Data) -> float:
    return float(mean_absolute_error(y, model.predict(X)))


LOSSES: dict[str, Scorer] = {"log_loss": _log_loss, "mean_absolute_error": _mean_absolute_error}
_OURS: dict[str, Scorer] = {"auc": _auc, **LOSSES}


def named_scorers(scoring: Any) -> dict[str, Scorer]:
    if callable(scoring):
        scoring = {"score": scoring}
    elif not isinstance(scoring, Mapping):
        scoring = {name: name for name in ([scoring] if isinstance(scoring, str) else scoring)}
    return {
        name: _OURS[scorer] if isinstance(scorer, str) and scorer in _OURS else check_scoring(scoring=scorer)
        for name, scorer in scoring.items()
    }


def to_maximise(scorer: Scorer) -> Scorer:
    return (lambda model, X, y: -scorer(model, X, y)) if scorer in LOSSES.values() else scorer


def main_score(results: pd.DataFrame) -> str:
    """Return the score to show when none is named."""
    return REGRESSOR_SCORES[0] if "accuracy" not in results and "r2" in results else CLASSIFIER_SCORES[0]
