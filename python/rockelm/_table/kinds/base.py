"""What every kind of column offers, and a column's cells as distinct values."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from ..._common.picklable import Picklable
from ..._common.types import Array, Table

if TYPE_CHECKING:
    from .profile import Profile

_FEW_CELLS = 100  # below this, a dict finds the distinct values sooner than pandas


class Parts(NamedTuple):
    """What one column adds to each block of cells."""

    numbers: Sequence[Any] = ()
    codes: Any = None
    words: Table | None = None


@dataclass(frozen=True, eq=False)
class Column(Picklable):
    """How to read one of the user's columns. The fields are saved, and loading checks their types."""

    description: ClassVar[tuple[str, str]]  # the kind and a few words of detail, unless `describe` gives them
    number_name: ClassVar[str] = "{}"

    @classmethod
    def recognise(cls, profile: "Profile") -> "Column | None":
        """Return a fitted column if the training cells are of this kind."""
        raise NotImplementedError

    def read(self, cells: pd.Series) -> Parts:
        raise NotImplementedError

    def read_plainly(self, values: list[Any]) -> Parts | None:
        """Read a few cells without the cost of a Series, or return None if they need one."""
        return None

    def knows(self, level: str) -> bool:
        return False

    def code(self, level: str) -> int:
        raise NotImplementedError

    def describe(self) -> tuple[str, str]:
        return self.description

    def number_names(self, name: str) -> list[str]:
        """Return what generated features call its numbers."""
        return [self.number_name.format(name)] * self.n_numbers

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

    def _require(self, condition: Any, problem: str) -> None:
        if not condition:
            raise ValueError(f"The parts of a {type(self).__name__} do not fit together: {problem}.")


def are_distinct_texts(values: Array) -> bool:
    return values.dtype == object and len(set(texts_in(values))) == len(values)


def texts_in(values: Iterable[Any]) -> list[str]:
    return [value for value in values if isinstance(value, str)]


def is_categorical(cells: pd.Series) -> bool:
    return str(cells.dtype).startswith(("category", "dictionary"))


def may_hold_text(cells: pd.Series) -> bool:
    return cells.dtype.kind in "OU" and not is_categorical(cells)


def distinct(cells: pd.Series) -> tuple[Array, list[Any]]:
    """Return each cell's position among the different values, and those. A missing value is None, at -1."""
    try:
        if len(cells.index) > _FEW_CELLS and cells.dtype != object:
            positions, values = cells.array.factorize()
            return positions, [*np.asarray(values, dtype=object).tolist(), None]
        items = cells.tolist()  # pandas 2 would take all texts with half an emoji for one
        values = [value for value in dict.fromkeys(items) if isinstance(value, str) or not pd.isna(value)]
    except (TypeError, NotImplementedError):
        odd = next(type(value).__name__ for value in cells.values if not pd.api.types.is_scalar(value))
        rule = "each cell of the X argument must be a string, a date or a real number"
        raise TypeError(f"Column {cells.name!r} holds a {odd}, but {rule}.") from None
    known = {value: position for position, value in enumerate(values)}
    return np.fromiter(map(known.get, items, repeat(-1)), np.intp, len(items)), [*values, None]


def mapped(cells: pd.Series, function: Callable[[Any], Any], dtype: type = float) -> Array:
    """Call the function once for each different value. As a float, a result of None is NaN."""
    positions, values = distinct(cells)
    return np.array([function(value) for value in values], dtype)[positions]


def place(cells: pd.Series, value: Any) -> str:
    """Return the value and its first row, for a message."""
    rows = zip(cells.index, cells.tolist(), strict=True)
    row = next((row for row, cell in rows if str(cell) == str(value)), cells.index[0])
    return f"{quoted(value)} in row {row}"


def refusal(cells: pd.Series, finding: str) -> ValueError:
    return ValueError(f"Column {cells.name!r} {finding}")


def warn(name: Any, finding: str) -> None:
    warnings.warn(f"Column {name!r} {finding}", stacklevel=2)


def quoted(value: Any) -> str:
    return repr(str(value)[:60])


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + ", ..." * (len(names) > most)
