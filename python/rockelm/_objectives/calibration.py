"""From blended estimates to probabilities of the recorded labels, or to values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .. import _core
from .._common.blocks import Blocks, LocalBlocks, Sums, add_sums
from .._common.notices import notify
from .._common.runtime import by_runs, runtime
from .._common.types import Array
from .estimated import Estimated, EstimatedRows

_MOST_STEPS, _TOL = 50, 1e-8  # Newton's method needs about six, and the tolerance is in nats a row
# Bounds that keep separable classes finite. A positive slope also keeps the order of the estimates.
_LEAST_SLOPE, _MOST_SLOPE, _MOST_POWER, _MOST_BIAS = 1e-3, 100, 10, 30
_MOST_KNEE = 0.02  # least-squares estimates of a probability below this are mostly noise
_BIAS_PRIOR = 10.0  # rows' worth of belief that out-of-fold estimates already have the classes' shares


@dataclass(frozen=True)
class Rescaling:
    slope: float
    shift: float
    sign: float = 0.0  # 1 or -1 where no right target had the other sign

    def __call__(self, estimates: Array) -> Array:
        return self.clipped(self.slope * estimates[:, 0] + self.shift)

    def undo(self, values: Array) -> Array:
        return (values - self.shift) / (self.slope or 1)

    def clipped(self, values: Array) -> Array:
        return np.where(self.sign * values < 0, 0.0, values)

    def responses(self, estimates: Array) -> Array:
        return self(estimates)[:, None]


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

    def responses(self, estimates: Array) -> Array:
        return np.asarray(np.exp(self(estimates)))

    @classmethod
    def fit(cls, rows: EstimatedRows) -> Self:
        """Minimise the log loss of all rows. Starting from their sample's minimum saves passes.

        Where levels give the class away, only the masked rows show what a middling estimate means.
        """
        sample, masked = rows.sample, LocalBlocks([rows.masked])
        knee, x = _knee(sample), np.r_[1.0, 0.5, np.zeros(sample.estimates.shape[1])]
        passes: list[Blocks] = [LocalBlocks([sample])]
        if rows.n_rows > len(sample):
            passes.append(rows.blocks)
        for blocks in passes:
            x = _LogLoss([blocks, masked] if len(rows.masked) else [blocks], knee, len(x) - 2).minimum(x)
        return cls(float(x[0]), float(x[1]), x[2:], knee)


def _knee(rows: Estimated) -> float:
    """Return the size below which an estimate is mostly noise, judging by how far they fall below 0."""
    negative, counts = np.minimum(rows.estimates, 0), rows.weights[:, None]
    noise = np.sqrt(np.sum(counts * negative**2) / max(np.sum(counts * (negative < 0)), 1))
    return float(min(max(noise, 1 / counts.sum()), _MOST_KNEE))


class _LogLoss:
    """The log loss over ``x = (slope, power, bias)``, with weak priors at a power of 1 and no bias."""

    def __init__(self, sources: list[Blocks], knee: float, n_classes: int) -> None:
        self.sources, self.knee = sources, knee
        self.weight = float(self._total(lambda rows: [rows.weights.sum()])[0])
        self.centre = np.r_[0, 1, np.zeros(n_classes)]
        self.prior = np.r_[1e-6, 1, np.full(n_classes, _BIAS_PRIOR)]
        self.lower = np.r_[_LEAST_SLOPE, 0, np.full(n_classes, -_MOST_BIAS)]
        self.upper = np.r_[_MOST_SLOPE, _MOST_POWER, np.full(n_classes, _MOST_BIAS)]

    def minimum(self, x: Array) -> Array:
        """Newton's method. The loss is convex, and every step taken lowers it."""
        loss, gradient, hessian = self._evaluate(x)
        for _ in range(_MOST_STEPS):
            free = ~(((x <= self.lower) & (gradient > 0)) | ((x >= self.upper) & (gradient < 0)))
            step = np.zeros(len(x))
            step[free] = -np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
            if -np.sum(step * gradient) / 2 <= _TOL * self.weight:
                return x
            for length in 0.5 ** np.arange(20):
                trial = np.clip(x + length * step, self.lower, self.upper)
                if (found := self._evaluate(trial))[0] < loss:
                    break
            else:  # only rounding is left
                return x
            x, (loss, gradient, hessian) = trial, found
        message = f"The calibration had not settled after {_MOST_STEPS} steps, so probabilities may be off."
        notify(ConvergenceWarning(message))
        return x

    def _total(self, function: Callable[[Estimated], Sums]) -> Sums:
        return add_sums(*(blocks.total(function) for blocks in self.sources))

    def _evaluate(self, x: Array) -> Sums:
        # Every label is doubted a little, as in Platt's method, so that separable rows end finite.
        doubt, offset = 1 / (self.weight + 2), x - self.centre
        loss, gradient, hessian = self._total(partial(_log_loss_sums, x, self.knee, doubt))
        prior_loss = np.sum(self.prior * offset**2) / 2
        return [loss + prior_loss, gradient + self.prior * offset, hessian + np.diag(self.prior)]


def _log_loss_sums(x: Array, knee: float, doubt: float, rows: Estimated) -> Sums:
    """Return the rows' loss, gradient and Hessian."""
    scores = np.ascontiguousarray(rows.estimates.T)
    terms = np.array([scores, _soft_log(scores, knee)])
    targets = (1 - doubt) * (np.arange(len(scores))[:, None] == rows.y) + doubt / len(scores)
    log_p = _log_softmax(x[0] * terms[0] + x[1] * terms[1] + x[2:, None])
    loss, p = -np.einsum("ki,ki,i->", targets, log_p, rows.weights), np.exp(log_p)

    errors, weighted = rows.weights * (p - targets), rows.weights * p
    gradient = np.r_[np.einsum("aki,ki->a", terms, errors), errors.sum(axis=1)]

    centred = terms - np.einsum("aki,ki->ai", terms, p)[:, None]
    moments = centred * weighted
    among_terms, mixed = np.einsum("aki,bki->ab", moments, centred), moments.sum(axis=2)
    among_biases = np.diag(weighted.sum(axis=1)) - _core.weighted_gram(p, rows.weights, runtime())
    return [loss, gradient, np.block([[among_terms, mixed], [mixed.T, among_biases]])]
