"""Columns of numbers as kernel layers need them: scaled, and with missing values imputed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from .._common.picklable import Picklable
from .._common.runtime import runtime
from .._common.types import Array, Table
from .gaussian import Gaussian, fit_gaussian
from .scaling import Scaling, fit_scaling, quantiles

_EM_COLUMNS = 300  # a wider table's missing values get the median
_EM_WORK = 5e9  # rows times missing values cubed, in one step
_EM_ROWS = 5000  # enough for the covariance, beside the noise in any one filled cell
# A value more than one width of its column's range beyond it is more likely a code or a slip than a trend.
# A side whose end is more deviations out than a normal sample's whole range gets as many more widths.
_NORMAL_TAIL, _MOST_REACH = 7.0, 5.0
LARGEST = 1e4  # deviations, so that one gross cell leaves a Gram matrix some digits
_LEAST_MISSING = 10  # rows. With fewer, a tree would take a missing value for the column's least or largest.
_EM_TOL, _EM_STEPS = 1e-3, 30  # every step raises the likelihood, so the last is used either way


@dataclass(frozen=True)
class NumberCoding(Picklable):
    scaling: Scaling
    gaussian: Gaussian | None
    medians: Array  # of the scaled columns, which fill missing values where there is no Gaussian
    sparse: bool
    seldom_missing: Array  # columns in which trees could not learn what a missing value means
    ranges: Array  # each column's least and largest value in training

    def __call__(self, numbers: Table) -> Table:
        if self.sparse:
            rows = numbers if sparse.issparse(numbers) else sparse.csr_array(numbers, dtype=float)
            if np.isnan(rows.data).any():
                raise ValueError(
                    "X contains NaN, but a model fitted on sparse input fills no missing values."
                )
            return self.scaling.apply(rows)
        scaled = self.scaling.apply(np.clip(numbers, *self.ranges))  # beyond them, a kernel would turn back
        if self.gaussian:
            return self.gaussian.fill(scaled)
        return np.where(np.isnan(scaled), self.medians, scaled)

    @cached_property
    @np.errstate(over="ignore", invalid="ignore")
    def reach(self) -> tuple[Array, Array]:
        """The values at which a straight line stops, a little beyond each column's range."""
        low, high = self.ranges
        tails = np.abs(self.ranges - self.scaling.offset) / self.scaling.spread
        below, above = (high - low) * np.clip(tails / _NORMAL_TAIL, 1, _MOST_REACH)
        return low - below, high + above

    @cached_property
    def _straight(self) -> Scaling:
        return replace(self.scaling, soft=False)

    def unsquashed(self, numbers: Array, filled: Array) -> Array:
        """Return the numbers scaled along a straight line."""
        if (missing := np.isnan(numbers)).any():
            numbers = np.where(missing, self.scaling.undo(filled), numbers)
        return np.asarray(np.clip(self._straight.apply(np.clip(numbers, *self.reach)), -LARGEST, LARGEST))

    def for_trees(self, numbers: Array) -> Array:
        """Return the numbers in their own units, with only the `seldom_missing` columns filled."""
        if not (to_fill := np.isnan(numbers)).any():
            return numbers
        to_fill[:, np.delete(np.arange(numbers.shape[1]), self.seldom_missing)] = False
        if not len(rows := np.flatnonzero(to_fill.any(axis=1))):
            return numbers
        filled = numbers.astype(float)
        filled[rows] = np.where(to_fill[rows], self.scaling.undo(self(numbers[rows])), filled[rows])
        return filled


def fit_number_coding(numbers: Table, weights: Array, scaled: bool, imputes: bool = True) -> NumberCoding:
    """Unless `scaled`, the columns are only filled, for a layer that has its own scaling.

    Unless it `imputes`, a missing value gets the median, so that no column acts through another's.
    """
    scaling, zeros = fit_scaling("robust" if scaled else None, numbers, weights), np.zeros(numbers.shape[1])
    unbounded = np.array([zeros - np.inf, zeros + np.inf])
    if sparse.issparse(numbers):
        unbounded[:, np.bincount(numbers.indices, minlength=len(zeros)) == 0] = 0
        return NumberCoding(scaling, None, zeros, True, np.empty(0, int), unbounded)
    gaussian = (
        _fit_imputer(numbers, weights, scaling) if imputes and 0 < numbers.shape[1] <= _EM_COLUMNS else None
    )
    medians = zeros if scaled else quantiles(numbers, weights, [0.5])[0]
    seldom_missing = np.flatnonzero(np.isnan(numbers).sum(axis=0) < _LEAST_MISSING)
    ranges = quantiles(numbers, weights, [0, 1]) if scaled else unbounded
    return NumberCoding(scaling, gaussian, medians, False, seldom_missing, ranges)


def _fit_imputer(numbers: Array, weights: Array, scaling: Scaling) -> Gaussian:
    affordable = min(_EM_ROWS, _EM_WORK / max(1, np.mean(np.isnan(numbers).sum(axis=1) ** 3)))
    rows = slice(None, None, int(np.ceil(len(numbers) / affordable)))
    return fit_gaussian(scaling.apply(numbers[rows]), weights[rows], "auto", _EM_TOL, _EM_STEPS, runtime())[0]
