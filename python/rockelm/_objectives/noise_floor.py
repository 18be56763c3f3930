"""The least probability of any label, where some labels are drawn at random."""

import numpy as np

from .._common.types import Array
from .._layers.layer import probabilities

_UNLIKELY = 0.25  # of the classes that rows do not have: a fair sample, in which few labels are right
_MOST_RANDOM = 0.5  # of all labels, that may be drawn at random
_MOST_OF_A_CLASS = 0.7  # the same, of the rarest class's
_POWERS = 2 ** np.linspace(-0.5, 2.5, 13)  # a few trees are mostly too unsure, so most powers sharpen
_SHARES = np.linspace(0, 1, 9)  # of the highest floor. Finer steps would be within its sampling error.
_TINY = 1e-300


def noise_floor(y: Array, estimates: Array, weights: Array) -> float:
    """Return the likeliest floor of ``floor + (1 - K floor) softmax(power log(estimates))``, at any power.

    Where classes only overlap, surprises keep thinning out as the estimates fall, and the floor is near 0.
    """
    n_classes, highest = estimates.shape[1], _highest_floor(y, estimates, weights)
    if highest == 0:
        return 0.0
    logs, floors = np.log(estimates + _TINY), highest * _SHARES[:, None]

    def log_likelihoods(power: float) -> Array:
        of_label = probabilities(power * logs)[np.arange(len(y)), y]
        return np.asarray(np.sum(weights * np.log(floors + (1 - n_classes * floors) * of_label + _TINY), 1))

    return float(floors[np.max([log_likelihoods(power) for power in _POWERS], axis=0).argmax(), 0])


def _highest_floor(y: Array, estimates: Array, weights: Array) -> float:
    """Return how often a row has one of the labels that are least likely, less a standard error."""
    n_classes = estimates.shape[1]
    is_label = y[:, None] == np.arange(n_classes)
    is_unlikely = estimates <= np.quantile(estimates, _UNLIKELY * (1 - 1 / n_classes))
    surprises = is_label & is_unlikely
    rate = np.average(surprises, 0, weights).sum() / np.average(is_unlikely, 0, weights).sum()
    surely = rate * (1 - 1 / np.sqrt(max(surprises.sum(), 1)))
    rarest = np.average(is_label, 0, weights).min()
    return float(min(surely, _MOST_RANDOM / n_classes, _MOST_OF_A_CLASS * rarest))
