"""Training rows once they are read, with all that is known of each."""

from dataclasses import dataclass, fields

import numpy as np

from .._common.training_set import TrainingSet
from .._common.types import Array
from .._table.copies import hash_cells, mix
from .._table.inputs import Inputs, Preprocessor
from .groups import Grouping


@dataclass(frozen=True)
class Block:
    inputs: Inputs
    y: Array  # class numbers, or values
    weights: Array  # in units of rows, which priors and ridges are measured in
    strata: Array  # labels 0, 1, ... that samples, folds and centres should all cover
    positions: Array  # in the whole table
    hashes: Array  # of the cells
    groups: Array  # equal for rows that are held out together
    ids: Array  # equal for copies
    recorded: (
        Array  # the y that a checked row had before: infinite for a class that is gone, NaN if unchecked
    )

    def __len__(self) -> int:
        return len(self.y)

    @property
    def secret(self) -> int:
        """A seed that nobody can know without every one of the rows."""
        return int(self.hashes.sum())

    @property
    def draws(self) -> Array:
        """A random number from 0 to 1 for each row, which its copies share."""
        return np.asarray((self.ids >> np.uint64(8) & np.uint64(0xFFFF)) / 0x10000)

    @property
    def is_checked(self) -> Array:
        return ~np.isnan(self.recorded)

    def take(self, rows: Array | slice) -> "Block":
        return Block(self.inputs.take(rows), *(getattr(self, each.name)[rows] for each in fields(self)[1:]))

    @classmethod
    def of(cls, data: TrainingSet, inputs: Inputs, hashes: Array, groups: Array, unit: float) -> "Block":
        assert data.positions is not None
        weights, ids = data.weights / unit, mix(groups, hashes)
        recorded = np.full(len(data), np.nan) if data.recorded is None else data.recorded
        return cls(inputs, data.y, weights, data.labels, data.positions, hashes, groups, ids, recorded)


@dataclass(frozen=True)
class BlockReader:
    """Reads any of the training rows. It can travel to the process that holds them."""

    preprocessor: Preprocessor
    grouping: Grouping
    unit: float  # the weight that counts as one row
    seed: int
    is_weighted: bool

    def __call__(self, data: TrainingSet) -> Block:
        inputs = self.preprocessor(data.X)
        hashes = hash_cells(inputs.cells, self.seed)
        return Block.of(data, inputs, hashes, self.grouping(data, hashes), self.unit)
