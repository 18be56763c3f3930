"""Rows that are totals, not observations."""

import warnings

import numpy as np
import pandas as pd

_TOTAL = r"(?:grand |sub-?)?(?:totals?|sum|summe|gesamt|totale|average|mean):?"
_SUM_TOLERANCE = 0.01  # relative: a total may be of values that were rounded afterwards
_ENOUGH_ROWS = 10  # with fewer, one row may be the sum of the others by chance


def warn_of_totals(table: pd.DataFrame) -> None:
    """Warn of a first or last row that says it is a total, or that holds the sums of the others."""
    if len(table) < _ENOUGH_ROWS:
        return
    numbers = table.select_dtypes("number", exclude="timedelta").astype(float)
    for row in table.index[[0, -1]]:
        named = table.columns[table.loc[row].astype(str).str.fullmatch(_TOTAL, case=False, na=False)]
        own, others = numbers.loc[row], numbers.drop(index=row)
        sums = np.isclose(own, others.sum(), rtol=_SUM_TOLERANCE) & (own.abs() > 2 * others.abs().max())
        is_named = any(table[name].isin([table.loc[row, name]]).sum() == 1 for name in named)
        if is_named or (sums.any() and 3 * sums.sum() >= own.count()):
            message = f"A total seems to stand in row {row}, which is read like any other. If so, delete it."
            warnings.warn(message, stacklevel=1)
