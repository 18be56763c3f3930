"""From what a caller passes to tables, labels and weights that the core can read."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from .training_set import TrainingSet
from .types import Array, ClassWeight, Data, Table

# The core reads these in place. Anything else becomes the first.
_DTYPES = ["f8", "f4", "?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]


def check_table(estimator: Any, X: Data, *, reset: bool) -> Table:
    """Validate X against the estimator's tags and, unless `reset`, the columns that it was fitted on."""
    tags = get_tags(estimator).input_tags
    X = validate_data(
        estimator,
        X,
        reset=reset,
        dtype=_DTYPES,
        accept_sparse="csr" if tags.sparse else False,
        ensure_all_finite="allow-nan" if tags.allow_nan else True,
    )
    if sparse.issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def check_labels(y: Data) -> Array:
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    # A list that mixes text with NaN would otherwise gain a class called "nan".
    missing = pd.isna(np.asarray(y, dtype=object if isinstance(y, list | tuple) else None))
    if np.any(missing):
        raise ValueError(
            f"y has {np.sum(missing)} missing labels (NaN or None). Drop those rows or label them."
        )
    labels: Array = column_or_1d(np.asarray(y), warn=True)
    if labels.dtype == object and len({isinstance(label, str) for label in labels}) == 2:
        raise ValueError("y mixes text with other values. Convert the labels to one type.")
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise ValueError("y contains infinity, which is not a label.")
    check_classification_targets(labels)
    return labels


def check_weights(sample_weight: Data, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights: Array = check_array(
        sample_weight, ensure_2d=False, dtype=float, order="C", input_name="sample_weight"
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
    factors: Array = compute_class_weight(class_weight, classes=classes, y=classes)
    if not np.all(np.isfinite(factors) & (factors >= 0)):
        raise ValueError(f"class_weight must be finite and not negative; got {class_weight!r}.")
    return factors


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
    X = check_table(estimator, X, reset=True)
    data = label_rows(X, y, sample_weight, getattr(estimator, "class_weight", None))
    estimator.classes_ = data.classes
    return data
