"""From a checked table to numbers, codes and words. Nothing here sees the targets or the weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.records import Records
from .._common.types import Array, Table
from .frames import position_of
from .kinds import KINDS, CategoryColumn, Column, IgnoredColumn, NumberColumn
from .kinds.base import Parts, quoted, warn
from .kinds.category import UNSEEN, CodedColumn
from .kinds.dates import DateColumn
from .kinds.number import may_have_row_key
from .kinds.profile import Profile, Profiles
from .kinds.spelling import spell

_WIDE = 2_000  # columns. A wider table of numbers is not searched for keys and empty columns.
_FEW_UNSEEN = 10  # cells, which may be chance
_UNSEEN_MARGIN = 0.1  # of the cells, beyond the expected share: less is ordinary drift
_MOST_EXPECTED = 0.7  # so that a column whose cells are nearly all unseen is always reported


@dataclass(frozen=True)
class Cells:
    numbers: Table  # NaN if missing. Numeric arrays and CSR matrices pass through as they are.
    codes: Array  # positions among each column's levels, or -1 for an unseen value
    words: Table | None  # TF-IDF, as CSR

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array | slice) -> "Cells":
        words = None if self.words is None else self.words[rows]
        return Cells(self.numbers[rows], np.asfortranarray(self.codes[rows]), words)


@dataclass(frozen=True)
class Reader:
    columns: list[Column]  # one for each of the user's, or none if all of those are numbers
    n_plain: int = 0  # their number in that case

    def __post_init__(self) -> None:
        if bool(self.columns) == bool(self.n_plain):
            raise ValueError("A Reader needs either columns or a number of plain columns.")

    @property
    def all_columns(self) -> list[Column]:
        return self.columns or [NumberColumn()] * self.n_plain

    @property
    def number_origins(self) -> Array:
        return np.arange(self.n_plain) if self.n_plain else _origins([c.n_numbers for c in self.columns])

    @property
    def code_origins(self) -> Array:
        return _origins([column.n_levels > 0 for column in self.columns])

    @property
    def word_origins(self) -> Array:
        return _origins([column.n_words for column in self.columns])

    @property
    def level_counts(self) -> Array:
        return np.array([column.n_levels for column in self.columns if column.n_levels], dtype=int)

    def __call__(self, X: Table) -> Cells:
        if self.n_plain and _is_numeric(X):
            numbers = self._finite(X, X.to_numpy(dtype=np.float64)) if isinstance(X, pd.DataFrame) else X
            return Cells(numbers, np.empty((X.shape[0], 0), np.int32, order="F"), None)
        X = self._with_checked_types(X) if isinstance(X, Records) else _one_record(as_frame(X))
        parts = self._parts(X)
        columns = [each for part in parts for each in part.numbers]
        numbers = self._finite(X, _as_matrix(columns, len(X.index), float))
        codes = _as_matrix([part.codes for part in parts if part.codes is not None], len(numbers), np.int32)
        words = [part.words for part in parts if part.words is not None]
        return Cells(numbers, codes, sparse.csr_array(sparse.hstack(words, format="csr")) if words else None)

    def _with_checked_types(self, X: Records) -> Records:
        """A batch shows its unseen levels by their share, which a lone record cannot."""
        for column, name, values in zip(self.all_columns, X.names, X.columns, strict=True):
            if isinstance(column, CategoryColumn) and (
                odd := list(filter(column.is_of_another_type, values))
            ):
                example = quoted(max(column.named_levels))
                raise ValueError(f"The key {name!r} needs text such as {example}, not {odd[0]!r}.")
        return X

    def _parts(self, X: pd.DataFrame | Records) -> list[Parts]:
        if isinstance(X, pd.DataFrame):
            return [kind.read(cells) for kind, (_, cells) in zip(self.all_columns, X.items(), strict=True)]
        return [
            kind.read_plainly(values) or kind.read(pd.Series(values, X.index, object, name))
            for kind, name, values in zip(self.all_columns, X.names, X.columns, strict=True)
        ]

    def describe(self, names: Sequence[Any] | Array) -> pd.DataFrame:
        """Return what each column was taken for."""
        described = [column.describe() for column in self.all_columns]
        index = pd.Index(names, name="column", tupleize_cols=False)
        return pd.DataFrame(described, index=index, columns=["kind", "detail"])

    def warn_unseen(self, X: Table, cells: Cells) -> None:
        """Warn of each column with far more unseen values than training leads one to expect."""
        if len(cells) < _FEW_UNSEEN:
            return
        coded = [(j, c) for j, c in enumerate(self.columns) if isinstance(c, CodedColumn) and c.n_levels]
        for (position, column), unseen in zip(coded, cells.codes.T == UNSEEN, strict=True):
            expected = min(column.unseen_share, _MOST_EXPECTED)
            chance = 3 * np.sqrt(expected * (1 - expected) / len(cells))
            if unseen.sum() >= _FEW_UNSEEN and unseen.mean() > expected + chance + _UNSEEN_MARGIN:
                found = as_frame(X).iloc[:, position]
                cell = found.iloc[int(unseen.argmax())]
                example = "an empty cell" if pd.isna(cell) else quoted(spell(cell))
                finding = f"has values that training never saw in {unseen.mean():.0%} of its cells"
                hint = "".join(f" The model knows, say, {quoted(each)}." for each in column.named_levels[-1:])
                warn(found.name, f"{finding}, such as {example}. Check their spelling.{hint}")

    def _finite(self, X: pd.DataFrame | Records, numbers: Array) -> Array:
        if (infinite := np.isinf(numbers)).any():
            row, position = np.argwhere(infinite)[0]
            name = as_frame(X).columns.tolist()[self.number_origins[position]]
            raise ValueError(f"Column {name!r} contains infinity in row {X.index[row]}. Correct or clear it.")
        return numbers


def fit_reader(X: Table, categorical_features: Any = None, time: int | None = None) -> Reader:
    """Learn the kind of each column, in a way that depends neither on the order of rows nor on copies.

    The column at `time` may count the rows, and is still no row key.
    """
    listed = _positions(categorical_features, X)
    if listed and sparse.issparse(X):
        raise ValueError("categorical_features needs dense input. Encode the columns of sparse X beforehand.")
    if not listed and _is_plain(X):
        return Reader([], X.shape[1])
    profiles = Profiles(as_frame(X), listed).columns
    columns = [_recognise(profile, j in listed, j == time) for j, profile in enumerate(profiles)]
    if all(isinstance(column, NumberColumn) and not column.decimal for column in columns):
        return Reader([], len(columns))
    if not any(column.n_numbers or column.n_levels or column.n_words for column in columns):
        reasons = "; ".join(sorted({column.describe()[1] for column in columns}))
        raise ValueError(f"Every column of X is ignored ({reasons}), so there is nothing to learn from.")
    return Reader(columns)


def _recognise(profile: Profile, is_listed: bool, is_time: bool) -> Column:
    if profile.holds == "empty":
        return IgnoredColumn("empty")
    if is_time and not is_listed and profile.holds in ("integer", "floating", "decimal"):
        return DateColumn.of_digits(profile) or NumberColumn(profile.decimal or "")
    kinds = [CategoryColumn] if is_listed else KINDS.values()
    return next(filter(None, (kind.recognise(profile) for kind in kinds)))


def _is_plain(X: Table) -> bool:
    """Say whether X can be taken for numbers without a look at each column."""
    if sparse.issparse(X) or X.shape[1] > _WIDE:
        return _is_numeric(X)
    if isinstance(X, pd.DataFrame):
        return False
    has_empty_column = any(np.isnan(X[:, position]).all() for position in np.flatnonzero(np.isnan(X[0])))
    return not (has_empty_column or may_have_row_key(X))


def _is_numeric(X: Table) -> bool:
    if isinstance(X, Records):
        return False
    dtypes = set(X.dtypes.tolist()) if isinstance(X, pd.DataFrame) else {X.dtype}
    return all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)


def _one_record(X: pd.DataFrame) -> pd.DataFrame | Records:
    """A row of any other type may have changed a value, and Python's floats respell a float16."""
    if len(X) == 1 and (row := X.iloc[0]).dtype == object and np.float16 not in X.dtypes.tolist():
        return Records(X.columns.tolist(), [[value] for value in row.tolist()], X.index)
    return X


def as_frame(X: Table) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, Records):
        return X.frame()
    return pd.DataFrame(X.toarray() if sparse.issparse(X) else X, copy=False)


def _positions(chosen: Any, X: Table) -> set[int]:
    """Return the columns in `categorical_features`, which holds names, positions or a mask."""
    if chosen is None:
        return set()
    if len(chosen) == X.shape[1] and all(isinstance(item, bool | np.bool_) for item in chosen):
        return set(np.flatnonzero(chosen).tolist())
    names = X.columns.tolist() if isinstance(X, pd.DataFrame) else [None] * X.shape[1]
    return {position_of(column, names, "categorical_features") for column in chosen}


def _origins(widths: Sequence[int]) -> Array:
    return np.repeat(np.arange(len(widths)), np.array(widths, dtype=int))


def _as_matrix(columns: Sequence[Array], n_rows: int, dtype: type) -> Array:
    return np.array(columns, dtype=dtype).reshape(len(columns), n_rows).T
