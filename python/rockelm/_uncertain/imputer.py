"""Gaps filled from one Gaussian."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._base import atomic_fit, warn_unconverged
from .._docstrings import with_shared_entries
from .._parameters import number, one_of
from .._runtime import reporting_runtime, runtime
from .._scaling import Scaling, fit_scaling
from .._types import Array, Data
from .._validation import check_table, check_weights

MAX_COLUMNS = 1024  # a row with m gaps costs m^3 on every step
_GROSS = 1e3  # a cell this many deviations out informs nothing else


@dataclass(frozen=True)
class Gaussian:
    """A mean and a precision matrix, over the columns as `scaling` leaves them."""

    scaling: Scaling
    mean: Array
    precision: Array

    def fill(self, X: Array) -> Array:
        """Return X in float64 with its gaps filled: X itself, if that needs no change."""
        gaps = np.isnan(X)
        rows = np.flatnonzero(gaps.any(axis=1))
        if len(rows) == 0:
            return np.asarray(X, dtype=float)
        means = _core.fill_gaps(_standardise(self.scaling, X[rows]), self.mean, self.precision.T, runtime()).T
        filled = X.astype(float)
        filled[gaps] = (means * self.scaling.spread + self.scaling.offset)[gaps[rows]]
        return filled


def _standardise(scaling: Scaling, X: Array) -> Array:
    scaled = scaling.apply(X)
    scaled[np.abs(scaled) > _GROSS] = np.nan
    return np.asarray(scaled.T)


def fit_gaussian(
    X: Array, weights: Array, shrinkage: float | str, tol: float, max_iter: int, core: _core.Runtime
) -> tuple[Gaussian, _core.GaussianFit]:
    if X.shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"X has {X.shape[1]} columns, and EM imputation takes at most {MAX_COLUMNS}. Use scikit-learn's "
            "SimpleImputer, or RobustELMClassifier, which fills wide tables with medians."
        )
    prior = (
        0.3 * X.shape[1] + 3 if isinstance(shrinkage, str) else weights.sum() * shrinkage / (1 - shrinkage)
    )
    scaling = fit_scaling("standard", X, weights)
    fit = _core.fit_gaussian(_standardise(scaling, X), weights, prior, tol, max_iter, core)
    return Gaussian(scaling, np.array(fit.mean), np.array(fit.precision.T)), fit


@with_shared_entries
class EMImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill each gap with its mean given the row's other cells, under one Gaussian fitted by EM.

    In standardised columns, and with ``k = n shrinkage / (1 - shrinkage)``, it maximises::

        sum log N(observed cells) - k/2 (log det covariance + trace covariance^-1)

    It takes up to 1,024 columns. A column with no values is filled with 0, and a cell 1,000 deviations
    out is returned as it is but informs no other.

    Parameters
    ----------
    shrinkage : float in (0, 1) or "auto", default="auto"
        How far the covariance moves toward its diagonal. "auto" sets ``k = 0.3 n_features + 3``.
    $tol
    $max_iter
    $verbose

    Attributes
    ----------
    mean_ : ndarray of shape (n_features,)
    covariance_ : ndarray of shape (n_features, n_features)
        The Gaussian, in the columns' own units.
    objective_history_ : ndarray
        The penalised log-likelihood per row, up to a constant, before each step.
    n_iter_ : int
        The number of steps.
    """

    _rules = {"shrinkage": number(0, 1) | one_of("auto")}

    def __init__(
        self,
        *,
        shrinkage: float | str = "auto",
        tol: float = 1e-5,
        max_iter: int = 1000,
        verbose: bool = False,
    ) -> None:
        self.shrinkage = shrinkage
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Fit the Gaussian. `y` is ignored."""
        X = check_table(self, X, reset=True)
        weights = check_weights(sample_weight, len(X))
        with reporting_runtime("EMImputer", self.verbose) as core:
            self._gaussian_, fit = fit_gaussian(X, weights, self.shrinkage, self.tol, self.max_iter, core)
        scaling = self._gaussian_.scaling
        self.mean_ = scaling.offset + scaling.spread * fit.mean
        with np.errstate(over="ignore"):
            self.covariance_ = scaling.spread[:, None] * fit.covariance * scaling.spread
        self.objective_history_, self.n_iter_ = np.array(fit.history), fit.iterations
        warn_unconverged(self, [fit])
        return self

    def transform(self, X: Data) -> Array:
        """Return a float64 copy of X with its gaps filled."""
        check_is_fitted(self)
        X = check_table(self, X, reset=False)
        filled = self._gaussian_.fill(X)
        return filled.copy() if np.may_share_memory(filled, X) else filled

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
