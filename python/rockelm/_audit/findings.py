"""What the leave-one-out scores say of each training row's label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._common.types import Array


@dataclass(frozen=True)
class Audit:
    index: pd.Index
    given: Array  # positions in classes_
    suggested: Array
    quality: Array

    def issues(self, classes: Array) -> pd.DataFrame:
        rows = np.flatnonzero((self.quality < 0.5) & (self.suggested != self.given))
        rows = rows[np.argsort(self.quality[rows], kind="stable")]
        columns = {"given": classes[self.given[rows]], "suggested": classes[self.suggested[rows]]}
        return pd.DataFrame(columns | {"quality": self.quality[rows]}, index=self.index[rows])
