"""Which column says when each row happened."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from .._common.types import Array
from .kinds import NumberColumn
from .kinds.dates import DateColumn, DurationColumn
from .reader import Cells, Reader

_BIRTH_OR_EXPIRY = re.compile(
    r"birth|geburt|naissance|nacimiento|nascita|expir|(?<![a-z])(?:born|dob)(?![a-z])"
)
_LIFETIMES = 20 * 365  # days. Dates in no order whose middle 80% span more are most likely births.
_LEAST_KNOWN = 0.8  # of the rows. A date that fewer have is that of an event, such as a cancellation.
_STRAY = 0.01  # of the rows at each end, that may have a time far from all others
_BREAK, _BREAK_STEPS = 0.05, 3  # far is this share of the span, and so many of the usual steps
_IN_ORDER = 0.5  # chance gives less, from a few dozen rows


@dataclass(frozen=True)
class TimeAxis:
    number: int  # its place among the cells' numbers
    is_named: bool
    start: float  # of training, less any stray times such as the year 9999
    end: float

    def __call__(self, cells: Cells) -> Array:
        return np.asarray(cells.numbers[:, self.number], float)

    @property
    def span(self) -> float:
        return self.end - self.start

    def holds(self, times: Array) -> Array:
        return np.asarray((self.start <= times) & (times <= self.end))

    def horizons(self, cells: Cells) -> Array:
        """Return how long after training each row is. That is 0 if it is no later, or has no time."""
        return np.asarray(np.fmax(self(cells) - self.end, 0))

    def position(self, reader: Reader) -> int:
        return int(reader.number_origins[self.number])

    def day_of_year(self, reader: Reader) -> int | None:
        """Return its place among the numbers, if the time is a date."""
        parts = list(getattr(reader.all_columns[self.position(reader)], "parts", []))
        return self.number + parts.index("day_of_year") if "day_of_year" in parts else None

    @classmethod
    def _of(cls, reader: Reader, position: int, cells: Cells, is_named: bool) -> Self:
        number = int(np.searchsorted(reader.number_origins, position))  # a date's first counts the days
        times = cells.numbers[:, number].astype(float)
        if not len(times := times[~np.isnan(times)]):
            return cls(number, is_named, 0.0, 0.0)
        low, high = (
            np.quantile(times, _STRAY, method="higher"),
            np.quantile(times, 1 - _STRAY, method="lower"),
        )
        moments = np.unique(times)
        gaps = np.diff(moments)
        is_break = gaps > max(_BREAK * (high - low), _BREAK_STEPS * np.median(gaps) if len(gaps) > 2 else 0)
        run = np.r_[0, np.cumsum(is_break)]
        usual = moments[(run[moments == low] <= run) & (run <= run[moments == high])]
        return cls(number, is_named, float(usual.min(initial=low)), float(usual.max(initial=high)))

    @classmethod
    def named(cls, reader: Reader, position: int, name: str, cells: Cells) -> Self:
        column = reader.all_columns[position]
        if sparse.issparse(cells.numbers):
            raise ValueError("time_column needs dense input, and X is sparse.")
        if not isinstance(column, DateColumn | DurationColumn | NumberColumn):
            found = ", ".join(filter(None, column.describe()))
            raise ValueError(
                f"time_column needs several dates or numbers, but {name!r} was read as: {found}."
            )
        if not (axis := cls._of(reader, position, cells, True)).span:
            raise ValueError(f"time_column needs several times, but nearly all rows have the same {name!r}.")
        return axis

    @classmethod
    def guess(cls, reader: Reader, names: Sequence[str], cells: Cells, positions: Array) -> Self | None:
        """Take the date that best orders the rows or, if none does, the latest."""
        merits = {}
        for position, column in enumerate(reader.columns):
            if isinstance(column, DateColumn) and not _BIRTH_OR_EXPIRY.search(_words(names[position])):
                axis = cls._of(reader, position, cells, False)
                days = column.origin + axis(cells)[np.argsort(positions)]
                if len(known := days[~np.isnan(days)]) < _LEAST_KNOWN * len(days) or not axis.span:
                    continue
                order, (early, middle, late) = _orderliness(known), np.quantile(known, [0.1, 0.5, 0.9])
                if order >= _IN_ORDER or late - early < _LIFETIMES:
                    merits[axis] = order if order >= _IN_ORDER else 0, middle
        return max(merits, key=merits.__getitem__, default=None)


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _orderliness(times: Array) -> float:
    """Return 1 for rows that are sorted either way, as a whole or store by store, and 0 for shuffled ones."""
    steps = np.sign(np.diff(times))
    if not steps.any():
        return 0.0
    overall = np.corrcoef(rankdata(times), np.arange(len(times)))[0, 1]
    return float(max(abs(overall), abs(steps.sum()) / np.abs(steps).sum()))
