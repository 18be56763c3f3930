"""Pictures of losses, solvers and the regions that a model draws."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from sklearn.base import is_regressor
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._common.parameters import RULES, one_of
from .._common.types import Array, Data
from .._common.validation import check_table
from .._kernel.hyperspheres import SphereClassifier
from .._twin.base import TwinModel
from .._twin.objective import LossFunction, compile_loss
from ._axes import MARKERS, new_axes, plain

_GRID = 200


def convergence(model: Any, *, ax: Axes | None = None) -> Axes:
    """Plot a fitted model's ``objective_history_``: for a twin model, one line per class."""
    check_is_fitted(model)
    if not hasattr(model, "objective_history_"):
        raise ValueError(f"{type(model).__name__} keeps no objective_history_.")
    ax = new_axes(ax, "iteration", "objective")
    if isinstance(model, TwinModel):
        for label, history in zip(model.classes_, model.objective_history_, strict=True):
            ax.plot(history, marker=".", label=f"plane of {plain(label)}")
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
    u, ax = np.linspace(-3, 3, 601), new_axes(ax, "shortfall from the margin, u", "loss")
    for index, name in enumerate(chosen):
        if not isinstance(chosen, Mapping):
            one_of(*_core.loss_defaults()).check("loss", name)
        loss = compile_loss(chosen[name] if isinstance(chosen, Mapping) else name, {})
        ax.plot(u, loss.tabulate(u)[0], ["-", "--", "-."][index % 3], label=plain(name))
    ax.set_ylim(top=min(3, ax.get_ylim()[1]), bottom=-0.1)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def capped_metrics(
    powers: Sequence[float] = (0.5, 1, 2), *, cap: float = 1.0, tail: float = 0.0, ax: Axes | None = None
) -> Axes:
    """Plot what a row costs its own class's plane at the distance f, ``min(|f|^p, cap)``, for each p."""
    for name, value in [("cap", cap), ("tail", tail), *(("p", p) for p in powers)]:
        RULES[name].check(name, value)
    f, ax = np.linspace(-3, 3, 601), new_axes(ax, "distance from the plane, f", "cost")
    for p in powers:
        ax.plot(f, _core.capped_metric(f, p, cap, tail, 1e-6), label=f"p = {p:g}")
    ax.legend()
    return ax


def decision_regions(model: Any, X: Data, y: Data = None, *, ax: Axes | None = None) -> Axes:
    """Plot two-column data over a fitted model's regions, with its planes or spheres if it has any.

    For a regressor, the colours are its predictions, and those of the points their targets.
    """
    check_is_fitted(model)
    points = np.asarray(X, dtype=float)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(f"decision_regions needs X with two columns, not of shape {points.shape}.")
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    margin = 0.1 * np.where(high > low, high - low, 1)
    mesh = np.meshgrid(*np.linspace(low - margin, high + margin, _GRID).T)
    grid, names = np.column_stack([axis.ravel() for axis in mesh]), getattr(model, "feature_names_in_", None)
    rows = grid if names is None else pd.DataFrame(grid, columns=names)

    ax = new_axes(ax, *(["x1", "x2"] if names is None else names))
    predicted, labels = model.predict(rows), model.predict(X) if y is None else np.asarray(y)
    if hasattr(model, "__sklearn_tags__") and is_regressor(model):
        # The scale is that of the predictions, so that one wrong target cannot wash it out.
        surface = ax.contourf(*mesh, predicted.reshape(_GRID, _GRID), 20)
        dots = ax.scatter(points[:, 0], points[:, 1], s=16, c=labels, edgecolors="white", linewidths=0.5)
        dots.set_clim(*surface.get_clim())
        ax.figure.colorbar(surface, ax=ax, label="prediction")
        return ax

    outlines = _outlines(model, rows)
    for index, label in enumerate(getattr(model, "classes_", [1, -1])):
        colour, marker = f"C{index}", MARKERS[index % len(MARKERS)]
        ax.contourf(*mesh, (predicted == label).reshape(_GRID, _GRID), [0.5, 1.5], colors=colour, alpha=0.12)
        ax.plot(*points[labels == label].T, marker, markersize=3, color=colour, label=plain(label))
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
