"""From a table to cells and filled numbers. Nothing here sees a target, so all folds share it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import _core
from .._common.picklable import Picklable
from .._common.runtime import runtime, working_bytes
from .._common.types import Array, Table
from .number_coding import NumberCoding
from .reader import Cells, Reader

_COPIES = 4  # of a block, alive at once while it is encoded
_SPARSE_CELLS = 100  # that a sparse row is taken to fill
_CELLS_PER_CODE = 8  # about what its one-hot columns, or its target encodings, come to


@dataclass(frozen=True)
class Preprocessor(Picklable):
    reader: Reader
    numbers: NumberCoding

    def __call__(self, X: Table) -> "Inputs":
        return Inputs(self, self.reader(X))

    @cached_property
    def n_columns(self) -> int:
        """About how many the learners will see."""
        return 1 + len(self.numbers.medians) + _CELLS_PER_CODE * len(self.reader.level_counts)

    def block_rows(self) -> int:
        """Return how many rows can be encoded at once within `working_memory`."""
        cells = _SPARSE_CELLS if self.numbers.sparse else self.n_columns
        return max(256, int(working_bytes() / (8 * _COPIES * cells)))


class Inputs:
    """Some rows' cells, and the forms of their numbers. Each form is made when it is first asked for."""

    def __init__(self, preprocessor: Preprocessor, cells: Cells) -> None:
        if sparse.issparse(cells.numbers) and not preprocessor.numbers.sparse:
            cells = replace(cells, numbers=cells.numbers.toarray())
        self.preprocessor, self.cells = preprocessor, cells
        self._filled: Table | None = None  # a cached_property would lock out other threads on Python 3.11
        self._unsquashed: Array | None = None
        self._for_trees: Array | None = None
        self._bins: tuple[Array, Array] | None = None

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Array | slice) -> "Inputs":
        part = Inputs(self.preprocessor, self.cells.take(rows))
        part._filled = None if self._filled is None else self._filled[rows]
        return part

    def keep_filled(self) -> None:
        """Fill the numbers now, for all the parts that will be taken."""
        self._filled = self.filled

    @property
    def filled(self) -> Table:
        """The scaled numbers, with missing values imputed."""
        if self._filled is None:
            self._filled = self.preprocessor.numbers(self.cells.numbers)
        return self._filled

    @property
    def unsquashed(self) -> Array:
        """The same along a straight scale."""
        if self._unsquashed is None:
            self._unsquashed = self.preprocessor.numbers.unsquashed(self.cells.numbers, self.filled)
        return self._unsquashed

    @property
    def for_trees(self) -> Array:
        """The numbers in their own units."""
        if self._for_trees is None:
            self._for_trees = self.preprocessor.numbers.for_trees(self.cells.numbers)
        return self._for_trees

    def bins(self, cuts: Array) -> Array:
        """Return the numbers' bins. The folds' trees share their cuts, so the last are remembered."""
        known = self._bins
        if known is None or known[0] is not cuts:
            known = self._bins = cuts, _core.bin_columns(self.for_trees, cuts.T, runtime())
        return np.asarray(known[1])
