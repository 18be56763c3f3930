"""From blended estimates to probabilities of the recorded labels."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .._common.runtime import by_runs
from .._common.types import Array
from . import constants

_MOST_STEPS, _TOL = 50, 1e-9  # Newton's method needs about six, and the tolerance is in nats a row
# Bounds that keep separable classes finite. A positive slope also keeps the order of the estimates.
_LEAST_SLOPE, _MOST_SLOPE, _MOST_POWER, _MOST_BIAS = 1e-3, 100, 10, 30


def _log_softmax(logits: Array) -> Array:
    """Classes are along the first axis, where NumPy sums far faster over a few."""
    shifted = logits - logits.max(axis=0)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=0)))


def _soft_log(scores: Array, knee: float) -> Array:
    return np.asarray(np.log(knee + (scores + np.sqrt(scores * scores + 4 * knee * knee)) / 2))


@dataclass(frozen=True)
class Calibration:
    """``logit_k = slope s_k + power log(s_k) + bias_k``, with the log softened below `knee`.

    An estimate ``s`` is about a probability, which the log keeps and the slope sharpens.
    """

    slope: float
    power: float
    bias: Array
    knee: float

    def __call__(self, estimates: Array) -> Array:
        """Return log probabilities."""

        def of_run(rows: slice) -> Array:
            s = np.clip(estimates[rows].T, -1e100, 1e100, order="C")
            return _log_softmax(self.slope * s + self.power * _soft_log(s, self.knee) + self.bias[:, None]).T

        return by_runs(of_run, *estimates.shape)

    @classmethod
    def fit(cls, estimates: Array, labels: Array, counts: Array) -> Self:
        """Minimise the log loss by Newton's method. It is convex, and every step taken lowers it."""
        knee = _knee(estimates, counts)
        scores = np.ascontiguousarray(estimates.T)
        problem = _LogLoss(np.array([scores, _soft_log(scores, knee)]), labels, counts)
        x = np.r_[1.0, 0.5, np.zeros(len(scores))]
        loss, p = problem.evaluate(x)
        for _ in range(_MOST_STEPS):
            step, decrease = problem.newton_step(x, p)
            if decrease <= _TOL * counts.sum():
                break
            for length in 0.5 ** np.arange(20):
                trial = np.clip(x + length * step, problem.lower, problem.upper)
                if (found := problem.evaluate(trial))[0] < loss:
                    break
            else:  # only rounding is left
                break
            x, (loss, p) = trial, found
        else:
            message = (
                f"The calibration had not settled after {_MOST_STEPS} steps, so probabilities may be off."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return cls(float(x[0]), float(x[1]), x[2:], knee)


def _knee(estimates: Array, counts: Array) -> float:
    """Return the size below which an estimate is mostly noise, judging by how far they fall below 0."""
    negative = np.minimum(estimates, 0)
    noise = np.sqrt(np.sum(counts[:, None] * negative**2) / max(np.sum(counts[:, None] * (negative < 0)), 1))
    return float(min(max(noise, 1 / counts.sum()), constants.SCORE_KNEE))


class _LogLoss:
    """The log loss over ``x = (slope, power, bias)``, with weak priors at a power of 1 and no bias."""

    def __init__(self, terms: Array, labels: Array, counts: Array) -> None:
        n_classes = terms.shape[1]
        # Every label is doubted a little, as in Platt's method, so that separable rows end finite.
        doubt = 1 / (counts.sum() + 2)
        self.targets = (1 - doubt) * (np.arange(n_classes)[:, None] == labels) + doubt / n_classes
        self.terms, self.counts = terms, counts
        self.centre = np.r_[0, 1, np.zeros(n_classes)]
        self.prior = np.r_[1e-6, 1, np.full(n_classes, constants.BIAS_PRIOR)]
        self.lower = np.r_[_LEAST_SLOPE, 0, np.full(n_classes, -_MOST_BIAS)]
        self.upper = np.r_[_MOST_SLOPE, _MOST_POWER, np.full(n_classes, _MOST_BIAS)]

    def evaluate(self, x: Array) -> tuple[float, Array]:
        log_p = _log_softmax(x[0] * self.terms[0] + x[1] * self.terms[1] + x[2:, None])
        loss = -np.einsum("ki,ki,i->", self.targets, log_p, self.counts)
        return float(loss + np.sum(self.prior * (x - self.centre) ** 2) / 2), np.exp(log_p)

    def newton_step(self, x: Array, p: Array) -> tuple[Array, float]:
        """Return the step in the parameters that no bound holds, and the decrease that it predicts."""
        gradient, weighted = self.counts * (p - self.targets), self.counts * p
        gradient = np.r_[np.einsum("aki,ki->a", self.terms, gradient), gradient.sum(axis=1)]
        gradient += self.prior * (x - self.centre)

        centred = self.terms - np.einsum("aki,ki->ai", self.terms, p)[:, None]
        moments = centred * weighted
        among_terms, mixed = np.einsum("aki,bki->ab", moments, centred), moments.sum(axis=2)
        among_biases = np.diag(weighted.sum(axis=1)) - np.einsum("ji,ki->jk", weighted, p)
        hessian = np.block([[among_terms, mixed], [mixed.T, among_biases]]) + np.diag(self.prior)

        free = ~(((x <= self.lower) & (gradient > 0)) | ((x >= self.upper) & (gradient < 0)))
        step = np.zeros(len(x))
        step[free] = -np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        return step, float(-np.sum(step * gradient) / 2)
