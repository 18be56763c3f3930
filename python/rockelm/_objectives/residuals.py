"""How large an out-of-fold residual usually is, and how many are too large to be right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit, logit

from .._common.runtime import by_runs
from .._common.types import Array
from .._table.scaling import quantiles
from .tails import Slips, first_jump

_ROWS_PER_KNOT, _MOST_KNOTS = 150, 20  # a median of 150 residuals is good to a tenth
# The ends get knots of their own, from so few rows, if their scale is this many times the next knot's.
_LEAST_TAIL_ROWS, _TAIL_EXCESS = 9, 3.0  # chance, or a tenth of wrong targets, seldom does that
_SCALE_FLOOR = 0.3  # of the mean scale, so that a stretch of exact fits does not condemn every small miss
_LEAST_SCALE = 1e-6  # in spreads, for targets that are fitted exactly
_LEAST_MEAN = 0.01  # of the overall mean, so that a small miss of a tiny estimate stays small
_RESIDUAL_DOF = 10  # heavier tails would explain slips away, and lighter ones would condemn hard rows
_LEAST_SIDE, _MOST_SKEW = 0.2, 1.5  # bounds on the skew; 1.5 is a lognormal with a mean of 3 medians
_ATOM_SHARE = 0.25  # of the rows at one value, such as no claim, which are then left out of the scale
_SURELY = 40.0  # log odds
_MOST_WRONG = 0.4  # nearer a half, right and wrong targets could change places

_MAD_TO_DEVIATION = 1.4826
_GOLDEN_RATIO = 1.618033988749895  # its multiples fill the unit interval evenly
_Z_90 = 1.2816  # the normal quantile at 0.9


def quantiles_of(values: Array, weights: Array, levels: list[float] | Array) -> Array:
    return quantiles(values[:, None], weights, levels)[:, 0]


def variances(estimates: Array, power: float) -> Array | float:
    """Return Tweedie's variance function, of estimates in units of their mean."""
    return (np.maximum(estimates, 0) + _LEAST_MEAN) ** power if power else 1.0


@dataclass(frozen=True)
class LocalScale:
    """A robust deviation of the residuals, along the estimate. The `scales` multiply ``sqrt(variances)``.

    Where all the rows at one end miss by far, they are a group that is still to be learnt, and not errors.
    """

    knots: Array
    scales: Array
    power: float

    @classmethod
    def fit(cls, y: Array, estimates: Array, weights: Array, power: float) -> Self:
        sizes, order = np.abs(y - estimates) / np.sqrt(variances(estimates, power)), np.argsort(estimates)

        def knot_and_scale(rows: Array) -> tuple[float, float]:
            median = quantiles_of(sizes[rows], weights[rows], [0.5])[0]
            return estimates[rows[len(rows) // 2]], _MAD_TO_DEVIATION * median

        count = int(np.clip(len(y) // _ROWS_PER_KNOT, 1, _MOST_KNOTS))
        knots, scales = np.array([knot_and_scale(rows) for rows in np.array_split(order, count)]).T
        scales = np.maximum(scales, _SCALE_FLOOR * scales.mean() + _LEAST_SCALE)
        points = list(zip(knots, scales, strict=True))
        for inward, inner_scale in ((order, scales[0]), (order[::-1], scales[-1])):
            outer = (knot_and_scale(rows) for rows in _tail_parts(inward, len(y) // (2 * count)))
            points += [point for point in outer if point[1] > _TAIL_EXCESS * inner_scale]
        knots, scales = np.array(sorted(points)).T
        return cls(knots, scales, power)

    def __call__(self, estimates: Array) -> Array:
        relative = np.exp(np.interp(estimates, self.knots, np.log(self.scales)))
        return np.asarray(relative * np.sqrt(variances(estimates, self.power)))


def _tail_parts(rows: Array, most: int) -> Iterator[Array]:
    """Yield runs of doubling length from the first `most` rows."""
    first, length = 0, _LEAST_TAIL_ROWS
    while first + length <= most:
        yield rows[first : first + length]
        first, length = first + length, 2 * length


@dataclass(frozen=True)
class Skew:
    """Makes skewed residuals symmetric, and lognormal ones normal: Tukey's g transform, on the long side."""

    centre: float
    unit: float  # negative where the long side is below
    g: float

    @classmethod
    def fit(cls, u: Array, weights: Array) -> Self:
        low, centre, high = quantiles_of(u, weights, [0.1, 0.5, 0.9])
        below, above = max(centre - low, _LEAST_SIDE), max(high - centre, _LEAST_SIDE)
        g = float(np.clip(abs(np.log(above / below)) / _Z_90, 1e-6, _MOST_SKEW))
        unit = max(above, below) * g / np.expm1(g * _Z_90)
        return cls(centre, float(np.copysign(unit, above - below)), g)

    @property
    def _short_side(self) -> float:
        return float(-np.expm1(-self.g * _Z_90) / (self.g * _Z_90))

    def __call__(self, u: Array) -> tuple[Array, Array]:
        """Return the symmetric residuals, and their derivative in `u`."""
        z = (u - self.centre) / self.unit
        stretch = self.g * np.abs(z)
        symmetric = np.where(z > 0, np.log1p(stretch) / self.g, z / self._short_side)
        return symmetric, np.where(z > 0, 1 / (1 + stretch), 1 / self._short_side) / abs(self.unit)

    def reach(self, size: float) -> tuple[float, float]:
        """Return how far below and above 0 `u` is, where the symmetric residual has this size."""
        long = np.expm1(min(self.g * size, 50)) / self.g
        # The short side is held to a symmetric reach, so that the few rows out there are not cut alone.
        ends = self.centre + self.unit * np.array([-size * max(self._short_side, 1), long])
        return float(max(-ends.min(), size / 2)), float(max(ends.max(), size / 2))


@dataclass(frozen=True)
class ValueNoise:
    """A right target is its estimate plus a skewed Student residual. A wrong one, at `rate`, is any value.

    Wrong values follow a Cauchy density about as wide as the targets, whatever the row's columns.
    """

    scale: LocalScale
    skew: Skew
    wrong_centre: float
    wrong_spread: float
    tail_end: float  # in local scales: a residual beyond it is wrong, however skewed the others are
    slips: Slips  # which are wrong too
    rate: float
    cut: float  # the symmetric residual beyond which a typical row is more likely wrong than right

    @classmethod
    def fit(cls, y: Array, estimates: Array, weights: Array, power: float, zero: float) -> Self:
        telling = ~at_atom(y, weights)
        share = weights[telling].sum() / weights.sum()
        y, estimates, weights = _dithered(y, weights)[telling], estimates[telling], weights[telling]
        scale = LocalScale.fit(y, estimates, weights, power)
        residuals = (y - estimates) / scale(estimates)
        slips = Slips.find(y, estimates, weights, zero)
        tail_end = first_jump(np.abs(residuals))
        is_attached = np.abs(residuals) <= tail_end  # among few rows, a quantile would reach the others
        skew = Skew.fit(residuals[is_attached], (weights * ~slips(y, estimates))[is_attached])
        low, centre, high = quantiles_of(y[is_attached], weights[is_attached], [0.05, 0.5, 0.95])
        wrong_spread = max((high - low) / 2, scale.scales.mean())
        model = cls(scale, skew, centre, wrong_spread, tail_end, slips, 0.0, np.inf)

        rate = _mixing_rate(model._log_odds(y, estimates, 1.0), weights)
        peak = (
            skew.centre + 1e-6 * skew.unit
        )  # the density jumps at the centre, so rounding must not pick a side
        typical = np.median(model._log_odds(estimates + peak * scale(estimates), estimates, 1.0))
        # Student's log density falls by (dof + 1) / 2 log(1 + v^2 / width^2) from its peak.
        fall = max(np.log((1 - rate) / rate) - typical, 1.0)
        cut = _STUDENT_WIDTH * np.sqrt(np.expm1(2 * fall / (_RESIDUAL_DOF + 1)))
        return replace(model, rate=rate * share, cut=float(cut))

    def _log_odds(self, y: Array, estimates: Array, factors: Array | float) -> Array:
        """Return the log of the density of a wrong value over that of a right one."""
        scales = self.scale(estimates) * factors
        symmetric, slope = self.skew((y - estimates) / scales)
        decay = (_RESIDUAL_DOF + 1) / 2 * np.log1p((symmetric / _STUDENT_WIDTH) ** 2)
        right = np.log(_STUDENT_PEAK * slope / scales) - decay
        wrong = -np.log(np.pi * self.wrong_spread) - np.log1p(
            ((y - self.wrong_centre) / self.wrong_spread) ** 2
        )
        is_detached = (np.abs(y - estimates) > self.tail_end * scales / factors) | self.slips(y, estimates)
        return np.asarray(np.where(is_detached, np.maximum(wrong - right, _SURELY), wrong - right))

    def quality(self, y: Array, estimates: Array, factors: Array | float = 1.0) -> Array:
        """Return the chance that each target is right. `factors` multiply the local scale."""
        each = np.broadcast_to(factors, len(y))

        def of_run(rows: slice) -> Array:
            return np.asarray(expit(-logit(self.rate) - self._log_odds(y[rows], estimates[rows], each[rows])))

        return by_runs(of_run, len(y))


_STUDENT_SCALE = _Z_90 / stats.t.ppf(0.9, _RESIDUAL_DOF)  # so that its 90th percentile is the normal's
_STUDENT_WIDTH = _STUDENT_SCALE * np.sqrt(_RESIDUAL_DOF)
_STUDENT_PEAK = stats.t.pdf(0, _RESIDUAL_DOF) / _STUDENT_SCALE


def at_atom(y: Array, weights: Array) -> Array:
    """Mark the rows of a value, such as 0, that so many share that they say nothing of the others' spread."""
    value = pd.factorize(y)[0]
    totals = np.bincount(value, weights)
    is_atom = totals.max() > _ATOM_SHARE * totals.sum() and len(totals) > 1
    return np.asarray((value == totals.argmax()) & is_atom)


def _dithered(y: Array, weights: Array) -> Array:
    """Spread counts and grades evenly over their rounding interval, so that their quantiles are smooth."""
    values, value = np.unique(y, return_inverse=True)
    if len(values) < 2:
        return y
    gaps = np.diff(values)
    nearest = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    step = quantiles_of(nearest[value], weights, [0.5])[0]
    return np.asarray(y + step * (np.arange(len(y)) * _GOLDEN_RATIO % 1 - 0.5))


def _mixing_rate(log_odds: Array, weights: Array) -> float:
    """Return the rate at which the mean posterior is the rate, with half a wrong row as a prior."""

    def surplus(log_rate: float) -> float:
        rate = np.exp(log_rate)
        wrong = np.sum(weights * expit(logit(rate) + log_odds)) + 0.5
        return float(np.log(wrong / (weights.sum() + 1)) - log_rate)

    least, most = np.log(0.4 / (weights.sum() + 1)), np.log(_MOST_WRONG)
    return float(np.exp(most if surplus(most) >= 0 else brentq(surplus, least, most, xtol=1e-3)))
