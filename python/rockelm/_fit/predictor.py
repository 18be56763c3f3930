"""From a table to predictions: cells, the folds' members, and a calibrator."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._common.training_set import take_rows
from .._common.types import Array, Table
from .._layers.layer import Member, estimates_of
from .._objectives.calibration import Calibration, Rescaling
from .._table.inputs import Inputs, Preprocessor
from .._table.reader import Cells, Reader
from .trend import Trend


@dataclass(frozen=True)
class Predictor:
    """Gives log probabilities, a column for each class that had weight, or one value for each row."""

    preprocessor: Preprocessor
    members: list[Member]
    calibrator: Calibration | Rescaling
    trend: Trend | None = None

    @property
    def reader(self) -> Reader:
        return self.preprocessor.reader

    def __call__(self, X: Table) -> Array:
        return self.map_blocks(X, self.outputs)

    def outputs(self, inputs: Inputs) -> Array:
        outputs = self.calibrator(self.estimates(inputs))
        return self.trend(outputs[:, None], inputs.cells)[:, 0] if self.trend else outputs

    def with_trend(self, values: Array, cells: Cells) -> Array:
        return self.trend(values, cells) if self.trend else values

    def estimates(self, inputs: Inputs) -> Array:
        return estimates_of(self.members, inputs)

    def responses(self, cells: Cells) -> Array:
        """Return what users see: probabilities, or the value as one column."""
        return self.with_trend(
            self.calibrator.responses(self.estimates(Inputs(self.preprocessor, cells))), cells
        )

    def unused_columns(self, n_columns: int) -> Array:
        """Mark the user's columns that no learner reads: constants, and levels or words that told nothing."""
        coding = self.preprocessor.numbers
        is_constant = coding.ranges[0] == coding.ranges[1]
        is_constant &= coding.sparse | np.isin(np.arange(len(is_constant)), coding.seldom_missing)
        used = [
            self.reader.number_origins[~is_constant],
            *(m.encoding.origins(self.reader) for m in self.members),
        ]
        return ~np.isin(np.arange(n_columns), np.concatenate(used))

    def map_blocks(self, X: Table, function: Callable[[Inputs], Array]) -> Array:
        """Apply a function to as many rows at a time as fit `working_memory`."""
        size = self.preprocessor.block_rows()
        blocks = (take_rows(X, slice(first, first + size)) for first in range(0, X.shape[0], size))
        return np.concatenate([function(self.preprocessor(rows)) for rows in blocks])
