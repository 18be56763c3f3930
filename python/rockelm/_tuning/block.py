"""Encoded training rows, and what a layer is asked to fit to them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Protocol, Self, TypeAlias

import numpy as np
import pandas as pd

from .._common.types import Array
from .._table.encoding import Features
from . import constants


def folds_of(keys: Array, count: int) -> Array:
    """Folds of different counts are nested wherever one count divides the other."""
    return (keys % np.uint64(count)).astype(np.int64)


@dataclass(frozen=True)
class GroupNumbers:
    """New numbers for some keys, so that folds, which take them in turn, are alike in size and classes."""

    keys: pd.Index  # in the order of their turns

    @classmethod
    def deal(cls, keys: Array, strata: Array) -> Self:
        group, distinct = pd.factorize(keys)
        stratum = np.zeros(len(distinct), np.intp)
        np.maximum.at(stratum, group, strata)
        return cls(pd.Index(distinct[np.argsort(stratum, kind="stable")]))

    def __call__(self, keys: Array) -> Array:
        """Other keys stay as they are."""
        turns = self.keys.get_indexer(keys)
        return np.where(turns >= 0, turns.astype(np.uint64), keys)


@dataclass(frozen=True)
class Block:
    features: Features
    y: Array
    weights: Array  # in units of rows, which priors and ridges are measured in
    keys: Array  # rows with one key leave a fit together

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Array | slice) -> "Block":
        return Block(self.features.take(rows), self.y[rows], self.weights[rows], self.keys[rows])

    @property
    def pieces(self) -> list["Block"]:
        """Consecutive parts, few enough rows each for one thread to take through a whole pass."""
        return [self] if len(self) <= constants.PIECE_ROWS else self._parts

    @cached_property
    def _parts(self) -> list["Block"]:
        """Kept, so that each is encoded once for all passes."""
        count = -(-len(self) // constants.PIECE_ROWS)
        ends = np.arange(count + 1) * len(self) // count
        return [self.take(slice(first, end)) for first, end in pairwise(ends)]

    @cached_property
    def groups(self) -> Array:
        return np.asarray(pd.factorize(self.keys)[0], dtype=np.int64)


@dataclass(frozen=True)
class LeastSquares:
    """Minimise ``sum weights * factors * |targets - scores|^2``, and a ridge term."""

    targets: Array
    factors: Array
    logistic: bool = False  # whether the scores are logits


class Aim(Protocol):
    """GroupNumbers a task's loss into least squares, around the estimates that an earlier layer made."""

    @property
    def logistic(self) -> bool:
        """Say whether the scores will be logits."""

    def __call__(self, y: Array, estimates: Array) -> LeastSquares: ...


TreeWeights: TypeAlias = Callable[[Block], tuple[Array, Array]]  # a block's targets for trees, and weights
