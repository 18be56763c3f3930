"""The registry of layer kinds. A new kind is one class here and one row in `KINDS`."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from .. import _core
from .._common.parameters import FROZEN_LAYER, one_of
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array, Table
from .._table.scaling import Scaling, quantiles
from .disguise import Disguise
from .nodes import Nodes, choose_rows, paper_nodes, threshold_nodes, typical_gamma
from .thresholds import thresholds

_RANK_KNOTS = 65  # between which a rank is interpolated
_WHITENING_FLOOR = 0.1  # of the mean variance: directions with less are mostly noise, and are not blown up
_MOST_STEPS = 64  # on one column
_MOST_CHOSEN, _ROWS_PER_CHOSEN = 50, 5  # more columns are not few, and the kernels take those
_PURSUIT_ROWS = 3000  # show a column that explains a hundredth of the variance


@dataclass
class CentrePool:
    """The rows that nodes are drawn from, with the summaries that several layers share."""

    data: TrainingSet
    disguise: Disguise | None = None  # without one, centres are rows as they are
    response: Array | None = None  # what the ridge will fit, for a kind that reads targets

    @cached_property
    def knots(self) -> Array:
        return quantiles(self.data.X, self.data.weights, np.linspace(0, 1, _RANK_KNOTS))


@dataclass(frozen=True)
class NodeSpec:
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
    reads_targets = False

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        """Return the most nodes that a spec for `count` gives."""
        return count

    def draw(self, pool: CentrePool, spec: NodeSpec) -> Nodes:
        raise NotImplementedError


class Centred(Kind):
    """``exp(-gamma distance)`` from training rows."""

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return min(count, n_rows)

    def space(self, pool: CentrePool, scaling: Scaling) -> Scaling:
        return scaling

    def disguised(self, disguise: Disguise, X: Table, chosen: Array, scaling: Scaling) -> Table:
        return scaling.apply(disguise(X, chosen))

    def draw(self, pool: CentrePool, spec: NodeSpec) -> Nodes:
        kernel, scaling = str(self.kernel), self.space(pool, spec.scaling)
        chosen = choose_rows(pool.data, spec.count, spec.seed)
        if pool.disguise:
            centres = self.disguised(pool.disguise, pool.data.X, chosen, scaling)
        else:
            centres = scaling.apply(pool.data.X[chosen])
        gamma = typical_gamma(kernel, centres) * spec.width if spec.gamma == "scale" else float(spec.gamma)
        return Nodes(kernel, scaling, centres, gamma=gamma)


class OnRanks(Centred):
    def space(self, pool: CentrePool, scaling: Scaling) -> Scaling:
        return replace(scaling, knots=pool.knots)

    def disguised(self, disguise: Disguise, X: Table, chosen: Array, scaling: Scaling) -> Table:
        """Noise on the values would swamp the crowded end of a skewed column."""
        return disguise(X, chosen, scaling.apply)


class Whitened(Centred):
    def space(self, pool: CentrePool, scaling: Scaling) -> Scaling:
        rows = scaling.apply(pool.data.X).T
        return replace(scaling, mixing=_core.whitening(rows, pool.data.weights, _WHITENING_FLOOR, runtime()))


@dataclass(frozen=True)
class Projected(Kind):
    """``activation(z.w + b)`` for random ``w``."""

    activation: str = ""

    def draw(self, pool: CentrePool, spec: NodeSpec) -> Nodes:
        if spec.unit_cube and spec.gamma == "scale":
            return paper_nodes(self.activation, spec.scaling, spec.count, spec.seed)
        rows = pool.data.X[choose_rows(pool.data, spec.count, spec.seed)]
        return threshold_nodes(self.activation, spec.scaling, rows, spec.count, spec.gamma, spec.seed)


class Linear(Kind):
    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return n_columns

    def draw(self, pool: CentrePool, spec: NodeSpec) -> Nodes:
        return Nodes.linear(spec.scaling)


class SparseLinear(Kind):
    """The few columns that matching pursuit chooses. If it finds none, one node is always 0."""

    reads_targets = True

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return min(count, n_columns, _MOST_CHOSEN)

    def draw(self, pool: CentrePool, spec: NodeSpec) -> Nodes:
        assert pool.response is not None
        X, response, weights = (
            each[:_PURSUIT_ROWS] for each in (pool.data.X, pool.response, pool.data.weights)
        )
        most = min(self.n_nodes(spec.count, *X.shape), len(X) // _ROWS_PER_CHOSEN + 1)
        columns = _core.pursue_columns(X, response.T, weights, most, runtime())
        vectors = _selectors(columns, X.shape[1]) if len(columns) else sparse.csr_array((1, X.shape[1]))
        return Nodes("projection", Scaling.identity(X.shape[1]), vectors)


def _selectors(columns: Array, n_columns: int) -> Table:
    return sparse.csr_array(sparse.eye(n_columns, format="csr")[columns])


class Additive(Kind):
    """Steps ``x_j > t``, with as many on each column as the spec allows."""

    def n_nodes(self, count: int, n_rows: int, n_columns: int) -> int:
        return max(count, 2 * n_columns)

    def draw(self, pool: CentrePool, spec: NodeSpec) -> Nodes:
        X = pool.data.X
        possible = np.array([len(np.unique(column)) - 1 for column in X.T])
        affordable = [k for k in range(2, _MOST_STEPS + 1) if np.minimum(possible, k).sum() <= spec.count]
        cuts = [thresholds(column, max(affordable, default=2)) for column in X.T]
        cuts = [found if len(found) else column[:1] for found, column in zip(cuts, X.T, strict=True)]
        columns = np.repeat(np.arange(X.shape[1]), [len(found) for found in cuts])
        return Nodes(
            "step", Scaling.identity(X.shape[1]), _selectors(columns, X.shape[1]), np.concatenate(cuts)
        )


KINDS: dict[str, Kind] = {
    "rbf": Centred("rbf"),
    "laplace": Centred("laplace"),
    "sigmoid": Projected(activation="sigmoid"),
    "relu": Projected(activation="relu"),
    "tanh": Projected(activation="tanh"),
    "linear": Linear(),
    "ranks": OnRanks("laplace", dense_only=True, standalone=False),
    "whitened": Whitened("rbf", dense_only=True, standalone=False),
    "sparse": SparseLinear(dense_only=True, standalone=False),
    "additive": Additive(dense_only=True, standalone=False),
}

TREES = "grown"  # the value of `hidden` for boosted trees, which are no layer of nodes
ANY_KIND = one_of(*KINDS, TREES)
STANDALONE_KIND = one_of(*(name for name, kind in KINDS.items() if kind.standalone))
HIDDEN = STANDALONE_KIND | FROZEN_LAYER
