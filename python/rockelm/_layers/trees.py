"""Gradient-boosted oblivious trees, on columns binned to bytes."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from .. import _core
from .._common.runtime import runtime, side_by_side
from .._common.types import Array
from .._table.encoding import Features
from .thresholds import thresholds


@dataclass(frozen=True)
class Binning:
    cuts: Array  # one row for each of the raw columns, padded with infinity

    @classmethod
    def fit(cls, features: Features, most_bins: int) -> Self:
        numbers, _, *statistics = features.raw
        cuts_of = partial(thresholds, most=most_bins - 2)
        found = side_by_side(cuts_of, list(numbers.T))
        found += [np.arange(count) - 0.5 for count in features.encoder.level_counts]  # unseen comes first
        found += [cuts_of(column) for block in statistics for column in block.T]
        cuts = np.full((len(found), max([1, *map(len, found)])), np.inf)
        for row, values in zip(cuts, found, strict=True):
            row[: len(values)] = values
        return cls(cuts)

    def __call__(self, features: Features) -> Array:
        numbers, *others = features.raw
        blocks = [numbers, np.hstack(others)]
        cuts, core = np.split(self.cuts, [numbers.shape[1]]), runtime()
        bins = [_core.bin_columns(block, part.T, core).T for block, part in zip(blocks, cuts, strict=True)]
        return np.concatenate(bins).T


def unordered_columns(features: Features) -> list[bool]:
    return [position == 1 for position, block in enumerate(features.raw) for _ in range(block.shape[1])]


@dataclass(frozen=True)
class Trees:
    """The sum of some trees' leaves. `splits` and `values` are as in the core's Trees."""

    binning: Binning
    splits: Array
    values: Array

    @classmethod
    def mean_of(cls, models: list[Self]) -> Self:
        values = np.concatenate([model.values for model in models])
        values /= len(models)
        return cls(models[0].binning, np.concatenate([model.splits for model in models]), values)

    @property
    def n_nodes(self) -> int:
        return int(self.values.shape[0] * self.values.shape[2])

    def __call__(self, features: Features) -> Array:
        return _core.tree_scores(self.splits, self.values, [self.binning(features)], runtime()).T
