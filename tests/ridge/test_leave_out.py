import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ridge_problems import Problem, runtime
from rockelm import _core


def grouping(kind, rows, seed):
    sizes = {"rows": [1], "small": [2, 3, 13], "large": [14, 30], "mixed": [1, 1, 2, 5, 13, 14, 25]}[kind]
    return np.random.default_rng(seed).permutation(np.arange(rows).repeat(np.resize(sizes, rows))[:rows])


@pytest.mark.parametrize("keep", [True, False])
def test_moments_scores_and_planes_follow_their_formulas(keep):
    problem = Problem.random(0, rows=2500, nodes=37)
    rows, weighted = problem.rows(keep=keep), problem.H.T * problem.weights
    gram, cross = rows.moments(problem.Y.T, problem.weights)
    assert_allclose(gram, np.tril(weighted @ problem.H), rtol=1e-12)
    assert_allclose(cross, weighted @ problem.Y, rtol=1e-12)
    planes = _core.solve_ridge(gram, cross, problem.penalty, 0.5, runtime())
    assert_allclose(planes, problem.refit(problem.weights, 0.5), atol=1e-8)
    assert_allclose(rows.scores(planes).T, problem.H @ planes, rtol=1e-12)


@pytest.mark.parametrize("kind", ["rows", "small", "large", "mixed"])
@pytest.mark.parametrize("seed", range(3))
def test_leaving_out_a_group_is_a_refit_without_it(kind, seed):
    problem, groups, ridge = Problem.random(seed), grouping(kind, 90, seed), 10.0**-seed
    fit = problem.tune(groups, ridge, keep=seed != 1)
    expected = np.empty_like(problem.Y)
    for group in np.unique(groups):
        inside = groups == group
        expected[inside] = problem.H[inside] @ problem.refit(problem.weights * ~inside, ridge)
    assert fit.ridge == ridge
    assert_allclose(fit.planes, problem.refit(problem.weights, ridge), atol=1e-8)
    assert_allclose(fit.held_out.T, expected, atol=1e-8)
    assert fit.error == pytest.approx(
        np.average(np.sum((problem.Y - expected) ** 2, 1), weights=problem.weights)
    )


@pytest.mark.parametrize("rows", [1, 6, 90])
def test_a_group_that_leaves_nothing_gets_the_mean_target(rows):
    problem = Problem.random(0, rows=rows)
    problem.weights += 0.1
    held_out = problem.tune(np.zeros(rows, dtype=np.int64), 1e-3, 4.0).held_out
    assert_allclose(held_out.T, np.tile(np.average(problem.Y, 0, problem.weights), (rows, 1)))


@pytest.mark.parametrize(
    ("rows", "kind"), [(300, "rows"), (6000, "rows"), (6000, "small"), (6000, "large"), (6000, "mixed")]
)
@pytest.mark.parametrize("start", [1.0, 1e4])  # a walk stays on the plateau further down
def test_the_walk_ends_near_the_best_ridge(rows, kind, start):
    problem, groups = Problem.random(1, rows=rows, outputs=1, noise=2.0), grouping(kind, rows, 0)
    errors = [problem.tune(groups, start * 8.0**power).error for power in range(-6, 7)]
    fit = problem.tune(groups, start, 8.0)
    assert fit.error <= min(errors) * 1.001
    assert_array_equal(fit.held_out, problem.tune(groups, fit.ridge).held_out)


@pytest.mark.parametrize("single", [False, True])
def test_threads_and_keeping_change_no_bit(single):
    problem, groups = Problem.random(2, rows=5000, nodes=20), grouping("mixed", 5000, 0)
    first = problem.tune(groups, 1.0, 4.0, threads=1, single=single)
    second = problem.tune(groups, 1.0, 4.0, threads=3, single=single, keep=False)
    assert_array_equal(first.planes, second.planes)
    assert_array_equal(first.held_out, second.held_out)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"targets": np.ones((1, 5))}, "needs its targets"),
        ({"targets": np.full((1, 90), np.nan)}, "finite"),
        ({"weights": -np.ones(90)}, "not negative"),
        ({"weights": np.zeros(90)}, "positive weight"),
        ({"groups": np.arange(5)}, "needs a group"),
        ({"groups": np.arange(90) - 1}, "numbered from 0"),
        ({"penalty": np.eye(3)}, "number of nodes"),
        ({"ridge": -1.0}, "ridge"),
    ],
)
def test_mismatched_arguments_are_refused(change, message):
    problem = Problem.random(0)
    arguments = {"targets": problem.Y.T, "weights": problem.weights, "groups": np.arange(90)}
    arguments |= {"penalty": problem.penalty, "ridge": 1.0} | change
    with pytest.raises(ValueError, match=message):
        _core.tune_ridge(problem.rows(), *arguments.values(), 1.0, True, runtime())
