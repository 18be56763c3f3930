"""Judges any of the training rows, in any process."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._audit.audit import NOT_LISTED
from .._audit.holidays import Holidays
from .._common.types import Array
from .._folds.block import Block, BlockReader
from .._folds.folds import Folds
from .._objectives.estimated import Estimated
from .._objectives.objective import Findings, Judge
from .out_of_fold import OutOfFold
from .spread import spread_factors


@dataclass(frozen=True)
class RowEstimates:
    """Puts training rows beside their out-of-fold estimates."""

    target: OutOfFold
    spread: OutOfFold | None

    def __call__(self, block: Block) -> Estimated:
        spreads = spread_factors(self.spread(block)) if self.spread else np.ones(len(block))
        return Estimated(
            block.y, block.weights, self.target(block), spreads, block.ids, block.hashes, block.recorded
        )


@dataclass(frozen=True)
class Auditor:
    read: BlockReader
    estimate: RowEstimates
    judge: Judge
    holidays: Holidays | None = None

    def __call__(self, block: Block) -> Findings:
        found = self.judge(self.estimate(block))
        if self.holidays is None:
            return found
        return found.cleared(self.holidays(block.inputs, _directions(block, found)), block.y)

    def with_holidays(self, folds: Folds) -> Self:
        """A holiday that a fold has half learnt surprises too seldom to be found again."""
        sample, axis = folds.rows.sample, folds.rows.time_axis
        if axis is None:
            return self
        found = self(sample)
        listed = Holidays.find(axis, sample.inputs, _directions(sample, found), found.verdicts != NOT_LISTED)
        return replace(self, holidays=Holidays.union([listed, *(fold.view.holidays for fold in folds.folds)]))


def _directions(block: Block, found: Findings) -> Array:
    return block.y if found.has_classes else 1 * (block.y > found.predictions)
