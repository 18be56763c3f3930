"""A number by which to know a table again, with its rows in the same order."""

import zlib

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.training_set import take_rows
from .._common.types import Array, Table
from .._table.kinds.base import mapped

_BLOCK_ROWS = 1 << 14
_LARGEST = np.finfo(np.float32).max


def fingerprint(table: Table, n_rows: int) -> int:
    """Return a checksum of so many evenly spaced rows, which ignores dtypes, column names and the index."""
    checksum = 0
    if n_rows < table.shape[0]:
        table = take_rows(table, np.linspace(0, table.shape[0] - 1, n_rows).astype(np.intp))
    for first in range(0, n_rows, _BLOCK_ROWS):
        checksum = zlib.crc32(_contents(take_rows(table, slice(first, first + _BLOCK_ROWS))), checksum)
    return checksum


def _contents(rows: Table) -> bytes:
    if sparse.issparse(rows):
        cells = rows.tocoo()
        return _as_bytes(np.column_stack([cells.row, cells.col, cells.data]))
    if not isinstance(rows, pd.DataFrame):
        return _as_bytes(rows)
    is_number = np.array([dtype.kind in "biuf" for dtype in rows.dtypes.tolist()])
    texts = np.array([_as_texts(cells) for _, cells in rows.iloc[:, ~is_number].items()], dtype=object)
    text = "\t".join(texts.T.ravel().tolist())
    return _as_bytes(rows.iloc[:, is_number].astype(float).to_numpy()) + text.encode("utf-8", "replace")


def _as_texts(cells: pd.Series) -> Array:
    return mapped(cells, lambda value: "" if value is None else str(value), object)


@np.errstate(over="ignore")
def _as_bytes(numbers: Array) -> bytes:
    """Round to single precision, so that a trip through a CSV file changes nothing."""
    singles = numbers.astype("<f4", order="C") + np.float32(0)  # -0 becomes 0
    return np.fmin(np.maximum(singles, -_LARGEST), _LARGEST).tobytes()  # NaN becomes the largest
