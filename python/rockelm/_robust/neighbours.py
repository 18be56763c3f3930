"""The nearest rows of a table, as a fitted model sees them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances

from .._common.training_set import take_rows
from .._common.types import Array, Table
from .._fit.predictor import Predictor

_BLOCK_CELLS = 1 << 22  # distances, or encoded cells, in memory at once


@dataclass(frozen=True)
class Neighbours:
    predictor: Predictor
    table: Table
    shares: Array  # of the squared distance, for each of the user's columns

    def __call__(self, rows: Array, counts: Callable[[Array], Array], count: int) -> tuple[Array, Array]:
        """Return the nearest rows that count for each of `rows`, and their squared distances, or infinity."""
        nearest, squares = np.empty((len(rows), 0), np.intp), np.empty((len(rows), 0))
        if not len(rows):
            return nearest, squares
        points, n_rows = self._points(take_rows(self.table, rows)), self.table.shape[0]
        width = 1 if sparse.issparse(self.table) else self.predictor.preprocessor.n_columns
        step = max(1, _BLOCK_CELLS // max(len(rows), width))
        for first in range(0, n_rows, step):
            others = np.arange(first, min(first + step, n_rows))
            pairs = zip(points, self._points(take_rows(self.table, slice(first, first + step))), strict=True)
            found = np.where(
                counts(others), sum(euclidean_distances(*each, squared=True) for each in pairs), np.inf
            )
            nearest, squares = (
                np.hstack([nearest, np.broadcast_to(others, found.shape)]),
                np.hstack([squares, found]),
            )
            kept = _least(squares, count)
            nearest, squares = np.take_along_axis(nearest, kept, 1), np.take_along_axis(squares, kept, 1)
        return nearest, squares

    def _points(self, rows: Table) -> list[Table]:
        """Return parts whose squared distances add up. Text is compared by its words, not by their scores."""
        reader, encoding, stretch = (
            self.predictor.reader,
            self.predictor.members[0].encoding,
            np.sqrt(self.shares),
        )
        origins = encoding.per_dense_column(reader, np.arange(len(stretch)))
        dense_stretch = np.where(np.isin(origins, reader.word_origins), 0, stretch[origins])
        inputs = self.predictor.preprocessor(rows)
        parts = [_stretched(encoding(inputs).dense, dense_stretch)] if dense_stretch.any() else []
        words = inputs.cells.words
        return parts if words is None else [*parts, _stretched(words, stretch[reader.word_origins])]


def _stretched(points: Table, factors: Array) -> Table:
    return sparse.csr_array(points.multiply(factors)) if sparse.issparse(points) else points * factors


def _least(distances: Array, count: int) -> Array:
    count = min(count, distances.shape[1])
    unsorted = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return np.take_along_axis(unsorted, np.take_along_axis(distances, unsorted, 1).argsort(axis=1), 1)
