"""The registry of layer kinds. A new kind is one class here and one row in `KINDS`."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import _core
from .._common.parameters import FROZEN_LAYER, one_of
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._table.scaling import Scaling, quantiles
from .nodes import Nodes, choose_rows, paper_nodes, threshold_nodes, typical_gamma
from .thresholds import thresholds

_RANK_KNOTS = 65  # between which a rank is interpolated
_WHITENING_FLOOR = 0.1  # of the mean variance: directions with less are mostly noise, and are not blown up
_MOST_STEPS = 64  # on one column


@dataclass
class Ground:
    """The rows that nodes are drawn from, with the summaries that several layers share."""

    data: TrainingSet

    @cached_property
    def knots(self) -> Array:
        return quantiles(self.data.X, self.data.weights, np.linspace(0, 1, _RANK_KNOTS))


@dataclass(frozen=True)
class Order:
    """What to draw."""

    count: int
    scaling: Scaling
    gamma: float | str  # "scale" is the usual width, times `width`
    seed: int
    width: float = 1.0
    unit_cube: bool = False  # whether the scaled columns lie in [0, 1], as the papers' do


@dataclass(frozen=True)
class Kind:
    kernel: str | None = None  # its nodes' formula, where they are centred on rows
    dense_only: bool = False
    standalone: bool = field(default=True, kw_only=True)  # whether HiddenLayer and every ELM offer it

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        """Return the most nodes that an order for `count` gives."""
        return count

    def draw(self, ground: Ground, order: Order) -> Nodes:
        raise NotImplementedError


class Centred(Kind):
    """``exp(-gamma distance)`` from training rows."""

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return min(count, n_rows)

    def space(self, ground: Ground, scaling: Scaling) -> Scaling:
        return scaling

    def draw(self, ground: Ground, order: Order) -> Nodes:
        kernel, scaling = str(self.kernel), self.space(ground, order.scaling)
        centres = scaling.apply(ground.data.X[choose_rows(ground.data, order.count, order.seed)])
        gamma = typical_gamma(kernel, centres) * order.width if order.gamma == "scale" else float(order.gamma)
        return Nodes(kernel, scaling, centres, gamma=gamma)


class OnRanks(Centred):
    def space(self, ground: Ground, scaling: Scaling) -> Scaling:
        return replace(scaling, knots=ground.knots)


class Whitened(Centred):
    def space(self, ground: Ground, scaling: Scaling) -> Scaling:
        rows = scaling.apply(ground.data.X).T
        return replace(
            scaling, mixing=_core.whitening(rows, ground.data.weights, _WHITENING_FLOOR, runtime())
        )


@dataclass(frozen=True)
class Projected(Kind):
    """``activation(z.w + b)`` for random ``w``."""

    activation: str = ""

    def draw(self, ground: Ground, order: Order) -> Nodes:
        if order.unit_cube and order.gamma == "scale":
            return paper_nodes(self.activation, order.scaling, order.count, order.seed)
        rows = ground.data.X[choose_rows(ground.data, order.count, order.seed)]
        return threshold_nodes(self.activation, order.scaling, rows, order.count, order.gamma, order.seed)


class Linear(Kind):
    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return n_columns

    def draw(self, ground: Ground, order: Order) -> Nodes:
        return Nodes.linear(order.scaling)


class Additive(Kind):
    """Steps ``x_j > t``, with as many on each column as the order allows."""

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return max(count, 2 * n_columns)

    def draw(self, ground: Ground, order: Order) -> Nodes:
        X = ground.data.X
        possible = np.array([len(np.unique(column)) - 1 for column in X.T])
        affordable = [k for k in range(2, _MOST_STEPS + 1) if np.minimum(possible, k).sum() <= order.count]
        cuts = [thresholds(column, max(affordable, default=2)) for column in X.T]
        cuts = [found if len(found) else column[:1] for found, column in zip(cuts, X.T, strict=True)]
        columns = np.repeat(np.arange(X.shape[1]), [len(found) for found in cuts])
        selectors = sparse.csr_array(sparse.eye(X.shape[1], format="csr")[columns])
        return Nodes("step", Scaling.identity(X.shape[1]), selectors, np.concatenate(cuts))


class Grown(Kind):
    """Trees, which are grown on the targets rather than drawn: see grown.py."""

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return 0  # none enters a Gram matrix


KINDS: dict[str, Kind] = {
    "rbf": Centred("rbf"),
    "laplace": Centred("laplace"),
    "sigmoid": Projected(activation="sigmoid"),
    "relu": Projected(activation="relu"),
    "tanh": Projected(activation="tanh"),
    "linear": Linear(),
    "ranks": OnRanks("laplace", dense_only=True, standalone=False),
    "whitened": Whitened("rbf", dense_only=True, standalone=False),
    "additive": Additive(dense_only=True, standalone=False),
    "grown": Grown(dense_only=True, standalone=False),
}

ANY_KIND = one_of(*KINDS)
STANDALONE_KIND = one_of(*(name for name, kind in KINDS.items() if kind.standalone))
HIDDEN = STANDALONE_KIND | FROZEN_LAYER
