"""Target encoding: each level's mean target and count, at one cost for any number of levels."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from .. import _core
from .._common.lookup import Lookup
from .._common.picklable import Picklable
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
    """Return one integer for each row's values in these columns: their bits if they fit, or else a hash."""
    return _core.level_keys(codes, numbers, cells.numbers, cells.codes).view(np.int64)


@dataclass(frozen=True)
class TargetEncoding(Picklable):
    """For each level, ``sum(w y) / (sum(w) + prior)`` along up to 3 axes, then ``log(1 + sum(w))``.

    A cross has only the means.
    """

    codes: Array
    numbers: Array
    levels: Array
    table: Array  # one row for each level, and a last for those that the fold's rows lacked
    unseen: Array  # the row of a level that is new to the model: no effect, and a usual count
    spread: Array  # what kernel layers divide each column by

    @cached_property
    def _levels(self) -> _core.Levels:
        return _core.Levels(self.codes, self.numbers, self.levels.view(np.uint64))

    @property
    def has_means(self) -> bool:
        return self.table.shape[1] > 1

    def compile(self) -> _core.Statistic:
        return _core.Statistic(self._levels, np.vstack([self.table, self.unseen]).T, self.spread)

    def rows_of(self, cells: Cells) -> Array:
        return self._levels.find(cells.numbers, cells.codes)

    def __call__(self, cells: Cells) -> Array:
        rows = self.rows_of(cells)
        values = self.table.take(rows, axis=0)
        values[rows < 0 if len(self.numbers) else self.has_unseen_code(cells)] = self.unseen
        return values

    def has_unseen_code(self, cells: Cells) -> Array:
        return np.asarray((cells.codes[:, self.codes] == UNSEEN).any(axis=1))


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


@dataclass(frozen=True)
class LevelTotals:
    """The training rows' sums and weights by level. A part is one level's rows in one inner fold."""

    level: Array  # of each row, as a position in `levels`
    levels: Array
    part: Array
    parts: Array
    sums: Array
    counts: Array
    part_sums: Array
    part_counts: Array

    @classmethod
    def of(cls, training: TargetRows, codes: Array, numbers: Array) -> Self:
        level, levels = pd.factorize(level_keys(training.cells, codes, numbers))
        part, parts = pd.factorize(level * _SLOTS + training.folds)
        by_level, by_part = (totals_by(each, training.signal, training.weights) for each in (level, part))
        return cls(level, levels, part, parts, *by_level, *by_part)

    def without_part(self, by_level: Array, by_part: Array) -> Array:
        return np.asarray(by_level[self.parts // _SLOTS] - by_part)

    @property
    def other_sums(self) -> Array:
        return self.without_part(self.sums, self.part_sums)

    @property
    def other_counts(self) -> Array:
        return np.maximum(self.without_part(self.counts, self.part_counts), 0)

    def cross_fitted(self, final: TargetEncoding, by_part: Array) -> CrossFitted[TargetEncoding]:
        """`final` may lack some of the levels."""
        rows = Lookup(final.levels)(self.levels)[self.parts // _SLOTS]
        parts = Lookup((rows * _SLOTS + self.parts % _SLOTS)[rows >= 0])
        explained = max(_variances(self.sums, self.counts)[1], 0) / self.counts.sum()
        out_of_fold = partial(_out_of_fold, final, parts, by_part[rows >= 0])
        return CrossFitted(final, out_of_fold, _MOST_MASKED * explained**_MASK_POWER)


def fit_target_encoding(
    training: TargetRows, codes: list[int], numbers: list[int]
) -> CrossFitted[TargetEncoding] | None:
    """Return None where too few levels occur in more than one fold."""
    sources = np.array(codes, dtype=int), np.array(numbers, dtype=int)
    totals = LevelTotals.of(training, *sources)
    sums, counts, part_counts, other_counts = (
        totals.sums,
        totals.counts,
        totals.part_counts,
        totals.other_counts,
    )
    if np.average(other_counts > 1e-9, weights=part_counts) < _LEAST_SEEN:
        return None

    prior = prior_rows(sums, counts)
    axes = principal_axes(sums, counts + prior)
    if not _means_differ(sums, counts):
        axes = axes[:, :0]

    def tabulate(sums: Array, counts: Array, seen: Array) -> Array:
        means = np.einsum("lk,kd->ld", sums, axes) / (counts + prior)[:, None]
        return on_grid(np.column_stack([means, np.log1p(seen)]))

    # A training row's count lacks one fold, so a new row's is made as small.
    table = tabulate(sums, counts, counts * (1 - 1 / INNER_FOLDS))
    by_part = tabulate(totals.other_sums, other_counts, other_counts)
    centred = by_part - np.average(by_part, 0, part_counts)
    spread = np.sqrt(np.average(centred**2, 0, part_counts) + _LEAST_SPREAD**2)
    spread[-1] = max(spread[-1], _LEAST_COUNT_SPREAD) / _COUNT_SCALE
    unseen = np.r_[np.zeros(axes.shape[1]), np.average(by_part[:, -1], weights=part_counts)]
    table = np.vstack([table, np.zeros(table.shape[1])])
    return totals.cross_fitted(TargetEncoding(*sources, totals.levels, table, unseen, spread), by_part)


def on_grid(values: Array) -> Array:
    return np.asarray(np.round(values / _GRID) * _GRID)


def principal_axes(sums: Array, counts: Array) -> Array:
    """Return those of the levels' means. Centred indicators of K classes span K - 1."""
    n_axes, scaled = int(np.clip(sums.shape[1] - 1, 1, _MOST_COMPONENTS)), sums / np.sqrt(counts)[:, None]
    return np.linalg.eigh(np.einsum("lj,lk->jk", scaled, scaled)).eigenvectors[:, ::-1][:, :n_axes]


def _out_of_fold(final: TargetEncoding, parts: Lookup, by_part: Array, cells: Cells, folds: Array) -> Array:
    level = final.rows_of(cells)
    part, values = parts(level * _SLOTS + folds), final.table.take(level, axis=0)
    values[part >= 0] = by_part[part[part >= 0]]
    values[final.has_unseen_code(cells)] = final.unseen
    return values
