"""Where the solvers' sums over rows come from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Protocol, TypeAlias

from .. import _core
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array, Table
from .._layers.nodes import Nodes
from .objective import Objective

Encode: TypeAlias = Callable[[Table], Table]
Sums: TypeAlias = list[Array]


class RowSource(Protocol):
    def rows(self, nodes: Nodes, objective: Objective, core: _core.Runtime) -> Any:
        """Return the core's LocalRows, or an object whose ``reduce(name, *planes)`` sums its methods."""


@dataclass(frozen=True)
class TableSource:
    """One table in this process. Its hidden matrix is kept if `keep` and it fits `working_memory`."""

    data: TrainingSet
    keep: bool = True

    def rows(self, nodes: Nodes, objective: Objective, core: _core.Runtime) -> _core.LocalRows:
        data, compiled = self.data, objective.compile(self.data.present)
        return _core.LocalRows(data.X, nodes.compile(), data.labels, data.weights, compiled, self.keep, core)


@dataclass(frozen=True)
class BlockSum:
    """One reduction over one block of rows. It can travel to the process that holds the block."""

    encode: Encode | None
    nodes: Nodes
    objective: Objective
    name: str
    planes: tuple[Array, ...]

    def __call__(self, block: TrainingSet) -> Sums:
        data = replace(block, X=self.encode(block.X)) if self.encode else block
        rows = TableSource(data, keep=False).rows(self.nodes, self.objective, runtime())
        return list(getattr(rows, self.name)(*self.planes))


def add_sums(first: Sums, second: Sums) -> Sums:
    return [a + b for a, b in zip(first, second, strict=True)]


@dataclass(frozen=True)
class Reducer:
    reduce: Callable[..., Sums]


@dataclass(frozen=True)
class BlockSource:
    """Blocks that are encoded and mapped again on every pass. `total` adds a function over all of them."""

    total: Callable[[BlockSum], Sums]
    encode: Encode | None = None

    def rows(self, nodes: Nodes, objective: Objective, core: _core.Runtime) -> Reducer:
        return Reducer(
            lambda name, *planes: self.total(BlockSum(self.encode, nodes, objective, name, planes))
        )


def local_blocks(data: TrainingSet, blocks: list[slice]) -> Callable[[BlockSum], Sums]:
    return lambda function: reduce(add_sums, (function(data.take(block)) for block in blocks))


def run_reduction(rows: Any, name: str, *planes: Array) -> Sums:
    return rows.reduce(name, *planes) if isinstance(rows, Reducer) else list(getattr(rows, name)(*planes))


def with_known_grams(rows: Any, grams: Sums) -> Reducer:
    """Return `rows` with its costliest reduction already done."""
    return Reducer(
        lambda name, *planes: grams if name == "class_grams" else run_reduction(rows, name, *planes)
    )
