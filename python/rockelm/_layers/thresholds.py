"""Where to cut a column, for step nodes and for trees."""

import numpy as np

from .._common.types import Array


def thresholds(column: Array, most: int) -> Array:
    """Return at most `most` ascending cuts, each midway between two neighbouring values.

    Half are at quantiles of the cells. The others are spread over the distinct values, more densely
    toward the ends, so that neither a crowded value nor a thin tail is left without cuts.
    """
    cells = np.sort(column[~np.isnan(column)]).astype(float)
    steps = np.flatnonzero(cells[1:] > cells[:-1])  # the last cell of each value but the largest
    if len(steps) > most:
        levels = (np.arange(most // 2) + 0.5) / (most // 2)
        by_cells = np.searchsorted(steps, levels * len(cells))
        by_values = (1 - np.cos(np.pi * levels)) / 2 * len(steps)
        steps = steps[np.unique(np.minimum(np.r_[by_cells, by_values].astype(int), len(steps) - 1))]
    return np.asarray(cells[steps] / 2 + cells[steps + 1] / 2)
