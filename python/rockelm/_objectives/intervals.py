"""Quantiles of a numeric target, from the out-of-fold residuals of the rows that are probably right."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.types import Array
from .residuals import LocalScale, quantiles_of

LEVELS = (1 - np.cos(np.linspace(0, np.pi, 201))) / 2  # denser in the tails, where intervals end

_ROWS_PER_WINDOW, _MOST_WINDOWS = 200, 20
_TAIL_PRIOR = 20.0  # rows beyond a window's quantile, at which it counts as much as that of all windows


@dataclass(frozen=True)
class Intervals:
    """A target is 0, or its prediction plus ``scale(estimate) * spread(row)`` times a number.

    The chance of a 0 and that number's quantiles are interpolated between windows along the estimate.
    """

    scale: LocalScale
    knots: Array  # each window's middle estimate
    zero_shares: Array  # by window. They are 0 unless all targets have one sign.
    quantiles: Array  # by window, at LEVELS
    is_whole: bool  # whether the targets are whole numbers
    most_coverage: float  # that of the range of all residuals

    @classmethod
    def fit(
        cls,
        scale: LocalScale,
        estimates: Array,
        residuals: Array,
        is_zero: Array,
        weights: Array,
        is_whole: bool,
    ) -> Self:
        count = int(np.clip(len(weights) // _ROWS_PER_WINDOW, 1, _MOST_WINDOWS))
        windows = np.array_split(np.argsort(estimates, kind="stable"), count)
        knots = np.array([estimates[rows[len(rows) // 2]] for rows in windows])
        zero_shares = np.array([np.average(is_zero[rows], weights=weights[rows]) for rows in windows])

        others = weights * np.where(is_zero, 1e-9, 1)
        pooled, by_window = _quantiles(residuals, others), []
        for rows in windows:
            beyond = others[rows].sum() * np.minimum(LEVELS, 1 - LEVELS)
            own = _quantiles(residuals[rows], others[rows])
            by_window.append(np.sort(pooled + beyond / (beyond + _TAIL_PRIOR) * (own - pooled)))
        n = max(float(weights.sum()), 1)
        return cls(scale, knots, zero_shares, np.array(by_window), is_whole, (n - 1) / (n + 1))

    def check(self, levels: Array) -> None:
        if (coverage := np.abs(2 * levels - 1).max(initial=0)) > self.most_coverage:
            warnings.warn(
                f"Training had too few rows for a coverage of {coverage:g}. Intervals and quantiles "
                f"will cover about {self.most_coverage:.3g} at most.",
                stacklevel=4,
            )

    def __call__(
        self, estimates: Array, predictions: Array, spreads: Array, levels: Array, sign: float
    ) -> Array:
        """Return a column for each level, in the target's units. Zeros lie at the end opposite to `sign`."""
        zeros = np.interp(estimates, self.knots, self.zero_shares)[:, None]
        among_others = (levels - zeros * (sign > 0)) / np.maximum(1 - zeros, 1e-12)
        offsets = (self.scale(estimates) * spreads)[:, None] * self._residuals(estimates, among_others)
        values = predictions[:, None] + offsets
        return np.where((among_others < 0) | (among_others > 1) | (sign * values < 0), 0.0, values)

    def _residuals(self, estimates: Array, levels: Array) -> Array:
        """The windows' quantiles are laid end to end, so that one interpolation serves all rows."""
        count = len(self.knots)
        window, share = np.divmod(np.interp(estimates, self.knots, np.arange(count))[:, None], 1)
        grid = (2 * np.arange(count)[:, None] + LEVELS).ravel()
        left, right = (
            np.interp(2 * each + np.clip(levels, 0, 1), grid, self.quantiles.ravel())
            for each in (window, window + 1)
        )
        return np.asarray((1 - share) * left + share * right)


def _quantiles(residuals: Array, weights: Array) -> Array:
    """A new row falls outside the range of n others with the chance 2 / (n + 1), so levels move outward."""
    levels = 0.5 + (LEVELS - 0.5) * (1 + 1 / max(float(weights.sum()), 1))
    return quantiles_of(residuals, weights, np.clip(levels, 0, 1))
