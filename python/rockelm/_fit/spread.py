"""Where in the table a numeric target is noisier than its estimate alone suggests."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._common.types import Array
from .._folds.fold import Fold
from .._folds.folds import Folds
from .._learners.learner import Candidate, Learner
from .._objectives.numbers import BoundedSquares

_OFFSET = 0.2  # keeps the log of a residual near 0 from swamping the others
_STRETCH = 1.4  # undoes how that offset flattens the log
_MOST_LOG_SPREAD = 3.0


def spread_factors(estimates: Array) -> Array:
    return np.asarray(np.exp(np.clip(estimates[:, 0], -_MOST_LOG_SPREAD, _MOST_LOG_SPREAD)))


def fit_spread(
    learner: Learner, folds: Folds, objective: BoundedSquares, blended: Array, core: _core.Runtime
) -> Candidate:
    """Learn the log size of the sample's out-of-fold residuals, each over its local scale."""
    sample = folds.rows.sample
    y, estimates = objective.standardised(sample.y), blended[:, 0]
    noise = objective.noise_of(y, blended, sample.weights)
    weights = sample.weights * noise.quality(y, estimates)
    sizes = np.log(np.abs(y - estimates) / noise.scale(estimates) + _OFFSET)
    targets = _STRETCH * (sizes - np.average(sizes, weights=weights))
    squares = BoundedSquares(robustness=0)
    retargeted = [
        Fold(
            replace(fold.view, objective=squares),
            replace(fold.sample, y=targets, weights=weights),
            (1.0, 0.0),
        )
        for fold in folds.folds
    ]
    return learner.fit(Folds(replace(folds.rows, n_rows=len(sample), is_sampled=False), retargeted), core)
