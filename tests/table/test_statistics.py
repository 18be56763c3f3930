"""Columns that are learnt from the targets, and the rows that must leave together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge

from rockelm._table.copies import common_rows, hash_cells
from rockelm._table.cross_fitting import INNER_FOLDS, TargetRows
from rockelm._table.encoding_choice import numeric_codes, useful_pairs
from rockelm._table.reader import Cells, fit_reader
from rockelm._table.target_encoding import fit_target_encoding, prior_rows, totals_by
from rockelm._table.word_scores import fit_word_scores

ROWS = 4000


def target_rows(y, codes=None, numbers=None, weights=None):
    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    centred = y - np.average(y, weights=weights)
    signal = centred / np.sqrt(np.average(centred**2, weights=weights))
    blocks = [np.empty((len(y), 0)) if block is None else block for block in (numbers, codes)]
    cells = Cells(blocks[0], blocks[1].astype(np.int32), None)
    return TargetRows(cells, signal[:, None], weights, np.arange(len(y)) % INNER_FOLDS)


def test_a_training_row_gets_the_shrunk_mean_of_its_level_in_the_other_folds():
    rng = np.random.default_rng(0)
    level = rng.integers(30, size=300)
    data = target_rows(
        rng.normal(size=30)[level] + rng.normal(size=300), level[:, None], weights=rng.uniform(1, 2, 300)
    )
    fitted, signal = fit_target_encoding(data, [0], []), data.signal[:, 0]
    prior = prior_rows(*totals_by(level, data.signal, data.weights))
    others = data.weights * ((level[:, None] == level) & (data.folds[:, None] != data.folds))
    expected = np.c_[others @ signal / (others.sum(axis=1) + prior), np.log1p(others.sum(axis=1))]
    assert_allclose(fitted.out_of_fold(data.cells, data.folds), expected, atol=1e-6)
    unseen = fitted.final(Cells(np.empty((1, 0)), np.array([[-1]]), None))
    assert_allclose(unseen, [[0, np.average(expected[:, 1], weights=data.weights)]], atol=1e-6)


@pytest.mark.parametrize("between", [0.02, 0.1, 0.4])
def test_the_prior_is_the_ratio_of_the_variances(between):
    rng = np.random.default_rng(0)
    level = rng.integers(1000, size=40_000)
    data = target_rows(np.sqrt(between) * rng.normal(size=1000)[level] + rng.normal(size=40_000))
    assert prior_rows(*totals_by(level, data.signal, data.weights)) == pytest.approx(1 / between, rel=0.2)


def test_levels_that_never_recur_give_no_column():
    data = target_rows(np.arange(100.0), np.arange(100)[:, None])
    assert fit_target_encoding(data, [0], []) is None


def test_only_the_pair_that_interacts_is_chosen():
    rng = np.random.default_rng(0)
    codes = rng.integers(20, size=(ROWS, 4))
    y = rng.normal(size=(20, 20))[codes[:, 1], codes[:, 3]] + 2 * rng.normal(size=20)[codes[:, 0]]
    assert useful_pairs(target_rows(y + rng.normal(size=ROWS), codes), np.full(4, 20)) == [(1, 3)]


def test_only_the_numbers_that_act_as_codes_are_found():
    rng = np.random.default_rng(0)
    numbers = rng.integers(60, size=(ROWS, 4)).astype(float)
    y = np.sin(numbers[:, 0] / 9) + (numbers[:, 1] > 30) + rng.normal(size=60)[numbers[:, 2].astype(int)]
    numbers[::9, 2] = np.nan
    assert numeric_codes(target_rows(y + rng.normal(size=ROWS), numbers=numbers)) == [2]


def test_word_scores_are_a_ridge_regression_without_the_rows_fold():
    rng = np.random.default_rng(0)
    design, blank = 1.0 * (rng.random((1500, 80)) < 0.05), np.empty((1500, 0))
    data = target_rows(design @ rng.normal(size=80) + rng.normal(size=1500))
    data = replace(data, cells=Cells(blank, blank.astype(np.int32), sparse.csr_array(design)))
    fitted, held = fit_word_scores(data, np.zeros(80, int)), data.folds == 3
    scores = fitted.out_of_fold(data.cells, data.folds)[held]
    length = np.sum(design**2) / len(design)
    fits = [
        Ridge(2 * length * 4.0**step, fit_intercept=False).fit(design[~held], data.signal[~held])
        for step in range(-3, 4)
    ]
    assert min(np.abs(fit.predict(design[held]).ravel() - scores[:, 0]).max() for fit in fits) < 0.05


def recurring_share(X, y, categories=None):
    cells = fit_reader(X, categories)(X)
    hashes = hash_cells(cells, 0)
    return np.isin(hashes, common_rows(cells, hashes, y)).mean()


@pytest.mark.parametrize("copies", [2, 11, 200])
def test_copies_are_told_from_rows_that_chance_made_equal(copies):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(60) % 2, copies)
    assert recurring_share(rng.normal(size=(60, 4)).repeat(copies, 0), y) == 0
    assert recurring_share(rng.integers(2, size=(60, 40)).repeat(copies, 0), y) == 0
    assert recurring_share(rng.integers(2, size=(60, 12)).repeat(copies, 0), y) == 0
    assert recurring_share(rng.integers(2, size=(len(y), 3)), y) == 1
    assert recurring_share(np.tile(y[:, None], 12), y) == 1


def test_a_code_with_its_name_and_a_crowd_of_blank_rows_are_no_copies():
    rng = np.random.default_rng(0)
    level = rng.integers(300, size=ROWS)
    named = pd.DataFrame({"code": [f"c{k}" for k in level], "name": [f"n{k}" for k in level]})
    assert recurring_share(named, level % 2, ["code", "name"]) > 0.99
    one_hot = np.eye(5)[rng.integers(5, size=(ROWS, 3))].reshape(ROWS, 15)
    assert recurring_share(one_hot, one_hot[:, 0]) == 1
    X = rng.normal(size=(ROWS, 6))
    X[:200] = -9
    assert recurring_share(X, rng.integers(2, size=ROWS)) == 200 / ROWS
