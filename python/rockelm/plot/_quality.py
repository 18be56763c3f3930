"""Pictures of how well models predict, and of how far the targets can be trusted."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from sklearn.base import is_regressor

from ..evaluation import summarize
from ..evaluation._scores import main_score
from ._axes import MARKERS, new_axes, plain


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
