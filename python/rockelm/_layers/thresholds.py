"""Where to cut a column, for step nodes and for trees."""

import numpy as np

from .._common.types import Array


def thresholds(column: Array, most: int, least_gap: float = 0.0) -> Array:
    """Return at most `most` ascending cuts, each midway between two neighbouring values.

    Half are at quantiles of the cells. The others are spread over the distinct values, more densely
    toward the ends, so that neither a crowded value nor a thin tail is left without cuts. Neighbours
    count as equal within `least_gap` of their size, or of a small value's where they are near 0.
    """
    cells = np.sort(column[~np.isnan(column)]).astype(float)
    sizes = np.abs(cells[1:])
    slack = least_gap * (sizes + _small(sizes)) if least_gap else 0
    steps = np.flatnonzero(cells[1:] > cells[:-1] + slack)  # the last cell of each value but the largest
    if len(steps) > most:
        levels = (np.arange(most // 2) + 0.5) / (most // 2)
        by_cells = np.searchsorted(steps, levels * len(cells))
        by_values = (1 - np.cos(np.pi * levels)) / 2 * len(steps)
        steps = steps[np.unique(np.minimum(np.r_[by_cells, by_values].astype(int), len(steps) - 1))]
    return np.asarray(cells[steps] / 2 + cells[steps + 1] / 2)


def _small(sizes: Array) -> float:
    return float(np.partition(sizes, len(sizes) // 4)[len(sizes) // 4]) if len(sizes) else 0.0
