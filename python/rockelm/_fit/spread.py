"""Where in the table a numeric target is noisier than its estimate alone suggests."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._common.runtime import side_by_side
from .._common.stages import stage
from .._common.types import Array
from .._folds.fold import Fold
from .._folds.folds import Folds
from .._learners.learner import Candidate, Learner
from .._objectives.numbers import BoundedSquares
from .out_of_fold import Masked

_OFFSET = 0.2  # keeps the log of a residual near 0 from swamping the others
_STRETCH = 1.4  # undoes how that offset flattens the log
_MOST_LOG_SPREAD = 3.0


def spread_factors(estimates: Array) -> Array:
    return np.asarray(np.exp(np.clip(estimates[:, 0], -_MOST_LOG_SPREAD, _MOST_LOG_SPREAD)))


@stage("intervals")
def fit_spread(
    learner: Learner,
    folds: Folds,
    objective: BoundedSquares,
    blended: Array,
    masked: Masked,
    core: _core.Runtime,
) -> Candidate:
    """Learn the log size of the sample's out-of-fold residuals, each over its local scale.

    Masked rows give the residual that they have without their level, so unseen levels get wide intervals.
    """
    sample, estimates = folds.rows.sample, blended.copy()
    y = objective.standardised(sample.y)
    noise = objective.noise_of(y, estimates, sample.weights)
    weights = sample.weights * noise.quality(y, estimates[:, 0])
    estimates[masked.rows] = masked.estimates
    sizes = np.log(np.abs(y - estimates[:, 0]) / noise.scale(estimates[:, 0]) + _OFFSET)
    targets = _STRETCH * (sizes - np.average(sizes, weights=weights))

    def retargeted(fold: Fold) -> Fold:
        rows = replace(
            fold.sample, features=fold.view.features(sample, sample.draws), y=targets, weights=weights
        )
        return Fold(replace(fold.view, objective=BoundedSquares(robustness=0)), rows, (1.0, 0.0))

    of_sample = folds.rows.only_the_sample() if folds.rows.is_sampled else folds.rows
    candidate = learner.fit(Folds(of_sample, side_by_side(retargeted, folds.folds)), core)
    unmasked = Folds(of_sample, [replace(fold, conversion=(1.0, 0.0)) for fold in folds.folds])
    return replace(candidate, estimates=unmasked.out_of_fold(candidate.layers))
