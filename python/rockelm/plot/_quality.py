"""Pictures of how well models predict, and of how far the targets can be trusted."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from sklearn.base import is_regressor

from .._common.types import Array
from .._fit.model import FittedModel
from .._robust.estimator import SelfTuning
from .._table.kinds.dates import DateColumn
from ..evaluation import summarize
from ..evaluation._scores import main_score
from ._axes import MARKERS, NEUTRAL, new_axes, plain

_VALUE_PERIODS, _CLASS_PERIODS = 100, 20  # a share needs more rows than a mean
_MOST_CLASSES = 4


def noise_curves(results: pd.DataFrame, score: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot each model's score against the level of noise, from `rockelm.evaluation.compare`.

    A point is the mean over folds and data sets. A failed fit leaves a gap. The default score is
    "accuracy", or "r2" for regressors.
    """
    score = main_score(results) if score is None else score
    means = summarize(results, score).mean
    means = means.groupby("level").mean().mask(means.isna().groupby("level").any())
    ax = new_axes(ax, "noise level", score)
    for index, name in enumerate(means):
        ax.plot(means.index, means[name], marker=MARKERS[index % len(MARKERS)], label=plain(name))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xticks(means.index)
    ax.legend()
    return ax


def label_quality(model: Any, *, ax: Axes | None = None) -> Axes:
    """Plot a histogram of a fitted self-tuning model's ``label_quality_``, suspect rows apart."""
    quality, suspects = model.label_quality_, model.label_issues()["quality"]
    ax = new_axes(ax, f"probability that the {'target' if is_regressor(model) else 'label'} is right", "rows")
    bins = np.linspace(0, 1, 21).tolist()
    ax.hist(quality, bins, log=True, label=f"{len(quality) - len(suspects)} trusted")
    ax.hist(suspects, bins, log=True, color="C3", label=f"{len(suspects)} suspect")
    ax.legend()
    return ax


def calibration(model: Any, *, ax: Axes | None = None) -> Axes:
    """Plot actual against predicted, for bins of a self-tuning model's out-of-fold predictions.

    For two classes that is the share of the second class. For more, it is how often the likeliest class is
    right. For amounts it is the mean of the right targets. A bar is two standard errors either way.
    """
    bins = _fitted_model(model, "calibration").assessment.reliability
    if bins is None:
        raise ValueError(
            "This model was saved by rockelm 0.2 or earlier, and kept no such bins. Fit it again."
        )
    if is_regressor(model):
        ax = new_axes(ax, "predicted", "actual mean")
    else:
        known = model.classes_[model._present_]
        subject = known[1] if len(known) == 2 else "the likeliest class"
        ax = new_axes(ax, f"predicted probability of {subject}", "actual share")
    ends = [min(bins.predicted.min(), bins.actual.min()), max(bins.predicted.max(), bins.actual.max())]
    ax.plot(ends, ends, color=NEUTRAL, linewidth=0.8, label="calibrated")
    ax.errorbar(bins.predicted, bins.actual, 2 * bins.errors, fmt="o-", markersize=4, label="out of fold")
    ax.legend()
    return ax


def backtest(model: Any, *, ax: Axes | None = None) -> Axes:
    """Plot a self-tuning model's back-test along time: the truth, the predictions and their 90% intervals.

    The lines and the band are means over short periods. For classes they are each class's predicted and
    actual share. A loaded model needs ``save(..., audit=True)``.
    """
    fitted = _fitted_model(model, "backtest")
    if not (fitted.forecast and fitted.forecast.rows):
        raise ValueError(
            "This model has no back-test rows. They need a time_column, and save needs audit=True."
        )
    rows, position = fitted.forecast.rows, fitted.forecast.axis.position(fitted.predictor.reader)
    column = fitted.predictor.reader.all_columns[position]
    n_periods = _VALUE_PERIODS if is_regressor(model) else _CLASS_PERIODS
    periods = np.searchsorted(np.quantile(rows.times, np.arange(n_periods) / n_periods), rows.times, "right")
    periods = np.unique(periods, return_inverse=True)[1]

    def means(values: Array) -> Array:
        return np.asarray(np.bincount(periods, rows.weights * values) / np.bincount(periods, rows.weights))

    def shown(times: Array) -> Array:
        return column.moments(times) if isinstance(column, DateColumn) else times

    ax, times = (
        new_axes(ax, model._names()[position], "value" if is_regressor(model) else "share"),
        means(rows.times),
    )
    if is_regressor(model):
        predicted, low, high = map(means, rows.predictions.T)
        ax.fill_between(shown(times), low, high, color="C0", alpha=0.2, linewidth=0, label="90% interval")
        ax.plot(shown(times), predicted, color="C0", label="predicted")
        ax.plot(shown(times), means(rows.y), color="k", linewidth=0.8, label="actual")
    else:
        known = model.classes_[model._present_]
        commonest = np.sort(np.argsort(-rows.predictions.sum(axis=0))[:_MOST_CLASSES])
        for colour, k in enumerate([1] if len(known) == 2 else commonest):
            name = plain(known[k])
            ax.plot(shown(times), means(rows.predictions[:, k]), f"C{colour}-", label=f"{name}: predicted")
            ax.plot(shown(times), means(rows.y == k), f"C{colour}o", markersize=3, label=f"{name}: actual")
    if isinstance(column, DateColumn):
        ax.tick_params("x", labelrotation=30)
    ax.legend()
    return ax


def _fitted_model(model: Any, picture: str) -> FittedModel:
    if not isinstance(model, SelfTuning):
        raise TypeError(
            f"{picture} needs a RobustELMClassifier or a RobustELMRegressor, not a {type(model).__name__}."
        )
    return model._fitted
