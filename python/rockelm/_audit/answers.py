"""A sheet of answers, from an audit's list or its page, once someone has filled in `corrected`."""

import warnings
from collections import defaultdict
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from .._common.inert import inert_text, without_controls
from .._common.types import Array
from .._table.kinds.base import listed, quoted
from .._table.kinds.numerals import Notation
from .._table.kinds.spelling import meaning, spell
from .._table.values import number_cells

COLUMNS = ["row", "given", "corrected"]

_SAME_VALUE = 1e-5  # relative: a spreadsheet saves only the digits that it shows
_AS_GIVEN = {"ok", "right", "correct", "checked", "checked and right", "right as it is"}
_MOST_NAMED = 10  # classes in a message


def row_numbers(index: pd.Index) -> pd.Index:
    """Return what a sheet calls each row: its index if that is a distinct integer, or else its position."""
    return index if index.dtype.kind in "iu" and index.is_unique else pd.RangeIndex(len(index))


def positions_in(sheet: pd.DataFrame, index: pd.Index) -> Array:
    rows = sheet["row"].astype(object).map(lambda cell: meaning(spell(cell)))
    positions = row_numbers(index).get_indexer(pd.Index(rows, dtype=object))
    for line, row in rows[positions < 0].items():
        _mismatch(line, f"names row {quoted(spell(row))}, which is not a labelled row of the data")
    return np.asarray(positions)


def read_answers(
    sheet: pd.DataFrame, recorded: Array | None, classes: list[Any] | None, notation: Notation
) -> pd.Series:
    """Return the target of each line that has an answer. All lines must match the `recorded` ones, if any."""
    texts = filled(sheet["corrected"])
    names = {_key(label) for label in classes or []}
    confirmed = texts.index[[key in _AS_GIVEN and key not in names for key in map(_key, texts)]]
    sheet = sheet.astype({"given": object, "corrected": object})
    sheet.loc[confirmed, "corrected"] = sheet["given"][confirmed] if recorded is None else None
    found = _values(sheet, recorded, notation) if classes is None else _labels(sheet, recorded, classes)
    if recorded is None:
        return found
    return pd.concat([found.astype(object), pd.Series(recorded, sheet.index, object)[confirmed]])


def filled(cells: pd.Series) -> pd.Series:
    texts = cells.dropna().astype(object).map(spell)
    return texts[texts != ""]


def _values(sheet: pd.DataFrame, recorded: Array | None, notation: Notation) -> pd.Series:
    assert recorded is not None
    given = number_cells(sheet["given"], notation)
    _check_given(sheet, recorded, np.isclose(given, recorded, rtol=_SAME_VALUE, atol=0))
    values = number_cells(sheet["corrected"], notation)
    for line, text in filled(sheet["corrected"][~np.isfinite(values)]).items():
        raise ValueError(
            f"Its row {line} has the correction {quoted(text)}. Give a number or 'ok', or clear it."
        )
    return values.mask(values == given, recorded).dropna()


def _key(label: object) -> str | float:
    """Return what is left of a label that was written out, opened, typed again and saved."""
    text = without_controls(spell(label)).replace(",", ".")
    return meaning(" ".join(text.replace("'", "").casefold().split()))


def _labels(sheet: pd.DataFrame, recorded: Array | None, classes: list[Any]) -> pd.Series:
    is_respelled, alike = False, defaultdict(list)
    if recorded is not None:
        pairs = list(zip(sheet["given"].tolist(), recorded.tolist(), strict=True))
        _check_given(sheet, recorded, np.array([_key(given) == _key(label) for given, label in pairs], bool))
        is_respelled = not all(_is_written_as(label, spell(given)) for given, label in pairs)
    for label in classes:
        alike[_key(label)].append(label)

    labels = {}
    for line, text in filled(sheet["corrected"]).items():
        place, candidates = f"Its row {line} has the correction {quoted(text)}", alike[_key(text)]
        if not candidates:
            raise ValueError(f"{place}, which is none of the classes: {_listed(classes)}.")
        if len(candidates) > 1:
            exact = [label for label in candidates if _is_written_as(label, text)]
            if is_respelled or len(exact) != 1:
                raise ValueError(
                    f"{place}, which could be any of {_listed(candidates)}. Type it exactly so in a sheet "
                    "that keeps the labels as text, such as an audit's .xlsx."
                )
            warnings.warn(
                f"The classes {_listed(candidates)} look alike, and a spreadsheet may turn one into another. "
                "The corrections are taken as they are spelled.",
                stacklevel=1,
            )
            candidates = exact
        labels[line] = candidates[0]
    return pd.Series(labels, dtype=object)


def _is_written_as(label: object, text: str) -> bool:
    return text in (spell(label), inert_text(spell(label)))


def _listed(labels: list[Any]) -> str:
    return listed(sorted(quoted(spell(label)) for label in labels), _MOST_NAMED)


def _check_given(sheet: pd.DataFrame, recorded: Array, agrees: Array) -> None:
    for at in np.flatnonzero(~agrees):
        row, given, found = map(spell, (sheet["row"].iloc[at], sheet["given"].iloc[at], recorded[at]))
        finding = f"says that row {row} was given {quoted(given)}, but the data has {quoted(found)}"
        _mismatch(sheet.index[at], finding)


def add_answers(checked: Array, answers: pd.Series, positions: pd.Series) -> None:
    """Write the answers of a sheet into `checked`, which has None for each row without one."""
    for line, target in answers.items():
        if checked[at := positions[line]] not in (None, target):
            raise ValueError(f"Its row {line} answers a row again, with something else. Keep one of the two.")
        checked[at] = target


def _mismatch(line: int, finding: str) -> NoReturn:
    raise ValueError(f"Its row {line} {finding}. Use the table and the target that were audited.")
