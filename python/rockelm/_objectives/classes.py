"""The objective of a classifier."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from .. import _core
from .._audit.classes import LabelNoise, fit_label_noise
from .._common.rows import LocalBlocks
from .._common.types import Array
from .calibration import Calibration
from .estimated import Estimated, EstimatedRows
from .objective import Assessment, Calibrated, Findings, LeastSquares
from .reliability import Reliability
from .scores import Predicted, RocCurves, Scores, class_scores

_ROBUSTNESS_PER_NOISE = 5.0  # full robustness when a fifth of the labels look wrong
_NEGLIGIBLE_ROBUSTNESS = 0.1  # below it, a refit would change almost nothing
_UNLIKELY = 0.25  # of the classes that rows do not have: a fair sample, in which few labels are right
_MOST_RANDOM = 0.5  # of all labels, that may be drawn at random
_MOST_OF_A_CLASS = 0.7  # the same, of the rarest class's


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

    def adapted(self, y: Array, weights: Array) -> Self:
        return self

    def conversion_to(self, other: Self) -> tuple[float, float]:
        return 1.0, 0.0

    def standardised(self, y: Array) -> Array:
        return y

    def signal(self, y: Array, weights: Array) -> Array:
        indicators = self.response(y)[:, int(len(self.names) == 2) :]
        centred = indicators - np.average(indicators, 0, weights)
        return np.asarray(centred / (np.sqrt(np.average(centred**2, 0, weights).sum()) + 1e-300))

    def response(self, y: Array) -> Array:
        return np.eye(len(self.names))[y]

    def least_squares(self, y: Array, estimates: Array | None) -> LeastSquares:
        return LeastSquares(self.response(y))

    def around(self, y: Array, estimates: Array, weights: Array) -> Self:
        return self

    def with_floor(self, y: Array, estimates: Array, weights: Array) -> Self:
        """The floor is how often a row has one of the labels that are least likely, less a standard error."""
        if self.robustness == 0:
            return self
        is_label = self.response(y)
        is_unlikely = estimates <= np.quantile(estimates, _UNLIKELY * (1 - 1 / len(self.names)))
        surprises = is_label * is_unlikely
        rate = np.average(surprises, 0, weights).sum() / np.average(is_unlikely, 0, weights).sum()
        surely = rate * (1 - 1 / np.sqrt(max(surprises.sum(), 1)))
        most = min(_MOST_RANDOM / len(self.names), _MOST_OF_A_CLASS * np.average(is_label, 0, weights).min())
        return replace(self, floor=float(min(surely, most)))

    def factors(self, y: Array, estimates: Array) -> Array:
        return np.ones(len(y))

    def calibrate(self, rows: EstimatedRows) -> Calibrated:
        sample, calibration = rows.sample, Calibration.fit(rows)
        weights = self.plain_weights(sample)
        noise = fit_label_noise(self.recorded(calibration, sample), sample.y, weights / weights.mean())
        evident = min(1.0, _ROBUSTNESS_PER_NOISE * min(noise.rate, _two_way_rate(noise.matrix)))
        robustness = evident if self.robustness is None else self.robustness
        unbiased = replace(calibration, bias=calibration.bias + noise.offsets)
        link = unbiased if self.robustness else calibration  # a knock-out rule looks like asymmetric noise

        predicted = partial(self._predicted, link)
        of_sample, of_all = predicted(sample), rows.blocks.keep(predicted)
        curves = RocCurves.of(of_sample, of_all)
        threshold = (
            curves.best_threshold(self.threshold) if isinstance(self.threshold, str) else self.threshold
        )
        scores = class_scores(of_all, threshold, curves.mean_area(of_sample, sample.hashes), self.names)

        judge = _LabelJudge(self, calibration, link, noise, robustness, threshold)
        reliability = Reliability.of_classes(of_sample)
        assessment = Assessment(
            scores, noise.rate, noise.can_judge, robustness, noise.matrix, threshold, reliability
        )
        trust = judge.trust if robustness >= _NEGLIGIBLE_ROBUSTNESS else None
        return Calibrated(link, assessment, judge, trust=trust)

    def plain_weights(self, rows: Estimated) -> Array:
        """Undo class_weight, which says nothing of how labels were recorded."""
        return np.asarray(rows.weights / self.class_factors[rows.y])

    def recorded(self, calibration: Calibration, rows: Estimated) -> Array:
        """Return the probabilities of the recorded labels, as a fit without class_weight would give them."""
        plain = calibration.responses(rows.estimates) / self.class_factors
        return np.asarray(plain / np.einsum("ik->i", plain)[:, None])

    def _predicted(self, link: Calibration, rows: Estimated) -> Predicted:
        return Predicted(link.responses(rows.estimates), rows.y, self.plain_weights(rows))


def _two_way_rate(matrix: Array) -> float:
    """Return the rate at which classes both lose and gain labels. One-way errors may be a rule at work."""
    flips = matrix - np.diag(matrix.diagonal())
    return float(np.minimum(flips.sum(axis=0), flips.sum(axis=1)).mean())


@dataclass(frozen=True)
class _LabelJudge:
    objective: LogLoss
    calibration: Calibration
    link: Calibration
    noise: LabelNoise
    robustness: float
    threshold: float

    def __call__(self, rows: Estimated) -> Findings:
        findings = self.noise.judge(self.objective.recorded(self.calibration, rows), rows.y)
        return Findings(self.link.responses(rows.estimates), *findings)

    def scores(self, rows: Estimated, found: Findings) -> Scores:
        predicted = Predicted(found.predictions, rows.y, self.objective.plain_weights(rows))
        blocks = LocalBlocks([predicted])
        auc = RocCurves.of(predicted, blocks).mean_area(predicted, rows.hashes)
        return class_scores(blocks, self.threshold, auc, self.objective.names)

    def trust(self, rows: Estimated) -> Array:
        return 1 - self.robustness * (1 - self(rows).quality)
