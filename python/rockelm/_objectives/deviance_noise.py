"""Which amounts are too unlikely under the distribution that the user named."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.types import Array
from .residuals import quantiles_of
from .scores import deviances
from .tails import end_of_thinning

_CAPPED = 0.95  # the quantile of the deviances beyond which they add nothing to the dispersion
_LEAST_SURPRISE = 14.0  # nats: the distribution itself gives fewer than one row in a million so much
_STEEPNESS = 4.0  # of the fall in quality, in powers of the surprise


@dataclass(frozen=True)
class DevianceNoise:
    """A row's surprise is ``weight deviance / (2 dispersion)``, and ``exp(-surprise)`` bounds its p-value.

    Real claims have heavier tails than any Tweedie distribution. So a row is doubted only beyond the `cut`,
    where the surprises stop thinning out smoothly.
    """

    power: float
    dispersion: float
    cut: float = _LEAST_SURPRISE

    @classmethod
    def fit(cls, y: Array, means: Array, weights: Array, power: float) -> Self:
        sizes = weights * deviances(y, means, power)
        cap = quantiles_of(sizes, np.ones(len(y)), [_CAPPED])[0]
        plain = cls(power, float(np.minimum(sizes, cap).mean()) + 1e-12)
        cut = end_of_thinning(plain._surprises(y, means, weights))
        return cls(power, plain.dispersion, max(cut, _LEAST_SURPRISE))

    def _surprises(self, y: Array, means: Array, weights: Array) -> Array:
        return weights * deviances(y, means, self.power) / (2 * self.dispersion)

    def quality(self, y: Array, means: Array, weights: Array) -> Array:
        return np.asarray(
            1 / (1 + np.minimum(self._surprises(y, means, weights) / self.cut, 1e30) ** _STEEPNESS)
        )
