"""Where the solvers' sums over rows come from."""

from dataclasses import dataclass
from typing import Any, Protocol

from .. import _core
from .._nodes import Nodes
from .._training_set import TrainingSet
from .objective import Objective


class RowSource(Protocol):
    def rows(self, nodes: Nodes, objective: Objective, runtime: _core.Runtime) -> Any:
        """Return the core's LocalRows, or an object whose ``reduce(name, *planes)`` sums its methods."""


@dataclass(frozen=True)
class TableSource:
    """One table in this process. Its hidden matrix is kept if `keep` and it fits `working_memory`."""

    data: TrainingSet
    keep: bool = True

    def rows(self, nodes: Nodes, objective: Objective, runtime: _core.Runtime) -> _core.LocalRows:
        data, compiled = self.data, objective.compile(self.data.present)
        return _core.LocalRows(
            data.X, nodes.compile(), data.labels, data.weights, compiled, self.keep, runtime
        )
