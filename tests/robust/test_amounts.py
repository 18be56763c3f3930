"""Targets that are right, however skewed, and what the regressor says when it cannot tell."""

import re

import numpy as np
import pytest

from rockelm import RobustELMRegressor

pytestmark = pytest.mark.filterwarnings("error:The fit set aside")


def fit(X, y, **parameters):
    return RobustELMRegressor(random_state=0, n_hidden=50, **parameters).fit(X, y)


def claims(seed, rows=4000):
    """Half are settled at a flat fee, which makes the others look far out."""
    rng = np.random.default_rng(seed)
    y = np.where(rng.random(rows) < 0.5, rng.normal(1000, 20, rows), 700 * (1 + rng.pareto(1.5, rows)))
    return rng.normal(size=(rows, 3)), y


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", range(3))
def test_a_smooth_tail_keeps_its_total_and_columns_that_say_nothing_list_nothing(seed, sign):
    X, y = claims(seed)
    model = fit(X, sign * y)
    assert model.predict(X).mean() == pytest.approx(sign * y.mean(), rel=0.02)
    assert model.label_issues().empty
    assert model.noise_rate_ < 0.01


def test_a_typo_far_beyond_a_smooth_tail_is_left_out_of_the_total():
    X, y = claims(0)
    with pytest.warns(UserWarning, match="set aside 100%"):
        model = fit(X, np.r_[1e12, y[1:]])
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.02)


def test_a_fit_says_how_much_it_set_aside_and_how_to_keep_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 3))
    usual, events = 100 + 10 * X[:, 0] + rng.normal(size=1000), 1000.0 * (rng.random(1000) < 0.08)
    with pytest.warns(UserWarning, match="robustness=0") as caught:
        fit(X, usual + events)
    share = int(re.search(r"(\d+)%", str(caught[0].message))[1]) / 100
    assert share == pytest.approx(events.sum() / (usual + events).sum(), abs=0.01)
    assert fit(X, usual + events, robustness=0).predict(X).mean() == pytest.approx(
        (usual + events).mean(), rel=0.02
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_predictions_and_intervals_keep_the_targets_sign(sign):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    y = rng.poisson(0.5 * np.exp(1.2 * X[:, 0]))
    model = fit(X[:800], sign * y[:800])
    low, high = np.sort(sign * model.predict_interval(X[800:])).T
    assert (sign * model.predict(X[800:])).min() >= 0 <= low.min()
    assert np.mean((low <= y[800:]) & (y[800:] <= high)) > 0.87
    assert (sign * fit(X[:800], sign * (y[:800] - 1)).predict(X[800:])).min() < -0.5
