"""Shapley values of the user's columns, against the background rows.

A coalition takes some cells from the row and the rest from a background row. Every estimate here is a
fixed linear function of the predictions for some coalitions, and its terms cancel so that a row's
values add up to its prediction less the background's mean.
"""

from dataclasses import dataclass, replace
from math import comb

import numpy as np
from scipy import sparse

from .._common.types import Array, Table
from .._fit.predictor import Predictor
from .._table.reader import Cells
from .swaps import in_play, mixed

_EXACT_COLUMNS = 6  # up to here, all coalitions cost no more than sampled ones do at about 30 columns
_REFERENCES = 64  # background rows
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
    predictor: Predictor, background: Cells, cells: Cells, outputs: Array, n_columns: int
) -> tuple[Array, Array]:
    """Return each row's values, for its own one of the predictor's `outputs`, and its baseline."""
    reader, is_sparse = predictor.reader, sparse.issparse(background.numbers)
    cells = _stored_like(cells, is_sparse)
    affordable = 0 if is_sparse else _COALITIONS // (2 * max(len(in_play(reader, cells)), 1))
    count = min(len(background), int(np.clip(affordable, _LEAST_REFERENCES, _REFERENCES)))
    references = background.take(np.arange(count))

    values = np.zeros((len(cells), n_columns))
    # The columns in play differ from one sparse row to the next.
    for rows in np.arange(len(cells)).reshape(-1, 1 if is_sparse else len(cells)):
        part = cells.take(rows)
        columns = in_play(reader, part, references)
        if len(columns):
            values[np.ix_(rows, columns)] = _values_of(predictor, references, part, outputs[rows], columns)
    return values, predictor.responses(references).mean(axis=0)[outputs]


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
    step = max(1, _CELLS_AT_ONCE // plan.members.size)
    for first in range(0, len(cells), step):
        rows = np.arange(first, min(first + step, len(cells)))
        own, others = (
            cells.take(np.repeat(rows, n_coalitions)),
            references.take(np.tile(plan.references, len(rows))),
        )
        coalitions = mixed(predictor.reader, own, others, columns, np.tile(plan.members, (len(rows), 1)))
        responses = predictor.responses(coalitions).reshape(len(rows), n_coalitions, -1)
        values.append(responses[np.arange(len(rows)), :, outputs[rows]] @ plan.credit)
    return np.vstack(values)
