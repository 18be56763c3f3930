"""How fast the target changes in each direction of the columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .. import _core
from .._common.types import Array
from .._table.scaling import Scaling
from .nodes import Readout

_GRADIENTS = 1000  # a column's relevance is then known to a few per cent
_ROWS_PER_COLUMN = 20  # fewer rows cannot tell directions, only columns
_DIAGONAL_SHARE = 0.5  # insures against directions that the probe missed
_LEAST_RELEVANCE = 1e-100  # of the largest: as good as 0, and safe to divide by


@dataclass(frozen=True)
class Relevance:
    """The mean outer product of the gradients of a probe, as in recursive feature machines."""

    diagonal: Array
    matrix: Array | None = None

    @classmethod
    def of(cls, probe: Readout, dense: Array, core: _core.Runtime) -> Self:
        gradients = _gradients(probe, dense, core)
        gradients /= max(np.abs(gradients).max(), 1e-300)
        diagonal = np.einsum("ij,ij->j", gradients, gradients)
        if len(dense) < _ROWS_PER_COLUMN * dense.shape[1] or not diagonal.any():
            return cls(diagonal)
        products = np.einsum("ij,ik->jk", gradients, gradients)
        return cls(diagonal, (1 - _DIAGONAL_SHARE) * products + _DIAGONAL_SHARE * np.diag(diagonal))

    def scaling(self, power: float, may_rotate: bool) -> Scaling:
        """Stretch each direction by this power of the target's typical slope along it."""
        largest, zeros = max(self.diagonal.max(), 1e-300), np.zeros(len(self.diagonal))
        if may_rotate and self.matrix is not None:
            return Scaling(zeros, zeros + 1, mixing=_core.symmetric_power(self.matrix / largest, power / 2))
        return Scaling(zeros, np.maximum(self.diagonal / largest, _LEAST_RELEVANCE) ** (-power / 2))


def _gradients(probe: Readout, dense: Array, core: _core.Runtime) -> Array:
    """Each is of a sum of the outputs with random signs, so that many classes cost no more than two."""
    nodes, coef = probe.nodes, probe.coef[int(len(probe.coef) == 2) :]  # two classes mirror each other
    count = _GRADIENTS if len(coef) > 1 else min(_GRADIENTS, len(dense))
    rows = nodes.scaling.apply(dense[np.arange(count) * len(dense) // count])
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (count, len(coef)))
    coefficients = np.einsum("ik,kc->ic", signs, coef)
    gradients = _core.rbf_gradients(rows.T, nodes.vectors.T, nodes.gamma, coefficients.T, core).T
    return np.asarray(nodes.scaling.apply(gradients))  # the chain rule, as the scaling is a symmetric matrix
