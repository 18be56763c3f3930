"""Tables from files. Rows keep the numbers that a spreadsheet shows."""

import csv
import io
import lzma
import warnings
from argparse import Namespace
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from .._common.containers import within_calendar
from .formats import format_of, read_bytes, require_extra
from .header import LAYOUT_HINT, find_header, header_names

SEPARATORS = ",;\t|"
_LONGEST_CELL = 2**31 - 1  # the csv module's own limit is 128 KiB
_BATCH = 10_000  # rows that are held as Python lists at a time


def read_table(options: Namespace, names: Collection[str]) -> pd.DataFrame:
    """Return the rows that are not blank, below the header that holds `names`. A CSV file gives only text."""
    kind = format_of(options.data)
    require_extra(kind)
    try:
        table = {"csv": _read_csv, "parquet": _read_parquet, "excel": _read_excel}[kind](options, names)
    except UnicodeError as error:
        raise ValueError(
            f"{options.data} is not {options.encoding} text ({error}). Give its --encoding, "
            "such as cp1252 or utf-16. A workbook's name must end in .xlsx, .xls or .ods."
        ) from error
    except (ValueError, EOFError, LookupError, BadZipFile, lzma.LZMAError, csv.Error) as error:
        raise ValueError(f"Cannot read {options.data}: {str(error).strip().rstrip('.')}.") from error
    return table.dropna(how="all")


def _read_parquet(options: Namespace, _: Collection[str]) -> pd.DataFrame:
    from pyarrow.parquet import read_table

    # As floats, long integers would lose digits. In nanoseconds, the year 9999 would overflow.
    table = read_table(options.data, coerce_int96_timestamp_unit="us").to_pandas(integer_object_nulls=True)
    levels = [name for name in table.index.names if name is not None and name not in table]
    table = table.reset_index(levels) if levels else table
    table = table.drop(columns=["__null_dask_index__", "__index_level_0__"], errors="ignore")
    return _numbered(within_calendar(table.set_axis(header_names(table.columns), axis=1)), first=1)


def _read_excel(options: Namespace, names: Collection[str]) -> pd.DataFrame:
    from .workbook import read_sheet

    first, rows = read_sheet(options, names)
    return _table(iter(rows), first, object)


def _read_csv(options: Namespace, names: Collection[str]) -> pd.DataFrame:
    content = read_bytes(options.data)  # once, since it may be a pipe
    csv.field_size_limit(_LONGEST_CELL)

    def rows(separator: str) -> Iterator[list[str]]:
        stream = io.TextIOWrapper(io.BytesIO(content), options.encoding, newline="")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        records = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        return (list(map(str.strip, cells)) for cells in records)

    # The separator is the one that sets the names apart. csv.Sniffer fails on a title and on a single column.
    tables = {separator: rows(separator) for separator in options.sep or SEPARATORS}
    separator, first = next(iter(find_header(tables, names, options.skip_rows).items()))
    table = _table(islice(rows(separator), first, None), first, str, separator)
    table.attrs["sep"] = separator
    return table


def _table(rows: Iterator[list[Any]], first: int, dtype: type, separator: str = "") -> pd.DataFrame:
    if not any(header := next(rows, [])):
        raise ValueError(f"row {first + 1} is empty, but should be the header. {LAYOUT_HINT}")
    names, checked = pd.Index(header_names(header)), _fitted_rows(rows, header, first + 2, separator)
    parts = []
    while batch := list(islice(checked, _BATCH)):
        cells = np.array(batch, object)
        is_used = (np.array(header, object) != "") | (cells != "").any(axis=0)  # a sheet has 16,384 columns
        parts.append(pd.DataFrame(cells[:, is_used], columns=names[is_used], dtype=dtype))
    table = pd.concat(parts or [pd.DataFrame(columns=names)])
    return _numbered(table.mask(table == ""), first + 2)


def _fitted_rows(rows: Iterator[list[Any]], header: list[Any], first: int, sep: str) -> Iterator[list[Any]]:
    """Yield each row with the header's width, if that takes or adds only empty cells under no name."""
    width, named = len(header), max(position for position, name in enumerate(header, 1) if name != "")
    for row, cells in enumerate(rows, first):
        if cells == header:
            raise ValueError(f"row {row} repeats the header. Delete it")
        if (len(cells) < named and any(cells)) or any(cells[width:]):
            remedy = f"Correct or delete it, or look for a stray quote. {LAYOUT_HINT}"
            raise ValueError(f"row {row} has {len(cells)} cells, but the header has {width}. {remedy}")
        has_break = sep and "\n" in "".join(cells)
        if has_break and any(cell.count(sep) == cell.count("\n") * (width - 1) > 0 for cell in cells):
            warnings.warn(f"A cell in row {row} seems to hold rows. Look for a stray quote.", stacklevel=1)
        yield cells[:width] + [""] * (width - len(cells))


def _numbered(table: pd.DataFrame, first: int) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(first, first + len(table), name="row"))
