"""What the predictions of a numeric target should add up to."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from .._common.blocks import Blocks, Sums
from .._common.notices import notify
from .._common.types import Array
from .calibration import Rescaling
from .estimated import Estimated
from .tails import N_BINS, doublings, end_of_smooth_tail

_MUCH = 0.1  # of the total: less is within what sampling moves a skewed total by


def with_total(
    calibrator: Rescaling,
    blocks: Blocks,
    bounded: Callable[[Array], Array],
    quality: Callable[[Estimated], Array],
    can_judge: bool,
    keeps_all: bool = False,
) -> Rescaling:
    """Scale predictions of one sign to the total of the right rows, or of all if their tail is smooth."""
    counts, targets, predictions, right = blocks.total(
        partial(_sums_by_doubling, calibrator, bounded, quality)
    )
    end = N_BINS if keeps_all else end_of_smooth_tail(counts, can_judge)
    wanted, predicted = (targets[:end].sum(), predictions[:end].sum()) if end else right
    factor = float(wanted / predicted) if wanted > 0 < predicted else 1.0
    return replace(calibrator, slope=factor * calibrator.slope, shift=factor * calibrator.shift)


@np.errstate(over="ignore")
def _sums_by_doubling(
    calibrator: Rescaling,
    bounded: Callable[[Array], Array],
    quality: Callable[[Estimated], Array],
    rows: Estimated,
) -> Sums:
    y, predicted = calibrator.sign * bounded(rows.y), calibrator.sign * calibrator(rows.estimates)
    doubling = doublings(y / np.maximum(predicted, 1e-300))
    doubling[predicted == 0] = 0  # a clipped prediction says nothing of the tail
    by_doubling = [np.bincount(doubling, rows.weights * each, N_BINS) for each in (1, y, predicted)]
    return [*by_doubling, np.einsum("ai,i->a", [y, predicted], rows.weights * quality(rows))]


def warn_of_what_is_set_aside(calibrator: Rescaling, blocks: Blocks) -> None:
    """No table can tell errors from rare large events, so the user must."""

    def sums(rows: Estimated) -> Sums:
        return [np.einsum("ai,i->a", [rows.y - calibrator(rows.estimates), np.abs(rows.y)], rows.weights)]

    ((unexplained, total),) = blocks.total(sums)
    if abs(unexplained) > _MUCH * total:
        finding = f"The fit set aside {abs(unexplained) / total:.0%} of the target's total"
        remedy = "If those values are real, pass robustness=0 to keep them."
        notify(UserWarning(f"{finding}, in rows that look like errors. {remedy}"))
