"""Fit and predict on Dask arrays and data frames. Needs ``pip install 'rockelm[dask]'``."""

from copy import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.utils.validation import check_is_fitted

from .._common.base import atomic_fit, draw_seed
from .._common.training_set import SAMPLE_ROWS
from .._common.types import Data, Table
from .._common.validation import check_table
from .._robust.estimator import SelfTuning, fit_on_rows
from .._table.frames import check_input
from .._twin.base import TwinModel
from .._twin.sources import BlockSource

try:
    import dask.array as da

    from ._partitions import Partitions, require_dask
except ImportError as error:
    raise ImportError("rockelm.dask needs Dask: pip install 'rockelm[dask]'.") from error

__all__ = ["fit", "predict"]

_Model = TypeVar("_Model")


def fit(model: _Model, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> _Model:
    """Fit `model` to rows that stay on the workers, and return it.

    Scaling, centres and tuning come from a seeded sample of all partitions, and the planes from every row.
    The grown layer gathers as many rows as fit `working_memory`, at about a byte a cell.

    Parameters
    ----------
    model : SFRSTELM, FRTELM, CWTELM, TwinELM with a smooth loss, RobustELMClassifier or RobustELMRegressor
        It ends as an ordinary fitted estimator. A self-tuning model has no per-row values.
    X : Dask array or data frame
        Its partitions are persisted for the length of the fit. Workers spill what they cannot hold.
    y, sample_weight, groups : Dask array or series
        Partitioned like X. A series is matched to a frame by its index. Only self-tuning models take groups.
    """
    if isinstance(model, TwinModel) and model._objective().is_hinge:
        raise ValueError(
            f"{type(model).__name__} has a hinge loss, whose solver updates one row at a time and so needs "
            "all rows in one process. Use SFRSTELM, FRTELM or CWTELM."
        )
    if not isinstance(model, TwinModel | SelfTuning):
        raise ValueError(
            f"{type(model).__name__} cannot be fitted on Dask. "
            "Use RobustELMClassifier, RobustELMRegressor, SFRSTELM, FRTELM or CWTELM."
        )
    if groups is not None and isinstance(model, TwinModel):
        raise ValueError(f"{type(model).__name__} holds no rows out, so it takes no groups.")
    optional = {"sample_weight": sample_weight, "groups": groups}
    _fit(model, X, {"y": y} | {name: column for name, column in optional.items() if column is not None})
    return model


def predict(model: Any, X: Any) -> Any:
    """Predict the rows of X, lazily: an array for an array, and a series for a data frame."""
    check_is_fitted(model)
    require_dask(X=X)
    function = partial(_predict_rows, model=copy(model))  # a later fit must not change the lazy result
    if isinstance(X, da.Array):
        return X.rechunk({1: -1}).map_blocks(function, drop_axis=1, meta=function(X._meta[:0]))
    return X.map_partitions(function, meta=function(X._meta))


def _predict_rows(X: Table, model: Any) -> Data:
    examples = np.zeros(1) if is_regressor(model) else getattr(model, "classes_", np.zeros(1, int))
    predictions = model.predict(X) if X.shape[0] else examples[:0]
    if not isinstance(X, pd.DataFrame):
        return predictions
    # An empty partition must have the type of the others, which pandas infers from their values.
    return pd.Series(predictions, X.index, "string" if isinstance(examples[0], str) else None, "prediction")


@atomic_fit
def _fit(model: Any, X: Any, columns: dict[str, Any]) -> None:
    check, class_weight = partial(_check_rows, model=clone(model)), getattr(model, "class_weight", None)
    rows = Partitions.of(X, columns, check, class_weight, numeric=is_regressor(model))
    is_twin = isinstance(model, TwinModel)
    sample = rows.sample(SAMPLE_ROWS, draw_seed(model.random_state)) if is_twin else rows.sample(0, seed=0)
    _check_input(model, pd.DataFrame(sample.X, columns=X.columns) if hasattr(X, "columns") else sample.X)
    if is_twin:
        model.classes_ = sample.classes
        model._fit(sample, BlockSource(rows.total))
    else:
        fit_on_rows(model, rows)


def _check_input(model: Any, X: Data) -> Table:
    return (check_table if isinstance(model, TwinModel) else check_input)(model, X, reset=True)


def _check_rows(X: Data, model: Any) -> Table:
    return _check_input(clone(model), X)  # a worker's threads share `model`
