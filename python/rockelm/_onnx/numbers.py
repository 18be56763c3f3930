"""Scalings and the filling of missing values, as `Scaling`, `Gaussian` and `NumberCoding` compute them."""

from dataclasses import replace

import numpy as np

from .._common.types import Array
from .._table.gaussian import GROSS, Gaussian
from .._table.number_coding import LARGEST, NumberCoding
from .._table.scaling import SOFT_LIMIT, Scaling
from .graph import Value

_LARGEST_SCALED = 1e100
_TIED = 1e-10  # a place jumps at equal knots, so a runtime's last digit must not decide
_SETTLED = 1e-22  # the squared residual at which conjugate gradients stop


def scaled(x: Value, scaling: Scaling) -> Value:
    x = _positions(x, scaling.knots.T) if scaling.knots.size else x
    z = ((x - scaling.offset) / scaling.spread).clip(-_LARGEST_SCALED, _LARGEST_SCALED)
    z = SOFT_LIMIT * z / (SOFT_LIMIT**2 + z * z).op("Sqrt") if scaling.soft else z
    return z @ scaling.mixing.T if scaling.mixing.size else z


def _positions(x: Value, knots: Array) -> Value:
    """Return each cell's place among its column's knots: linear between them, and amid equal ones."""
    last, firsts = knots.shape[1] - 1, knots.shape[1] * np.arange(len(knots))
    below = x.count_below(knots)
    left, right = ((each.clip(0, last) + firsts) for each in (below - 1, below))
    low, high = left.look_up(knots.ravel()), right.look_up(knots.ravel())
    middles = np.concatenate([np.searchsorted(k, k) + np.searchsorted(k, k, "right") - 1 for k in knots]) / 2
    between = (below.astype(np.float64) - (high - x) / (high - low)).replaced(below < 1, 0)
    place = between.replaced(below > last, last)
    for knot, at in ((low, left), (high, right)):
        place = place.replaced((x - knot).op("Abs") <= _TIED, at.look_up(middles))
    return place / last


def _unscaled(z: Value, scaling: Scaling) -> Value:
    if scaling.soft:
        squashed = (z / SOFT_LIMIT).clip(-1 + 1e-9, 1 - 1e-9)
        z = SOFT_LIMIT * squashed / (1 - squashed * squashed).op("Sqrt")
    return z * scaling.spread + scaling.offset


def _imputed(x: Value, gaussian: Gaussian) -> Value:
    """Solve ``P_MM x_M = -P_MO x_O`` for every row's missing cells M at once, by conjugate gradients."""
    z, precision = scaled(x, gaussian.scaling), gaussian.precision
    is_unknown = z.is_nan() | (z.op("Abs") > GROSS)
    mask, start = is_unknown.astype(np.float64), (z - gaussian.mean).replaced(is_unknown, 0)

    def is_unsettled(residual: Value) -> Value:
        return (residual * residual).op("ReduceSum", keepdims=0) > _SETTLED

    def step(_: Value, solution: Value, residual: Value, direction: Value) -> list[Value]:
        product, size = mask * (direction @ precision), (residual * residual).sum() + 1e-300
        length = size / ((direction * product).sum() + 1e-300)
        after = residual - length * product
        return [
            is_unsettled(after),
            solution + length * direction,
            after,
            after + (after * after).sum() / size * direction,
        ]

    first = mask * (start @ -precision)
    solution, *_ = x.graph.loop(10 * len(precision), [start, first, first], step, is_unsettled(first))
    return x.replaced(x.is_nan(), _unscaled(solution + gaussian.mean, gaussian.scaling))


def filled(numbers: Value, coding: NumberCoding) -> Value:
    z = scaled(numbers if coding.sparse else numbers.clip(*coding.ranges), coding.scaling)
    return _imputed(z, coding.gaussian) if coding.gaussian else z.replaced(z.is_nan(), coding.medians)


def unsquashed(numbers: Value, filled: Value, coding: NumberCoding) -> Value:
    within = numbers.replaced(numbers.is_nan(), _unscaled(filled, coding.scaling)).clip(*coding.reach)
    return scaled(within, replace(coding.scaling, soft=False)).clip(-LARGEST, LARGEST)


def for_trees(numbers: Value, filled: Value, coding: NumberCoding) -> Value:
    is_seldom = np.isin(np.arange(len(coding.medians)), coding.seldom_missing)
    return numbers.replaced(numbers.is_nan() & is_seldom, _unscaled(filled, coding.scaling))
