"""New rows are read as the training rows were."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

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
