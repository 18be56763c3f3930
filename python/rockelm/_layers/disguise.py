"""Rows that are like the training rows and are none of them, so that a model can be shared."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from pandas.util import hash_array
from scipy import sparse
from scipy.special import ndtri

from .._common.types import Array, Table

_NOISE = 0.3  # of a column's deviation. Twice as much cost a tenth of a point of accuracy.
_FEW_VALUES = 6  # in a column with so few, rounding would undo the noise
_SWAPPED = 0.2  # of such a column's cells
REFERENCE_ROWS = 500  # which show a deviation to a few per cent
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


@dataclass(frozen=True)
class Disguise:
    """Turns rows into centres. A row's noise is the same in every layer, or their mean would be the row."""

    secret: int  # which nobody can know without the rows
    hashes: Array  # of each row that may become a centre
    reference: Table  # rows that show each column's spread, the same for every layer

    def __call__(
        self, X: Table, chosen: Array, columnwise: Callable[[Table], Table] = lambda rows: rows
    ) -> Table:
        """Return the chosen rows, disguised after a map of each column."""
        chosen = np.sort(chosen)
        rows = columnwise(X[chosen])
        if sparse.issparse(rows):
            return self._sparse(rows)

        for_swap, for_partner, for_noise = self._uniforms(chosen, rows.shape[1])
        reference = np.sort(columnwise(self.reference), axis=0)
        has_few_values = np.count_nonzero(np.diff(reference, axis=0), axis=0) < _FEW_VALUES
        others = np.take_along_axis(reference, (for_partner * len(reference)).astype(np.intp), axis=0)
        swapped = np.where((for_swap < _SWAPPED) & has_few_values, others, rows)
        deviations = np.minimum(reference.std(axis=0), 1)  # a scaled column's bulk has 1, outliers aside
        return swapped + _NOISE * deviations * ndtri(for_noise)

    def _sparse(self, rows: Table) -> Table:
        """Which cells are filled gives a row away, whatever their values."""
        rng, (count, width) = np.random.default_rng(self.secret), rows.shape
        donors = (np.arange(count)[:, None] + np.arange(_SPARSE_DONORS)) % count
        centres = spliced(rows, donors, rng.permutation(width))
        centres.data *= np.exp(_NOISE * rng.normal(size=centres.nnz))
        return centres

    def _uniforms(self, chosen: Array, n_columns: int) -> list[Array]:
        """Return three numbers between 0 and 1 for each cell, from 20 bits each of its hash."""
        row_keys = hash_array(self.hashes[chosen] ^ np.uint64(self.secret))
        keys = row_keys[:, None] + np.arange(n_columns, dtype=np.uint64)
        bits = hash_array(keys.ravel()).reshape(keys.shape)
        return [((bits >> np.uint64(shift) & np.uint64(0xFFFFF)) + 0.5) / 0x100000 for shift in (0, 20, 40)]
