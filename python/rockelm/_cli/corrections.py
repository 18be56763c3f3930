"""An audit's sheet, read back once someone has filled in its `corrected` column."""

import re
import warnings
from argparse import Namespace
from collections import defaultdict
from contextlib import suppress
from lzma import LZMAError
from pathlib import Path
from typing import Any, NoReturn
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from .._common.inert import inert_text, without_controls
from .._table.kinds.base import quoted
from .._table.kinds.numerals import Notation
from .._table.kinds.spelling import meaning, spell
from .cells import file_notation, number_cells
from .formats import format_of, is_page, read_bytes
from .header import locate
from .inputs import Training
from .reading import SEPARATORS, read_table
from .sheet import fingerprints
from .writing import open_descriptor, say, separator_for

_SAME_VALUE = 1e-5  # relative: a spreadsheet saves only the digits that it shows
_NEEDED = ["row", "given", "corrected"]
_WRITTEN = {"row", "given", "suggested", "quality", "verdict", "fingerprint"}
_SIGNS = re.compile(rb"(?i)corrected|fingerprint|suggested")  # of an audit's sheet, however it was edited
_SHEET_OR_COMMENTS = re.compile(r"(?i)(worksheets/|comment).*xml$")  # among a workbook's parts
_MOST_NAMED = 10  # classes in a message


def corrected_targets(data: Training, options: Namespace) -> pd.Series:
    """Return the targets with the sheet's corrections. All its rows must match, filled in or not."""
    reading = _reading(options.corrections, options)
    sheet = read_table(reading, _NEEDED)
    sheet = sheet.rename(
        columns=dict(zip(locate(sheet.columns, _NEEDED, reading.data), _NEEDED, strict=True))
    )
    try:
        rows = _data_rows(sheet["row"], data.y.index)
        read = _values if options.task == "regression" else _labels
        recorded = data.y.loc[rows].set_axis(sheet.index)
        corrections = read(sheet, recorded, data.y, file_notation(sheet, options))
        if "fingerprint" in sheet:
            _check_fingerprints(sheet, fingerprints(data, rows))
        corrections = _one_for_each_row(corrections, rows)
    except ValueError as error:
        raise ValueError(f"Cannot apply {reading.data} to {options.data}. {error}") from error
    if corrections.empty:
        warnings.warn(f"{reading.data} has nothing in its column 'corrected'.", stacklevel=1)
        return data.y
    y = data.y.copy()
    y.loc[corrections.index] = corrections.astype(y.dtype)
    say(f"Corrected {(y != data.y).sum():,} of the {len(sheet):,} rows in {reading.data}.")
    return y


def protect_corrections(data: Training, options: Namespace) -> None:
    """Refuse to write over a file that someone may have filled in."""
    path = options.output
    if not path or is_page(path) or not Path(path).is_file() or open_descriptor(path) is not None:
        return
    with suppress(ValueError, OSError, EOFError, BadZipFile, LZMAError):  # what is unreadable may hold some
        if not Path(path).stat().st_size or _holds_no_work(_reading(path, options), data):
            return
    raise ValueError(f"{path} may hold corrections, which would be lost. Delete it or choose another name.")


def _holds_no_work(reading: Namespace, data: Training) -> bool:
    """Say whether the file is a sheet as an audit left it, or was never one."""
    if format_of(reading.data) == "excel":
        with ZipFile(reading.data) as archive:
            if sum(map(bool, map(_SHEET_OR_COMMENTS.search, archive.namelist()))) > 1:
                return False
    elif not _SIGNS.search(read_bytes(reading.data).replace(b"\0", b"")):  # UTF-16 has a zero in each letter
        return True
    sheet = read_table(reading, _NEEDED)
    if not _SIGNS.search(" ".join(sheet.columns).encode()):
        return True
    ours = _WRITTEN | {name + ending for name in data.cells for ending in ("", "_kept")}
    return "corrected" in sheet and all(
        _filled(sheet[name]).empty for name in {*sheet} - (ours - {"corrected"})
    )


def _reading(path: str, options: Namespace) -> Namespace:
    """A sheet may have been saved again with any usual separator."""
    separator = None if (given := separator_for(path, options)) in SEPARATORS else given
    return Namespace(**vars(options) | {"data": path, "sep": separator, "skip_rows": None, "sheet": None})


def _filled(cells: pd.Series) -> pd.Series:
    texts = cells.dropna().astype(object).map(spell)
    return texts[texts != ""]


def _data_rows(cells: pd.Series, known: pd.Index) -> pd.Series:
    rows = cells.astype(object).map(lambda cell: meaning(spell(cell)))
    for line, row in rows[~rows.isin(known)].items():
        _mismatch(line, f"names row {quoted(spell(row))}, which is not a labelled row of the data")
    return rows.astype(int)


def _values(sheet: pd.DataFrame, recorded: pd.Series, _: pd.Series, notation: Notation) -> pd.Series:
    given = number_cells(sheet["given"], notation)
    _check_given(sheet, recorded, np.isclose(given, recorded, rtol=_SAME_VALUE, atol=0))
    values = number_cells(sheet["corrected"], notation)
    for line, text in _filled(sheet["corrected"][~np.isfinite(values)]).items():
        raise ValueError(f"Its row {line} has the correction {quoted(text)}. Give a number, or clear it.")
    return values.dropna()


def _labels(sheet: pd.DataFrame, recorded: pd.Series, y: pd.Series, _: Notation) -> pd.Series:
    def key(label: object) -> str | float:
        """Return what is left of a label that was written out, opened, typed again and saved."""
        text = without_controls(spell(label)).replace(",", ".")
        return meaning(" ".join(text.replace("'", "").casefold().split()))

    pairs = list(zip(sheet["given"].tolist(), recorded.tolist(), strict=True))
    _check_given(sheet, recorded, np.array([key(given) == key(label) for given, label in pairs], bool))
    is_respelled = not all(_is_written_as(label, spell(given)) for given, label in pairs)
    classes, alike = y.drop_duplicates().tolist(), defaultdict(list)
    for label in classes:
        alike[key(label)].append(label)

    labels = {}
    for line, text in _filled(sheet["corrected"]).items():
        place, candidates = f"Its row {line} has the correction {quoted(text)}", alike[key(text)]
        if not candidates:
            raise ValueError(f"{place}, which is none of the classes: {_listed(classes)}.")
        if len(candidates) > 1:
            exact = [label for label in candidates if _is_written_as(label, text)]
            if is_respelled or len(exact) != 1:
                raise ValueError(
                    f"{place}, which could be any of {_listed(candidates)}. Type it exactly so in a sheet "
                    "from -o NAME.xlsx, where labels keep their spelling."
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
    names = sorted(quoted(spell(label)) for label in labels)
    return ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)


def _check_given(sheet: pd.DataFrame, recorded: pd.Series, agrees: Any) -> None:
    for line in sheet.index[~agrees]:
        row, given, found = (spell(cells[line]) for cells in (sheet["row"], sheet["given"], recorded))
        _mismatch(line, f"says that row {row} was given {quoted(given)}, but the data has {quoted(found)}")


def _check_fingerprints(sheet: pd.DataFrame, expected: list[str]) -> None:
    """With few classes, the label alone would often match by chance after the rows have moved."""
    found = _filled(sheet["fingerprint"])
    for line in found.index[found != pd.Series(expected, sheet.index)[found.index]]:
        raise ValueError(
            f"Its row {line} was written for other cells than row {sheet['row'][line]} of the data now has. "
            "Use the file that was audited or, if that row was only edited, clear its fingerprint."
        )


def _one_for_each_row(corrections: pd.Series, rows: pd.Series) -> pd.Series:
    """Return the corrections by the data's rows, in place of the sheet's."""
    pairs = pd.DataFrame({"row": rows.loc[corrections.index], "target": corrections}).drop_duplicates()
    for line, row in pairs["row"][pairs["row"].duplicated()].items():
        raise ValueError(f"Its row {line} corrects row {row} again, to something else. Keep one of the two.")
    return pairs.set_index("row")["target"]


def _mismatch(line: int, finding: str) -> NoReturn:
    raise ValueError(f"Its row {line} {finding}. Use the file and the --target that were audited.")
