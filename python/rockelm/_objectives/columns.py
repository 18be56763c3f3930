"""Targets and residuals as columns for target encoding."""

import numpy as np

from .._common.types import Array


def unmirrored(columns: Array) -> Array:
    """Keep the second of two classes, since the first only mirrors it."""
    return columns[:, int(columns.shape[1] == 2) :]


def with_unit_mean_square(columns: Array, weights: Array) -> Array:
    return np.asarray(columns / (np.sqrt(np.average(columns**2, 0, weights).sum()) + 1e-300))


def standard_scores(columns: Array, weights: Array) -> Array:
    """Return the columns centred, with a total variance of 1."""
    return with_unit_mean_square(columns - np.average(columns, 0, weights), weights)
