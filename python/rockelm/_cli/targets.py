"""The target column as classes or as amounts."""

from argparse import Namespace

import numpy as np
import pandas as pd

from .._audit.similar_labels import label_key
from .._table.kinds.base import listed, place, quoted, refusal, warn
from .._table.kinds.numerals import Notation
from .._table.values import number_cells
from .cells import as_typed, missing_words, refuse_rows, unified

_MANY_CLASSES, _FEW_ROWS_EACH = 20, 4  # more values, with fewer rows each, are amounts or identifiers
_SHEET_ERROR = r"#(?:[A-Z/0]+[!?]|N/A|NV)|Err:\d+"  # such as #DIV/0! and #NAME?, in any Latin-script Excel


def read_targets(column: pd.Series, notation: Notation, options: Namespace) -> pd.Series:
    """Return the targets of the rows to learn from, after checking that they suit the task."""
    is_error = column.astype(str).str.fullmatch(_SHEET_ERROR, na=False)
    # "NA" may be North America: it is skipped only beside two other classes, and if nothing else is.
    is_word = column.isin(missing_words(column, options) - {"None"}) & (column[~is_error].nunique() > 2)
    is_skipped = is_error if (is_error | column.isna()).any() else is_word
    y = column[~is_skipped] if options.skip_unlabelled else column
    if options.task == "regression":
        try:
            y = number_cells(y, notation)
        except ValueError as error:
            raise ValueError(f"{error} If these are classes, leave out --task regression.") from error
        if (is_infinite := np.isinf(y)).any():
            raise refusal(y, f"holds infinity in row {is_infinite.idxmax()}. Correct it.")
        return _filled(y, options)
    y = unified(as_typed(_filled(y, options), options)).infer_objects()
    if (is_doubtful := (is_error | is_word).loc[y.index]).any():
        first = place(y, y[is_doubtful].iloc[0])
        finding = f"has an error or a missing value in {is_doubtful.sum()} rows, first {first}"
        warn(y.name, f"{finding}, which counts as a class. If it is none, clear it or add --skip-unlabelled.")
    _check_classes(y[~is_doubtful].astype(str))
    return y


def _filled(y: pd.Series, options: Namespace) -> pd.Series:
    is_empty = y.isna() | y.isin(["?"])
    if is_empty.all():
        raise refusal(y, "has no label in any row.")
    if not options.skip_unlabelled:
        refuse_rows(y, is_empty, "has no label", "Fill them in, or add --skip-unlabelled.")
    return y[~is_empty]


def _check_classes(y: pd.Series) -> None:
    labels = y.drop_duplicates()
    if len(labels) > max(_MANY_CLASSES, len(y) / _FEW_ROWS_EACH):
        finding = f"has {len(labels)} values in {len(y)} rows, too many for classes."
        raise refusal(y, f"{finding} If they are amounts, add --task regression.")
    keys = labels.map(label_key)
    if len(alike := labels[keys.duplicated(keep=False)]):
        warn(y.name, f"has the labels {sorted(alike)}, which look alike but count as separate classes.")
    if len(lone := y.drop_duplicates(keep=False)):
        places = listed([f"{quoted(label)} in row {row}" for row, label in lone.items()], 5)
        warn(y.name, f"has classes that appear only once: {places}.")
