"""Rows that are like the training rows and are none of them, so that a model can be shared."""

import numpy as np
from scipy import sparse

from .._common.types import Array, Table

_NOISE = 0.3  # of a column's deviation. Twice as much cost a tenth of a point of accuracy.
_SWAPPED = 0.2  # of the cells of a yes-or-no column, where rounding would undo the noise
_SPARSE_DONORS = 4


def spliced(matrix: Table, donors: Array, origins: Array) -> Table:
    """Return rows whose column j comes from the row ``donors[:, origins[j] % n_donors]`` of the matrix."""
    slots = origins % donors.shape[1]
    if not sparse.issparse(matrix):
        return matrix[donors[:, slots], np.arange(len(slots))]
    parts = (matrix[rows].multiply(slots == slot) for slot, rows in enumerate(donors.T))
    whole = sparse.csr_array(sum(parts, sparse.csr_array((len(donors), len(slots)))))
    whole.eliminate_zeros()
    return whole


def disguised(rows: Table, rng: np.random.Generator) -> Table:
    """Return as many centres as rows. Nobody without the rows may be able to repeat the draws."""
    count, width = rows.shape
    if sparse.issparse(rows):  # which cells are filled gives a row away, whatever their values
        donors = (rng.permutation(count)[:, None] + np.arange(_SPARSE_DONORS)) % count
        centres = spliced(rows, donors, rng.permutation(width))
        centres.data *= np.exp(_NOISE * rng.normal(size=centres.nnz))
        return centres
    is_binary = ((rows == rows.min(axis=0)) | (rows == rows.max(axis=0))).all(axis=0)
    others = np.take_along_axis(rows, rng.integers(count, size=rows.shape), axis=0)
    swapped = np.where((rng.random(rows.shape) < _SWAPPED) & is_binary, others, rows)
    deviations = np.minimum(rows.std(axis=0), 1)  # that of a scaled column's bulk, whatever its outliers
    return swapped + _NOISE * deviations * rng.normal(size=rows.shape)
