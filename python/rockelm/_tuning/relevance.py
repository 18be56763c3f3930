"""How much each column matters to fitted planes."""

import numpy as np
from scipy import sparse

from .. import _core
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._layers.nodes import KERNEL_WIDTHS, Nodes, choose_rows

_WORK = 2e9  # multiply-adds, which bound the rows that gradients are taken at


def gradient_sizes(nodes: Nodes, coef: Array, data: TrainingSet, seed: int) -> Array:
    """Return the planes' root-mean-square gradient along each column, up to a factor."""
    if nodes.kind == "linear":
        return np.asarray(np.sqrt(np.sum(coef**2, axis=0)))
    if nodes.kind not in KERNEL_WIDTHS or any(map(sparse.issparse, (nodes.vectors, data.X))):
        # As if each node were linear.
        return np.asarray(np.sqrt(sum((sparse.csr_array(nodes.vectors).T @ plane) ** 2 for plane in coef)))
    planes = coef[1:] if len(coef) == 2 else coef
    X = data.X[choose_rows(data, int(np.clip(_WORK / (planes.size * data.X.shape[1]), 100, 1000)), seed)]
    rows, mixing = nodes.scaling.apply(X), nodes.scaling.mixing
    # An RBF's gradient is one product, and it ranks columns as well for Laplace nodes.
    squares = _core.squared_gradients(rows.T, nodes.vectors.T, nodes.map(X).T, planes.T, mixing, runtime())
    return np.asarray(np.sqrt(squares) / nodes.scaling.spread)


def importances(gradients: Array, origins: Array, n_features: int) -> Array:
    """Return each of the user's columns' share of the squared gradient."""
    squares = np.bincount(origins, gradients**2, n_features) + 1e-300
    return np.asarray(squares / squares.sum())
