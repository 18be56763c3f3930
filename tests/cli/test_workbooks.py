"""A workbook is read as a spreadsheet shows it."""

import datetime as dt
import re
import warnings
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from cli.tables import AUDIT, FIT, csv, table
from rockelm._cli.arguments import parse
from rockelm._cli.formats import NO_RESULT
from rockelm._cli.inputs import training_input
from rockelm._table.reader import fit_reader

openpyxl, _ = pytest.importorskip("openpyxl"), pytest.importorskip("python_calamine")
read_sheets = import_module("rockelm._cli.workbook").read_sheets
pytestmark = [pytest.mark.usefixtures("run"), pytest.mark.filterwarnings("error::UserWarning")]


@contextmanager
def edited(frame=None, **options):
    (table() if frame is None else frame).to_excel("data.xlsx", index=False, engine="openpyxl", **options)
    book = openpyxl.load_workbook("data.xlsx")
    yield book.active
    book.save("data.xlsx")


def read(name="data.xlsx", flags=""):
    data = training_input(parse(f"audit {name} --target kind {flags}".split()))
    return data.X.join(data.y)


def assert_reads_as(expected, name="data.xlsx"):
    pd.testing.assert_frame_equal(read(name).reset_index(drop=True), expected, check_dtype=False)


@pytest.mark.parametrize(
    "rows",
    [
        [],
        [["Customer export"]],
        [["Target", "kind"]],
        [["kind", "count"], ["007", 40], ["NA", 40]],
        [["column", "meaning", "unit"], *([name, "text", "cm"] for name in table())],
    ],
    ids=["empty", "cover", "notes", "summary", "dictionary"],
)
def test_the_sheet_is_the_one_with_the_table(rows):
    with edited(startrow=2, startcol=1) as sheet:
        sheet["A1"] = "Survey"
        sheet.merge_cells("A1:E1")
        front = sheet.parent.create_sheet("Front", 0)
        for row in rows:
            front.append(row)
    assert_reads_as(table())
    assert read().index[0] == 4


def test_a_hidden_sheet_is_read_only_on_request(run):
    with edited() as sheet:
        old = sheet.parent.copy_worksheet(sheet)
        old.title, old.sheet_state = "Old", "hidden"
        old.delete_rows(50, 40)
        sheet.parent.move_sheet(old, -1)
        sheet.parent.active = 1
    assert (len(read()), len(read(flags="--sheet Old"))) == (80, 48)
    assert "no sheet 'New'" in run("audit data.xlsx --target kind --sheet New", status=1)


def test_of_two_tables_the_first_is_read_with_a_warning():
    with edited() as sheet:
        sheet.parent.copy_worksheet(sheet).title = "Longer"
        sheet.delete_rows(32, 50)
    with pytest.warns(UserWarning, match="not 'Longer'.*--sheet"):
        assert len(read()) == 30


def test_merged_cells_all_hold_the_value():
    frame = table().sort_values("site", ignore_index=True)
    with edited(frame) as sheet:
        sheet.merge_cells("C2:C41")
        sheet.merge_cells("C42:C81")
    assert_reads_as(frame)


def test_formatting_blank_rows_and_escapes_change_nothing():
    with edited() as sheet:
        sheet["D5"] = sheet["D5"].value + "_x000D_\n"
        sheet.insert_rows(20)
        sheet["XFD1048576"].font = openpyxl.styles.Font(bold=True)
    assert_reads_as(table())


def test_an_open_document_is_refused(run):
    pytest.importorskip("odf")
    table().to_excel("data.ods", index=False)
    assert "Save a workbook as .xlsx" in run("audit data.ods --target kind", status=1)


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_without_results_are_refused_where_they_matter(run, engine):
    pytest.importorskip(engine)
    run(FIT, csv())
    table().assign(length="=B2*2").to_excel("data.xlsx", index=False, engine=engine)
    for command in ("predict m data.xlsx", "audit data.xlsx --target kind"):
        assert "'length' has formulas without results in 80 rows, first in row 2" in run(command, status=1)
    assert list(read(flags="--drop length")) == ["größe", "site", "kind"]


def test_a_last_row_of_nothing_but_formulas_or_errors_is_not_lost(run):
    run(FIT, csv())
    for cell, cause in [
        ("=A2", "formulas without results in row 82"),
        ("#REF!", "'#REF!' in row 82"),
    ]:
        with edited() as sheet:
            sheet.append([cell] * 4)
        assert cause in run("predict m data.xlsx", status=1)


@pytest.mark.parametrize("prefix", ["", "x:"])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('<c r="A2"><f>1+1</f></c>', NO_RESULT),
        ('<c t="str" s="0" r="A2"><f t="shared" si="0"/></c>', NO_RESULT),
        ('<c r="A2">\n <f>1+1</f>\n <v />\n</c>', NO_RESULT),
        ('<c r="A2"><f t="shared" si="0"/><v>2</v></c>', 2),
        ('<c r="A2" t="str"><f>""</f><v></v></c>', ""),
        ('<c r="A2" t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
        ('<c r="A2" t="inlineStr"><is><t>if t="e"</t></is></c>', 'if t="e"'),
    ],
)
def test_cells_as_other_programs_write_them(cell, expected, prefix):
    rows = f'<row r="2">{cell}<c r="B2"><v>7</v></c></row>'
    xml = f'<worksheet xmlns="main" xmlns:x="main"><sheetData>{rows}</sheetData></worksheet>'
    openpyxl.Workbook().save("empty.xlsx")
    with ZipFile("empty.xlsx") as empty, ZipFile("data.xlsx", "w") as book:
        for name in empty.namelist():
            book.writestr(
                name, re.sub("(</?)", rf"\1{prefix}", xml) if "sheet1" in name else empty.read(name)
            )
    assert read_sheets("data.xlsx", None)["Sheet"][1] == [expected, 7]


def test_a_formula_gives_its_stored_result():
    with pytest.importorskip("xlsxwriter").Workbook("data.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "kind"])
        for row, result in enumerate([1.5, " ", "#DIV/0!", 2], 1):
            sheet.write_formula(row, 0, "=1/C1", None, result)
            sheet.write(row, 1, "ab"[row % 2])
    assert read()["x"].fillna("").tolist() == [1.5, "", "#DIV/0!", 2]


def test_an_error_is_no_missing_value(run):
    run(FIT, csv())
    with edited() as sheet:
        sheet["A7"] = "#REF!"
    assert "'#REF!' in row 7" in run("predict m data.xlsx", status=1)


def test_the_end_of_the_day_and_the_date_zero():
    days = pd.date_range("2024-01-01", periods=80)
    with edited(table()[["kind"]].assign(day=days, until=0)) as sheet:
        sheet["B5"] = dt.time()
        for row in range(80):
            sheet.cell(row + 2, 3, (row % 24 + 1) / 24).number_format = "h:mm"
    X = read().drop(columns="kind")
    with pytest.warns(UserWarning, match="'day'.*in row 5, which is not a date. It is read as missing"):
        numbers = fit_reader(X)(X).numbers
    np.testing.assert_array_equal(numbers[2:5, 0], [2, np.nan, 4])
    np.testing.assert_allclose(numbers[:, -1] * 24, np.arange(80) % 24 + 1)


def test_a_file_that_is_no_workbook_is_refused(run):
    Path("data.xlsx").write_text(csv())
    assert "not a workbook" in run("audit data.xlsx --target kind", status=1)


def test_text_that_is_cut_is_reported(run):
    run(f"{FIT} --drop body", csv(table().assign(body="x" * 40_000)))
    warnings.simplefilter("always")
    run("predict m data.csv --keep body -o out.xlsx")
    assert "'body' has 80 texts that are cut" in run.said


@pytest.mark.parametrize(
    "work",
    [
        lambda sheet: sheet.cell(2, 6, "NA"),
        lambda sheet: sheet.cell(2, 12, "checked"),
        lambda sheet: (sheet.cell(2, 6, "NA"), sheet.insert_rows(1), sheet.cell(1, 1, "Review")),
        lambda sheet: sheet.cell(1, 6, "right label"),
        lambda sheet: sheet.parent.create_sheet("Pivot", 0),
        lambda sheet: setattr(sheet["B2"], "comment", openpyxl.comments.Comment("NA", "Kim")),
    ],
    ids=["correction", "note", "title", "renamed", "sheet", "comment"],
)
def test_an_audit_replaces_only_an_untouched_sheet(run, work):
    run(f"{AUDIT} -o sheet.xlsx", csv())
    run(f"{AUDIT} -o sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    work(book.active)
    book.save("sheet.xlsx")
    before = Path("sheet.xlsx").read_bytes()
    assert "may hold corrections" in run(f"{AUDIT} -o sheet.xlsx", status=1)
    assert "Fitting" not in run.said
    assert Path("sheet.xlsx").read_bytes() == before
