"""Columns that have changed since training."""

import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import ks_2samp
from sklearn import config_context

from estimators import make
from samples import blobs, every_kind


@pytest.fixture(scope="module")
def fitted():
    X, effects = every_kind(4000)
    X = X.assign(noise=np.random.default_rng(1).normal(size=4000))
    y = 2 * effects["amount"] + effects["note"] + effects["day"] + effects["town"]
    with warnings.catch_warnings(action="ignore"):
        return make("RobustELMRegressor", effort="low").fit(X[:2000], y[:2000], np.exp(X["noise"][:2000])), X[
            2000:
        ]


def said(model, X):
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.predict(X)
    return [str(each.message) for each in caught]


def test_ordinary_batches_and_later_dates_raise_nothing(fitted):
    model, X = fitted
    later = X.assign(day=X["day"] + pd.Timedelta(days=900))
    for batch in (later, *(X.sample(size, random_state=k) for k in range(5) for size in (1, 10, 30, 300))):
        assert said(model, batch) == []
        assert not model.drift(batch)["changed"].any()
    assert model.drift(later).loc["day", "out_of_range"] == 1


@pytest.mark.parametrize(
    ("column", "change", "share"),
    [
        ("amount", lambda cells: 100 * cells, "out_of_range"),
        ("amount", lambda cells: cells / 100 + 1, "shift"),
        ("amount", lambda _: np.nan, "missing"),
        ("day", lambda _: None, "missing"),
        ("town", lambda _: None, "missing"),
        ("town", lambda cells: "new " + cells, "unseen"),
        ("note", lambda _: "", "missing"),
        ("note", lambda _: "ganz andere Wörter", "unseen"),
    ],
)
def test_a_gross_change_is_named_once_however_many_blocks(fitted, column, change, share):
    model, X = fitted
    broken = X.assign(**{column: change(X[column])})
    found = model.drift(broken)
    assert found.index[found["changed"]].tolist() == [column]
    assert found.loc[column, share] > 0.7
    with config_context(working_memory=0):
        warned = said(model, broken)
    assert 1 <= len(warned) == len(set(warned)) <= 2
    assert all(text.startswith(f"Column {column!r}") for text in warned)


def test_a_column_that_does_not_matter_or_a_mild_change_is_only_in_the_report(fitted):
    model, X = fitted
    broken = X.assign(noise=np.nan, amount=X["amount"] + 0.7, size="S")
    assert said(model, broken) == []
    assert model.drift(broken).query("changed").index.tolist() == ["amount", "size", "noise"]


def test_the_shift_of_a_number_is_about_the_kolmogorov_smirnov_distance():
    X, y = blobs(2000)
    model, moved = make("RobustELMClassifier", effort="low").fit(X, y), X * [1, 1, 2, 1] + [0, 0, 0, 1]
    assert model.drift(moved)["shift"].tolist() == pytest.approx(ks_2samp(X, moved).statistic, abs=0.02)


def test_a_sparse_model_has_no_profile():
    X, y = blobs()
    with pytest.raises(ValueError, match="dense input"):
        make("RobustELMClassifier").fit(sparse.csr_array(X), y).drift(X)


def test_cents_are_noticed_in_a_column_that_is_mostly_zero():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"claim": (rng.random(4000) < 0.2) * rng.gamma(4, 50, 4000), "x": rng.normal(size=4000)})
    model = make("RobustELMRegressor", effort="low").fit(X[:2000], (X["claim"] + X["x"])[:2000])
    assert not said(model, X[2000:])
    assert "'claim' has changed" in said(model, X[2000:] * [100, 1])[0]
