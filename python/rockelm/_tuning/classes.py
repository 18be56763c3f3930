"""The task of predicting classes."""

from dataclasses import dataclass

import numpy as np

from .._common.types import Array
from . import constants
from .block import Block, LeastSquares
from .calibration import Calibration


@dataclass(frozen=True)
class Indicators:
    """Least squares on each class's indicator, whose scores estimate probabilities."""

    n_classes: int
    logistic = False

    def __call__(self, y: Array, estimates: Array | None = None) -> LeastSquares:
        return LeastSquares(np.eye(self.n_classes)[y], np.ones(len(y)))


@dataclass(frozen=True)
class NewtonStep:
    """One damped Newton step on the log loss: fit ``logit(p) + (y - p) / w`` with weights ``w``.

    One curvature ``w``, the largest ``p_k (1 - p_k)``, serves all classes, so they share one Cholesky factor.
    """

    calibration: Calibration
    floor: float
    typical: float  # the mean curvature, so that a ridge means about the same as for indicators
    logistic = True

    def __call__(self, y: Array, estimates: Array) -> LeastSquares:
        log_p = self.calibration(estimates)
        p = np.exp(log_p)
        curvature = _curvature(p, self.floor)
        steps = (np.eye(p.shape[1])[y] - p) / curvature[:, None]
        if p.shape[1] == 2:
            targets = log_p[:, 1:] - log_p[:, :1] + steps[:, 1:]
        else:  # the Hessian of a softmax is at most twice that curvature
            targets = log_p - log_p.mean(axis=1, keepdims=True) + steps / 2
        return LeastSquares(targets, curvature / self.typical, logistic=True)


def _curvature(p: Array, floor: float) -> Array:
    return np.asarray(np.maximum(np.max(p * (1 - p), axis=1), floor))


@dataclass(frozen=True)
class Classes:
    n_classes: int
    factors: Array  # what class_weight multiplied each class's weights by
    trees = constants.CLASS_TREES
    # There, squares stand wrong labels better than the log loss does, and more nodes change few predictions.
    refines_small_tables = False

    def plain_weights(self, y: Array, weights: Array) -> Array:
        """Undo class_weight, which says nothing of how labels were recorded."""
        return weights / self.factors[y]

    def untilted(self, probabilities: Array) -> Array:
        """Return the probabilities that a fit without class_weight would give."""
        plain = probabilities / self.factors
        return np.asarray(plain / np.einsum("ik->i", plain)[:, None])

    def standardised(self, y: Array) -> Array:
        return y

    def strata(self, y: Array) -> Array:
        return y

    def signal(self, y: Array, weights: Array) -> Array:
        indicators = np.eye(self.n_classes)[y][:, int(self.n_classes == 2) :]
        centred = indicators - np.average(indicators, 0, weights)
        return np.asarray(centred / np.sqrt(np.average(centred**2, 0, weights).sum()))

    def first_aim(self) -> Indicators:
        return Indicators(self.n_classes)

    def next_aim(self, sample: Block, held_out: Array) -> NewtonStep:
        calibration = self.link(sample, held_out)
        shares = np.bincount(sample.y, sample.weights) / sample.weights.sum()
        floor = constants.CURVATURE_FLOOR * float(np.max(shares * (1 - shares)))
        typical = np.average(_curvature(np.exp(calibration(held_out)), floor), weights=sample.weights)
        return NewtonStep(calibration, floor, float(typical))

    def blend_aim(self, sample: Block, held_out: Array) -> Indicators:
        return Indicators(self.n_classes)

    def link(self, sample: Block, held_out: Array) -> Calibration:
        return Calibration.fit(held_out, sample.y, sample.weights)
