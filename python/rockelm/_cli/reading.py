"""Tables from files. Rows keep the numbers that a spreadsheet shows."""

import csv
import io
import warnings
from argparse import Namespace
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._common.containers import within_calendar
from .formats import DAMAGED, format_of, read_bytes, require_extra
from .header import LAYOUT_HINT, Candidate, find_header, header_names, likeliest
from .writing import separator_for

SEPARATORS = ",;\t|"
_LONGEST_CELL = 2**31 - 1  # the csv module's own limit is 128 KiB
_BATCH = 10_000  # rows that are held as Python lists at a time


def read_table(options: Namespace, names: Collection[str]) -> pd.DataFrame:
    """Return the rows that are not blank, below the header that holds `names`. A CSV file gives only text."""
    require_extra(kind := format_of(options.data))
    try:
        table = {"csv": _read_csv, "parquet": _read_parquet, "excel": _read_excel}[kind](options, names)
    except UnicodeError as error:
        remedy = "Give its --encoding, such as cp1252 or utf-16. Save a workbook as .xlsx. Unzip a .zip."
        raise ValueError(f"{options.data} is not {options.encoding} text ({error}). {remedy}") from error
    except (*DAMAGED, LookupError, csv.Error) as error:
        raise ValueError(f"Cannot read {options.data}: {str(error).strip().rstrip('.')}.") from error
    return table.rename_axis("row").dropna(how="all")


def companion(path: str, options: Namespace) -> Namespace:
    """Return the options for a file of answers or votes, whose layout need not be the data's."""
    separator = None if (given := separator_for(path, options)) in SEPARATORS else given
    is_marked = Path(path).is_file() and read_bytes(path).startswith(BOM_UTF8)  # as a review's page saves it
    own = {"data": path, "sep": separator, "encoding": "utf-8" if is_marked else options.encoding}
    return Namespace(**vars(options) | own | {"skip_rows": None, "sheet": None})


def _read_parquet(options: Namespace, _: Collection[str]) -> pd.DataFrame:
    from pyarrow.parquet import read_table

    # As floats, long integers would lose digits. In nanoseconds, the year 9999 would overflow.
    table = read_table(options.data, coerce_int96_timestamp_unit="us").to_pandas(integer_object_nulls=True)
    table = table.reset_index([name for name in table.index.names if name not in (None, *table)])
    table = table.drop(columns=["__null_dask_index__", "__index_level_0__"], errors="ignore")
    table.index, table.columns = range(1, len(table) + 1), header_names(table.columns)
    return within_calendar(table)


def _read_excel(options: Namespace, names: Collection[str]) -> pd.DataFrame:
    from .workbook import read_sheets

    sheets = read_sheets(options.data, options.sheet)
    found = {title: find_header(rows, names, options.skip_rows) for title, rows in sheets.items()}
    title, *others = likeliest(found)
    if others:
        warnings.warn(f"Reading the sheet {title!r}, not {others[0]!r}. See --sheet.", stacklevel=1)
    return _table(found[title])


def _read_csv(options: Namespace, names: Collection[str]) -> pd.DataFrame:
    # It is read once, since it may be a pipe. As bytes, it takes a quarter of the memory of a StringIO.
    content = read_bytes(options.data).decode(options.encoding).removeprefix("\ufeff").encode()
    csv.field_size_limit(_LONGEST_CELL)

    def rows(separator: str) -> Iterator[list[str]]:
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            yield list(map(str.strip, cells))

    # The separator is the one that sets the names apart. csv.Sniffer fails on a short row and on one column.
    found = {each: find_header(rows(each), names, options.skip_rows) for each in options.sep or SEPARATORS}
    separator = likeliest(found)[0]
    return _table(found[separator], separator)


def _table(found: Candidate, sep: str = "") -> pd.DataFrame:
    if not any(header := next(found.rows)):
        raise ValueError(f"row {found.first} is empty, but should be the header. {LAYOUT_HINT}")
    names, rows = pd.Index(header_names(header)), _fitted_rows(found, header, sep)
    parts = []
    while batch := list(islice(rows, _BATCH)):
        cells = np.array(batch, object)
        cells[is_empty := cells == ""] = np.nan
        is_used = (np.array(header, object) != "") | ~is_empty.all(axis=0)  # a sheet has 16,384 columns
        parts.append(pd.DataFrame(cells[:, is_used], columns=names[is_used], dtype=str if sep else object))
    table = pd.concat(parts or [pd.DataFrame(columns=names)], ignore_index=True)
    table.attrs["sep"] = sep
    return table.set_axis(table.index + found.first + 1)


def _fitted_rows(found: Candidate, header: list[Any], sep: str) -> Iterator[list[Any]]:
    """Yield each row with the header's width, if that takes or adds only empty cells under no name."""
    width, named = len(header), max(position for position, name in enumerate(header, 1) if name != "")
    for row, cells in enumerate(found.rows, found.first + 1):
        if cells == header and width > 1:
            raise ValueError(f"row {row} repeats the header. Delete it")
        if (len(cells) < named and any(cells)) or any(cells[width:]):
            remedy = f"Correct or delete it, or look for a stray quote. {LAYOUT_HINT}"
            raise ValueError(f"row {row} has {len(cells)} cells, but the header has {width}. {remedy}")
        has_break = sep and "\n" in "".join(cells)
        if has_break and any(cell.count(sep) == cell.count("\n") * (width - 1) > 0 for cell in cells):
            warnings.warn(f"A cell in row {row} seems to hold rows. Look for a stray quote.", stacklevel=1)
        yield cells if len(cells) == width else (cells + [""] * width)[:width]
