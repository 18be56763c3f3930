"""Feature crosses: the mean residual of the rows that are equal in several columns, numbers included."""

from dataclasses import replace
from functools import partial

import numpy as np

from .._common.types import Array
from .cross_fitting import CrossFitted, TargetRows
from .encoding_choice import agreements
from .reader import Cells
from .target_encoding import (
    LevelTotals,
    TargetEncoding,
    level_keys,
    on_grid,
    principal_axes,
    prior_rows,
)

_TRIED = 100  # sets of several columns. More, or a search around the best, found little more.
_MOST_COLUMNS = 9  # in a cross. Rows that are equal in more are equal in nearly all.
_LEAST_REPEATS = 0.01  # of a column's cells, that equal another: without them it can cross nothing
_LEAST_Z = 3.0  # of about 150 useless crosses, one fold in five lets one through
_FEWEST_EQUAL = 2  # one row says little, and would be kept in the model


def fit_crosses(
    training: TargetRows, numbers: Array, codes: Array, most: int, rng: np.random.Generator
) -> list[CrossFitted[TargetEncoding]]:
    """Try each of these columns, and random sets of them. The signal of `training` is its residuals.

    Each cross that is kept is taken out of the residuals, so that those which repeat it then fail.
    """
    values = _exact_values(training.cells.numbers[:, numbers])
    repeats = _repeated_shares(values) >= _LEAST_REPEATS
    numbers, table = numbers[repeats], np.column_stack([values[:, repeats], training.cells.codes[:, codes]])
    subsets = _subsets(table.shape[1], rng)
    scores = agreements(table, subsets, training)

    crosses: list[CrossFitted[TargetEncoding]] = []
    for k in np.argsort(-scores, kind="stable")[: min(3 * most, np.sum(scores > _LEAST_Z))]:
        if len(crosses) < most and agreements(table, [subsets[k]], training)[0] > _LEAST_Z:
            chosen = np.isin(np.arange(table.shape[1]), subsets[k])
            cross, explained = _fit(training, codes[chosen[len(numbers) :]], numbers[chosen[: len(numbers)]])
            crosses += [cross] if len(cross.final.levels) else []
            training = replace(training, signal=training.signal - explained)
    return crosses


@np.errstate(over="ignore")
def _exact_values(numbers: Array) -> Array:
    """Round fractions to single precision, as the levels' keys do."""
    return np.where(numbers == np.rint(numbers), numbers, numbers.astype(np.float32)).astype(
        float, copy=False
    )


def _repeated_shares(values: Array) -> Array:
    ordered = np.sort(np.nan_to_num(values.T, nan=np.inf))
    return np.asarray(np.sum(ordered[:, 1:] == ordered[:, :-1], axis=1) / len(values))


def _subsets(n_columns: int, rng: np.random.Generator) -> list[tuple[int, ...]]:
    sizes = rng.integers(2, _MOST_COLUMNS + 1, _TRIED if n_columns > 1 else 0)
    drawn = [tuple(sorted(rng.permutation(n_columns)[:size].tolist())) for size in sizes]
    return [(j,) for j in range(n_columns)] + list(dict.fromkeys(drawn))


def _fit(training: TargetRows, codes: Array, numbers: Array) -> tuple[CrossFitted[TargetEncoding], Array]:
    """Return the cross, and what it explains of each row's residual."""
    totals = LevelTotals.of(training, codes, numbers)
    prior = prior_rows(totals.sums, totals.counts)
    axes = principal_axes(totals.sums, totals.counts + prior)
    rows = np.bincount(totals.level)
    is_kept = rows >= _FEWEST_EQUAL
    has_others = totals.without_part(rows, np.bincount(totals.part)) >= _FEWEST_EQUAL

    means = totals.sums[is_kept] / (totals.counts[is_kept] + prior)[:, None]
    by_part = totals.other_sums * (has_others / (totals.other_counts + prior))[:, None]
    along_axes, unseen = partial(np.einsum, "lk,kd->ld"), np.zeros(axes.shape[1])
    table = np.vstack([on_grid(along_axes(means, axes)), unseen])
    final = TargetEncoding(codes, numbers, totals.levels[is_kept], table, unseen, unseen + 1)
    return totals.cross_fitted(final, on_grid(along_axes(by_part, axes))), by_part[totals.part]


def known_cross(cells: Cells, number: int, residuals: Array, weights: Array) -> CrossFitted[TargetEncoding]:
    """Return the mean residual at a few values of a number. They stand far out, and need no inner folds."""
    codes, numbers = np.empty(0, int), np.array([number])
    levels, level = np.unique(level_keys(cells, codes, numbers), return_inverse=True)
    means = np.bincount(level, weights * residuals) / np.bincount(level, weights)
    final = TargetEncoding(codes, numbers, levels, on_grid(np.r_[means, 0][:, None]), np.zeros(1), np.ones(1))
    return CrossFitted(final, partial(_in_any_fold, final))


def _in_any_fold(cross: TargetEncoding, cells: Cells, inner_folds: Array) -> Array:
    return cross(cells)
