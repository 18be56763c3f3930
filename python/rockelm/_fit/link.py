"""Whether a numeric target is fitted better under a log link, by a trial of both links on one fold."""

from dataclasses import replace
from functools import partial

import numpy as np

from .. import _core
from .._common.runtime import side_by_side
from .._common.types import Array
from .._folds.fold import Fold
from .._folds.rows import Rows
from .._folds.splits import Splits
from .._learners.probe import probed
from .._objectives.log_link import BoundedDeviance
from .._objectives.numbers import BoundedSquares
from .._objectives.residuals import quantiles_of
from .._objectives.scores import deviances
from .plan import LinkTrial

_LEAST_RANGE = 8.0  # the top decile over the bottom one. Within less, trees gain nothing from the link.
_MOST_TYPOS = 0.005  # of the targets, that may have the other sign
_CAPPED = 0.05  # of the rows' differences in loss, so that a few large targets do not hide the others
_FLOOR = 0.01  # of the mean, on estimates: a negative one has no deviance
# In standard errors: the deviance must fall clearly, and the squared error must not rise clearly.
_LEAST_GAIN, _MOST_LOSS = 3.0, 2.0


def with_best_link(
    objective: BoundedSquares, rows: Rows, splits: Splits, trial: LinkTrial, core: _core.Runtime
) -> BoundedSquares:
    sample = rows.sample.take(slice(trial.n_rows))
    sign = 1.0 if np.sum(np.sign(sample.y)) >= 0 else -1.0
    sizes = np.maximum(sign * sample.y, 0)
    low, high = quantiles_of(sizes, sample.weights, [0.1, 0.9])
    other_sign = np.average(sign * rows.sample.y < 0, weights=rows.sample.weights)
    if other_sign > _MOST_TYPOS or high <= _LEAST_RANGE * low:
        return objective
    sample = replace(sample, y=sizes)
    is_better = _prefers_log_link(replace(rows, sample=sample, level_sample=sample), splits, trial, core)
    return BoundedDeviance(objective.robustness, spread=sign) if is_better else objective


def _prefers_log_link(few: Rows, splits: Splits, trial: LinkTrial, core: _core.Runtime) -> bool:
    sample = few.sample

    def tried(objective: BoundedSquares) -> list[Fold]:
        fold = probed(Fold.fit(few, splits, objective, trial.extras, 0), trial.probes, core)
        return [fold, *(each(fold, core) for each in trial.rivals)]

    by_link = side_by_side(tried, [BoundedSquares(), BoundedDeviance()])
    trust = np.max([fold.sample.weights for folds in by_link for fold in folds], axis=0)
    mean = np.average(sample.y, weights=trust) + 1e-300
    y = sample.y / mean

    deviance = partial(deviances, y, power=BoundedDeviance.power)

    def best_estimates(folds: list[Fold]) -> Array:
        floored = [np.maximum(_values(fold) / mean, _FLOOR) for fold in folds]
        levelled = [each / np.average(each, weights=trust) for each in floored]
        return min(levelled, key=lambda each: np.sum(trust * deviance(each)))

    plain, logged = map(best_estimates, by_link)
    gain = _z(trust * (deviance(plain) - deviance(logged)))
    loss = _z(trust * (plain - logged) * (2 * y - plain - logged))
    return gain > _LEAST_GAIN and loss < _MOST_LOSS


def _values(fold: Fold) -> Array:
    """Return the last probe's estimates, none of which saw its own row, in the target's units."""
    objective, pilot_estimates = fold.view.objective, fold.sample.pilot_estimates
    assert isinstance(objective, BoundedSquares) and pilot_estimates is not None
    return objective.centre + objective.spread * pilot_estimates[:, 0]


def _z(differences: Array) -> float:
    cap = np.quantile(np.abs(differences), 1 - _CAPPED) + 1e-300
    scaled = np.clip(differences, -cap, cap) / cap
    return float(scaled.sum() / (np.sqrt(np.sum(scaled**2)) + 1e-300))
