"""From what a caller passes to tables that the core can read."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import get_tags
from sklearn.utils.validation import validate_data

from .containers import as_pandas, distinct_names, unmasked
from .records import Records, as_records, is_mapping
from .types import Array, Data, Table

# The core reads these in place. Anything else becomes the first.
_DTYPES = ["f8", "f4", "?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]


def check_table(estimator: Any, X: Data, *, reset: bool) -> Table:
    """Validate X against the estimator's tags and, unless `reset`, the columns that it was fitted on."""
    tags = get_tags(estimator).input_tags
    X = check_records(estimator, X, reset=reset)
    if isinstance(X, Records):
        return _numbers_in(X, tags.allow_nan)
    X = as_pandas(unmasked(X))
    if isinstance(X, pd.DataFrame):
        X = _check_names(estimator, X, reset=reset)
    elif reset:
        vars(estimator).pop("_column_names_", None)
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


def check_records(estimator: Any, X: Data, *, reset: bool) -> Data:
    """Return dictionaries as a frame to fit or as Records to predict, and anything else as it is."""
    if (records := as_records(X)) is None:
        return pd.DataFrame(X) if is_mapping(X) else X
    return pd.DataFrame(records) if reset else Records.of(records, column_names(estimator).tolist())


def column_names(estimator: Any) -> Array:
    names = getattr(estimator, "feature_names_in_", getattr(estimator, "_column_names_", None))
    return np.array([f"x{j}" for j in range(estimator.n_features_in_)], object) if names is None else names


def _numbers_in(records: Records, allow_nan: bool) -> Array:
    numbers = np.empty(records.shape)
    for position, (name, cells) in enumerate(zip(records.names, records.columns, strict=True)):
        try:
            numbers[:, position] = np.array(cells, float)
        except (TypeError, ValueError) as error:
            raise ValueError(f"The key {name!r} needs numbers: {error}.") from error
        if np.any(np.isinf(numbers[:, position]) if allow_nan else ~np.isfinite(numbers[:, position])):
            raise ValueError(f"The key {name!r} needs a finite number in every record.")
    return numbers


def check_frame(estimator: Any, X: pd.DataFrame, *, reset: bool) -> None:
    """Record or check a frame's columns, without a look at its cells."""
    fitted = getattr(estimator, "feature_names_in_", None)
    if reset or fitted is None or fitted.tolist() != X.columns.tolist():  # the usual case stays quick
        validate_data(estimator, _check_names(estimator, X, reset=reset), reset=reset, skip_check_array=True)


def check_width(estimator: Any, X: Array, *, reset: bool) -> None:
    """Record or check the columns of an array, which have no names."""
    if reset:
        vars(estimator).pop("_column_names_", None)
    validate_data(estimator, X, reset=reset, skip_check_array=True)


def _check_names(estimator: Any, X: pd.DataFrame, *, reset: bool) -> pd.DataFrame:
    """Record or check names that are not all text, and return X with names that scikit-learn takes."""
    names = distinct_names(X.columns.tolist())
    are_text = all(type(name) is str for name in X.columns.tolist())
    if reset:
        vars(estimator).pop("_column_names_", None)
        if not are_text:
            estimator._column_names_ = np.array(names, dtype=object)
    elif hasattr(estimator, "_column_names_"):
        _compare_names(estimator._column_names_.tolist(), names)
        are_text = False
    elif hasattr(estimator, "feature_names_in_") and not are_text:
        fitted = estimator.feature_names_in_.tolist()
        _compare_names(fitted, names)
        if fitted == names:
            return X.set_axis(names, axis=1)
    return X if are_text else X.set_axis(range(len(names)), axis=1)


def _compare_names(fitted: list[str], names: list[str]) -> None:
    if fitted == names:
        return
    problem = "The feature names should match those that were passed during fit."
    if set(fitted) == set(names):
        raise ValueError(f"{problem} They must be in the same order: {', '.join(fitted[:5])} and so on.")
    # 0, 1, 2 and so on is what pandas calls columns that have no names.
    if all(each != [str(position) for position in range(len(each))] for each in (fitted, names)):
        unseen, missing = sorted(set(names) - set(fitted)), sorted(set(fitted) - set(names))
        raise ValueError(f"{problem} Unseen at fit time: {unseen[:5]}. Now missing: {missing[:5]}.")
