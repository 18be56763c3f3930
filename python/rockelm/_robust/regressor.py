"""The regressor that tunes itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from .._common.blocks import Blocks
from .._common.docstrings import with_shared_entries
from .._common.parameters import list_of, number, one_of
from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Seed, Table
from .._fit.link import with_best_link
from .._fit.plan import LinkTrial, Settings, make_plan
from .._folds.block import Block
from .._folds.rows import Rows
from .._folds.splits import Splits
from .._objectives.log_link import POWERS, StatedDeviance
from .._objectives.numbers import BoundedSquares
from .._objectives.objective import Objective
from .._table.kinds.numerals import Notation
from .._table.values import check_values, number_cells, value_rows
from .checked import checked_targets
from .estimator import SelfTuning


@with_shared_entries
class RobustELMRegressor(RegressorMixin, SelfTuning):
    """A regressor for messy tables that tunes itself, gives intervals and finds wrong targets.

    It blends gradient-boosted trees with kernel ridge on random hidden layers (extreme learning machines).
    With ``r`` a row's residual, the objective is the bounded SF (Geman-McClure) loss::

        sum w r^2 / (1 + (r / width)^2) + ridge |coef|^2

    Each learner minimises its quadratic upper bound at the out-of-fold estimates of a quick kernel fit. The
    width is about ``3.5 / robustness`` times the usual size of a residual near the row's estimate, and more
    on a skewed side. `predict` estimates the mean of the rows that are right, long tails included. It warns
    if the other rows hold over a tenth of the total.

    Parameters
    ----------
    loss : "auto", "squared_error", "poisson", "gamma" or "tweedie", default="auto"
        "auto" takes a log link and the Tweedie deviance, with a power of 1.5, in place of ``r^2`` where all
        targets have one sign and a trial out of fold clearly prefers that.
        The last three take a log link and their deviance, and trust every target unless `robustness` is a
        number.
    power : float in [1, 2], default=1.5
        That of ``loss="tweedie"``.
    $effort_parameters
    $learner_parameters
    robustness : float in [0, 1] or "auto", default="auto"
        0 leaves the loss unbounded. "auto" sets the width where a row becomes more likely wrong than right.
    $categorical_features
    $random_state
    $verbose

    Attributes
    ----------
    link_ : "identity" or "log"
        The link under which the learners add up their terms.
    cv_predictions_ : ndarray of shape (n_samples,)
        Each training row's value, from fits without the row, its copies or its group.
    $self_tuning_attributes
    """

    _rules = SelfTuning._rules | {
        "loss": one_of("auto", "squared_error", *POWERS),
        "power": number(1, 2, "[]"),
    }

    def __init__(
        self,
        *,
        loss: str = "auto",
        power: float = 1.5,
        effort: str = "medium",
        time_limit: float | None = None,
        time_column: str | int | None = "auto",
        monotonic_cst: Any = None,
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
        self.loss = loss
        self.power = power
        self.effort = effort
        self.time_limit = time_limit
        self.time_column = time_column
        self.monotonic_cst = monotonic_cst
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

    def _objective(self, targets: TrainingSet, settings: Settings) -> BoundedSquares:
        return BoundedSquares(settings.robustness, on_grid=settings.frozen is None)

    def _linked(self, objective: Any, rows: Rows, splits: Splits, settings: Settings, seed: int) -> Objective:
        if self.loss in POWERS:
            power = POWERS[self.loss] or float(self.power)
            _check_range(rows.blocks, self.loss, power)
            return StatedDeviance(
                settings.robustness or 0, power=power, drops_typos=settings.robustness is None
            )
        if self.loss != "auto" or settings.frozen:
            return objective
        trial = LinkTrial.of(make_plan(rows, BoundedSquares(), settings, seed))
        return with_best_link(objective, rows, splits, trial, runtime())

    def _given(self, y: Data) -> Array:
        return check_values(y)

    def _corrected(self, y: Data, checked: Data, index: pd.Index) -> tuple[Array, pd.Series]:
        values = check_values(y)
        found = number_cells(
            pd.Series(checked_targets(checked, index, values, None), name="checked"), Notation()
        )
        if np.isinf(found).any():
            raise ValueError("checked contains infinity. Correct or clear it.")
        return np.where(found.isna(), values, found), pd.Series(values)[found.notna()]

    def _recorded_rows(self, X: Table, given: Array) -> TrainingSet:
        return value_rows(X, given, None)

    @property
    def link_(self) -> str:
        return self._fitted.predictor.members[0].layers[0].link

    def predict(self, X: Data) -> Array:
        """Return the value of each row."""
        table = self._validated(X, keeps_records=True)
        return self._model_.predict(table)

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
        table = self._validated(X, keeps_records=True)
        value, low, high = self._model_.predict_quantiles(table, np.array([1 - coverage, 1 + coverage]) / 2).T
        return np.column_stack([np.minimum(low, value), np.maximum(high, value)])

    def predict_quantiles(self, X: Data, quantiles: Sequence[float] | Array) -> Array:
        """Return quantiles of each row's value, if it is recorded rightly. They never cross.

        Parameters
        ----------
        X : table
            The rows.
        quantiles : list of float in (0, 1)
            The levels, such as ``[0.1, 0.5, 0.9]``.

        Returns
        -------
        ndarray of shape (n_samples, n_quantiles)
            Where all training targets were whole numbers, so are these.
        """
        list_of(number(0, 1), "a list of numbers between 0 and 1").check("quantiles", quantiles)
        table = self._validated(X, keeps_records=True)
        return self._model_.predict_quantiles(table, np.array(quantiles, float))[:, 1:]

    def explain(self, X: Data) -> pd.DataFrame:
        """Return what each column adds to each row's value, as Shapley values.

        The frame has a column for each of X's, then ``baseline``, the mean prediction over the background
        rows. Each row adds up to its prediction.
        """
        return self._explain(X, None)


def _check_range(blocks: Blocks, loss: str, power: float) -> None:
    ranges = np.array(blocks.map(_range_of))
    least, largest = ranges[:, 0].min(), ranges[:, 1].max()
    if least < 0 or largest == 0 or (least == 0 and power == 2):
        needs = "positive targets" if power == 2 else "targets of 0 or more, and not all 0"
        raise ValueError(f"loss={loss!r} needs {needs}, but y runs from {least:g} to {largest:g}.")


def _range_of(rows: Block) -> tuple[float, float]:
    y = rows.y[rows.weights > 0]
    return y.min(initial=np.inf), y.max(initial=-np.inf)
