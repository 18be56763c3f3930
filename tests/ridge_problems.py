"""Random regressions on a hidden layer, and their solutions by NumPy's least squares."""

from dataclasses import dataclass

import numpy as np

from rockelm import _core
from rockelm._layers.nodes import Nodes
from rockelm._table.scaling import Scaling


def runtime(threads=2, memory=1e9):
    return _core.Runtime(threads, memory, None)


@dataclass
class Problem:
    X: np.ndarray
    Y: np.ndarray
    weights: np.ndarray
    nodes: Nodes

    @classmethod
    def random(cls, seed, rows=90, nodes=12, outputs=3, columns=4, gamma=0.3, noise=0.3):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(rows, columns))
        Y = 5 + np.sin(X @ rng.normal(size=(columns, outputs))) + noise * rng.normal(size=(rows, outputs))
        weights = rng.exponential(size=rows) * (rng.random(rows) > 0.1)
        centres = rng.normal(size=(nodes, columns))
        return cls(X, Y, weights, Nodes("rbf", Scaling.identity(columns), centres, gamma=gamma))

    def __post_init__(self):
        self.H = np.column_stack([self.nodes.map(self.X), np.ones(len(self.X))])
        self.penalty = self.nodes.penalty()

    def rows(self, single=False, keep=True, threads=2):
        return _core.HiddenRows(self.X, self.nodes.compiled, single, keep, runtime(threads))

    def tune(self, groups, ridge, step=1.0, threads=2, rows=None, scores_rows=True, **options):
        rows = rows or self.rows(threads=threads, **options)
        return _core.tune_ridge(
            rows, self.Y.T, self.weights, groups, self.penalty, ridge, step, scores_rows, runtime(threads)
        )

    def refit(self, weights, ridge):
        values, vectors = np.linalg.eigh(self.penalty)
        prior = np.pad(np.sqrt(ridge * np.maximum(values, 0))[:, None] * vectors.T, [(0, 0), (0, 1)])
        roots = np.sqrt(weights)[:, None]
        targets = np.pad(roots * self.Y, [(0, len(prior)), (0, 0)])
        return np.linalg.lstsq(np.vstack([roots * self.H, prior]), targets, rcond=None)[0]
