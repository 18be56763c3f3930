"""Where in the table the target is noisier than its estimate alone suggests."""

import numpy as np

from .. import _core
from .._common.rows import LocalBlocks
from .._common.types import Array
from . import constants
from .block import Block
from .candidates import Candidate
from .growing import grow


def spread_factors(estimates: Array) -> Array:
    return np.asarray(np.exp(np.clip(estimates[:, 0], -constants.MOST_LOG_SPREAD, constants.MOST_LOG_SPREAD)))


def grow_spread(sample: Block, residuals: Array, weights: Array, seed: int, core: _core.Runtime) -> Candidate:
    """Grow trees on the log size of the held-out `residuals`, each over its local scale."""
    sizes = np.log(np.abs(residuals) + constants.SPREAD_OFFSET)
    targets = constants.SPREAD_STRETCH * (sizes - np.average(sizes, weights=weights))
    blocks, plan = LocalBlocks([sample]), constants.SPREAD_TREES
    return grow(sample, blocks, len(sample), 0, plan, lambda _: (targets, weights), seed, core)
