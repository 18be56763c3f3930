"""The objective of a regressor, some of whose targets are wrong."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from .. import _core
from .._audit.numbers import columns_can_judge
from .._common.blocks import Sums
from .._common.types import Array
from .calibration import Rescaling
from .columns import standard_scores
from .estimated import Estimated, EstimatedRows
from .objective import Assessment, Calibrated, LeastSquares
from .residuals import ValueNoise, at_atom, quantiles_of
from .totals import warn_of_what_is_set_aside, with_total
from .value_judge import Quality, ValueJudge

_BULK_TAIL = 0.03  # compressed at each end for the first fit: slips of a decimal point are rarely more
_MOST_BULK_TAIL = 0.1  # of the values beside an atom: more would flatten what little they tell
_LARGEST_TARGET = 1e6  # in spreads. It is wrong by any measure, and its square fits single precision.
_TARGET_GRID = 2.0**-20  # trees turn the last bit of a target into other splits; on this grid, units do not
_FULL_CUT = 3.2  # deviations, at which a row is as likely wrong as right if a tenth are: that is robustness=1
_SF_PER_CUT = 1.1  # the SF weight falls slowly, so it must be down to a third where the odds are even
_SLOPE_PRIOR = 20.0  # residuals' worth of belief that the blend needs no stretching
_LEAST_JUDGED_ROWS = 5  # the residuals of fewer say nothing of which row is wrong
_LEAST_DOUBT = 0.01  # where the columns cannot judge: it lists no row, and keeps them ranked
_NOISE_ROWS = 250_000  # so that a value in one row of two hundred still shows the shape of its tail


@dataclass(frozen=True)
class BoundedSquares:
    """The SF loss ``r^2 / (1 + (r / width)^2)`` of a residual ``r``, or ``r^2`` if `robustness` is 0.

    Its upper bound at an estimate weighs the row by ``1 / (1 + (r / width)^2)^2``. Until there are estimates,
    targets grow only as their log beyond the `bulk`, so that wrong ones cannot drag far. Were they clipped,
    a small group whose targets are rightly far out could not be told from the others.
    """

    robustness: float | None = None  # None leaves it to the evidence
    on_grid: bool = True
    centre: float = 0.0
    spread: float = 1.0  # negative where the long side is below, so that the targets' sign does not matter
    bulk: tuple[float, float] = (-np.inf, np.inf)
    noise: ValueNoise | None = None  # which sets the widths
    ceiling: float | None = None
    link = "identity"
    floor = 0.0
    power = 0.0
    has_classes = False

    @property
    def is_bounded(self) -> bool:
        return self.robustness != 0

    @property
    def orientation(self) -> float:
        return float(np.sign(self.spread))

    @property
    def reweights(self) -> bool:
        return self.is_bounded

    def compile(self) -> _core.TreeObjective:
        return _core.SquaredError()

    def fitted_to(self, y: Array, weights: Array) -> Self:
        centre = float(quantiles_of(y, weights, [0.5])[0])
        ends = self._bulk_range(y, weights)
        below, above = max(centre - ends[0], 0), max(ends[1] - centre, 0)
        size = below / 4 + above / 4 or float(np.abs(y - centre).max()) or 1.0  # about a deviation
        scaled = replace(self, centre=centre, spread=float(-size if below > (1 + 1e-9) * above else size))
        low, high = np.sort(scaled.standardised(np.array([centre - below, centre + above])))
        return replace(scaled, bulk=(low, high) if self.is_bounded else (-np.inf, np.inf), noise=None)

    def _bulk_range(self, y: Array, weights: Array) -> Array:
        return _without_tails(y, weights) if self.is_bounded else np.array([y.min(), y.max()])

    def conversion_to(self, other: Self) -> tuple[float, float]:
        return self.spread / other.spread, (self.centre - other.centre) / other.spread

    def standardised(self, y: Array) -> Array:
        limit = _LARGEST_TARGET * abs(self.spread)
        z = np.clip(y - self.centre, -limit, limit) / self.spread
        return np.asarray(np.round(z / _TARGET_GRID) * _TARGET_GRID + 0.0 if self.on_grid else z)

    def bounded(self, y: Array) -> Array:
        """Return the targets in their own units, but no larger than `standardised` lets them be."""
        return self.centre + self.spread * self.standardised(y)

    def encoding_target(self, y: Array, weights: Array) -> Array:
        return standard_scores(self.least_squares(y, None).response, weights)

    def response(self, y: Array) -> Array:
        held = np.clip(y, *self.bulk)
        return np.asarray(held + np.sign(y - held) * np.log1p(np.abs(y - held)))[:, None]

    def least_squares(self, y: Array, estimates: Array | None) -> LeastSquares:
        return LeastSquares(self.response(y))

    def reweighted_at(self, y: Array, estimates: Array, weights: Array) -> Self:
        if not self.is_bounded:
            return self
        return replace(self, bulk=(-np.inf, np.inf), noise=self.noise_of(y, estimates, weights))

    def with_noise_floor(self, y: Array, estimates: Array, weights: Array) -> Self:
        return self

    def noise_of(self, y: Array, estimates: Array, weights: Array) -> ValueNoise:
        return ValueNoise.fit(y, estimates[:, 0], weights, self.power, -self.centre / self.spread)

    def robust_weights(self, y: Array, estimates: Array) -> Array:
        """The width follows the local scale, and is wider on a skewed side."""
        if self.noise is None:
            return np.ones(len(y))
        below, above = self.noise.skew.reach(_FULL_CUT / self._robustness_under(self.noise))
        residuals = y - estimates[:, 0]
        widths = _SF_PER_CUT * np.where(residuals > 0, above, below) * self.noise.scale(estimates[:, 0])
        return np.asarray(1 / (1 + (residuals / widths) ** 2) ** 2)

    def _robustness_under(self, noise: ValueNoise) -> float:
        return min(1.0, _FULL_CUT / noise.cut) if self.robustness is None else self.robustness

    def calibrate(self, rows: EstimatedRows) -> Calibrated:
        drawn, has_rows = rows.gathered(_NOISE_ROWS), len(rows.sample) >= _LEAST_JUDGED_ROWS
        noise = self.noise_of(self.standardised(drawn.y), drawn.estimates, drawn.weights)
        noise = noise if has_rows else replace(noise, rate=0.0)
        y, estimates = self.standardised(rows.sample.y), rows.sample.estimates[:, 0]
        can_judge = has_rows and columns_can_judge(y, estimates, rows.sample.weights)
        calibrator = self._calibrator(rows, drawn, noise, can_judge)
        quality, can_judge = self._audit(drawn, calibrator, noise, can_judge)
        judge = ValueJudge(self.bounded, self.power, calibrator, noise.scale, quality).with_checks(rows)
        can_judge |= bool(judge.checks)
        scores, rate = judge.scores_and_rate(rows.blocks.keep(judge.judged))
        intervals, reliability = judge.intervals_and_reliability(drawn)
        assessment = Assessment(
            scores, rate, can_judge, self._robustness_under(noise), reliability=reliability
        )
        return Calibrated(judge.calibrator, assessment, judge, intervals)

    def _audit(
        self, drawn: Estimated, calibrator: Rescaling, noise: ValueNoise, can_judge: bool
    ) -> tuple[Quality, bool]:
        """Return each row's chance of being right, and whether any row can be listed."""
        return partial(self._quality_beside_spread, noise, can_judge), can_judge

    def _quality_beside_spread(self, noise: ValueNoise, can_judge: bool, rows: Estimated) -> Array:
        quality = noise.quality(self.standardised(rows.y), rows.estimates[:, 0], rows.spreads)
        return quality if can_judge else 1 - _LEAST_DOUBT * (1 - quality)

    def _calibrator(
        self, rows: EstimatedRows, drawn: Estimated, noise: ValueNoise, can_judge: bool
    ) -> Rescaling:
        if not (self.is_bounded and noise.rate):
            return Rescaling(self.spread, self.centre, _common_sign(drawn.y))
        quality = partial(self._quality, noise)
        calibrator = replace(self._line(rows, noise), sign=_common_sign(drawn.y[quality(drawn) > 0.5]))
        calibrator = (
            with_total(calibrator, rows.blocks, self.bounded, quality, can_judge)
            if calibrator.sign
            else calibrator
        )
        warn_of_what_is_set_aside(calibrator, rows.blocks)
        return calibrator

    def _quality(self, noise: ValueNoise, rows: Estimated) -> Array:
        return np.where(rows.is_checked, 1, noise.quality(self.standardised(rows.y), rows.estimates[:, 0]))

    def _line(self, rows: EstimatedRows, noise: ValueNoise) -> Rescaling:
        """The bounded loss shaves a long tail. A line through the probably right rows restores it."""
        (moments,) = rows.blocks.total(partial(self._moments, noise))
        weight, (_, mean_estimate, mean_residual) = moments[0, 0], moments[0] / moments[0, 0]
        covariances = moments - np.outer(moments[0], moments[0]) / weight
        prior = _SLOPE_PRIOR * moments[2, 2] / weight + 1e-300
        stretch = max(covariances[1, 2] / (max(covariances[1, 1], 0) + prior), -1)  # never upside down
        shift = mean_residual - stretch * mean_estimate
        return Rescaling(float(self.spread * (1 + stretch)), float(self.centre + self.spread * shift))

    def _moments(self, noise: ValueNoise, rows: Estimated) -> Sums:
        """Return the products of 1, the estimate and the residual, over the probably right rows."""
        y, estimates = self.standardised(rows.y), rows.estimates[:, 0]
        terms = np.array([np.ones(len(y)), estimates, y - estimates])
        weights = rows.weights * (noise.quality(y, estimates) + 1e-300)  # a confirmed outlier is still one
        return [np.einsum("ai,bi->ab", terms * weights, terms)]


def _common_sign(y: Array) -> float:
    return 1.0 if np.all(y >= 0) else -1.0 if np.all(y <= 0) else 0.0


def _without_tails(y: Array, weights: Array) -> Array:
    """Return the range of the targets less their tails. However few they are, that omits the extremes."""
    telling = ~at_atom(y, weights)
    # The atom's own slips are among the other values, and make a larger share of those.
    tail = min(_BULK_TAIL * weights.sum() / weights[telling].sum(), _MOST_BULK_TAIL)
    low, high = quantiles_of(y[telling], weights[telling], [tail, 1 - tail])
    values = np.unique(y)
    return np.clip([low, high], values[1], values[-2]) if len(values) > 3 else np.array([low, high])
