"""The task of predicting numbers, some of them wrong."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.types import Array
from . import constants
from .block import Aim, Block, LeastSquares
from .candidates import Settings
from .residuals import ValueNoise, at_atom, quantiles_of


@dataclass(frozen=True)
class Compressed:
    """Least squares on targets that grow only as their log beyond a range, so wrong ones cannot drag far.

    Were they clipped, a small group whose targets are rightly far out could not be told from the others.
    """

    low: float = -np.inf
    high: float = np.inf
    logistic = False

    def __call__(self, y: Array, estimates: Array | None = None) -> LeastSquares:
        held = np.clip(y, self.low, self.high)
        targets = held + np.sign(y - held) * np.log1p(np.abs(y - held))
        return LeastSquares(targets[:, None], np.ones(len(y)))


@dataclass(frozen=True)
class Bounded:
    """The SF loss ``r^2 / (1 + (r / width)^2)``, whose upper bound at a residual weighs it by the square
    of ``1 / (1 + (r / width)^2)``. The width follows the local scale, and is wider on a skewed side."""

    noise: ValueNoise
    cut: float
    logistic = False

    def widths(self, y: Array, estimates: Array) -> Array:
        below, above = self.noise.skew.reach(self.cut)
        return np.asarray(
            constants.SF_PER_CUT * np.where(y > estimates, above, below) * self.noise.scale(estimates)
        )

    def __call__(self, y: Array, estimates: Array) -> LeastSquares:
        u = (y - estimates[:, 0]) / self.widths(y, estimates[:, 0])
        return LeastSquares(y[:, None], 1 / (1 + u * u) ** 2)


@dataclass(frozen=True)
class Rescaling:
    slope: float
    shift: float

    def __call__(self, estimates: Array) -> Array:
        return np.asarray(self.slope * estimates[:, 0] + self.shift)


@dataclass(frozen=True)
class Numbers:
    centre: float
    spread: float  # negative where the long side is below, so that the targets' sign does not matter either
    bulk: Compressed
    robustness: float | None  # None leaves it to the evidence
    on_grid: bool
    n_classes = 0
    trees = constants.NUMBER_TREES
    refines_small_tables = True

    @classmethod
    def of(cls, y: Array, weights: Array, settings: Settings) -> Self:
        centre = float(quantiles_of(y, weights, [0.5])[0])
        ends = np.array([y.min(), y.max()]) if settings.robustness == 0 else _bulk_range(y, weights)
        below, above = max(centre - ends[0], 0), max(ends[1] - centre, 0)
        size = below / 4 + above / 4 or float(np.abs(y - centre).max()) or 1.0  # about a deviation
        spread = float(-size if below > (1 + 1e-9) * above else size)
        task = cls(centre, spread, Compressed(), settings.robustness, on_grid=settings.frozen is None)
        low, high = np.sort(task.standardised(np.array([centre - below, centre + above])))
        return task if settings.robustness == 0 else replace(task, bulk=Compressed(low, high))

    def standardised(self, y: Array) -> Array:
        limit, grid = constants.LARGEST_TARGET * abs(self.spread), constants.TARGET_GRID
        z = np.clip(y - self.centre, -limit, limit) / self.spread
        return np.asarray(np.round(z / grid) * grid + 0.0 if self.on_grid else z)

    def strata(self, y: Array) -> Array:
        return np.zeros(len(y), np.intp)

    def signal(self, y: Array, weights: Array) -> Array:
        centred = self.bulk(y).targets
        centred -= np.average(centred, 0, weights)
        return np.asarray(centred / (np.sqrt(np.average(centred**2, 0, weights)) + 1e-300))

    def first_aim(self) -> Compressed:
        return self.bulk

    def next_aim(self, sample: Block, held_out: Array) -> Aim:
        return Compressed() if self.robustness == 0 else self._bounded(sample, held_out)

    def _bounded(self, sample: Block, held_out: Array) -> Bounded:
        noise = ValueNoise.fit(sample.y, held_out[:, 0], sample.weights)
        return Bounded(
            noise,
            max(noise.cut, constants.FULL_CUT)
            if self.robustness is None
            else constants.FULL_CUT / self.robustness,
        )

    def blend_aim(self, sample: Block, held_out: Array) -> Aim:
        return self.next_aim(sample, held_out)

    def link(self, sample: Block, held_out: Array) -> Rescaling:
        """The bounded loss shaves a long tail. A line through the probably right rows restores it."""
        if self.robustness == 0 or len(sample) < constants.LEAST_JUDGED_ROWS:
            return Rescaling(self.spread, self.centre)
        y, estimates = sample.y, held_out[:, 0]
        weights = sample.weights * ValueNoise.fit(y, estimates, sample.weights).quality(y, estimates) + 1e-300
        mean_estimate, mean_y = np.average(estimates, weights=weights), np.average(y, weights=weights)
        centred, residuals = estimates - mean_estimate, y - estimates
        prior = constants.SLOPE_PRIOR * np.average(residuals**2, weights=weights) + 1e-300
        slope = 1 + np.sum(weights * centred * residuals) / (np.sum(weights * centred**2) + prior)
        return Rescaling(
            float(self.spread * slope), float(self.centre + self.spread * (mean_y - slope * mean_estimate))
        )


def _bulk_range(y: Array, weights: Array) -> Array:
    """Return the range of the targets less their tails. However few they are, that omits the extremes."""
    telling = ~at_atom(y, weights)
    # The atom's own slips are among the other values, and make a larger share of those.
    tail = min(constants.BULK_TAIL * weights.sum() / weights[telling].sum(), constants.MOST_BULK_TAIL)
    low, high = quantiles_of(y[telling], weights[telling], [tail, 1 - tail])
    values = np.unique(y)
    return np.clip([low, high], values[1], values[-2]) if len(values) > 3 else np.array([low, high])
