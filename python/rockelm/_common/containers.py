"""Other libraries' frames, series and masked arrays as pandas and NumPy hold them."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .types import Data


def unmasked(values: Data) -> Data:
    """Return a masked array with a missing value in each masked cell, and anything else as it is."""
    if not isinstance(values, np.ma.MaskedArray):
        return values
    if not np.ma.is_masked(values):
        return values.data
    if values.dtype.kind in "biuf":
        return np.where(values.mask, np.nan, values.data)
    return np.where(
        values.mask, np.array(None, values.dtype if values.dtype.kind in "Mm" else object), values.data
    )


def as_pandas(data: Data) -> Data:
    """Return any library's frame or series as pandas's, and anything else as it is."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list):
        return data
    if hasattr(data, "column_names") and hasattr(data, "__arrow_c_stream__"):  # also a batch of a table
        _refuse_repeats(data.column_names)
        data = nw.from_arrow(data, backend="pyarrow")
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame) and not hasattr(data, "__array__"):
        raise TypeError(f"A {type(data).__name__} is a query, and holds no rows yet. Collect it first.")
    if isinstance(wrapped, nw.DataFrame):
        return pd.DataFrame({column.name: _series(column) for column in wrapped.iter_columns()}, copy=False)
    return _series(wrapped) if isinstance(wrapped, nw.Series) else data


def column_names(frame: pd.DataFrame) -> list[str]:
    """Return the names as text. They must differ, or columns could change places unnoticed."""
    names = [str(name) for name in frame.columns.tolist()]
    _refuse_repeats(names)
    return names


def _refuse_repeats(names: list[str]) -> None:
    if len(set(names)) < len(names):
        repeated = pd.Index(names)[pd.Index(names).duplicated()][0]
        raise ValueError(f"X has several columns called {repeated!r}. Give each its own name.")


def _series(column: Any) -> pd.Series:
    """Convert through NumPy, since the libraries' own conversions need pyarrow."""
    dtype = column.dtype
    if dtype in (nw.Categorical, nw.Enum):
        return pd.Series(column.cast(nw.String).to_numpy(), dtype="category")
    if dtype == nw.Datetime and dtype.time_zone:
        instants = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.Series(instants).dt.tz_localize("UTC").dt.tz_convert(dtype.time_zone)
    if dtype.is_integer() and column.null_count():  # as floats, long codes would lose digits
        return pd.Series(pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy()))
    if dtype.is_nested():
        raise ValueError(f"Column {column.name!r} holds {dtype}. Give each of its parts a column.")
    values = column.to_numpy()
    return pd.Series(values, dtype=object if values.dtype.kind in "OU" else None, copy=False)
