"""Missing values filled from one Gaussian."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._common.base import atomic_fit, warn_unconverged
from .._common.docstrings import with_shared_entries
from .._common.parameters import number, one_of
from .._common.runtime import reporting_runtime
from .._common.targets import check_weights
from .._common.types import Array, Data
from .._common.validation import check_table
from .._table.gaussian import fit_gaussian


@with_shared_entries
class EMImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill each missing value with its mean given the row's other cells, under one Gaussian fitted by EM.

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
        """Return a float64 copy of X with its missing values filled."""
        check_is_fitted(self)
        X = check_table(self, X, reset=False)
        filled = self._gaussian_.fill(X)
        return filled.copy() if np.may_share_memory(filled, X) else filled

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
