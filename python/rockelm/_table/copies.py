"""Hashes of rows and groups, and which equal rows are copies of one case."""

import numpy as np
import pandas as pd
from scipy import sparse

from .. import _core
from .._common.containers import as_pandas, unmasked
from .._common.runtime import runtime
from .._common.types import Array, Data, Table
from .reader import Cells

# Equal rows are copies if fewer than this many were expected, were the columns independent.
_BY_CHANCE = 0.5
# Where rows recur this often on average, holding equal ones out together would hide what new rows will
# match. The columns are then given the benefit of being correlated.
_RECURRING, _BY_CHANCE_IF_RECURRING = 3, 0.01
# More equal rows than this are a common case, not copies, if they are this share of the table or if
# this share of them disagree on the target. Rows with every cell unknown are the usual example.
_MANY_ROWS, _LARGE_SHARE, _DISAGREEING = 10, 0.1, 0.25


def hash_cells(cells: Cells, seed: int) -> Array:
    blocks = [block for block in (cells.numbers, cells.codes, cells.words) if block is not None]
    return mix(*(_core.hash_rows(block, seed, runtime()) for block in blocks if block.shape[1]))


def mix(*columns: Array) -> Array:
    """Return one hash of each row of some numeric columns."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = pd.util.hash_array(hashes + pd.util.hash_array(column))
    return hashes


def hash_groups(groups: Data, n_rows: int) -> Array:
    """Return a hash of each row's group, which is the same in every partition and process."""
    values = np.asarray(
        as_pandas(unmasked(groups)), dtype=object if isinstance(groups, list | tuple) else None
    )
    if values.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"groups has the shape {values.shape}, but it needs one value for each of {n_rows} rows."
        )
    codes, names = pd.factorize(values.ravel())
    if (codes < 0).any():
        raise ValueError(
            f"groups has {np.sum(codes < 0)} missing values. Give each such row a group of its own."
        )
    return np.asarray(pd.util.hash_array(names.astype(str).astype(object), categorize=False)[codes])


def common_rows(cells: Cells, hashes: Array, y: Array) -> Array:
    """Return the hashes of the rows that recur as separate cases, and not as copies of one."""
    pattern, distinct = pd.factorize(hashes)
    sizes = np.bincount(pattern)
    repeated = np.flatnonzero(sizes > 1)
    if len(repeated) == 0:
        return distinct[:0]
    examples = np.empty(len(distinct), np.intp)
    examples[pattern] = np.arange(len(pattern))
    expected = len(distinct) * _chance(cells.take(examples), repeated)

    outcome = pd.factorize(mix(hashes, y))[0]
    agreeing = np.zeros(len(distinct), np.intp)
    np.maximum.at(agreeing, pattern, np.bincount(outcome)[outcome])
    crowd = (sizes > _LARGE_SHARE * len(hashes)) | (agreeing < (1 - _DISAGREEING) * sizes)
    recurrences = sizes.mean() / np.gcd.reduce(sizes)  # a table that was stacked whole does not count
    by_chance = expected >= (_BY_CHANCE_IF_RECURRING if recurrences >= _RECURRING else _BY_CHANCE)
    return distinct[repeated[by_chance | (crowd & (sizes > _MANY_ROWS))[repeated]]]


def _chance(distinct: Cells, rows: Array) -> Array:
    """Return the chance of drawing each of `rows`, if the cells were drawn independently."""
    levels = _log_shares(distinct.codes, rows)
    # A table often has both a code and its name, so the rarest level is no evidence.
    total = levels.sum(axis=1) - levels.min(axis=1, initial=0)
    for block in (distinct.numbers, distinct.words):
        if sparse.issparse(block):
            total += _log_entry_shares(block, rows)
        elif block is not None:
            total += _log_shares(block, rows).sum(axis=1)
    return np.asarray(np.exp(total))


def _log_shares(block: Array, rows: Array) -> Array:
    shares = np.empty((len(rows), block.shape[1]))
    for j, column in enumerate(block.T):
        ordered, cells = np.sort(column), column[rows]
        shares[:, j] = np.searchsorted(ordered, cells, "right") - np.searchsorted(ordered, cells, "left")
    return np.log(shares / len(block))


def _log_entry_shares(block: Table, rows: Array) -> Array:
    """Return the sum over each row's entries. Its zeros are too common to count."""
    entry = pd.factorize(mix(block.indices, block.data))[0]
    shares = np.log(np.bincount(entry)[entry] / block.shape[0])
    return np.ravel(
        sparse.csr_array((shares, block.indices, block.indptr), shape=block.shape)[rows].sum(axis=1)
    )
