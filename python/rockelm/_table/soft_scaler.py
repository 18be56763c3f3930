"""The default scaling, as a transformer."""

from typing import Any, Self

from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._common.base import atomic_fit
from .._common.targets import check_weights
from .._common.types import Array, Data
from .._common.validation import check_table
from .scaling import Scaling, fit_scaling


class SoftScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Centre and scale columns by their quartiles, then squeeze outliers into (-3, 3).

    With ``z = (x - median) / (IQR / 1.349)``, the output is ``3 z / hypot(3, z)``. A column whose IQR is
    0 uses its standard deviation, and a constant column 1. NaN is ignored by `fit` and kept by `transform`.

    Attributes
    ----------
    center_ : ndarray of shape (n_features,)
        The weighted medians.
    scale_ : ndarray of shape (n_features,)
        The divisors.
    """

    @atomic_fit
    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Learn each column's median and spread. `y` is ignored."""
        X = check_table(self, X, reset=True)
        scaling = fit_scaling("robust", X, check_weights(sample_weight, len(X)))
        self.center_, self.scale_ = scaling.offset, scaling.spread
        return self

    def transform(self, X: Data) -> Array:
        """Return the scaled columns, in float64."""
        check_is_fitted(self)
        scaled: Array = Scaling(self.center_, self.scale_, soft=True).apply(check_table(self, X, reset=False))
        return scaled

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
