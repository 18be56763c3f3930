"""Many classes from a tree of binary classifiers."""

from typing import Any, Self

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from .._common.base import ScoringClassifier, atomic_fit, with_absent_classes
from .._common.targets import check_training_set
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Table
from .._common.validation import check_table
from .._table.scaling import fit_scaling
from .hyperspheres import QHSVM


class BinaryTreeClassifier(MetaEstimatorMixin, ScoringClassifier):
    """A binary tree over the classes, with one binary classifier at each fork.

    Ward's clustering of the class means, in robustly scaled columns, gives the tree: each fork parts two
    groups of classes that lie far apart. A class's score is the least margin on the way to it, so only the
    leaf that a row reaches scores above 0.

    Parameters
    ----------
    estimator : classifier, default=None
        Cloned for each fork. None is ``QHSVM()``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    estimators_ : list of classifiers
        One for each fork, the root first.
    sides_ : ndarray of shape (n_forks, n_classes)
        -1 or 1 for the classes on each side of a fork, and 0 for those not below it.
    """

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    def _prototype(self) -> Any:
        return QHSVM() if self.estimator is None else self.estimator

    @atomic_fit
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Build the tree and fit its forks."""
        prototype = self._prototype()
        if sample_weight is not None and not has_fit_parameter(prototype, "sample_weight"):
            raise ValueError(f"sample_weight was given, but {type(prototype).__name__} takes none.")
        data = check_training_set(self, X, y, sample_weight).without_zero_weights()
        sides = _forks(data)
        self.estimators_ = []
        for side in sides:
            part = data.take(np.flatnonzero(side[data.labels]))
            weights = {} if sample_weight is None else {"sample_weight": part.weights}
            self.estimators_.append(clone(prototype).fit(part.X, 1 * (side[part.labels] > 0), **weights))
        self.sides_ = data.for_all_classes(sides.T, 0).T
        return self

    def _class_scores(self, X: Data) -> Array:
        X, present = check_table(self, X, reset=False), self.sides_[0] != 0
        scores = np.full((len(X), present.sum()), np.inf)
        for estimator, side in zip(self.estimators_, self.sides_[:, present], strict=True):
            below = side != 0
            scores[:, below] = np.minimum(scores[:, below], np.outer(_margins(estimator, X), side[below] / 2))
        return with_absent_classes(scores, present)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._prototype()).input_tags.allow_nan
        return tags


def _forks(data: TrainingSet) -> Array:
    scaled = np.nan_to_num(fit_scaling("robust", data.X, data.weights).apply(data.X))
    means = [
        np.average(scaled[data.labels == k], 0, data.weights[data.labels == k]) for k in range(data.n_classes)
    ]
    members, sides = list(np.eye(data.n_classes, dtype=np.int64)), []
    for left, right in linkage(means, "ward")[:, :2].astype(int):
        members.append(members[left] + members[right])
        sides.append(members[right] - members[left])
    return np.array(sides[::-1])


def _margins(estimator: Any, X: Table) -> Array:
    """Return values that are positive where the estimator predicts 1, and otherwise negative."""
    if hasattr(estimator, "decision_function"):
        margins = estimator.decision_function(X)
    elif hasattr(estimator, "predict_proba"):
        margins = np.diff(estimator.predict_proba(X))[:, 0]
    else:
        margins = 2.0 * estimator.predict(X) - 1
    return np.where(margins == 0, -1e-300, margins)
