"""Refuses an output that would replace an input, or someone's corrections."""

import re
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from .._audit import answers
from .._common.atomic_file import check_writable
from .formats import DAMAGED, format_of, is_page, read_bytes
from .inputs import Training
from .reading import companion, read_table
from .writing import check_table_name, open_descriptor

_WRITTEN = {"row", "given", "suggested", "quality", "verdict", "fingerprint"}
_SIGNS = re.compile(rb"(?i)corrected|fingerprint|suggested")  # of an audit's sheet, however it was edited
_SHEET_OR_COMMENTS = re.compile(r"(?i)(worksheets/|comment).*xml$")  # among a workbook's parts


def check_output(options: Namespace) -> None:
    output = options.output
    if open_descriptor(output) is None:
        check_writable(output)
    given = vars(options)
    inputs = [
        given.get("data", ""),
        given.get("model", ""),
        *given.get("corrections", []),
        *given.get("votes", []),
    ]
    inputs = [path for path in inputs if Path(path).is_file()]
    if Path(output).is_file() and any(Path(output).samefile(path) for path in inputs):
        raise ValueError(f"The output would overwrite the input {output}. Choose another name.")
    if options.command not in ("demo", "fit", "export") and not (
        options.command == "audit" and is_page(output)
    ):
        check_table_name(output)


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
