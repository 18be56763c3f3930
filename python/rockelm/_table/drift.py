"""A small profile of each training column, and how far other rows have moved from it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from .. import _core
from .._common.runtime import runtime
from .._common.types import Array
from .kinds import IgnoredColumn
from .kinds.category import UNSEEN, CodedColumn
from .kinds.dates import DateColumn
from .reader import Cells, Reader

_BINS = 20  # of each number, and the commonest levels of each code
_FALSE_ALARMS = 1e-3  # of ordinary batches, over all their columns
_CHANGED = 0.1  # of the rows, beyond chance
_SEVERE = {"missing": 0.3, "unseen": 0.3, "out_of_range": 0.25, "shift": 0.45}
_CONTINUOUS = 14  # different cuts. A batch of one month or one shop may well shift a column with fewer.
SHARES = list(_SEVERE)
_MISSING, _, _OUT_OF_RANGE, _SHIFT = range(len(SHARES))


class Tally(NamedTuple):
    """Shares of some rows."""

    numbers: Array  # for each number: missing, below the range, in each bin, and above the range
    codes: Array  # for each code: of each common level, and unseen
    wordless: Array  # for each column of words: with none that the model knows


@dataclass(frozen=True)
class ColumnProfiles:
    cuts: Array  # for each number: just below its least value, its quantiles and its largest value
    levels: Array  # for each code: its commonest levels, padded with one that no row has
    number_shares: Array
    level_shares: Array
    wordless_shares: Array
    n_rows: int

    @classmethod
    def fit(cls, cells: Cells, reader: Reader) -> Self:
        """The rows must be a fair draw of the table's."""
        ordered = np.sort(cells.numbers.T.astype(float))
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)
        cuts = np.nan_to_num(np.take_along_axis(ordered, np.arange(_BINS + 1) * last[:, None] // _BINS, 1))
        cuts = _with_margin(cuts)
        counts = (np.bincount(codes[codes != UNSEEN], minlength=_BINS) for codes in cells.codes.T)
        commonest = [np.argsort(-each, kind="stable")[:_BINS] for each in counts]
        levels = np.array(commonest, int).reshape(-1, _BINS)
        return cls(cuts, levels, *_tally(cuts, levels, cells, reader), len(cells))

    def compare(self, cells: Cells, reader: Reader, blanks: Array, moving: int | None) -> "Drift":
        """Return the `SHARES` of each of the user's columns, and whether it has `changed`, or is `severe`.

        `blanks` has each column's share of empty cells. Dates may move on, as may the column at `moving`.
        """
        found, usual, can_shift = self._shares(_tally(self.cuts, self.levels, cells, reader), reader, blanks)
        excess = np.nan_to_num(found - usual)
        moves = [isinstance(each, DateColumn) or j == moving for j, each in enumerate(reader.all_columns)]
        excess[moves, _OUT_OF_RANGE:] = 0

        # By the Dvoretzky-Kiefer-Wolfowitz inequality, for two samples.
        chance = np.sqrt(np.log(2 * len(excess) / _FALSE_ALARMS) / 2 * (1 / len(cells) + 1 / self.n_rows))
        limits = np.tile(list(_SEVERE.values()), (len(excess), 1))
        positions, first = np.unique(reader.number_origins, return_index=True)
        # Zeros stay zeros in any unit.
        limits[positions, _OUT_OF_RANGE] *= 1 - self.number_shares[first].max(axis=1)
        is_severe = excess > np.maximum(limits, chance + limits / 2)
        is_severe[:, _SHIFT] &= can_shift
        severe = np.where(is_severe.any(axis=1), np.array(SHARES)[is_severe.argmax(axis=1)], "")
        return Drift(found, (np.abs(excess) > chance + _CHANGED).any(axis=1), severe)

    def _shares(self, new: Tally, reader: Reader, blanks: Array) -> tuple[Array, Array, Array]:
        """Return the new rows' `SHARES`, those of ordinary rows, and which columns are continuous."""
        columns = reader.all_columns
        found, usual = np.full((2, len(columns), len(SHARES)), np.nan)
        is_continuous = np.zeros(len(columns), bool)

        positions, first = np.unique(reader.number_origins, return_index=True)
        training, batch = self.number_shares[first], new.numbers[first]
        known = [
            np.cumsum(each[:, 1:], axis=1) / np.maximum(1 - each[:, :1], 1e-9) for each in (training, batch)
        ]
        shifts = np.abs(known[0] - known[1]).max(axis=1) * np.sqrt(
            np.maximum(1 - np.maximum(training, batch)[:, 0], 0)
        )
        found[positions] = np.column_stack([batch[:, 0], 0 * shifts, batch[:, 1] + batch[:, -1], shifts])
        usual[positions] = 0
        usual[positions, _MISSING] = training[:, 0]
        is_continuous[positions] = np.count_nonzero(training[:, 1:], axis=1) >= _CONTINUOUS

        for k, j in enumerate(np.unique(reader.word_origins)):
            found[j] = blanks[j], max(new.wordless[k] - blanks[j], 0), np.nan, np.nan
            usual[j] = self.wordless_shares[k], min(self.wordless_shares[k], 1 - blanks[j]), 0, 0
        for k, j in enumerate(reader.code_origins):
            column, training, batch = columns[j], self.level_shares[k], new.codes[k]
            assert isinstance(column, CodedColumn)
            unseen = max(batch[-1] - blanks[j] * (not column.knows("")), 0)
            shift = np.fmax(np.abs(training - batch)[:-1].max(), found[j, _SHIFT] if column.n_numbers else 0)
            found[j] = blanks[j], unseen, found[j, _OUT_OF_RANGE], shift
            usual_blanks = training[:-1][self.levels[k] == column.code("")].sum()
            usual[j] = usual_blanks, min(column.unseen_share, unseen), 0, 0
        found[[isinstance(each, IgnoredColumn) for each in columns]] = np.nan
        return found, usual, is_continuous


class Drift(NamedTuple):
    shares: Array  # a row for each of the user's columns
    changed: Array
    severe: Array  # the first of SHARES that has changed severely, or ""


def _with_margin(cuts: Array) -> Array:
    """A cell that has been through single precision stays in its bin."""
    margins = 1e-6 * np.abs(cuts) + 1e-300
    margins[:, 0] *= -1
    with np.errstate(over="ignore"):
        return np.asarray(np.nan_to_num(cuts + margins))


def _tally(cuts: Array, levels: Array, cells: Cells, reader: Reader) -> Tally:
    bins, width = _core.bin_columns(cells.numbers, cuts.T, runtime()), cuts.shape[1] + 2
    numbers = np.bincount((bins + width * np.arange(len(cuts))).ravel(), minlength=width * len(cuts))
    counted = np.column_stack([levels, np.full(len(levels), UNSEEN)])
    codes = [
        np.bincount(column + 1, minlength=2 + each.max())[each + 1]
        for column, each in zip(cells.codes.T, counted, strict=True)
    ]
    origins = reader.word_origins
    wordless = [
        np.sum(cells.words[:, origins == j].sum(axis=1) == 0)
        for j in np.unique(origins)
        if cells.words is not None
    ]
    counts = numbers.reshape(-1, width), np.reshape(codes, counted.shape), np.array(wordless)
    return Tally(*(each / len(cells) for each in counts))
