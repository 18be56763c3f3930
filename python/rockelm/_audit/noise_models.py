"""Two noise models of how labels go wrong, fitted to out-of-fold probabilities of the recorded labels.

In both, a row with out-of-fold probabilities ``p`` is truly of class k with a probability in proportion to
``scales[k] * p[k] ** sharpness``, and class k is recorded as l with probability ``flips[k, l]``.
Overlap between classes fades away from their boundary and wrong labels do not, which tells the two apart.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.exceptions import ConvergenceWarning

from .._common.notices import notify
from .._common.types import Array

# Calibrated probabilities explain the labels as well with no errors at all, so the data cannot set this:
# it is the assumption that true classes are crisper than recorded ones. At 2 a fifth of the labels flipped
# is read as a sixth; at 3 the overlap of clean classes starts to pass for errors.
CONFUSION_SHARPNESS = 2.25
UNIFORM_SHARPNESS = 3.0  # with one rate to fit, overlap cannot pass for errors, and this finds the rate
# For each row of a class, the precision of a normal prior on its log scale. Left free, the scales could
# explain a class that is evenly a quarter mislabelled as one that is evenly three quarters certain.
_SCALE_PRIOR = 0.025
LEAST_PROBABILITY = 1e-6  # out-of-fold probabilities are not calibrated below this
_TOLERANCE = 2e-5  # the share of rows that a step of EM may still move: far below the sampling error
_MAX_STEPS = 1000


@dataclass(frozen=True)
class SortedRows:
    """Rows sorted by label and laid out classes by rows, so that sums over a label's rows are contiguous."""

    probabilities: Array
    counts: Array
    sizes: Array  # the number of rows with each label

    @classmethod
    def of(cls, probabilities: Array, labels: Array, counts: Array) -> Self:
        order = np.argsort(labels, kind="stable")
        by_class = np.ascontiguousarray(probabilities.take(order, axis=0).T, dtype=float)
        return cls(by_class, counts[order], np.bincount(labels, minlength=len(by_class)))

    def sum_by_label(self, values: Array) -> Array:
        """Sum the last axis, of rows, into one of labels."""
        sums, used = np.zeros((*values.shape[:-1], len(self.sizes))), self.sizes > 0
        sums[..., used] = np.add.reduceat(values, (self.sizes.cumsum() - self.sizes)[used], axis=-1)
        return sums

    def own(self, values: Array) -> Array:
        """Return each row's value for its own label."""
        labels = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return values[labels, np.arange(len(labels))]


@dataclass(frozen=True)
class NoiseModel:
    flips: Array  # true class by recorded label; rows sum to 1
    scales: Array
    sharpness: float

    def posterior(self, probabilities: Array, labels: Array) -> Array:
        """Return the probability of each true class, given the columns and the recorded label."""
        joint = _sharpen(probabilities, self.sharpness) * (self.scales * self.flips.T)[labels]
        return np.asarray(joint / np.einsum("ik->i", joint)[:, None])

    def errors(self, rows: SortedRows) -> Array:
        """Return the expected number of rows of true class k that have another label l."""
        sharp = _sharpen(rows.probabilities, self.sharpness)
        flows = _expected_flows(rows, sharp, self.scales[:, None] * self.flips)
        return flows - np.diag(flows.diagonal())

    def gain(self, rows: SortedRows) -> float:
        """Return the nats by which this explains the recorded labels better than the probabilities do."""
        true = self.scales[:, None] * _sharpen(rows.probabilities, self.sharpness)
        recorded = np.einsum("ki,ki->i", true, np.repeat(self.flips, rows.sizes, axis=1)) / true.sum(axis=0)
        ratios = recorded / (rows.own(rows.probabilities) + LEAST_PROBABILITY)
        return float(np.sum(rows.counts * np.log(ratios)))


def _sharpen(probabilities: Array, sharpness: float) -> Array:
    return np.add(probabilities, LEAST_PROBABILITY, dtype=float) ** sharpness


def fit_uniform(rows: SortedRows) -> NoiseModel:
    """Return the likeliest model in which any label turns into any other at one rate."""
    n_classes, sharp = len(rows.sizes), _sharpen(rows.probabilities, UNIFORM_SHARPNESS)
    truly_own = rows.own(sharp) / sharp.sum(axis=0)

    def loss(rate: float) -> float:
        recorded = (1 - rate) * truly_own + rate / (n_classes - 1) * (1 - truly_own)
        return -float(np.sum(rows.counts * np.log(recorded)))

    least, most = 0.5 / (rows.counts.sum() + 1), 1 - 1 / n_classes  # half a row, and labels at random
    rate = minimize_scalar(loss, bounds=(least, most), method="bounded").x  # the loss is convex
    return NoiseModel(_uniform_flips(rate, n_classes), np.ones(n_classes), UNIFORM_SHARPNESS)


def fit_confusion(rows: SortedRows, discount: Array) -> NoiseModel:
    """Fit a rate for each pair of classes, by EM. Calling label l wrong is discounted by `discount[l]`."""
    n_classes, total = len(rows.sizes), rows.counts.sum()
    sharp = _sharpen(rows.probabilities, CONFUSION_SHARPNESS)
    discounts = np.where(np.eye(n_classes, dtype=bool), 1, discount)
    # A class starts out judged against its mean probability on its own rows, which is low for a rare one.
    label_sizes = rows.sum_by_label(rows.counts)
    typical = (rows.sum_by_label(rows.counts * rows.own(rows.probabilities)) + 1) / (label_sizes + 1)
    start, precisions = typical**-CONFUSION_SHARPNESS, 1 + _SCALE_PRIOR * label_sizes
    flips, scales, flows = _uniform_flips(0.1, n_classes), start, np.zeros((n_classes, n_classes))
    for _ in range(_MAX_STEPS):
        previous, flows = flows, _expected_flows(rows, sharp, scales[:, None] * flips * discounts)
        flips = _flips_from(flows)
        sizes, hessians = _class_sizes(scales, sharp, rows.counts)
        # A Newton step in the log scales. All move at once, so it takes twice the Hessian's diagonal.
        gradient = flows.sum(axis=1) - sizes - precisions * np.log(scales / start)
        scales = scales * np.exp(np.clip(gradient / (2 * hessians + precisions), -1, 1))
        if np.abs(flows - previous).sum() / 2 < _TOLERANCE * total:
            break
    else:
        message = f"The estimate of wrong labels had not settled after {_MAX_STEPS} steps, and may be off."
        notify(ConvergenceWarning(message))
    return NoiseModel(flips, scales, CONFUSION_SHARPNESS)


def _expected_flows(rows: SortedRows, sharp: Array, pair_weights: Array) -> Array:
    """Return the rows of true class k and label l, if ``pair_weights[k, l] * sharp[k]`` gives the odds."""
    joint = np.repeat(pair_weights, rows.sizes, axis=1)
    joint *= sharp
    joint *= rows.counts / joint.sum(axis=0)
    return rows.sum_by_label(joint)


def _uniform_flips(rate: float, n_classes: int) -> Array:
    return np.where(np.eye(n_classes, dtype=bool), 1 - rate, rate / max(n_classes - 1, 1))


def _flips_from(flows: Array) -> Array:
    """Return each class's shares, after a prior of uniform flips at the overall rate, one row a cell."""
    n_classes, total = len(flows), flows.sum()
    rate = (total - flows.trace() + 0.5) / (total + 1)  # Jeffreys' half row keeps every cell above 0
    smoothed = flows + n_classes * _uniform_flips(rate, n_classes)
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def _class_sizes(scales: Array, sharp: Array, counts: Array) -> tuple[Array, Array]:
    """Return the rows that the columns alone give each class, and the derivative in its log scale."""
    true = scales[:, None] * sharp
    true /= true.sum(axis=0)
    sizes = np.einsum("ki,i->k", true, counts)
    return sizes, sizes - np.einsum("ki,ki,i->k", true, true, counts)
