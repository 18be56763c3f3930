"""A ridge regression on every word, level and pair of levels, whose scores become a few columns."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from .. import _core
from .._common.record import Record
from .._common.runtime import runtime
from .._common.types import Array, Table
from .cross_fitting import FOLDS, CrossFitted, Evidence
from .reader import Cells

_MANY_LEVELS = 30  # with fewer, a level's own mean is already accurate
_MOST_COLUMNS = 9  # whose pairs are terms: 45 terms a row
_PAIR_SIZE = 0.5  # beside 1 for a level, so that a pair is shrunk more
_FIRST_RIDGE, _RIDGE_STEP, _MOST_STEPS = 2.0, 4.0, 3  # the first in units of a row's squared length
_TOL, _MAX_ITER = 1e-2, 60  # stopping early only shrinks the scores a little more
_LEAST_SPREAD = 0.03  # of the target's deviation: weaker scores are not stretched to full size
_LEAST_RISE = 0.002  # of the agreement, that is worth a further step
_LEAST_AGREEMENT = 2.0  # below it the scores hold no signal, only what the folds' differences give away
_CODE_BITS = 28


def _term_keys(cells: Cells, pairs: Array) -> Array:
    """Return an integer for each row and pair of columns of codes. A column paired with itself is alone."""
    first, second = (cells.codes[:, side].astype(np.int64) + 1 for side in pairs.T)
    return np.ascontiguousarray((np.arange(len(pairs)) << 2 * _CODE_BITS) + (first << _CODE_BITS) + second)


@dataclass(frozen=True)
class TermScores(Record):
    pairs: Array
    terms: Array  # the keys that have a coefficient
    coef: Array  # one row for each of those and then for each word
    spread: Array  # what kernel layers divide each score by

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.terms)

    def design(self, cells: Cells) -> Table:
        if len(self.pairs) == 0:
            return cells.words
        term = self._index.get_indexer(_term_keys(cells, self.pairs).ravel()).reshape(len(cells), -1)
        known = term >= 0
        sizes = np.broadcast_to(np.where(self.pairs[:, 0] == self.pairs[:, 1], 1, _PAIR_SIZE), term.shape)
        starts = np.r_[0, np.cumsum(known.sum(axis=1))]
        levels = sparse.csr_array((sizes[known], term[known], starts), shape=(len(cells), len(self.terms)))
        return levels if cells.words is None else sparse.hstack([levels, cells.words], format="csr")

    def __call__(self, cells: Cells) -> Array:
        return np.asarray(self.design(cells) @ self.coef)


def fit_term_scores(evidence: Evidence, level_counts: Array) -> CrossFitted[TermScores] | None:
    """Return None where there are neither words nor pairs of many levels, or they say nothing."""
    largest = np.argsort(-level_counts, kind="stable")[:_MOST_COLUMNS]
    columns = np.sort(largest[level_counts[largest] > _MANY_LEVELS])
    if len(columns) < 2:
        if evidence.cells.words is None:
            return None
        columns = columns[:0]
    pairs = np.array([*zip(columns, columns, strict=True), *combinations(columns, 2)], int).reshape(-1, 2)
    term, terms = pd.factorize(_term_keys(evidence.cells, pairs).ravel())
    empty = TermScores(pairs, terms[np.bincount(term) > 1], np.empty(0), np.empty(0))

    fit, agreement = _best_ridge(empty.design(evidence.cells), evidence)
    if agreement < _LEAST_AGREEMENT:
        return None
    by_fold = np.asarray(fit.coef).reshape(-1, FOLDS, evidence.signal.shape[1])
    spread = np.sqrt(np.average(fit.held_out**2, 1, evidence.weights) + _LEAST_SPREAD**2)
    final = replace(empty, coef=by_fold.mean(axis=1), spread=spread)
    return CrossFitted(final, partial(_held_out, final, by_fold))


def _best_ridge(design: Table, evidence: Evidence) -> tuple[_core.SparseRidgeFit, float]:
    """Walk the ridge while the agreement rises: the held-out scores' correlation with the targets, as a z."""
    targets, weights, core = evidence.signal.T, evidence.weights, runtime()

    def judge(ridge: float, start: Array) -> tuple[float, _core.SparseRidgeFit]:
        fit = _core.sparse_ridge(
            design, targets, weights, evidence.folds, ridge, start, _TOL, _MAX_ITER, core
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


def _held_out(final: TermScores, by_fold: Array, cells: Cells, folds: Array) -> Array:
    design, scores = final.design(cells), np.empty((len(cells), by_fold.shape[2]))
    for fold in range(FOLDS):
        rows = np.flatnonzero(folds == fold)
        scores[rows] = design[rows] @ by_fold[:, fold]
    return scores
