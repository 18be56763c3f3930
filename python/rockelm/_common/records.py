"""Rows that come as dictionaries, as a web service gets them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .types import Data

_NESTED = (list, tuple, dict, set, np.ndarray)


@dataclass(frozen=True)
class Records:
    """A table of plain lists. A frame takes longer to build than a row takes to predict."""

    names: Sequence[Any]
    columns: list[list[Any]]
    index: Sequence[Any]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.index), len(self.names)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(self.names, [column[rows] for column in self.columns], self.index[rows])

    def frame(self) -> pd.DataFrame:
        cells = (pd.Series(column, self.index, object).infer_objects() for column in self.columns)
        return pd.DataFrame(dict(zip(self.names, cells, strict=True)))

    @classmethod
    def of(cls, records: Sequence[Any], names: Sequence[str]) -> Self:
        """Take these keys from each record, and ignore any others."""
        rows = [_cells(number, record, names) for number, record in enumerate(records)]
        return cls(names, list(map(list, zip(*rows, strict=True))), range(len(rows)))


def is_mapping(X: Data) -> bool:
    """SciPy's dictionary of keys is a dict, but holds a matrix."""
    return isinstance(X, Mapping) and not sparse.issparse(X)


def as_records(X: Data) -> Sequence[Any] | None:
    """Return X as a list of records if it is one, or is one record."""
    if isinstance(X, list) and not X:
        raise ValueError("X is an empty list, but at least one row is needed.")
    if is_mapping(X):
        return None if X and all(isinstance(cells, (*_NESTED, pd.Series)) for cells in X.values()) else [X]
    return X if isinstance(X, list | tuple) and X and isinstance(X[0], Mapping) else None


def _cells(number: int, record: Any, names: Sequence[str]) -> list[Any]:
    if not isinstance(record, Mapping):
        raise ValueError(
            f"Record {number} is a {type(record).__name__}, and not a dictionary like the first."
        )
    try:
        cells = [record[name] for name in names]
    except KeyError as error:
        if not all(isinstance(key, str) for key in record):
            return _cells(number, {str(key): value for key, value in record.items()}, names)
        raise ValueError(
            f"Record {number} lacks the key {error.args[0]!r}. If it has no value, give None."
        ) from None
    for name, cell in zip(names, cells, strict=True):
        if isinstance(cell, _NESTED):
            raise ValueError(
                f"Record {number} has a {type(cell).__name__} under {name!r}, which needs one value."
            )
    return cells
