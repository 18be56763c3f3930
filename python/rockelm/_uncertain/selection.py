"""Weights for learners, by difference-of-convex steps (DCA) that are each a quadratic program.

With ``G`` +1 where a learner is right on a row and -1 elsewhere, the residuals are ``u = 1 - Gw``.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from .._common.types import Array
from .._core import Outcome
from .quadratic_program import solve_qp

_HUBER_KNEE = 0.5


@dataclass(frozen=True)
class Costs:
    """Slopes on each weight and on the residuals above and below zero; `rounded` makes that Huber's loss."""

    weights: Array | float
    above: Array | float
    below: Array | float
    rounded: bool = False


@dataclass(frozen=True)
class Selection:
    weights: Array
    history: list[float]
    outcome: Outcome
    residual: float
    unsolved: set[str]  # OSQP's reasons for any steps that it did not finish


class SelectionProblem:
    def __init__(self, right: Array, sparsity: float, steepness: float, ridge: float) -> None:
        patterns, counts = np.unique(right, axis=0, return_counts=True)  # equal rows are one constraint
        self.G, self.shares = np.where(patterns, 1.0, -1.0), counts / len(right)
        self.sparsity, self.steepness, self.ridge = sparsity, steepness, ridge

    def select(self, method: str, tol: float, max_iter: int) -> Selection:
        if method == "sparse":
            return self._descend(self._sparse, self._sparse_costs, np.zeros(self.G.shape[1]), tol, max_iter)
        w, unsolved = self._minimise(Costs(self.sparsity, _HUBER_KNEE, _HUBER_KNEE, rounded=True))
        if method == "huber":
            return Selection(w, [self._huber(w)], Outcome.converged, 0, unsolved)
        selection = self._descend(self._bounded, self._bounded_costs, w, tol, max_iter)
        return replace(selection, unsolved=selection.unsolved | unsolved)

    def _residuals(self, w: Array) -> Array:
        return np.asarray(1 - np.einsum("it,t->i", self.G, w))

    def _total(self, w: Array, losses: Array, sizes: Array) -> float:
        return float(
            np.sum(self.shares * losses) + self.sparsity * sizes.sum() + self.ridge / 2 * np.sum(w**2)
        )

    def _eta(self, x: Array) -> Array:
        return np.asarray(-np.expm1(-self.steepness * np.abs(x)))

    def _eta_slope(self, x: Array) -> Array:
        return self.steepness * (1 - self._eta(x))

    def _huber(self, w: Array) -> float:
        size = np.abs(self._residuals(w))
        inside = np.minimum(size, _HUBER_KNEE)
        return self._total(w, inside * (size - inside / 2), w)

    def _bounded(self, w: Array) -> float:
        return self._total(w, self._eta(self._residuals(w)), w)

    def _bounded_costs(self, w: Array) -> Costs:
        slopes = self._eta_slope(self._residuals(w))
        return Costs(self.sparsity, slopes, slopes)

    def _sparse(self, w: Array) -> float:
        return self._total(w, np.maximum(self._residuals(w), 0), self._eta(w))

    def _sparse_costs(self, w: Array) -> Costs:
        return Costs(self.sparsity * self._eta_slope(w), 1, 0)

    def _descend(
        self,
        objective: Callable[[Array], float],
        tangent: Callable[[Array], Costs],
        w: Array,
        tol: float,
        max_iter: int,
    ) -> Selection:
        history, gain = [objective(w)], np.inf
        unsolved: set[str] = set()
        while gain > tol and len(history) <= max_iter:
            step, reasons = self._minimise(tangent(w))
            unsolved |= reasons
            gain = 1 - objective(step) / max(history[-1], 1e-300)
            if gain > 0:  # an exact step cannot rise, so a rise is the QP's tolerance
                w = step
                history.append(objective(w))
        outcome = Outcome.converged if gain <= tol else Outcome.out_of_iterations
        return Selection(w, history, outcome, gain, unsolved)

    def _minimise(self, costs: Costs) -> tuple[Array, set[str]]:
        """Solve one step through its dual, which has one multiplier per row and few constraints.

        With ``m`` in ``[-below, above]`` times each row's share, ``w = max(G'm - costs, 0) / ridge``. So it
        minimises ``ridge/2 |w|^2 - sum m``, plus ``sum m^2 / (2 share)`` if rounded, over
        ``ridge w >= G'm - costs``. The variables are ``w`` and ``m / share``.
        """
        n_rows, n_learners = self.G.shape
        curvature = np.r_[np.full(n_learners, self.ridge), self.shares * costs.rounded]
        constraints = sparse.bmat(
            [[self.ridge * sparse.eye(n_learners), -self.G.T * self.shares], [None, sparse.eye(n_rows)]],
            "csc",
        )
        lower = -np.r_[np.broadcast_to(costs.weights, n_learners), np.broadcast_to(costs.below, n_rows)]
        upper = np.r_[np.full(n_learners, np.inf), np.broadcast_to(costs.above, n_rows)]
        linear = np.r_[np.zeros(n_learners), -self.shares]
        x, unsolved = solve_qp(sparse.diags(curvature, format="csc"), linear, constraints, lower, upper)
        w = x[:n_learners]
        return np.where(w > 1e-5, w, 0), unsolved
