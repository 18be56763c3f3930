"""Checks on labels and weights, and the training set that they make."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from .containers import as_pandas, unmasked
from .training_set import TrainingSet
from .types import Array, ClassWeight, Data, Table
from .validation import check_table

MANY_CLASSES = 100


def warn_if_misaligned(**given: Data) -> None:
    """Warn if pandas objects hold one index in two orders, since rows are paired by position."""
    indexes = [
        (name, data.index) for name, data in given.items() if isinstance(data, pd.DataFrame | pd.Series)
    ]
    for name, index in indexes[1:]:
        first_name, first = indexes[0]
        if len(index) != len(first) or index.equals(first):
            continue
        if index.isin(first).all() and first.isin(index).all():
            warnings.warn(
                f"{first_name} and {name} have the same index in different orders, but rows are paired by "
                f"position. If the index pairs them, pass {name}.loc[{first_name}.index].",
                stacklevel=2,
            )


def check_labels(y: Data) -> Array:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    y = as_pandas(unmasked(y))
    # A list that mixes text with NaN would otherwise gain a class called "nan".
    missing = pd.isna(np.asarray(y, dtype=object if isinstance(y, list | tuple) else None))
    if np.any(missing):
        raise ValueError(
            f"y has {np.sum(missing)} missing labels (NaN or None). Drop those rows or label them."
        )
    labels: Array = column_or_1d(np.asarray(y), warn=True)
    if labels.dtype.kind in "OU":
        _check_texts(labels)
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise ValueError("y contains infinity, which is not a label.")
    _check_not_amounts(labels)
    check_classification_targets(labels)
    return labels


def _check_texts(labels: Array) -> None:
    are_text = {isinstance(label, str) for label in labels}
    if len(are_text) == 2:
        raise ValueError("y mixes text with other values. Convert the labels to one type.")
    if are_text == {False}:
        _check_not_amounts(labels)
        raise ValueError(
            f"Unknown label type: y holds {type(labels[0]).__name__} objects. Convert them with astype(str)."
        )
    if any(not label.strip() for label in pd.unique(labels)):
        warnings.warn(
            "y has blank labels, which become a class. If those rows have no label, drop them.", stacklevel=2
        )


def _check_not_amounts(labels: Array) -> None:
    if pd.api.types.infer_dtype(labels) not in ("floating", "integer", "mixed-integer-float", "decimal"):
        return
    values = pd.unique(labels).astype(float)
    remedy = "To predict an amount, use RobustELMRegressor."
    if len(fractions := values[values != np.round(values)]):
        raise ValueError(
            f"Unknown label type: continuous. y has values such as {fractions[0]:g}, but a classifier needs "
            f"classes. {remedy} If these are classes, convert them to text."
        )
    # Classes that are numbered in sequence, with several rows each, may well be this many.
    if len(values) >= MANY_CLASSES and (np.ptp(values) > 2 * len(values) or len(labels) < 4 * len(values)):
        warnings.warn(
            f"y has {len(values):,} different numbers, and each becomes a class. {remedy}", stacklevel=2
        )


def check_weights(sample_weight: Data, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights: Array = check_array(
        as_pandas(unmasked(sample_weight)),
        ensure_2d=False,
        dtype=float,
        order="C",
        input_name="sample_weight",
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if weights.min() < 0:
        raise ValueError("sample_weight has negative values. Weights must be zero or more.")
    if weights.max() == 0:
        raise ValueError("sample_weight is zero for every row. At least one weight must be non-zero.")
    return weights


def class_factors(class_weight: ClassWeight, classes: Array, totals: Array) -> Array:
    """Return the factor on each class's weights, given the total weight of its rows."""
    if class_weight == "balanced":
        return np.divide(totals[totals > 0].mean(), totals, out=np.zeros(len(totals)), where=totals > 0)
    factors = _listed_factors(class_weight if isinstance(class_weight, dict) else {}, classes)
    if not np.all(np.isfinite(factors) & (factors >= 0)):
        raise ValueError(f"class_weight must be finite and not negative; got {class_weight!r}.")
    return factors


def _listed_factors(listed: dict[Any, float], classes: Array) -> Array:
    """Match keys by value or else by spelling. scikit-learn's own function takes the label "1" for 1."""
    by_text = {str(key): factor for key, factor in listed.items()}
    factors = [listed.get(label, by_text.get(str(label))) for label in classes]
    unlisted = classes[[factor is None for factor in factors]].tolist()
    if unlisted and len(classes) - len(unlisted) < len(listed):  # a spare key is then likely to be a slip
        raise ValueError(f"The classes, {unlisted}, are not in class_weight, which has {list(listed)}.")
    return np.array([1 if factor is None else factor for factor in factors], dtype=float)


def label_rows(
    X: Table, y: Data, sample_weight: Data, class_weight: ClassWeight = None, min_classes: int = 2
) -> TrainingSet:
    y = check_labels(y)
    check_consistent_length(X, y)
    labels, classes = (
        pd.factorize(y, sort=True) if y.dtype == object else np.unique(y, return_inverse=True)[::-1]
    )
    weights = check_weights(sample_weight, len(y))
    factors = np.ones(len(classes))
    totals = np.bincount(labels, weights)
    if class_weight is not None:
        factors = class_factors(class_weight, classes, totals)
    present = totals * factors > 0
    if present.sum() < min_classes:
        found = "Only one class" if present.any() else "No class"
        raise ValueError(f"{found} has rows of positive weight. A classifier needs at least two classes.")
    return TrainingSet(X, labels, weights, classes, present, factors[present]).with_rows(X, labels, weights)


def check_training_set(estimator: Any, X: Data, y: Data, sample_weight: Data = None) -> TrainingSet:
    """Validate a classifier's training data, and record its columns and `classes_`."""
    warn_if_misaligned(X=X, y=y, sample_weight=sample_weight)
    X = check_table(estimator, X, reset=True)
    data = label_rows(X, y, sample_weight, getattr(estimator, "class_weight", None))
    estimator.classes_ = data.classes
    return data
