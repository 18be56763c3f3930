"""How labels go wrong, estimated from held-out probabilities of the recorded labels.

The model: a row with held-out probabilities ``p`` is truly of class k with a probability in proportion to
``scales[k] * p[k] ** SHARPNESS``, and class k is recorded as l with probability ``flips[k, l]``.
Overlap between classes fades away from their boundary and wrong labels do not, which tells the two apart.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import entr, expit
from sklearn.exceptions import ConvergenceWarning

from .._common.types import Array
from .audit import LIKELY, NOT_LISTED, POSSIBLE

# Calibrated probabilities explain the labels as well with no errors at all, so the data cannot set this:
# it is the assumption that true classes are crisper than recorded ones. At 2 a fifth of the labels flipped
# is read as a sixth; at 3 the overlap of clean classes starts to pass for errors.
SHARPNESS = 2.25
# In nats, for each label that the fit calls wrong. Where overlap and errors explain the labels about
# equally well, as they do for a poorly predicted outcome, this settles it in favour of the labels.
_COST_OF_AN_ERROR = 0.2
# The cost fades out as the columns' information about a label grows to this many nats, which is what two
# separable classes keep when a tenth of their labels are flipped.
_AMPLE_INFORMATION = 0.35
# For each row of a class, the precision of a normal prior on its log scale. Left free, the scales could
# explain a class that is evenly a quarter mislabelled as one that is evenly three quarters certain.
_SCALE_PRIOR = 0.025
# The columns recognise a class once its probability and its labels correlate by this much, beyond two
# standard errors. Perfectly separable classes come down to it when 45% of their labels are flipped.
_LEAST_CORRELATION = 0.1
_CHANCE_MISFIT = 3.0  # nats by which the right model may trail another on one sample
# Of the information. The model loses next to none of it on separable classes with flipped labels, and about
# twice this on clean classes that overlap.
_TOLERATED_MISFIT = 0.03
# The information, in nats, over which predictions come to be corrected. Below it lie clean outcomes, such as
# who takes up an offer, that look just like one-sided errors.
_CORRECTED_FROM = (0.1, 0.2)
_LIKELY_BELOW = 0.07  # of quality, which overlap lowers too: here four in five injected suspects are wrong
# Real errors gather on hard rows, where the model takes them for overlap, so "possible" reaches past even
# odds. It reaches further where the columns predict well, and furthest if the model then fits badly.
_POSSIBLE_BELOW, _POSSIBLE_IF_WELL_FITTED, _POSSIBLE_IF_BADLY_FITTED = 0.63, 0.72, 0.95
_LEAST_PROBABILITY = 1e-6  # held-out probabilities are not calibrated below this
_TOLERANCE = 2e-5  # the share of rows that a step of EM may still move: far below the sampling error
_MAX_STEPS = 1000
_BLOCK_CELLS = 1 << 20  # bounds the memory for judging a large table


@dataclass(frozen=True)
class LabelNoise:
    """A fitted model of wrong labels. Its methods take held-out probabilities, rows by classes."""

    flips: Array  # true class by recorded label, by which rows are judged; rows sum to 1
    scales: Array
    recognition: Array  # from 0 to 1: how far the columns know a class well enough to doubt its labels
    possible_below: float  # the quality under which a row is listed
    matrix: Array  # `flips`, shrunk to the identity as far as labels without errors are as plausible
    rate: float  # the estimated share of wrong labels, shrunk likewise
    offsets: Array  # added to log probabilities, these undo the lean that one-sided errors give them

    @property
    def can_judge(self) -> bool:
        """Whether any label could be listed."""
        return bool(np.any(1 - self.recognition < self.possible_below))

    def posterior(self, probabilities: Array, labels: Array) -> Array:
        """Return the probability of each true class, given the columns and the recorded label."""
        joint = _sharpen(probabilities) * (self.scales * self.flips.T)[labels]
        recognition = self.recognition[labels]
        posterior = joint * (recognition / np.einsum("ik->i", joint))[:, None]
        posterior[np.arange(len(labels)), labels] += 1 - recognition
        return posterior

    def true_probabilities(self, probabilities: Array) -> Array:
        """Return the probability of each true class, given the columns alone.

        This is the posterior averaged over the label that might be recorded, so with no noise it is
        `probabilities` again.
        """
        true = _sharpen(probabilities) * self.scales
        recorded = np.einsum("ik,kl->il", true, self.flips)
        doubted = probabilities * self.recognition
        return true * np.einsum("il,kl->ik", doubted / recorded, self.flips) + (probabilities - doubted)

    def judge(self, probabilities: Array, labels: Array) -> tuple[Array, Array, Array]:
        """Return each row's quality (the chance that its label is right), suggested class and verdict."""
        quality, suggested = np.empty(len(labels)), np.empty(len(labels), dtype=np.intp)
        step = max(1, _BLOCK_CELLS // len(self.flips))
        for start in range(0, len(labels), step):
            block = slice(start, start + step)
            posterior = self.posterior(probabilities[block], labels[block])
            given = np.arange(len(posterior)), labels[block]
            quality[block] = np.minimum(posterior[given], 1)
            posterior[given] = -1
            suggested[block] = posterior.argmax(axis=1)
        listed = quality < self.possible_below
        verdicts = np.select([quality < _LIKELY_BELOW, listed], [LIKELY, POSSIBLE], NOT_LISTED)
        return quality, np.where(listed, suggested, labels), verdicts.astype(np.int8)


def fit_label_noise(probabilities: Array, labels: Array, counts: Array) -> LabelNoise:
    """Fit to held-out, calibrated `probabilities` of the recorded `labels`, with row weights `counts`."""
    rows = _Rows.of(probabilities, labels, counts)
    recognition = _recognition(rows)
    information = _information(rows)
    strength = min(information / _AMPLE_INFORMATION, 1)
    discount = recognition * np.exp(-_COST_OF_AN_ERROR * (1 - strength))
    flips, scales = _expectation_maximisation(rows, discount)
    flows = _expected_flows(rows, _sharpen(rows.probabilities), scales[:, None] * flips)
    errors = flows - np.diag(flows.diagonal())

    # Errors are believed in full if they explain the labels as well as overlap does. If not, belief falls to
    # the share of the labels' entropy that the columns explain.
    support = _support(rows, flips, scales, errors, information)
    explained = information / max(_entropy(rows), information)
    credence = recognition * (explained + (1 - explained) * support)
    matrix = flips * credence + np.diag(np.einsum("kl,l->k", flips, 1 - credence))
    rate = np.sum(credence * errors) / counts.sum()

    # Where the true classes are equally probable, a label's probability is the mean of its column. Dividing
    # by that restores the boundaries, and changes nothing under uniform flips.
    offsets = -support * np.interp(information, _CORRECTED_FROM, [0, 1]) * np.log(flips.sum(axis=0))

    widest = np.interp(support**2, [0, 1], [_POSSIBLE_IF_BADLY_FITTED, _POSSIBLE_IF_WELL_FITTED])
    possible_below = np.interp(information / _AMPLE_INFORMATION, [1, 1.5], [_POSSIBLE_BELOW, widest])
    return LabelNoise(flips, scales, recognition, float(possible_below), matrix, float(rate), offsets)


@dataclass(frozen=True)
class _Rows:
    """Rows sorted by label and laid out classes by rows, so that sums over a label's rows are contiguous."""

    probabilities: Array
    counts: Array
    sizes: Array  # the number of rows with each label

    @classmethod
    def of(cls, probabilities: Array, labels: Array, counts: Array) -> "_Rows":
        order = np.argsort(labels, kind="stable")
        by_class = np.ascontiguousarray(probabilities.take(order, axis=0).T, dtype=float)
        return cls(by_class, counts[order], np.bincount(labels, minlength=len(by_class)))

    def sum_by_label(self, values: Array) -> Array:
        """Sum the last axis, of rows, into one of labels."""
        sums, used = np.zeros((*values.shape[:-1], len(self.sizes))), self.sizes > 0
        sums[..., used] = np.add.reduceat(values, (self.sizes.cumsum() - self.sizes)[used], axis=-1)
        return sums

    def own_probabilities(self) -> Array:
        labels = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return self.probabilities[labels, np.arange(len(labels))]


def _sharpen(probabilities: Array) -> Array:
    return np.add(probabilities, _LEAST_PROBABILITY, dtype=float) ** SHARPNESS


def _information(rows: _Rows) -> float:
    """Return the nats a row by which the held-out probabilities beat the classes' shares, kept above 0."""
    shares = np.repeat(rows.sum_by_label(rows.counts) / rows.counts.sum(), rows.sizes)
    gains = np.log((rows.own_probabilities() + _LEAST_PROBABILITY) / (shares + _LEAST_PROBABILITY))
    return max(float(np.average(gains, weights=rows.counts)), _LEAST_PROBABILITY)


def _entropy(rows: _Rows) -> float:
    return float(entr(rows.sum_by_label(rows.counts) / rows.counts.sum()).sum())


def _support(rows: _Rows, flips: Array, scales: Array, errors: Array, information: float) -> float:
    """Return 1 if the model explains the recorded labels as well as the probabilities do, falling to 0."""
    true = scales[:, None] * _sharpen(rows.probabilities)
    recorded = np.einsum("ki,ki->i", true, np.repeat(flips, rows.sizes, axis=1)) / true.sum(axis=0)
    lost = np.sum(rows.counts * np.log((rows.own_probabilities() + _LEAST_PROBABILITY) / recorded))
    flattery = np.sum(errors / (errors + 1)) / 2  # half a nat for each cell that was fitted to these rows
    misfit = max(0, lost + flattery - _CHANCE_MISFIT)
    return float(np.exp(-((misfit / (_TOLERATED_MISFIT * information * rows.counts.sum())) ** 2)))


def _recognition(rows: _Rows) -> Array:
    """Return, for each class, a smooth step from 0 to 1 as its probability begins to follow its labels.

    Every row of a class that the columns cannot find looks like another class, and must not be listed for it.
    """
    total = rows.counts.sum()
    weights = rows.counts / total
    shares = rows.sum_by_label(weights)
    means = np.einsum("ki,i->k", rows.probabilities, weights)
    centred = rows.probabilities - means[:, None]
    variances = np.einsum("ki,ki,i->k", centred, centred, weights) + _LEAST_PROBABILITY**2
    covariances = rows.sum_by_label(weights * rows.own_probabilities()) - shares * means
    correlations = covariances / np.sqrt(variances * np.maximum(shares * (1 - shares), _LEAST_PROBABILITY))
    assured = np.maximum(correlations - 2 / np.sqrt(total), 0)
    # From 0.7% with no assured correlation, which keeps the rows ranked, to 99.3% at twice the least.
    return np.asarray(expit(5 * (assured / _LEAST_CORRELATION - 1)))


def _expectation_maximisation(rows: _Rows, discount: Array) -> tuple[Array, Array]:
    """Return the flips and the scales. Calling a label wrong is discounted by that label's `discount`."""
    n_classes, total = len(rows.sizes), rows.counts.sum()
    sharp = _sharpen(rows.probabilities)
    discounts = np.where(np.eye(n_classes, dtype=bool), 1, discount)
    # A class starts out judged against its mean probability on its own rows, which is low for a rare one.
    label_sizes = rows.sum_by_label(rows.counts)
    typical = (rows.sum_by_label(rows.counts * rows.own_probabilities()) + 1) / (label_sizes + 1)
    start, precisions = typical**-SHARPNESS, 1 + _SCALE_PRIOR * label_sizes
    flips, scales, flows = _uniform_flips(0.1, n_classes), start, np.zeros((n_classes, n_classes))
    for _ in range(_MAX_STEPS):
        previous, flows = flows, _expected_flows(rows, sharp, scales[:, None] * flips * discounts)
        flips = _flips_from(flows)
        sizes, curvatures = _class_sizes(scales, sharp, rows.counts)
        # A Newton step in the log scales. All move at once, so it takes twice the Hessian's diagonal.
        gradient = flows.sum(axis=1) - sizes - precisions * np.log(scales / start)
        scales = scales * np.exp(np.clip(gradient / (2 * curvatures + precisions), -1, 1))
        if np.abs(flows - previous).sum() / 2 < _TOLERANCE * total:
            break
    else:
        message = f"The estimate of wrong labels had not settled after {_MAX_STEPS} steps, and may be off."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return flips, scales


def _expected_flows(rows: _Rows, sharp: Array, pair_weights: Array) -> Array:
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
