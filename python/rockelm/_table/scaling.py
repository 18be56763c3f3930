"""Column scalings, as plain arrays."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from .. import _core
from .._common.picklable import Picklable
from .._common.runtime import runtime
from .._common.types import Array, Table

_IQR_OF_NORMAL = 1.349
SOFT_LIMIT = 3.0  # which the core's soft scaling approaches
_GROSS = 1e4  # a cell this many typical deviations out says nothing about a column's spread


def _no_matrix() -> Array:
    return np.empty((0, 0))


@dataclass(frozen=True)
class Scaling(Picklable):
    """The arguments of the core's Scaling, whose header gives the formula."""

    offset: Array
    spread: Array
    soft: bool = False
    knots: Array = field(default_factory=_no_matrix)
    mixing: Array = field(default_factory=_no_matrix)

    @classmethod
    def identity(cls, n_columns: int) -> Self:
        return cls(np.zeros(n_columns), np.ones(n_columns))

    @cached_property
    def compiled(self) -> _core.Scaling:
        return _core.Scaling(self.offset, self.spread, self.soft, self.knots, self.mixing)

    def apply(self, X: Table) -> Table:
        """Return X scaled, in float64. Sparse rows stay sparse, so their scaling must keep zeros."""
        if not sparse.issparse(X):
            return self.compiled.apply(X, runtime()).T
        values = np.clip(X.data / self.spread[X.indices], -1e100, 1e100)
        return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)

    @np.errstate(over="ignore")
    def undo(self, scaled: Array) -> Array:
        """Invert a scaling that has no knots and no mixing."""
        if self.soft:
            squashed = np.clip(scaled / SOFT_LIMIT, -1 + 1e-9, 1 - 1e-9)
            scaled = SOFT_LIMIT * squashed / np.sqrt(1 - squashed**2)
        return np.asarray(self.offset + self.spread * scaled)


def quantiles(X: Table, weights: Array, levels: list[float] | Array) -> Array:
    return _core.weighted_quantiles(X, weights, np.asarray(levels, dtype=float), runtime())


def _standard_deviations(deviations: Array, weights: Array) -> Array:
    """Return each column's standard deviation, from its cells less their median, gross ones aside."""
    sizes = np.abs(deviations)
    typical = quantiles(np.where(sizes > 0, sizes, np.nan), weights, [0.5])[0]
    counted = weights[:, None] * (sizes / _GROSS <= typical)
    counted /= np.maximum(counted.sum(0), 1e-300)
    relative = np.divide(deviations, typical, out=np.zeros_like(counted), where=(counted > 0) & (typical > 0))
    return np.asarray(typical * np.sqrt(np.sum(counted * (relative - np.sum(counted * relative, 0)) ** 2, 0)))


def _largest_magnitudes(X: Table, weights: Array) -> Array:
    largest = np.zeros(X.shape[1])
    np.maximum.at(largest, X.indices, np.abs(X.data, dtype=float) * np.repeat(weights > 0, np.diff(X.indptr)))
    return largest


@np.errstate(over="ignore")
def fit_scaling(kind: str | None, X: Table, weights: Array) -> Scaling:
    if kind is None:
        return Scaling.identity(X.shape[1])
    if sparse.issparse(X):
        offset, spread = np.zeros(X.shape[1]), _largest_magnitudes(X, weights)
    elif kind == "minmax":
        offset, high = quantiles(X, weights, [0, 1])
        spread = high - offset
    elif kind == "standard":
        offset = quantiles(X, weights, [0.5])[0]
        spread = _standard_deviations(X - offset, weights)
    else:
        low, offset, high = quantiles(X, weights, [0.25, 0.5, 0.75])
        spread = (high - low) / _IQR_OF_NORMAL
        if (flat := spread == 0).any():
            spread[flat] = _standard_deviations(X[:, flat] - offset[flat], weights)
    spread = np.where(spread > 0, np.minimum(spread, np.finfo(float).max), 1)
    return Scaling(offset, spread, soft=kind == "robust" and not sparse.issparse(X))
