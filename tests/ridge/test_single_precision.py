"""Single precision against double, on each instruction set."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ridge_problems import Problem, runtime
from rockelm import _core
from rockelm._layers.nodes import Nodes
from rockelm._table.scaling import Scaling

pytestmark = pytest.mark.usefixtures("instruction_set")

RNG = np.random.default_rng(0)
X, CENTRES = RNG.normal(size=(203, 6)), RNG.normal(size=(37, 6))


def nodes_in_single(nodes, table):
    rows = _core.HiddenRows(table, nodes.compiled, True, False, runtime())
    return rows.scores(np.eye(len(nodes) + 1)).T[:, :-1]


@pytest.mark.parametrize("kind", ["rbf", "laplace", "tanh", "relu"])
@pytest.mark.parametrize(("gamma", "offset"), [(0.1, 0), (0.1, 1e9), (1e-6, 0), (1.0, 0), (300.0, 0)])
def test_nodes_agree_at_any_width_and_offset(kind, gamma, offset):
    nodes = Nodes(kind, Scaling.identity(6), CENTRES + offset, gamma=gamma)
    table = np.vstack([X, CENTRES + 0.01, np.full(6, 1e100), 1e300 * X[0], 1e19 * X[1]]) + offset
    assert_allclose(nodes_in_single(nodes, table), nodes.map(table), atol=5e-6, equal_nan=False)


def test_the_exponential_is_accurate_over_its_range():
    x = np.arange(0, 30, 1 / 128)[:, None]
    values = nodes_in_single(Nodes("laplace", Scaling.identity(1), np.zeros((1, 1))), x)
    assert_array_equal(values, values.astype(np.float32))
    assert_allclose(values, np.exp(-x), rtol=2e-7)


@pytest.mark.parametrize("kind", ["rbf", "laplace"])
def test_a_rows_nodes_do_not_depend_on_the_other_rows(kind):
    nodes = Nodes(kind, Scaling.identity(6), CENTRES, gamma=0.1)
    together = nodes_in_single(nodes, np.vstack([X, np.full(6, 1e200)]))
    assert_array_equal(together[:-1], [nodes_in_single(nodes, row[None])[0] for row in X])


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("nodes", [1, 16, 47, 113])
def test_moments_follow_their_formulas_at_any_size(nodes, single):
    problem = Problem.random(0, rows=700, nodes=nodes)
    gram, cross = problem.rows(single).moments(problem.Y.T, problem.weights)
    weighted, tolerance = problem.H.T * problem.weights, 1e-5 if single else 1e-12
    assert_allclose(gram, np.tril(weighted @ problem.H), rtol=tolerance, atol=tolerance)
    assert_allclose(cross, weighted @ problem.Y, rtol=tolerance)


@pytest.mark.parametrize("gamma", [1e-7, 0.003, 0.3])
def test_rounding_never_takes_from_the_gram_matrix(gamma):
    problem = Problem.random(0, rows=1500, nodes=80, gamma=gamma)
    gram, _ = problem.rows(single=True).moments(problem.Y.T, problem.weights)
    H = np.column_stack([nodes_in_single(problem.nodes, problem.X), np.ones(1500)])
    excess = (gram - (H.T * problem.weights) @ H)[:-1, :-1]
    assert np.linalg.eigvalsh(excess, UPLO="L").min() > 0


@pytest.mark.parametrize("group_size", [1, 7, 300])
@pytest.mark.parametrize("scale", [1.0, 1e-80, 1e80])
def test_an_ordinary_fit_stays_in_single_precision_and_agrees(group_size, scale):
    problem, groups = (
        Problem.random(1, rows=1500, nodes=70, columns=8, gamma=0.1),
        np.arange(1500) // group_size,
    )
    problem = replace(problem, weights=scale * problem.weights, Y=problem.Y + 1e6)
    rows = problem.rows(single=True)
    fit, exact = problem.tune(groups, 0.3 * scale, rows=rows), problem.tune(groups, 0.3 * scale)
    assert rows.single
    assert_allclose(fit.held_out - 1e6, exact.held_out - 1e6, atol=5e-3)
    assert_allclose(rows.scores(fit.planes).T - 1e6, problem.H @ exact.planes - 1e6, atol=5e-3)
    assert fit.error == pytest.approx(exact.error, rel=1e-4)


@pytest.mark.parametrize(
    ("gamma", "ridge"), [(1e-7, 1e-4), (1e-7, 1), (0.003, 1e-4), (0.05, 1e-4), (0.05, 1)]
)
@pytest.mark.parametrize("noise", [0.01, 1.0])
def test_badly_conditioned_layers_lose_no_accuracy(gamma, noise, ridge):
    problem, groups = (
        Problem.random(2, rows=3200, nodes=60, outputs=1, gamma=gamma, noise=noise),
        np.arange(3200),
    )
    fit, exact = problem.tune(groups, ridge, 4.0, single=True), problem.tune(groups, ridge, 4.0)
    assert fit.error == pytest.approx(exact.error, rel=0.01)


def test_a_ridge_below_the_rounding_turns_the_rows_to_double_precision():
    problem, groups = Problem.random(2, rows=1000, nodes=60, gamma=0.01, noise=0.01), np.arange(1000)
    rows = problem.rows(single=True)
    assert_array_equal(problem.tune(groups, 1e-6, rows=rows).planes, problem.tune(groups, 1e-6).planes)
    assert not rows.single
