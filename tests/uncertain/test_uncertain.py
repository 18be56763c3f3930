import clarabel
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import huber
from sklearn.exceptions import ConvergenceWarning

from oracles import solve_qp
from rockelm import SelectiveEnsemble, UncertainELM, _core
from rockelm._common.runtime import runtime
from rockelm._uncertain import quadratic_program
from rockelm._uncertain.selection import SelectionProblem
from samples import blobs, with_missing

METHODS = ["huber", "bounded", "sparse"]


def cones(model, X, y):
    """Return the plane and each class's (sign, mean, root of kappa^2 covariance), over whitened nodes."""
    layer = model.hidden_layer_
    root = np.linalg.cholesky(layer._nodes_.penalty())
    H = np.linalg.solve(root, layer.transform(X).T).T
    floor = model.shrinkage * H.var(axis=0).mean() * np.eye(H.shape[1])
    sides = [
        (
            2 * k - 1,
            H[y == k].mean(0),
            np.linalg.cholesky(p / (1 - p) * (np.cov(H[y == k].T, bias=True) + floor)).T,
        )
        for k, p in enumerate(model.probability_)
    ]
    return np.append(root.T @ model.coef_[0], model.intercept_), sides


def solve_cones(sides):
    size = len(sides[0][1])
    A = np.vstack(
        [np.block([[sign * np.append(mean, 1)], [root, np.zeros((size, 1))]]) for sign, mean, root in sides]
    )
    options = clarabel.DefaultSettings()
    options.verbose = False
    P, b = sparse.diags(np.append(np.ones(size), 0), format="csc"), -np.tile(np.eye(size + 1)[0], 2)
    kinds = [clarabel.SecondOrderConeT(size + 1)] * 2
    return np.array(
        clarabel.DefaultSolver(P, np.zeros(size + 1), sparse.csc_matrix(-A), b, kinds, options).solve().x
    )


@pytest.mark.parametrize("hidden", ["rbf", "tanh", "linear"])
@pytest.mark.parametrize(("gap", "wanted", "reached"), [(5, [0.5, 0.7], True), (1, [0.99, 0.99], False)])
def test_the_plane_agrees_with_a_cone_solver(hidden, gap, wanted, reached):
    X, y = blobs(150, gap=gap)
    model = UncertainELM(
        hidden=hidden, n_hidden=15, min_probability=wanted, shrinkage=0.1, tol=1e-12, random_state=0
    )
    plane, sides = cones(model.fit(X, y), X, y)
    assert_allclose(plane, solve_cones(sides), atol=1e-3 * np.abs(plane).max())
    for sign, mean, root in sides:
        assert sign * (plane[:-1] @ mean + plane[-1]) == pytest.approx(1 + np.linalg.norm(root @ plane[:-1]))
    assert np.allclose(model.probability_, wanted) == reached
    for label, probability in enumerate(model.probability_):
        assert 0 < probability <= np.mean(model.predict(X[y == label]) == label)


def planted(seed, rows=200, learners=12):
    """Learners that are right on 85% of rows, after a first that tosses a coin."""
    right = np.random.default_rng(seed).random((rows, learners)) < np.r_[0.5, np.full(learners - 1, 0.85)]
    return right, np.where(right, 1.0, -1.0)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sampled_from(METHODS[1:]), st.floats(0.001, 0.1), st.floats(0.5, 10), st.integers(0, 99))
def test_dca_steps_never_raise_the_stated_objective(method, sparsity, steepness, seed):
    right, G = planted(seed, 60, 6)
    problem = SelectionProblem(right, sparsity, steepness, 0.3)

    def objective(w):
        u = 1 - G @ w
        if method == "bounded":
            return np.mean(1 - np.exp(-steepness * abs(u))) + sparsity * w.sum() + 0.15 * w @ w
        return np.maximum(u, 0).mean() + sparsity * np.sum(1 - np.exp(-steepness * w)) + 0.15 * w @ w

    result = problem.select(method, 1e-6, 100)
    assert result.history[-1] == pytest.approx(objective(result.weights))
    earlier = [objective(problem.select(method, 1e-6, steps).weights) for steps in (0, 1, 2)]
    assert np.all(np.diff([*earlier, objective(result.weights)]) <= 1e-12)
    # The solver discards a step that rises, so take unguarded steps from anywhere.
    tangent = problem._bounded_costs if method == "bounded" else problem._sparse_costs
    for w in np.random.default_rng(seed).uniform(0, 0.5, (3, 6)):
        assert objective(problem._minimise(tangent(w))[0]) <= objective(w) + 1e-4


def test_the_huber_selection_agrees_with_scipy():
    right, G = planted(0)
    found = SelectionProblem(right, 0.01, 1, 0.3).select("huber", 1e-6, 100).weights
    best = minimize(
        lambda w: huber(0.5, 1 - G @ w).mean() + 0.01 * w.sum() + 0.15 * w @ w,
        np.zeros(12),
        bounds=[(0, None)] * 12,
        tol=1e-13,
    )
    assert_allclose(found, best.x, atol=1e-4)


def test_the_first_sparse_step_agrees_with_the_primal_program():
    right, G = planted(0, 50, 5)
    found = SelectionProblem(right, 0.01, 10, 0.3).select("sparse", 0, 1).weights
    P, q = np.diag(np.r_[np.full(5, 0.3), np.zeros(50)]), np.r_[np.full(5, 0.1), np.full(50, 1 / 50)]
    A = np.vstack([np.eye(55), np.column_stack([G, np.eye(50)])])
    best, _ = solve_qp(P, q, A, np.r_[np.zeros(55), np.ones(50)], np.full(105, np.inf))
    assert_allclose(found, best[:5], atol=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_a_coin_tossing_learner_is_dropped_and_several_others_kept(method, seed):
    right, _ = planted(seed, rows=1500)
    weights = (
        SelectionProblem(right, 0.01, 10 if method == "sparse" else 1, 0.3).select(method, 1e-4, 100).weights
    )
    kept = weights > 1e-3 * weights.max()
    assert not kept[0]
    assert kept.sum() > 1


@pytest.mark.parametrize("method", METHODS)
def test_the_ensemble_is_a_majority_vote_of_the_kept_learners(method):
    X, y = blobs(300, classes=3, gap=2)
    X = with_missing(X, 0.2)
    model = SelectiveEnsemble(selection=method, n_estimators=15, n_hidden=8, random_state=0).fit(X, y)
    assert len(model.weights_) == 15
    assert 1 < len(model.estimators_) == np.sum(model.weights_ > 1e-3 * model.weights_.max())
    votes = sum(np.eye(3)[learner.predict(X)] for learner in model.estimators_)
    assert np.all(votes[np.arange(300), model.predict(X)] == votes.max(axis=1))
    assert_allclose(model.predict_proba(X), votes / len(model.estimators_), atol=0.5 / len(model.estimators_))


def test_all_learners_vote_when_none_has_weight():
    model = SelectiveEnsemble(n_estimators=5, sparsity=100, random_state=0).fit(*blobs())
    assert not model.weights_.any()
    assert len(model.estimators_) == 5


def test_a_selection_step_that_osqp_leaves_unfinished_warns(monkeypatch):
    monkeypatch.setitem(quadratic_program._SETTINGS, "max_iter", 2)
    with pytest.warns(ConvergenceWarning, match="OSQP.*maximum iterations"):
        SelectiveEnsemble(n_estimators=5, n_hidden=8, random_state=0).fit(*blobs(gap=1))


def test_an_unfinished_search_for_the_feasible_probability_is_reported():
    """The largest ratio is slow to find here, and the margin under a low probability is quick."""
    grams = []
    for mean, variances in ((1, [1, 1e-3]), (0, [1e-3, 3])):
        means = np.array([mean, mean, 1.0])
        grams.append(np.outer(means, means) + np.diag([*variances, 0]))

    def fit(max_iter):
        return _core.fit_cones(grams, np.eye(2), np.full(2, 1e-12), 0, 1e-9, max_iter, runtime())[0]

    assert fit(1000).converged
    assert fit(4).iterations < 8  # so the second stage ended by itself
    assert fit(4).outcome == _core.Outcome.out_of_iterations
