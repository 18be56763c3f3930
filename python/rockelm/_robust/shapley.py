"""Shapley values of the user's columns, against the background rows.

A coalition takes some cells from the row and the rest from a background row. Every estimate here is a
fixed linear function of the predictions for some coalitions, and its terms cancel so that a row's
values add up to its prediction less the background's mean.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from math import comb

import numpy as np
from scipy import sparse

from .._common.types import Array, Table
from .._fit.background import Background
from .._fit.predictor import Predictor
from .._table.reader import Cells
from .._table.swaps import swap_columns, used_columns

_EXACT_COLUMNS = 6  # up to here, all coalitions cost no more than sampled ones do at about 30 columns
_LEAST_REFERENCES, _COALITIONS = 4, 2560  # a wide table gets fewer, for about this many coalitions a row
_MOST_COLUMNS = 2000  # time and memory grow with their square
_CELLS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class _Plan:
    references: Array  # each coalition's background row
    members: Array  # coalitions by columns: whether the cell is the row's own
    credit: Table  # coalitions by columns: what each prediction adds to each column's value


def _all_coalitions(n_columns: int, n_references: int) -> _Plan:
    members = (np.arange(2**n_columns)[:, None] >> np.arange(n_columns) & 1).astype(bool)
    weights = np.array([1 / (n_columns * comb(n_columns - 1, size)) for size in range(n_columns)])
    others = members.sum(axis=1, keepdims=True) - members
    credit = np.where(members, 1, -1) * weights[others] / n_references
    references = np.repeat(np.arange(n_references), len(members))
    return _Plan(
        references, np.tile(members, (n_references, 1)), sparse.csr_array(np.tile(credit, (n_references, 1)))
    )


def _sampled_orders(n_columns: int, n_references: int) -> _Plan:
    """Each reference has a random order and its reverse, which is exact for effects of one or two columns."""
    rng = np.random.default_rng(0)
    turns = rng.permuted(np.tile(np.arange(n_columns), (n_references, 1)), axis=1)
    turns = np.vstack([turns, n_columns - 1 - turns])  # when each column joins, in each order
    sizes = np.arange(n_columns + 1)
    members = (turns[:, None, :] < sizes[:, None]).reshape(-1, n_columns)

    before = (turns + len(sizes) * np.arange(len(turns))[:, None]).ravel()
    columns = np.tile(np.arange(n_columns), 2 * len(turns))
    signs = np.repeat([1.0, -1.0], len(before)) / len(turns)
    credit = sparse.csr_array((signs, (np.r_[before + 1, before], columns)), shape=members.shape)
    return _Plan(np.repeat(np.arange(len(turns)) % n_references, len(sizes)), members, credit)


def shapley_values(
    predictor: Predictor, background: Background, cells: Cells, outputs: Array, n_columns: int
) -> tuple[Array, Array]:
    """Return each row's values, for its own one of the predictor's `outputs`, and its baseline.

    A wide table can afford only a few references for each row. So those few are explained too, once, against
    all the references, and that is added. For columns that do not interact, this is exact.
    """
    references = background.cells.take(background.references)
    is_sparse = sparse.issparse(references.numbers)
    cells = _stored_like(cells, is_sparse)
    affordable = 0 if is_sparse else _COALITIONS // (2 * max(len(used_columns(predictor.reader, cells)), 1))
    most = max(affordable, _LEAST_REFERENCES)
    step = next(size for size in count(1) if len(references) % size == 0 and len(references) <= most * size)
    few = references.take(np.arange(step // 2, len(references), step))
    explained = partial(_explained, predictor, n_columns)

    values = explained(few, cells, outputs[:, None])[:, 0]
    used, position = np.unique(outputs, return_inverse=True)
    corrections = np.zeros((len(used), n_columns))
    for other in range(len(references) if step > 1 else 0):
        pair = references.take(np.array([other])), few.take(np.array([other // step]))
        corrections += explained(*pair, used[None])[0] / len(references)
    return values + corrections[position], predictor.responses(references).mean(axis=0)[outputs]


def _explained(
    predictor: Predictor, n_columns: int, references: Cells, cells: Cells, outputs: Array
) -> Array:
    """Return the values by row, output and column. `outputs` has some for each row."""
    values = np.zeros((*outputs.shape, n_columns))
    # The columns in play differ from one sparse row to the next.
    for rows in np.arange(len(cells)).reshape(-1, 1 if sparse.issparse(cells.numbers) else len(cells)):
        part = cells.take(rows)
        columns = used_columns(predictor.reader, part, references)
        if len(columns):
            block = np.ix_(rows, np.arange(outputs.shape[1]), columns)
            values[block] = _values_of(predictor, references, part, outputs[rows], columns)
    return values


def _stored_like(cells: Cells, is_sparse: bool) -> Cells:
    if sparse.issparse(cells.numbers) == is_sparse:
        return cells
    return replace(
        cells, numbers=sparse.csr_array(cells.numbers, dtype=float) if is_sparse else cells.numbers.toarray()
    )


def _values_of(
    predictor: Predictor, references: Cells, cells: Cells, outputs: Array, columns: Array
) -> Array:
    if len(columns) > _MOST_COLUMNS:
        raise ValueError(
            f"explain takes up to {_MOST_COLUMNS:,} filled columns, and these rows have {len(columns):,}. "
            "Use feature_importances_, or fit on fewer columns."
        )
    plan = (_all_coalitions if len(columns) <= _EXACT_COLUMNS else _sampled_orders)(
        len(columns), len(references)
    )
    n_coalitions, values = len(plan.references), []
    n_words = sum(each.words.nnz // len(each) for each in (cells, references) if each.words is not None)
    step = max(1, _CELLS_AT_ONCE // (n_coalitions * (len(columns) + n_words)))
    for first in range(0, len(cells), step):
        rows = np.arange(first, min(first + step, len(cells)))
        own, others = (
            cells.take(np.repeat(rows, n_coalitions)),
            references.take(np.tile(plan.references, len(rows))),
        )
        coalitions = swap_columns(
            predictor.reader, own, others, columns, np.tile(plan.members, (len(rows), 1))
        )
        responses = predictor.responses(coalitions).reshape(len(rows), n_coalitions, -1)
        chosen = responses[np.arange(len(rows))[:, None], :, outputs[rows]]
        values.append((chosen.reshape(-1, n_coalitions) @ plan.credit).reshape(len(rows), -1, len(columns)))
    return np.vstack(values)
