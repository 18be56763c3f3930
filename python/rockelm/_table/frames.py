"""The one way in for the tables that the self-tuning estimators take."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.containers import as_pandas, unmasked, within_calendar
from .._common.records import Records
from .._common.types import Data, Table
from .._common.validation import check_frame, check_records, check_table, check_width


def check_input(estimator: Any, X: Data, *, reset: bool, keeps_records: bool = False) -> Table:
    """Return a pandas frame if X is a frame or holds text, and otherwise a checked array or CSR matrix."""
    if isinstance(X := check_records(estimator, X, reset=reset), Records):
        return X if keeps_records else X.frame()
    X = as_pandas(unmasked(X))
    if isinstance(X, pd.DataFrame):
        check_frame(estimator, X, reset=reset)
        X = within_calendar(X)
    elif not sparse.issparse(X) and (values := np.asarray(X)).ndim and values.dtype.kind in "OUTMm":
        if values.ndim != 2:
            raise ValueError(
                f"X must have rows and columns, but has the shape {values.shape}. "
                "Reshape your data: for one column, pass pandas.DataFrame(X)."
            )
        check_width(estimator, values, reset=reset)
        # In a list that holds text, NumPy would turn the numbers into text as well.
        X = pd.DataFrame(values if values.dtype.kind in "OMm" else np.asarray(X, object)).infer_objects()
    elif sparse.issparse(X := check_table(estimator, X, reset=reset)) and np.isnan(X.data).any():
        raise ValueError("Sparse X contains NaN. Missing values are filled only in dense input.")
    if 0 in X.shape:
        raise ValueError(f"X has the shape {X.shape}, but at least one row and one column are needed.")
    return X


def position_of(column: Any, names: list[Any], parameter: str) -> int:
    """Return the position of a column that a parameter gives by its position or its name."""
    is_position = isinstance(column, int | np.integer) and 0 <= column < len(names)
    if isinstance(column, bool | np.bool_ | None) or not (is_position or column in names):
        raise ValueError(f"{parameter} has {column!r}, which is not a column of X.")
    return int(column) if is_position else names.index(column)
