"""Tables to files, in the format that the name promises. Text stays text in a spreadsheet."""

import csv
import os
import re
import sys
import warnings
from argparse import Namespace
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from .._common.atomic_file import replacing
from .._common.inert import inert_text, without_controls
from .formats import COMPRESSIONS, format_of, require_extra

_OTHER_FORMATS = (
    ".xls .xlsb .xlsm .ods .numbers .json .jsonl .ndjson .xml .html .htm .md .pdf .doc .docx .feather .arrow "
    ".orc .avro .h5 .hdf5 .pkl .pickle .npy .npz .db .sqlite .dta .sav .zip .zst .7z .tar .tgz"
)
_SHEET_ROWS = 2**20
_SHEET_CHARACTERS = 2**15 - 1  # in one cell
_EXACT_IN_A_SHEET = 10**15  # a spreadsheet keeps 15 digits

_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # a workbook writes a character as _x000D_


def say(message: str) -> None:
    print(message, file=sys.stderr)


def check_table_name(path: str) -> None:
    """Refuse, before any work is done, a name that promises what cannot be written."""
    require_extra(format_of(path))
    plain = _uncompressed(path)
    if plain.suffix.lower() in _OTHER_FORMATS.split() or format_of(plain.name) != format_of(path):
        raise ValueError(
            f"Cannot write {path}: the formats are .xlsx, .parquet, and .csv or .tsv, "
            "which may also end in .gz, .bz2 or .xz. An audit can also be .html."
        )


def open_descriptor(path: str) -> int | None:
    """Return the descriptor if the path names one of this process's open streams, as /dev/stdout does."""
    if match := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", path):
        return int(match[1])
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def destination(path: str) -> AbstractContextManager[BinaryIO]:
    """An open stream is written to where it stands, since the file behind it belongs to the caller."""
    if (descriptor := open_descriptor(path)) is None:
        return replacing(path)
    sys.stdout.flush()
    return open(descriptor, "wb", closefd=False)


def write_table(table: pd.DataFrame, options: Namespace) -> None:
    """Write to the output file, or to standard output. CSV has the dialect that the options name."""
    if not options.output:
        sys.stdout.writelines(_as_csv(table, options.sep or ",", options.decimal).splitlines(keepends=True))
        return
    with destination(options.output) as file:
        if (kind := format_of(options.output)) == "parquet":
            file.write(table.to_parquet(index=False))
        elif kind == "excel":
            _write_excel(table, file)
        else:
            text = _as_csv(table, separator_for(options.output, options), options.decimal)
            compression = COMPRESSIONS.get(Path(options.output).suffix.lower())
            file.write((compression.compress if compression else bytes)(text.encode(options.encoding)))


def separator_for(path: str, options: Namespace) -> str:
    return "\t" if _uncompressed(path).suffix.lower() == ".tsv" else options.sep or ","


def _uncompressed(path: str) -> Path:
    return Path(Path(path).stem if Path(path).suffix.lower() in COMPRESSIONS else path)


def _as_csv(table: pd.DataFrame, separator: str, decimal: str | None) -> str:
    texts = [name for name, dtype in table.dtypes.items() if dtype.kind in "OU"]
    # Series.map would turn long integers beside a missing value into floats.
    inert = {name: pd.Series(map(_as_text, table[name]), table.index, object) for name in texts}
    table = pd.DataFrame(dict(table.items()) | inert).rename(columns=_as_text)
    dialect = {"sep": separator, "decimal": decimal or ".", "lineterminator": "\n", "index": False}
    text: str = table.to_csv(**dialect)
    # Before Python 3.13, the csv module leaves a lone carriage return unquoted.
    return table.to_csv(quoting=csv.QUOTE_ALL, **dialect) if "\r" in text else text


def _as_text(cell: object) -> object:
    return inert_text(cell) if isinstance(cell, str) else cell


def _write_excel(table: pd.DataFrame, file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(table) >= _SHEET_ROWS:
        raise ValueError(f"{len(table):,} rows do not fit in a sheet. Write .csv or .parquet instead.")
    for name, column in table.items():
        if n_cut := sum(isinstance(value, str) and len(value) > _SHEET_CHARACTERS for value in column):
            warnings.warn(
                f"Column {name!r} has {n_cut:,} texts that are cut at Excel's limit of {_SHEET_CHARACTERS:,} "
                "characters. To keep them whole, write .csv or .parquet.",
                stacklevel=1,
            )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("rockelm")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        is_long = isinstance(value, int) and abs(value) >= _EXACT_IN_A_SHEET
        if not (isinstance(value, str) or is_long or (isinstance(value, datetime) and value.tzinfo)):
            return value
        text = WriteOnlyCell(sheet, _ESCAPE.sub("_x005F_", without_controls(str(value))))
        text.data_type, text.quotePrefix = "s", True  # no formula, even after someone edits the cell
        if value == "":
            text.number_format = "@"  # what is typed into it stays text
        return text

    for row in [table.columns, *table.astype(object).where(table.notna(), None).to_numpy().tolist()]:
        sheet.append([cell(value) for value in row])
    workbook.save(file)
