"""Pictures of results and of fitted models. Needs ``pip install 'rockelm[plot]'``.

Each function draws on `ax`, or on a new figure, and returns the axes.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._common.parameters import RULES, one_of
from ._common.types import Array, Data
from ._common.validation import check_table
from ._kernel.hyperspheres import SphereClassifier
from ._twin.base import TwinModel
from ._twin.objective import LossFunction, compile_loss
from .evaluation import summarize

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator, PercentFormatter
except ImportError as error:
    raise ImportError("rockelm.plot needs matplotlib: pip install 'rockelm[plot]'.") from error

__all__ = ["capped_metrics", "convergence", "decision_regions", "label_quality", "losses", "noise_curves"]

_MARKERS = "osD^vP*X"
_GRID = 200


def _axes(ax: Axes | None, x_label: object, y_label: object) -> Axes:
    ax = ax or pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=_plain(x_label), ylabel=_plain(y_label))
    return ax


def _plain(name: object) -> str:
    """Keep matplotlib from reading a name as mathematics, or hiding it for a leading underscore."""
    text = str(name).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def noise_curves(results: pd.DataFrame, score: str = "accuracy", *, ax: Axes | None = None) -> Axes:
    """Plot each model's score against the level of noise, from `rockelm.evaluation.compare`.

    A point is the mean over folds and data sets. A failed fit leaves a gap.
    """
    means = summarize(results, score).mean
    means = means.groupby("level").mean().mask(means.isna().groupby("level").any())
    ax = _axes(ax, "noise level", score)
    for index, name in enumerate(means):
        ax.plot(means.index, means[name], marker=_MARKERS[index % len(_MARKERS)], label=_plain(name))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xticks(means.index)
    ax.legend()
    return ax


def convergence(model: Any, *, ax: Axes | None = None) -> Axes:
    """Plot a fitted model's ``objective_history_``: for a twin model, one line per class."""
    check_is_fitted(model)
    if not hasattr(model, "objective_history_"):
        raise ValueError(f"{type(model).__name__} keeps no objective_history_.")
    ax = _axes(ax, "iteration", "objective")
    if isinstance(model, TwinModel):
        for label, history in zip(model.classes_, model.objective_history_, strict=True):
            ax.plot(history, marker=".", label=f"plane of {_plain(label)}")
        ax.legend()
    else:
        ax.plot(model.objective_history_, marker=".")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def losses(
    chosen: Sequence[str] | Mapping[str, LossFunction] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Plot `TwinELM`'s losses at their default parameters: all, those named, or a dict of your own."""
    chosen = list(_core.loss_defaults()) if chosen is None else chosen
    u, ax = np.linspace(-3, 3, 601), _axes(ax, "shortfall from the margin, u", "loss")
    for index, name in enumerate(chosen):
        if not isinstance(chosen, Mapping):
            one_of(*_core.loss_defaults()).check("loss", name)
        loss = compile_loss(chosen[name] if isinstance(chosen, Mapping) else name, {})
        ax.plot(u, loss.tabulate(u)[0], ["-", "--", "-."][index % 3], label=_plain(name))
    ax.set_ylim(top=min(3, ax.get_ylim()[1]), bottom=-0.1)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def capped_metrics(
    powers: Sequence[float] = (0.5, 1, 2), *, cap: float = 1.0, tail: float = 0.0, ax: Axes | None = None
) -> Axes:
    """Plot what a row costs its own class's plane at the distance f, ``min(|f|^p, cap)``, for each p."""
    for name, value in [("cap", cap), ("tail", tail), *(("p", p) for p in powers)]:
        RULES[name].check(name, value)
    f, ax = np.linspace(-3, 3, 601), _axes(ax, "distance from the plane, f", "cost")
    for p in powers:
        ax.plot(f, _core.capped_metric(f, p, cap, tail, 1e-6), label=f"p = {p:g}")
    ax.legend()
    return ax


def decision_regions(model: Any, X: Data, y: Data = None, *, ax: Axes | None = None) -> Axes:
    """Plot two-column data over a fitted model's regions, with its planes or spheres if it has any."""
    check_is_fitted(model)
    points = np.asarray(X, dtype=float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"decision_regions needs X with two columns, not of shape {points.shape}.")
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    margin = 0.1 * np.where(high > low, high - low, 1)
    mesh = np.meshgrid(*np.linspace(low - margin, high + margin, _GRID).T)
    grid, names = np.column_stack([axis.ravel() for axis in mesh]), getattr(model, "feature_names_in_", None)
    rows = grid if names is None else pd.DataFrame(grid, columns=names)

    ax = _axes(ax, *(["x1", "x2"] if names is None else names))
    predicted, outlines = model.predict(rows), _outlines(model, rows)
    labels = model.predict(X) if y is None else np.asarray(y)
    for index, label in enumerate(getattr(model, "classes_", [1, -1])):
        colour, marker = f"C{index}", _MARKERS[index % len(_MARKERS)]
        ax.contourf(*mesh, (predicted == label).reshape(_GRID, _GRID), [0.5, 1.5], colors=colour, alpha=0.12)
        ax.plot(*points[labels == label].T, marker, markersize=3, color=colour, label=_plain(label))
        if index < outlines.shape[1] and outlines[:, index].min() < 0 < outlines[:, index].max():
            ax.contour(*mesh, outlines[:, index].reshape(_GRID, _GRID), [0], colors=colour)
    ax.legend()
    return ax


def _outlines(model: Any, rows: Data) -> Array:
    """Return a column per class that is zero on the class's plane or sphere."""
    if isinstance(model, TwinModel):
        X = check_table(model, rows, reset=False)
        return model.hidden_layer_._nodes_.scores(X, model.coef_, model.intercept_)
    if isinstance(model, SphereClassifier):
        return model._class_scores(rows) + 1
    return model.decision_function(rows)[:, None] if hasattr(model, "radius_") else np.empty((len(rows), 0))


def label_quality(model: Any, *, ax: Axes | None = None) -> Axes:
    """Plot a histogram of a fitted `RobustELMClassifier`'s ``label_quality_``, suspect rows apart."""
    quality, suspects = model.label_quality_, model.label_issues()["quality"]
    ax, bins = _axes(ax, "probability that the label is right", "rows"), np.linspace(0, 1, 21).tolist()
    ax.hist(quality, bins, log=True, label=f"{len(quality) - len(suspects)} trusted")
    ax.hist(suspects, bins, log=True, color="C3", label=f"{len(suspects)} suspect")
    ax.legend()
    return ax
