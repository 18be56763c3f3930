"""The result of a fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._common.types import Array, Table
from .._folds.block import Block, BlockReader
from .._layers.layer import Member, estimates_of
from .._learners.learner import Description
from .._objectives.calibration import Rescaling
from .._objectives.estimated import Estimated
from .._objectives.intervals import Intervals
from .._objectives.objective import Assessment, Findings
from .._table.inputs import Inputs
from .background import Background
from .out_of_fold import OutOfFold
from .predictor import Predictor
from .spread import spread_factors


@dataclass(frozen=True)
class RowEstimates:
    """Puts training rows beside their out-of-fold estimates."""

    target: OutOfFold
    spread: OutOfFold | None

    def __call__(self, block: Block) -> Estimated:
        spreads = spread_factors(self.spread(block)) if self.spread else np.ones(len(block))
        return Estimated(block.y, block.weights, self.target(block), spreads, block.ids, block.hashes)


@dataclass(frozen=True)
class Auditor:
    """Judges any of the training rows, in any process."""

    read: BlockReader
    estimate: RowEstimates
    judge: Callable[[Estimated], Findings]

    def __call__(self, block: Block) -> Findings:
        return self.judge(self.estimate(block))


@dataclass(frozen=True)
class FittedModel:
    """Plain arrays, and all that prediction, explanation and the saved file use."""

    predictor: Predictor
    assessment: Assessment
    learners: list[Description]
    background: Background | None  # None in a model from saved format 1
    intervals: Intervals | None = None
    spread: list[Member] | None = None  # estimates the log of each row's factor on its interval
    effort: str = "medium"
    auditor: Auditor | None = None  # it has values for the sample's rows, and is not saved

    def predict_interval(self, X: Table, coverage: float) -> Array:
        predictor, intervals = self.predictor, self.intervals
        link = predictor.link
        assert intervals is not None and isinstance(link, Rescaling)
        intervals.check(coverage)

        def ends(inputs: Inputs) -> Array:
            estimates = predictor.estimates(inputs)
            spreads = spread_factors(estimates_of(self.spread, inputs)) if self.spread else np.ones(1)
            return link.clipped(link(estimates)[:, None] + intervals(estimates, spreads, coverage))

        return predictor.map_blocks(X, ends)
