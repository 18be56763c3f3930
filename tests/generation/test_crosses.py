"""Crosses, and the test that finds them, against sums over pairs of rows."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rockelm import _core
from rockelm._common.runtime import runtime
from rockelm._table.cross_fitting import TargetRows
from rockelm._table.crosses import fit_crosses
from rockelm._table.reader import Cells


@given(seed=st.integers(0, 999), rows=st.integers(1, 90), outputs=st.integers(1, 3))
def test_the_agreement_is_a_z_score_over_equal_rows_in_different_folds(seed, rows, outputs):
    rng = np.random.default_rng(seed)
    table, folds = rng.choice([-0.0, 0.0, 1.5, 7, np.nan], (rows, 4)), rng.integers(7, size=rows)
    residuals, subsets = rng.normal(size=(rows, outputs)), [[0], [1, 3], [0, 1, 2, 3]]
    expected = []
    for subset in subsets:
        cells = np.nan_to_num(table[:, subset], nan=99)
        i, j = np.nonzero((cells[:, None] == cells).all(axis=2) & (folds[:, None] < folds))
        products = residuals[i] * residuals[j]
        expected.append(products.sum() / np.sqrt(np.sum(products**2) + 1e-300))
    assert_allclose(_core.agreements(table, subsets, residuals.T, folds, runtime()), expected, atol=1e-9)


def crossed(signal_of, rows=3000):
    rng = np.random.default_rng(0)
    numbers, codes = (
        np.c_[rng.integers(30, size=rows) / 10, rng.random(rows)],
        rng.integers(30, size=(rows, 2), dtype=np.int32),
    )
    signal = signal_of(
        rng.normal(size=(30, 30))[np.rint(10 * numbers[:, 0]).astype(int), codes[:, 1]], rng.normal(size=rows)
    )
    training = TargetRows(Cells(numbers, codes, None), signal[:, None], np.ones(rows), np.arange(rows) % 7)
    return training, fit_crosses(training, np.arange(2), np.arange(2), 10, rng)


def test_noise_gives_no_cross():
    assert crossed(lambda effect, noise: noise)[1] == []


def test_a_cross_is_a_shrunk_mean_of_at_least_two_rows_of_other_folds():
    training, (cross, *others) = crossed(lambda effect, noise: 0.8 * effect + 0.6 * noise)
    assert (cross.final.numbers.tolist(), cross.final.codes.tolist()) == ([0], [1])
    assert not others  # those that repeat it find nothing left
    cells, folds = training.cells, training.folds
    is_equal = (cells.numbers[:, :1] == cells.numbers[:, 0]) & (cells.codes[:, 1:] == cells.codes[:, 1])
    for seen, values in [
        (is_equal, cross.final(cells)),
        (is_equal & (folds[:, None] != folds), cross.out_of_fold(cells, folds)),
    ]:
        counts = seen.sum(axis=1)
        assert_allclose(
            values[:, 0], (counts >= 2) * (seen @ training.signal[:, 0]) / (counts + 1), atol=1e-5
        )


def test_a_cross_knows_its_numbers_in_single_precision():
    training, (cross,) = crossed(lambda effect, noise: 0.8 * effect + 0.6 * noise)
    single = Cells(training.cells.numbers.astype("f4"), training.cells.codes, None)
    assert_array_equal(cross.final(single), cross.final(training.cells))
