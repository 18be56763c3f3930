"""Everything that a review shows, as plain arrays and frames."""

from dataclasses import dataclass, field

import pandas as pd

from .._common.types import Array
from .audit import Audit
from .outliers import OutlyingCells


@dataclass(frozen=True)
class ReviewData:
    """Rows are named by their position in the training table."""

    audit: Audit
    classes: Array | None  # None for a numeric target
    summary: list[str]
    suspects: Array  # worst first
    witnesses: list[Array]  # for each suspect, the most similar rows that contradict it
    conflicts: list[Array]  # sets of equal rows with different targets
    n_conflicts: int  # in the whole table
    cells: pd.DataFrame  # of the suspects, their witnesses, the near copies and each conflict's first row
    ranking: Array  # the columns of `cells`, most telling first
    near_copies: list[tuple[int, int]] = field(default_factory=list)  # with different targets
    outlying_cells: list[OutlyingCells] = field(default_factory=list)
    is_consensus: bool = False  # of votes, so that a row's label is still its likeliest
    source: str = ""  # the name of the table's file
    row_names: dict[int, str] = field(default_factory=dict)  # to show in place of the index
    fingerprints: dict[int, str] = field(default_factory=dict)  # of the suspects, for the sheet of answers

    @property
    def target(self) -> str:
        return "value" if self.classes is None else "label"

    def names(self, targets: Array) -> Array:
        """Return the audit's `given` or `suggested` entries as the user wrote them."""
        return targets if self.classes is None else self.classes[targets]
