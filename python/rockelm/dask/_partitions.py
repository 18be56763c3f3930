"""Training rows that stay on Dask's workers: checked there, sampled, and summed over."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import dask
import dask.array as da
import numpy as np
import pandas as pd
from dask.sizeof import sizeof
from scipy import sparse
from sklearn.utils.validation import check_consistent_length

from .._common.rows import Sums, add_sums
from .._common.training_set import ROWS_OF_EVERY_CLASS, TrainingSet
from .._common.types import Array, ClassWeight, Data, Table
from .._common.validation import check_labels, check_weights, label_rows
from .._common.values import check_values
from .._table.copies import hash_groups

_FAN_IN = 4  # sums are added on the workers, this many at a time


def _task(function: Callable[..., Any]) -> Any:
    return dask.delayed(function, traverse=False, pure=False)


@dataclass(frozen=True)
class RemoteBlocks:
    parts: list[Any]  # each persisted
    prepare: Callable[[Any], Any] = lambda part: part

    def _tasks(self, function: Callable[[Any], Any]) -> list[Any]:
        prepare = self.prepare
        return list(map(_task(lambda part: function(prepare(part))), self.parts))

    def map(self, function: Callable[[Any], Any]) -> list[Any]:
        return list(dask.compute(*self._tasks(function)))

    def total(self, function: Callable[[Any], Sums]) -> Sums:
        """The tree of additions is fixed, so the sum does not depend on the scheduling."""
        terms = self._tasks(function)
        while len(terms) > 1:
            terms = [_task(add_sums)(*terms[i : i + _FAN_IN]) for i in range(0, len(terms), _FAN_IN)]
        return terms[0].compute()


@dataclass(frozen=True)
class Partitions:
    parts: list[Any]  # each a persisted TrainingSet
    counts: Array  # rows of positive weight, by part and class

    @classmethod
    def of(
        cls,
        X: Any,
        columns: dict[str, Any],
        check: Callable[[Data], Table],
        class_weight: ClassWeight,
        numeric: bool,
    ) -> Self:
        """`columns` has y, and sample_weight and groups where they are given."""
        checked = _task(partial(_checked, check, numeric, list(columns)))
        parts = dask.persist(*(checked(*piece) for piece in _pieces(X, columns)))
        tallies = dask.compute(*map(_task(_tally), parts))
        parts = [part for part, tally in zip(parts, tallies, strict=True) if len(tally)]
        if not parts:
            raise ValueError("X has no rows of positive weight.")
        tallies = [tally for tally in tallies if len(tally)]
        tally = pd.concat(tallies, keys=range(len(parts)))

        # One row per partition and class, weighted by its total, stands for the labels of all rows.
        labels = tally["label"].to_numpy()
        summary = label_rows(labels, labels, tally["weight"], class_weight, min_classes=1 if numeric else 2)
        counts, used = np.zeros((len(parts), summary.n_classes), dtype=np.int64), summary.weights > 0
        counts[tally.index.get_level_values(0)[used], summary.labels[used]] = tally["rows"][used]
        labelled = _task(partial(_labelled, summary.take(slice(0))))
        return cls(list(dask.persist(*(labelled(part, number) for number, part in enumerate(parts)))), counts)

    def __len__(self) -> int:
        return int(self.counts.sum())

    def sample(self, size: int, seed: int) -> TrainingSet:
        """Draw a stratified sample."""
        parts, counts = self.parts, self.counts
        rng, quotas = np.random.default_rng(seed), np.zeros_like(counts)
        for label, available in enumerate(counts.sum(axis=0)):
            wanted = max(ROWS_OF_EVERY_CLASS, round(size * available / counts.sum()))
            drawn = rng.choice(available, min(wanted, available), replace=False)
            owners = np.searchsorted(np.cumsum(counts[:, label]), drawn, side="right")
            quotas[:, label] = np.bincount(owners, minlength=len(parts))
        draws = [_task(_draw)(parts[i], quotas[i], seed + i) for i in np.flatnonzero(quotas.any(axis=1))]
        pieces = dask.compute(*draws)
        per_row = {
            name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in pieces[0].per_row()
        }
        return replace(pieces[0], X=_stack([piece.X for piece in pieces]), **per_row)

    def blocks(self, prepare: Callable[[TrainingSet], Any], most_rows: int) -> RemoteBlocks:
        """The user sized the partitions, so each is one block."""
        return RemoteBlocks(self.parts, prepare)

    def total(self, function: Callable[[TrainingSet], Sums]) -> Sums:
        return RemoteBlocks(self.parts).total(function)


def require_dask(**collections: Any) -> None:
    for name, collection in collections.items():
        if not dask.is_dask_collection(collection):
            raise TypeError(f"{name} must be a Dask array or data frame, not a {type(collection).__name__}.")


def _pieces(X: Any, columns: dict[str, Any]) -> list[tuple[Any, ...]]:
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


class _Part(TrainingSet):
    """Tells Dask its size, by which workers decide when to spill to disk."""

    def __sizeof__(self) -> int:
        return int(sizeof(self.X) + sizeof(list(self.per_row().values())))


def _checked(
    check: Callable[[Data], Table], numeric: bool, names: list[str], X: Data, *columns: Data
) -> _Part | None:
    """Return a part whose labels are still the user's own."""
    check_consistent_length(X, *columns)
    given = dict(zip(names, _matched(X, dict(zip(names, columns, strict=True))), strict=True))
    n_rows, weights, groups = X.shape[0], given.get("sample_weight"), given.get("groups")
    if n_rows == 0 or (weights is not None and not np.any(np.asarray(weights))):
        return None
    return _Part(
        check(X),
        np.zeros(n_rows, np.int8) if numeric else check_labels(given["y"]),
        check_weights(weights, n_rows),
        classes=np.empty(0),
        present=np.empty(0),
        values=check_values(given["y"]) if numeric else None,
        groups=None if groups is None else hash_groups(groups, n_rows),
    )


def _matched(X: Data, columns: dict[str, Data]) -> list[Data]:
    """Return the columns with their rows in X's order, by index where both have one."""
    indexes = [each.index for each in (X, *columns.values()) if isinstance(each, pd.Series | pd.DataFrame)]
    matched = []
    for name, column in columns.items():
        if isinstance(column, pd.Series | pd.DataFrame) and not column.index.equals(index := indexes[0]):
            if not (index.is_unique and column.index.is_unique and index.isin(column.index).all()):
                raise ValueError(
                    f"A partition of {name} does not have the index of its partition of X, so their rows "
                    "cannot be matched. Take both from one Dask frame."
                )
            column = column.loc[index]
        matched.append(column)
    return matched


def _tally(part: _Part | None) -> pd.DataFrame:
    """Return each label's total weight, and its number of rows of positive weight."""
    if part is None:
        return pd.DataFrame()
    rows = pd.DataFrame({"label": part.labels, "weight": part.weights, "rows": part.weights > 0})
    return rows.groupby("label", as_index=False).sum()


def _labelled(summary: TrainingSet, part: _Part, number: int) -> _Part:
    codes = pd.Index(summary.classes).get_indexer(pd.Index(part.labels))
    classed = replace(
        part, classes=summary.classes, present=summary.present, class_factors=summary.class_factors
    )
    positions = (number << 32) + np.arange(len(codes))
    return replace(classed.with_rows(part.X, codes, part.weights), positions=positions)


def _draw(part: TrainingSet, quotas: Array, seed: int) -> TrainingSet:
    rng = np.random.default_rng(seed)
    rows = [
        rng.choice(np.flatnonzero((part.labels == label) & (part.weights > 0)), quota, replace=False)
        for label, quota in enumerate(quotas)
    ]
    return part.take(np.sort(np.concatenate(rows)))


def _stack(tables: list[Table]) -> Table:
    if not isinstance(tables[0], pd.DataFrame):
        return sparse.vstack(tables, format="csr") if sparse.issparse(tables[0]) else np.vstack(tables)
    table = pd.concat(tables, ignore_index=True)
    # Categories that differ between partitions come out of concat as plain values.
    for position in range(table.shape[1]):
        if any(isinstance(each.dtypes.iloc[position], pd.CategoricalDtype) for each in tables):
            table.isetitem(position, table.iloc[:, position].astype("category"))
    return table
