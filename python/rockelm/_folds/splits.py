"""Who trains and who validates. Nothing else in a fit holds rows out."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .._common.lookup import Lookup
from .._common.types import Array
from .._table.cross_fitting import INNER_FOLDS, NOT_TRAINING
from .block import Block

EVERY_ROW = -1  # the fold that trains on all rows, for a learner that leaves out each group in closed form


@dataclass(frozen=True)
class Splits:
    """Each group of rows validates one fold and trains the others."""

    n_folds: int
    dealt: Lookup  # the sample's groups, in the order in which the folds took them

    @classmethod
    def deal(cls, sample: Block, most_folds: int) -> Self:
        """Deal the groups out class by class, so that the folds are alike in size and in classes."""
        group, distinct = pd.factorize(sample.groups)
        if len(distinct) < 2:
            raise ValueError(
                "No row could be held out: X has only one sample, or only one group once groups that share "
                "a copied row are joined (n_samples=1). Pass more rows, or finer groups."
            )
        stratum = np.zeros(len(distinct), np.intp)
        np.maximum.at(stratum, group, sample.strata)
        return cls(min(most_folds, len(distinct)), Lookup(distinct[np.argsort(stratum, kind="stable")]))

    def validated(self, block: Block) -> Array:
        """Return the fold that each row validates."""
        return self._group_ranks(block) % self.n_folds

    def trains(self, block: Block, fold: int) -> Array:
        return np.asarray(self.validated(block) != fold)

    def inner_groups(self, block: Block) -> Array:
        """Return what is held out together among a fold's training rows: copies, if those are one group."""
        return block.groups if self._has_inner_groups else block.ids

    def inner_folds(self, block: Block, fold: int) -> Array:
        """Return the folds that cross-fit a fold's target encodings."""
        inner = (self._group_ranks(block) if self._has_inner_groups else block.ids) % INNER_FOLDS
        return np.where(self.trains(block, fold), inner.astype(np.int64), NOT_TRAINING)

    @property
    def _has_inner_groups(self) -> bool:
        return len(self.dealt.keys) > 2

    def _group_ranks(self, block: Block) -> Array:
        """Groups beyond the sample are many, and their hashes spread them evenly."""
        ranks = self.dealt(block.groups)
        return np.where(ranks >= 0, ranks, (block.groups >> np.uint64(1)).astype(np.int64))
