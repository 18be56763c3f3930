"""Tables from files. Rows keep the numbers that a spreadsheet shows."""

import csv
import io
from argparse import Namespace
from collections.abc import Collection, Iterable, Iterator
from typing import Any
from zipfile import BadZipFile

import pandas as pd
from pandas.io.common import get_handle

from .._table.kinds.base import quoted
from .._table.kinds.spelling import spell
from .cells import replaced
from .formats import format_of, require_extra

_LAYOUT_HINT = "Check --sep, and use --skip-rows if the header is not the first line."
_LONGEST_CELL = 2**31 - 1  # the csv module's own limit is 128 KiB


def read_table(options: Namespace, text: Collection[str]) -> pd.DataFrame:
    """Return the rows that are not blank. Only an empty cell is missing, and `text` columns stay as typed."""
    kind = format_of(options.data)
    require_extra(kind)
    try:
        table = {"csv": _read_csv, "parquet": _read_parquet, "excel": _read_excel}[kind](options, text)
    except UnicodeError as error:
        raise ValueError(
            f"{options.data} is not {options.encoding} text ({error}). Give its --encoding, "
            "such as cp1252 or utf-16. Save a workbook as .xlsx or CSV first."
        ) from error
    except (ValueError, EOFError, LookupError, BadZipFile, csv.Error) as error:
        raise ValueError(f"Cannot read {options.data}: {str(error).strip().rstrip('.')}.") from error
    return table.dropna(how="all")


def require_columns(table: pd.DataFrame, names: Iterable[str], path: str) -> None:
    if missing := [name for name in names if name not in table]:
        found = ", ".join(map(quoted, table.columns[:12])) + ", ..." * (table.shape[1] > 12)
        hint = "" if format_of(path) == "parquet" else _LAYOUT_HINT
        raise ValueError(f"{path} has no column {missing[0]!r}. Its header has {found or 'nothing'}. {hint}")


def require_rows(table: pd.DataFrame, path: str) -> None:
    if table.empty:
        raise ValueError(f"{path} has no rows below its header.")


def _read_parquet(options: Namespace, _: Collection[str]) -> pd.DataFrame:
    table = pd.read_parquet(options.data)
    levels = [name for name in table.index.names if name is not None and name not in table]
    table = table.reset_index(levels) if levels else table
    return _numbered(table.set_axis(_names(table.columns), axis=1), first=1)


def _read_csv(options: Namespace, text: Collection[str]) -> pd.DataFrame:
    with get_handle(options.data, "rb", compression="infer", is_text=False) as file:
        content = file.handle.read()  # once, since it may be a pipe

    def lines() -> io.TextIOWrapper:
        stream = io.TextIOWrapper(io.BytesIO(content), options.encoding, newline="")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream

    # pandas fills short rows and renames repeated headers in silence, so the shape is checked apart.
    csv.field_size_limit(_LONGEST_CELL)
    names = _check_shape(csv.reader(lines(), delimiter=options.sep, skipinitialspace=True), options.skip_rows)
    table = pd.read_csv(
        lines(),
        sep=options.sep,
        decimal=options.decimal,
        skiprows=options.skip_rows,
        header=0,
        names=names,
        usecols=range(len(names)),
        dtype=dict.fromkeys(text, object),
        keep_default_na=False,
        na_values=[""],
        skipinitialspace=True,
        skip_blank_lines=False,
        index_col=False,
        low_memory=False,
    )
    return _numbered(_stripped(table), first=options.skip_rows + 2)


def _read_excel(options: Namespace, text: Collection[str]) -> pd.DataFrame:
    """Read the first sheet with openpyxl, since pandas would turn an error such as #REF! into NaN."""
    from openpyxl import load_workbook

    with open(options.data, "rb") as file:
        sheet = load_workbook(file, read_only=True, data_only=True).worksheets[0]
        sheet.reset_dimensions()  # some programs write wrong ones
        rows = list(sheet.iter_rows(values_only=True))
    cells = pd.DataFrame(rows, dtype=object)
    records = cells.map(spell).to_numpy().tolist()
    names = _check_shape(iter(records), options.skip_rows)
    table = cells[options.skip_rows + 1 :].set_axis(names, axis=1)
    as_typed = {name: table[name].map(spell) for name in names if name in text}
    return _numbered(_stripped(table.assign(**as_typed)).infer_objects(), first=options.skip_rows + 2)


def _check_shape(records: Iterator[list[str]], skip_rows: int) -> list[str]:
    """Return the names in the header, once every row is seen to fit them."""
    rows = enumerate(records, 1)
    header = next((cells for row, cells in rows if row > skip_rows), [])
    if not any(header):
        raise ValueError(f"row {skip_rows + 1} is empty, but should be the header. {_LAYOUT_HINT}")
    names = _names(header)
    named = max(position for position, name in enumerate(header, 1) if name)
    for row, cells in rows:
        if cells == header:
            raise ValueError(f"row {row} repeats the header. Delete it")
        is_short = len(cells) < named and any(map(str.strip, cells))
        if is_short or (len(cells) > len(header) and any(map(str.strip, cells[len(header) :]))):
            remedy = "Correct or delete it" if is_short else _LAYOUT_HINT
            raise ValueError(f"row {row} has {len(cells)} cells, but the header has {len(header)}. {remedy}")
    return names


def _names(header: Iterable[Any]) -> list[str]:
    positions: dict[str, int] = {}
    for position, cell in enumerate(header):
        name = str(cell).strip() or f"Unnamed: {position}"
        if positions.setdefault(name, position) != position:
            places = f"numbers {positions[name] + 1} and {position + 1}"
            raise ValueError(f"{quoted(name)} heads two columns, {places}. Rename one")
    return list(positions)


def _stripped(table: pd.DataFrame) -> pd.DataFrame:
    for name in [name for name, dtype in table.dtypes.items() if dtype.kind == "O"]:
        texts = (cell for cell in table[name].unique() if isinstance(cell, str))
        table[name] = replaced(table[name], {t: t.strip() or None for t in texts if t != t.strip() or not t})
    return table


def _numbered(table: pd.DataFrame, first: int) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(first, first + len(table), name="row"))
