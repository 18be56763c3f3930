"""Columns of numbers as kernel layers need them: scaled, filled, and with missing indicators."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.stats import chi2
from sklearn.utils import assert_all_finite

from .._common.runtime import runtime
from .._common.types import Array, Table
from .cross_fitting import TargetRows
from .gaussian import Gaussian, fit_gaussian
from .scaling import Scaling, fit_scaling, quantiles

_EM_COLUMNS = 300  # a wider table's missing values get the median
_EM_WORK = 5e9  # rows times missing values cubed, in one step
_EM_ROWS = 5000  # enough for the covariance, beside the noise in any one filled cell
_EM_TOL, _EM_STEPS = 1e-3, 30  # every step raises the likelihood, so the last is used either way
_INFORMATIVE = 0.01  # the p-value below which a column's missing values are taken to depend on the target


@dataclass(frozen=True)
class NumberCoding:
    scaling: Scaling
    gaussian: Gaussian | None
    medians: Array  # of the scaled columns, which fill missing values where there is no Gaussian
    flagged: Array
    sparse: bool

    def __call__(self, numbers: Table) -> list[Table]:
        """Return the filled columns and the flags or, for a sparse coding, one CSR matrix."""
        if self.sparse:
            rows = numbers if sparse.issparse(numbers) else sparse.csr_array(numbers, dtype=float)
            assert_all_finite(rows, input_name="X")
            return [self.scaling.apply(rows)]
        scaled = self.scaling.apply(numbers)
        filled = (
            self.gaussian.fill(scaled) if self.gaussian else np.where(np.isnan(scaled), self.medians, scaled)
        )
        return [filled, np.isnan(scaled[:, self.flagged])]


def fit_number_coding(training: TargetRows, scaled: bool) -> NumberCoding:
    """Unless `scaled`, the columns are only filled, for a layer that has its own scaling."""
    numbers, weights, no_flags = training.cells.numbers, training.weights, np.empty(0, dtype=int)
    scaling = fit_scaling("robust" if scaled else None, numbers, weights)
    zeros = np.zeros(numbers.shape[1])
    if sparse.issparse(numbers):
        return NumberCoding(scaling, None, zeros, no_flags, sparse=True)
    missing = np.isnan(numbers)
    gaussian = (
        _fit_imputer(numbers, missing, weights, scaling) if 0 < numbers.shape[1] <= _EM_COLUMNS else None
    )
    if not scaled:
        return NumberCoding(scaling, gaussian, quantiles(numbers, weights, [0.5])[0], no_flags, sparse=False)
    return NumberCoding(scaling, gaussian, zeros, _informative(missing, training), sparse=False)


def _fit_imputer(numbers: Array, missing: Array, weights: Array, scaling: Scaling) -> Gaussian:
    affordable = min(_EM_ROWS, _EM_WORK / max(1, np.mean(missing.sum(axis=1) ** 3)))
    rows = slice(None, None, int(np.ceil(len(numbers) / affordable)))
    return fit_gaussian(scaling.apply(numbers[rows]), weights[rows], "auto", _EM_TOL, _EM_STEPS, runtime())[0]


def _informative(missing: Array, training: TargetRows) -> Array:
    """Return the columns whose missing values depend on the target, by a chi-squared test."""
    columns = np.flatnonzero(missing.any(axis=0))
    weights, signal = training.weights, training.signal
    rates = np.average(missing[:, columns], 0, weights)
    shifts = np.einsum("ij,ik->jk", missing[:, columns], signal * weights[:, None])
    precision = np.linalg.pinv(
        np.einsum("ij,ik->jk", signal * weights[:, None], signal), hermitian=True, rcond=1e-9
    )
    statistics = np.einsum("jk,kl,jl->j", shifts, precision, shifts) / np.maximum(rates * (1 - rates), 1e-12)
    return columns[chi2.sf(statistics, max(1, signal.shape[1] - 1)) < _INFORMATIVE]
