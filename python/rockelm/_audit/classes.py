"""How far to believe each model of wrong labels, and the verdict on each row that follows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr, expit

from .._common.runtime import by_runs
from .._common.types import Array
from .noise_models import LEAST_PROBABILITY, NoiseModel, SortedRows, fit_confusion, fit_uniform

# In nats, for each label that the fit calls wrong. Where overlap and errors explain the labels about
# equally well, as they do for a poorly predicted outcome, this settles it in favour of the labels.
_COST_OF_AN_ERROR = 0.2
# The cost fades out as the columns' information about a label grows to this many nats, which is what two
# separable classes keep when a tenth of their labels are flipped.
_AMPLE_INFORMATION = 0.35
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
# Of quality, which overlap lowers too: here four in five injected suspects are wrong. It falls with the
# square of the belief that there are errors at all.
_LIKELY_BELOW = 0.07
# Real errors gather on hard rows, where the model takes them for overlap, so "possible" reaches past even
# odds once the information is ample. With more it reaches further, and furthest if the model fits badly.
_POSSIBLE_BELOW, _POSSIBLE_IF_WELL_FITTED, _POSSIBLE_IF_BADLY_FITTED = 0.63, 0.72, 0.95
_POSSIBLE_IF_POORLY_PREDICTED = 0.45  # with no information, where most suspects are only surprising
# With less information than this, in nats, a rare class that overlaps the others looks just like one that
# holds their errors. Unless the flips look uniform, both limits then shrink by up to this factor.
_CAUTIOUS_BELOW, _LEAST_THRESHOLD_SCALE = (0.05, 0.15), 0.15
_PRIOR_FOR_UNIFORM = 2.0  # nats. Its one rate is far surer than a matrix, so it wins a near tie.


@dataclass(frozen=True)
class LabelNoise:
    """A fitted model of wrong labels. Its methods take out-of-fold probabilities, rows by classes."""

    confusion: NoiseModel
    uniform: NoiseModel
    p_uniform: float  # the belief in `uniform` rather than `confusion`
    learnability: Array  # from 0 to 1: how far the columns know a class well enough to doubt its labels
    likely_below: float
    possible_below: float  # the quality under which a row is listed
    matrix: Array  # the flips, shrunk to the identity as far as labels without errors are as plausible
    rate: float  # the estimated share of wrong labels, shrunk likewise
    offsets: Array  # added to log probabilities, these undo the bias from asymmetric label noise

    @property
    def can_judge(self) -> bool:
        """Whether any label could be listed."""
        return bool(np.any(1 - self.learnability < self.possible_below))

    def posterior(self, probabilities: Array, labels: Array) -> Array:
        """Return the probability of each true class, given the columns and the recorded label."""
        posterior = self.p_uniform * self.uniform.posterior(probabilities, labels)
        posterior += (1 - self.p_uniform) * self.confusion.posterior(probabilities, labels)
        learnability = self.learnability[labels]
        posterior *= learnability[:, None]
        posterior[np.arange(len(labels)), labels] += 1 - learnability
        return posterior

    def judge(self, probabilities: Array, labels: Array) -> tuple[Array, Array]:
        """Return each row's quality (the chance that its label is right), and its likeliest other class."""

        def quality_and_rival(rows: slice) -> Array:
            posterior = self.posterior(probabilities[rows], labels[rows])
            given = np.arange(len(posterior)), labels[rows]
            own, posterior[given] = posterior[given], -1
            return np.column_stack([own, posterior.argmax(axis=1)])

        own, rivals = by_runs(quality_and_rival, *probabilities.shape).T
        return np.minimum(own, 1), rivals.astype(np.intp)


def fit_label_noise(probabilities: Array, labels: Array, counts: Array) -> LabelNoise:
    """Fit to out-of-fold, calibrated `probabilities` of the recorded `labels`, with row weights `counts`."""
    rows = SortedRows.of(probabilities, labels, counts)
    learnability, information = _learnability(rows), _information(rows)
    strength = min(information / _AMPLE_INFORMATION, 1)
    confusion = fit_confusion(rows, discount=learnability * np.exp(-_COST_OF_AN_ERROR * (1 - strength)))
    uniform = fit_uniform(rows)

    errors = confusion.errors(rows)
    optimism = np.sum(errors / (errors + 1)) / 2  # half a nat for each cell that was fitted to these rows
    gain = confusion.gain(rows) - optimism
    p_uniform = float(expit(uniform.gain(rows) - max(gain, 0) + _PRIOR_FOR_UNIFORM))

    # Confusions are believed in full if they explain the labels as well as overlap does. If not, belief falls
    # to the share of the labels' entropy that the columns explain.
    misfit = max(0, -gain - _CHANCE_MISFIT)
    goodness_of_fit = float(np.exp(-((misfit / (_TOLERATED_MISFIT * information * counts.sum())) ** 2)))
    explained = information / max(_entropy(rows), information)
    confusion_weight = (1 - p_uniform) * (explained + (1 - explained) * goodness_of_fit)
    in_confusion = learnability * confusion_weight
    in_uniform = learnability * p_uniform
    believed = in_confusion * confusion.flips + in_uniform * uniform.flips
    matrix = believed + np.diag(1 - believed.sum(axis=1))
    rate = float(np.sum(in_confusion * errors + in_uniform * uniform.errors(rows)) / counts.sum())

    # Where the true classes are equally probable, a label's probability is the mean of its column. Dividing
    # by that restores the boundaries, and changes nothing under uniform flips.
    correction = (1 - p_uniform) * goodness_of_fit * np.interp(information, _CORRECTED_FROM, [0, 1])
    offsets = -correction * np.log(confusion.flips.sum(axis=0))
    threshold_scale = p_uniform + (1 - p_uniform) * np.interp(
        information, _CAUTIOUS_BELOW, [_LEAST_THRESHOLD_SCALE, 1]
    )
    likely_below = _LIKELY_BELOW * (threshold_scale * (p_uniform + confusion_weight)) ** 2
    limits = likely_below, threshold_scale * _possible_below(information, goodness_of_fit)
    return LabelNoise(confusion, uniform, p_uniform, learnability, *limits, matrix, rate, offsets)


def _possible_below(information: float, goodness_of_fit: float) -> float:
    widest = np.interp(goodness_of_fit**2, [0, 1], [_POSSIBLE_IF_BADLY_FITTED, _POSSIBLE_IF_WELL_FITTED])
    limits = [_POSSIBLE_IF_POORLY_PREDICTED, _POSSIBLE_BELOW, widest]
    return float(np.interp(information / _AMPLE_INFORMATION, [0, 1, 1.5], limits))


def _information(rows: SortedRows) -> float:
    """Return the nats a row by which the out-of-fold probabilities beat the classes' shares, kept above 0."""
    shares = np.repeat(rows.sum_by_label(rows.counts) / rows.counts.sum(), rows.sizes)
    gains = np.log((rows.own(rows.probabilities) + LEAST_PROBABILITY) / (shares + LEAST_PROBABILITY))
    return max(float(np.average(gains, weights=rows.counts)), LEAST_PROBABILITY)


def _entropy(rows: SortedRows) -> float:
    return float(entr(rows.sum_by_label(rows.counts) / rows.counts.sum()).sum())


def _learnability(rows: SortedRows) -> Array:
    """Return, for each class, a smooth step from 0 to 1 as its probability begins to follow its labels.

    Every row of a class that the columns cannot find looks like another class, and must not be listed for it.
    """
    total = rows.counts.sum()
    weights = rows.counts / total
    shares = rows.sum_by_label(weights)
    means = np.einsum("ki,i->k", rows.probabilities, weights)
    centred = rows.probabilities - means[:, None]
    variances = np.einsum("ki,ki,i->k", centred, centred, weights) + LEAST_PROBABILITY**2
    covariances = rows.sum_by_label(weights * rows.own(rows.probabilities)) - shares * means
    correlations = covariances / np.sqrt(variances * np.maximum(shares * (1 - shares), LEAST_PROBABILITY))
    assured = np.maximum(correlations - 2 / np.sqrt(total), 0)
    # From 0.7% with no assured correlation, which keeps the rows ranked, to 99.3% at twice the least.
    return np.asarray(expit(5 * (assured / _LEAST_CORRELATION - 1)))
