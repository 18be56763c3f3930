"""What a training column holds, measured so that neither the order of rows nor their copies matter."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from pandas.util import hash_array

from ..._common.runtime import by_runs
from ..._common.types import Array
from .base import distinct, is_categorical, may_hold_text
from .numerals import Notation, Numerals
from .spelling import spell

MANY_LEVELS = 30  # fewer values are a category, however few the rows
_NEARLY_ALL = 0.9  # of the rows: so many different values leave nothing to learn about each
_EXAMPLES = 200  # different values that are enough to tell a column's kind


class Profiles:
    """The columns of one table, and which of its rows are copies."""

    def __init__(self, X: pd.DataFrame, listed: set[int]) -> None:
        self.columns = [Profile(cells, j, self, j in listed) for j, (_, cells) in enumerate(X.items())]

    @cached_property
    def row_hashes(self) -> Array:
        """A sum over columns, so that one column's share can be taken out again."""
        return _summed_hashes(self.columns)

    @cached_property
    def distinct_rows(self) -> Array:
        return np.flatnonzero(~pd.Index(self.row_hashes).duplicated())


class Profile:
    def __init__(self, cells: pd.Series, position: int, table: Profiles, is_listed: bool) -> None:
        self.cells, self.name, self.position, self.table = cells, cells.name, position, table
        self.decimal: str | None = None  # None unless numbers were read from text
        if may_hold_text(cells) and not is_listed:
            if (numerals := Numerals(cells)).is_numeric():
                self.cells, self.decimal = numerals.read(Notation())
            else:
                self._factorized = numerals.positions, numerals.values

    @cached_property
    def _factorized(self) -> tuple[Array, list[Any]]:
        return distinct(self.cells)

    @cached_property
    def values(self) -> list[Any]:
        """The different values, without missing values and blanks, in no set order."""
        return [value for value in self._factorized[1] if spell(value)]

    @cached_property
    def holds(self) -> str:
        """The type of the values in pandas's words, such as "string", or "categorical" or "empty"."""
        if self.cells.dtype.kind in "biufcMm" and not isinstance(self.cells.dtype, pd.ArrowDtype):
            return "empty" if self.cells.isna().all() else str(infer_dtype(self.cells))
        if self.values and is_categorical(self.cells):
            return "categorical"
        return str(infer_dtype(self.values))

    @property
    def has_missing(self) -> bool:
        return "" in self.level_counts

    @cached_property
    def level_counts(self) -> dict[str, int]:
        """The number of different rows with each level, in the order of the levels' spelling."""
        positions, values = self._factorized
        counts = np.bincount(positions[self.table.distinct_rows] % len(values), minlength=len(values))
        totals: Counter[str] = Counter()
        for value, count in zip(values, counts.tolist(), strict=True):
            totals[spell(value)] += count
        return {level: totals[level] for level in sorted(totals) if totals[level]}

    @cached_property
    def examples(self) -> list[str]:
        return self.sample(_EXAMPLES)

    def sample(self, size: int) -> list[str]:
        """Return at most `size` different values as text, evenly spread over their sorted order."""
        levels = [level for level in self.level_counts if level]
        return levels[:: -(-len(levels) // size) or 1]

    @cached_property
    def is_nearly_unique(self) -> bool:
        filled_rows = len(self.table.distinct_rows) - self.level_counts.get("", 0)
        return len(self.values) > MANY_LEVELS and len(self.values) >= _NEARLY_ALL * filled_rows

    def names_rows(self) -> bool:
        """Say whether nearly unique values stand for rows, and not for levels with many equal rows each."""
        positions, values = self._factorized
        filled = np.array([spell(value) != "" for value in values])[positions]
        seldom_recur = len(self.values) >= _NEARLY_ALL * int(filled.sum())
        return seldom_recur or 2 * self.n_other_rows() > len(self.table.distinct_rows)

    def n_other_rows(self) -> int:
        """Count the different rows without this column, and without text that may be its other name."""
        names = [c for c in self.table.columns if c is self or (c.holds == "string" and c.is_nearly_unique)]
        return len(pd.unique(self.table.row_hashes - _summed_hashes(names)))

    def as_numbers(self) -> Array:
        """Return a NumPy array that is equal where the cells are."""
        is_native = self.cells.dtype.kind in "biufMm" and isinstance(self.cells.dtype, np.dtype)
        return self.cells.to_numpy() if is_native else self._factorized[0]


def _summed_hashes(columns: list[Profile]) -> Array:
    salted = [(column.as_numbers(), np.uint64(column.position + 1)) for column in columns]

    def of_run(rows: slice) -> Array:
        return np.asarray(sum(hash_array(hash_array(cells[rows]) + salt) for cells, salt in salted))

    return by_runs(of_run, len(columns[0].cells))
