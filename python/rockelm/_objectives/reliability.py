"""Predicted against actual, in bins of the out-of-fold prediction."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.types import Array
from .scores import Predicted

_MOST_BINS, _ROWS_PER_BIN = 15, 30


@dataclass(frozen=True)
class Reliability:
    predicted: Array  # each bin's weighted mean
    actual: Array
    errors: Array  # the standard error of `actual`

    @classmethod
    def of_classes(cls, rows: Predicted) -> Self:
        """Follow the second of two classes, or else each row's likeliest."""
        p = rows.predictions
        chosen = np.ones(len(p), np.intp) if p.shape[1] == 2 else p.argmax(axis=1)
        return cls.of(Predicted(p[np.arange(len(p)), chosen], 1.0 * (rows.y == chosen), rows.weights))

    @classmethod
    def of(cls, rows: Predicted) -> Self:
        order = np.argsort(rows.predictions, kind="stable")
        bins = np.array_split(order, int(np.clip(len(order) // _ROWS_PER_BIN, 1, _MOST_BINS)))
        return cls(*np.array([_summary(Predicted(*(each[part] for each in rows))) for part in bins]).T)


def _summary(rows: Predicted) -> tuple[float, float, float]:
    shares = rows.weights / rows.weights.sum()
    actual = np.sum(shares * rows.y)
    return np.sum(shares * rows.predictions), actual, np.hypot.reduce(shares * (rows.y - actual), initial=0)
