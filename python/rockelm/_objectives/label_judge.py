"""Verdicts on labels, from the noise model and from any rows that were checked."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._audit.audit import verdicts_of
from .._audit.classes import LabelNoise, fit_label_noise
from .._audit.recalibration import CheckedNoise, RowScores
from .._common.blocks import LocalBlocks
from .._common.types import Array
from .calibration import Calibration
from .estimated import Estimated, EstimatedRows
from .objective import Findings
from .scores import Predicted, RocCurves, Scores, class_scores

_ONE_SIDED = 2.5  # standard errors, by which the corrections into a class outnumber those out of it


@dataclass(frozen=True)
class LabelJudge:
    names: Array
    class_factors: Array  # what class_weight multiplied each class's weights by
    recorded_calibration: Calibration  # to the recorded labels
    noise: LabelNoise
    calibrator: Calibration  # to what users get
    checks: CheckedNoise | None = None
    corrections: Array | None = None  # the number of checked rows, by recorded and true label
    threshold: float = 0.5

    @classmethod
    def fit(cls, rows: EstimatedRows, names: Array, class_factors: Array) -> Self:
        sample, calibration = rows.sample, Calibration.fit(rows)
        weights, recorded = (
            sample.weights / class_factors[sample.y],
            _recorded(calibration, class_factors, sample),
        )
        noise = fit_label_noise(recorded, sample.y, weights / weights.mean())
        judge = cls(names, class_factors, calibration, noise, calibration)
        return judge._with_checks(checked, sample) if len(checked := rows.checked()) else judge

    def _with_checks(self, checked: Estimated, sample: Estimated) -> Self:
        """The audit is asked what it makes of the labels that those rows had."""
        labels, count = checked.recorded.astype(np.intp), len(self.names)
        before = self._row_scores(replace(checked, y=labels))
        corrections = np.bincount(labels * count + checked.y, minlength=count**2).reshape(count, count)
        checks = CheckedNoise.fit(before, labels != checked.y, self._row_scores(sample), count)
        return replace(self, checks=checks, corrections=corrections)

    def _row_scores(self, rows: Estimated) -> RowScores:
        probabilities = _recorded(self.recorded_calibration, self.class_factors, rows)
        own = probabilities[np.arange(len(rows)), rows.y]
        return RowScores(self.noise.judge(probabilities, rows.y)[0], own, rows.y)

    def quality_and_rivals(self, rows: Estimated) -> tuple[Array, Array]:
        """Return the chance that each label is right, and the likeliest other class."""
        probabilities = _recorded(self.recorded_calibration, self.class_factors, rows)
        if self.checks is None or self.corrections is None:
            quality, rivals = self.noise.judge(probabilities, rows.y)
        else:
            merits = probabilities * (1 + self.corrections[rows.y])
            merits[np.arange(len(rows)), rows.y] = -1
            quality, rivals = self.checks.quality(self._row_scores(rows)), merits.argmax(axis=1)
        return np.where(rows.is_checked, 1, quality), rivals

    def __call__(self, rows: Estimated) -> Findings:
        quality, rivals = self.quality_and_rivals(rows)
        limits = self.noise.likely_below, self.noise.possible_below
        verdicts = verdicts_of(quality, *(self.checks.limits(limits) if self.checks else limits))
        return Findings(
            self.calibrator.responses(rows.estimates), quality, np.where(verdicts, rivals, rows.y), verdicts
        )

    def rate(self, sample: Estimated) -> float:
        """Return the share of the labels that are still wrong."""
        weights = self.plain_weights(sample)
        assumed = self.noise.rate * float(np.average(~sample.is_checked, weights=weights))
        if self.checks is None:
            return assumed
        return self.checks.blended(
            assumed, 1 - np.average(self.quality_and_rivals(sample)[0], weights=weights)
        )

    @property
    def errors_run_one_way(self) -> bool:
        if self.corrections is None:
            return False
        flips = self.corrections - np.diag(self.corrections.diagonal())
        gained, lost = flips.sum(axis=0), flips.sum(axis=1)
        return bool(np.any(np.abs(gained - lost) > _ONE_SIDED * np.sqrt(gained + lost)))

    def true_class_calibration(self, sample: Estimated) -> Calibration:
        """Calibrate to each row's label and to its rival, weighted by their chances."""
        quality, rivals = self.quality_and_rivals(sample)
        both = sample.take(np.tile(np.arange(len(sample)), 2))
        labels, weights = np.r_[sample.y, rivals], self.plain_weights(both) * np.r_[quality, 1 - quality]
        both = replace(both, y=labels, weights=weights * self.class_factors[labels])
        return Calibration.fit(EstimatedRows.of(both))

    def plain_weights(self, rows: Estimated) -> Array:
        """Undo class_weight, which says nothing of how labels were recorded."""
        return np.asarray(rows.weights / self.class_factors[rows.y])

    def predicted(self, rows: Estimated) -> Predicted:
        return Predicted(self.calibrator.responses(rows.estimates), rows.y, self.plain_weights(rows))

    def scores(self, rows: Estimated, found: Findings) -> Scores:
        predicted = Predicted(found.predictions, rows.y, self.plain_weights(rows))
        blocks = LocalBlocks([predicted])
        auc = RocCurves.of(predicted, blocks).mean_area(predicted, rows.hashes)
        return class_scores(blocks, self.threshold, auc, self.names)


def _recorded(calibration: Calibration, class_factors: Array, rows: Estimated) -> Array:
    """Return the probabilities of the recorded labels, as a fit without class_weight would give them."""
    plain = calibration.responses(rows.estimates) / class_factors
    return np.asarray(plain / np.einsum("ik->i", plain)[:, None])
