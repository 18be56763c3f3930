"""Where the right targets' tail ends, from how the rows thin out along it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._common.types import Array

_TAIL_FROM = 3.5  # times the prediction. A slipped decimal point then lands in the tail's second doubling.
N_BINS = 41  # the last holds all larger ratios
_LEAST_TAIL_ROWS = 10  # fewer show no shape
# Real amounts at least halve their rows in each doubling, and leave no gap. But only columns that predict
# the target can show that the rows of a slower tail, or those just beyond a gap, are wrong.
_THINNING, _THINNING_IF_UNPREDICTABLE = 0.5, 1.0
_GAP, _GAP_IF_UNPREDICTABLE = 1, 3  # empty doublings, beyond which a value belongs to no tail
_CHANCE = 2.0  # standard errors of a count
_MOST_SLIPS = 0.15  # of the rows. A larger bump is a second kind of case.
_OFF_A_POWER = 0.15  # in decades: a bump whose middle is further from a power of ten is no slip
_DETACHED = 16.0  # times the next smaller residual. Even a Pareto tail of index 1.5 jumps so once in 64.


@np.errstate(divide="ignore")
def doublings(ratios: Array) -> Array:
    """Bin 0 is the bulk. Bin k has ratios from ``_TAIL_FROM * 2^(k - 1)`` up to twice that."""
    bins = np.floor(np.log2(np.maximum(ratios, 0) / _TAIL_FROM)) + 1
    return np.asarray(np.clip(bins, 0, N_BINS - 1).astype(np.intp))


def _exceeds(tail: Array, factor: float) -> Array:
    """Mark each bin whose next one has clearly more than `factor` times its rows."""
    return np.asarray(tail[1:] - factor * tail[:-1] > _CHANCE * np.sqrt(factor * (tail[:-1] + tail[1:]) + 1))


def end_of_smooth_tail(counts: Array, is_predictable: bool) -> int:
    """Return the first bin beyond the tail, or 0 if it does not thin out as real amounts do."""
    thinning, gap = (
        (_THINNING, _GAP) if is_predictable else (_THINNING_IF_UNPREDICTABLE, _GAP_IF_UNPREDICTABLE)
    )
    is_gap = np.convolve(np.r_[counts[1:], np.zeros(gap)], np.ones(gap), "valid") == 0
    tail = counts[1 : 1 + is_gap.argmax()]
    is_smooth = tail.sum() >= _LEAST_TAIL_ROWS and not _exceeds(tail, thinning).any()
    return 1 + len(tail) if is_smooth else 0


def end_of_thinning(sizes: Array) -> float:
    """Return a size within the first two empty doublings of the tail, or in the valley before a bump."""
    tail = np.r_[np.bincount(doublings(sizes), minlength=N_BINS)[1:], 0, 0]
    ends = (tail[:-1] + tail[1:] == 0) | _exceeds(tail, 1.0)
    return float(_TAIL_FROM * 2 ** (ends.argmax() + 1))


def first_jump(sizes: Array) -> float:
    """Return where the largest tenth of the residuals first jump. A skewed density accepts any size."""
    largest = np.maximum(np.sort(sizes)[-len(sizes) // 10 - 1 :], 1)
    jumps = np.flatnonzero(largest[1:] > _DETACHED * largest[:-1])
    return float(_DETACHED * largest[jumps[0]]) if len(jumps) else np.inf


@dataclass(frozen=True)
class Slips:
    """A real tail thins out. Where target over estimate has a bump at a power of ten, its rows are slips."""

    zero: float  # in the units of the targets and the estimates
    least_ratio: float = np.inf

    @classmethod
    def find(cls, y: Array, estimates: Array, weights: Array, zero: float) -> Self:
        ratios = cls(zero)._ratios(y, estimates)
        if (usual := float(np.median(ratios))) <= 0:
            return cls(zero)
        tail = np.bincount(doublings(ratios / usual), weights, N_BINS)[1:]
        valleys = np.flatnonzero(_exceeds(tail, 1.0))
        if not len(valleys):
            return cls(zero)
        least = _TAIL_FROM * 2 ** (valleys[0] + 0.5)
        in_bump = ratios / usual > least
        decades = np.log10(np.median(ratios[in_bump] / usual))
        is_few = np.average(in_bump, weights=weights) <= _MOST_SLIPS
        is_decimal = abs(decades - round(decades)) < _OFF_A_POWER
        return cls(zero, usual * least) if is_few and is_decimal else cls(zero)

    def __call__(self, y: Array, estimates: Array) -> Array:
        return np.asarray(self._ratios(y, estimates) > self.least_ratio)

    @np.errstate(over="ignore")
    def _ratios(self, y: Array, estimates: Array) -> Array:
        predicted = estimates - self.zero
        return np.asarray(np.divide(y - self.zero, predicted, out=np.zeros(len(y)), where=predicted != 0))
