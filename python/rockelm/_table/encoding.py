"""From a user's table to numbers without gaps: scaled columns, flags for gaps, then one-hot levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import chi2
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import assert_all_finite

from .._common.runtime import runtime
from .._common.training_set import TrainingSet
from .._common.types import Array, Table
from .columns import Role, as_levels, as_numbers
from .gaussian import Gaussian, fit_gaussian
from .scaling import Scaling, fit_scaling

_EM_COLUMNS = 300  # a wider table's gaps get the median
_EM_WORK = 5e9  # rows times gaps cubed, in one step
_MOST_LEVELS = 64
_RARE = 1e-3  # of the weight
_INFORMATIVE = 0.01  # the p-value below which a column's gaps are taken to depend on the class


@dataclass(frozen=True)
class Encoder:
    numeric: Array  # positions in the user's table
    scaling: Scaling
    gaussian: Gaussian | None
    flagged: Array  # positions among the numeric columns
    categorical: Array
    levels: list[Array]  # rare and unseen levels are pooled: they have no column
    sparse: bool

    @property
    def origins(self) -> Array:
        """Return the user's column behind each encoded one."""
        one_hot = np.repeat(self.categorical, [len(levels) for levels in self.levels] or 0)
        return np.concatenate([self.numeric, self.numeric[self.flagged], one_hot])

    def __call__(self, X: Table) -> Table:
        if self.sparse:
            rows = X if sparse.issparse(X) else sparse.csr_array(_numbers(X, self.numeric), dtype=float)
            assert_all_finite(rows, input_name="X")
            return self.scaling.apply(rows)
        X = X.toarray() if sparse.issparse(X) else X
        scaled = self.scaling.apply(_numbers(X, self.numeric))
        parts = [self.gaussian.fill(scaled) if self.gaussian else np.nan_to_num(scaled)]
        if len(self.flagged):
            parts.append(np.isnan(scaled[:, self.flagged]))
        for position, levels in zip(self.categorical, self.levels, strict=True):
            codes, names = as_levels(_column(X, position))
            one_hot = OneHotEncoder(categories=[levels], handle_unknown="ignore", sparse_output=False)
            parts.append(one_hot.set_output(transform="default").fit_transform(names[:, None])[codes])
        return np.hstack(parts) if len(parts) > 1 else parts[0]


def fit_encoder(data: TrainingSet, roles: list[Role], scale: str | None) -> Encoder:
    numeric, categorical = (np.flatnonzero(np.array(roles) == role) for role in ("number", "category"))
    if sparse.issparse(data.X):
        return Encoder(
            numeric, fit_scaling(scale, data.X, data.weights), None, numeric[:0], categorical, [], True
        )
    numbers = _numbers(data.X, numeric)
    scaling, gaps = fit_scaling(scale, numbers, data.weights), np.isnan(numbers)
    gaussian = None
    if 0 < len(numeric) <= _EM_COLUMNS:
        rows = data.sample_rows(int(_EM_WORK / max(1, np.mean(gaps.sum(axis=1) ** 3))), seed=0)
        gaussian, _ = fit_gaussian(
            scaling.apply(numbers[rows]), data.weights[rows], "auto", 1e-3, 30, runtime()
        )
    flagged = _informative(gaps, data) if scale else numeric[:0]
    levels = [_common_levels(_column(data.X, position), data.weights) for position in categorical]
    return Encoder(numeric, scaling, gaussian, flagged, categorical, levels, False)


def _column(X: Table, position: int | np.integer[Any]) -> Any:
    return X.iloc[:, int(position)] if isinstance(X, pd.DataFrame) else X[:, position]


def _numbers(X: Table, positions: Array) -> Array:
    if not isinstance(X, pd.DataFrame):
        return np.asarray(X if len(positions) == X.shape[1] else X[:, positions])
    numbers = np.empty((len(X), len(positions)), order="F")
    for index, position in enumerate(positions):
        numbers[:, index] = as_numbers(_column(X, position))
        if np.isinf(numbers[:, index]).any():
            raise ValueError(
                f"Column {X.columns[position]!r} contains infinity. Replace it, with NaN if unknown."
            )
    return numbers


def _common_levels(column: Any, weights: Array) -> Array:
    codes, names = as_levels(column)
    shares = pd.Series(np.bincount(codes, weights, len(names)) / weights.sum()).groupby(names).sum()
    common = shares.nlargest(_MOST_LEVELS)
    return np.array(sorted(common.index[common >= min(_RARE, common.max())]), dtype=object)


def _informative(gaps: Array, data: TrainingSet) -> Array:
    """Return the columns whose gaps depend on the class, by a chi-squared test."""
    columns = np.flatnonzero(gaps.any(axis=0))
    weights = data.weights / data.weights.mean()
    totals = np.bincount(data.labels, weights)
    missing = np.reshape([np.bincount(data.labels, weights * gaps[:, j]) for j in columns], (-1, len(totals)))
    rates = missing.sum(axis=1, keepdims=True) / totals.sum()
    statistics = np.sum(
        (missing - rates * totals) ** 2 / np.maximum(rates * (1 - rates) * totals, 1e-9), axis=1
    )
    return columns[chi2.sf(statistics, len(totals) - 1) < _INFORMATIVE]
