"""Each hot loop of the core on its own."""

import numpy as np
import osqp
from rockelm._tuning.judges import Judges
from scipy import sparse

from rockelm import HiddenLayer, SoftScaler, _core
from rockelm._common.runtime import runtime
from rockelm._common.validation import label_rows
from rockelm._layers.kinds import penalty_of
from rockelm._twin.objective import Objective
from rockelm._twin.sources import TableSource

from .data import clusters


class Kernel:
    """Subclasses say what `run` does, and get its time and its process's peak memory."""

    def setup(self, *_: object) -> None:
        raise NotImplementedError  # asv skips a benchmark that raises this

    def run(self) -> object:
        raise NotImplementedError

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


class Gram(Kernel):
    def setup(self) -> None:
        X, y, *_ = clusters(20_000)
        self.data, self.nodes = label_rows(X, y, None), HiddenLayer(random_state=0).fit(X)._nodes_
        self.rows = TableSource(self.data).rows(self.nodes, Objective(), runtime())

    def run(self) -> object:
        return self.rows.class_grams()


class LeaveOneOut(Gram):
    def run(self) -> object:
        return Judges.of(self.data).fit(self.rows, self.nodes, penalty_of(self.nodes), 0.3, 4, runtime())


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
