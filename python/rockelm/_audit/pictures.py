"""The figures of the review's picture: which classes are confused, or how far off the values are."""

from typing import NamedTuple

import numpy as np

from .._common.types import Array
from .audit import LIKELY, NOT_LISTED, POSSIBLE, Audit
from .display import as_text

_MOST_CLASSES = 12  # that fit across a page
_MOST_DOTS = 800  # of each verdict


class Confusion(NamedTuple):
    names: list[str]
    counts: Array  # of the listed rows, by recorded and suggested class
    listed: Array
    totals: Array
    n_classes: int


class Scatter(NamedTuple):
    """Places run from 0 to 1."""

    dots: dict[str, Array]  # the expected and the recorded value, by verdict
    ticks: list[tuple[str, float]]


def confusion(audit: Audit, classes: Array) -> Confusion:
    is_listed, count = audit.verdicts != NOT_LISTED, len(classes)
    given, suggested = audit.given[is_listed], audit.suggested[is_listed]
    involved = np.bincount(np.r_[given, suggested], minlength=count)
    shown = np.sort(np.argsort(-involved, kind="stable")[:_MOST_CLASSES])
    counts = np.array([np.bincount(suggested[given == k], minlength=count)[shown] for k in shown])
    listed, totals = (np.bincount(labels, minlength=count)[shown] for labels in (given, audit.given))
    return Confusion([as_text(name, 40) for name in classes[shown]], counts, listed, totals, count)


def scatter(audit: Audit) -> Scatter:
    """A dot beyond the axes sits on their edge."""
    usual = np.r_[audit.suggested, audit.given[audit.verdicts == NOT_LISTED]]
    low, high = np.nanpercentile(usual, [0.1, 99.9])
    margin = 0.15 * (high - low) or 1.0

    def places(values: Array) -> Array:
        return np.asarray(np.clip((values - low + margin) / (high - low + 2 * margin), 0, 1))

    dots = {}
    for verdict, name in [(NOT_LISTED, "unlisted"), (POSSIBLE, "possible"), (LIKELY, "likely")]:
        rows = np.flatnonzero((audit.verdicts == verdict) & np.isfinite(audit.suggested))
        rows = rows[:: len(rows) // _MOST_DOTS + 1]
        dots[name] = places(np.column_stack([audit.suggested[rows], audit.given[rows]]))
    ticks = _ticks(low - margin, high + margin)
    return Scatter(dots, list(zip(map(as_text, ticks), places(ticks), strict=True)))


def _ticks(low: float, high: float) -> Array:
    """Return up to five round numbers between `low` and `high`."""
    least_step = (high - low) / 5
    steps = 10 ** np.floor(np.log10(least_step)) * np.array([2, 5, 10, 20])
    step = steps[steps > least_step][0]
    return np.asarray(step * np.arange(int(np.ceil(low / step)), int(np.floor(high / step)) + 1))
