"""Each hot loop of the core on its own."""

from abc import ABC, abstractmethod

import numpy as np
import osqp
from scipy import sparse

from rockelm import HiddenLayer, SoftScaler, _core
from rockelm._common.runtime import runtime
from rockelm._fit.plan import CLASS_TREES
from rockelm._table.formulas import Formulas
from rockelm._table.scaling import Scaling

from .data import clusters


class Kernel(ABC):
    """Subclasses say what `run` does, and get its time and its process's peak memory."""

    @abstractmethod
    def run(self) -> object: ...

    def time_run(self, *_: object) -> None:
        self.run()

    def peakmem_run(self, *_: object) -> None:
        self.run()


class Scale(Kernel):
    def setup(self) -> None:
        self.X = clusters(100_000)[0]

    def run(self) -> object:
        return SoftScaler().fit_transform(self.X)


class Map(Kernel):
    params, param_names = ["rbf", "laplace", "sigmoid", "relu", "tanh", "linear"], ["hidden"]

    def setup(self, hidden: str) -> None:
        self.X = clusters(20_000)[0]
        self.layer = HiddenLayer(hidden=hidden, random_state=0).fit(self.X)

    def run(self) -> object:
        return self.layer.transform(self.X)


class OnHiddenRows(Kernel):
    """20,000 rows and 400 RBF nodes, in double and in single precision."""

    params, param_names = [False, True], ["single"]

    def prepare(self, single: bool, outputs: int = 1) -> None:
        self.X, y, *_ = clusters(20_000)
        nodes = HiddenLayer(n_hidden=400, random_state=0).fit(self.X)._nodes_
        self.layer, self.penalty, self.single = nodes.compiled, nodes.penalty().T, single
        self.rows = _core.HiddenRows(self.X, self.layer, single, True, runtime())
        self.targets = (y[:, None] + np.random.default_rng(0).normal(size=(len(y), outputs))).T
        self.weights = np.ones(len(y))


class MapRows(OnHiddenRows):
    def setup(self, single: bool) -> None:
        self.prepare(single)

    def run(self) -> object:
        return _core.HiddenRows(self.X, self.layer, self.single, True, runtime())


class Scores(MapRows):
    def run(self) -> object:
        return self.rows.scores(np.ones((len(self.penalty) + 1, 1)))


class Moments(OnHiddenRows):
    params, param_names = ([False, True], [1, 50]), ["single", "outputs"]

    def setup(self, single: bool, outputs: int) -> None:
        self.prepare(single, outputs)

    def run(self) -> object:
        return self.rows.moments(self.targets, self.weights)


class SolveRidge(OnHiddenRows):
    params, param_names = [1, 50], ["outputs"]

    def setup(self, outputs: int) -> None:
        self.prepare(False, outputs)
        self.moments = self.rows.moments(self.targets, self.weights)

    def run(self) -> object:
        return _core.solve_ridge(*self.moments, self.penalty, 1.0, runtime())


class TuneRidge(OnHiddenRows):
    params, param_names = ([False, True], [1, 10, 4000]), ["single", "group_size"]

    def setup(self, single: bool, group_size: int) -> None:
        self.prepare(single)
        self.groups = np.arange(len(self.X)) // group_size

    def run(self) -> object:
        data = self.targets, self.weights, self.groups
        return _core.tune_ridge(self.rows, *data, self.penalty, 1.0, 4.0, True, runtime())


class IndependentColumns(Kernel):
    def setup(self) -> None:
        self.kernel = HiddenLayer(n_hidden=2000, random_state=0).fit(clusters(4000)[0])._nodes_.penalty().T

    def run(self) -> object:
        return _core.independent_columns(self.kernel, 1e-8, runtime())


class SparseRidge(Kernel):
    """Eight folds of 50,000 rows, with 20 of 30,000 levels each, some far more common than others."""

    def setup(self) -> None:
        rng, rows = np.random.default_rng(0), 50_000
        levels = rng.zipf(1.3, size=(rows, 20)) % 1500 + 1500 * np.arange(20)
        entries = np.ones(levels.size), levels.ravel(), 20 * np.arange(rows + 1)
        self.X = sparse.csr_array(entries, shape=(rows, 30_000))
        self.data = rng.normal(size=(1, rows)), np.ones(rows), np.arange(rows) % 8

    def run(self) -> object:
        return _core.sparse_ridge(self.X, *self.data, 10.0, np.empty((0, 0)), 1e-3, 200, runtime())


class RbfGradients(Kernel):
    def setup(self) -> None:
        X = SoftScaler().fit_transform(clusters(1250)[0])
        self.rows, self.centres = X[:1000].T, X[1000:].T

    def run(self) -> object:
        return _core.rbf_gradients(self.rows, self.centres, 0.03, np.ones((1000, 250)).T, runtime())


class Bin(Kernel):
    def setup(self) -> None:
        self.X, self.y, *_ = clusters(100_000)
        self.cuts = np.asfortranarray(np.quantile(self.X, np.linspace(0.01, 0.99, 200), axis=0))

    def run(self) -> object:
        return _core.bin_columns(self.X, self.cuts, runtime())


class Grow(Bin):
    """Fifty trees on each of four folds."""

    params, param_names = [0, 2, 10], ["classes"]

    def setup(self, classes: int = 2) -> None:
        super().setup()
        self.bins, rows = _core.bin_columns(self.X, self.cuts, runtime()), np.arange(len(self.y))
        targets = (self.y + 2 * (self.bins[:, 0] // 41)) % classes if classes else self.y
        arrays = targets.astype(np.float32), np.ones(len(rows), np.float32)
        objectives = {0: _core.SquaredError(), 2: _core.BinomialLoss(), 10: _core.MultinomialLoss(10)}
        columns = [self.bins], [_core.ColumnType.numbers] * self.X.shape[1]
        self.folds = [(*columns, *arrays, rows % 4 == k, objectives[classes]) for k in range(4)]

    def run(self) -> _core.BoostedFolds:
        options = CLASS_TREES.options(len(self.y))
        stopping = _core.StoppingRule(most_trees=50, trees_per_check=10, patience=5, least_gain=0)
        return _core.boost(self.folds, options, stopping, 0, runtime())


class TreeScores(Grow):
    def setup(self, classes: int = 2) -> None:
        super().setup(classes)
        trees = super().run().folds[0]
        self.trees = trees.splits, trees.values, trees.sets

    def run(self) -> object:
        return _core.tree_scores(self.trees, [self.bins], runtime())


class Candidates(Kernel):
    """Three hundred formulas: drawn, computed and binned."""

    def setup(self) -> None:
        self.X = clusters(15_000)[0]
        self.operands = self.X, np.empty((15_000, 0), np.int32)
        self.terms = Formulas.none().with_numbers(np.arange(self.X.shape[1])).compiled

    def run(self) -> object:
        options = _core.DrawOptions(300, 0.3, 30, 0, 5)
        drawn = _core.draw_candidates(self.terms, *self.operands, np.ones(15_000), options, 0, runtime())
        return drawn.coarse_bins(*self.operands, 32, runtime())


class GrowOnLevels(Grow):
    """The same, with sets of levels in every column."""

    def setup(self, classes: int = 2) -> None:
        super().setup(classes)
        self.folds = [
            (bins, [_core.ColumnType.levels] * len(orders), *rest) for bins, orders, *rest in self.folds
        ]


class Agreements(Kernel):
    """A hundred crosses of three columns."""

    def setup(self) -> None:
        rng = np.random.default_rng(0)
        self.table, self.subsets = (
            rng.integers(30, size=(15_000, 20)),
            rng.integers(20, size=(100, 3)).tolist(),
        )
        self.rows = rng.normal(size=(1, 15_000)), np.arange(15_000) % 8

    def run(self) -> object:
        return _core.agreements(self.table, self.subsets, *self.rows, runtime())


class Pursuit(Kernel):
    def setup(self) -> None:
        self.X = np.random.default_rng(0).normal(size=(1000, 5000))

    def run(self) -> object:
        return _core.pursue_columns(self.X, self.X[:, :20].sum(axis=1)[None], np.ones(1000), 50, runtime())


class FillMissing(Kernel):
    def setup(self) -> None:
        X = SoftScaler().fit_transform(clusters(100_000)[0])
        self.mean, self.precision = X.mean(axis=0), np.linalg.inv(np.cov(X.T))
        self.X = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)

    def run(self) -> object:
        return _core.fill_missing(self.X.T, self.mean, self.precision, runtime())


class Ranks(Kernel):
    def setup(self) -> None:
        self.X = clusters(100_000)[0]
        self.X[:, ::2] = self.X[:, ::2] > 1  # as one-hot columns, whose knots are nearly all ties
        columns = self.X.shape[1]
        self.scaling = Scaling(np.zeros(columns), np.ones(columns), knots=np.sort(self.X[:256], axis=0))

    def run(self) -> object:
        return self.scaling.apply(self.X)


class Density(Kernel):
    def setup(self) -> None:
        self.points = SoftScaler().fit_transform(clusters(10_000)[0]).T

    def run(self) -> object:
        return _core.local_density(self.points, 0.02, 8, runtime())


class BoxQp(Kernel):
    """The dual of one TELM plane with 2,000 variables. OSQP gets the dense matrix, as in the papers."""

    params, param_names, repeat, rounds, timeout = ["rockelm", "OSQP"], ["solver"], 3, 1, 600

    def setup(self, solver: str) -> None:
        X, y, *_ = clusters(6000)
        H = HiddenLayer(n_hidden=199, random_state=0).fit_transform(X)
        own, other = (np.column_stack([H, np.ones(len(H))])[y == label][:2000] for label in (0, 1))
        factor = np.linalg.cholesky(own.T @ own + np.eye(200))
        self.Z, self.solver = np.asfortranarray(np.linalg.solve(factor, other.T)), solver
        self.lower, self.upper = np.zeros(len(other)), np.full(len(other), 0.5)
        if solver == "OSQP":
            self.P = sparse.csc_matrix(np.triu(self.Z.T @ self.Z))

    def run(self) -> np.ndarray:
        if self.solver == "rockelm":
            return _core.solve_box_qp(self.Z, self.lower, self.upper, self.lower, 1e-6, 100_000, runtime())[0]
        size, solver = len(self.lower), osqp.OSQP()
        box = sparse.csc_matrix(sparse.eye(size)), self.lower, self.upper
        solver.setup(self.P, -np.ones(size), *box, eps_abs=1e-6, eps_rel=1e-6, verbose=False)
        return solver.solve(raise_error=True).x

    def track_objective(self, _: str) -> float:
        a = self.run()
        return float(np.sum((self.Z @ a) ** 2) / 2 - a.sum())
