"""Rows as dictionaries."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rockelm
from estimators import ALL, each, make, output
from samples import blobs, every_kind

pytestmark = pytest.mark.filterwarnings("ignore:Column")


@pytest.fixture(scope="module")
def fitted():
    X, effects = every_kind(400)
    return make("RobustELMRegressor", effort="low").fit(X, sum(effects.values())), X


def test_every_method_takes_records_in_any_order_with_other_keys(fitted):
    model, X = fitted
    records = [dict(reversed(record.items())) | {"request": [1]} for record in X[:12].to_dict("records")]
    for method in (model.predict, model.predict_interval, model.explain):
        assert_allclose(method(records), method(X[:12]), atol=1e-9)
    assert_allclose(model.predict(records[0]), model.predict(X[:1]))
    assert_allclose(model.predict(X[:3].to_dict("list")), model.predict(X[:3]))
    assert model.drift(records).equals(model.drift(X[:12]))


def test_cells_as_json_gives_them(fitted):
    model, X = fitted
    record = X[:1].assign(amount=np.nan).to_dict("records")[0]
    as_json = record | {
        "amount": None,
        "day": str(record["day"]),
        "wait": str(record["wait"]),
        "code": str(record["code"]),
    }
    assert_allclose(model.predict([as_json]), model.predict([record]))


def test_numbers_and_categories_build_no_pandas_object(monkeypatch):
    X, y = blobs()
    model = make("RobustELMClassifier").fit(pd.DataFrame({"x": X[:, 0], "kind": np.where(y, "a", "b")}), y)
    for kind in (pd.DataFrame, pd.Series):
        monkeypatch.setattr(kind, "__init__", None)
    assert model.predict([{"kind": "a", "x": 0}]) == [1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda record: {key: cell for key, cell in record.items() if key != "town"},
            "Record 1 lacks the key 'town'",
        ),
        (lambda record: record | {"amount": "much"}, "'amount'"),
        (lambda record: record | {"amount": np.inf}, "'amount'"),
        (lambda record: record | {"size": ["S"]}, "a list under 'size'"),
        (lambda record: record | {"day": 5}, "'day'"),
        (lambda record: list(record.values()), "Record 1 is a list"),
    ],
)
def test_a_bad_record_is_refused_by_its_key(fitted, change, cause):
    model, X = fitted
    first, second = X[:2].to_dict("records")
    with pytest.raises(ValueError, match=cause):
        model.predict([first, change(second)])


@each(ALL)
def test_every_estimator_takes_them(name):
    X, y = blobs()
    X = pd.DataFrame(X, columns=list("abcd"))
    model = make(name, n_hidden=10, n_estimators=3).fit(X.to_dict("records"), y)
    assert_allclose(output(model, X.iloc[:5, ::-1].to_dict("records")), output(model, X[:5]), atol=1e-9)
    with pytest.raises(ValueError, match="'b'"):
        output(model, [{"a": 1, "b": "x", "c": 1, "d": 1}])


def test_columns_that_are_numbered():
    X, y = blobs()
    model = rockelm.RobustELMClassifier().fit(frame := pd.DataFrame(X), y)
    assert_array_equal(model.predict(frame.to_dict("records")), model.predict(frame))


def test_a_boolean_is_refused_where_the_levels_are_words():
    X = pd.DataFrame({"owner": ["yes", "no"] * 20, "code": pd.Categorical([1, 2, 3, 4] * 10)})
    X["x"] = np.linspace(0, 1, 40) ** 2
    model = make("RobustELMRegressor", effort="low").fit(X, np.arange(40) % 2)
    assert (
        len(model.predict([{"owner": "perhaps", "code": 9, "x": 0}, {"owner": None, "code": 1, "x": 0}])) == 2
    )
    with pytest.raises(ValueError, match="'owner' needs text such as 'yes', not True"):
        model.predict({"owner": True, "code": 1, "x": 0})
