"""Formulas against NumPy, by way of the expressions that users read."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr

from rockelm import _core
from rockelm._common.runtime import runtime
from rockelm._table.formulas import GROUP_MEAN, NUMBER, PRODUCT, RATIO, SUM, Formulas

NAMES = list("abcd")


def drawn(numbers, codes, weights=None, seed=0, rounds=2, n_arithmetic=30, n_alike=3):
    weights = np.ones(len(numbers)) if weights is None else weights
    formulas, options = Formulas.none(), _core.DrawOptions(n_arithmetic, 0.3, n_alike, 5, least_group=5)
    for _ in range(rounds):
        terms = formulas.selected(np.arange(len(formulas) - 1, -1, -4)).with_numbers(
            np.arange(numbers.shape[1])
        )
        formulas = Formulas.of(
            _core.draw_candidates(terms.compiled, numbers, codes, weights, options, seed, runtime())
        )
    return formulas


def one(operation, a, b):
    steps = np.array([[NUMBER, 0, 0, 0], [NUMBER, 1, 0, 0], [operation, 0, 1, operation == SUM]], np.int32)
    formulas = Formulas(steps, np.ones(int(operation == SUM)), np.array([2], np.int32))
    return formulas(np.c_[a, b].astype(float), np.empty((len(a), 0), np.int32))[:, 0]


@given(
    seed=st.integers(0, 999),
    rows=st.integers(40, 400),
    dtype=st.sampled_from(["f8", "f4"]),
    order=st.sampled_from("CF"),
)
def test_each_formula_is_its_expression_in_numpy(seed, rows, dtype, order):
    rng = np.random.default_rng(seed)
    numbers = np.asarray(
        np.exp(rng.normal(size=(rows, 4)) + rng.normal(size=(rows, 1))) * [1, -3, 1e4, 1e-3], dtype, order
    )
    numbers[1:][rng.random((rows - 1, 4)) < 0.05] = np.nan
    codes, weights = rng.integers(-1, 9, (rows, 1), np.int32), rng.uniform(0.5, 2, rows)

    def mean(x, code):
        known = ~np.isnan(x) & (code >= 0)
        overall = np.sum((weights * x)[known]) / (weights[known].sum() + 1e-300)
        members = (code[:, None] == code) & known
        shrunk = (members @ np.nan_to_num(weights * x) + overall) / (members @ weights + 1)
        return np.where(members.sum(axis=1) >= 5, shrunk, overall)

    formulas = drawn(numbers, codes, weights, seed)
    texts = formulas.expressions(NAMES, ["g"])
    scope = dict(zip(NAMES, numbers.T.astype(float), strict=True), g=codes[:, 0], mean=mean)
    with np.errstate(all="ignore"):
        expected = np.column_stack([eval(text.replace(" by ", ", "), scope) for text in texts])
    is_plain = np.isfinite(expected) | np.isnan(numbers).any(axis=1, keepdims=True) & np.isnan(expected)
    assert_allclose(formulas(numbers, codes)[is_plain], expected[is_plain], rtol=1e-6, atol=1e-9)
    assert is_plain.mean() > 0.9 and len(texts) >= 20


@given(
    arrays(
        float,
        (12, 3),
        elements=st.floats(allow_infinity=False) | st.sampled_from([0.0, -0.0, 1.7e308, 5e-324]),
    )
)
def test_no_value_is_infinite_and_only_a_missing_number_makes_one_missing(numbers):
    codes = np.arange(12, dtype=np.int32)[:, None] % 2
    formulas = drawn(numbers, codes)
    values = formulas(numbers, codes)
    assert np.isfinite(formulas.constants).all() and not np.isinf(values).any()
    assert not np.isnan(values[~np.isnan(numbers).any(axis=1)]).any()


def test_a_ratio_keeps_its_order_through_zero_and_overflow():
    ratios = one(
        RATIO, [-1, -1, 0, 0, 1, 1e308, 1, np.nan, 0], [0, 1e-9, 0, 5, 1e-9, 1e-308, -0.0, 0, np.nan]
    )
    assert_allclose(ratios, [-1e150, -1e9, 0, 0, 1e9, 1e150, 1e150, np.nan, np.nan])
    assert one(PRODUCT, [1e308], [-1e308]) == -1e150
    assert one(SUM, [1.7e308], [1.7e308]) == 1e150


def test_a_code_beyond_the_groups_gets_the_mean_of_all():
    formulas = Formulas(
        np.array([[GROUP_MEAN, 0, 0, 3]], np.int32), np.array([5.0, 1, 2]), np.zeros(1, np.int32)
    )
    assert_array_equal(
        formulas(np.zeros((4, 1)), np.array([[-1], [0], [1], [2]], np.int32))[:, 0], [5, 1, 2, 5]
    )


def test_candidates_differ_and_alike_columns_are_always_contrasted():
    rng = np.random.default_rng(0)
    numbers, names = np.exp(rng.normal(size=(300, 30))), [f"x{j}" for j in range(30)]
    numbers[:, 28], numbers[:, 29] = np.array([numbers[:, 20], 365 / numbers[:, 21]]) * rng.uniform(
        1, 1.02, (2, 300)
    )
    texts = drawn(numbers, np.empty((300, 0), np.int32), rounds=1, n_arithmetic=200).expressions(names, [])
    assert len(set(texts)) == len(texts) >= 200
    assert {"x20 / x28", "x20 - x28", "x21 * x29"} <= set(texts)


def test_no_candidate_uses_a_constant_or_orders_the_rows_as_a_column_does():
    numbers, codes = (
        np.c_[np.random.default_rng(0).uniform(1, 2, (200, 2)), np.full(200, 3)],
        np.empty((200, 0), np.int32),
    )
    formulas = drawn(numbers, codes, rounds=3, n_arithmetic=200)
    assert len(formulas) > 100 and not any("c" in text for text in formulas.expressions(NAMES, []))
    assert np.abs(spearmanr(numbers[:, :2], formulas(numbers, codes)).statistic[:2, 2:]).max() < 1 - 1e-9
    assert not len(drawn(numbers[:, 2:], codes))


def test_coarse_bins_are_of_about_equal_size_and_in_the_order_of_the_values():
    numbers, codes = np.random.default_rng(0).normal(size=(9001, 4)), np.empty((9001, 0), np.int32)
    numbers[::50, 0] = np.nan
    formulas = drawn(numbers, codes)
    values, bins = formulas(numbers, codes), formulas.compiled.coarse_bins(numbers, codes, 8, runtime())
    assert_array_equal(bins == 0, np.isnan(values))
    for column, binned in zip(values.T, bins.T.astype(int), strict=True):
        assert (np.diff(binned[np.argsort(column)][: np.count_nonzero(binned)]) >= 0).all()
        assert_allclose(np.bincount(binned)[1:] / len(binned), 1 / 8, atol=0.08)


@pytest.mark.parametrize(
    ("steps", "n_constants", "output", "message"),
    [
        ([[NUMBER, 2, 0, 0]], 0, 0, "column that is not there"),
        ([[GROUP_MEAN, 0, 1, 1]], 1, 0, "column that is not there"),
        ([[NUMBER, 0, 0, 0], [RATIO, 0, 1, 0]], 0, 1, "malformed"),
        ([[NUMBER, 0, 0, 0], [SUM, 0, 0, 0]], 0, 1, "malformed"),
        ([[9, 0, 0, 0]], 0, 0, "malformed"),
        ([[GROUP_MEAN, 0, 0, 3]], 2, 0, "differ in size"),
        ([[NUMBER, 0, 0, 0]], 0, 1, "no such step"),
    ],
)
def test_malformed_formulas_are_refused(steps, n_constants, output, message):
    formulas = Formulas(np.array(steps, np.int32), np.ones(n_constants), np.array([output], np.int32))
    with pytest.raises(ValueError, match=message):
        formulas(np.zeros((3, 2)), np.zeros((3, 1), np.int32))
