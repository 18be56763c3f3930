import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal

from estimators import TAKE_NAN, each, make, output
from rockelm import EMImputer
from samples import blobs, with_missing

MEAN = np.array([1.0, -20, 300, 0])
COVARIANCE = np.outer([1, 5, 30, 0.1], [1, 5, 30, 0.1]) * 0.7 ** np.abs(np.subtract.outer(range(4), range(4)))


def gaussian(rows, seed=0):
    return np.random.default_rng(seed).multivariate_normal(MEAN, COVARIANCE, rows)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(3, 60), st.floats(0, 0.7), st.floats(0.01, 0.9), st.integers(0, 999))
def test_the_penalised_likelihood_never_falls(rows, share, shrinkage, seed):
    X = with_missing(gaussian(rows, seed), share, seed)
    model = EMImputer(shrinkage=shrinkage, max_iter=10_000)
    filled = model.fit_transform(X, sample_weight=np.random.default_rng(seed).uniform(0.5, 2, rows))
    assert np.all(np.diff(model.objective_history_) >= -1e-10)
    assert_array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    assert np.isfinite(filled).all()


def test_a_known_gaussian_is_recovered_from_missing_values_that_depend_on_other_cells():
    X = gaussian(20_000)
    X[X[:, 0] > 1.3, 1] = np.nan  # the observed mean of column 1 is now biased
    X[:, 2:] = with_missing(X[:, 2:], 0.3)
    model, deviations = EMImputer(tol=1e-9).fit(X), np.sqrt(np.diag(COVARIANCE))
    assert_allclose((model.mean_ - MEAN) / deviations, 0, atol=0.03)
    assert_allclose((model.covariance_ - COVARIANCE) / np.outer(deviations, deviations), 0, atol=0.04)


def test_the_fit_maximises_scipys_likelihood():
    X = with_missing(gaussian(80), 0.2)
    model = EMImputer(shrinkage=1e-9, tol=1e-13).fit(X)

    def likelihood(mean, covariance):
        seen = ~np.isnan(X)
        return sum(
            multivariate_normal.logpdf(x[o], mean[o], covariance[np.ix_(o, o)])
            for x, o in zip(X, seen, strict=True)
            if o.any()
        )

    best = likelihood(model.mean_, model.covariance_)
    for step in np.random.default_rng(0).normal(0, 1e-3, (10, 4)):
        assert likelihood(model.mean_ + step * np.sqrt(np.diag(COVARIANCE)), model.covariance_) < best
        assert likelihood(model.mean_, model.covariance_ * np.outer(1 + step, 1 + step)) < best


def test_missing_values_first_met_at_prediction_get_their_conditional_mean():
    model, X = EMImputer().fit(gaussian(200)), with_missing(gaussian(50, 1), 0.5)
    X[0] = np.nan
    mean, covariance = model.mean_, model.covariance_
    for row, filled in zip(X, model.transform(X), strict=True):
        gap = np.isnan(row)
        pull = np.linalg.solve(covariance[np.ix_(~gap, ~gap)], (row - mean)[~gap])
        assert_allclose(filled[gap], mean[gap] + covariance[np.ix_(gap, ~gap)] @ pull, rtol=1e-8)


@each(TAKE_NAN, without=["SoftScaler"])
def test_empty_rows_and_columns_and_wide_tables_work(name):
    X, y = blobs(30, 50)
    X = with_missing(X, 0.2)
    X[3], X[:, 7] = np.nan, np.nan
    assert np.isfinite(output(make(name).fit(X, y), X)).all()


@each(["EMImputer", "UncertainELM", "SelectiveEnsemble"])
def test_too_many_columns_are_refused_with_the_limit(name):
    with pytest.raises(ValueError, match=r"1024.*SimpleImputer"):
        make(name).fit(*blobs(10, 1025))


def test_a_frame_keeps_its_names():
    frame = pd.DataFrame(with_missing(gaussian(20), 0.2), list("abcdefghijklmnopqrst"), list("wxyz"))
    filled = EMImputer().set_output(transform="pandas").fit_transform(frame)
    pd.testing.assert_frame_equal(filled.mask(frame.isna()), frame)
