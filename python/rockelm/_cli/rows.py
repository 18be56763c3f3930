"""Rows that are not observations, and labels that are not classes."""

import re
import warnings

import numpy as np
import pandas as pd

from .._table.kinds.base import quoted
from .._table.kinds.spelling import plain

_MANY_CLASSES = 20
_SHEET_ERROR = r"#(?:[A-Z/0]+[!?]|N/A|NV)|Err:\d+"  # such as #DIV/0! and #NAME?, in any Latin-script Excel
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum|summe|gesamt|totale|average|mean):?", re.IGNORECASE)
_SUM_TOLERANCE = 0.01  # relative: a total may be of values that were rounded afterwards
_ENOUGH_ROWS = 10  # with fewer, one row may be the sum of the others by chance


def labelled_rows(y: pd.Series, skip_unlabelled: bool) -> pd.Index:
    """Return the rows to learn from, after checking that their labels are classes."""
    empty, broken = y.isna() | y.isin(["?"]), y.astype(str).str.fullmatch(_SHEET_ERROR, na=False)
    if skip_unlabelled:
        y = y[~(empty | broken)]
        if y.empty:
            raise ValueError(f"Column {y.name!r} has no label in any row.")
    elif empty.any():
        raise ValueError(
            f"Column {y.name!r} has no label in {empty.sum()} rows, first in row {empty.idxmax()}. "
            "Fill them in, or add --skip-unlabelled."
        )
    elif broken.any():
        _warn(
            f"Column {y.name!r} holds a spreadsheet's error in {broken.sum()} rows, first "
            f"{y[broken].iloc[0]} in row {broken.idxmax()}, which counts as a class. "
            "Correct them, or add --skip-unlabelled."
        )
    _check_classes(y[~broken[y.index]].astype(str))
    return y.index


def _check_classes(y: pd.Series) -> None:
    labels = y.drop_duplicates()
    if len(labels) > max(_MANY_CLASSES, len(y) / 4):
        raise ValueError(
            f"Column {y.name!r} has {len(labels)} values in {len(y)} rows, too many for classes."
        )
    alike = labels[
        labels.map(plain)
        .astype(str)
        .str.casefold()
        .str.replace(r"[.,]0+$", "", regex=True)
        .duplicated(keep=False)
    ]
    if len(alike):
        _warn(f"The labels {sorted(alike)} look alike, but count as separate classes.")
    if len(lone := y.drop_duplicates(keep=False)):
        places = ", ".join(f"{quoted(label)} in row {row}" for row, label in lone[:5].items())
        _warn(f"Some labels appear only once, and count as classes: {places}{', ...' * (len(lone) > 5)}.")


def warn_of_totals(table: pd.DataFrame) -> None:
    """Warn of a first or last row that says it is a total, or that holds the sums of the others."""
    if len(table) < _ENOUGH_ROWS:
        return
    numbers = table.select_dtypes("number").astype(float)
    for row in table.index[[0, -1]]:
        named = [
            name for name, cell in table.loc[row].items() if isinstance(cell, str) and _TOTAL.fullmatch(cell)
        ]
        own, others = numbers.loc[row], numbers.drop(index=row)
        sums = np.isclose(own, others.sum(), rtol=_SUM_TOLERANCE) & (own.abs() > 2 * others.abs().max())
        is_named = any(table[name].isin([table.loc[row, name]]).sum() == 1 for name in named)
        if is_named or (sums.any() and 3 * sums.sum() >= own.count()):
            _warn(f"A total seems to stand in row {row}, which is read like any other. If so, delete it.")


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
