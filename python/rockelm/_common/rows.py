"""Training rows behind one seam, whether they are in this process or on Dask's workers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Protocol, TypeAlias

import numpy as np

from .training_set import TrainingSet
from .types import Array

Sums: TypeAlias = list[Array]


def add_sums(*terms: Sums) -> Sums:
    return [reduce(np.add, parts) for parts in zip(*terms, strict=True)]


class Blocks(Protocol):
    """Rows in consecutive blocks. A function given here may be sent to another process."""

    def map(self, function: Callable[[Any], Any]) -> list[Any]:
        """Return the function of each block, in order."""

    def total(self, function: Callable[[Any], Sums]) -> Sums:
        """Add the function over the blocks, in a fixed order."""


class Rows(Protocol):
    def __len__(self) -> int:
        """Count the rows of positive weight."""

    def sample(self, size: int, seed: int) -> TrainingSet:
        """Return about `size` rows of positive weight, with a few from every class."""

    def blocks(self, prepare: Callable[[TrainingSet], Any], most_rows: int) -> Blocks:
        """Return the prepared blocks. No more than about `most_rows` are in memory at once."""


@dataclass(frozen=True)
class LocalBlocks:
    parts: list[Any]
    prepare: Callable[[Any], Any] = lambda part: part  # applied anew on every pass

    def map(self, function: Callable[[Any], Any]) -> list[Any]:
        return [function(self.prepare(part)) for part in self.parts]

    def total(self, function: Callable[[Any], Sums]) -> Sums:
        return reduce(add_sums, (function(self.prepare(part)) for part in self.parts))


class TableRows:
    """One table in this process, which may be a memory map."""

    def __init__(self, data: TrainingSet) -> None:
        self.data = replace(data, positions=np.arange(len(data)))

    def __len__(self) -> int:
        return int(np.count_nonzero(self.data.weights))

    def sample(self, size: int, seed: int) -> TrainingSet:
        rows = self.data.sample_rows(size, seed)
        return self.data if len(rows) == len(self.data) else self.data.take(rows)

    def blocks(self, prepare: Callable[[TrainingSet], Any], most_rows: int) -> Blocks:
        if len(self.data) <= most_rows:
            return LocalBlocks([prepare(self.data)])
        parts = [slice(first, first + most_rows) for first in range(0, len(self.data), most_rows)]
        return LocalBlocks(parts, lambda rows: prepare(self.data.take(rows)))
