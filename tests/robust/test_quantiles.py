"""Quantiles, and what a named loss adds to the scores and the audit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import mean_tweedie_deviance

from rockelm import RobustELMRegressor

LEVELS = [0.05, 0.3, 0.5, 0.8, 0.95]
POWERS = {"poisson": 1, "tweedie": 1.5, "gamma": 2}


def regressor(**parameters):
    return RobustELMRegressor(random_state=0, effort="low", **parameters)


def portfolio(loss, rows=3000):
    """Return the columns, the rates and the exposures. Sizes of claims are lognormal, and so heavy-tailed."""
    rng = np.random.default_rng(0)
    X, exposure = rng.normal(size=(rows, 3)), rng.uniform(0.01, 1, rows)
    counts, sizes = rng.poisson(exposure * np.exp(X[:, 0] - 1)), rng.lognormal(7 + X[:, 1] / 2, 1.2)
    amounts = {"poisson": counts, "tweedie": counts * sizes, "gamma": sizes * exposure}[loss]
    return X, amounts / exposure, np.ones(rows) if loss == "gamma" else exposure


@pytest.mark.parametrize("loss", ["auto", "poisson"])
def test_quantiles_of_counts_are_those_of_their_distribution(loss):
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, size=(5000, 2))
    found = regressor(loss=loss).fit(X, rng.poisson(np.exp(X[:, 0]))).predict_quantiles(X, LEVELS)
    true = stats.poisson.ppf(LEVELS, np.exp(X[:, :1]))
    assert_array_equal(found, np.round(found))
    assert np.mean(found == true) > 0.75
    assert np.mean(np.abs(found - true) > 1) < 0.01


@pytest.mark.parametrize("sign", [1, -1])
def test_quantiles_are_exactly_zero_below_the_share_of_zeros_and_never_cross(sign):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(4000, 2))
    y = sign * rng.gamma(3, 10, 4000) * (rng.random(4000) < 0.1 + 0.8 * X[:, 0])
    levels = np.linspace(0.01, 0.99, 50)
    found = regressor().fit(X, y).predict_quantiles(X, levels)
    assert np.diff(found).min() >= 0
    sizes, zeros = (sign * found)[:, ::sign], 0.9 - 0.8 * X[:, :1]
    assert np.mean(sizes[levels < zeros - 0.15] == 0) > 0.99
    assert np.mean(sizes[levels > zeros + 0.15] > 0) > 0.99
    assert_allclose(np.mean(sign * y[:, None] <= sizes, axis=0)[-5:], levels[-5:], atol=0.02)


def test_an_interval_is_two_quantiles_in_any_order():
    X = np.random.default_rng(0).normal(size=(300, 3))
    model = regressor().fit(X[:, :2], X[:, 0] + X[:, 2])
    assert_allclose(
        model.predict_quantiles(X[:, :2], [0.9, 0.1])[:, ::-1], model.predict_interval(X[:, :2], 0.8)
    )
    for bad in (0.5, [0, 0.5], [50], ["a"]):
        with pytest.raises(ValueError, match="quantiles must be a list"):
            model.predict_quantiles(X[:, :2], bad)


@pytest.mark.parametrize("loss", POWERS)
def test_a_named_loss_is_scored_by_its_deviance_and_keeps_the_total(loss):
    X, y, exposure = portfolio(loss)
    model = regressor(loss=loss).fit(X, y, exposure)
    guesses = model.cv_predictions_, np.full(len(y), np.average(y, weights=exposure))
    deviances = [
        mean_tweedie_deviance(y, each, sample_weight=exposure, power=POWERS[loss]) for each in guesses
    ]
    assert_allclose(model.cv_scores_.loc["deviance"], deviances)
    assert_allclose(
        model.cv_scores_.loc["predicted over actual"], [exposure @ each / (exposure @ y) for each in guesses]
    )
    assert exposure @ model.predict(X) / (exposure @ y) == pytest.approx(1, abs=0.0201)
    assert model.label_issues().empty


def test_the_total_holds_where_the_model_remembers_its_rows():
    rng = np.random.default_rng(0)
    household = np.repeat(np.arange(700), 3)
    y = rng.poisson(rng.lognormal(-1, 1.5, 700)[household])
    X = np.column_stack([household, rng.normal(size=len(y))])
    model = regressor(loss="poisson", categorical_features=[0]).fit(X, y)
    assert model.predict(X).sum() / y.sum() == pytest.approx(1, abs=0.0201)


@pytest.mark.parametrize("loss", POWERS)
def test_a_value_that_the_distribution_cannot_give_is_listed(loss):
    X, y, exposure = portfolio(loss)
    typo = np.flatnonzero((y > 0) & (exposure > 0.9))[0]
    y[typo] *= {"poisson": 100}.get(loss, 10_000)
    assert regressor(loss=loss).fit(X, y, exposure).label_issues().index.tolist() == [typo]


def test_a_claim_without_exposure_is_refused():
    X, y, exposure = portfolio("poisson", 100)
    y[0], exposure[0] = np.inf, 0
    with pytest.raises(ValueError, match="exposure of zero"):
        regressor(loss="poisson").fit(X, y, exposure)
