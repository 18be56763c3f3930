"""What the rows that someone checked teach of the others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from .._common.types import Array

_HALF_WEIGHT = 15  # checked rows, at which they count as much as the noise model's assumptions
_SURE = 1e-4  # of a chance: nothing nearer to 0 or 1 is calibrated
_LIKELY_BELOW, _POSSIBLE_BELOW = 0.2, 0.6  # of a quality that the checks have calibrated


@dataclass(frozen=True)
class RowScores:
    """What speaks against each of some recorded targets."""

    quality: Array  # by the noise model
    probability: Array  # of the target, out of fold. For a number, its quality again.
    labels: Array  # for numbers, zeros


@dataclass(frozen=True)
class CheckedNoise:
    """A logistic model of "was wrong", with standard normal priors around the audit's own log odds.

    Its terms are an intercept, those log odds, and the recorded label.
    """

    checked_weight: float  # from 0 to 1, as the checked rows grow many
    centre: float
    unit: float
    coef: Array

    @classmethod
    def fit(cls, checked: RowScores, was_wrong: Array, usual: RowScores, n_labels: int) -> Self:
        checked_weight = len(was_wrong) / (len(was_wrong) + _HALF_WEIGHT)
        odds, offsets = _log_odds(usual, checked_weight), _log_odds(checked, checked_weight)
        centre, unit = float(odds.mean()), 2 * float(odds.std()) + 1e-9
        terms = np.column_stack(
            [np.ones(len(offsets)), (offsets - centre) / unit, np.eye(n_labels)[checked.labels]]
        )

        def loss_and_gradient(coef: Array) -> tuple[float, Array]:
            scores = offsets + np.einsum("ij,j->i", terms, coef)
            loss = np.sum(np.logaddexp(0, scores) - was_wrong * scores) + np.sum(coef**2) / 2
            return loss, np.einsum("ij,i->j", terms, expit(scores) - was_wrong) + coef

        return cls(
            checked_weight, centre, unit, minimize(loss_and_gradient, np.zeros(2 + n_labels), jac=True).x
        )

    def quality(self, rows: RowScores) -> Array:
        odds = _log_odds(rows, self.checked_weight)
        slope = max(self.coef[1] / self.unit, -0.9)  # a few checks must not turn the ranking over
        return np.asarray(
            expit(-odds - self.coef[0] - slope * (odds - self.centre) - self.coef[2:][rows.labels])
        )

    def limits(self, assumed: tuple[float, float]) -> tuple[float, float]:
        """Return the qualities below which a row is likely, and possibly, wrong."""
        return self.blended(assumed[0], _LIKELY_BELOW), self.blended(assumed[1], _POSSIBLE_BELOW)

    def blended(self, assumed: float, found: float) -> float:
        return assumed + self.checked_weight * (found - assumed)


def _log_odds(rows: RowScores, checked_weight: float) -> Array:
    """The noise model takes a consistent mistake for the truth. The probability still ranks such rows."""
    by_model, plain = (
        logit(np.clip(1 - each, _SURE, 1 - _SURE)) for each in (rows.quality, rows.probability)
    )
    return np.asarray(by_model + checked_weight * (plain - by_model) / 2)
