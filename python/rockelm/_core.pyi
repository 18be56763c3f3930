"""The C++ core. Its matrices have one column per data row, so Python passes and receives transposes."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, TypeAlias, overload

from ._common.types import Array, Table

class OutOfTime(Exception): ...

class Runtime:
    def __init__(
        self,
        threads: int,
        memory_bytes: float,
        progress: Callable[[float], None] | None,
        seconds: float = ...,
    ) -> None: ...
    def parallel_for(self, tasks: int, body: Callable[[int], None], /) -> None: ...

class Outcome(Enum):
    converged = 0
    out_of_iterations = 1
    line_search_failed = 2

class SolverStatus:
    iterations: int
    outcome: Outcome
    converged: bool
    residual: float

def require_memory(n_bytes: float, what: str, remedy: str, /) -> None: ...
def build_info() -> dict[str, Any]: ...
def instruction_sets() -> list[str]: ...
def use_instruction_set(name: str, /) -> None: ...
def use_scipy_blas(enabled: bool, /) -> None: ...

# Features

def weighted_quantiles(X: Table, weights: Array, levels: Array, runtime: Runtime, /) -> Array: ...
def hash_rows(X: Table, seed: int, runtime: Runtime, /) -> Array: ...
def independent_columns(matrix: Array, tol: float, runtime: Runtime, /) -> Array: ...
def weighted_gram(columns: Array, weights: Array, runtime: Runtime, /) -> Array: ...
def whitening(rows: Array, weights: Array, floor: float, runtime: Runtime, /) -> Array: ...
def bin_columns(X: Table, cuts: Array, runtime: Runtime, /) -> Array: ...
def rbf_gradients(
    rows: Array, centres: Array, gamma: float, coefficients: Array, runtime: Runtime, /
) -> Array: ...
def symmetric_power(matrix: Array, power: float, /) -> Array: ...

class KeyIndex:
    def __init__(self, keys: Array, /) -> None: ...
    def find(self, keys: Array, /) -> Array: ...

class Scaling:
    def __init__(self, offset: Array, spread: Array, soft: bool, knots: Array, mixing: Array, /) -> None: ...
    def apply(self, X: Table, runtime: Runtime, /) -> Array: ...

class Layer:
    def __init__(
        self, kind: str, scaling: Scaling, vectors: Table, biases: Array, gamma: float, /
    ) -> None: ...
    def map(self, X: Table, runtime: Runtime, /) -> Array: ...
    def scores(self, X: Table, planes: Array, runtime: Runtime, /) -> Array: ...

# Sums over rows, and ridge regression. Targets and scores are outputs by rows. Planes are nodes + 1 by
# outputs, with the unpenalised intercept last.

class HiddenRows:
    def __init__(self, X: Table, layer: Layer, single: bool, keep: bool, runtime: Runtime) -> None: ...
    @property
    def single(self) -> bool: ...  # False for an unbounded layer, and once a ridge has needed doubles
    def gram(self, weights: Array, /) -> Array: ...
    def moments(self, targets: Array, weights: Array, /) -> tuple[Array, Array]: ...
    def scores(self, planes: Array, /) -> Array: ...

class TunedRidge:
    ridge: float
    planes: Array
    held_out: Array
    error: float

def solve_ridge(gram: Array, cross: Array, penalty: Array, ridge: float, runtime: Runtime, /) -> Array: ...
def pursue_columns(X: Table, targets: Array, weights: Array, most: int, runtime: Runtime, /) -> Array: ...
def tune_ridge(
    rows: HiddenRows,
    targets: Array,
    weights: Array,
    groups: Array,
    penalty: Array,
    ridge: float,
    step: float,
    scores_rows: bool,
    runtime: Runtime,
    /,
) -> TunedRidge: ...

class SparseRidgeFit(SolverStatus):
    coef: Array  # columns by folds * outputs, fold after fold
    held_out: Array

def sparse_ridge(
    X: Table,
    targets: Array,
    weights: Array,
    folds: Array,
    ridge: float,
    start: Array,
    tol: float,
    max_iter: int,
    runtime: Runtime,
    /,
) -> SparseRidgeFit: ...

# Boosted trees. Bins are a list of blocks: rows by columns, with each column contiguous.

class Trees:
    splits: Array  # trees by depth by (column, low, span)
    values: Array  # trees by outputs by leaves
    sets: Array  # of levels, as 32 bytes each
    gains: Array  # trees by depth

_TreeArrays: TypeAlias = tuple[Array, Array, Array]  # splits, values and sets

class ColumnType(Enum):
    numbers = 0
    levels = 1
    increasing = 2
    decreasing = 3

_BoostingFold: TypeAlias = tuple[list[Array], list[ColumnType], Array, Array, Array, TreeObjective]

def tree_scores(trees: _TreeArrays, bins: list[Array], runtime: Runtime, /) -> Array: ...

class TreeOptions:
    def __init__(
        self,
        depth: int,
        rate: float,
        rate_growth: float,
        l2: float,
        gain_noise: float,
        column_share: float,
        by_gain: float,
        split_rows: int,
        leaf_rows: int,
        most_cuts: int = ...,
    ) -> None: ...

class StoppingRule:
    def __init__(self, most_trees: int, trees_per_check: int, patience: int, least_gain: float) -> None: ...

class BoostedFolds:
    folds: list[Trees]
    losses: list[float]

class TreeObjective: ...
class SquaredError(TreeObjective): ...

class BinomialLoss(TreeObjective):
    def __init__(self, floor: float = 0) -> None: ...

class TweedieLoss(TreeObjective):
    def __init__(self, power: float, /) -> None: ...

class MultinomialLoss(TreeObjective):
    def __init__(self, classes: int, floor: float = 0) -> None: ...

def boost(
    folds: list[_BoostingFold],
    options: TreeOptions,
    stopping: StoppingRule,
    seed: int,
    runtime: Runtime,
    /,
) -> BoostedFolds: ...
def refit_leaves(
    folds: list[_BoostingFold],
    trees: list[_TreeArrays],
    options: TreeOptions,
    runtime: Runtime,
    /,
) -> list[Trees]: ...

# Generated features

class Formulas:
    def __init__(self, steps: Array, constants: Array, outputs: Array, /) -> None: ...
    def arrays(self) -> tuple[Array, Array, Array]: ...
    def selected(self, outputs: Array, /) -> Formulas: ...
    def values(self, numbers: Array, codes: Array, runtime: Runtime, /) -> Array: ...
    def coarse_bins(self, numbers: Array, codes: Array, n_bins: int, runtime: Runtime, /) -> Array: ...

class DrawOptions:
    def __init__(
        self, n_arithmetic: int, three_terms: float, n_alike: int, n_groups: int, least_group: int
    ) -> None: ...

def draw_candidates(
    terms: Formulas,
    numbers: Array,
    codes: Array,
    weights: Array,
    options: DrawOptions,
    seed: int,
    runtime: Runtime,
    /,
) -> Formulas: ...
def agreements(
    X: Array, subsets: Sequence[Sequence[int]], residuals: Array, folds: Array, runtime: Runtime, /
) -> Array: ...

# Twin planes

def loss_defaults() -> dict[str, dict[str, float]]: ...
def capped_metric(f: Array, p: float, cap: float, tail: float, smoothing: float, /) -> Array: ...

class Loss:
    @overload
    def __init__(self, name: str, parameters: dict[str, float], /) -> None: ...
    @overload
    def __init__(self, function: Callable[[Array], tuple[Array, Array]], /) -> None: ...
    @property
    def is_hinge(self) -> bool: ...
    def tabulate(self, u: Array, /) -> Array: ...

class Objective:
    def __init__(
        self, loss: Loss, C: Array, fisher: Array, cap: Array, p: float, tail: float, smoothing: float, /
    ) -> None: ...

class LocalRows:
    def __init__(
        self,
        X: Table,
        layer: Layer,
        labels: Array,
        weights: Array,
        objective: Objective,
        keep: bool,
        runtime: Runtime,
        /,
    ) -> None: ...
    def class_grams(self) -> list[Array]: ...
    def evaluate(self, planes: Array, classes: Array, own_means: Array, /) -> tuple[Array, Array, Array]: ...
    def reweighting(self, planes: Array, classes: Array, own_means: Array, /) -> list[Array]: ...

class PlaneFit(SolverStatus):
    plane: Array
    history: list[float]
    capped_share: float

def fit_planes(
    rows: Any,
    objective: Objective,
    ridge: Array,
    fit_intercept: bool,
    solver: str,
    tol: float,
    max_iter: int,
    seed: int,
    runtime: Runtime,
) -> list[PlaneFit]: ...
def require_hinge_memory(n_rows: int, n_nodes: int, /) -> None: ...
def solve_box_qp(
    Z: Array, lower: Array, upper: Array, start: Array, tol: float, max_iter: int, runtime: Runtime, /
) -> tuple[Array, SolverStatus]: ...

# Kernel machines. A gamma of 0 is the linear kernel.

class SmoResult(SolverStatus):
    a: Array
    quadratic: float
    thresholds: Array

def solve_smo(
    points: Array,
    gamma: float,
    q: Array,
    lower: Array,
    upper: Array,
    groups: Array,
    start: Array,
    tol: float,
    max_iter: int,
    runtime: Runtime,
    /,
) -> SmoResult: ...
def local_density(points: Array, gamma: float, neighbours: int, runtime: Runtime, /) -> Array: ...

# Missing features

class GaussianFit(SolverStatus):
    mean: Array
    covariance: Array
    precision: Array
    history: list[float]

def fit_gaussian(
    rows: Array, weights: Array, prior_weight: float, tol: float, max_iter: int, runtime: Runtime, /
) -> GaussianFit: ...
def fill_missing(rows: Array, mean: Array, precision: Array, runtime: Runtime, /) -> Array: ...

class ConeFit(SolverStatus):
    plane: Array
    probability: Array
    separation: float

def fit_cones(
    class_grams: list[Array],
    penalty: Array,
    probabilities: Array,
    shrinkage: float,
    tol: float,
    max_iter: int,
    runtime: Runtime,
    /,
) -> list[ConeFit]: ...
def level_keys(code_columns: Array, number_columns: Array, numbers: Table, codes: Array, /) -> Array: ...

class Levels:
    def __init__(self, code_columns: Array, number_columns: Array, keys: Array, /) -> None: ...
    def find(self, numbers: Table, codes: Array, /) -> Array: ...

class Link(Enum):
    identity = 0
    logit = 1
    log = 2

class Statistic:
    def __init__(self, levels: Levels | None, table: Array, spread: Array, /) -> None: ...

class Encoding:
    def __init__(
        self,
        flagged: Array,
        one_hot: Array,
        level_counts: Array,
        common_levels: list[tuple[int, Array]],
        statistics: list[Statistic],
        n_dense_statistics: int,
        resolution: float,
        formulas: Formulas,
        /,
    ) -> None: ...

class MemberLayer:
    @staticmethod
    def kernel(
        nodes: Layer,
        planes: Array,
        squashed: bool,
        link: Link,
        weight: float,
        ceiling: float,
        floor: float,
        /,
    ) -> MemberLayer: ...
    @staticmethod
    def trees(
        trees: _TreeArrays, coded_cuts: Array, link: Link, weight: float, ceiling: float, floor: float, /
    ) -> MemberLayer: ...

class Member:
    def __init__(
        self, encoding: Encoding, layers: list[MemberLayer], scale: float, shift: float, /
    ) -> None: ...
    def estimates(
        self,
        numbers: Array,
        codes: Array,
        word_scores: Array,
        filled: Array,
        unsquashed: Array,
        for_trees: Array,
        number_bins: list[Array],
        runtime: Runtime,
        /,
    ) -> Array: ...
