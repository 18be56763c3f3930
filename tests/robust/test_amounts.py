"""Targets that are right, however skewed, and what the regressor says when it cannot tell."""

import re

import numpy as np
import pytest
from sklearn.linear_model import TweedieRegressor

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
    assert np.mean((low <= y[800:]) & (y[800:] <= high)) > 0.85
    assert (sign * fit(X[:800], sign * (y[:800] - 1)).predict(X[800:])).min() < -0.5


@pytest.mark.parametrize("seed", range(5))
def test_slipped_decimals_beside_real_jumps_do_not_pass_for_skew(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1500, 3))
    usual, slipped = 100 + 20 * X[:, 0], rng.random(1500) < 0.05
    y = usual + 3 * rng.normal(size=1500) + (rng.random(1500) < 0.15) * rng.exponential(30, 1500)
    with pytest.warns(UserWarning, match="set aside"):
        model = fit(X, np.where(slipped, 10 * y, y))
    assert np.sqrt(np.mean((model.predict(X) - (usual + 0.15 * 30)) ** 2)) < 5
    assert (model.label_quality_[slipped] < 0.01).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_errors_are_listed_whichever_side_is_long(sign):
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = sign * (np.exp(X[:, 0] / 2) + X[:, 1] / 10)
    y[:5] += 5
    assert set(fit(X, y).label_issues(top=5).index) == set(range(5))


def product(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    return X, np.exp(3 + 1.5 * X[:, 0] + X[:, 1]), rng


@pytest.mark.parametrize("robustness", ["auto", 0])
@pytest.mark.parametrize("rows", [300, 1000])
def test_a_product_of_columns_gets_a_log_link_and_small_values_are_right_too(rows, robustness):
    X, means, rng = product(rows + 2000)
    y = means * rng.gamma(20, 0.05, len(X))
    auto = fit(X[:rows], y[:rows], robustness=robustness)
    plain = fit(X[:rows], y[:rows], loss="squared_error", robustness=0, effort="low")
    assert (auto.link_, plain.link_) == ("log", "identity")
    errors = [np.median(np.abs(model.predict(X[rows:]) / means[rows:] - 1)) for model in (auto, plain)]
    assert errors[0] < 0.12 < 0.2 < errors[1]
    low, high = auto.predict_interval(X[rows:]).T
    is_covered, is_small = (low <= y[rows:]) & (y[rows:] <= high), means[rows:] < 20
    assert min(is_covered[is_small].mean(), is_covered[~is_small].mean()) > 0.8
    assert len(auto.label_issues()) < 0.01 * rows


def test_a_log_link_estimates_the_mean_and_not_the_median():
    X, means, rng = product(4000)
    is_noisy = X[:, 2] > 0
    model = fit(
        X, means * np.where(is_noisy, rng.exponential(size=4000), rng.gamma(20, 0.05, 4000)), robustness=0
    )
    assert model.link_ == "log"
    ratios = model.predict(X) / means
    assert np.median(ratios[is_noisy]) == pytest.approx(np.median(ratios[~is_noisy]), rel=0.1)


def test_a_sum_of_skewed_columns_keeps_the_identity_link():
    X = np.exp(1.5 * np.random.default_rng(0).normal(size=(600, 2)))
    assert fit(X, X.sum(axis=1)).link_ == "identity"


def test_a_log_link_does_not_blow_up_beyond_the_training_rows():
    X, means, _ = product(300)
    assert means.max() < fit(X, means).predict(np.full((1, 3), 50.0))[0] < 2.5 * means.max()


def test_a_typo_of_the_other_sign_keeps_the_log_link():
    X, means, rng = product(1000)
    assert fit(X, np.r_[-1, (means * rng.gamma(10, 0.1, 1000))[1:]]).link_ == "log"


def test_a_typo_on_the_largest_row_does_not_join_a_smooth_tail():
    X, means, rng = product(1500)
    y = np.where(means == means.max(), 100, rng.lognormal(-0.32, 0.8, 1500)) * means
    with pytest.warns(UserWarning, match="set aside"):
        model = fit(X, y)
    assert np.median(model.predict(X) / means) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("share", "factor", "deviation"), [(0.1, 25, 0.6), (0.2, 10, 0.22)])
def test_a_second_kind_of_case_is_not_taken_for_slips(share, factor, deviation):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 3))
    y = (
        np.exp(0.4 * X[:, 0])
        * rng.lognormal(0, deviation, 2000)
        * np.where(rng.random(2000) < share, factor, 1)
    )
    assert fit(X, y).predict(X).mean() == pytest.approx(y.mean(), rel=0.1)


@pytest.mark.parametrize(("loss", "power"), [("poisson", 1), ("tweedie", 1.3), ("gamma", 2)])
def test_a_named_loss_on_a_linear_layer_is_scikit_learns_glm(loss, power):
    rng = np.random.default_rng(0)
    X, exposure = rng.normal(size=(2000, 3)), rng.uniform(0.5, 2, 2000)
    means = np.exp(X[:, 0] / 2 + np.abs(X[:, 1]) / 2)  # which no line fits, so that each power has its own
    y = means * rng.gamma(4, 0.25, 2000) if power == 2 else rng.poisson(exposure * means) / exposure
    model = RobustELMRegressor(loss=loss, power=power, hidden="linear", random_state=0).fit(X, y, exposure)
    glm = TweedieRegressor(power=power, link="log", alpha=0).fit(X, y, exposure)
    assert np.mean(np.abs(model.predict(X) / glm.predict(X) - 1)) < 0.02
    assert exposure @ model.predict(X) == pytest.approx(exposure @ y, rel=0.01)


@pytest.mark.parametrize(("loss", "odd", "others"), [("poisson", -1, 1), ("gamma", 0, 1), ("tweedie", 0, 0)])
def test_a_named_loss_refuses_a_target_outside_its_range(loss, odd, others):
    with pytest.raises(ValueError, match=f"loss='{loss}' needs .* y runs from {odd}"):
        fit(product(50)[0], np.r_[odd, others * np.arange(1, 50)], loss=loss)


def test_no_robustness_keeps_even_a_lone_huge_claim_in_the_total():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(3000, 1))
    y = np.r_[5e6, rng.gamma(2, 1000 * np.exp(X[1:, 0]))]
    model = RobustELMRegressor(loss="gamma", robustness=0, effort="low", random_state=0).fit(X, y)
    assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.025)
