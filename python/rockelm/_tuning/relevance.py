"""How much each column matters to a fitted Laplace layer."""

import numpy as np

from .. import _core
from .._common.types import Array
from .._layers.nodes import Readout
from . import constants


def relevance(readout: Readout, dense: Array, core: _core.Runtime) -> Array:
    """Return how far the scores move when rows swap a column's cells, over how far those cells move.

    Unlike a gradient, this is fair to columns of zeros and ones. The rows must be in random order.
    """
    affordable = constants.RELEVANCE_CELLS / dense.shape[1]
    count = np.clip(affordable, constants.LEAST_RELEVANCE_ROWS, constants.RELEVANCE_ROWS)
    rows, nodes = dense[:: int(np.ceil(len(dense) / count))], readout.nodes
    scaled, planes = nodes.scaling.apply(rows), readout.coef[int(len(readout.coef) == 2) :]
    score_moves = _core.swap_sensitivity(scaled.T, nodes.vectors.T, nodes.gamma, planes.T, core)
    cell_moves = np.sum((rows - np.roll(rows, -1, axis=0)) ** 2, axis=0)
    ratios = np.sqrt(score_moves / np.maximum(cell_moves, 1e-300))
    # A column too rare to vary among these rows gets the benefit of the doubt.
    return np.where(cell_moves > 0, ratios, np.median(ratios))
