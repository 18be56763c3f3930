"""The objective of a regressor whose columns multiply a target of one sign."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from .. import _core
from .._common.types import Array
from .calibration import Rescaling
from .deviance_noise import DevianceNoise
from .estimated import Estimated, EstimatedRows
from .numbers import BoundedSquares
from .objective import LeastSquares
from .residuals import ValueNoise, variances
from .totals import warn_of_what_is_set_aside, with_total
from .value_judge import Quality

POWERS = {"poisson": 1.0, "gamma": 2.0, "tweedie": None}  # of the variance. None leaves it to the user.
_HEADROOM = 2.0  # times the largest right target, that an estimate may reach
_TRUSTED = 0.1  # a row that keeps more of its weight counts as right
# How far the training rows' predictions may be from their total. With none, new rows would be priced too low.
_BALANCE = 0.02
_LEAST_TARGET = 1e-6  # of the mean. It has a finite log.


@dataclass(frozen=True)
class BoundedDeviance(BoundedSquares):
    """The Tweedie deviance under a log link, with rows weighted as by the SF loss of their residuals.

    Targets are in units of about their mean, whose sign `spread` must have from the start.
    Each ridge takes one step of Fisher scoring from the estimates of the one before.
    """

    offset: float = 0.0  # added to the targets for the first fit, which takes their logs
    level: float = 1.0  # the factor by which the last estimates fell short
    power: float = 1.5  # Poisson's 1 hears only large targets, and gamma's 2 allows no zero
    link = "log"

    @property
    def reweights(self) -> bool:
        return True

    @property
    def _keeps_total(self) -> bool:
        return not self.is_bounded

    def compile(self) -> _core.TreeObjective:
        return _core.TweedieLoss(self.power)

    def fitted_to(self, y: Array, weights: Array) -> Self:
        sizes = np.maximum(np.sign(self.spread) * y, 0)
        high = self._bulk_range(sizes, weights)[1]
        mean = float(np.average(np.minimum(sizes, high), weights=weights)) or 1.0
        bulk = (-np.inf, high / mean if self.is_bounded else np.inf)
        scaled = replace(self, spread=float(np.copysign(mean, self.spread)), bulk=bulk, noise=None, level=1.0)
        # With the zeros' share as the offset, the mean log is near the log mean, however many they are.
        offset = float(np.average(sizes == 0, weights=weights))
        return replace(scaled, offset=offset, ceiling=_ceiling(scaled.standardised(y)))

    def standardised(self, y: Array) -> Array:
        """A few targets may have the other sign."""
        return np.maximum(super().standardised(y), 0)

    def least_squares(self, y: Array, estimates: Array | None) -> LeastSquares:
        if estimates is None:
            return LeastSquares(np.log(y + self.offset + _LEAST_TARGET)[:, None], link=self.link)
        means = self.level * estimates[:, 0] + _LEAST_TARGET
        return LeastSquares((np.log(means) + y / means - 1)[:, None], means ** (2 - self.power), self.link)

    def reweighted_at(self, y: Array, estimates: Array, weights: Array) -> Self:
        """A fit to logs falls short of the mean, and a step from there would overshoot."""
        closer = super().reweighted_at(y, estimates, weights)
        factors = closer.robust_weights(y, estimates)
        means = estimates[:, 0] + _LEAST_TARGET
        shares = weights * factors * means / variances(means, self.power)
        level = float(np.sum(shares * y) / np.sum(shares * means))
        return replace(closer, level=level, ceiling=_ceiling(y[factors > _TRUSTED]))

    def _calibrator(
        self, rows: EstimatedRows, drawn: Estimated, noise: ValueNoise, can_judge: bool
    ) -> Rescaling:
        """A shift would swamp the small predictions, so there is only a factor."""
        quality = partial(self._quality, noise if self.is_bounded else replace(noise, rate=0.0))
        plain = Rescaling(self.spread, 0.0, float(np.sign(self.spread)))
        calibrator = with_total(plain, rows.blocks, self.bounded, quality, can_judge, self._keeps_total)
        warn_of_what_is_set_aside(calibrator, rows.blocks)
        return calibrator


@dataclass(frozen=True)
class StatedDeviance(BoundedDeviance):
    """The user named the distribution, so the audit goes by it, with each weight as an exposure."""

    drops_typos: bool = False  # from the total, although the learners trust every target

    @property
    def _keeps_total(self) -> bool:
        return not (self.is_bounded or self.drops_typos)

    def _calibrator(
        self, rows: EstimatedRows, drawn: Estimated, noise: ValueNoise, can_judge: bool
    ) -> Rescaling:
        """A model partly remembers its training rows, which under a log link raises their total."""
        calibrator, weights = super()._calibrator(rows, drawn, noise, can_judge), rows.sample.weights
        ratio = np.sum(weights * calibrator(rows.in_sample())) / np.sum(
            weights * calibrator(rows.sample.estimates)
        )
        return replace(
            calibrator, slope=float(calibrator.slope * np.clip(ratio, 1 - _BALANCE, 1 + _BALANCE) / ratio)
        )

    def _audit(
        self, drawn: Estimated, calibrator: Rescaling, noise: ValueNoise, can_judge: bool
    ) -> tuple[Quality, bool]:
        model = DevianceNoise.fit(*self._amounts(calibrator, drawn), self.power)
        return partial(self._plausibility, calibrator, model), True

    def _plausibility(self, calibrator: Rescaling, model: DevianceNoise, rows: Estimated) -> Array:
        return model.quality(*self._amounts(calibrator, rows))

    def _amounts(self, calibrator: Rescaling, rows: Estimated) -> tuple[Array, Array, Array]:
        return (
            np.maximum(self.standardised(rows.y), _LEAST_TARGET),
            calibrator(rows.estimates) / self.spread,
            rows.weights,
        )


def _ceiling(y: Array) -> float:
    return float(np.log(_HEADROOM * y.max(initial=1)))
