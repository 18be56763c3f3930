"""What the predictions of a numeric target should add up to."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .._common.rows import Blocks, Sums
from .._common.types import Array
from .calibration import Rescaling
from .estimated import Estimated

_TAIL_FROM = 3.5  # times the prediction. A slipped decimal point then lands in the tail's second doubling.
_DOUBLINGS = 40  # the last holds all larger ratios
_LEAST_TAIL_ROWS = 10  # fewer show no shape
_GAP = 3  # empty doublings, beyond which a value belongs to no tail
_MUCH = 0.1  # of the total: less is within what sampling moves a skewed total by


def with_total(
    link: Rescaling, blocks: Blocks, bounded: Callable[[Array], Array], quality: Callable[[Estimated], Array]
) -> Rescaling:
    """Scale predictions of one sign to the total of the right rows, or of all if their tail is smooth."""
    counts, targets, predictions, right = blocks.total(partial(_sums_by_doubling, link, bounded, quality))
    end = _end_of_smooth_tail(counts)
    wanted, predicted = (targets[:end].sum(), predictions[:end].sum()) if end else right
    factor = float(wanted / predicted) if wanted > 0 < predicted else 1.0
    return replace(link, slope=factor * link.slope, shift=factor * link.shift)


@np.errstate(divide="ignore", over="ignore")
def _sums_by_doubling(
    link: Rescaling, bounded: Callable[[Array], Array], quality: Callable[[Estimated], Array], rows: Estimated
) -> Sums:
    """Bin 0 is the bulk. Bin k has targets of ``_TAIL_FROM * 2^(k - 1)`` predictions, up to twice that."""
    y, predicted = link.sign * bounded(rows.y), link.sign * link(rows.estimates)
    ratios = np.maximum(y, 0) / np.maximum(predicted, 1e-300)
    doubling = np.clip(np.floor(np.log2(ratios / _TAIL_FROM)) + 1, 0, _DOUBLINGS).astype(np.intp)
    doubling[predicted == 0] = 0  # a clipped prediction says nothing of the tail
    by_doubling = [np.bincount(doubling, rows.weights * each, _DOUBLINGS + 1) for each in (1, y, predicted)]
    return [*by_doubling, np.einsum("ai,i->a", [y, predicted], rows.weights * quality(rows))]


def _end_of_smooth_tail(counts: Array) -> int:
    """Return the first bin beyond the tail, or 0 unless each doubling has about half of the last's rows.

    Real amounts thin out at least that fast. Slips make a bump.
    """
    is_gap = np.convolve(np.r_[counts[1:], np.zeros(_GAP)], np.ones(_GAP), "valid") == 0
    tail = counts[1 : 1 + is_gap.argmax()]
    halves = tail[:-1] / 2
    is_smooth = tail.sum() >= _LEAST_TAIL_ROWS and np.all(tail[1:] <= halves + 2 * np.sqrt(halves + 1))
    return 1 + len(tail) if is_smooth else 0


def warn_of_what_is_set_aside(link: Rescaling, blocks: Blocks) -> None:
    """No table can tell errors from rare large events, so the user must."""

    def sums(rows: Estimated) -> Sums:
        return [np.einsum("ai,i->a", [rows.y - link(rows.estimates), np.abs(rows.y)], rows.weights)]

    ((unexplained, total),) = blocks.total(sums)
    if abs(unexplained) > _MUCH * total:
        warnings.warn(
            f"The fit set aside {abs(unexplained) / total:.0%} of the target's total, in rows that look like "
            "errors. If those values are real, pass robustness=0 to keep them.",
            stacklevel=2,
        )
