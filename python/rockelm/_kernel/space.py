"""Training rows in a kernel's space, and the quadratic program that every kernel machine solves there."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from .. import _core
from .._common.base import warn_unconverged
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._layers.nodes import WIDTH_CENTRES, Nodes, choose_rows, typical_gamma
from .._table.scaling import Scaling, fit_scaling, quantiles


@dataclass
class KernelSpace:
    estimator: Any
    runtime: _core.Runtime
    scaling: Scaling
    points: Array
    gamma: float  # 0 for the linear kernel
    unit: float  # about the squared distance between two points
    solved: list[_core.SmoResult] = field(default_factory=list)

    @classmethod
    def of(cls, estimator: Any, data: TrainingSet, runtime: _core.Runtime) -> Self:
        sample = data.sample(seed=0)
        scaling = fit_scaling(estimator.scale, sample.X, sample.weights)
        if estimator.scale is None:  # no model depends on the origin, and inner products prefer this one
            scaling = Scaling(quantiles(sample.X, sample.weights, [0.5])[0], scaling.spread)
        linear, gamma = estimator.kernel == "linear", estimator.gamma
        if linear or gamma == "scale":
            gamma = typical_gamma("rbf", scaling.apply(sample.X[choose_rows(sample, WIDTH_CENTRES, seed=0)]))
        points = scaling.apply(data.X)
        return cls(estimator, runtime, scaling, points, *((0.0, 1 / gamma) if linear else (gamma, 1.0)))

    def diagonal(self, rows: Array) -> Array:
        return np.ones(len(rows)) if self.gamma else np.sum(self.points[rows] ** 2, axis=1)

    def solve(
        self, rows: Array, q: Array, lower: Array, upper: Array, groups: Array, start: Array, unit: float = 1
    ) -> _core.SmoResult:
        """Minimise ``a'Ka / 2 + q'a`` over a box, keeping each group's sum. `unit` is that of ``q``."""
        limits = unit * self.estimator.tol, self.estimator.max_iter
        result = _core.solve_smo(
            self.points[rows].T, self.gamma, q, lower, upper, groups, start, *limits, self.runtime
        )
        self.solved.append(result)
        return result

    def record(self, coefficients: Array) -> None:
        """Give the estimator the attributes that all share, from one coefficient per function and row."""
        model = self.estimator
        model.support_ = np.flatnonzero(coefficients.any(axis=0))
        model.dual_coef_ = coefficients[:, model.support_]
        model.gamma_ = self.gamma
        model.n_iter_ = max(1, *(result.iterations for result in self.solved))
        warn_unconverged(model, self.solved)

    def rbf_nodes(self) -> Nodes:
        return Nodes("rbf", self.scaling, self.points[self.estimator.support_], gamma=self.gamma)

    def combinations(self) -> Array:
        """Return each function's sum of coefficient times point, for the linear kernel."""
        return np.einsum("ks,sj->kj", self.estimator.dual_coef_, self.points[self.estimator.support_])
