"""The target column as classes or as amounts."""

import warnings
from argparse import Namespace

import pandas as pd

from .._table.kinds.base import quoted
from .._table.kinds.spelling import plain
from .cells import number_cells

_MANY_CLASSES, _FEW_ROWS_EACH = 20, 4  # more values, with fewer rows each, are amounts or identifiers
_SHEET_ERROR = r"#(?:[A-Z/0]+[!?]|N/A|NV)|Err:\d+"  # such as #DIV/0! and #NAME?, in any Latin-script Excel


def read_targets(column: pd.Series, options: Namespace) -> pd.Series:
    """Return the targets of the rows to learn from, after checking that they suit the task."""
    is_broken = column.astype(str).str.fullmatch(_SHEET_ERROR, na=False)
    y = column[~is_broken] if options.skip_unlabelled else column
    if options.task == "regression":
        return _filled(
            number_cells(y, options, ", or leave out --task regression if these are classes"), options
        )
    y = _filled(y, options)
    if (is_broken := is_broken.loc[y.index]).any():
        _warn(
            f"Column {y.name!r} holds a spreadsheet's error in {is_broken.sum()} rows, first "
            f"{y[is_broken].iloc[0]} in row {is_broken.idxmax()}, which counts as a class. "
            "Correct them, or add --skip-unlabelled."
        )
    _check_classes(y[~is_broken].astype(str))
    return y


def _filled(y: pd.Series, options: Namespace) -> pd.Series:
    is_empty = y.isna() | y.isin(["?"])
    if is_empty.all():
        raise ValueError(f"Column {y.name!r} has no label in any row.")
    if is_empty.any() and not options.skip_unlabelled:
        raise ValueError(
            f"Column {y.name!r} has no label in {is_empty.sum()} rows, first in row {is_empty.idxmax()}. "
            "Fill them in, or add --skip-unlabelled."
        )
    return y[~is_empty]


def _check_classes(y: pd.Series) -> None:
    labels = y.drop_duplicates()
    if len(labels) > max(_MANY_CLASSES, len(y) / _FEW_ROWS_EACH):
        raise ValueError(
            f"Column {y.name!r} has {len(labels)} values in {len(y)} rows, too many for classes. "
            "If they are amounts, add --task regression."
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


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
