"""The objective of a classifier."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from .. import _core
from .._common.types import Array
from .calibration import Calibration
from .columns import standard_scores, unmirrored
from .estimated import Estimated, EstimatedRows
from .label_judge import LabelJudge
from .noise_floor import noise_floor
from .objective import Assessment, Calibrated, LeastSquares
from .reliability import Reliability
from .scores import RocCurves, class_scores

_ROBUSTNESS_PER_NOISE = 5.0  # full robustness when a fifth of the labels look wrong
_NEGLIGIBLE_ROBUSTNESS = 0.1  # below it, a refit would change almost nothing


@dataclass(frozen=True)
class LogLoss:
    """``-log p_y``. A ridge fits each class's indicator, which stands wrong labels better.

    Trees take ``p = floor + (1 - K floor) softmax(f)``, so that a label far from its class stops pulling.
    """

    names: Array
    class_factors: Array  # what class_weight multiplied each class's weights by
    robustness: float | None = None  # None leaves it to the evidence
    threshold: float | str = 0.5
    floor: float = 0.0
    link = "logit"
    ceiling = None
    power = 0.0
    orientation = 1.0
    has_classes = True
    reweights = False

    def compile(self) -> _core.TreeObjective:
        n_classes = len(self.names)
        return (
            _core.BinomialLoss(self.floor) if n_classes == 2 else _core.MultinomialLoss(n_classes, self.floor)
        )

    def fitted_to(self, y: Array, weights: Array) -> Self:
        return self

    def conversion_to(self, other: Self) -> tuple[float, float]:
        return 1.0, 0.0

    def standardised(self, y: Array) -> Array:
        return y

    def encoding_target(self, y: Array, weights: Array) -> Array:
        return standard_scores(unmirrored(self.response(y)), weights)

    def response(self, y: Array) -> Array:
        return np.eye(len(self.names))[y]

    def least_squares(self, y: Array, estimates: Array | None) -> LeastSquares:
        return LeastSquares(self.response(y))

    def reweighted_at(self, y: Array, estimates: Array, weights: Array) -> Self:
        return self

    def with_noise_floor(self, y: Array, estimates: Array, weights: Array) -> Self:
        return self if self.robustness == 0 else replace(self, floor=noise_floor(y, estimates, weights))

    def robust_weights(self, y: Array, estimates: Array) -> Array:
        return np.ones(len(y))

    def calibrate(self, rows: EstimatedRows) -> Calibrated:
        sample, judge = rows.sample, LabelJudge.fit(rows, self.names, self.class_factors)
        judge, noise = replace(judge, calibrator=self._calibrator(judge, sample)), judge.noise
        evident = min(1.0, _ROBUSTNESS_PER_NOISE * min(noise.rate, _two_way_rate(noise.matrix)))
        robustness = evident if self.robustness is None else self.robustness

        of_sample, of_all = judge.predicted(sample), rows.blocks.keep(judge.predicted)
        curves = RocCurves.of(of_sample, of_all)
        threshold = (
            curves.best_threshold(self.threshold) if isinstance(self.threshold, str) else self.threshold
        )
        scores = class_scores(of_all, threshold, curves.mean_area(of_sample, sample.hashes), self.names)

        can_judge, reliability = noise.can_judge or bool(judge.checks), Reliability.of_classes(of_sample)
        assessment = Assessment(
            scores, judge.rate(sample), can_judge, robustness, noise.matrix, threshold, reliability
        )
        trust = partial(_trust, judge, robustness) if robustness >= _NEGLIGIBLE_ROBUSTNESS else None
        return Calibrated(judge.calibrator, assessment, replace(judge, threshold=threshold), trust=trust)

    def _calibrator(self, judge: LabelJudge, sample: Estimated) -> Calibration:
        """A knock-out rule looks like errors that run one way, so undoing those needs the user's word."""
        if judge.errors_run_one_way and self.robustness != 0:
            return judge.true_class_calibration(sample)
        recorded = judge.recorded_calibration
        return replace(recorded, bias=recorded.bias + judge.noise.offsets) if self.robustness else recorded


def _trust(judge: LabelJudge, robustness: float, rows: Estimated) -> Array:
    return 1 - robustness * (1 - judge.quality_and_rivals(rows)[0])


def _two_way_rate(matrix: Array) -> float:
    """Return the rate at which classes both lose and gain labels. One-way errors may be a rule at work."""
    flips = matrix - np.diag(matrix.diagonal())
    return float(np.minimum(flips.sum(axis=0), flips.sum(axis=1)).mean())
