"""The drift of a numeric target, carried on beyond the end of training."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.types import Array
from .._folds.block import Block
from .._table.reader import Cells
from .._table.time_axis import TimeAxis

_ROWS, _MOMENTS = 200, 16  # of the partial dependence on time
_AHEAD = 0.25  # of the span: where the learners' own slope beyond the end is measured


@dataclass(frozen=True)
class Trend:
    """At a horizon ``h`` the value, or its log, gains ``rise * (1 - exp(-h / span))``."""

    axis: TimeAxis
    rise: float  # the slope, times the span of training
    multiplies: bool

    def __call__(self, values: Array, cells: Cells) -> Array:
        """`values` has a row for each of the cells'."""
        gains = -self.rise * np.expm1(-self.axis.horizons(cells) / self.axis.span)[:, None]
        return np.asarray(values * np.exp(gains) if self.multiplies else values + gains)

    @classmethod
    def of(cls, predict: Callable[[Cells], Array], sample: Block, axis: TimeAxis, sign: float) -> Self:
        """Take the slope of the partial dependence on time, less what the learners carry on by themselves.

        Unlike the target's own slope, that holds the season and all other columns fixed.
        """
        times = axis(sample.inputs.cells)
        moments = np.quantile(times[axis.holds(times)], (np.arange(_MOMENTS) + 0.5) / _MOMENTS)
        moments = np.r_[moments, axis.end, axis.end + _AHEAD * axis.span]
        rows = sample.take(slice(_ROWS))
        cells = rows.inputs.cells.take(np.tile(np.arange(len(rows)), len(moments)))
        numbers = cells.numbers.astype(float)
        numbers[:, axis.number] = np.repeat(moments, len(rows))
        means = np.average(
            predict(replace(cells, numbers=numbers)).reshape(len(moments), -1), 1, rows.weights
        )

        multiplies = bool(np.all(sign * means > 0))
        *within, at_end, ahead = np.log(sign * means) if multiplies else means
        places = (moments[:_MOMENTS] - moments[:_MOMENTS].mean()) / axis.span
        slope = np.sum(places * within) / max(np.sum(places**2), 1e-12)
        return cls(axis, float(slope - (ahead - at_end) / _AHEAD), multiplies)
