"""Fit and predict on Dask arrays and data frames. Needs ``pip install 'rockelm[dask]'``."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ._base import atomic_fit, draw_seed
from ._robust.classifier import RobustELMClassifier
from ._robust.columns import check_input
from ._training_set import ROWS_OF_EVERY_CLASS, SAMPLE_ROWS, TrainingSet
from ._twin.base import TwinModel
from ._twin.sources import BlockSource, BlockSum, Sums, add_sums
from ._types import Array, Data, Table
from ._validation import check_labels, check_table, check_weights, label_rows

try:
    import dask
    import dask.array as da
except ImportError as error:
    raise ImportError("rockelm.dask needs Dask: pip install 'rockelm[dask]'.") from error

__all__ = ["fit", "predict"]

_Model = TypeVar("_Model")
_FAN_IN = 4


def fit(model: _Model, X: Any, y: Any, sample_weight: Any = None) -> _Model:
    """Fit `model` to rows that stay on the workers, and return it.

    Scaling, centres and tuning come from a seeded sample of all partitions, and the planes from every row.

    Parameters
    ----------
    model : SFRSTELM, FRTELM, CWTELM, TwinELM with a smooth loss, or RobustELMClassifier
        It ends as an ordinary fitted estimator. A `RobustELMClassifier` has no per-row audit.
    X : Dask array or data frame
        Its partitions are persisted for the length of the fit. Workers spill what they cannot hold.
    y, sample_weight : Dask array or series
        Partitioned like X.
    """
    if isinstance(model, TwinModel) and model._objective().is_hinge:
        raise ValueError(
            f"{type(model).__name__} has a hinge loss, whose solver updates one row at a time and so needs "
            "all rows in one process. Use SFRSTELM, FRTELM or CWTELM."
        )
    if not isinstance(model, TwinModel | RobustELMClassifier):
        raise ValueError(
            f"{type(model).__name__} cannot be fitted on Dask. "
            "Use RobustELMClassifier, SFRSTELM, FRTELM or CWTELM."
        )
    _fit(model, X, y, sample_weight)
    return model


def predict(model: Any, X: Any) -> Any:
    """Return the labels of the rows of X, lazily: an array for an array, and a series for a data frame."""
    check_is_fitted(model)
    _require_dask(X=X)
    shared, empty = dask.delayed(model, traverse=False), _predict_rows(X._meta[:0], model)
    if isinstance(X, da.Array):
        return X.rechunk({1: -1}).map_blocks(_predict_rows, shared, drop_axis=1, meta=empty)
    return X.map_partitions(_predict_rows, shared, meta=empty)


def _predict_rows(X: Table, model: Any) -> Data:
    labels = model.predict(X) if X.shape[0] else getattr(model, "classes_", np.zeros(0, int))[:0]
    return pd.Series(labels, X.index, name="prediction") if isinstance(X, pd.DataFrame) else labels


@atomic_fit
def _fit(model: Any, X: Any, y: Any, sample_weight: Any) -> None:
    check = _task(partial(_checked, clone(model)))
    parts = dask.persist(*(check(*part) for part in _partitions(X, y, sample_weight)))
    tallies = dask.compute(*map(_task(_tally), parts))
    parts = [part for part, tally in zip(parts, tallies, strict=True) if len(tally)]
    if not parts:
        raise ValueError("X has no rows of positive weight.")
    tally = pd.concat([tally for tally in tallies if len(tally)], keys=range(len(parts)), names=["part"])

    # One row per partition and class, weighted by its total, stands for the labels of all rows.
    labels = np.concatenate([found["label"].to_numpy() for found in tallies if len(found)])
    summary = label_rows(labels, labels, tally["weight"], model.class_weight)
    model.classes_ = summary.classes
    blocks = dask.persist(*map(_task(partial(_as_block, summary.take(slice(0)))), parts))
    del parts

    seed = draw_seed(model.random_state)
    counts = np.zeros((len(blocks), summary.n_classes), dtype=np.int64)
    weighted = summary.weights > 0
    counts[tally.index.get_level_values("part")[weighted], summary.labels[weighted]] = tally["rows"][weighted]
    sample = _sample(blocks, counts, seed)
    _check_rows(model, sample.X, X)
    total = partial(_total, blocks)
    if isinstance(model, TwinModel):
        model._fit(sample, BlockSource(total))
    else:
        judges = model._encode(sample)
        model._fit(judges, BlockSource(total, model._encoder_) if len(sample) < counts.sum() else None, seed)


def _task(function: Callable[..., Any]) -> Any:
    return dask.delayed(function, traverse=False, pure=False)


def _require_dask(**collections: Any) -> None:
    for name, collection in collections.items():
        if not dask.is_dask_collection(collection):
            raise TypeError(f"{name} must be a Dask array or data frame, not a {type(collection).__name__}.")


def _partitions(X: Any, y: Any, sample_weight: Any) -> list[tuple[Any, ...]]:
    columns = {"y": y} | ({} if sample_weight is None else {"sample_weight": sample_weight})
    _require_dask(X=X, **columns)
    if X.ndim != 2:
        raise ValueError(f"X must have two dimensions, not {X.ndim}.")
    if isinstance(X, da.Array):
        X = X.rechunk({1: -1})
        for name, column in columns.items():
            if isinstance(column, da.Array) and column.shape[0] == X.shape[0]:  # unknown lengths are NaN
                columns[name] = column.rechunk({0: X.chunks[0]})
    pieces = [np.ravel(collection.to_delayed()) for collection in (X, *columns.values())]
    if len(sizes := {len(piece) for piece in pieces}) > 1:
        raise ValueError(f"X, y and sample_weight must be partitioned alike, not in {sorted(sizes)} parts.")
    return list(zip(*pieces, strict=True))


@dataclass(frozen=True)
class _Part:
    X: Table
    y: Array
    weights: Array


def _check_rows(model: Any, rows: Table, whole: Any = None) -> Table:
    """Check `rows`, and record in `model` their columns, which are named as in `whole` if that is given."""
    if hasattr(whole, "columns"):
        rows = pd.DataFrame(rows, columns=whole.columns)
    return (check_table if isinstance(model, TwinModel) else check_input)(model, rows, reset=True)


def _checked(model: Any, X: Data, y: Data, weights: Data = None) -> _Part | None:
    check_consistent_length(X, y, weights)
    if X.shape[0] == 0 or (weights is not None and not np.any(np.asarray(weights))):
        return None
    return _Part(_check_rows(clone(model), X), check_labels(y), check_weights(weights, X.shape[0]))


def _tally(part: _Part | None) -> pd.DataFrame:
    """Return each label's total weight, and its number of rows of positive weight."""
    if part is None:
        return pd.DataFrame()
    rows = pd.DataFrame({"label": part.y, "weight": part.weights, "rows": part.weights > 0})
    return rows.groupby("label", as_index=False).sum()


def _as_block(summary: TrainingSet, part: _Part) -> TrainingSet:
    labels = pd.Index(summary.classes).get_indexer(pd.Index(part.y))
    return summary.with_rows(part.X, labels, part.weights)


def _sample(blocks: list[Any], counts: Array, seed: int) -> TrainingSet:
    """Draw a stratified sample. `counts` has the rows of positive weight in each block and class."""
    rng, quotas = np.random.default_rng(seed), np.zeros_like(counts)
    for label, available in enumerate(counts.sum(axis=0)):
        wanted = max(ROWS_OF_EVERY_CLASS, round(SAMPLE_ROWS * available / counts.sum()))
        drawn = rng.choice(available, min(wanted, available), replace=False)
        owners = np.searchsorted(np.cumsum(counts[:, label]), drawn, side="right")
        quotas[:, label] = np.bincount(owners, minlength=len(blocks))
    draws = [_task(_draw)(blocks[i], quotas[i], seed + i) for i in np.flatnonzero(quotas.any(axis=1))]
    pieces = dask.compute(*draws)
    first = pieces[0].X
    stack = (
        pd.concat
        if isinstance(first, pd.DataFrame)
        else sparse.vstack
        if sparse.issparse(first)
        else np.vstack
    )
    return replace(
        pieces[0],
        X=stack([piece.X for piece in pieces]),
        labels=np.concatenate([piece.labels for piece in pieces]),
        weights=np.concatenate([piece.weights for piece in pieces]),
    )


def _draw(block: TrainingSet, quotas: Array, seed: int) -> TrainingSet:
    rng = np.random.default_rng(seed)
    rows = [
        rng.choice(np.flatnonzero((block.labels == label) & (block.weights > 0)), quota, replace=False)
        for label, quota in enumerate(quotas)
    ]
    return block.take(np.sort(np.concatenate(rows)))


def _add_all(*terms: Sums) -> Sums:
    return reduce(add_sums, terms)


def _total(blocks: list[Any], function: BlockSum) -> Sums:
    """Add `function` over the blocks. The tree is fixed, so the sum does not depend on the scheduling."""
    terms = list(map(_task(function), blocks))
    while len(terms) > 1:
        terms = [_task(_add_all)(*terms[i : i + _FAN_IN]) for i in range(0, len(terms), _FAN_IN)]
    return terms[0].compute()
