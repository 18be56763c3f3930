"""Training rows behind one seam, whether they are in this process or on Dask's workers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from threading import Lock
from typing import Any, Protocol, TypeAlias

import numpy as np

from .runtime import side_by_side, thread_budget
from .sampling import drawn_rows
from .training_set import TrainingSet
from .types import Array

Sums: TypeAlias = list[Array]
# Which arrays to take from each block, and what to do with them once their rows are `joined`.
Job: TypeAlias = tuple[Callable[[Any], Sequence[Array]], Callable[[list[Array]], Any]]

BLOCK_ROWS = 1 << 15  # for one thread to take through a pass: they map to some tens of megabytes


def add_sums(*terms: Sums) -> Sums:
    return [reduce(np.add, parts) for parts in zip(*terms, strict=True)]


def joined(blocks: list[Sequence[Array]]) -> list[Array]:
    """Matrices come out column by column."""
    return [np.concatenate([each.T for each in pieces], axis=-1).T for pieces in zip(*blocks, strict=True)]


def block_slices(n_rows: int, most_rows: float = np.inf) -> list[slice]:
    count = -(-n_rows // int(min(BLOCK_ROWS, most_rows)))
    return [slice(first, end) for first, end in pairwise(np.arange(count + 1) * n_rows // count)]


class Blocks(Protocol):
    """Rows in consecutive blocks. A function given here may be sent to another thread or process."""

    def map(self, function: Callable[[Any], Any]) -> list[Any]:
        """Return the function of each block, in order."""

    def total(self, function: Callable[[Any], Sums]) -> Sums:
        """Add the function over the blocks, in a fixed order."""

    def keep(self, function: Callable[[Any], Any]) -> "Blocks":
        """Return the function of each block as new blocks, which stay where they were computed."""

    def gather(self, jobs: list[Job]) -> list[Any]:
        """Return each job's result. The jobs run side by side, on any thread or process."""


class RowSource(Protocol):
    """Rows that know their `positions` in the whole table."""

    @property
    def targets(self) -> TrainingSet:
        """Return any of the rows, or none, for what they know of the classes."""

    @property
    def n_rows(self) -> int:
        """Count the rows that `blocks` gives."""

    @property
    def counts(self) -> Array:
        """Count each class's rows of positive weight."""

    def draw(self, chances: Array, seed: int) -> TrainingSet:
        """Return the `drawn_rows` of the whole table."""

    def blocks(self, prepare: Callable[[TrainingSet], Any], most_rows: int) -> Blocks:
        """Return the prepared blocks. A table of up to `most_rows` is prepared once, and cut by `take`."""


@dataclass(frozen=True)
class LocalBlocks:
    parts: list[Any]
    prepare: Callable[[Any], Any] = lambda part: part  # applied anew on every pass

    def map(self, function: Callable[[Any], Any]) -> list[Any]:
        one_at_a_time = Lock()  # reading goes through pandas, which swaps the process's warning filters

        def of_part(part: Any) -> Any:
            with one_at_a_time:
                block = self.prepare(part)
            return function(block)

        return side_by_side(of_part, self.parts)

    def total(self, function: Callable[[Any], Sums]) -> Sums:
        at_once = 2 * thread_budget()  # a block's sums may be large
        runs = (self.parts[first : first + at_once] for first in range(0, len(self.parts), at_once))
        return reduce(add_sums, (sums for run in runs for sums in replace(self, parts=run).map(function)))

    def keep(self, function: Callable[[Any], Any]) -> "LocalBlocks":
        return LocalBlocks(self.map(function))

    def gather(self, jobs: list[Job]) -> list[Any]:
        return side_by_side(lambda job: job[1](joined(self.map(job[0]))), jobs)


class LocalSource:
    """One table in this process, which may be a memory map."""

    def __init__(self, data: TrainingSet) -> None:
        self.data = replace(data, positions=np.arange(len(data))) if data.positions is None else data
        self.targets, self.n_rows = data, len(data)
        self.counts = np.bincount(data.labels[data.weights > 0], minlength=data.n_classes)

    def draw(self, chances: Array, seed: int) -> TrainingSet:
        rows = drawn_rows(self.data, chances, seed)
        return self.data if len(rows) == len(self.data) else self.data.take(rows)

    def blocks(self, prepare: Callable[[TrainingSet], Any], most_rows: int) -> Blocks:
        if self.n_rows <= most_rows:
            whole = prepare(self.data)
            return LocalBlocks([whole.take(rows) for rows in block_slices(self.n_rows)])
        return LocalBlocks(block_slices(self.n_rows, most_rows), lambda rows: prepare(self.data.take(rows)))
