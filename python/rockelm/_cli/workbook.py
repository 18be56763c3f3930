"""The sheets of a workbook, with their cells as a spreadsheet shows them."""

import re
from datetime import date, datetime, time
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from .formats import NO_RESULT

_DAY_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}  # of Excel's two date systems
_ERROR_TYPE = re.compile(rb""" t=["']e["'](?=[^<>]*>)""")
_FORMULA_CELL = re.compile(  # a tag may have a prefix, as in <x:c>
    rb"<(?:\w+:)?c\b(?P<attributes>[^>]*)>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)\s*"
    rb"(?P<stored><(?:\w+:)?v\b[^>]*(?:/>|>(?P<result>[^<]*)</[^>]*>)\s*)?</(?:\w+:)?c>"
)


def read_sheets(path: str, title: str | None) -> dict[str, list[list[Any]]]:
    """Return the rows of the sheet with that title, or else of each visible sheet."""
    try:
        book = CalamineWorkbook.from_filelike(_with_failures_as_text(path))
        if title not in (None, *book.sheet_names):
            raise ValueError(f"it has no sheet {title!r}, only {book.sheet_names}")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        names = [title] if title else visible
        return {name: _rows(book.get_sheet_by_name(name, load_merged_cells=True)) for name in names}
    except (BadZipFile, KeyError, CalamineError) as error:
        raise ValueError(f"it is damaged, encrypted or not a workbook ({error})") from error


def _with_failures_as_text(path: str) -> BytesIO:
    """Return a copy for calamine, which would give an error and a formula without a result as empty."""

    def marked(cell: re.Match[bytes]) -> bytes:
        is_empty_text = cell["stored"] and b'"str"' in cell["attributes"]
        if is_empty_text or cell["result"] not in (None, b"", placeholder):
            return cell[0]
        place = b"".join(re.findall(rb"\sr=.\w+.", cell["attributes"]))
        return b'<c%s t="str"><v>%s</v></c>' % (place, NO_RESULT.encode())

    with ZipFile(path) as book, ZipFile(copy := BytesIO(), "w") as parts:
        # A program that cannot calculate asks the spreadsheet to, and may store 0 until then.
        placeholder = b"0" if b'fullCalcOnLoad="1"' in book.read("xl/workbook.xml") else b""
        for name in book.namelist():
            parts.writestr(name, _FORMULA_CELL.sub(marked, _ERROR_TYPE.sub(b' t="str"', book.read(name))))
    return BytesIO(copy.getvalue())


def _rows(sheet: Any) -> list[list[Any]]:
    cells = np.array([list(map(_value, row)) for row in sheet.to_python(False)] or [[]], dtype=object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        merged = cells[top : bottom + 1, left : right + 1]
        merged[:] = merged[:1, :1]
    for column in cells.T:  # Excel counts days, so among times of day, 24:00 comes as its first date
        dates = np.flatnonzero([isinstance(cell, datetime) for cell in column])
        if all(day.year in _DAY_ZERO for day in column[dates]) and time in map(type, column):
            column[dates] = [day - _DAY_ZERO[day.year] for day in column[dates]]
    return cells.tolist()


def _value(cell: Any) -> Any:
    if isinstance(cell, str):
        return cell.strip()
    return datetime.combine(cell, time()) if type(cell) is date else cell
