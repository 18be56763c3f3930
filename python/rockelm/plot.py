"""Pictures of results and of fitted models. Needs ``pip install 'rockelm[plot]'``.

Each function draws on `ax`, or on a new figure, and returns the axes.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._common.parameters import RULES, integer, one_of
from ._common.types import Array, Data
from ._common.validation import check_table
from ._kernel.hyperspheres import SphereClassifier
from ._twin.base import TwinModel
from ._twin.objective import LossFunction, compile_loss
from .evaluation import summarize
from .evaluation._scores import main_score

try:
    from matplotlib import pyplot
    from matplotlib.axes import Axes
    from matplotlib.ticker import MaxNLocator, PercentFormatter
except ImportError as error:
    raise ImportError("rockelm.plot needs matplotlib: pip install 'rockelm[plot]'.") from error

__all__ = [
    "capped_metrics",
    "convergence",
    "decision_regions",
    "explanation",
    "importances",
    "label_quality",
    "losses",
    "noise_curves",
]

_MARKERS = "osD^vP*X"
_GRID = 200
_RAISES, _LOWERS, _NEUTRAL = "C3", "C0", "0.6"
_LONGEST_NAME = 30  # characters; more would squeeze the picture out of its figure
_MOST_DOTS = 1000  # in one strip, which is solid by then


def _axes(ax: Axes | None, x_label: object, y_label: object) -> Axes:
    ax = ax or pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=_plain(x_label), ylabel=_plain(y_label))
    return ax


def _plain(name: object) -> str:
    """Keep matplotlib from reading a name as mathematics, or hiding it for a leading underscore."""
    text = str(name).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def noise_curves(results: pd.DataFrame, score: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Plot each model's score against the level of noise, from `rockelm.evaluation.compare`.

    A point is the mean over folds and data sets. A failed fit leaves a gap. The default score is
    "accuracy", or "r2" for regressors.
    """
    score = main_score(results) if score is None else score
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

    ax = _axes(ax, *(["x1", "x2"] if names is None else names))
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
    """Plot a histogram of a fitted self-tuning model's ``label_quality_``, suspect rows apart."""
    quality, suspects = model.label_quality_, model.label_issues()["quality"]
    ax = _axes(ax, f"probability that the {'target' if is_regressor(model) else 'label'} is right", "rows")
    bins = np.linspace(0, 1, 21).tolist()
    ax.hist(quality, bins, log=True, label=f"{len(quality) - len(suspects)} trusted")
    ax.hist(suspects, bins, log=True, color="C3", label=f"{len(suspects)} suspect")
    ax.legend()
    return ax


def importances(model: Any, *, max_columns: int = 15, ax: Axes | None = None) -> Axes:
    """Plot a fitted model's ``feature_importances_``, with those beyond `max_columns` added together."""
    check_is_fitted(model)
    if not hasattr(model, "feature_importances_"):
        raise ValueError(f"{type(model).__name__} has no feature_importances_.")
    values = np.asarray(model.feature_importances_, dtype=float)
    names = getattr(model, "feature_names_in_", [f"x{column}" for column in range(len(values))])
    shown, labels = _strongest(values[None], names, max_columns)
    ax = _named_rows(ax, "importance", labels)
    colours = [_NEUTRAL if place == max_columns else "C0" for place in range(len(labels))]
    ax.barh(range(len(labels)), shown[0], color=colours)
    return ax


def explanation(
    contributions: pd.DataFrame | pd.Series, *, max_columns: int = 12, ax: Axes | None = None
) -> Axes:
    """Plot the result of a self-tuning model's ``explain(X)``, or one row of it.

    One row is a waterfall from the baseline to the prediction. Many are a strip for each column, with a dot
    for each of up to 1,000 rows, and a box out to the mean size of the column's contribution. The
    strongest columns come first, and those beyond `max_columns` are added together.
    """
    table = contributions.to_frame().T if isinstance(contributions, pd.Series) else contributions
    if not isinstance(table, pd.DataFrame) or table.empty or str(table.columns[-1]).rstrip("_") != "baseline":
        raise ValueError("explanation needs model.explain(X), or a row of it, whose last column is baseline.")
    values = check_array(table.to_numpy(), ensure_min_features=2, input_name="contributions")
    shown, labels = _strongest(values[:, :-1], table.columns[:-1], max_columns)
    if len(table) == 1:
        return _waterfall(shown[0], values[0, -1], labels, ax)
    return _strips(shown, labels, ax)


def _strongest(values: Array, names: Any, count: int) -> tuple[Array, list[str]]:
    """Return the `count` columns of largest mean size and then the sum of the others, with their names."""
    integer(1).check("max_columns", count)
    order = np.argsort(-np.abs(values).mean(axis=0), kind="stable")
    kept, others = order[:count], order[count:]
    labels = [str(names[column]) for column in kept]
    if not len(others):
        return values[:, kept], labels
    rest = f"{len(others)} other columns" if len(others) > 1 else str(names[others[0]])
    return np.column_stack([values[:, kept], values[:, others].sum(axis=1)]), [*labels, rest]


def _named_rows(ax: Axes | None, x_label: str, names: list[str]) -> Axes:
    """Return axes with a row for each name, from the top down."""
    half = _LONGEST_NAME // 2
    short = [name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}" for name in names]
    ax = _axes(ax, x_label, "")
    ax.set_yticks(range(len(names)), [_plain(name) for name in short])
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax


def _waterfall(steps: Array, baseline: float, names: list[str], ax: Axes | None) -> Axes:
    levels = baseline + np.r_[0, np.cumsum(steps)]
    rows = np.arange(1, len(steps) + 1)
    ax = _named_rows(ax, "prediction", ["baseline", *names, "prediction"])
    ax.use_sticky_edges = False  # or the axis would end at a bar's base, with no room for its figure
    ax.margins(x=0.25)
    ax.vlines(levels, np.r_[0, rows], np.r_[rows, len(levels)], _NEUTRAL, linewidth=0.8, zorder=0)
    bars = ax.barh(rows, steps, 0.7, levels[:-1], color=[_RAISES if step > 0 else _LOWERS for step in steps])
    # Three digits of the largest step, so that all figures have the same last place.
    decimals = max(0, 2 - int(np.floor(np.log10(np.abs(steps).max() or 1))))
    ax.bar_label(bars, [f"{step:+z,.{decimals}f}" for step in steps], padding=3, fontsize="small")
    for level, row in [(levels[0], 0), (levels[-1], len(levels))]:
        ax.plot(level, row, "ko")
        ax.annotate(f"{level:z,.{decimals}f}", (level, row), (7, 0), textcoords="offset points", va="center")
    return ax


def _strips(values: Array, names: list[str], ax: Axes | None) -> Axes:
    ax, rng = _named_rows(ax, "contribution to the prediction", names), np.random.default_rng(0)
    rows, sizes = np.arange(len(names)), np.abs(values).mean(axis=0)
    ax.use_sticky_edges = False
    ax.barh(rows, 2 * sizes, 0.8, -sizes, fill=False, linewidth=0.8, zorder=2)
    ax.axvline(0, color=_NEUTRAL, linewidth=0.8)
    dots = values[rng.permutation(len(values))[:_MOST_DOTS]]
    heights = rows + rng.uniform(-0.3, 0.3, dots.shape)
    colours = np.where(dots.ravel() > 0, _RAISES, _LOWERS).tolist()
    ax.scatter(dots.ravel(), heights.ravel(), s=8, c=colours, alpha=0.5, linewidths=0)
    return ax
