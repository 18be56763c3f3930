"""Where the solvers' sums over rows come from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeAlias

from .. import _core
from .._common.blocks import Sums
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._layers.nodes import Nodes
from .objective import Objective

BlockSum: TypeAlias = Callable[[TrainingSet], Sums]


class Reductions(Protocol):
    """The sums over rows that the solvers ask for, as the core's LocalRows offers them."""

    def class_grams(self) -> Sequence[Array]: ...
    def evaluate(self, planes: Array, classes: Array, own_means: Array, /) -> Sequence[Array]: ...
    def reweighting(self, planes: Array, classes: Array, own_means: Array, /) -> Sequence[Array]: ...


class RowSource(Protocol):
    def rows(self, nodes: Nodes, objective: Objective, core: _core.Runtime) -> Reductions: ...


@dataclass(frozen=True)
class TableSource:
    """One table in this process. Its hidden matrix is kept if `keep` and it fits `working_memory`."""

    data: TrainingSet
    keep: bool = True

    def rows(self, nodes: Nodes, objective: Objective, core: _core.Runtime) -> _core.LocalRows:
        data, compiled = self.data, objective.compile(self.data.present)
        return _core.LocalRows(data.X, nodes.compiled, data.labels, data.weights, compiled, self.keep, core)


@dataclass(frozen=True)
class _OneBlock:
    """The reductions over one block. Its methods can travel to the process that holds the block."""

    nodes: Nodes
    objective: Objective

    def _rows(self, block: TrainingSet) -> _core.LocalRows:
        return TableSource(block, keep=False).rows(self.nodes, self.objective, runtime())

    def class_grams(self, block: TrainingSet) -> Sums:
        return self._rows(block).class_grams()

    def evaluate(self, planes: Array, classes: Array, own_means: Array, block: TrainingSet) -> Sums:
        return list(self._rows(block).evaluate(planes, classes, own_means))

    def reweighting(self, planes: Array, classes: Array, own_means: Array, block: TrainingSet) -> Sums:
        return self._rows(block).reweighting(planes, classes, own_means)


@dataclass(frozen=True)
class _AllBlocks:
    total: Callable[[BlockSum], Sums]
    each: _OneBlock

    def class_grams(self) -> Sums:
        return self.total(self.each.class_grams)

    def evaluate(self, planes: Array, classes: Array, own_means: Array) -> Sums:
        return self.total(partial(self.each.evaluate, planes, classes, own_means))

    def reweighting(self, planes: Array, classes: Array, own_means: Array) -> Sums:
        return self.total(partial(self.each.reweighting, planes, classes, own_means))


@dataclass(frozen=True)
class BlockSource:
    """Blocks that are mapped again on every pass. `total` adds a function over all of them."""

    total: Callable[[BlockSum], Sums]

    def rows(self, nodes: Nodes, objective: Objective, core: _core.Runtime) -> Reductions:
        return _AllBlocks(self.total, _OneBlock(nodes, objective))
