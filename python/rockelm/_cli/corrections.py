"""An audit's sheet, read back once someone has filled in its `corrected` column."""

import re
import warnings
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from .._audit import answers
from .._common.types import Array
from .cells import file_notation
from .formats import DAMAGED, format_of, is_page, read_bytes
from .header import locate
from .inputs import Training
from .reading import companion, read_table
from .sheet import fingerprints
from .writing import open_descriptor, say

_WRITTEN = {"row", "given", "suggested", "quality", "verdict", "fingerprint"}
_SIGNS = re.compile(rb"(?i)corrected|fingerprint|suggested")  # of an audit's sheet, however it was edited
_SHEET_OR_COMMENTS = re.compile(r"(?i)(worksheets/|comment).*xml$")  # among a workbook's parts


def checked_targets(data: Training, options: Namespace) -> Array | None:
    """Return each row's answer in any of the sheets, or None. All their rows must match, filled in or not."""
    if not options.corrections:
        return None
    checked = np.full(len(data.X), None)
    for path in options.corrections:
        sheet = read_table(companion(path, options), answers.COLUMNS)
        headers = locate(sheet.columns, answers.COLUMNS, path)
        sheet = sheet.rename(columns=dict(zip(headers, answers.COLUMNS, strict=True)))
        try:
            positions = answers.positions_in(sheet, data.X.index)
            recorded = data.y.to_numpy()[positions] if data.votes is None else None
            classes = None if options.task == "regression" else data.y.drop_duplicates().tolist()
            found = answers.read_answers(sheet, recorded, classes, file_notation(sheet, options))
            if "fingerprint" in sheet:
                _check_fingerprints(sheet, fingerprints(data, data.X.index[positions]))
            answers.add_answers(checked, found, pd.Series(positions, sheet.index))
        except ValueError as error:
            raise ValueError(f"Cannot apply {path} to {options.data}. {error}") from error
        if found.empty:
            warnings.warn(f"{path} has nothing in its column 'corrected'.", stacklevel=1)
    rows = np.flatnonzero(pd.notna(checked))
    report = f"{len(rows):,} rows were checked"
    if data.votes is None:
        report += f", and {np.sum(checked[rows] != data.y.to_numpy()[rows]):,} corrected"
    say(f"{report}.")
    return checked


def protect_corrections(data: Training, options: Namespace) -> None:
    """Refuse to write over a file that someone may have filled in."""
    path = options.output
    if not path or is_page(path) or not Path(path).is_file() or open_descriptor(path) is not None:
        return
    with suppress(*DAMAGED, OSError, BadZipFile):  # what is unreadable may hold some
        if not Path(path).stat().st_size or _holds_no_work(companion(path, options), data):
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
    sheet = read_table(reading, answers.COLUMNS)
    if not _SIGNS.search(" ".join(sheet.columns).encode()):
        return True
    ours = _WRITTEN | {name + ending for name in data.cells for ending in ("", "_kept")}
    return "corrected" in sheet and all(
        answers.filled(sheet[name]).empty for name in {*sheet} - (ours - {"corrected"})
    )


def _check_fingerprints(sheet: pd.DataFrame, expected: list[str]) -> None:
    """With few classes, the label alone would often match by chance after the rows have moved."""
    found = answers.filled(sheet["fingerprint"])
    for line in found.index[found != pd.Series(expected, sheet.index)[found.index]]:
        raise ValueError(
            f"Its row {line} was written for other cells than row {sheet['row'][line]} of the data now has. "
            "Use the file that was audited or, if that row was only edited, clear its fingerprint."
        )
