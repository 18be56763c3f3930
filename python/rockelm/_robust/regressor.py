"""The regressor that tunes itself."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from .. import _core
from .._audit.audit import NOT_LISTED, Audit
from .._audit.numbers import value_verdicts
from .._common.docstrings import with_shared_entries
from .._common.parameters import number
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Seed, Table
from .._common.values import value_rows
from .._table.encoding import Features
from .._tuning import constants
from .._tuning.numbers import Numbers
from .._tuning.residuals import ValueNoise
from .._tuning.spread import grow_spread, spread_factors
from .estimator import SelfTuning
from .intervals import Intervals
from .pipeline import Tuned
from .scores import number_scores


@with_shared_entries
class RobustELMRegressor(RegressorMixin, SelfTuning):
    """A regressor for messy tables that tunes itself, gives intervals and finds wrong targets.

    It blends layers of kernel nodes and a grown layer of boosted trees. With ``r`` a row's residual, a
    layer of nodes minimises the bounded SF loss::

        sum w r^2 / (1 + (r / width)^2) + ridge |coef|^2

    and the trees are grown with that loss's weights. The width is about ``3.5 / robustness`` times the usual
    size of a held-out residual near the row's estimate, and more on a skewed side. `predict` estimates the
    mean of the rows that are right, long tails included.

    Parameters
    ----------
    $self_tuning_parameters
    robustness : float in [0, 1] or "auto", default="auto"
        0 is least squares. "auto" sets the width where a row becomes more likely wrong than right.
    $categorical_features
    $random_state
    $verbose

    Attributes
    ----------
    cv_predictions_ : ndarray of shape (n_samples,)
        Each training row's value, from fits without the row, its copies or its group.
    $self_tuning_attributes
    """

    def __init__(
        self,
        *,
        hidden: Any = "auto",
        n_hidden: int | str = "auto",
        gamma: float | str = "auto",
        ridge: float | str = "auto",
        relevance: Any = "auto",
        robustness: float | str = "auto",
        categorical_features: Any = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.ridge = ridge
        self.relevance = relevance
        self.robustness = robustness
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.verbose = verbose

    def _training_set(self, X: Table, y: Data, sample_weight: Data) -> TrainingSet:
        return value_rows(X, y, sample_weight)

    def _task(self, data: TrainingSet) -> Numbers:
        return Numbers.of(data.y, data.weights, self._settings())

    def _finish(self, tuned: Tuned[Numbers], data: TrainingSet | None, y: Data, core: _core.Runtime) -> None:
        task, sample, link = tuned.task, tuned.sample, tuned.predictor.link
        estimates = tuned.estimates[:, 0]
        noise = ValueNoise.fit(sample.y, estimates, sample.weights)
        self._predictor_, self._can_judge_ = tuned.predictor, len(sample) >= constants.LEAST_JUDGED_ROWS
        if not self._can_judge_:
            noise = replace(noise, rate=0.0)
        is_auto = isinstance(self.robustness, str)
        self.robustness_ = min(1.0, constants.FULL_CUT / noise.cut) if is_auto else self.robustness

        scales, spread, factors = noise.scale(estimates), None, np.ones(len(sample))
        if len(sample) >= constants.LEAST_TREE_ROWS and not tuned.predictor.encoder.numbers.sparse:
            trusted = sample.weights * noise.quality(sample.y, estimates)
            spread = grow_spread(sample, (sample.y - estimates) / scales, trusted, tuned.seed, core)
            factors = spread_factors(spread.held_out)
        quality, predicted = noise.quality(sample.y, estimates, factors), link(tuned.estimates)
        values, weights = task.centre + task.spread * sample.y, sample.weights
        residuals = (values - predicted) / (scales * factors)
        self._intervals_ = Intervals.fit(
            noise.scale, spread.layer if spread else None, residuals, weights * quality + 1e-12
        )

        if data is not None:
            held_out = tuned.held_out(data)
            factors = np.ones(len(data)) if spread is None else spread_factors(tuned.held_out(data, [spread]))
            quality = noise.quality(task.standardised(data.y), held_out[:, 0], factors)
            values, weights, predicted = data.y, data.weights, link(held_out)
            self._cv_predictions_ = predicted
            self._audit_ = Audit(
                pd.RangeIndex(len(data)), values.copy(), predicted, quality, value_verdicts(quality)
            )
        self.noise_rate_ = float(1 - np.average(quality, weights=weights))
        self._scores_ = number_scores(predicted, values, weights, value_verdicts(quality) != NOT_LISTED)

    def predict(self, X: Data) -> Array:
        """Return the value of each row."""
        table = self._checked(X)
        return self._predictor_(table)

    def predict_interval(self, X: Data, coverage: float = 0.9) -> Array:
        """Return the range in which each row's value should lie, if it is recorded rightly.

        Parameters
        ----------
        X : table
            The rows.
        coverage : float in (0, 1), default=0.9
            The share of new rows that their intervals should cover.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            The lower and the upper ends. The prediction is always between them.
        """
        number(0, 1).check("coverage", coverage)
        table = self._checked(X)
        predictor = self._predictor_
        self._intervals_.check(coverage)

        def ends(features: Features) -> Array:
            estimates = predictor.estimates(features)
            return predictor.link(estimates)[:, None] + self._intervals_(features, estimates, coverage)

        return predictor.map_blocks(table, ends)

    def explain(self, X: Data) -> pd.DataFrame:
        """Return what each column adds to each row's value, as Shapley values.

        The frame has a column for each of X's, then ``baseline``, the mean prediction over some training
        rows. Each row adds up to its prediction.
        """
        table = self._checked(X)
        return self._explain(X, table, np.zeros(table.shape[0], np.intp))
