"""Dask collections cut into pieces that hold the same rows."""

from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np
import pandas as pd
from sklearn.utils.validation import check_consistent_length

from .._common.types import Data


def task(function: Callable[..., Any]) -> Any:
    return dask.delayed(function, traverse=False, pure=False)


def require_dask(**collections: Any) -> None:
    for name, collection in collections.items():
        if not dask.is_dask_collection(collection):
            raise TypeError(f"{name} must be a Dask array or data frame, not a {type(collection).__name__}.")


def pieces_of(X: Any, columns: dict[str, Any]) -> list[tuple[Any, ...]]:
    """Return each partition of X, lazily, with that of each column."""
    require_dask(X=X, **columns)
    if X.ndim != 2:
        raise ValueError(f"X must have two dimensions, not {X.ndim}.")
    if isinstance(X, da.Array):
        X, columns = X.rechunk({1: -1}), dict(columns)
        for name, column in columns.items():
            if isinstance(column, da.Array) and column.shape[0] == X.shape[0]:  # unknown lengths are NaN
                columns[name] = column.rechunk({0: X.chunks[0]})
    # Optimised alone, a narrow column of a Parquet table would be merged into fewer partitions than X.
    pieces = [np.ravel(each.to_delayed(optimize_graph=False)) for each in (X, *columns.values())]
    if len(sizes := {len(piece) for piece in pieces}) > 1:
        raise ValueError(f"X, {', '.join(columns)} must be partitioned alike, not in {sorted(sizes)} parts.")
    return list(zip(*pieces, strict=True))


def matched(X: Data, names: list[str], columns: tuple[Data, ...]) -> dict[str, Data]:
    """Return the columns with their rows in X's order, by index where both have one."""
    check_consistent_length(X, *columns)
    indexes = [each.index for each in (X, *columns) if isinstance(each, pd.Series | pd.DataFrame)]
    in_order = {}
    for name, column in zip(names, columns, strict=True):
        if isinstance(column, pd.Series | pd.DataFrame) and not column.index.equals(index := indexes[0]):
            if not (index.is_unique and column.index.is_unique and index.isin(column.index).all()):
                raise ValueError(
                    f"A partition of {name} does not have the index of its partition of X, so their rows "
                    "cannot be matched. Take both from one Dask frame."
                )
            column = column.loc[index]
        in_order[name] = column
    return in_order
