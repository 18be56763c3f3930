"""Verdicts on a regressor's targets, and the scores and intervals that leave the wrong ones out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._audit.audit import NOT_LISTED, verdicts_of
from .._audit.numbers import LIKELY_BELOW, POSSIBLE_BELOW
from .._audit.recalibration import CheckedNoise, RowScores
from .._common.blocks import Blocks, LocalBlocks
from .._common.types import Array
from .calibration import Rescaling
from .estimated import Estimated, EstimatedRows
from .intervals import Intervals
from .objective import Findings
from .reliability import Reliability
from .residuals import LocalScale
from .scores import Predicted, Scores, deviance_scores, number_scores

Quality = Callable[[Estimated], Array]


@dataclass(frozen=True)
class ValueJudge:
    bounded: Callable[[Array], Array]  # clips absurd targets
    power: float  # of the deviance to score, or 0
    calibrator: Rescaling
    scale: LocalScale
    quality: Quality
    checks: CheckedNoise | None = None

    def with_checks(self, rows: EstimatedRows) -> Self:
        """The audit is asked what it makes of the values that the checked rows had."""
        if not len(checked := rows.checked()):
            return self
        before, usual = self._row_scores(replace(checked, y=checked.recorded)), self._row_scores(rows.sample)
        return replace(self, checks=CheckedNoise.fit(before, checked.recorded != checked.y, usual, 1))

    def _row_scores(self, rows: Estimated) -> RowScores:
        quality = self.quality(rows)
        return RowScores(quality, quality, np.zeros(len(rows), np.intp))

    def __call__(self, rows: Estimated) -> Findings:
        predictions, scores = self.calibrator(rows.estimates), self._row_scores(rows)
        quality = np.where(rows.is_checked, 1, self.checks.quality(scores) if self.checks else scores.quality)
        return Findings(predictions, quality, predictions, verdicts_of(quality, LIKELY_BELOW, POSSIBLE_BELOW))

    def scores(self, rows: Estimated, found: Findings) -> Scores:
        return self.scores_and_rate(LocalBlocks([_judged(rows, found)]))[0]

    def judged(self, rows: Estimated) -> list[Predicted]:
        return _judged(rows, self(rows))

    def scores_and_rate(self, judged: Blocks) -> tuple[Scores, float]:
        """A few wrong targets can ruin a square, so R2 is also given without the listed rows."""
        weight, unlisted, right = judged.total(lambda parts: [part.weights.sum() for part in parts])
        every_row = judged.keep(lambda parts: parts[0])
        scores = number_scores(every_row)
        without = number_scores(judged.keep(lambda parts: parts[1])) if unlisted else scores
        scores |= {"r2 without suspects": without["r2"]}
        if self.power:
            scores |= deviance_scores(every_row, self.power)
        return scores, float(1 - right / weight)

    def intervals_and_reliability(self, rows: Estimated) -> tuple[Intervals, Reliability]:
        found, values, estimates = self(rows), self.bounded(rows.y), rows.estimates[:, 0]
        weights = rows.weights * found.quality + 1e-12
        residuals = (values - found.predictions) / (self.scale(estimates) * rows.spreads)
        is_zero = (rows.y == 0) & bool(self.calibrator.sign)
        is_whole = bool(np.all(rows.y == np.round(rows.y)))
        intervals = Intervals.fit(self.scale, estimates, residuals, is_zero, weights, is_whole)
        return intervals, Reliability.of(Predicted(found.predictions, values, weights))


def _judged(rows: Estimated, found: Findings) -> list[Predicted]:
    """Return all the rows, the unlisted ones, and all weighted by their chance of being right."""
    factors = 1, found.verdicts == NOT_LISTED, found.quality
    return [Predicted(found.predictions, rows.y, rows.weights * each) for each in factors]
