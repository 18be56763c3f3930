"""The targets that someone confirmed or corrected, matched to the training rows."""

from typing import Any

import numpy as np
import pandas as pd

from .._audit import answers
from .._common.containers import as_pandas, unmasked
from .._common.types import Array, Data
from .._table.kinds.numerals import Notation
from .._table.kinds.spelling import spell


def positions_by_index(own: pd.Index, index: pd.Index, name: str) -> Array:
    """Return where the rows of the argument `name` are in the training table, whose `index` is given."""
    if own.equals(index):
        return np.arange(len(index))
    if len(own) == len(index) and own.equals(pd.RangeIndex(len(index))):
        raise ValueError(
            f"{name} is numbered 0, 1, 2 and so on, but X is not, so their rows could pair by index or "
            f"by position. Pass {name}.loc[X.index] for the first, or {name}.set_axis(X.index) for the other."
        )
    if not (index.is_unique and own.is_unique):
        raise ValueError(f"An index repeats a row's name, so {name} must have exactly the index of X.")
    return found_in(index, own, name)


def found_in(index: pd.Index, rows: pd.Index, name: str) -> Array:
    positions: Array = index.get_indexer(rows)
    if (positions < 0).any():
        raise ValueError(
            f"{name} has the row {rows.tolist()[positions.argmin()]!r}, which the training rows lack."
        )
    return positions


def checked_targets(checked: Data, index: pd.Index, y: Array | None, classes: list[Any] | None) -> Array:
    """Return an object for each training row: its checked target, or None."""
    checked, found = as_pandas(unmasked(checked)), np.full(len(index), None)
    if isinstance(checked, pd.DataFrame):
        _add_sheet(found, checked, index, y, classes)
        return found
    if isinstance(checked, dict):
        positions, values = (
            found_in(index, pd.Index(checked), "checked"),
            np.fromiter(checked.values(), object),
        )
    elif isinstance(checked, pd.Series):
        positions, values = positions_by_index(checked.index, index, "checked"), checked.to_numpy(object)
    elif (values := np.asarray(checked, object)).shape == (len(index),):
        positions = np.arange(len(index))
    else:
        raise ValueError(f"checked has the shape {values.shape}, but X has {len(index)} rows.")
    known = np.flatnonzero(~pd.isna(values))
    known = known[[spell(value) != "" for value in values[known]]]
    if _are_flags(values[known]) and not (classes and _are_flags(classes)):
        raise ValueError(
            "checked holds True and False, but needs the right target of each checked row. "
            "To confirm the rows of a mask, pass pandas.Series(y).where(mask)."
        )
    found[positions[known]] = values[known]
    return found


def _are_flags(values: Array | list[Any]) -> bool:
    return any(isinstance(value, bool | np.bool_) for value in values)


def _add_sheet(
    found: Array, sheet: pd.DataFrame, index: pd.Index, y: Array | None, classes: list[Any] | None
) -> None:
    if not {"given", "corrected"} <= {*sheet}:
        raise ValueError("As a frame, checked needs the columns 'given' and 'corrected' of an audit's sheet.")
    if (
        "fingerprint" in sheet
        and len(answers.filled(sheet["fingerprint"]))
        and 0 in answers.row_numbers(index)
    ):
        raise ValueError(
            "checked is a sheet from `rockelm audit`, which numbers the rows as they stand in the file, and "
            "not from 0. Pass it to a command as --corrections, or give X those numbers as its index."
        )
    try:
        if "row" in sheet:
            positions = answers.positions_in(sheet := sheet.reset_index(drop=True), index)
        else:  # as label_issues gave it
            positions = positions_by_index(sheet.index, index, "checked")
            sheet = sheet.assign(row=list(sheet.index)).reset_index(drop=True)
        given = answers.read_answers(
            sheet, None if y is None else y[positions], classes, Notation(likely=".")
        )
        answers.add_answers(found, given, pd.Series(positions))
    except ValueError as error:
        raise ValueError(f"checked does not match the training rows. {error}") from error


def in_type_of(labels: Array, found: Array) -> Array:
    """Return checked labels in the type of the recorded ones. Beside NaN, whole numbers come as floats."""
    is_text = isinstance(labels[0], str)
    if odd := [label for label in found if isinstance(label, str) != is_text]:
        raise ValueError(
            f"checked has {odd[0]!r}, which is not of the type of a label such as {labels.tolist()[0]!r}."
        )
    converted = found.astype(str if labels.dtype.kind == "U" else labels.dtype)
    if len(odd := found[converted != found].tolist()):
        raise ValueError(f"checked has {odd[0]!r}, which is no label of the type {labels.dtype}.")
    return np.asarray(converted)
