"""Fit and predict on Dask arrays and data frames. Needs ``pip install 'rockelm[dask]'``."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.utils.validation import check_is_fitted

from .._common.base import atomic_fit, draw_seed
from .._common.training_set import SAMPLE_ROWS
from .._common.types import Array, Data, Table
from .._common.validation import check_table
from .._fit.time_limit import Clock
from .._objectives.log_link import POWERS
from .._robust.estimator import SelfTuning
from .._table.frames import check_input
from .._twin.base import TwinModel
from .._twin.sources import BlockSource

try:
    import dask.array as da

    from ._audit import lazy_issues
    from ._partitions import Partitions
    from ._pieces import require_dask
except ImportError as error:
    raise ImportError("rockelm.dask needs Dask: pip install 'rockelm[dask]'.") from error

__all__ = ["fit", "label_issues", "predict"]

_Model = TypeVar("_Model")


def fit(model: _Model, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> _Model:
    """Fit `model` to rows that stay on the workers, and return it.

    Scaling, centres and tuning come from a seeded sample of all partitions. A twin model's planes, and a
    self-tuning model's calibration and scores, come from every row. Boosted trees gather as many rows as fit
    `working_memory`, at about a byte a cell.

    Parameters
    ----------
    model : SFRSTELM, FRTELM, CWTELM, TwinELM with a smooth loss, RobustELMClassifier or RobustELMRegressor
        It ends as an ordinary fitted estimator. For a self-tuning model's audit, call `label_issues`.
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
    _fit(model, X, _given(y=y, sample_weight=sample_weight, groups=groups))
    return model


def predict(model: Any, X: Any, quantiles: Sequence[float] | None = None) -> Any:
    """Predict the rows of X, lazily: an array for an array, and a series for a data frame.

    With `quantiles`, a `RobustELMRegressor` gives a column for each of them instead.
    """
    check_is_fitted(model)
    require_dask(X=X)
    model = copy(model)  # a later fit must not change the lazy result
    function = (
        partial(_predict_rows, model=model)
        if quantiles is None
        else partial(_quantile_rows, model.predict_quantiles, list(quantiles))
    )
    if not isinstance(X, da.Array):
        return X.map_partitions(function, meta=function(X._meta))
    layout = {"drop_axis": 1} if quantiles is None else {"chunks": (X.chunks[0], len(quantiles))}
    return X.rechunk({1: -1}).map_blocks(function, meta=function(X._meta[:0]), **layout)


def label_issues(model: SelfTuning, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
    """Return, lazily, the training rows whose target is worth checking.

    Each row is judged by the fold that did not train on it, as in the model's own `label_issues`.

    Parameters
    ----------
    model : RobustELMClassifier or RobustELMRegressor
        As `fit` or pickle left it. A saved file does not record which fold trained on which rows.
    X, y, sample_weight, groups : Dask array, data frame or series
        What the model was fitted on, with the rows in the same order. Weights matter only as the exposures
        of a Poisson, gamma or Tweedie loss.

    Returns
    -------
    Dask data frame
        X's index, or an array's row numbers, and the columns ``given``, ``suggested``, ``quality`` and
        ``verdict``. Each partition is sorted worst first, and ``nsmallest(100, "quality")`` gives the worst
        of all.
    """
    if not isinstance(model, SelfTuning):
        raise TypeError(
            f"label_issues needs a RobustELMClassifier or a RobustELMRegressor, not a {type(model).__name__}."
        )
    auditor = model._fitted.auditor
    if auditor is None:
        raise ValueError(
            "A saved file does not record which fold trained on which rows, so a loaded model cannot judge "
            "them. Call label_issues before saving, or keep the model with pickle."
        )
    if auditor.read.grouping.has_groups != (groups is not None):
        raise ValueError("Pass groups if, and only if, the model was fitted with them.")
    if auditor.read.is_weighted and getattr(model, "loss", None) in POWERS and sample_weight is None:
        raise ValueError("The model was fitted with exposures, so pass them as sample_weight here too.")
    return lazy_issues(model, X, _given(y=y, sample_weight=sample_weight, groups=groups))


def _given(y: Any, **optional: Any) -> dict[str, Any]:
    return {"y": y} | {name: column for name, column in optional.items() if column is not None}


def _predict_rows(X: Table, model: Any) -> Data:
    examples = np.zeros(1) if is_regressor(model) else getattr(model, "classes_", np.zeros(1, int))
    predictions = model.predict(X) if X.shape[0] else examples[:0]
    if not isinstance(X, pd.DataFrame):
        return predictions
    # An empty partition must have the type of the others, which pandas infers from their values.
    return pd.Series(predictions, X.index, "string" if isinstance(examples[0], str) else None, "prediction")


def _quantile_rows(predict_quantiles: Callable[..., Array], levels: list[float], X: Table) -> Data:
    found = predict_quantiles(X, levels) if X.shape[0] else np.empty((0, len(levels)))
    return pd.DataFrame(found, X.index, list(map(str, levels))) if isinstance(X, pd.DataFrame) else found


@atomic_fit
def _fit(model: Any, X: Any, columns: dict[str, Any]) -> None:
    clock = Clock(getattr(model, "time_limit", None))
    check, class_weight = partial(_check_rows, model=clone(model)), getattr(model, "class_weight", None)
    rows = Partitions.of(X, columns, check, class_weight, numeric=is_regressor(model))
    is_twin = isinstance(model, TwinModel)
    sample = rows.sample(SAMPLE_ROWS, draw_seed(model.random_state)) if is_twin else rows.sample(0, seed=0)
    _check_input(model, pd.DataFrame(sample.X, columns=X.columns) if hasattr(X, "columns") else sample.X)
    if is_twin:
        model.classes_ = sample.classes
        model._fit(sample, BlockSource(rows.total))
    else:
        model._fit_source(rows, clock)
        clock.warn_if_late()


def _check_input(model: Any, X: Data) -> Table:
    return (check_table if isinstance(model, TwinModel) else check_input)(model, X, reset=True)


def _check_rows(X: Data, model: Any) -> Table:
    return _check_input(clone(model), X)  # a worker's threads share `model`
