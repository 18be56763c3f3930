"""Target encoding: each level's mean target and count, at one cost for any number of levels."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from .._common.lookup import Lookup
from .._common.record import Record
from .._common.types import Array
from .cross_fitting import INNER_FOLDS, CrossFitted, TargetRows
from .kinds.category import UNSEEN
from .reader import Cells

_MOST_COMPONENTS = 3  # of the mean with many classes: further ones hold little but noise
_LEAST_PRIOR, _MOST_PRIOR = 1.0, 300.0  # rows at the overall mean that join each level
_LEAST_SEEN = 0.05  # of the rows, whose level another fold has. Below it the level is a key, or the group.
_LEAST_SPREAD = 0.03  # of the target's deviation: a weaker column is not stretched to full size
_COUNT_SCALE = 0.5  # a count says less than a mean
_LEAST_COUNT_SPREAD = 0.5  # levels of about one size differ in their counts only by chance
_LEAST_Z = 3.0  # means that differ less hold little but what the folds' differences give away
# The more a level explains, the more learners lean on it, and the more rows must teach them to do without.
_MOST_MASKED, _MASK_POWER = 0.4, 4  # of the rows: 40% where it explains everything, and 2.5% where half
# A sum less the row's own term keeps a rounding error that depends on that term, and ranks would show it.
_GRID = 2.0**-20
_SLOTS = INNER_FOLDS + 1  # for a level's rows: one in each inner fold, and one outside training


def level_keys(cells: Cells, codes: Array, numbers: Array) -> Array:
    """Return one integer for each row's values in up to two columns of codes, or in one of numbers."""
    if len(numbers):
        return np.nan_to_num(cells.numbers[:, numbers[0]].astype(float) + 0.0, nan=np.inf).view(np.int64)
    keys = cells.codes[:, codes[0]].astype(np.int64)
    return keys if len(codes) == 1 else (keys << 32) + cells.codes[:, codes[1]]


@np.errstate(over="ignore")
def _as_float32(keys: Array) -> Array:
    return np.asarray(keys.view(float).astype(np.float32).astype(float).view(np.int64))


@dataclass(frozen=True)
class TargetEncoding(Record):
    """For each level, ``sum(w y) / (sum(w) + prior)`` along up to 3 axes, then ``log(1 + sum(w))``."""

    codes: Array
    numbers: Array
    levels: Array
    table: Array  # one row for each level, and a last for those that the fold's rows lacked
    unseen: Array  # the row of a level that is new to the model: no effect, and a usual count
    spread: Array  # what kernel layers divide each column by

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.levels)

    @property
    def has_means(self) -> bool:
        return self.table.shape[1] > 1

    def rows_of(self, cells: Cells) -> Array:
        keys = level_keys(cells, self.codes, self.numbers)
        rows = self._lookup(keys)
        if len(self.numbers) and len(unseen := np.flatnonzero(rows < 0)):
            rows[unseen] = self._rows_in_other_precision(keys[unseen])
        return rows

    def _rows_in_other_precision(self, keys: Array) -> Array:
        """Match a number with its float32, whichever of them training had."""
        rounded = _as_float32(keys)
        rows = self._rounded_lookup(rounded)
        return np.where((keys == rounded) | (self.levels[rows] == rounded), rows, -1)

    @cached_property
    def _rounded_lookup(self) -> Lookup:
        """Levels that share a float32 get -1, which is a NaN's bits and no cell's key."""
        rounded = _as_float32(self.levels)
        return Lookup(np.where(pd.Index(rounded).duplicated(keep=False), -1, rounded))

    def __call__(self, cells: Cells) -> Array:
        rows = self.rows_of(cells)
        values = self.table.take(rows, axis=0)
        values[rows < 0 if len(self.numbers) else (cells.codes[:, self.codes] == UNSEEN).any(axis=1)] = (
            self.unseen
        )
        return values


def totals_by(level: Array, signal: Array, weights: Array) -> tuple[Array, Array]:
    """Return each level's weighted sums of the signal, and its weight."""
    sums = np.column_stack([np.bincount(level, weights * column) for column in signal.T])
    return sums, np.bincount(level, weights)


def _variances(sums: Array, counts: Array) -> tuple[float, float]:
    """Return the variance within levels, and the sum of squares between them beyond what chance gives."""
    total, explained = counts.sum(), np.sum(sums**2 / counts[:, None])
    within = max(total - explained, 0) / max(total - len(counts), 1)
    return within, explained - (len(counts) - 1) * within


def prior_rows(sums: Array, counts: Array) -> float:
    """Return the variance within levels over that between them, by one-way analysis of variance."""
    within, excess = _variances(sums, counts)
    between = excess / max(counts.sum() - np.sum(counts**2) / counts.sum(), 1)
    return float(np.clip(within / max(between, 1e-12), _LEAST_PRIOR, _MOST_PRIOR))


def _means_differ(sums: Array, counts: Array) -> bool:
    """The F test, in its normal approximation."""
    within, excess = _variances(sums, counts)
    between_freedom, within_freedom = len(counts) - 1, max(counts.sum() - len(counts), 1)
    variance = 2 * between_freedom * (1 + between_freedom / within_freedom) / max(sums.shape[1] - 1, 1)
    return bool(excess > _LEAST_Z * within * np.sqrt(variance))


def fit_target_encoding(
    training: TargetRows, codes: list[int], numbers: list[int]
) -> CrossFitted[TargetEncoding] | None:
    """Return None where too few levels occur in more than one fold."""
    sources = np.array(codes, dtype=int), np.array(numbers, dtype=int)
    level, levels = pd.factorize(level_keys(training.cells, *sources))
    part, parts = pd.factorize(level * _SLOTS + training.folds)  # a part is one level's rows in one fold
    sums, counts = totals_by(level, training.signal, training.weights)
    part_sums, part_counts = totals_by(part, training.signal, training.weights)
    other_sums = sums[parts // _SLOTS] - part_sums
    other_counts = np.maximum(counts[parts // _SLOTS] - part_counts, 0)
    if np.average(other_counts > 1e-9, weights=part_counts) < _LEAST_SEEN:
        return None

    prior = prior_rows(sums, counts)
    directions = _directions(sums / np.sqrt(counts + prior)[:, None])
    if not _means_differ(sums, counts):
        directions = directions[:, :0]

    def tabulate(sums: Array, counts: Array, seen: Array) -> Array:
        means = np.einsum("lk,kd->ld", sums, directions) / (counts + prior)[:, None]
        return np.asarray(np.round(np.column_stack([means, np.log1p(seen)]) / _GRID) * _GRID)

    # A training row's count lacks one fold, so a new row's is made as small.
    table = tabulate(sums, counts, counts * (1 - 1 / INNER_FOLDS))
    by_part = tabulate(other_sums, other_counts, other_counts)
    centred = by_part - np.average(by_part, 0, part_counts)
    spread = np.sqrt(np.average(centred**2, 0, part_counts) + _LEAST_SPREAD**2)
    spread[-1] = max(spread[-1], _LEAST_COUNT_SPREAD) / _COUNT_SCALE
    unseen = np.r_[np.zeros(directions.shape[1]), np.average(by_part[:, -1], weights=part_counts)]
    final = TargetEncoding(*sources, levels, np.vstack([table, np.zeros(table.shape[1])]), unseen, spread)
    explained = max(_variances(sums, counts)[1], 0) / counts.sum()
    return CrossFitted(
        final, partial(_out_of_fold, final, Lookup(parts), by_part), _MOST_MASKED * explained**_MASK_POWER
    )


def _directions(means: Array) -> Array:
    """Return the principal axes of the levels' means. Centred indicators of K classes span K - 1."""
    count = int(np.clip(means.shape[1] - 1, 1, _MOST_COMPONENTS))
    return np.linalg.eigh(np.einsum("lj,lk->jk", means, means)).eigenvectors[:, ::-1][:, :count]


def _out_of_fold(final: TargetEncoding, parts: Lookup, by_part: Array, cells: Cells, folds: Array) -> Array:
    level = final.rows_of(cells)
    part = parts(level * _SLOTS + folds)
    return np.where(part[:, None] >= 0, by_part.take(part, axis=0), final.table.take(level, axis=0))
