"""RobustELMClassifier on tables as users hold them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from estimators import make
from samples import blobs, with_missing


def fit(X, y, **parameters):
    return make("RobustELMClassifier", **parameters).fit(X, y)


@pytest.fixture
def mixed():
    """Each column decides some of the labels."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "amount": rng.normal(size=400),
            "town": rng.choice(["Oslo", "Lima", "Pune"], 400),
            "member": rng.random(400) < 0.5,
            "grade": pd.Categorical(rng.choice([10, 20, 30], 400)),
        }
    )
    return frame, frame["amount"] + (frame["town"] == "Lima") - frame["member"] + (frame["grade"] == 20) > 0


def test_text_boolean_and_categorical_columns_all_inform(mixed):
    X, y = mixed
    model = fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.93
    assert model.feature_importances_.min() > 0.05


def test_polars_nullable_types_and_object_arrays_give_the_same_fit(mixed):
    polars = pytest.importorskip("polars")
    X, y = mixed[0].drop(columns="grade"), mixed[1]
    X.loc[::7, "amount"], X.loc[::11, "town"] = np.nan, None
    expected = fit(X, y).predict_proba(X)
    for other in (polars.from_pandas(X), X.convert_dtypes(), X.to_numpy()):
        assert_allclose(fit(other, y).predict_proba(other), expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore:Column .town. has values")
def test_unseen_levels_and_new_missing_values_are_taken_at_prediction(mixed):
    X, y = mixed
    model = fit(X, y)
    for changed in (
        X.assign(town="Accra"),
        X.assign(town=None),
        X.assign(amount=X["amount"].mask(X.index % 5 == 0)),
    ):
        assert model.score(changed, y) > 0.7


def test_missing_values_that_depend_on_the_class_inform():
    X, y = blobs(400, gap=0)
    X[y == 1, 0] = np.nan
    assert fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95


def test_a_table_too_wide_for_em_is_still_filled():
    X, y = blobs(80, 1100, gap=0)
    X = with_missing(X + y[:, None], 0.2)
    assert fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9


def test_an_identifier_is_ignored_with_a_warning(mixed):
    X, y = mixed
    wider = X.assign(extra=[f"user-{n:x}z" for n in range(400)])
    with pytest.warns(UserWarning, match="'extra'.*identifier"):
        model = fit(wider, y)
    assert model.columns_.loc["extra", "kind"] == "ignored"
    assert_allclose(model.predict_proba(wider), fit(X, y).predict_proba(X))


def test_numbers_held_as_text_are_read_unless_listed_as_categories(mixed):
    X, y = mixed
    clean = X.round({"amount": 1})
    X = clean.assign(amount=clean["amount"].astype(str).str.replace(".", ","))
    assert_allclose(fit(X, y).predict_proba(X), fit(clean, y).predict_proba(clean))
    listed = fit(X, y, categorical_features=["amount"])
    assert listed.columns_.loc["amount", "kind"] == "category"
    assert listed.score(X, y) > 0.8


def test_other_columns_at_prediction_are_refused(mixed):
    X, y = mixed
    with pytest.raises(ValueError, match="same order"):
        fit(X, y).predict(X.iloc[:, ::-1])


def test_numeric_codes_in_single_precision_are_learnt():
    rng = np.random.default_rng(0)
    codes = rng.integers(60, size=1501)
    X, y = np.c_[codes, rng.normal(size=1501)].astype(np.float32), rng.integers(2, size=60)[codes]
    assert fit(X[:1201], y[:1201]).score(X[1201:], y[1201:]) > 0.95
