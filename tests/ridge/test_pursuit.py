"""Matching pursuit against forward selection by scikit-learn's least squares."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from rockelm import _core
from rockelm._common.runtime import runtime


@given(seed=st.integers(0, 999), outputs=st.integers(1, 3))
def test_each_step_takes_the_best_column_and_the_criterion_ends_them(seed, outputs):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(80, 12)) + rng.normal(size=(80, 1)) + 3, rng.uniform(0.5, 2, 80)
    Y = X[:, :4] @ (rng.normal(size=(4, outputs)) + 1) + rng.normal(size=(80, outputs))

    def error(columns):
        fitted = LinearRegression().fit(X[:, columns], Y, weights).predict(X[:, columns])
        return weights @ np.sum((Y - fitted) ** 2, axis=1)

    path, criteria = (
        [],
        [80 * outputs * np.log(weights @ np.sum((Y - np.average(Y, 0, weights)) ** 2, axis=1))],
    )
    for steps in range(1, 6):
        path.append(min(set(range(12)) - set(path), key=lambda j: error([*path, j])))
        criteria.append(80 * outputs * np.log(error(path)) + steps * (outputs * np.log(80) + 2 * np.log(12)))
    assert _core.pursue_columns(X, Y.T, weights, 5, runtime()).tolist() == path[: np.argmin(criteria)]


def test_copies_of_a_column_and_flat_columns_are_not_chosen():
    x = np.random.default_rng(0).normal(size=(50, 2))
    X, ones = np.c_[np.zeros(50), x, x, np.full(50, 1e3)], np.ones(50)
    assert sorted(_core.pursue_columns(X, x.sum(axis=1)[None], ones, 9, runtime()) % 2) == [0, 1]
    assert _core.pursue_columns(X[:, :1], x.T, ones, 9, runtime()).tolist() == []
