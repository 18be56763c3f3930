"""The search's steps, each against a plain statement of it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss

from rockelm import HiddenLayer, RobustELMClassifier, RobustELMRegressor, _core
from rockelm._common.runtime import runtime
from rockelm._layers.layer import Layer
from rockelm._tuning import constants
from rockelm._tuning.blend import keep_best
from rockelm._tuning.block import LeastSquares
from rockelm._tuning.calibration import Calibration
from rockelm._tuning.candidates import Candidate, Recipe
from rockelm._tuning.classes import NewtonStep
from rockelm._tuning.residuals import ValueNoise
from rockelm._tuning.search import Search


@pytest.mark.parametrize("classes", [2, 5])
def test_calibration_recovers_distorted_probabilities(classes):
    rng = np.random.default_rng(0)
    truth = softmax(2 * rng.normal(size=(20_000, classes)), axis=1)
    labels = (rng.random((20_000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    timid = softmax(0.5 * np.log(truth) + np.linspace(0, 0.5, classes), axis=1)
    calibrated = np.exp(Calibration.fit(timid, labels, np.ones(20_000))(timid))
    assert np.abs(calibrated - truth).mean() < 0.01 < 0.05 < np.abs(timid - truth).mean()
    assert log_loss(labels, calibrated) < log_loss(labels, truth) + 1e-3


def test_undamped_newton_steps_end_at_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 3))
    y = 1 * (rng.logistic(size=500) < X @ [1, -1, 0])
    step, p = NewtonStep(Calibration(0, 1, np.zeros(2), 1e-12), floor=0, typical=1), np.full((500, 2), 0.5)
    for _ in range(8):
        problem = step(y, p)
        fit = Ridge(2).fit(X, problem.targets[:, 0], problem.factors)
        p = Layer(None, logistic=True).estimates(fit.predict(X)[:, None])
    assert_allclose(fit.coef_, LogisticRegression(C=0.5, tol=1e-10).fit(X, y).coef_[0], atol=1e-5)


def test_the_blend_has_the_least_error_on_the_simplex():
    rng = np.random.default_rng(0)
    y, weights = rng.normal(size=(40_000, 1)), rng.uniform(0.5, 1.5, 40_000)
    shared = rng.normal(size=y.shape)
    estimates = [y + 0.5 * shared + size * rng.normal(size=y.shape) for size in (0.5, 0.7, 1)] + [
        y + 3 * shared + 9
    ]
    candidates = [Candidate(Recipe(str(i)), Layer(None), each) for i, each in enumerate(estimates)]
    kept = keep_best(candidates, LeastSquares(y, np.ones(len(y))), weights)
    best = minimize(
        lambda w: np.average((np.hstack(estimates) @ w - y[:, 0]) ** 2, weights=weights),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert_allclose([each.layer.weight for each in kept], best.x[:3], atol=0.01)


def test_relevance_is_the_change_when_cells_are_swapped():
    rng = np.random.default_rng(0)
    rows, centres, planes = (
        rng.integers(3, size=(70, 4)) / 2,
        rng.normal(size=(19, 4)),
        rng.normal(size=(19, 2)),
    )

    def scores(rows):
        return np.exp(-0.3 * cdist(rows, centres, "cityblock")) @ planes

    swapped = [np.where(np.arange(4) == j, np.roll(rows, -1, axis=0), rows) for j in range(4)]
    expected = [np.sum((scores(each) - scores(rows)) ** 2) for each in swapped]
    assert_allclose(_core.swap_sensitivity(rows.T, centres.T, 0.3, planes, runtime()), expected)


@pytest.mark.parametrize(("memory", "piece_rows"), [(1024, 1000), (1024, 333), (0.02, 1000), (1024, 7)])
def test_a_table_beyond_the_sample_is_fitted_in_full_and_held_out_by_group(monkeypatch, memory, piece_rows):
    monkeypatch.setattr(constants, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(constants, "PIECE_ROWS", piece_rows)
    rng = np.random.default_rng(0)
    X, weights, groups = rng.normal(size=(1000, 3)), rng.uniform(0, 2, 1000), np.arange(1000) // 5
    y, layer = (
        np.sin(X[:, 0]) + rng.normal(size=1000),
        HiddenLayer(hidden="tanh", n_hidden=8, random_state=0).fit(X),
    )
    model = RobustELMRegressor(hidden=FrozenEstimator(layer), ridge=0.5, robustness=0, random_state=0)
    with config_context(working_memory=memory):
        held_out = model.fit(X, y, weights, groups).cv_predictions_
        H = layer.transform(X)
        assert_allclose(model.predict(X), Ridge(0.5 * 8 / 4).fit(H, y, weights).predict(H), atol=1e-8)
        moved = model.fit(X, y + 5 * (groups == 7), weights, groups).cv_predictions_
    assert_allclose(moved[groups == 7], held_out[groups == 7], atol=1e-8)
    assert np.mean(np.abs(moved - held_out) > 1e-6) > 0.6


NOISES = {
    "normal": lambda rng, mean: mean + rng.normal(size=len(mean)),
    "lognormal": lambda rng, mean: mean * rng.lognormal(-0.5, 1, len(mean)),
    "mirrored": lambda rng, mean: mean - rng.lognormal(-0.5, 1, len(mean)) + 1,
    "counts": lambda rng, mean: rng.poisson(mean).astype(float),
    "mostly zero": lambda rng, mean: (
        20 * mean * rng.exponential(size=len(mean)) * (rng.random(len(mean)) < 0.05)
    ),
}


@pytest.mark.parametrize("kind", NOISES)
def test_right_targets_of_any_shape_are_not_taken_for_errors(kind):
    rng = np.random.default_rng(0)
    mean = rng.lognormal(-0.5, 0.5, 5000)
    assert ValueNoise.fit(NOISES[kind](rng, mean), mean, np.ones(5000)).rate < 0.003


@pytest.mark.parametrize("share", [0.02, 0.1, 0.2])
def test_the_rate_of_wrong_values_is_recovered(share):
    rng = np.random.default_rng(0)
    mean = 30 * rng.normal(size=5000)
    y = np.where(
        rng.random(5000) < share,
        rng.permutation(mean) * rng.choice([1, 10], 5000),
        mean + rng.normal(size=5000),
    )
    assert ValueNoise.fit(y, mean, np.ones(5000)).rate == pytest.approx(share, rel=1 / 3)


@pytest.mark.parametrize("hidden", ["auto", ["rbf", "ranks"]])
def test_a_probe_serves_as_its_recipes_layer(monkeypatch, hidden):
    fitted, tuned = [], Search._tuned
    monkeypatch.setattr(Search, "_tuned", lambda *args: fitted.append(args[1]) or tuned(*args))
    X = np.random.default_rng(0).normal(size=(200, 3))
    RobustELMClassifier(hidden=hidden, random_state=0).fit(X, X[:, 0] > 0)
    assert fitted.count(Recipe(*constants.FIRST_PROBE)) == 1
