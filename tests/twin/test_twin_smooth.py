import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from estimators import make
from oracles import LOSSES, TwinObjective, assert_descends, numerical_gradient
from rockelm import SFRSTELM, TwinELM, _core
from rockelm._twin.custom_loss import check_derivative
from rockelm._twin.objective import compile_loss
from samples import blobs

X, y = blobs(90, 3, classes=3, gap=2, flipped=0.15)
WEIGHTS = np.random.default_rng(0).uniform(0.2, 2, 90)
SOLVERS = ["cccp", "lbfgs"]
unconverged_is_fine = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("name", _core.loss_defaults())
def test_each_loss_matches_its_formula_and_finite_differences(name):
    parameters = {key: 1.7 * value for key, value in _core.loss_defaults()[name].items()}
    loss, u = compile_loss(name, parameters), np.linspace(-4.013, 4, 200)
    value, slope, curvature = loss.tabulate(u)
    assert_allclose(value, LOSSES[name](u, **parameters), atol=1e-12)
    assert_allclose(slope, (loss.tabulate(u + 1e-6)[0] - loss.tabulate(u - 1e-6)[0]) / 2e-6, atol=1e-6)
    if not loss.is_hinge:
        step = u[:, None] - u
        assert np.all(value + slope * step + curvature * step**2 >= value[:, None] - 1e-12)


@unconverged_is_fine
@pytest.mark.filterwarnings("ignore:Nearly all rows")
@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=10)
@given(
    terms=st.fixed_dictionaries(
        {
            "p": st.floats(0.2, 2),
            "C": st.floats(0.01, 30),
            "fisher": st.floats(0, 5),
            "cap": st.floats(0.001, 5),
            "tail": st.floats(0, 1),
        }
    ),
    r=st.floats(0, 5),
    seed=st.integers(0, 1000),
)
def test_the_objective_never_rises_and_is_the_stated_one(solver, terms, r, seed):
    weights = np.random.default_rng(seed).integers(0, 4, len(y)) / 2
    model = TwinELM(loss_params={"r": r}, n_hidden=15, solver=solver, random_state=seed, **terms)
    assert_descends(model, X, y, weights)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("loss", ["sf", "welsch", "capped_l1"])
@pytest.mark.parametrize(
    ("hidden", "intercept", "p", "tail"), [("rbf", True, 1, 0), ("tanh", False, 1.5, 0.3)]
)
def test_solvers_end_where_the_gradient_vanishes(solver, loss, hidden, intercept, p, tail):
    model = TwinELM(
        loss=loss, p=p, tail=tail, hidden=hidden, n_hidden=12, fit_intercept=intercept, solver=solver
    )
    model.set_params(tol=1e-15, max_iter=20_000, random_state=0).fit(X, y, WEIGHTS)
    assert model.intercept_.any() == intercept
    for label in range(3):
        objective = TwinObjective(model, X, y, WEIGHTS, label)
        assert_allclose(numerical_gradient(objective, objective.plane)[: 12 + intercept], 0, atol=1e-4)


@unconverged_is_fine
def test_cccp_steps_match_a_numpy_reference():
    model = TwinELM(
        loss_params={"r": 0.2}, C=0.7, p=1.0, tail=0.2, n_hidden=12, solver="cccp", tol=0.0, max_iter=3
    )
    J = TwinObjective(model.set_params(random_state=0).fit(X, y, WEIGHTS), X, y, WEIGHTS, 1)
    w, delta = 1, 0  # the convex start
    for _ in range(4):
        matrix = (J.A.T * J.s_A * w) @ J.A + 0.7 * (J.B.T * J.s_B) @ J.B + J.regulariser
        plane = np.linalg.solve(matrix, -0.7 * J.B.T @ (J.s_B * (1 + delta / 2)))
        u = 1 + J.B @ plane
        w, delta = J.metric(plane)[1], 2 * u / (0.2 * u**2 + 1) ** 2 - 2 * u
    assert_allclose(J.plane, plane, atol=1e-8)


@pytest.mark.parametrize(("name", "solver"), [("SFRSTELM", "lbfgs"), ("SFRSTELM", "cccp"), ("FTELM", None)])
def test_kept_and_remapped_blocks_agree(name, solver):
    rows, labels = blobs(1500, 6, classes=3, flipped=0.1)
    model = make(name, n_hidden=40, solver=solver)
    kept = model.fit(rows, labels).decision_function(rows)
    with config_context(working_memory=0.05):
        assert_allclose(model.fit(rows, labels).decision_function(rows), kept, atol=1e-7)


def test_a_python_loss_reproduces_sfrstelm():
    def sf(u, r):
        return u**2 / (r * u**2 + 1), 2 * u / (r * u**2 + 1) ** 2

    rows, labels = blobs(6000, 6, flipped=0.1)  # enough to be called from several threads
    own = TwinELM(loss=sf, loss_params={"r": 0.8}, n_hidden=90, random_state=0).fit(rows, labels)
    preset = SFRSTELM(r=0.8, n_hidden=90, random_state=0).fit(rows, labels)
    assert_allclose(own.decision_function(rows), preset.decision_function(rows), atol=1e-8)


@pytest.mark.parametrize(
    ("parameters", "error", "words"),
    [
        ({"loss": lambda u: u}, ValueError, "two arrays"),
        ({"loss": lambda u: (u * np.nan, u)}, ValueError, "finite"),
        ({"loss": lambda u: (u * u, u)}, ValueError, "derivative does not match"),
        (
            {"loss": lambda u: (np.log1p(u * u), -2 * u / (1 + u * u))},
            ValueError,
            "derivative does not match",
        ),
        ({"loss": lambda u: (np.minimum(u * u, 1), 2 * u)}, ValueError, "derivative does not match"),
        ({"loss": lambda u: 1 / 0}, ZeroDivisionError, "division"),
        ({"loss_params": {"sigma": 1}}, ValueError, "takes only"),
        ({"loss_params": {"r": -1}}, ValueError, "r must be"),
        ({"loss": "hinge", "solver": "lbfgs"}, ValueError, "smooth loss"),
        ({"C": [1, 2]}, ValueError, "3 classes"),
        ({"class_weight": {0: -1}}, ValueError, "negative"),
    ],
)
def test_bad_objectives_are_named(parameters, error, words):
    with pytest.raises(error, match=words):
        TwinELM(**parameters).fit(X, y)


@pytest.mark.parametrize(
    "loss",
    [
        lambda u: (np.abs(u), np.sign(u)),
        lambda u: (np.maximum(u - np.pi / 100, 0), 1.0 * (u > np.pi / 100)),
        lambda u: (np.minimum(u * u, 1), 2 * u * (u * u < 1)),
        lambda u: (np.log1p(u * u).astype(np.float32), 2 * u / (1 + u * u)),
        lambda u: (-np.exp(-1e4 * u * u), 2e4 * u * np.exp(-1e4 * u * u)),
        lambda u: (u - np.log(u + 1), u / (u + 1)),
    ],
    ids=["absolute", "kink at a probe", "capped", "float32", "sharp", "half line"],
)
def test_right_derivatives_pass_the_check(loss):
    check_derivative(loss, {})
    with pytest.raises(ValueError, match="derivative"):
        check_derivative(lambda u: (loss(u)[0], -loss(u)[1]), {})


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_failed_line_search_warns(solver, monkeypatch):
    monkeypatch.setattr("rockelm._twin.general.check_derivative", lambda *_: None)
    with pytest.warns(ConvergenceWarning, match="line search failed"):
        TwinELM(loss=lambda u: (u * u, -2 * u), solver=solver, random_state=0).fit(X, y)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("loss", ["sf", "capped_l1", "squared"])
def test_rounding_and_caps_are_no_failure(solver, loss):
    model = TwinELM(loss=loss, cap=0.8, n_hidden=10, solver=solver, tol=0.0, max_iter=10**5, random_state=0)
    assert model.fit(X, y).n_iter_ < 10**5  # and any ConvergenceWarning is an error


def test_each_class_can_have_its_own_terms():
    mixed = SFRSTELM(C=[0.5, 1, 2], fisher=[0, 0.1, 1], random_state=0).fit(X, y)
    alone = SFRSTELM(C=2, fisher=1, random_state=0).fit(X, y)
    assert_allclose(mixed.objective_history_[2], alone.objective_history_[2])


def test_balanced_class_weights_are_sample_weights():
    balanced = SFRSTELM(class_weight="balanced", random_state=0).fit(X, y)
    weighted = SFRSTELM(random_state=0).fit(X, y, (30 / np.bincount(y))[y])
    assert_allclose(balanced.decision_function(X), weighted.decision_function(X), atol=1e-8)


def test_scores_are_the_documented_planes():
    model = SFRSTELM(random_state=0).fit(X, y)
    planes = model.hidden_layer_.transform(X) @ model.coef_.T + model.intercept_
    assert_allclose(model.decision_function(X), -np.abs(planes), atol=1e-9)


def test_bounded_terms_resist_wrong_labels():
    rows, labels = blobs(400, 5, gap=4, flipped=0.25)
    test = blobs(2000, 5, gap=4, seed=1)
    bounded = SFRSTELM(ridge=0.1, p=1.0, r=1.0, random_state=0).fit(rows, labels)
    squared = SFRSTELM(ridge=0.1, r=0.0, cap=np.inf, random_state=0).fit(rows, labels)
    assert bounded.score(*test) > squared.score(*test) + 0.01


def test_warnings_name_their_cause():
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        SFRSTELM(max_iter=1, tol=1e-12).fit(X, y)
    with pytest.warns(UserWarning, match="cap=0.001"):
        SFRSTELM(cap=0.001, p=1.0, random_state=0).fit(X, y)


def test_only_verbose_fits_print(capsys):
    SFRSTELM().fit(X, y)
    assert capsys.readouterr() == ("", "")
    SFRSTELM(verbose=True).fit(X, y)
    assert "residual" in capsys.readouterr().err


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("gamma", "ridge"), [("scale", 0.45), (0.003, 1e-3)])
def test_float32_input_reaches_the_same_minimum(solver, gamma, ridge):
    rows, labels = blobs(1000, 4, flipped=0.1)
    model = SFRSTELM(n_hidden=60, gamma=gamma, ridge=ridge, solver=solver, tol=1e-6, random_state=0)
    single = clone(model).fit(rows.astype(np.float32), labels)
    model.fit(rows.astype(np.float32).astype(float), labels)
    assert not np.array_equal(single.coef_, model.coef_)
    assert_allclose(*([h[-1] for h in fit.objective_history_] for fit in (single, model)), rtol=1e-3)
    assert_allclose(single.decision_function(rows), model.decision_function(rows), atol=0.01)


PEAK_GROWTH = """
import numpy as np
from rockelm import SFRSTELM

def peak():
    return 1024 * int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])

rows = np.random.default_rng(0).random((500_000, 80), dtype=np.float32)
before = peak()
SFRSTELM(n_hidden=4, tol=0.1).fit(rows, rows[:, 0] > 0.5)
print((peak() - before) / rows.nbytes)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak resident memory from /proc")
def test_float32_input_is_not_copied():
    environment = os.environ | {
        "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=1"
    }  # it holds freed memory
    assert float(subprocess.check_output([sys.executable, "-c", PEAK_GROWTH], env=environment)) < 0.9
