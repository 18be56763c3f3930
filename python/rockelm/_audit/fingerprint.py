"""A number by which to know a table again, with its rows in the same order."""

import zlib

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.training_set import take_rows
from .._common.types import Array, Table

_ROWS = 256  # evenly spaced: another table or another order shows in these, at no cost to a fit


def fingerprint(table: Table) -> int:
    """Return a checksum of a checked table that ignores dtypes, column names and the index."""
    n_rows = table.shape[0]
    rows = take_rows(table, np.linspace(0, n_rows - 1, min(_ROWS, n_rows)).astype(np.intp))
    if sparse.issparse(rows):
        cells = rows.tocoo()
        return zlib.crc32(_as_bytes(np.column_stack([cells.row, cells.col, cells.data])))
    frame = pd.DataFrame(rows)
    is_number = np.array([dtype.kind in "biuf" for dtype in frame.dtypes.tolist()])
    numbers = frame.iloc[:, is_number].astype(float).to_numpy()
    others = frame.iloc[:, ~is_number].astype(object).to_numpy()
    text = "\t".join(map(str, np.where(pd.isna(others), "", others).ravel()))
    return zlib.crc32(_as_bytes(numbers) + text.encode("utf-8", "replace"))


def _as_bytes(numbers: Array) -> bytes:
    """Round to single precision, so that a trip through a CSV file changes nothing."""
    largest = float(np.finfo(np.float32).max)
    return (np.nan_to_num(numbers, nan=largest).clip(-largest, largest) + 0.0).astype("<f4").tobytes()
