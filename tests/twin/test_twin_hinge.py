import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from estimators import each, make
from oracles import TwinObjective, assert_descends, solve_qp
from rockelm import FTELM, TELM, TWSVM, TwinELM, _core
from rockelm._common.runtime import runtime
from rockelm.datasets import make_xor
from samples import blobs

X, y = blobs(75, 3, classes=3, gap=2, flipped=0.15)
WEIGHTS = np.random.default_rng(0).uniform(0.2, 2, 75)
UNCAPPED = {"p": 2.0, "cap": np.inf}


@given(seed=st.integers(0, 1000), size=st.integers(5, 50), rank=st.integers(1, 12), shifted=st.booleans())
def test_the_box_qp_agrees_with_osqp(seed, size, rank, shifted):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(12, rank)) @ rng.normal(size=(rank, size)) / 4
    width = rng.uniform(0.1, 2, size)
    lower = -width * (rng.random(size) < 0.2 * shifted)
    a, status = _core.solve_box_qp(Z, lower, lower + width, rng.normal(size=size), 1e-8, 10**5, runtime())
    assert status.converged and np.all((lower <= a) & (a <= lower + width))
    _, expected = solve_qp(Z.T @ Z, -np.ones(size), np.eye(size), lower, lower + width)
    assert np.sum((Z @ a) ** 2) / 2 - a.sum() == pytest.approx(expected, rel=1e-6)


def test_a_warm_start_at_the_solution_takes_no_step():
    Z, box = np.random.default_rng(0).normal(size=(8, 40)), (np.zeros(40), np.ones(40))
    a, cold = _core.solve_box_qp(Z, *box, np.zeros(40), 1e-8, 1000, runtime())
    assert cold.iterations > 0 == _core.solve_box_qp(Z, *box, a, 1e-7, 1000, runtime())[1].iterations


@pytest.mark.parametrize(("name", "fisher"), [("TELM", 0.0), ("FTELM", 0.7)])
@pytest.mark.parametrize("hidden", ["rbf", "sigmoid"])
def test_the_primal_agrees_with_osqp(name, fisher, hidden):
    parameters = {"C": 0.8, "ridge": 0.3, "fisher": fisher, "hidden": hidden, "n_hidden": 14, "tol": 1e-8}
    preset = make(name, **parameters).fit(X, y, WEIGHTS)
    general = make("TwinELM", loss="hinge", **UNCAPPED, **parameters).fit(X, y, WEIGHTS)
    for label in range(3):
        J = TwinObjective(general, X, y, WEIGHTS, label)
        m, size = J.B.shape  # the variables are the plane and a slack for each row of B
        P = block_diag((J.A.T * J.s_A) @ J.A + J.regulariser, np.zeros((m, m)))
        A = np.block([[-J.B, np.eye(m)], [0 * J.B, np.eye(m)]])
        _, expected = solve_qp(
            P, np.r_[np.zeros(size), 0.8 * J.s_B], A, np.repeat([1.0, 0], m), np.full(2 * m, np.inf)
        )
        assert J(np.append(preset.coef_[label], preset.intercept_[label])) == pytest.approx(
            expected, rel=1e-6
        )


@pytest.mark.filterwarnings("ignore:Nearly all rows", "ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("loss", ["capped_hinge", "capped_l1", "welsch"])
@settings(max_examples=10)
@given(p=st.floats(0.5, 2), cap=st.floats(0.2, 3), C=st.floats(0.1, 5), intercept=st.booleans())
def test_the_capped_objectives_never_rise(loss, p, cap, C, intercept):
    model = make("TwinELM", loss=loss, p=p, cap=cap, C=C, fit_intercept=intercept, n_hidden=10)
    assert_descends(model, X, y, WEIGHTS)


def test_the_capped_hinge_ends_at_a_local_minimum():
    model = make("TwinELM", loss="capped_hinge", p=1.0, n_hidden=8, tol=1e-10, max_iter=10**5).fit(
        X, y, WEIGHTS
    )
    J = TwinObjective(model, X, y, WEIGHTS, 0)
    assert len(model.objective_history_[0]) > 2
    assert min(J(J.plane + step) for step in np.random.default_rng(0).normal(0, 1e-4, (300, 9))) > J(J.plane)


@pytest.mark.parametrize(
    ("name", "general"),
    [
        ("CL1FTELM", {"loss": "capped_hinge", "p": 1.0}),
        ("FRTELM", {"loss": "capped_l1", "p": 1.0, "fisher": 0}),
        ("CWTELM", {"loss": "welsch", "fisher": 0}),
        ("SFRSTELM", {}),
    ],
)
def test_presets_are_the_general_model(name, general):
    preset = make(name).fit(X, y)
    assert_array_equal(make("TwinELM", **preset.get_params(), **general).fit(X, y).coef_, preset.coef_)


def test_ftelm_without_fisher_is_telm():
    assert_array_equal(FTELM(fisher=0, random_state=0).fit(X, y).coef_, TELM(random_state=0).fit(X, y).coef_)


def test_linear_twsvm_separates_crossed_lines():
    rows, labels = make_xor(400, noise=0.01, random_state=0)
    assert TWSVM(kernel="linear", C=0.01, ridge=1e-4).fit(rows, labels).score(rows, labels) > 0.95
    assert LinearSVC().fit(rows, labels).score(rows, labels) < 0.8


def test_twsvm_scores_are_distances_to_the_planes():
    model = TWSVM(kernel="linear", scale=None).fit(X, y)
    distances = np.abs(X @ model.coef_.T + model.intercept_) / np.linalg.norm(model.coef_, axis=1)
    assert_allclose(model.decision_function(X), -distances, atol=1e-12)


@each(["TELM", "TWSVM"])
def test_a_hinge_model_too_large_for_memory_points_to_one_that_fits(name):
    rows = np.broadcast_to(0.0, (4 * 10**6, 1))
    with pytest.raises(ValueError, match=r"hinge model.*SFRSTELM"):
        make(name, n_hidden=20_000).fit(rows, np.arange(len(rows)) % 2)


def test_an_unfinished_dual_warns():
    with pytest.warns(ConvergenceWarning):
        TwinELM(loss="hinge", C=100.0, max_iter=1, tol=1e-12, **UNCAPPED).fit(X, y)
