"""Training rows that stay on Dask's workers: checked there, sampled, and summed over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import dask
import numpy as np
import pandas as pd
from dask.sizeof import sizeof
from scipy import sparse

from .._common.blocks import Job, Sums, add_sums, joined
from .._common.sampling import drawn_rows
from .._common.targets import check_labels, check_weights, label_rows
from .._common.training_set import ROWS_OF_EVERY_CLASS, TrainingSet
from .._common.types import Array, ClassWeight, Data, Table
from .._table.copies import hash_groups
from .._table.values import check_values
from ._pieces import matched, pieces_of, task

_FAN_IN = 4  # sums are added on the workers, this many at a time


@dataclass(frozen=True)
class RemoteBlocks:
    parts: list[Any]  # each persisted
    prepare: Callable[[Any], Any] = lambda part: part

    def _tasks(self, function: Callable[[Any], Any]) -> list[Any]:
        prepare = self.prepare
        return list(map(task(lambda part: function(prepare(part))), self.parts))

    def map(self, function: Callable[[Any], Any]) -> list[Any]:
        return list(dask.compute(*self._tasks(function)))

    def total(self, function: Callable[[Any], Sums]) -> Sums:
        """The tree of additions is fixed, so the sum does not depend on the scheduling."""
        terms = self._tasks(function)
        while len(terms) > 1:
            terms = [task(add_sums)(*terms[i : i + _FAN_IN]) for i in range(0, len(terms), _FAN_IN)]
        return terms[0].compute()

    def keep(self, function: Callable[[Any], Any]) -> "RemoteBlocks":
        return RemoteBlocks(list(dask.persist(*self._tasks(function))))

    def gather(self, jobs: list[Job]) -> list[Any]:
        """The joined rows live only within their task, or a worker would copy them to spill them."""
        tasks = (task(partial(_finished, finish))(self._tasks(take)) for take, finish in jobs)
        return list(dask.compute(*tasks))


def _finished(finish: Callable[[list[Array]], Any], blocks: list[Sequence[Array]]) -> Any:
    return finish(joined(blocks))


@dataclass(frozen=True)
class Partitions:
    parts: list[Any]  # each a persisted TrainingSet
    counts_by_part: Array  # rows of positive weight, with a column for each class
    targets: TrainingSet
    n_rows: int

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
        checked = task(partial(_checked, check, numeric, list(columns)))
        parts = dask.persist(*(checked(*piece) for piece in pieces_of(X, columns)))
        lengths, tallies = zip(*dask.compute(*map(task(_tally), parts)), strict=True)
        kept = [number for number, tally in enumerate(tallies) if len(tally)]
        if not kept:
            raise ValueError("X has no rows of positive weight.")
        tally = pd.concat([tallies[number] for number in kept], keys=range(len(kept)))

        # One row per partition and class, weighted by its total, stands for the labels of all rows.
        labels = tally["label"].to_numpy()
        summary = label_rows(labels, labels, tally["weight"], class_weight, min_classes=1 if numeric else 2)
        counts, used = np.zeros((len(kept), summary.n_classes), dtype=np.int64), summary.weights > 0
        counts[tally.index.get_level_values(0)[used], summary.labels[used]] = tally["rows"][used]
        targets, firsts = summary.take(slice(0)), np.cumsum([0, *lengths]).tolist()
        labelled = [task(partial(_labelled, targets))(parts[number], firsts[number]) for number in kept]
        return cls(list(dask.persist(*labelled)), counts, targets, sum(lengths[number] for number in kept))

    @property
    def counts(self) -> Array:
        return np.asarray(self.counts_by_part.sum(axis=0))

    def draw(self, chances: Array, seed: int) -> TrainingSet:
        return _joined(RemoteBlocks(self.parts).map(lambda part: part.take(drawn_rows(part, chances, seed))))

    def sample(self, size: int, seed: int) -> TrainingSet:
        """Draw a stratified sample of just this size, as the twin models do in memory."""
        parts, counts = self.parts, self.counts_by_part
        rng, quotas = np.random.default_rng(seed), np.zeros_like(counts)
        for label, available in enumerate(counts.sum(axis=0)):
            wanted = max(ROWS_OF_EVERY_CLASS, round(size * available / counts.sum()))
            drawn = rng.choice(available, min(wanted, available), replace=False)
            owners = np.searchsorted(np.cumsum(counts[:, label]), drawn, side="right")
            quotas[:, label] = np.bincount(owners, minlength=len(parts))
        draws = [task(_draw)(parts[i], quotas[i], seed + i) for i in np.flatnonzero(quotas.any(axis=1))]
        return _joined(dask.compute(*draws))

    def blocks(self, prepare: Callable[[TrainingSet], Any], most_rows: int) -> RemoteBlocks:
        """The user sized the partitions, so each is one block."""
        return RemoteBlocks(self.parts, prepare)

    def total(self, function: Callable[[TrainingSet], Sums]) -> Sums:
        return RemoteBlocks(self.parts).total(function)


class _Part(TrainingSet):
    """Tells Dask its size, by which workers decide when to spill to disk."""

    def __sizeof__(self) -> int:
        return int(sizeof(self.X) + sizeof(list(self.per_row().values())))


def _checked(
    check: Callable[[Data], Table], numeric: bool, names: list[str], X: Data, *columns: Data
) -> _Part | int:
    """Return a part whose labels are still the user's own, or its length if it has no weight."""
    given = matched(X, names, columns)
    n_rows, weights, groups = X.shape[0], given.get("sample_weight"), given.get("groups")
    if n_rows == 0 or (weights is not None and not np.any(np.asarray(weights))):
        return int(n_rows)
    return _Part(
        check(X),
        np.zeros(n_rows, np.int8) if numeric else check_labels(given["y"]),
        check_weights(weights, n_rows),
        classes=np.empty(0),
        present=np.empty(0),
        values=check_values(given["y"]) if numeric else None,
        groups=None if groups is None else hash_groups(groups, n_rows),
    )


def _tally(part: _Part | int) -> tuple[int, pd.DataFrame]:
    """Return the part's length; and each label's total weight and number of rows of positive weight."""
    if isinstance(part, int):
        return part, pd.DataFrame()
    rows = pd.DataFrame({"label": part.labels, "weight": part.weights, "rows": part.weights > 0})
    return len(part), rows.groupby("label", as_index=False).sum()


def _labelled(summary: TrainingSet, part: _Part, first: int) -> _Part:
    codes = pd.Index(summary.classes).get_indexer(pd.Index(part.labels))
    classed = replace(
        part, classes=summary.classes, present=summary.present, class_factors=summary.class_factors
    )
    positions = first + np.arange(len(codes))
    return replace(classed.with_rows(part.X, codes, part.weights), positions=positions)


def _draw(part: TrainingSet, quotas: Array, seed: int) -> TrainingSet:
    rng = np.random.default_rng(seed)
    rows = [
        rng.choice(np.flatnonzero((part.labels == label) & (part.weights > 0)), quota, replace=False)
        for label, quota in enumerate(quotas)
    ]
    return part.take(np.sort(np.concatenate(rows)))


def _joined(pieces: Sequence[TrainingSet]) -> TrainingSet:
    pieces = [piece for piece in pieces if len(piece)]
    per_row = {name: np.concatenate([getattr(each, name) for each in pieces]) for name in pieces[0].per_row()}
    return replace(pieces[0], X=_stack([piece.X for piece in pieces]), **per_row)


def _stack(tables: list[Table]) -> Table:
    if not isinstance(tables[0], pd.DataFrame):
        return sparse.vstack(tables, format="csr") if sparse.issparse(tables[0]) else np.vstack(tables)
    table = pd.concat(tables, ignore_index=True)
    # Categories that differ between partitions come out of concat as plain values.
    for position in range(table.shape[1]):
        if any(isinstance(each.dtypes.iloc[position], pd.CategoricalDtype) for each in tables):
            table.isetitem(position, table.iloc[:, position].astype("category"))
    return table
