"""Gradient-boosted oblivious trees, on columns binned to bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from .. import _core
from .._common.runtime import runtime, side_by_side
from .._common.types import Array
from .._table.encoding import Features
from .thresholds import thresholds

# Results that differ by less of their size may be equal but for the rounding of single precision.
_ROUNDING = 1e-5
_FORMULA_ROWS = 3000  # that give its cuts: a dozen for each bin
LEVEL_SET = -1  # the span of a split on levels


@dataclass(frozen=True)
class Binning:
    """Each array has a row of cuts for each column, padded with infinity."""

    number_cuts: Array  # which see no target, so that all folds share them
    coded_cuts: Array  # of the first columns of `Features.coded`

    def __call__(self, features: Features) -> list[Array]:
        columns = features.coded(with_formulas=len(self.coded_cuts) > features.n_plainly_coded)
        coded = _core.bin_columns(columns, self.coded_cuts.T, runtime())
        return [features.inputs.bins(self.number_cuts), coded]

    def orders(self, features: Features, signs: Sequence[float] = ()) -> list[_core.ColumnType]:
        """Say what each column's bins mean. `signs` constrain the numbers."""
        n_levels, order = len(features.encoding.tree_level_counts), _core.ColumnType
        by_sign = {0.0: order.numbers, 1.0: order.increasing, -1.0: order.decreasing}
        numbers = [by_sign[sign] for sign in signs or [0] * len(self.number_cuts)]
        return numbers + [
            order.levels if j < n_levels else order.numbers for j in range(len(self.coded_cuts))
        ]


def number_cuts(numbers: Array, most_bins: int) -> Array:
    return _padded(side_by_side(partial(thresholds, most=most_bins - 2), list(numbers.T)))


def coded_cuts(features: Features, most_bins: int, with_formulas: bool = True) -> Array:
    """The rows must be in random order."""
    levels = [np.arange(count) - 0.5 for count in features.encoding.tree_level_counts]  # unseen comes first
    others = list(features.coded(with_formulas=False).T[len(levels) :])
    if with_formulas and len(formulas := features.encoding.formulas):
        others += list(formulas(*(each[:_FORMULA_ROWS] for each in features.operands)).T)
    return _padded(levels + [thresholds(each, most_bins - 2, _ROUNDING) for each in others])


def _padded(found: list[Array]) -> Array:
    cuts = np.full((len(found), max([1, *map(len, found)])), np.inf)
    for row, values in zip(cuts, found, strict=True):
        row[: len(values)] = values
    return cuts


@dataclass(frozen=True)
class Trees:
    """The sum of some trees' leaves. The arrays are as in the core's Trees."""

    binning: Binning
    splits: Array
    values: Array
    sets: Array

    @classmethod
    def of(cls, binning: Binning, grown: _core.Trees, count: int) -> Self:
        """Take the first trees."""
        splits = grown.splits[:count]
        n_sets = np.count_nonzero(splits[:, :, 2] == LEVEL_SET)
        return cls(binning, splits, grown.values[:count].copy(), grown.sets[:n_sets])

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        return self.splits, self.values, self.sets

    @property
    def n_nodes(self) -> int:
        return int(self.values.shape[0] * self.values.shape[2])

    def __call__(self, features: Features) -> Array:
        return _core.tree_scores(self.arrays, self.binning(features), runtime()).T
