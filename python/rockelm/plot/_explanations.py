"""Pictures of what each column does to the predictions."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.base import is_regressor
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from .._common.parameters import integer
from .._common.types import Array, Data
from .._robust.dependence import partial_dependence
from ._axes import NEUTRAL, new_axes, plain

_RAISES, _LOWERS = "C3", "C0"
_LONGEST_NAME = 30  # characters; more would squeeze the picture out of its figure
_MOST_DOTS = 1000  # in one strip, which is solid by then


def importances(model: Any, *, max_columns: int = 15, ax: Axes | None = None) -> Axes:
    """Plot a fitted model's ``feature_importances_``, with those beyond `max_columns` added together."""
    check_is_fitted(model)
    if not hasattr(model, "feature_importances_"):
        raise ValueError(f"{type(model).__name__} has no feature_importances_.")
    values = np.asarray(model.feature_importances_, dtype=float)
    names = getattr(model, "feature_names_in_", [f"x{column}" for column in range(len(values))])
    shown, labels = _strongest(values[None], names, max_columns)
    ax = _named_rows(ax, "importance", labels)
    colours = [NEUTRAL if place == max_columns else "C0" for place in range(len(labels))]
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
    ax = new_axes(ax, x_label, "")
    ax.set_yticks(range(len(names)), [plain(name) for name in short])
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax


def _waterfall(steps: Array, baseline: float, names: list[str], ax: Axes | None) -> Axes:
    levels = baseline + np.r_[0, np.cumsum(steps)]
    rows = np.arange(1, len(steps) + 1)
    ax = _named_rows(ax, "prediction", ["baseline", *names, "prediction"])
    ax.use_sticky_edges = False  # or the axis would end at a bar's base, with no room for its figure
    ax.margins(x=0.25)
    ax.vlines(levels, np.r_[0, rows], np.r_[rows, len(levels)], NEUTRAL, linewidth=0.8, zorder=0)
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
    ax.axvline(0, color=NEUTRAL, linewidth=0.8)
    dots = values[rng.permutation(len(values))[:_MOST_DOTS]]
    heights = rows + rng.uniform(-0.3, 0.3, dots.shape)
    colours = np.where(dots.ravel() > 0, _RAISES, _LOWERS).tolist()
    ax.scatter(dots.ravel(), heights.ravel(), s=8, c=colours, alpha=0.5, linewidths=0)
    return ax


def effect(model: Any, X: Data, column: str | int, *, label: Any = None, ax: Axes | None = None) -> Axes:
    """Plot a column's partial dependence: the mean prediction if every row had the same cell there.

    Parameters
    ----------
    model : RobustELMClassifier or RobustELMRegressor
        A fitted model.
    X : table
        Rows like those to predict. Up to 500 of them are used.
    column : name or position
        Numbers and dates get a curve through 30 of their quantiles, and anything else a bar for each of its
        15 commonest values.
    label : one of the classes, optional
        Whose probability to show. By default the second of two classes, or all of more.
    ax : Axes, optional
        Where to draw.
    """
    found = partial_dependence(model, X, column, label)
    name, outcome = found.index.name, "mean prediction" if is_regressor(model) else "mean probability"
    if found.index.dtype.kind in "fiumM":
        ax = new_axes(ax, name, outcome)
        for output, means in found.items():
            ax.plot(found.index, means, marker=".", label=plain(output))
    else:
        ax, height = _named_rows(ax, outcome, list(map(str, found.index))), 0.8 / found.shape[1]
        ax.set_ylabel(plain(name))
        for place, (output, means) in enumerate(found.items()):
            ax.barh(np.arange(len(found)) - 0.4 + (place + 0.5) * height, means, height, label=plain(output))
    if not is_regressor(model):
        ax.legend()
    return ax
