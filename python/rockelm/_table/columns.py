"""Tables as users hold them, and what each of their columns is."""

import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import validate_data

from .._common.types import Array, Data, Table
from .._common.validation import check_table

Role = Literal["number", "category", "ignored"]

_NUMBERS = {"floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"}
_TIMES = {"datetime64", "datetime", "date", "timedelta64", "timedelta", "time", "period"}
_NUMERAL = r"\s*[-+]?[$€£]?[.,]?\d[\d.,' \xa0]*([eE][-+]?\d+)?\s*[%$€£]?\s*"
_DATE = r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([T ].*)?"
_FEW_LEVELS = 10  # such as "0", "1", "2", "3+"
_MANY_LEVELS = 30


def check_input(estimator: Any, X: Data, *, reset: bool) -> Table:
    """Return a pandas frame if X is a frame or holds text, and otherwise a checked array or CSR matrix."""
    if hasattr(X, "get_columns"):  # polars, whose to_pandas would need pyarrow
        X = pd.DataFrame({column.name: column.to_numpy() for column in X.get_columns()})
    elif not isinstance(X, pd.DataFrame) and not sparse.issparse(X):
        values = np.asarray(X)
        if values.ndim == 2 and values.dtype.kind in "OU":
            X = pd.DataFrame(np.asarray(X, dtype=object))
    if not isinstance(X, pd.DataFrame):
        X = check_table(estimator, X, reset=reset)
        if sparse.issparse(X) and np.isnan(X.data).any():
            raise ValueError("Sparse X contains NaN. Gaps are filled only in dense input.")
        return X
    if X.empty:
        raise ValueError(f"X has the shape {X.shape}, but at least one row and one column are needed.")
    return validate_data(estimator, X, reset=reset, skip_check_array=True)


def column_roles(X: Table, categorical_features: Any) -> list[Role]:
    names = list(X.columns) if isinstance(X, pd.DataFrame) else list(range(X.shape[1]))
    listed = _positions(categorical_features, names)
    if listed and sparse.issparse(X):
        raise ValueError("categorical_features needs dense input. Encode the columns of sparse X beforehand.")
    roles: list[Role] = ["category" if position in listed else "number" for position in range(len(names))]
    if isinstance(X, pd.DataFrame):
        roles = [role if role == "category" else _infer(X.iloc[:, j]) for j, role in enumerate(roles)]
    if set(roles) == {"ignored"}:
        raise ValueError("Every column of X is a date or an identifier, so there is nothing to learn from.")
    return roles


def _positions(chosen: Any, names: list[Any]) -> set[int]:
    if chosen is None:
        return set()
    if np.asarray(chosen).dtype == bool and len(chosen) == len(names):
        return set(np.flatnonzero(chosen).tolist())
    positions = set()
    for column in chosen:
        if isinstance(column, str) and column in names:
            positions.add(names.index(column))
        elif (
            isinstance(column, int | np.integer) and not isinstance(column, bool) and 0 <= column < len(names)
        ):
            positions.add(int(column))
        else:
            raise ValueError(f"categorical_features has {column!r}, which is not a column of X.")
    return positions


def _infer(column: pd.Series) -> Role:
    values = column.dropna()
    kind = pd.api.types.infer_dtype(values) if len(values) else "empty"
    if kind in _NUMBERS:
        if kind == "integer" and len(values) > _MANY_LEVELS and (np.diff(np.sort(values)) == 1).all():
            _warn(
                column, "counts the rows, like an identifier. It is used as a number; consider dropping it."
            )
        return "number"
    if kind in _TIMES or (kind == "string" and _mostly(values, _DATE)):
        _warn(column, "holds dates or times and is ignored. Turn it into numbers, such as an age or a month.")
        return "ignored"
    if kind in ("mixed", "mixed-integer", "complex"):
        as_numbers(values[[not isinstance(value, str) for value in values]])  # refuses lists and dicts
    levels = values.nunique()
    if levels > _FEW_LEVELS and kind != "categorical" and (problem := numerals_as_text(column)):
        raise ValueError(f"{problem} Convert it to numbers, or list it in categorical_features.")
    if levels > max(_MANY_LEVELS, len(values) / 2):
        _warn(column, f"has {levels} different values, like an identifier or free text, and is ignored.")
        return "ignored"
    return "category"


def _warn(column: pd.Series, finding: str) -> None:
    warnings.warn(f"Column {column.name!r} {finding}", stacklevel=2)


def _mostly(values: pd.Series, pattern: str) -> bool:
    shares = values.astype(str).value_counts(normalize=True)
    return bool(shares[shares.index.str.fullmatch(pattern)].sum() >= 0.5)


def numerals_as_text(column: pd.Series) -> str:
    """Describe a text column that seems meant to hold numbers. Return "" for any other."""
    values = column.dropna().astype(str)
    distinct = values.drop_duplicates()
    if (
        values.empty
        or _mostly(values, _DATE)
        or not (_mostly(values, _NUMERAL) or _mostly_numerals(distinct))
    ):
        return ""
    odd = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
    example = (odd if len(odd) else distinct).iloc[0]
    return f"Column {column.name!r} looks numeric but holds text, such as {example!r}."


def _mostly_numerals(distinct: pd.Series) -> bool:
    """Catch numbers among many cells of one word, such as "unknown"."""
    return len(distinct) > 2 and _mostly(distinct, _NUMERAL)


def as_numbers(column: pd.Series) -> Array:
    if column.dtype.kind in "cmM":
        raise ValueError(f"Column {column.name!r} must hold real numbers, not {column.dtype}.")
    try:
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise type(error)(f"Column {column.name!r} must hold numbers: {error}") from None


def as_levels(column: Data) -> tuple[Array, Array]:
    """Return each cell's index among the column's distinct values, and those as text. A gap is ""."""
    codes, values = pd.factorize(column)
    names = [str(int(v)) if isinstance(v, float | np.floating) and v.is_integer() else str(v) for v in values]
    return np.where(codes < 0, len(names), codes), np.array([*names, ""], dtype=object)
