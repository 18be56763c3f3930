"""A model of the earlier rows, judged on the later ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.notices import held_back
from .._common.types import Array
from .._folds.block import Block
from .._folds.rows import Rows
from .._objectives.calibration import Rescaling
from .._objectives.estimated import Estimated
from .forecast import COVERAGE, BacktestRows, Forecast, Widening
from .model import FittedModel
from .predictor import Predictor
from .trend import Trend

_LATE_SHARE = 0.25
_LEAST_ROWS = 10  # on each side of the cut
_TREND_GAIN = 0.02  # of the back-test's absolute error
_ENDS_AND_MEDIAN = np.array([1 - COVERAGE, 1, 1 + COVERAGE]) / 2


@dataclass(frozen=True)
class Backtest:
    early: Rows
    late: Block

    @classmethod
    def of(cls, rows: Rows) -> Self | None:
        """Cut the sample between two times. Return None if there is no time, or a guessed one has no cut."""
        if (axis := rows.time_axis) is None:
            return None
        sample, times = rows.sample, axis(rows.sample.inputs.cells)
        timed = np.flatnonzero(axis.holds(times))
        moments, counts = np.unique(times[timed], return_counts=True)
        end = moments[np.abs(np.cumsum(counts)[:-1] / len(timed) - (1 - _LATE_SHARE)).argmin()]
        early, late = sample.take(timed[times[timed] <= end]), sample.take(timed[times[timed] > end])
        if min(len(early), len(late)) >= _LEAST_ROWS and all(
            len(np.unique(v)) > 1 for v in (early.groups, early.y)
        ):
            return cls(rows.only(early, replace(axis, end=float(end))), late)
        if axis.is_named:
            raise ValueError(
                f"time_column needs at least {_LEAST_ROWS} rows before some time, and as many after it. "
                "Those before must have different targets, and be in several groups. "
                f"The best cut has {len(early):,} and {len(late):,}."
            )
        return None

    def predictor(self, fit: Callable[[Rows], FittedModel]) -> Predictor:
        """Its warnings would be of a model that the user never gets."""
        with held_back():
            return fit(self.early).predictor

    def informed(self, model: FittedModel, earlier: Predictor, rows: Rows) -> FittedModel:
        """Return the model of all `rows`, with what the `earlier` predictor's errors teach it."""
        assert rows.time_axis and self.early.time_axis and model.auditor
        judge = model.auditor.judge
        late, cells = model.auditor.estimate(self.late), self.late.inputs.cells
        found, predictions = model.auditor(self.late), earlier.responses(cells)
        shown, widening = predictions, None
        if model.intervals:
            weights = late.weights * found.quality + 1e-12
            if rows.time_axis.is_named:
                model, predictions = self._with_trend(model, earlier, predictions, rows, weights)
            horizons = self.early.time_axis.horizons(cells)
            widening, ends = _widened(model, late, predictions[:, 0], horizons, weights)
            shown, predictions = np.hstack([predictions, ends]), predictions[:, 0]
        scores = judge.scores(late, found._replace(predictions=predictions))
        kept = BacktestRows(rows.time_axis(cells), late.y.astype(float), late.weights, shown)
        return replace(model, forecast=Forecast(rows.time_axis, scores, widening, kept))

    def _with_trend(
        self, model: FittedModel, earlier: Predictor, plain: Array, rows: Rows, weights: Array
    ) -> tuple[FittedModel, Array]:
        """The trend must have helped the earlier model, still run the same way, and obey any constraint."""
        if not (self.early.time_axis and self.early.time_axis.span):
            return model, plain
        before, now = _trend(earlier, self.early), _trend(model.predictor, rows)
        trended = before(plain, self.late.inputs.cells)
        calibrator = model.predictor.calibrator
        assert isinstance(calibrator, Rescaling)
        if (
            rows.signs
            and rows.signs[now.axis.number] * now.rise * (calibrator.sign if now.multiplies else 1) < 0
        ):
            return model, plain
        errors = [np.sum(weights * np.abs(self.late.y - each[:, 0])) for each in (plain, trended)]
        if errors[1] >= (1 - _TREND_GAIN) * errors[0] or before.rise * now.rise <= 0:
            return model, plain
        return replace(model, predictor=replace(model.predictor, trend=now)), trended


def _trend(predictor: Predictor, rows: Rows) -> Trend:
    assert rows.time_axis and isinstance(predictor.calibrator, Rescaling)
    return Trend.of(predictor.responses, rows.sample, rows.time_axis, predictor.calibrator.sign)


def _widened(
    model: FittedModel, late: Estimated, predictions: Array, horizons: Array, weights: Array
) -> tuple[Widening, Array]:
    """Put the model's intervals around the earlier model's predictions, and widen them until they cover."""
    calibrator = model.predictor.calibrator
    assert model.intervals and isinstance(calibrator, Rescaling)
    quantiles = model.intervals(
        calibrator.undo(predictions), predictions, late.spreads, _ENDS_AND_MEDIAN, calibrator.sign
    )
    medians, misses = quantiles[:, 1:2], late.y - quantiles[:, 1]
    reaches = quantiles[:, ::2] - medians
    room = np.abs(np.where(misses < 0, *reaches.T))
    stretches = np.divide(np.abs(misses), room, out=np.zeros(len(room)), where=room > 0)
    widening = Widening.fit(stretches, horizons, weights)
    return widening, calibrator.clipped(widening.moved(quantiles[:, ::2], medians, horizons, calibrator.sign))
