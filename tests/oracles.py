"""Independent solvers and formulas to test against."""

import numpy as np
import osqp
from scipy import sparse


def solve_qp(P, q, A, lower, upper):
    """Return OSQP's minimiser and minimum of x'Px/2 + q'x subject to lower <= Ax <= upper."""
    solver = osqp.OSQP()
    settings = {"eps_abs": 1e-10, "eps_rel": 1e-10, "max_iter": 400_000, "verbose": False}
    solver.setup(sparse.csc_matrix(np.triu(P)), q, sparse.csc_matrix(A), lower, upper, **settings)
    result = solver.solve(raise_error=True)
    return result.x, result.info.obj_val


def numerical_gradient(function, point, step=1e-6):
    return np.array(
        [(function(point + d) - function(point - d)) / (2 * step) for d in step * np.eye(len(point))]
    )


LOSSES = {
    "squared": lambda u: u**2,
    "sf": lambda u, r=0.5: u**2 / (r * u**2 + 1),
    "capped_l1": lambda u, loss_cap=1, smoothing=0.05: (
        2 * np.minimum(np.hypot(u, smoothing) - smoothing, loss_cap)
    ),
    "welsch": lambda u, sigma=1: sigma**2 * (1 - np.exp(-(np.maximum(u, 0) ** 2) / (2 * sigma**2))),
    "hinge": lambda u: 2 * np.maximum(u, 0),
    "capped_hinge": lambda u, loss_cap=1: 2 * np.clip(u, 0, loss_cap),
}


def capped_metric(f, p, cap, tail, smoothing):
    """Return M(f) and dM/d(f^2)."""
    shifted = np.minimum(f**2 + smoothing**2, (cap + smoothing**p) ** (2 / p))
    beyond, slope = f**2 + smoothing**2 - shifted, p / 2 * shifted ** (p / 2 - 1)
    return shifted ** (p / 2) - smoothing**p + tail * slope * beyond, slope * np.where(beyond > 0, tail, 1)


class TwinObjective:
    """J for one class of a fitted TwinELM, written from the formula."""

    def __init__(self, model, X, y, weights, label):
        layer, self.model, own = model.hidden_layer_, model, y == label
        H = np.column_stack([layer.transform(X), np.ones(len(X))])
        self.A, self.B, self.s_A, self.s_B = H[own], H[~own], weights[own], weights[~own]
        self.plane = np.append(model.coef_[label], model.intercept_[label])
        c = layer.components_
        R = (
            np.exp(-layer.gamma_ * np.sum((c[:, None] - c) ** 2, -1))
            if layer.hidden == "rbf"
            else np.eye(layer.n_hidden_)
        )
        centred = self.A - np.average(self.A, 0, self.s_A)
        self.regulariser = model.ridge * np.pad(R, (0, 1)) + model.fisher * (centred.T * self.s_A) @ centred

    def metric(self, plane):
        model = self.model
        return capped_metric(self.A @ plane, model.p, model.cap, model.tail, model.smoothing)

    def __call__(self, plane):
        loss = LOSSES[self.model.loss](1 + self.B @ plane, **(self.model.loss_params or {}))
        return (
            self.s_A @ self.metric(plane)[0]
            + self.model.C * self.s_B @ loss
            + plane @ self.regulariser @ plane
        ) / 2


def assert_descends(model, X, y, weights):
    """Assert that J, recomputed from the planes of ever longer fits, never rises and ends each history."""
    runs = []
    for max_iter in (1, 2, 3, 30):
        histories = model.set_params(max_iter=max_iter).fit(X, y, weights).objective_history_
        objectives = [TwinObjective(model, X, y, weights, label) for label in range(len(histories))]
        values = [J(J.plane) for J in objectives]
        np.testing.assert_allclose([history[-1] for history in histories], values, rtol=1e-8)
        runs.append(zip(values, histories, strict=True))
    for plane in zip(*runs, strict=True):
        # max_iter also cuts short a hinge model's dual solves, and such a fit leaves the longer one's path.
        path = [value for value, history in plane if np.array_equal(history, plane[-1][1][: len(history)])]
        assert len(path) > 1 or "hinge" in model.loss
        assert np.all(np.diff(path) <= 1e-10 * path[0])
