"""Rows with some cells from other rows, by which a column's effect is measured."""

import numpy as np
from scipy import sparse

from .._common.types import Array, Table
from .reader import Cells, Reader


def used_columns(reader: Reader, *tables: Cells) -> Array:
    """Return the user's columns that give any cells. Of sparse input, those that some row fills."""
    if all(sparse.issparse(cells.numbers) for cells in tables):
        return np.unique(np.concatenate([cells.numbers.indices for cells in tables]))
    return np.unique(np.r_[reader.number_origins, reader.code_origins, reader.word_origins])


def swap_columns(reader: Reader, first: Cells, second: Cells, columns: Array, from_first: Array) -> Cells:
    """Return rows that have `columns[j]` from `first` where ``from_first[:, j]``, and else from `second`."""

    def mix(ours: Table, theirs: Table, origins: Array) -> Table:
        slots = np.searchsorted(columns, origins)
        if not sparse.issparse(ours):
            return np.where(from_first[:, slots], ours, theirs)
        return _entries_where(ours, from_first, slots) + _entries_where(theirs, ~from_first, slots)

    return Cells(
        mix(first.numbers, second.numbers, reader.number_origins),
        mix(first.codes, second.codes, reader.code_origins),
        None if first.words is None else mix(first.words, second.words, reader.word_origins),
    )


def _entries_where(matrix: Table, chosen: Array, slots: Array) -> Table:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    values = matrix.data * chosen[rows, slots[matrix.indices]]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
