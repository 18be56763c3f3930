"""How much each of the user's columns moves the final model's predictions."""

import numpy as np
from scipy import sparse

from .._common.types import Array
from .._fit.predictor import Predictor
from .._table.reader import Cells
from .swaps import in_play, mixed

_SWAPS = 1024  # for each column: every background row with four partners
_LEAST_SWAPS, _MOST_CELLS = (
    32,
    3e7,
)  # a wide table gets fewer swaps, so that they encode about this many cells


def importances(predictor: Predictor, background: Cells, n_columns: int) -> Array:
    """Return each column's share of the mean squared change in the predictions when rows swap its cells."""
    is_sparse = sparse.issparse(background.numbers)
    changes = (_by_blanking if is_sparse else _by_swapping)(predictor, background, n_columns)
    return changes / changes.sum() if changes.sum() > 0 else np.full(n_columns, 1 / n_columns)


def _by_swapping(predictor: Predictor, cells: Cells, n_columns: int) -> Array:
    reader = predictor.reader
    columns = in_play(reader, cells)
    swaps = np.arange(int(np.clip(_MOST_CELLS / len(columns) ** 2, _LEAST_SWAPS, _SWAPS)))
    rows = swaps % len(cells)
    partners = (rows + 1 + swaps // len(cells)) % len(cells)
    own, others, before = cells.take(rows), cells.take(partners), predictor.responses(cells)[rows]
    changes, size = np.zeros(n_columns), max(np.abs(before).max(), 1e-300)
    for column in columns:
        kept = np.broadcast_to(columns != column, (len(rows), len(columns)))
        after = predictor.responses(mixed(reader, own, others, columns, kept))
        changes[column] = np.sum(((after - before) / size) ** 2)
    return changes


def _by_blanking(predictor: Predictor, cells: Cells, n_columns: int) -> Array:
    """A sparse row's partner nearly always has a zero, so each entry in turn is set to that."""
    X, changes = cells.numbers, np.zeros(n_columns)
    before = predictor.responses(cells)
    size = max(np.abs(before).max(), 1e-300)
    for row in range(len(cells)):
        columns = X.indices[X.indptr[row] : X.indptr[row + 1]][:_SWAPS]
        if len(columns):
            copies = cells.take(np.full(len(columns), row))
            copies.numbers.data[copies.numbers.indptr[:-1] + np.arange(len(columns))] = 0
            changes[columns] += np.sum(((predictor.responses(copies) - before[row]) / size) ** 2, axis=1)
    return changes
