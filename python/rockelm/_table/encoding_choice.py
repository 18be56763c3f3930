"""Which extra columns the targets call for: pairs of categories, numeric codes and missing indicators."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from .. import _core
from .._common.runtime import runtime
from .._common.types import Array
from .cross_fitting import TargetRows
from .target_encoding import prior_rows, totals_by

_PAIRED_COLUMNS = 10  # those with the most levels: the test costs a pass over the rows for each pair
_LEAST_CELLS = 100  # trees and kernels find a smaller table of levels by themselves
_MOST_PAIRS = 8
_PAIR_Z = 2.5  # of 45 useless pairs, about one in four tables lets one through
_SWEEPS = 2  # of backfitting, which takes out what single columns explain
_LEAST_VALUES, _ROWS_PER_VALUE = 9, 2  # fewer values get a bin and a node each; rarer ones have no mean
_CODE_Z = 4.0  # high, since every column of numbers is tested and a smooth slope adds a little
_CODE_SHARE = 0.01  # of the target's variance
_INFORMATIVE = 0.01  # the p-value below which being missing is taken to depend on the target
_SKETCH = 8  # random sums of many classes' residuals, which keep their products on average


def useful_pairs(training: TargetRows, level_counts: Array) -> list[tuple[int, int]]:
    """Return pairs of columns of codes whose cells explain what the columns alone do not."""
    columns = np.sort(np.argsort(-level_counts, kind="stable")[:_PAIRED_COLUMNS]).tolist()
    pairs = [pair for pair in combinations(columns, 2) if level_counts[list(pair)].prod() >= _LEAST_CELLS]
    if not pairs:
        return []
    scores = agreements(training.cells.codes, pairs, replace(training, signal=_residuals(training, columns)))
    return [pairs[i] for i in np.argsort(-scores, kind="stable")[:_MOST_PAIRS] if scores[i] > _PAIR_Z]


def _residuals(training: TargetRows, columns: list[int]) -> Array:
    levels = [pd.factorize(training.cells.codes[:, j])[0] for j in columns]
    residuals, effects = training.signal.copy(), [np.zeros(1)] * len(columns)
    for _ in range(_SWEEPS):
        for j, level in enumerate(levels):
            residuals += effects[j]
            sums, counts = totals_by(level, residuals, training.weights)
            effects[j] = (sums / (counts + prior_rows(sums, counts))[:, None]).take(level, axis=0)
            residuals -= effects[j]
    return residuals


def agreements(table: Array, subsets: Sequence[Sequence[int]], training: TargetRows) -> Array:
    """For each subset of columns, return a z-score of how alike the signal is in rows equal there."""
    signal = training.signal * training.weights[:, None]
    if signal.shape[1] > _SKETCH:
        signs = np.random.default_rng(0).choice([-1.0, 1.0], (signal.shape[1], _SKETCH))
        signal = np.einsum("ik,kd->id", signal, signs)
    return _core.agreements(table, subsets, signal.T, training.folds, runtime())


def numeric_codes(training: TargetRows) -> list[int]:
    """Return columns of numbers, such as codes, where neighbouring values have unrelated targets."""
    return [j for j, column in enumerate(training.cells.numbers.T) if _is_code(column, training)]


def _is_code(column: Array, training: TargetRows) -> bool:
    ordered = np.sort(column)
    n_values = 1 + np.count_nonzero(ordered[1:] > ordered[:-1])
    if not _LEAST_VALUES <= n_values <= len(column) / _ROWS_PER_VALUE:
        return False
    level, found = pd.factorize(column, use_na_sentinel=False)
    sums, counts = totals_by(level, training.signal, training.weights)
    order = np.argsort(found)[: np.count_nonzero(~np.isnan(found))]
    means, noises = (sums / counts[:, None])[order], 1 / counts[order]

    # A smooth effect has small second differences. Noise alone gives each the variance `expected`.
    bends = np.sum(np.diff(means, 2, axis=0) ** 2, axis=1)
    expected = noises[:-2] + 4 * noises[1:-1] + noises[2:]
    ratios = np.minimum(bends / expected, 25)  # so that one spike, which a tree finds, is not enough
    z = (ratios.mean() - 1) * np.sqrt(len(ratios) / 4)
    excess = np.average(bends - expected, weights=1 / expected) / 6
    return bool(z > _CODE_Z and excess > _CODE_SHARE)


def informative_missing(training: TargetRows) -> Array:
    """Return the columns whose missing values depend on the target, by a chi-squared test."""
    missing = np.isnan(training.cells.numbers)
    columns = np.flatnonzero(missing.any(axis=0))
    weights, signal = training.weights, training.signal
    rates = np.average(missing[:, columns], 0, weights)
    shifts = np.einsum("ij,ik->jk", missing[:, columns], signal * weights[:, None])
    precision = np.linalg.pinv(
        np.einsum("ij,ik->jk", signal * weights[:, None], signal), hermitian=True, rcond=1e-9
    )
    statistics = np.einsum("jk,kl,jl->j", shifts, precision, shifts) / np.maximum(rates * (1 - rates), 1e-12)
    return columns[chdtrc(max(1, signal.shape[1] - 1), statistics) < _INFORMATIVE]
