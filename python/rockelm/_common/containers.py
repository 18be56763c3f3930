"""Other libraries' frames, series and masked arrays as pandas and NumPy hold them."""

from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from .types import Data

_NANOSECOND_RANGE = np.timedelta64(106_750, "D")  # either side of 1970
_LAST_SECOND = datetime(9999, 12, 31, 23, 59, 59)
_NEAR_THE_ENDS = datetime(1, 1, 3, tzinfo=UTC), datetime(9999, 12, 29, tzinfo=UTC)  # valid in any zone


def unmasked(values: Data) -> Data:
    """Return a masked array with a missing value in each masked cell, and anything else as it is."""
    if not isinstance(values, np.ma.MaskedArray):
        return values
    if not np.ma.is_masked(values):
        return values.data
    missing = np.array(None, values.dtype if values.dtype.kind in "Mm" else object)
    return np.where(values.mask, np.nan if values.dtype.kind in "biuf" else missing, values.data)


def as_pandas(data: Data) -> Data:
    """Return any library's frame or series as pandas's, and anything else as it is."""
    if isinstance(data, np.ndarray) and data.dtype.kind == "T":  # scikit-learn does not take StringDType
        return data.astype(object)
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list):
        return data
    if hasattr(data, "column_names") and hasattr(data, "__arrow_c_stream__"):  # also a batch of a table
        distinct_names(data.column_names)
        data = nw.from_arrow(data, backend="pyarrow")
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame) and not hasattr(data, "__array__"):
        raise TypeError(f"A {type(data).__name__} is a query, and holds no rows yet. Collect it first.")
    if isinstance(wrapped, nw.DataFrame):
        return pd.DataFrame({column.name: _series(column) for column in wrapped.iter_columns()}, copy=False)
    return _series(wrapped) if isinstance(wrapped, nw.Series) else data


def in_zone(moments: Any, zone: Any) -> Any:
    """Convert a DatetimeArray. "Always" and "never" stay within the years 1 and 9999, as Python needs."""
    instants = np.asarray(moments.tz_convert(None))
    if moments.unit != "ns" and (abs(instants - np.datetime64("1970")) > _NANOSECOND_RANGE).any():
        zone = ZoneInfo(zone.zone) if getattr(zone, "zone", None) else zone  # pandas 2 crashes with pytz's
        early, late = (moment.astimezone(zone).utcoffset() or timedelta() for moment in _NEAR_THE_ENDS)
        first, last = datetime.min - min(early, timedelta()), _LAST_SECOND - max(late, timedelta())
        moments = pd.array(instants.clip(*np.array([first, last], instants.dtype))).tz_localize("UTC")
    return moments.tz_convert(zone)


def within_calendar(X: pd.DataFrame) -> pd.DataFrame:
    """Return a frame whose zoned dates can all be shown in their own zone."""
    for position, dtype in enumerate(X.dtypes.tolist()):
        if zone := getattr(stored := getattr(dtype, "pyarrow_dtype", dtype), "tz", None):
            instants = X.iloc[:, position].dt.tz_convert(None).astype(f"M8[{stored.unit}]").array
            X = X.copy(deep=False)
            X.isetitem(position, in_zone(instants.tz_localize("UTC"), pd.DatetimeTZDtype(tz=zone).tz))
    return X


def distinct_names(labels: list[Any]) -> list[str]:
    """Return the columns' names as text. They must differ, or columns could change places unnoticed."""
    if len(set(names := list(map(str, labels)))) < len(names):
        repeated = pd.Index(names)[pd.Index(names).duplicated()][0]
        raise ValueError(f"X has several columns called {repeated!r}. Give each its own name.")
    return names


def _series(column: Any) -> pd.Series:
    """Convert through NumPy, since the libraries' own conversions need pyarrow."""
    dtype = column.dtype
    if dtype in (nw.Categorical, nw.Enum):  # Arrow's dictionaries hold values of any type
        return pd.Series(pd.Categorical(column.to_list()))
    if dtype in (nw.Int128, nw.UInt128):  # which NumPy lacks
        return pd.Series(column.to_list(), dtype=object).infer_objects()
    if dtype == nw.Datetime and dtype.time_zone:
        instants = column.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return pd.Series(instants).dt.tz_localize("UTC").dt.tz_convert(dtype.time_zone)
    if dtype.is_integer() and column.null_count():  # as floats, long codes would lose digits
        return pd.Series(pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy()))
    if dtype.is_nested():
        raise ValueError(f"Column {column.name!r} holds {dtype}. Give each of its parts a column.")
    values = column.to_numpy()
    return pd.Series(values, dtype=object if values.dtype.kind in "OU" else None, copy=False)
