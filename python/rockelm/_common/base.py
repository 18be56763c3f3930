"""What the estimators share: all-or-nothing fits, and labels from scores."""

import copy
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._core import Outcome
from .parameters import check_parameters
from .types import Array, Data, Seed

Method = TypeVar("Method", bound=Callable[..., Any])

NEVER = -1e6  # the score of a class that had no weight


def atomic_fit(fit: Method) -> Method:
    """Check the parameters and fit a copy, so that a failed or interrupted fit changes nothing."""

    @wraps(fit)
    def fit_or_keep(self: Any, *args: Any, **kwargs: Any) -> Any:
        check_parameters(self)
        draft = copy.copy(self)
        draft.__dict__ = {name: value for name, value in vars(self).items() if not name.endswith("_")}
        fit(draft, *args, **kwargs)
        self.__dict__ = draft.__dict__
        return self

    return cast(Method, fit_or_keep)


def draw_seed(random_state: Seed) -> int:
    return int(check_random_state(random_state).randint(2**31))


def warn_unconverged(estimator: Any, solves: Iterable[Any]) -> None:
    """Warn once for each way in which the solves, statuses like the core's, fell short."""
    name, statuses = type(estimator).__name__, list(solves)
    for outcome in (Outcome.out_of_iterations, Outcome.line_search_failed):
        residuals = [status.residual for status in statuses if status.outcome == outcome]
        if not residuals:
            continue
        shortfall = f"with a residual of {max(residuals):.1e}, above tol={estimator.tol:g}"
        if outcome == Outcome.out_of_iterations:
            cause, remedy = f"at max_iter={estimator.max_iter}", "Raise max_iter or tol, or regularise more."
        else:
            cause = "where its line search failed,"
            remedy = "Regularise more. If the loss is your own, check its derivative and smooth its kinks."
        warnings.warn(f"{name} stopped {cause} {shortfall}. {remedy}", ConvergenceWarning, stacklevel=2)


def with_absent_classes(scores: Array, present: Array) -> Array:
    """Add a column that never wins for each class that had no weight."""
    if present.all():
        return scores
    expanded = np.repeat(scores.min(axis=1, keepdims=True) + NEVER, len(present), axis=1)
    expanded[:, present] = scores
    return expanded


class ScoringClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that predicts the class with the highest of `_class_scores`."""

    classes_: Array

    def _class_scores(self, X: Data) -> Array:
        raise NotImplementedError

    def decision_function(self, X: Data) -> Array:
        """Return a score per row and class; for two classes, the second's score less the first's."""
        check_is_fitted(self)
        scores = self._class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Data) -> Array:
        """Return the label of each row."""
        check_is_fitted(self)
        return self.classes_[np.argmax(self._class_scores(X), axis=1)]
