"""Probabilities of recorded and of true labels, fitted to leave-one-out scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from .._common.types import Array

_KNEE = 0.02  # scores below this are mostly noise
_BIAS_PRIOR = 10.0
_RATE_PRIOR = 3.0
_TAIL = 8.0  # what a score of 0 takes from its class's logit


def _minimise(
    objective: Callable[[Array], tuple[float, Array]], start: Array, bounds: list[tuple[float, float]]
) -> Array:
    options = {"ftol": 1e-13, "gtol": 1e-9, "maxiter": 300}
    return np.asarray(
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    )


def _log_scores(scores: Array) -> Array:
    return np.asarray(np.log(_KNEE + (scores + np.hypot(scores, 2 * _KNEE)) / 2))


@dataclass(frozen=True)
class Calibration:
    """``logit_k = slope s_k + power log(s_k) + bias_k``, with the log softened near and below 0.

    A least-squares score estimates a probability, which the log keeps and the slope sharpens.
    """

    slope: float
    power: float
    bias: Array

    @classmethod
    def fit(cls, scores: Array, labels: Array, counts: Array) -> Self:
        n_classes, total = scores.shape[1], counts.sum()
        # Every label is doubted a little, as in Platt's method, so that separable rows end finite.
        doubt = 1 / (total + 2)
        targets = (1 - doubt) * np.eye(n_classes)[labels] + doubt / n_classes
        logs, shares = _log_scores(scores), counts[:, None] / total

        def loss(x: Array) -> tuple[float, Array]:
            log_p = log_softmax(x[0] * scores + x[1] * logs + x[2:], axis=1)
            pull = shares * (np.exp(log_p) - targets)
            away = np.r_[0, x[1] - 1, x[2:]] * np.r_[0, 1, np.full(n_classes, _BIAS_PRIOR)] / total
            gradient = np.r_[np.sum(pull * scores), np.sum(pull * logs), pull.sum(axis=0)] + away
            return -np.sum(shares * targets * log_p) + np.sum(away * np.r_[0, x[1] - 1, x[2:]]) / 2, gradient

        x = _minimise(
            loss, np.r_[1, 0.5, np.zeros(n_classes)], [(1e-3, 100), (0, 10), *[(-30, 30)] * n_classes]
        )
        return cls(float(x[0]), float(x[1]), x[2:])

    def log_probabilities(self, scores: Array) -> Array:
        return np.asarray(
            log_softmax(self.slope * scores + self.power * _log_scores(scores) + self.bias, axis=1)
        )


@dataclass(frozen=True)
class NoiseModel:
    """The true class has probabilities ``softmax(slope s + bias - tail(s))``, and class k is recorded as
    another, chosen uniformly, at ``rates[k]``.

    Overlap between classes fades far from the boundary and wrong labels do not, which tells them apart.
    The fixed tail makes it fade as a score falls from `floors`, a little under the class's mean, to 0.
    Without it a gentle slope would pass off a few wrong labels, far from any boundary, as overlap.
    """

    slope: float
    bias: Array
    rates: Array
    floors: Array

    @classmethod
    def fit(cls, scores: Array, labels: Array, counts: Array) -> "NoiseModel":
        n_classes, total = scores.shape[1], counts.sum()
        given, shares = np.eye(n_classes, dtype=bool)[labels], counts[:, None] / total
        ceiling = 0.9 * (1 - 1 / n_classes)  # at 1 - 1/K a label would say nothing
        priors = np.r_[0, 0, np.full(n_classes, 1.0), np.full(n_classes, _RATE_PRIOR)] / total
        floors = np.clip(0.75 * np.sum(shares * scores, axis=0), 0.5 / total, 0.4)

        def unpack(x: Array) -> "NoiseModel":
            rates = ceiling * expit(x[1] + x[2 + n_classes :])
            return cls(float(np.exp(x[0])), x[2 : 2 + n_classes], rates, floors)

        def loss(x: Array) -> tuple[float, Array]:
            model = unpack(x)
            true, joint = model._joint(scores, given)
            likelihood = joint.sum(axis=1, keepdims=True)
            pull = shares * (true - joint / likelihood)
            by_rate = np.sum(shares * true / likelihood * np.where(given, 1, -1 / (n_classes - 1)), axis=0)
            by_rate *= model.rates * (1 - model.rates / ceiling)
            gradient = np.r_[model.slope * np.sum(pull * scores), by_rate.sum(), pull.sum(axis=0), by_rate]
            return -np.sum(shares * np.log(likelihood)) + np.sum(priors * x**2) / 2, gradient + priors * x

        start = np.r_[2, -1.5, np.zeros(2 * n_classes)]
        return unpack(_minimise(loss, start, [(0, 3.5), (-9, 5), *[(-20, 20)] * (2 * n_classes)]))

    def _joint(self, scores: Array, given: Array) -> tuple[Array, Array]:
        tail = _TAIL * np.clip(1 - scores / self.floors, 0, 1.5) ** 2
        true = softmax(self.slope * scores + self.bias - tail, axis=1)
        return true, true * np.where(given, 1 - self.rates, self.rates / (len(self.rates) - 1))

    def posterior(self, scores: Array, labels: Array) -> Array:
        """Return the probability of each true class, given a row's scores and its recorded label."""
        _, joint = self._joint(scores, np.eye(len(self.rates), dtype=bool)[labels])
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))
