"""One Gaussian over the columns, fitted by EM, which fills their missing values."""

from dataclasses import dataclass

import numpy as np

from .. import _core
from .._common.runtime import runtime
from .._common.types import Array
from .scaling import Scaling, fit_scaling

MAX_COLUMNS = 1024  # a row with m missing values costs m^3 on every step
GROSS = 1e3  # a cell this many deviations out informs nothing else


@dataclass(frozen=True)
class Gaussian:
    """A mean and a precision matrix, over the columns as `scaling` leaves them."""

    scaling: Scaling
    mean: Array
    precision: Array

    def fill(self, X: Array) -> Array:
        """Return X in float64 with its missing values filled: X itself, if that needs no change."""
        if not (missing := np.isnan(X)).any():
            return np.asarray(X, dtype=float)
        rows = np.flatnonzero(missing.any(axis=1))
        means = _core.fill_missing(
            _standardise(self.scaling, X[rows]), self.mean, self.precision.T, runtime()
        ).T
        filled = X.astype(float)
        filled[missing] = (means * self.scaling.spread + self.scaling.offset)[missing[rows]]
        return filled


def _standardise(scaling: Scaling, X: Array) -> Array:
    scaled = scaling.apply(X)
    scaled[np.abs(scaled) > GROSS] = np.nan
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
