"""The parts of a fit, each against a plain statement of it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import fractional_matrix_power
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn import config_context
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss

from rockelm import HiddenLayer, RobustELMClassifier, RobustELMRegressor, _core
from rockelm._common import blocks
from rockelm._common.blocks import LocalBlocks
from rockelm._common.runtime import runtime
from rockelm._fit.blend import blend_weights, error_products
from rockelm._folds import rows as sampled
from rockelm._layers.nodes import Nodes, Readout
from rockelm._layers.relevance import Relevance
from rockelm._objectives.calibration import Calibration
from rockelm._objectives.estimated import Estimated, EstimatedRows
from rockelm._objectives.residuals import ValueNoise
from rockelm._table.scaling import Scaling


@pytest.mark.parametrize("classes", [2, 5])
def test_calibration_recovers_distorted_probabilities(classes):
    rng = np.random.default_rng(0)
    truth = softmax(2 * rng.normal(size=(20_000, classes)), axis=1)
    labels = (rng.random((20_000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    timid = softmax(0.5 * np.log(truth) + np.linspace(0, 0.5, classes), axis=1)
    rows = Estimated(labels, np.ones(20_000), timid, *np.ones((4, 20_000)))
    halves = LocalBlocks([rows.take(np.arange(k, 20_000, 2)) for k in (0, 1)])
    calibrated = Calibration.fit(
        EstimatedRows(rows.take(np.arange(50)), halves, 20_000, rows.take(np.arange(0)), None)
    ).responses(timid)
    assert np.abs(calibrated - truth).mean() < 0.01 < 0.05 < np.abs(timid - truth).mean()
    assert log_loss(labels, calibrated) < log_loss(labels, truth) + 1e-3


def test_the_blend_has_the_least_error_on_the_simplex():
    rng = np.random.default_rng(0)
    y, weights = rng.normal(size=(40_000, 1)), rng.uniform(0.5, 1.5, 40_000)
    shared = rng.normal(size=y.shape)
    estimates = [y + 0.5 * shared + size * rng.normal(size=y.shape) for size in (0.5, 0.7, 1)] + [
        y + 3 * shared + 9
    ]
    kept, shares = blend_weights(error_products(estimates, y, weights), np.zeros(4), len(y))
    best = minimize(
        lambda w: np.average((np.hstack(estimates) @ w - y[:, 0]) ** 2, weights=weights),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    assert list(kept) == [0, 1, 2]
    assert_allclose(shares, best.x[:3], atol=0.01)


@pytest.mark.parametrize("outputs", [1, 2, 5])
def test_relevance_is_the_mean_outer_product_of_the_gradients(outputs):
    rng = np.random.default_rng(0)
    X, centres, coef = rng.normal(size=(100, 3)), rng.normal(size=(19, 3)), rng.normal(size=(outputs, 19))
    coef[0] = -coef[-1] if outputs == 2 else coef[0]
    mixing = np.array([[2, 0.5, 0], [0.5, 1, 0.2], [0, 0.2, 0.3]])
    nodes = Nodes("rbf", Scaling(np.zeros(3), np.ones(3), mixing=mixing), centres, gamma=0.3)

    def scores(x):
        return coef @ np.exp(-0.3 * cdist([mixing @ x], centres, "sqeuclidean")[0])

    gradients = np.vstack([approx_fprime(x, scores) for x in X])
    products = gradients.T @ gradients
    expected = (products + np.diag(products.diagonal())) / (2 * products.diagonal().max())
    found = Relevance.of(Readout(nodes, coef, np.zeros(outputs)), X, runtime())
    tolerance = 0.03 if outputs > 2 else 1e-5  # several outputs are sampled
    assert_allclose(found.scaling(2, may_rotate=True).mixing, expected, atol=tolerance)
    assert_allclose(
        found.scaling(2, may_rotate=False).apply(np.ones((1, 3)))[0], expected.diagonal(), atol=tolerance
    )


def test_a_symmetric_power_is_scipys():
    factor = np.random.default_rng(0).normal(size=(9, 20))
    matrix = factor @ factor.T
    assert_allclose(_core.symmetric_power(matrix, 0.3), fractional_matrix_power(matrix, 0.3), atol=1e-10)


@pytest.mark.parametrize(("memory", "block_rows"), [(1024, 1000), (1024, 333), (0.02, 1000), (1024, 7)])
def test_each_fold_of_a_large_table_is_a_ridge_fit_to_all_its_training_rows(monkeypatch, memory, block_rows):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(blocks, "BLOCK_ROWS", block_rows)
    rng = np.random.default_rng(0)
    X, weights, groups = rng.normal(size=(1000, 3)), rng.uniform(0, 2, 1000), np.arange(1000) // 5
    y, layer = np.sin(X[:, 0]) + rng.normal(size=1000), HiddenLayer(hidden="tanh", n_hidden=8, random_state=0)
    model = RobustELMRegressor(hidden=FrozenEstimator(layer.fit(X)), ridge=0.5, robustness=0, random_state=0)
    with config_context(working_memory=memory):
        out_of_fold = model.fit(X, y, weights, groups).cv_predictions_

    H, members = layer.transform(X), model._model_.predictor.members
    inputs = model._model_.predictor.preprocessor(X)
    by_fold = np.array([4 * member(inputs, runtime())[:, 0] for member in members])
    calibrator = model._model_.predictor.calibrator
    validated = np.abs(calibrator.slope * by_fold + calibrator.shift - out_of_fold).argmin(axis=0)
    assert np.ptp(validated.reshape(-1, 5), axis=1).max() == 0
    ridges = [Ridge(0.5 * 8 / 4).fit(H, y, weights * (validated != fold)).predict(H) for fold in range(4)]
    assert_allclose(out_of_fold, np.choose(validated, ridges), atol=1e-8)
    assert_allclose(model.predict(X), np.mean(ridges, axis=0), atol=1e-8)


def test_a_rare_class_in_a_large_table_keeps_its_share(monkeypatch):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 1000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40_000, 3))
    y = rng.random(40_000) < 1e-3 * np.exp(X[:, 0])
    model = RobustELMClassifier(n_hidden=30, random_state=0).fit(X, y)
    assert model.cv_predictions_[:, 1].mean() == pytest.approx(y.mean(), rel=0.05)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.15)


def test_the_total_of_a_large_table_comes_from_all_rows(monkeypatch):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 1000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 3))
    y = (rng.random(30_000) < 0.02 * np.exp(X[:, 0] / 2)) * rng.lognormal(7, 1, 30_000)
    assert RobustELMRegressor(n_hidden=30, random_state=0).fit(X, y).predict(X).mean() == pytest.approx(
        y.mean(), rel=0.04
    )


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
    assert ValueNoise.fit(NOISES[kind](rng, mean), mean, np.ones(5000), 0, 0).rate < 0.003


@pytest.mark.parametrize("share", [0.02, 0.1, 0.2])
def test_the_rate_of_wrong_values_is_recovered(share):
    rng = np.random.default_rng(0)
    mean = 30 * rng.normal(size=5000)
    y = np.where(
        rng.random(5000) < share,
        rng.permutation(mean) * rng.choice([1, 10], 5000),
        mean + rng.normal(size=5000),
    )
    assert ValueNoise.fit(y, mean, np.ones(5000), 0, 0).rate == pytest.approx(share, rel=1 / 3)


def test_the_blend_allows_for_the_variance_that_the_mean_of_the_folds_removes():
    """With independent errors, weights go by the inverse of the variances that new rows will meet."""
    kept, shares = blend_weights(np.eye(2), np.array([0, 0.5]), np.inf)
    assert list(kept) == [0, 1]
    assert_allclose(shares, [1 / 3, 2 / 3])
