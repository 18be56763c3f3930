import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

from rockelm import HiddenLayer, RobustELMClassifier, RobustELMRegressor
from rockelm._objectives.numbers import BoundedSquares
from rockelm.noise import corrupt_targets


def fit(X, y, **parameters):
    return RobustELMRegressor(random_state=0, **{"n_hidden": 100} | parameters).fit(X, y)


def hills(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, 4))
    return X, 10 + 3 * np.sin(X[:, 0]) + X[:, 1] ** 2, rng


def test_without_robustness_a_frozen_layer_is_ridge_regression():
    X, mean, rng = hills(700)
    y, weights = mean + rng.standard_t(2, 700), rng.uniform(0, 3, 700)
    layer = HiddenLayer(hidden="tanh", n_hidden=20, random_state=0).fit(X)
    model = RobustELMRegressor(hidden=FrozenEstimator(layer), robustness=0).fit(X, y, weights)
    ridge = Ridge(model.layers_["ridge"].item() * 20 / 4).fit(layer.transform(X), y, weights)
    assert_allclose(model.predict(X), ridge.predict(layer.transform(X)), atol=1e-8)


@settings(max_examples=6, phases=[Phase.generate])
@given(st.sampled_from([1e-9, 0.3, -7, 1e12]), st.floats(-1e3, 1e3), st.sampled_from([150, 600]))
def test_scaling_or_shifting_the_target_does_the_same_to_the_predictions(factor, shift, rows):
    X, mean, rng = hills(rows)
    _, y = corrupt_targets(X, mean + rng.exponential(size=rows), 0.1, random_state=0)
    assert_allclose(fit(X, factor * y).predict(X) / factor, fit(X, y).predict(X), atol=1e-7)
    y = np.where(rng.random(rows) < 0.1, rng.permutation(mean), mean) + rng.exponential(size=rows)  # no slips
    plain, moved = fit(X, y), fit(X, factor * (y + shift))
    assert_allclose(moved.predict(X) / factor - shift, plain.predict(X), atol=1e-7)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_wrong_targets_are_survived_and_listed(layout):
    X, mean, rng = hills(3000)
    y = mean + 0.2 * rng.normal(size=3000)
    _, given = corrupt_targets(X[:1500], y[:1500], 0.1, random_state=0)
    model, trusting = fit(layout(X[:1500]), given), fit(layout(X[:1500]), given, robustness=0)
    assert model.score(layout(X[1500:]), y[1500:]) > 0.97 > 0.5 > trusting.score(layout(X[1500:]), y[1500:])

    issues, wrong = model.label_issues(), given != y[:1500]
    assert model.noise_rate_ == pytest.approx(0.1, abs=0.03)
    assert wrong[issues.index[issues["verdict"] == "likely"]].mean() > 0.95
    assert wrong[issues.index].sum() > 0.75 * wrong.sum()
    assert_allclose(issues["given"], given[issues.index])
    assert r2_score(y[issues.index], issues["suggested"]) > 0.95


SKEWS = {
    "wages": lambda rng, mean: mean * rng.lognormal(-0.32, 0.8, len(mean)),
    "counts": lambda rng, mean: 20.0 * rng.poisson(mean / 20),
    "claims": lambda rng, mean: 20 * mean * rng.exponential(size=len(mean)) * (rng.random(len(mean)) < 0.05),
}


@pytest.mark.parametrize("kind", SKEWS)
def test_a_skewed_but_right_target_is_not_shaved(kind):
    X, mean, rng = hills(3000)
    y = SKEWS[kind](rng, mean)
    model = fit(X, y)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.02)
    assert len(model.label_issues()) < 10


@pytest.mark.parametrize("wrong", [0, 0.1])
def test_intervals_cover_clean_rows_and_widen_where_the_target_is_noisier(wrong):
    X, mean, rng = hills(6000)
    noisy = X[:, 2] > 0  # a column that does not move the mean
    y = mean + np.where(noisy, 0.6, 0.15) * rng.normal(size=6000)
    model = fit(*corrupt_targets(X[:2000], y[:2000], wrong, random_state=0))
    for coverage in (0.5, 0.9):
        low, high = model.predict_interval(X[2000:], coverage).T
        assert np.mean((low <= y[2000:]) & (y[2000:] <= high)) == pytest.approx(coverage, abs=0.03)
    assert np.mean((high - low)[noisy[2000:]]) > 2.2 * np.mean((high - low)[~noisy[2000:]])
    with pytest.raises(ValueError, match="coverage must be"):
        model.predict_interval(X, 90)


@pytest.mark.parametrize("rows", [5, 60, 600])
@pytest.mark.parametrize("value", [0.0, 1e12, -3.5])
def test_a_constant_target_is_predicted(rows, value):
    X = hills(rows)[0]
    model = fit(X, np.full(rows, value))
    assert_allclose(model.predict(X), value, atol=1e-9)
    assert_allclose(model.predict_interval(X, 0.5), value, atol=1e-4)
    assert model.label_issues().empty


@pytest.mark.parametrize(("rows", "seed"), [(20, 0), (20, 1), (20, 3), (20, 10), (600, 0)])
@pytest.mark.parametrize("huge", [1e30, -1e300])
def test_one_huge_target_does_no_harm(rows, seed, huge):
    X, y, _ = hills(rows, seed)
    model = fit(X, np.r_[huge, y[1:]])
    assert model.score(X[1:], y[1:]) > fit(X[1:], y[1:]).score(X[1:], y[1:]) - 0.1
    assert model.label_quality_.argmin() == 0
    assert np.isfinite(fit(X, np.r_[huge, y[1:]], robustness=0).predict(X)).all()


def test_five_rows_fit():
    model = fit(np.arange(5.0)[:, None], [1, 2, 3, 4, 5])
    assert np.all(np.diff(model.predict([[0], [2], [4]])) > 0.5)


@pytest.mark.parametrize(
    ("y", "words"),
    [
        ([1, np.nan] * 10, "missing values"),
        (pd.array([1, None] * 10), "missing values"),
        ([1, np.inf] * 10, "infinity"),
        (["1.5", "high"] * 10, "RobustELMClassifier"),
        (pd.date_range("2020", periods=20), "real numbers"),
        ([np.timedelta64(1, "s"), np.timedelta64(1, "h")] * 10, "real numbers"),
        (np.ones((20, 2)), "2 targets"),
    ],
)
def test_bad_targets_are_named(y, words):
    with pytest.raises(ValueError, match=words):
        fit(hills(20)[0], y)


def test_the_classifier_names_the_regressor_when_given_prices():
    X, y, _ = hills(300)
    with pytest.raises(ValueError, match="RobustELMRegressor"):
        RobustELMClassifier().fit(X, y)


def test_a_very_wide_layer_keeps_the_digits_that_a_curve_needs():
    X = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
    y = X[:, 0] * X[:, 1] + X[:, 2]  # the product is 25% of the variance, and second order in gamma
    assert fit(X, y, hidden="rbf", gamma=0.003).score(X, y) > 0.99


@pytest.mark.parametrize(("rows", "wrong"), [(500, 0), (3000, 0), (3000, 0.1)])
def test_a_small_group_whose_targets_are_rightly_far_out_is_learnt(rows, wrong):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=rows), "plan": np.where(np.arange(rows) % 50, "basic", "gold")})
    y = 100 + 10 * X["size"] + 900 * (X["plan"] == "gold") + rng.normal(size=rows)
    model = fit(*corrupt_targets(X, y, wrong, random_state=0))
    assert model.score(X, y) > 0.98
    assert np.mean(X.index[::50].isin(model.label_issues().index)) < 0.25 + wrong


def test_slips_beside_a_common_value_do_not_widen_the_first_fit():
    grades = np.repeat([4.0, 5, 6, 7, 8, 60], [100, 200, 450, 150, 75, 25])
    objective = BoundedSquares().fitted_to(grades, np.ones(len(grades)))
    assert objective.centre + objective.spread * objective.bulk[1] == pytest.approx(8)


def test_targets_may_be_written_as_money():
    X, y, _ = hills(60)
    amounts = np.round(100 * y, 2)
    assert_allclose(fit(X, [f"${each:,.2f}" for each in amounts]).predict(X), fit(X, amounts).predict(X))
