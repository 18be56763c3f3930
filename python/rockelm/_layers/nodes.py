"""Hidden nodes as plain arrays, and how they are drawn from training rows."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from .. import _core
from .._common.picklable import Picklable
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array, Table
from .._table.scaling import Scaling

# gamma="scale" is this over the median distance between centres (squared for "rbf").
KERNEL_WIDTHS = {"rbf": 0.8, "laplace": 1.0}
_DEPENDENT = 1e-8  # a centre's squared distance from the span of the others, in the kernel's space
WIDTH_CENTRES = 500


@dataclass(frozen=True)
class Nodes(Picklable):
    """The arguments of the core's make_layer, whose header lists the kinds."""

    kind: str
    scaling: Scaling
    vectors: Table
    biases: Array = field(default_factory=lambda: np.empty(0))
    gamma: float = 1.0

    def __len__(self) -> int:
        return int(self.vectors.shape[1 if self.kind == "linear" else 0])

    @classmethod
    def linear(cls, scaling: Scaling) -> Self:
        return cls("linear", scaling, np.empty((0, len(scaling.offset))))

    @cached_property
    def compiled(self) -> _core.Layer:
        return _core.Layer(self.kind, self.scaling.compiled, self.vectors, self.biases, self.gamma)

    def map(self, X: Table) -> Array:
        return self.compiled.map(X, runtime()).T[:, : len(self)]

    def scores(self, X: Table, coef: Array, intercept: Array) -> Array:
        """Return ``map(X) @ coef.T + intercept``, a few rows at a time."""
        return self.compiled.scores(X, np.column_stack([coef, intercept]).T, runtime()).T

    def penalty(self) -> Array:
        """Return R in the ridge term ``coef' R coef``: the centres' kernel matrix, or the identity."""
        return (
            between(self.kind, self.vectors, self.gamma) if self.kind in KERNEL_WIDTHS else np.eye(len(self))
        )


@dataclass(frozen=True)
class Readout:
    """Linear functions of some nodes."""

    nodes: Nodes
    coef: Array
    intercept: Array

    @classmethod
    def of(cls, nodes: Nodes, planes: Array) -> Self:
        return cls(nodes, np.array(planes[:-1].T), np.array(planes[-1]))

    @property
    def planes(self) -> Array:
        """Return the core's form: a column for each function, with its intercept last."""
        return np.vstack([self.coef.T, self.intercept])

    def __call__(self, X: Table) -> Array:
        return self.nodes.scores(X, self.coef, self.intercept)


def between(kind: str, centres: Table, gamma: float = 1.0) -> Array:
    """Return the nodes at `centres`, evaluated at those centres."""
    return Nodes(kind, Scaling.identity(centres.shape[1]), centres, gamma=gamma).map(centres)


def choose_rows(data: TrainingSet, count: int, seed: int) -> Array:
    """Return up to `count` distinct rows of positive weight, with some from every class.

    Rows are ranked by a hash of their values, so neither their order nor repeats change the choice.
    """
    rows = np.flatnonzero(data.weights)
    hashes = _core.hash_rows(data.X, seed, runtime())[rows]
    _, first, ranks = np.unique(hashes, return_index=True, return_inverse=True)
    priority = np.ones(len(first), dtype=bool)
    labels, quota = data.labels[rows], max(1, count // (4 * data.n_classes))
    for label in range(data.n_classes if data.n_classes > 1 else 0):
        priority[np.flatnonzero(np.bincount(ranks[labels == label]))[:quota]] = False
    return rows[first[np.sort(np.argsort(priority, kind="stable")[:count])]]


def typical_gamma(kind: str, centres: Table) -> float:
    distances = between(f"{kind}_distance", centres[:WIDTH_CENTRES])
    positive = distances[np.tri(len(distances), k=-1, dtype=bool) & (distances > 1e-300)]
    return KERNEL_WIDTHS[kind] / float(np.median(positive)) if len(positive) else 1.0


def independent(nodes: Nodes) -> Nodes:
    """Return kernel nodes less those that the others already span."""
    kept = _core.independent_columns(nodes.penalty().T, _DEPENDENT, runtime())
    return nodes if len(kept) == len(nodes) else replace(nodes, vectors=nodes.vectors[kept])


def paper_nodes(kind: str, scaling: Scaling, count: int, seed: int) -> Nodes:
    """Return the papers' layer, meant for columns in [0, 1]."""
    rng = np.random.default_rng(seed)
    return Nodes(kind, scaling, rng.uniform(-1, 1, (count, len(scaling.offset))), rng.uniform(0, 1, count))


def threshold_nodes(
    kind: str, scaling: Scaling, rows: Table, count: int, gamma: float | str, seed: int
) -> Nodes:
    """Return random directions, about as steep as an RBF of this gamma, with thresholds at `rows`."""
    anchors = scaling.apply(rows)
    width = typical_gamma("rbf", anchors) if gamma == "scale" else float(gamma)
    directions = np.sqrt(6 * width) * paper_nodes(kind, scaling, count, seed).vectors  # variance 2 gamma
    anchors = anchors[np.arange(count) % anchors.shape[0]]
    products = anchors.multiply(directions) if sparse.issparse(anchors) else anchors * directions
    return Nodes(kind, scaling, directions, -np.ravel(products.sum(1)), width)
