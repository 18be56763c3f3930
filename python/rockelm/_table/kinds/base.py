"""What every kind of column offers, and a column's cells as distinct values."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ..._common.types import Array, Table

if TYPE_CHECKING:
    from .profile import Profile

_FEW_CELLS = 16  # below this, finding the distinct values costs more than it saves


class RawColumn(NamedTuple):
    """A column of the user's table. Making a Series of each would double the time to predict one row."""

    name: Any
    array: Any  # NumPy's, or one of pandas's extension arrays

    @property
    def dtype(self) -> Any:
        return self.array.dtype

    def is_empty(self) -> bool:
        return bool(pd.isna(self.array).all())


def raw_columns(X: pd.DataFrame) -> list[RawColumn]:
    if hasattr(X, "_iter_column_arrays"):  # 25 times quicker than the public way, but pandas may drop it
        arrays = X._iter_column_arrays()
    else:
        arrays = (cells.values if cells.dtype.kind in "biufc" else cells.array for _, cells in X.items())
    return list(map(RawColumn, X.columns.tolist(), arrays))


class Parts(NamedTuple):
    """What one column adds to each block of cells."""

    numbers: Sequence[Array] = ()
    codes: Array | None = None
    words: Table | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """How to read one of the user's columns. The fields are plain data, and are saved."""

    @classmethod
    def recognise(cls, profile: "Profile") -> "Column | None":
        """Return a fitted column if the training cells are of this kind."""
        raise NotImplementedError

    def read(self, cells: RawColumn) -> Parts:
        raise NotImplementedError

    def describe(self) -> tuple[str, str]:
        """Return the kind and a few words of detail."""
        raise NotImplementedError

    @property
    def n_numbers(self) -> int:
        return 0

    @property
    def n_levels(self) -> int:
        """The number of levels of its code, or 0 if it gives none."""
        return 0

    @property
    def n_words(self) -> int:
        return 0

    def __getstate__(self) -> dict[str, Any]:
        """Leave out cached lookups."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _require(self, condition: Any, problem: str) -> None:
        if not condition:
            raise ValueError(f"The parts of a {type(self).__name__} do not fit together: {problem}.")


def are_distinct_texts(values: Any) -> bool:
    if not isinstance(values, np.ndarray) or values.dtype != object or values.ndim != 1:
        return False
    return all(isinstance(value, str) for value in values) and len(set(values)) == len(values)


def distinct(cells: RawColumn) -> tuple[Array, list[Any]]:
    """Return values and each cell's position among them. The last is None, for every missing value."""
    array = cells.array
    if len(array) <= _FEW_CELLS and cells.dtype.kind == "O":
        values = [None if _is_missing(value) else value for value in np.asarray(array, dtype=object).tolist()]
        return np.arange(len(values)), [*values, None]
    return factorize(cells)


def factorize(cells: RawColumn) -> tuple[Array, list[Any]]:
    """As `distinct`, but no value is repeated and a missing value's position is -1."""
    array = cells.array
    try:
        positions, values = pd.factorize(array) if isinstance(array, np.ndarray) else array.factorize()
    except (TypeError, NotImplementedError):
        odd = next(value for value in array if not pd.api.types.is_scalar(value))
        raise not_a_cell(cells.name, odd) from None
    return positions, [*np.asarray(values, dtype=object).tolist(), None]


def _is_missing(value: Any) -> bool:
    return not isinstance(value, str) and pd.isna(value) is True


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def empty_cells(cells: RawColumn) -> Array:
    positions, values = distinct(cells)
    return np.array([is_blank(value) for value in values], dtype=float)[positions]


def not_a_cell(name: Any, value: Any) -> TypeError:
    return TypeError(
        f"Column {name!r} holds a {type(value).__name__}, but each cell of the X argument must be "
        "a string, a date or a real number."
    )


def warn(name: Any, finding: str) -> None:
    warnings.warn(f"Column {name!r} {finding}", stacklevel=2)


def quoted(value: Any) -> str:
    return repr(str(value)[:60])
