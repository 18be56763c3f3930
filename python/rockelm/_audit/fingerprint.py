"""A number by which to know a table again, with its rows in the same order."""

import zlib
from functools import reduce

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.blocks import LocalBlocks
from .._common.training_set import take_rows
from .._common.types import Array, Table
from .._table.kinds.base import mapped

_BLOCK_ROWS = 1 << 14
_LARGEST = np.finfo(np.float32).max
_BASE = 16_777_619  # FNV's prime. The blocks' checksums are digits in this base, so their order counts.


def fingerprint(table: Table, n_rows: int) -> int:
    """Return a checksum of so many evenly spaced rows, which ignores dtypes, column names and the index."""
    if n_rows < table.shape[0]:
        table = take_rows(table, np.linspace(0, table.shape[0] - 1, n_rows).astype(np.intp))
    parts = [slice(first, first + _BLOCK_ROWS) for first in range(0, n_rows, _BLOCK_ROWS)]
    blocks = LocalBlocks(parts, lambda rows: _numbers_and_text(take_rows(table, rows)))
    checksums = blocks.map(lambda block: _checksum(*block))
    return reduce(lambda total, each: (total * _BASE + each) % 2**32, checksums, 0)


def _numbers_and_text(rows: Table) -> tuple[Array, str]:
    if sparse.issparse(rows):
        cells = rows.tocoo()
        return np.column_stack([cells.row, cells.col, cells.data]), ""
    if not isinstance(rows, pd.DataFrame):
        return rows, ""
    is_number = np.array([dtype.kind in "biuf" for dtype in rows.dtypes.tolist()])
    texts = np.array([_as_texts(cells) for _, cells in rows.iloc[:, ~is_number].items()], dtype=object)
    return rows.iloc[:, is_number].astype(float).to_numpy(), "\t".join(texts.T.ravel().tolist())


def _as_texts(cells: pd.Series) -> Array:
    return mapped(cells, lambda value: "" if value is None else str(value), object)


def _checksum(numbers: Array, text: str) -> int:
    """Round to single precision, so that a trip through a CSV file changes nothing."""
    with np.errstate(over="ignore"):
        singles = numbers.astype("<f4", order="C") + np.float32(0)  # -0 becomes 0
    finite = np.fmin(np.maximum(singles, -_LARGEST), _LARGEST)  # NaN becomes the largest
    return zlib.crc32(text.encode("utf-8", "replace"), zlib.crc32(finite.data))
