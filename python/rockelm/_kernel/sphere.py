"""The one dual behind SVDD, THSVM and QHSVM.

A centre is ``sum x_i phi_i`` with ``x = base + b``: a fixed part, and multipliers ``b`` in a box. Each dual
minimises ``x'Kx / 2 - sum x_i K_ii / 2``, whose gradient is ``(|centre|^2 - d_i) / 2`` for squared distances
``d``. So the threshold on a group's gradients is a radius.
"""

from dataclasses import dataclass

import numpy as np

from .._common.types import Array
from .._layers.nodes import Nodes, Readout
from .space import KernelSpace


@dataclass(frozen=True)
class Side:
    """The multipliers of the rows with a `share`: between `low` and `high` times it, summing to `total`."""

    share: Array
    low: float
    high: float
    total: float


@dataclass(frozen=True)
class Sphere:
    coefficients: Array  # x
    squared_norm: float  # of the centre
    squared_radii: Array  # one for each side


def shares(weights: Array, members: Array) -> Array:
    """Return each member's share of the members' weight, and 0 for other rows."""
    return np.asarray(weights * members / np.sum(weights[members]))


def fit_sphere(
    space: KernelSpace, base: Array, inner: Side, outer: Side | None = None, pooled: bool = False
) -> Sphere:
    """Fit the `inner` rows' radius and the `outer` rows', which is no smaller, and the same if `pooled`."""
    sides = [inner, outer] if outer else [inner]
    rows = np.flatnonzero(np.any([base, *(side.share for side in sides)], axis=0))
    lower = base + sum(side.low * side.share for side in sides)
    upper = base + sum(side.high * side.share for side in sides)
    q, groups = -space.diagonal(rows) / 2, (inner.share[rows] == 0).astype(np.intp)
    start = _farthest_first(space.points, lower, upper, sides)[rows]
    for one_sum in [True] if pooled or not outer else [False, True]:
        result = space.solve(rows, q, lower[rows], upper[rows], groups * (not one_sum), start, space.unit)
        thresholds, start = result.thresholds[[0, 0 if one_sum else 1]], result.a
        if thresholds[1] <= thresholds[0]:
            break
    coefficients = np.zeros(len(base))
    coefficients[rows] = result.a
    squared_norm = result.quadratic
    return Sphere(coefficients, squared_norm, np.maximum(squared_norm - 2 * thresholds, 1e-12 * space.unit))


def _farthest_first(points: Array, lower: Array, upper: Array, sides: list[Side]) -> Array:
    """Return a feasible start that gives the upper bound to the rows farthest from the inner rows' mean."""
    distances = np.sum((points - np.einsum("i,ij->j", sides[0].share, points)) ** 2, axis=1)
    order, start = np.argsort(-distances, kind="stable"), lower.copy()
    for side in sides:
        rows = order[side.share[order] > 0]
        room = upper[rows] - lower[rows]
        left = side.total - side.low * side.share.sum() - (np.cumsum(room) - room)
        start[rows] = np.where(left >= room, upper[rows], lower[rows] + np.maximum(left, 0))
    return start


def record_spheres(space: KernelSpace, spheres: list[Sphere]) -> Readout:
    """Set the estimator's shared attributes, and return the map from rows to squared distances."""
    space.record(np.array([sphere.coefficients for sphere in spheres]))
    if space.gamma:
        norms = np.array([sphere.squared_norm for sphere in spheres])
        return Readout(space.rbf_nodes(), -2 * space.estimator.dual_coef_, 1 + norms)
    centres = Nodes("rbf_distance", space.scaling, space.combinations())
    return Readout(centres, np.eye(len(spheres)), np.zeros(len(spheres)))
