"""The kinds of candidate layer, over encoded columns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import _core
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._table.scaling import Scaling, quantiles
from .hidden_layer import HiddenLayer
from .nodes import KERNEL_WIDTHS, Nodes, choose_rows, typical_gamma

KERNEL_OF = {"rbf": "rbf", "whitened": "rbf", "laplace": "laplace", "ranks": "laplace"}
DENSE_ONLY = {"whitened", "ranks", "additive"}

_KNOTS = 65
_MOST_THRESHOLDS = 64
_WHITENING_FLOOR = 0.1  # of the mean variance
_JITTER = 1e-6  # keeps the penalty definite where centres nearly coincide


@dataclass(frozen=True)
class Recipe:
    kind: str
    width: float = 1.0  # a factor on the usual gamma
    relevance: float = 0.0  # columns are multiplied by this power of their relevance


@dataclass
class LayerFactory:
    data: TrainingSet
    gamma: float | str
    relevance: Array

    def build(self, recipe: Recipe, count: int, seed: int) -> Nodes:
        if recipe.kind == "additive":
            return self._steps(count)
        if recipe.kind not in KERNEL_OF:
            layer = HiddenLayer(hidden=recipe.kind, n_hidden=count, gamma=self.gamma, scale=None)
            return layer._draw(self.data, seed)._nodes_
        kernel, scaling = KERNEL_OF[recipe.kind], self._scaling(recipe)
        centres = scaling.apply(self.data.X[choose_rows(self.data, count, seed)])
        gamma = typical_gamma(kernel, centres) * recipe.width if self.gamma == "scale" else float(self.gamma)
        return Nodes(kernel, scaling, centres, gamma=gamma)

    def _scaling(self, recipe: Recipe) -> Scaling:
        spread = np.maximum(self.relevance / max(self.relevance.max(), 1e-300), 1e-50) ** -recipe.relevance
        scaling = Scaling(np.zeros(len(spread)), spread)
        if recipe.kind == "ranks":
            return replace(scaling, knots=self._knots)
        return replace(scaling, mixing=self._whitening(scaling)) if recipe.kind == "whitened" else scaling

    @cached_property
    def _knots(self) -> Array:
        return quantiles(self.data.X, self.data.weights, np.linspace(0, 1, _KNOTS))

    def _whitening(self, scaling: Scaling) -> Array:
        return _core.whitening(scaling.apply(self.data.X).T, self.data.weights, _WHITENING_FLOOR, runtime())

    def _steps(self, count: int) -> Nodes:
        """Return nodes ``x_j > t``, with thresholds at quantiles of the values and of the distinct values."""
        X = self.data.X
        distinct = [np.unique(column) for column in X.T]
        sizes = np.array([len(values) - 1 for values in distinct])
        each = max(
            (k for k in range(2, _MOST_THRESHOLDS + 1) if np.minimum(sizes, k).sum() <= count), default=2
        )
        levels = (np.arange(each // 2) + 0.5) / (each // 2)
        thresholds = []
        for values, by_weight in zip(distinct, quantiles(X, self.data.weights, levels).T, strict=True):
            below = np.arange(len(values) - 1)
            if len(below) > each:
                places = np.r_[np.searchsorted(values, by_weight, "right") - 1, levels * len(below)]
                below = np.unique(np.minimum(places.astype(int), len(below) - 1))
            thresholds.append((values[below] + values[below + 1]) / 2 if len(below) else values)
        columns = np.repeat(np.arange(X.shape[1]), [len(cuts) for cuts in thresholds])
        selectors = sparse.eye(X.shape[1], format="csr")[columns]
        return Nodes(
            "step", Scaling.identity(X.shape[1]), sparse.csr_array(selectors), np.concatenate(thresholds)
        )


def penalty_of(nodes: Nodes) -> Array:
    """Return the ridge term's matrix, sized so that one ridge means about the same for every kind."""
    penalty = nodes.penalty()
    if nodes.kind not in KERNEL_WIDTHS:
        return penalty * len(nodes) / 4
    penalty[np.diag_indices(len(nodes))] += _JITTER
    return penalty
