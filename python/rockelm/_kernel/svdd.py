"""Support vector data description."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted

from .._common.base import atomic_fit
from .._common.docstrings import with_shared_entries
from .._common.runtime import reporting_runtime
from .._common.targets import check_weights
from .._common.training_set import TrainingSet
from .._common.types import Array, Data
from .._common.validation import check_table
from .space import KernelSpace
from .sphere import Side, fit_sphere, record_spheres, shares


@with_shared_entries
class SVDD(OutlierMixin, BaseEstimator):
    """Outlier detector: the smallest sphere that holds most rows (support vector data description).

    With ``d`` a row's squared distance from the centre in the kernel's space, ``n`` target rows, and any
    known outliers given to `fit` as ``y = -1``, it minimises the standard objective::

        R^2 + sum_targets max(d - R^2, 0) / (nu n) + C_negative sum_outliers max(R^2 - d, 0)

    Parameters
    ----------
    nu : float in (0, 1], default=0.1
        Without known outliers, at most this share of the rows lies outside.
    C_negative : float, default=0.1
        The cost of a known outlier inside.
    $kernel
    $gamma
    $scale
    $tol
    $max_iter
    $verbose

    Attributes
    ----------
    radius_ : float
        ``R``.
    offset_ : float
        ``-R^2``: `decision_function` is `score_samples` less this.
    $kernel_attributes
    """

    def __init__(
        self,
        *,
        nu: float = 0.1,
        C_negative: float = 0.1,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        scale: str | None = "robust",
        tol: float = 1e-5,
        max_iter: int = 10_000_000,
        verbose: bool = False,
    ) -> None:
        self.nu = nu
        self.C_negative = C_negative
        self.kernel = kernel
        self.gamma = gamma
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Fit the sphere. Rows whose `y` is -1 are known outliers, and all others are targets."""
        X = check_table(self, X, reset=True)
        check_consistent_length(X, y)
        weights = check_weights(sample_weight, len(X))
        negative = np.zeros(len(X), dtype=bool) if y is None else column_or_1d(y) == -1
        if not weights[~negative].any():
            raise ValueError("SVDD needs a target: a row of positive weight whose y is not -1.")
        targets = Side(shares(weights, ~negative), 0, 1 / self.nu, total=1)
        outliers = Side(weights * negative, -self.C_negative, 0, total=0)
        with reporting_runtime("SVDD", self.verbose) as runtime:
            space = KernelSpace.of(self, TrainingSet.unlabelled(X, weights * ~negative), runtime)
            sphere = fit_sphere(space, np.zeros(len(X)), targets, outliers, pooled=True)
        self._readout_ = record_spheres(space, [sphere])
        self.offset_ = -float(sphere.squared_radii[0])
        self.radius_ = float(np.sqrt(-self.offset_))
        return self

    def score_samples(self, X: Data) -> Array:
        """Return ``-d``, which is lower for stranger rows."""
        check_is_fitted(self)
        return -self._readout_(check_table(self, X, reset=False))[:, 0]

    def decision_function(self, X: Data) -> Array:
        """Return ``R^2 - d``, which is negative outside the sphere."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Data) -> Array:
        """Return 1 for rows in the sphere and -1 for the others."""
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def fit_predict(self, X: Data, y: Data = None, sample_weight: Data = None) -> Array:
        """Fit, with any known outliers in `y`, and predict the same rows."""
        return self.fit(X, y, sample_weight).predict(X)
