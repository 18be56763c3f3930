"""The sheet of a workbook that holds the table, with its cells as a spreadsheet shows them."""

import warnings
from argparse import Namespace
from collections.abc import Collection
from datetime import date, datetime, time
from typing import Any
from zipfile import ZipFile

import numpy as np
import openpyxl
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from .._common.types import Array
from .formats import NO_RESULT
from .header import TOP_ROWS, find_header

_DAY_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}  # of Excel's two date systems


def read_sheet(options: Namespace, names: Collection[str]) -> tuple[int, list[list[Any]]]:
    """Return the header's row, counted from 0, and the rows from there on."""
    try:
        with open(options.data, "rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if options.sheet not in (None, *book.sheet_names):
            raise ValueError(f"it has no sheet {options.sheet!r}, only {book.sheet_names}")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        titles = [options.sheet] if options.sheet else visible
        sheets = {title: book.get_sheet_by_name(title) for title in titles}
    except CalamineError as error:
        raise ValueError(f"it is damaged, encrypted or not a workbook ({error})") from error
    tops = {title: _cells(sheet, TOP_ROWS + (options.skip_rows or 0)) for title, sheet in sheets.items()}
    (title, first), *others = find_header(tops, names, options.skip_rows).items()
    cells = _cells(sheets[title])[first:]
    if others:
        warnings.warn(f"Reading the sheet {title!r}, not {others[0][0]!r}. See --sheet.", stacklevel=1)
    if options.data.lower().endswith((".xlsx", ".xlsm")):
        _mark_failures(cells, first, options.data, title)
    for column in cells[1:].T:  # Excel counts days, so 24:00 comes as its first date
        dates = [row for row, cell in enumerate(column) if isinstance(cell, datetime)]
        if all(column[row].year in _DAY_ZERO for row in dates) and time in map(type, column):
            column[dates] = [column[row] - _DAY_ZERO[column[row].year] for row in dates]
    return first, cells.tolist()


def _cells(sheet: Any, n_rows: int | None = None) -> Array:
    cells = np.array([list(map(_value, row)) for row in sheet.to_python(False, n_rows)] or [[]], dtype=object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        merged = cells[top : bottom + 1, left : right + 1]
        merged[:] = merged[:1, :1]
    return cells


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.strip()
    return datetime.combine(cell, time()) if type(cell) is date else cell


def _mark_failures(cells: Array, first: int, path: str, title: str) -> None:
    """calamine gives an error and a formula without a result as empty, so openpyxl looks at those cells."""
    with open(path, "rb") as file:
        # A program that cannot calculate asks the spreadsheet to, and may store 0 until then.
        is_stale = b'fullCalcOnLoad="1"' in ZipFile(file).read("xl/workbook.xml")
        unsure = (cells == "") | (is_stale & (cells == 0))
        for data_only in (False, True):  # the formulas, then their results
            if not unsure.any():
                break
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=data_only)[title]
            for row, found in enumerate(sheet.iter_rows(first + 1, first + len(cells), 1, cells.shape[1])):
                for column in np.flatnonzero(unsure[row]):
                    unsure[row, column] = (kind := found[column].data_type) == "f"
                    if kind == "e" or (data_only and kind == "n"):
                        cells[row, column] = found[column].value or NO_RESULT
