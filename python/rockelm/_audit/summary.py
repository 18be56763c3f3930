"""What an audit found and how far to trust it, in plain sentences."""

import numpy as np

from .._common.types import Array
from .audit import LIKELY, POSSIBLE


def summarise(verdicts: Array, rate: float, *, can_judge: bool, numeric: bool) -> list[str]:
    """Return a few sentences on the `verdicts` of all rows and the estimated `rate` of wrong targets."""
    target = "value" if numeric else "label"
    if not can_judge:
        return [
            f"The columns predict the {target}s too poorly to judge them, so no row is listed.",
            f"That does not show that the {target}s are right.",
        ]
    sentences = [
        _found(verdicts, target),
        f"As a rough estimate, {_roughly(rate)} of all {target}s may be wrong.",
    ]
    if verdicts.any():
        sentences.append(
            f"A surprising outcome looks just like a wrong {target}, so check each row before changing it."
        )
    return [*sentences, "A mistake that is made consistently looks like the truth, and is not found."]


def _found(verdicts: Array, target: str) -> str:
    likely, possible = np.count_nonzero(verdicts == LIKELY), np.count_nonzero(verdicts == POSSIBLE)
    if likely + possible == 0:
        return f"None of the {len(verdicts):,} {target}s stands out as wrong."
    verb = "is" if likely + possible == 1 else "are"
    return (
        f"{likely + possible:,} of {len(verdicts):,} {target}s {verb} worth checking: "
        f"{likely:,} likely and {possible:,} possibly wrong."
    )


def _roughly(rate: float) -> str:
    """Return a share with no more digits than the estimate deserves."""
    percent = 100 * rate
    if percent < 1:
        return "under 1%"
    return f"about {round(percent) if percent < 10 else 5 * round(percent / 5)}%"
