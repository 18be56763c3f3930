"""How much each of the user's columns moves the final model's predictions."""

import numpy as np
from scipy import sparse

from .._common.types import Array
from .._fit.background import Background
from .._fit.predictor import Predictor
from .._table.reader import Cells, Reader
from .._table.swaps import swap_columns, used_columns

_PARTNERS = 4  # of each background row
_LEAST_SWAPS, _MOST_SWAPS = 32, 2048  # for each column
_MOST_CELLS = 3e7  # a wide table gets fewer swaps, so that they encode about this many cells
# More columns are first swapped in groups, and then alone only where the group mattered most.
_MOST_ALONE, _GROUP, _GROUP_SWAPS = 600, 25, 64


def importances(predictor: Predictor, background: Background, n_columns: int) -> Array:
    """Return each column's share of the mean squared change in the predictions when rows swap its cells."""
    method = _by_blanking if sparse.issparse(background.cells.numbers) else _by_swapping
    changes = method(predictor, background.cells, background.weights, n_columns)
    return changes / changes.sum() if changes.sum() > 0 else np.full(n_columns, 1 / n_columns)


def _by_swapping(predictor: Predictor, cells: Cells, weights: Array, n_columns: int) -> Array:
    """Only the swaps that change a cell are tried, so that a rare flag gets its turn in a wide table too."""
    reader, swaps = predictor.reader, np.arange(_PARTNERS * len(cells))
    columns, rows = used_columns(reader, cells), swaps % len(cells)
    partners = (rows + 1 + swaps // len(cells)) % len(cells)
    own, others, before = cells.take(rows), cells.take(partners), predictor.responses(cells)[rows]
    shares = weights[rows] * weights[partners] * _differ(reader, own, others, n_columns)
    affordable = int(np.clip(_MOST_CELLS / len(columns) ** 2, _LEAST_SWAPS, _MOST_SWAPS))
    size = max(np.abs(before).max(), 1e-300)

    def change(swapped: Array) -> float:
        chances = shares[swapped].max(axis=0)
        tried = np.flatnonzero(chances)[: affordable if len(swapped) == 1 else _GROUP_SWAPS]
        kept = np.broadcast_to(~np.isin(columns, swapped), (len(tried), len(columns)))
        after = predictor.responses(swap_columns(reader, own.take(tried), others.take(tried), columns, kept))
        squares = np.sum(((after - before[tried]) / size) ** 2, axis=1)
        return float(chances.sum() * np.average(squares, weights=chances[tried]))

    changes, alone = np.zeros(n_columns), np.flatnonzero(shares.any(axis=1))
    if len(alone) > _MOST_ALONE:
        groups = np.array_split(alone, -(-len(alone) // _GROUP))
        for group in groups:
            changes[group] = change(group) / len(group)
        alone = alone[np.argsort(-changes[alone], kind="stable")[: _MOST_ALONE // 2]]
    changes[alone] = [change(column) for column in alone[:, None]]
    return changes


def _differ(reader: Reader, first: Cells, second: Cells, n_columns: int) -> Array:
    """Mark, for each of the user's columns, the pairs of rows that may differ in it."""
    differ = np.zeros((n_columns, len(first)), dtype=bool)
    np.logical_or.at(differ, reader.number_origins, (first.numbers != second.numbers).T)
    differ[reader.code_origins] |= (first.codes != second.codes).T
    differ[np.unique(reader.word_origins)] = True
    return differ


def _by_blanking(predictor: Predictor, cells: Cells, weights: Array, n_columns: int) -> Array:
    """A sparse row's partner nearly always has a zero, so each entry in turn is set to that."""
    X, changes = cells.numbers, np.zeros(n_columns)
    before = predictor.responses(cells)
    size = max(np.abs(before).max(), 1e-300)
    for row in range(len(cells)):
        columns = X.indices[X.indptr[row] : X.indptr[row + 1]][:_MOST_SWAPS]
        if len(columns):
            copies = cells.take(np.full(len(columns), row))
            copies.numbers.data[copies.numbers.indptr[:-1] + np.arange(len(columns))] = 0
            squares = ((predictor.responses(copies) - before[row]) / size) ** 2
            changes[columns] += weights[row] * squares.sum(axis=1)
    return changes
