"""What a model keeps of its back-test."""

from dataclasses import dataclass

import numpy as np

from .._common.types import Array
from .._objectives.residuals import quantiles_of
from .._objectives.scores import Scores
from .._table.time_axis import TimeAxis

COVERAGE = 0.9  # at which the widening is fitted
_GROWTHS = 0.5 * 2.0 ** np.arange(8)  # errors grow with the horizon, even where one back-test shows none
_MOST_STRETCH = 100.0


@dataclass(frozen=True)
class Widening:
    """At a horizon ``h`` a quantile moves from the median by ``sqrt(start + growth h)`` times as far."""

    start: float
    growth: float

    def __call__(self, horizons: Array) -> Array:
        return np.where(horizons > 0, np.sqrt(np.maximum(self.start + self.growth * horizons, 1)), 1)

    def moved(self, quantiles: Array, medians: Array, horizons: Array, sign: float) -> Array:
        """Where the target has one `sign`, a quantile nears zero but never reaches it."""
        factors = self(horizons)[:, None]
        moved = quantiles + (factors - 1) * (quantiles - medians)
        return np.asarray(sign * np.maximum(sign * moved, sign * quantiles / factors**2) if sign else moved)

    @classmethod
    def fit(cls, stretches: Array, horizons: Array, weights: Array) -> "Widening":
        """`stretches` are the factors that would just cover each row. Take the least pinball loss of them."""
        stretches = np.minimum(stretches, _MOST_STRETCH)

        def covering(growth: float) -> Widening:
            shape = np.sqrt(1 + growth * horizons)
            size = max(
                quantiles_of(stretches / shape, weights, [COVERAGE])[0] ** 2,
                1 / (1 + growth * horizons.mean()),
            )
            return cls(float(size), float(size * growth))

        def loss(widening: Widening) -> float:
            misses = stretches - widening(horizons)
            return float(np.sum(weights * misses * (COVERAGE - (misses < 0))))

        return min(map(covering, _GROWTHS / horizons.max()), key=loss)


@dataclass(frozen=True)
class BacktestRows:
    """The later rows, and what the model of the earlier ones said of them."""

    times: Array
    y: Array
    weights: Array
    predictions: Array  # probabilities; or the value, and the ends of its interval


@dataclass(frozen=True)
class Forecast:
    axis: TimeAxis
    scores: Scores
    widening: Widening | None  # for a numeric target
    rows: BacktestRows | None  # which are saved only with the audit
