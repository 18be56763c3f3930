"""Prediction intervals, from the out-of-fold residuals of the rows that are probably right."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.types import Array
from .residuals import LocalScale, quantiles_of

LEVELS = (1 - np.cos(np.linspace(0, np.pi, 201))) / 2  # denser in the tails, where intervals end


@dataclass(frozen=True)
class Intervals:
    """A residual is ``scale(estimate) * spread(row)`` times a number with these `quantiles`."""

    scale: LocalScale
    quantiles: Array  # at LEVELS
    most_coverage: float  # that of the range of all residuals

    @classmethod
    def fit(cls, scale: LocalScale, residuals: Array, weights: Array) -> Self:
        # A new row falls outside the range of n others with the chance 2 / (n + 1), so levels move outward.
        n = max(float(weights.sum()), 1)
        levels = np.clip(0.5 + (LEVELS - 0.5) * (1 + 1 / n), 0, 1)
        return cls(scale, quantiles_of(residuals, weights, levels), (n - 1) / (n + 1))

    def check(self, coverage: float) -> None:
        if coverage > self.most_coverage:
            warnings.warn(
                f"Training had too few rows for a coverage of {coverage:g}. These intervals will cover about "
                f"{self.most_coverage:.3g} at most.",
                stacklevel=3,
            )

    def __call__(self, estimates: Array, spreads: Array, coverage: float) -> Array:
        """Return how far below and above each prediction its interval ends, in the target's units."""
        low, high = np.interp([(1 - coverage) / 2, (1 + coverage) / 2], LEVELS, self.quantiles)
        return np.outer(self.scale(estimates[:, 0]) * spreads, [min(low, 0), max(high, 0)])
