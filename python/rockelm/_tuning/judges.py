"""The rows whose leave-one-out scores make every choice."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .. import _core
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._layers.nodes import Nodes

_COMMON_PATTERN = 10  # more equal rows than this are independent draws, not copies


def left_out_weights(hashes: Array, data: TrainingSet) -> Array:
    """Return, for each row, the weight of each class that leaves the fit with it.

    Copies of a row leave together, or they would vouch for each other.
    """
    _, groups = np.unique(hashes, return_inverse=True)
    own = np.zeros((len(data), data.n_classes))
    own[np.arange(len(data)), data.labels] = data.weights
    sizes = np.bincount(groups, data.weights > 0)[groups]
    copies = np.flatnonzero((sizes > (data.weights > 0)) & (sizes <= _COMMON_PATTERN))
    for label in range(data.n_classes if len(copies) else 0):
        own[copies, label] = np.bincount(groups, own[:, label])[groups[copies]]
    return own


def hash_rows(X: Any) -> Array:
    return _core.hash_rows(X, 0, runtime())


@dataclass(frozen=True)
class Judges:
    data: TrainingSet
    removed: Array
    unit: float  # the mean weight of a row with its copies

    @classmethod
    def of(cls, data: TrainingSet) -> Self:
        removed = left_out_weights(hash_rows(data.X), data)
        return cls(data, removed, float(data.weights.sum() / np.sum(data.weights / removed.sum(axis=1))))

    @property
    def counts(self) -> Array:
        """Return the weights in units of rows, which priors are measured in."""
        return self.data.weights / self.unit

    @property
    def plain_counts(self) -> Array:
        """Return the counts without class_weight, which says nothing of how labels were recorded."""
        factors = self.data.class_factors
        plain = self.counts / (1 if factors is None else factors[self.data.labels])
        return np.asarray(plain * self.counts.sum() / plain.sum())

    def fit(
        self, rows: Any, nodes: Nodes, penalty: Array, ridge: float, step: float, core: _core.Runtime
    ) -> _core.JudgedFit:
        """Return the convex fit to `rows`, which include the judges, at the best ridge a walk finds."""
        data = self.data
        return _core.tune_ridge(
            rows,
            penalty.T,
            nodes.compile(),
            data.X,
            data.labels,
            data.weights,
            self.removed.T,
            ridge,
            step,
            core,
        )
