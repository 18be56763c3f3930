"""Training rows that stay on Dask's workers: checked there, sampled, and summed over."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, Self

import dask
import dask.array as da
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_consistent_length

from .._common.training_set import ROWS_OF_EVERY_CLASS, SAMPLE_ROWS, TrainingSet
from .._common.types import Array, ClassWeight, Data, Table
from .._common.validation import check_labels, check_weights, label_rows
from .._twin.sources import BlockSum, Sums, add_sums

_FAN_IN = 4


@dataclass(frozen=True)
class Partitions:
    blocks: list[Any]  # each a persisted TrainingSet
    counts: Array  # rows of positive weight, by block and class

    @classmethod
    def of(
        cls, X: Any, y: Any, sample_weight: Any, check: Callable[[Data], Table], class_weight: ClassWeight
    ) -> Self:
        checked = _task(partial(_checked, check))
        parts = dask.persist(*(checked(*piece) for piece in _pieces(X, y, sample_weight)))
        tallies = dask.compute(*map(_task(_tally), parts))
        parts = [part for part, tally in zip(parts, tallies, strict=True) if len(tally)]
        if not parts:
            raise ValueError("X has no rows of positive weight.")
        tallies = [tally for tally in tallies if len(tally)]
        tally = pd.concat(tallies, keys=range(len(parts)))

        # One row per partition and class, weighted by its total, stands for the labels of all rows.
        labels = tally["label"].to_numpy()
        summary = label_rows(labels, labels, tally["weight"], class_weight)
        counts, used = np.zeros((len(parts), summary.n_classes), dtype=np.int64), summary.weights > 0
        counts[tally.index.get_level_values(0)[used], summary.labels[used]] = tally["rows"][used]
        return cls(dask.persist(*map(_task(partial(_as_block, summary.take(slice(0)))), parts)), counts)

    def __len__(self) -> int:
        return int(self.counts.sum())

    def sample(self, seed: int) -> TrainingSet:
        """Draw a stratified sample."""
        blocks, counts = self.blocks, self.counts
        rng, quotas = np.random.default_rng(seed), np.zeros_like(counts)
        for label, available in enumerate(counts.sum(axis=0)):
            wanted = max(ROWS_OF_EVERY_CLASS, round(SAMPLE_ROWS * available / counts.sum()))
            drawn = rng.choice(available, min(wanted, available), replace=False)
            owners = np.searchsorted(np.cumsum(counts[:, label]), drawn, side="right")
            quotas[:, label] = np.bincount(owners, minlength=len(blocks))
        draws = [_task(_draw)(blocks[i], quotas[i], seed + i) for i in np.flatnonzero(quotas.any(axis=1))]
        pieces = dask.compute(*draws)
        return replace(
            pieces[0],
            X=_stack([piece.X for piece in pieces]),
            labels=np.concatenate([piece.labels for piece in pieces]),
            weights=np.concatenate([piece.weights for piece in pieces]),
        )

    def total(self, function: BlockSum) -> Sums:
        """Add `function` over the blocks. The tree is fixed, so the sum does not depend on the scheduling."""
        terms = list(map(_task(function), self.blocks))
        while len(terms) > 1:
            terms = [_task(_add_all)(*terms[i : i + _FAN_IN]) for i in range(0, len(terms), _FAN_IN)]
        return terms[0].compute()


def _task(function: Callable[..., Any]) -> Any:
    return dask.delayed(function, traverse=False, pure=False)


def require_dask(**collections: Any) -> None:
    for name, collection in collections.items():
        if not dask.is_dask_collection(collection):
            raise TypeError(f"{name} must be a Dask array or data frame, not a {type(collection).__name__}.")


def _pieces(X: Any, y: Any, sample_weight: Any) -> list[tuple[Any, ...]]:
    columns = {"y": y} | ({} if sample_weight is None else {"sample_weight": sample_weight})
    require_dask(X=X, **columns)
    if X.ndim != 2:
        raise ValueError(f"X must have two dimensions, not {X.ndim}.")
    if isinstance(X, da.Array):
        X = X.rechunk({1: -1})
        for name, column in columns.items():
            if isinstance(column, da.Array) and column.shape[0] == X.shape[0]:  # unknown lengths are NaN
                columns[name] = column.rechunk({0: X.chunks[0]})
    # Optimised alone, a narrow column of a Parquet table would be merged into fewer partitions than X.
    pieces = [np.ravel(each.to_delayed(optimize_graph=False)) for each in (X, *columns.values())]
    if len(sizes := {len(piece) for piece in pieces}) > 1:
        raise ValueError(f"X, y and sample_weight must be partitioned alike, not in {sorted(sizes)} parts.")
    return list(zip(*pieces, strict=True))


@dataclass(frozen=True)
class _Part:
    X: Table
    y: Array
    weights: Array


def _checked(check: Callable[[Data], Table], X: Data, y: Data, weights: Data = None) -> _Part | None:
    check_consistent_length(X, y, weights)
    if X.shape[0] == 0 or (weights is not None and not np.any(np.asarray(weights))):
        return None
    return _Part(check(X), check_labels(y), check_weights(weights, X.shape[0]))


def _tally(part: _Part | None) -> pd.DataFrame:
    """Return each label's total weight, and its number of rows of positive weight."""
    if part is None:
        return pd.DataFrame()
    rows = pd.DataFrame({"label": part.y, "weight": part.weights, "rows": part.weights > 0})
    return rows.groupby("label", as_index=False).sum()


def _as_block(summary: TrainingSet, part: _Part) -> TrainingSet:
    labels = pd.Index(summary.classes).get_indexer(pd.Index(part.y))
    return summary.with_rows(part.X, labels, part.weights)


def _draw(block: TrainingSet, quotas: Array, seed: int) -> TrainingSet:
    rng = np.random.default_rng(seed)
    rows = [
        rng.choice(np.flatnonzero((block.labels == label) & (block.weights > 0)), quota, replace=False)
        for label, quota in enumerate(quotas)
    ]
    return block.take(np.sort(np.concatenate(rows)))


def _stack(tables: list[Table]) -> Table:
    if isinstance(tables[0], pd.DataFrame):
        return pd.concat(tables)
    return sparse.vstack(tables) if sparse.issparse(tables[0]) else np.vstack(tables)


def _add_all(*terms: Sums) -> Sums:
    return reduce(add_sums, terms)
