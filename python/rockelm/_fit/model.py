"""The result of a fit."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from .._common.types import Array, Table
from .._layers.layer import Member, estimates_of
from .._learners.learner import Description
from .._objectives.calibration import Rescaling
from .._objectives.intervals import Intervals
from .._objectives.objective import Assessment
from .._table.inputs import Inputs
from .auditor import Auditor
from .background import Background
from .forecast import Forecast
from .predictor import Predictor
from .spread import spread_factors


@dataclass(frozen=True)
class FittedModel:
    """Plain arrays, and all that prediction, explanation and the saved file use."""

    predictor: Predictor
    assessment: Assessment
    learners: list[Description]
    background: Background | None  # None in a model from saved format 1
    intervals: Intervals | None = None
    spread: list[Member] | None = None  # estimates the log of each row's factor on its interval
    effort: str = "medium"
    forecast: Forecast | None = None
    auditor: Auditor | None = None  # it has values for the sample's rows, and is not saved

    def predict_quantiles(self, X: Table, levels: Array) -> Array:
        """Return each row's prediction, and then its quantiles."""
        assert self.intervals is not None
        self.intervals.check(levels)
        return self.predictor.map_blocks(X, partial(self._quantiles, levels))

    def _quantiles(self, levels: Array, inputs: Inputs) -> Array:
        predictor, link = self.predictor, self.predictor.link
        assert self.intervals is not None and isinstance(link, Rescaling)
        estimates = predictor.estimates(inputs)
        spreads = spread_factors(estimates_of(self.spread, inputs)) if self.spread else np.ones(1)
        values = link(estimates)
        quantiles = self.intervals(estimates[:, 0], values, spreads, np.r_[0.5, levels], link.sign)
        if self.forecast and self.forecast.widening:
            factors = self.forecast.widening(self.forecast.axis.horizons(inputs.cells))
            quantiles += (factors[:, None] - 1) * (quantiles - quantiles[:, :1])
        found = predictor.with_trend(link.clipped(np.column_stack([values, quantiles[:, 1:]])), inputs.cells)
        if self.intervals.is_whole:
            found[:, 1:] = np.round(found[:, 1:])
        return found
