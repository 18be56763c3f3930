"""Verdicts on numeric targets, from the chance that each is right."""

import numpy as np
from scipy.stats import rankdata

from .._common.types import Array

LIKELY_BELOW = 0.15  # of quality: a margin under the one in five that a "likely" row may be right
POSSIBLE_BELOW = 0.65  # past even odds, since a wrong value that lands near the truth is mostly missed
_LEAST_CORRELATION = 0.25  # of ranks, beyond one standard error. It explains a sixteenth of their variance.


def columns_can_judge(y: Array, estimates: Array, counts: Array) -> bool:
    """Where the columns predict too little, a large value is only large, and nothing shows it to be wrong."""
    ranks = rankdata([y, estimates], axis=1)
    ranks -= np.average(ranks, 1, counts)[:, None]
    products = np.einsum("ai,bi,i->ab", ranks, ranks, counts)
    correlation = products[0, 1] / (np.sqrt(products[0, 0] * products[1, 1]) + 1e-300)
    return bool(correlation - 1 / np.sqrt(len(y)) > _LEAST_CORRELATION)
