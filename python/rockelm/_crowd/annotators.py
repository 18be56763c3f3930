"""Dawid and Skene's model of annotators, with each one's confusions shrunk toward the crowd's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from .._common.types import Array
from .votes import Votes

_ACCURACY_PRIOR, _CONFUSION_PRIOR = 5.0, 10.0  # average votes, that join each annotator's own
_EM_STEPS = 6  # more drift away where the columns say nothing
# Annotators share their mistakes on hard rows, which no table of votes can show. On real votes the posterior
# is right 12 points less often than it says, and is calibrated under a power of 0.5 / votes^0.4.
_TEMPERING, _TEMPERING_DECAY, _TEMPERED_RIVALS = 0.5, 0.4, 5


@dataclass(frozen=True)
class Annotators:
    expected_counts: Array  # for each pair, its expected rows of each true class
    crowd: Array  # the share of each true class, by row, that gets each label
    accuracy: Array
    log_likelihoods: Array  # of each pair, under each true class

    @classmethod
    def fit(cls, votes: Votes, truth: Array) -> Self:
        """`truth` has each row's probabilities."""
        expected_counts, own = votes.incidence.T @ truth, (np.arange(len(votes.label)), votes.label)
        totals, crowd = (
            votes.by_annotator(expected_counts),
            votes.by_label(expected_counts).T + 1 / len(votes.classes),
        )
        usual, crowd = crowd.trace() / crowd.sum(), crowd / crowd.sum(axis=1, keepdims=True)
        accuracy = (votes.by_annotator(expected_counts[own]) + _ACCURACY_PRIOR * usual) / (
            totals.sum(axis=1) + _ACCURACY_PRIOR
        )

        # An annotator's prior is the crowd's matrix, with the diagonal scaled by their odds of being right.
        odds = (accuracy / (1 - accuracy) * (1 - usual) / usual)[votes.annotator]
        expected = crowd.T[votes.label]
        expected[own] *= odds
        expected /= 1 + (odds[:, None] - 1) * crowd.diagonal()
        confusions = (expected_counts + _CONFUSION_PRIOR * expected) / (
            totals[votes.annotator] + _CONFUSION_PRIOR
        )
        return cls(expected_counts, crowd, accuracy, np.log(confusions))

    def evidence(self, votes: Votes) -> Array:
        """Return the log likelihood of each row's votes under each class."""
        return np.asarray(votes.incidence @ self.log_likelihoods)

    def describe(self, votes: Votes) -> pd.DataFrame:
        """An annotator's usual confusion is the commonest pair of a true class and another label."""
        errors = np.where(np.arange(len(votes.classes)) == votes.label[:, None], 0, self.expected_counts)
        worst = pd.Series(errors.max(axis=1)).groupby(votes.annotator).idxmax().to_numpy()
        has_erred, names = errors[worst].max(axis=1) >= 0.5, votes.classes.astype(object)
        columns = {
            "accuracy": self.accuracy,
            "votes": votes.by_annotator(votes.incidence.sum(axis=0)).astype(int),
            "mistakes": np.where(has_erred, names[errors[worst].argmax(axis=1)], None),
            "for": np.where(has_erred, names[votes.label[worst]], None),
        }
        return pd.DataFrame(columns, votes.annotators)


def fit_annotators(votes: Votes, log_priors: Array, truth: Array) -> Annotators:
    """Take some steps of EM from a first guess at the `truth`."""
    for _ in range(_EM_STEPS):
        annotators = Annotators.fit(votes, truth)
        truth = softmax(log_priors + annotators.evidence(votes), axis=1)
    return annotators


def calibrated_quality(truth: Array, n_votes: Array) -> Array:
    """Return the chance that the likeliest class is right. The power spares remote rivals, which add up."""
    ranked = -np.sort(-truth, axis=1)
    odds, powers = (
        ranked[:, 1:] / ranked[:, :1],
        _TEMPERING / np.maximum(n_votes, 1)[:, None] ** _TEMPERING_DECAY,
    )
    odds[:, :_TEMPERED_RIVALS] **= powers
    return np.asarray(1 / (1 + odds.sum(axis=1)))
