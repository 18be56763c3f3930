import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from oracles import LOSSES, numerical_gradient
from ridge_problems import Problem, runtime
from rockelm import _core

PARAMETERS = {"sf": {"r": 1.0}, "capped_l1": {"loss_cap": 2.0, "smoothing": 0.3}, "squared": {}}


class Spoiled:
    """A regression with a tenth of its targets moved by `size`, and a fit to the others to start from."""

    def __init__(self, seed, size, loss="sf", rows=300):
        self.problem, self.loss, rng = (
            Problem.random(seed, rows=rows, outputs=1),
            loss,
            np.random.default_rng(seed),
        )
        self.wrong, self.widths = rng.random(rows) < 0.1, rng.uniform(0.5, 2, rows)
        self.targets = self.problem.Y[:, 0] + size * self.wrong
        self.start = self.problem.refit(self.problem.weights * ~self.wrong, 30.0)[:, 0]

    def residuals(self, plane):
        return (self.targets - self.problem.H @ plane) / self.widths

    def objective(self, plane):
        losses = LOSSES[self.loss](self.residuals(plane), **PARAMETERS[self.loss])
        prior = 0.1 * plane[:-1] @ self.problem.penalty @ plane[:-1]
        return (self.problem.weights * self.widths**2 @ losses + prior) / 2

    def fit(self, tol=0.0, max_iter=500, loss=None, **options):
        problem, loss = self.problem, loss or _core.Loss(self.loss, PARAMETERS[self.loss])
        data = self.targets, problem.weights, self.widths
        return _core.reweight(
            problem.rows(**options), *data, loss, 0.1 * problem.penalty, self.start, tol, max_iter, runtime()
        )


@pytest.mark.parametrize(("loss", "size"), [("sf", 5), ("sf", 1e30), ("capped_l1", 1e30), ("squared", 5)])
@pytest.mark.parametrize("seed", range(3))
def test_it_ends_where_the_gradient_vanishes(loss, size, seed):
    spoiled = Spoiled(seed, size, loss)
    fit = spoiled.fit()
    assert fit.converged
    assert np.abs(numerical_gradient(spoiled.objective, spoiled.start)).max() > 0.1
    assert_allclose(numerical_gradient(spoiled.objective, fit.plane), 0, atol=1e-5)


def test_every_step_lowers_the_stated_objective():
    spoiled = Spoiled(0, 5)
    fits = [spoiled.fit(max_iter=steps) for steps in range(5)]
    values = [spoiled.objective(fit.plane) for fit in fits]
    assert np.all(np.diff(values) < 0)
    assert_allclose(fits[-1].history, values, rtol=1e-12)
    assert {fit.outcome for fit in fits} == {_core.Outcome.out_of_iterations}


def test_factors_are_the_weights_of_an_equal_ridge_regression():
    spoiled = Spoiled(1, 5)
    fit, problem = spoiled.fit(), spoiled.problem
    assert_allclose(fit.factors, 1 / (1 + spoiled.residuals(fit.plane) ** 2) ** 2, rtol=1e-9)
    problem.Y = spoiled.targets[:, None]
    assert_allclose(fit.plane, problem.refit(problem.weights * fit.factors, 0.1)[:, 0], atol=1e-5)


@pytest.mark.parametrize("size", [1e30, 1e300])
@pytest.mark.parametrize("single", [False, True])
def test_absurd_targets_count_as_absent_rows(size, single):
    spoiled, clean = Spoiled(2, size), Spoiled(2, 0)
    clean.problem.weights[clean.wrong] = 0
    assert_allclose(spoiled.fit(single=single).plane, clean.fit().plane, atol=1e-4)


def test_threads_and_keeping_change_no_bit():
    spoiled = Spoiled(0, 5, rows=20_000)
    assert_array_equal(spoiled.fit(1e-6, threads=1).plane, spoiled.fit(1e-6, threads=3, keep=False).plane)


def test_a_slope_that_the_loss_lacks_fails_the_line_search():
    fit = Spoiled(0, 5).fit(loss=_core.Loss(lambda u: (u * u, 2 * u + 9)))
    assert fit.outcome == _core.Outcome.line_search_failed
    assert not fit.converged


def test_widths_must_be_positive():
    spoiled = Spoiled(0, 5)
    spoiled.widths[3] = 0
    with pytest.raises(ValueError, match="positive width"):
        spoiled.fit()
