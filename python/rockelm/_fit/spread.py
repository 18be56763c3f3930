"""Where in the table a numeric target is noisier than its estimate alone suggests."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._common.types import Array
from .._folds.folds import Folds
from .._learners.learner import Candidate, Learner
from .._objectives.residuals import ValueNoise

_OFFSET = 0.2  # keeps the log of a residual near 0 from swamping the others
_STRETCH = 1.4  # undoes how that offset flattens the log
_MOST_LOG_SPREAD = 3.0


def spread_factors(estimates: Array) -> Array:
    return np.asarray(np.exp(np.clip(estimates[:, 0], -_MOST_LOG_SPREAD, _MOST_LOG_SPREAD)))


def fit_spread(learner: Learner, folds: Folds, y: Array, estimates: Array, core: _core.Runtime) -> Candidate:
    """Learn the log size of the sample's out-of-fold residuals, each over its local scale."""
    sample = folds.rows.sample
    noise = ValueNoise.fit(y, estimates, sample.weights)
    weights = sample.weights * noise.quality(y, estimates)
    sizes = np.log(np.abs(y - estimates) / noise.scale(estimates) + _OFFSET)
    targets = _STRETCH * (sizes - np.average(sizes, weights=weights))
    retargeted = [
        replace(fold, sample=replace(fold.sample, y=targets, weights=weights), conversion=(1.0, 0.0))
        for fold in folds.folds
    ]
    return learner.fit(Folds(replace(folds.rows, n_rows=len(sample), is_sampled=False), retargeted), core)
