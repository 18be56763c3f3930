"""What the out-of-fold scores say of each training row's target."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from .._common.types import Array

NOT_LISTED, POSSIBLE, LIKELY = 0, 1, 2
_VERDICT_NAMES = np.array(["", "possible", "likely"], dtype=object)


def verdicts_of(quality: Array, likely_below: float, possible_below: float) -> Array:
    listed = [quality < likely_below, quality < possible_below]
    return np.select(listed, [LIKELY, POSSIBLE], NOT_LISTED).astype(np.int8)


def check_top(top: int | None) -> None:
    if top is not None and (isinstance(top, bool) or not isinstance(top, Integral) or top < 0):
        raise ValueError(f"top must be a whole number of rows, 0 or more, or None for all. Got {top!r}.")


@dataclass(frozen=True)
class Audit:
    """One entry for each training row.

    `given` and `suggested` are positions in ``classes_`` for a classifier, and values for a regressor.
    """

    index: pd.Index
    given: Array
    suggested: Array
    quality: Array  # from 0, surely wrong, to 1
    verdicts: Array  # NOT_LISTED, POSSIBLE or LIKELY
    fingerprint: int | None = None  # by which a review refuses another table
    fingerprint_rows: int = 0  # all of them, except in saved format 2
    target: str = ""  # its name, if it had one

    def suspects(self, top: int | None = None) -> Array:
        """Return the positions of the listed rows, worst first, and no more than `top` of them."""
        check_top(top)
        rows = np.flatnonzero(self.verdicts != NOT_LISTED)
        return rows[np.argsort(self.quality[rows], kind="stable")][:top]

    def issues(self, classes: Array | None, top: int | None = None) -> pd.DataFrame:
        """Return the listed rows, worst first. `top` cuts the list short, and never adds an unlisted row."""
        rows = self.suspects(top)
        given, suggested = self.given[rows], self.suggested[rows]
        columns = {
            "given": given if classes is None else classes[given],
            "suggested": suggested if classes is None else classes[suggested],
            "quality": self.quality[rows],
            "verdict": _VERDICT_NAMES[self.verdicts[rows]],
        }
        return pd.DataFrame(columns, index=self.index[rows])
