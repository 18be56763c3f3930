"""The result of a fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .._common.types import Array, Table
from .._layers.layer import Member, estimates_of
from .._learners.learner import Description
from .._objectives.calibration import Rescaling
from .._objectives.intervals import Intervals
from .._objectives.objective import Assessment
from .._table.drift import ColumnProfiles
from .._table.inputs import Inputs
from .auditor import Auditor
from .background import Background
from .forecast import Forecast
from .monitor import LEAST_ROWS, WATCHED_ROWS, Monitor, scattered_rows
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
    profiles: ColumnProfiles | None = None  # None for sparse input, and in saved formats 1 and 2
    auditor: Auditor | None = None  # it has values for the sample's rows, and is not saved

    @property
    def monitor(self) -> Monitor | None:
        if self.profiles is None or self.background is None:
            return None
        time = self.forecast.axis.position(self.predictor.reader) if self.forecast else None
        return Monitor(self.predictor, self.profiles, self.background, time)

    def predict(self, X: Table) -> Array:
        return self._watched(X, self.predictor.outputs)

    def _watched(self, X: Table, function: Callable[[Inputs], Array]) -> Array:
        """Apply the function to the rows, and warn once of what has changed in them."""
        preprocessor = self.predictor.preprocessor
        if X.shape[0] < LEAST_ROWS:
            return function(preprocessor(X))
        size = preprocessor.block_rows()
        inputs = preprocessor(
            watched := X if X.shape[0] <= size else scattered_rows(X, min(size, WATCHED_ROWS))
        )
        preprocessor.reader.warn_unseen(watched, inputs.cells)
        if monitor := self.monitor:
            monitor.warn(watched, inputs.cells)
        return function(inputs) if watched is X else self.predictor.map_blocks(X, function)

    def predict_quantiles(self, X: Table, levels: Array) -> Array:
        """Return each row's prediction, and then its quantiles."""
        assert self.intervals is not None
        self.intervals.check(levels)
        return self._watched(X, partial(self._quantiles, levels))

    def _quantiles(self, levels: Array, inputs: Inputs) -> Array:
        predictor, calibrator = self.predictor, self.predictor.calibrator
        assert self.intervals is not None and isinstance(calibrator, Rescaling)
        estimates = predictor.estimates(inputs)
        spreads = spread_factors(estimates_of(self.spread, inputs)) if self.spread else np.ones(1)
        values = calibrator(estimates)
        quantiles = self.intervals(estimates[:, 0], values, spreads, np.r_[0.5, levels], calibrator.sign)
        if self.forecast and self.forecast.widening:
            horizons = self.forecast.axis.horizons(inputs.cells)
            quantiles = self.forecast.widening.moved(quantiles, quantiles[:, :1], horizons, calibrator.sign)
        found = predictor.with_trend(
            calibrator.clipped(np.column_stack([values, quantiles[:, 1:]])), inputs.cells
        )
        if self.intervals.is_whole:
            found[:, 1:] = np.round(found[:, 1:])
        return found
