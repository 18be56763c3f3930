"""A ridge regression on every word, whose scores become a few columns."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from .. import _core
from .._common.runtime import runtime
from .._common.types import Array, Table
from .cross_fitting import INNER_FOLDS, NOT_TRAINING, CrossFitted, TargetRows
from .reader import Cells

_FIRST_RIDGE, _RIDGE_STEP, _MOST_STEPS = 2.0, 4.0, 3  # the first in units of a row's squared length
_TOL, _MAX_ITER = 1e-2, 60  # stopping early only shrinks the scores a little more
_LEAST_SPREAD = 0.03  # of the target's deviation: weaker scores are not stretched to full size
_LEAST_RISE = 0.002  # of the agreement, that is worth a further step
_LEAST_AGREEMENT = 2.0  # below it the scores hold no signal, only what the folds' differences give away
_COLUMN_MARGIN = 1.5  # deviations beyond the largest that as many useless columns would show


@dataclass(frozen=True)
class WordScores:
    coef: Array  # one row for each word
    spread: Array  # what kernel layers divide each score by

    def compile(self) -> _core.Statistic:
        return _core.Statistic(None, np.empty((0, 0)), self.spread)

    def __call__(self, cells: Cells) -> Array:
        return np.asarray(cells.words @ self.coef)


def fit_word_scores(training: TargetRows, origins: Array) -> CrossFitted[WordScores] | None:
    """Return None where there are no words, or they say nothing. `origins` has each word's column."""
    if training.cells.words is None:
        return None
    used, folds = np.unique(training.folds, return_inverse=True)  # a few groups fill fewer than usual
    training, words = replace(training, folds=folds), training.cells.words
    designs = [words]
    if (is_telling := _in_telling_columns(training, origins)).any() and not is_telling.all():
        designs.append(sparse.csr_array(words @ sparse.diags(is_telling * 1.0)))
    fit, agreement = max((_best_ridge(each, training) for each in designs), key=lambda found: found[1])
    if agreement < _LEAST_AGREEMENT:
        return None
    by_fold = np.asarray(fit.coef).reshape(-1, len(used), training.signal.shape[1])
    coefs = np.repeat(by_fold.mean(axis=1)[None], INNER_FOLDS + 1, axis=0)
    final, coefs[used] = coefs[NOT_TRAINING].copy(), by_fold.swapaxes(0, 1)
    spread = np.sqrt(np.average(fit.held_out**2, 1, training.weights) + _LEAST_SPREAD**2)
    return CrossFitted(WordScores(final, spread), partial(_out_of_fold, coefs))


def _in_telling_columns(training: TargetRows, origins: Array) -> Array:
    """Mark the words of the columns that say something by themselves. Many that do not would drown them.

    A column's z-score is that of ``sum (x_i . x_j) (y_i . y_j)`` over the pairs of rows in different folds.
    """
    column, columns = pd.factorize(origins)
    if len(columns) == 1:
        return np.ones(len(origins), bool)
    words: Table = training.cells.words
    signal = training.signal * training.weights[:, None]

    def across_folds(design: Table, values: Array) -> Array:
        by_fold = [
            design[rows].T @ values[rows] for rows in training.folds == np.unique(training.folds)[:, None]
        ]
        by_word = np.sum(sum(by_fold) ** 2 - sum(each**2 for each in by_fold), axis=1)
        return np.bincount(column, by_word)

    scores = across_folds(words, signal) / np.sqrt(
        2 * np.abs(across_folds(words.power(2), signal**2)) + 1e-300
    )
    return np.asarray(scores > np.sqrt(2 * np.log(len(columns))) + _COLUMN_MARGIN)[column]


def _best_ridge(design: Table, training: TargetRows) -> tuple[_core.SparseRidgeFit, float]:
    """Walk the ridge while the agreement rises: the scores' out-of-fold correlation with y, as a z."""
    targets, weights, core = training.signal.T, training.weights, runtime()

    def judge(ridge: float, start: Array) -> tuple[float, _core.SparseRidgeFit]:
        fit = _core.sparse_ridge(
            design, targets, weights, training.folds, ridge, start, _TOL, _MAX_ITER, core
        )
        size = np.sqrt(np.sum(weights * fit.held_out**2)) + 1e-300
        return float(np.sum(weights * fit.held_out * targets) / size * np.sqrt(max(len(targets) - 1, 1))), fit

    ridge = first = _FIRST_RIDGE * max(np.sum(design.data**2) / design.shape[0], 1)
    agreement, best = judge(first, np.empty((0, 0)))
    for factor in (1 / _RIDGE_STEP, _RIDGE_STEP):
        for _ in range(_MOST_STEPS):
            found, fit = judge(ridge * factor, best.coef)
            if found <= agreement + _LEAST_RISE * abs(agreement):
                break
            agreement, best, ridge = found, fit, ridge * factor
        if ridge != first:
            break
    return best, agreement


def _out_of_fold(coefs: Array, cells: Cells, folds: Array) -> Array:
    words: Table = cells.words
    scores = np.empty((len(cells), coefs.shape[2]))
    for fold, coef in enumerate(coefs):
        rows = np.flatnonzero(folds == fold)
        scores[rows] = words[rows] @ coef
    return scores
