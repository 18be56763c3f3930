"""Fit and predict on Dask arrays and data frames. Needs ``pip install 'rockelm[dask]'``."""

from copy import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from .._common.base import atomic_fit, draw_seed
from .._common.types import Data, Table
from .._common.validation import check_table
from .._robust.classifier import RobustELMClassifier
from .._table.columns import check_input
from .._twin.base import TwinModel
from .._twin.sources import BlockSource

try:
    import dask.array as da

    from ._partitions import Partitions, require_dask
except ImportError as error:
    raise ImportError("rockelm.dask needs Dask: pip install 'rockelm[dask]'.") from error

__all__ = ["fit", "predict"]

_Model = TypeVar("_Model")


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
    require_dask(X=X)
    function = partial(_predict_rows, model=copy(model))  # a later fit must not change the lazy result
    if isinstance(X, da.Array):
        return X.rechunk({1: -1}).map_blocks(function, drop_axis=1, meta=function(X._meta[:0]))
    return X.map_partitions(function, meta=function(X._meta))


def _predict_rows(X: Table, model: Any) -> Data:
    labels = model.predict(X) if X.shape[0] else getattr(model, "classes_", np.zeros(0, int))[:0]
    return pd.Series(labels, X.index, name="prediction") if isinstance(X, pd.DataFrame) else labels


@atomic_fit
def _fit(model: Any, X: Any, y: Any, sample_weight: Any) -> None:
    rows = Partitions.of(X, y, sample_weight, partial(_check_rows, model=clone(model)), model.class_weight)
    seed = draw_seed(model.random_state)
    sample = rows.sample(seed)
    model.classes_ = sample.classes
    _check_input(model, pd.DataFrame(sample.X, columns=X.columns) if hasattr(X, "columns") else sample.X)
    if isinstance(model, TwinModel):
        model._fit(sample, BlockSource(rows.total))
    else:
        judges = model._encode(sample)
        model._fit(
            judges, BlockSource(rows.total, model._encoder_) if len(sample) < len(rows) else None, seed
        )


def _check_input(model: Any, X: Data) -> Table:
    return (check_table if isinstance(model, TwinModel) else check_input)(model, X, reset=True)


def _check_rows(X: Data, model: Any) -> Table:
    return _check_input(clone(model), X)  # a worker's threads share `model`
