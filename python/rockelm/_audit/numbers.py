"""Verdicts on numeric targets, from the chance that each is right."""

import numpy as np

from .._common.types import Array
from .audit import LIKELY, NOT_LISTED, POSSIBLE

_LIKELY_BELOW = 0.15  # of quality: a margin under the one in five that a "likely" row may be right
_POSSIBLE_BELOW = 0.65  # past even odds, since a wrong value that lands near the truth is mostly missed


def value_verdicts(quality: Array) -> Array:
    """A value can stand out from the others even where the columns predict nothing, so all can be judged."""
    listed = [quality < _LIKELY_BELOW, quality < _POSSIBLE_BELOW]
    return np.select(listed, [LIKELY, POSSIBLE], NOT_LISTED).astype(np.int8)
