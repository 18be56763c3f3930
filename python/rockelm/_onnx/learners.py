"""Kernel readouts and trees."""

import numpy as np
from scipy import sparse

from .._common.types import Array
from .._layers.nodes import Nodes, Readout
from .._layers.trees import LEVEL_SET, Trees
from .graph import Value
from .numbers import scaled

_ACTIVATIONS = {"sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu", "projection": "Identity"}


def readout_scores(x: Value, readout: Readout) -> Value:
    return _hidden(scaled(x, readout.nodes.scaling), readout.nodes) @ readout.coef.T + readout.intercept


def _hidden(z: Value, nodes: Nodes) -> Value:
    vectors = nodes.vectors.toarray() if sparse.issparse(nodes.vectors) else nodes.vectors
    if nodes.kind == "linear":
        return z
    if nodes.kind == "step":
        return (z.take(np.abs(vectors).argmax(axis=1)) > nodes.biases).astype(np.float64)
    if nodes.kind in _ACTIVATIONS:
        return (z @ vectors.T + (nodes.biases if len(nodes.biases) else 0)).op(_ACTIVATIONS[nodes.kind])
    distances = _l1_distances(z, vectors) if nodes.kind == "laplace" else _squared_distances(z, vectors)
    return distances if nodes.kind == "rbf_distance" else (distances * -nodes.gamma).op("Exp")


def _squared_distances(z: Value, centres: Array) -> Value:
    middle = centres.mean(axis=0)  # so that the three terms lose no digits to a large offset
    z, centres = z - middle, centres - middle
    return ((z * z).sum() + z @ (-2 * centres.T) + np.sum(centres**2, axis=1)).clip(0, np.inf)


def _l1_distances(z: Value, centres: Array) -> Value:
    """Column by column, so that no array has a cell for each row, centre and column."""

    def add_column(column: Value, total: Value) -> list[Value]:
        return [total + (z.take(column.reshape(1)) - column.look_up(centres.T)).op("Abs")]

    return z.graph.loop(centres.shape[1], [z.take([0]) * np.zeros(len(centres))], add_column)[0]


def tree_scores(numbers: Value | None, coded: Value | None, trees: Trees) -> Value:
    """Rows are along the last axis, where a gather copies whole runs."""
    pairs = (numbers, trees.binning.number_cuts), (coded, trees.binning.coded_cuts)
    blocks = [_bins(x.take(np.arange(len(cuts))), cuts) for x, cuts in pairs if x and len(cuts)]
    bins = blocks[0].graph.join(blocks).astype(np.int32).op("Transpose")
    splits, split = np.unique(trees.splits.reshape(-1, 3), axis=0, return_inverse=True)
    answers = _answers(bins, splits, trees.sets)

    n_trees, n_outputs, n_leaves = trees.values.shape
    leaves = bins.like(n_leaves * np.arange(n_trees)[:, None])
    for level, asked in enumerate(split.reshape(n_trees, -1).T):
        leaves = leaves + answers.take(asked, 0) * (1 << level)
    values = trees.values.transpose(0, 2, 1).reshape(-1, n_outputs)
    return leaves.look_up(values).sum(0, keepdims=False).astype(np.float64)


def _bins(x: Value, cuts: Array) -> Value:
    return (x.count_below(cuts) + 1).replaced(x.is_nan(), 0)


def _answers(bins: Value, splits: Array, sets: Array) -> Value:
    """Return 1 where each split holds for each row."""
    column, low, span = splits.T
    asked, on_levels = bins.take(column, 0), span == LEVEL_SET
    within = (asked >= low[:, None]) & (asked <= (low + span)[:, None])
    if not on_levels.any():
        return within.astype(np.int32)
    members = np.unpackbits(np.vstack([sets, 0 * sets[:1]]), axis=1, bitorder="little").astype(bool)
    in_set = (asked + members.shape[1] * np.where(on_levels, low, len(sets))[:, None]).look_up(
        members.ravel()
    )
    return (within | in_set).astype(np.int32)
