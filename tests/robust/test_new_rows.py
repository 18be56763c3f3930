"""New rows are read as the training rows were."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from rockelm import RobustELMClassifier, RobustELMRegressor
from samples import blobs


def fit(X, y, **parameters):
    return RobustELMRegressor(random_state=0, n_hidden=50, **parameters).fit(X, y)


@pytest.mark.parametrize("missing_in_training", [0, 2])
def test_a_first_missing_value_is_filled_from_the_other_columns(missing_in_training):
    rng = np.random.default_rng(0)
    area = rng.normal(100, 20, 1500)
    X = np.c_[area, area / 25 + rng.normal(0, 0.3, 1500)]
    X[:missing_in_training, 0] = np.nan
    predicted = fit(X, area, hidden="grown").predict(np.array([[np.nan, 3], [np.nan, 4], [np.nan, 5]]))
    assert_allclose(predicted, [78, 100, 122], atol=3)


@pytest.mark.parametrize(("fitted_on", "given"), [("f8", "f4"), ("f4", "f8")])
def test_a_numeric_code_matches_in_either_precision(fitted_on, given):
    rng = np.random.default_rng(0)
    item = rng.integers(300, size=2500)
    X, y = (
        np.c_[np.round(rng.uniform(1, 99, 300), 2)[item], rng.normal(size=2500)],
        rng.normal(size=300)[item],
    )
    model = fit(X.astype(fitted_on), y)
    assert model.score(X.astype(fitted_on), y) > 0.9
    assert_allclose(model.predict(X.astype(given)), model.predict(X.astype(fitted_on)), atol=0.05)


def test_a_long_code_is_not_taken_for_a_neighbour_with_the_same_float32():
    rng = np.random.default_rng(0)
    item = rng.integers(100, size=1000)
    codes = 1e9 + 1 + 1000 * np.arange(100)
    model = fit(np.c_[codes[item], rng.normal(size=1000)], rng.normal(size=100)[item])
    predictor = model._model_.predictor
    (encoding,) = predictor.members[0].encoding.statistics
    assert (encoding.rows_of(predictor.reader(np.c_[codes + 1, codes])) == -1).all()


def test_a_level_matches_in_any_case_unless_training_had_both():
    plans = np.resize(["gold plan", "basic", "US", "us"], 200)
    model = fit(pd.DataFrame({"plan": plans}), np.resize([100.0, 0, 30, 60], 200))
    spelled = pd.DataFrame({"plan": ["Gold Plan", " GOLD  PLAN ", "Basic", "US", "us"]})
    assert_allclose(model.predict(spelled), [100, 100, 0, 30, 60], atol=2)
    assert np.ptp(model.predict(pd.DataFrame({"plan": ["Us", "never seen"]}))) == 0


def test_groups_that_are_the_classes_are_refused():
    X, y = blobs(classes=3)
    with pytest.raises(ValueError, match="not the classes"):
        RobustELMClassifier().fit(X, y, groups=y)


@pytest.mark.parametrize("hidden", ["auto", "rbf"])
def test_a_prediction_does_not_turn_back_beyond_the_training_range(hidden):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (400, 2))
    model = fit(X, 3 * X[:, 0] + X[:, 1] + rng.normal(size=400), hidden=hidden)
    edge, beyond, far, wild = model.predict(np.array([[x, 5] for x in (10, 15, 50, 1e30)]))
    assert edge == pytest.approx(35, abs=1.5)
    assert edge <= beyond <= far == wild < 66
    assert hidden == "rbf" or beyond > edge + 3


@pytest.mark.parametrize("rows", [60, 600])
def test_an_exact_linear_relation_is_found_and_no_row_doubted(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows + 500, 4))
    model = fit(X[:rows], X[:rows] @ [1, -2, 0.5, 3])
    assert_allclose(model.predict(X[rows:]), X[rows:] @ [1, -2, 0.5, 3], atol=0.01)
    assert model.label_issues().empty


def test_an_unseen_level_is_an_average_one_whatever_rare_levels_did():
    rng = np.random.default_rng(0)
    is_rare, x = rng.random(3000) < 0.1, rng.normal(size=3000)
    shop = np.where(is_rare, 100 + np.arange(3000), rng.integers(40, size=3000))
    y = x + np.where(is_rare, 3, np.cos(shop)) + 0.3 * rng.normal(size=3000)
    X = pd.DataFrame({"shop": [f"s{k}" for k in shop], "x": x})
    predicted = fit(X, y).predict(pd.DataFrame({"shop": "new", "x": [-1.0, 0, 1]}))
    assert_allclose(predicted, y.mean() + np.array([-1, 0, 1]), atol=0.5)


@pytest.mark.parametrize("key", [float, "p{}".format])
@pytest.mark.parametrize("seed", range(2))
def test_a_new_subject_is_judged_by_the_other_columns_where_a_code_gave_the_old_ones_away(seed, key):
    def visits(n_subjects, rng):
        code, risk = rng.random(n_subjects), rng.normal(size=n_subjects)
        fails = risk + rng.normal(size=n_subjects) > 0.7
        who = np.repeat(np.arange(n_subjects), rng.integers(1, np.where(fails, 5, 12)))
        columns = {"code": list(map(key, code[who])), "test": risk[who] + rng.normal(0, 0.5, len(who))}
        return pd.DataFrame(columns), fails[who]

    rng = np.random.default_rng(seed)
    model, (X, y) = RobustELMClassifier(random_state=0, n_hidden=50).fit(*visits(300, rng)), visits(1000, rng)
    with warnings.catch_warnings(action="ignore"):
        risks = model.predict_proba(X)[:, 1]
    assert 1 / 1.5 < risks.mean() / y.mean() < 1.5
    assert roc_auc_score(y, risks) > 0.7


@pytest.mark.parametrize("hidden", ["auto", "grown"])
def test_an_unseen_one_hot_level_gets_the_mean_over_the_known_ones(hidden):
    rng = np.random.default_rng(0)
    plan, x = rng.choice(list("abcd"), 1200, p=[0.85, 0.05, 0.05, 0.05]), rng.normal(size=1200)
    y = x + 5 * (plan != "a") + 0.3 * rng.normal(size=1200)
    model = fit(pd.DataFrame({"plan": plan, "x": x}), y, hidden=hidden)
    predicted = model.predict(pd.DataFrame({"plan": ["new", "a", "new"], "x": [-1.0, 0, 1]}))
    assert_allclose(predicted, [0.75 - 1, 0, 0.75 + 1], atol=0.3)


@pytest.mark.filterwarnings("ignore:Column 'shop'")
@pytest.mark.parametrize("link", [np.asarray, np.exp])
def test_an_unseen_level_gets_the_mean_and_an_interval_as_wide_as_the_levels_differ(link):
    rng = np.random.default_rng(0)
    shop, x = rng.integers(150, size=3000), rng.normal(size=3000)
    y = link(rng.normal(size=150)[shop] + x / 2 + rng.normal(size=3000) / 5)
    X = pd.DataFrame({"shop": [f"s{k}" for k in shop], "x": x})
    model, new = fit(X, y), X.assign(shop="new")
    assert model.predict(new).mean() == pytest.approx(y.mean(), abs=0.1 * y.std())
    low, high = model.predict_interval(new).T
    assert np.mean((low <= y) & (y <= high)) > 0.75
