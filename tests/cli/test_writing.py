"""The output is what its name says, and text stays text."""

import io
import os
import re
from argparse import Namespace
from pathlib import Path

import pandas as pd
import pytest

import rockelm
from cli.tables import AUDIT, FIT, PREDICT, WRONG_ROWS, csv, parsed, table
from rockelm._cli.writing import write_table


def test_formulas_are_written_as_text_and_signed_numbers_as_typed(run):
    run(FIT, csv(table(["=1+1", "-1"])))
    assert set(parsed(run(PREDICT))["prediction"]) == {"'=1+1", "-1"}


@pytest.mark.parametrize("label", ["a\r=1+1", "a;=1+1", "a\t@b", "\uff1d1+1", 'a,"=1'])
def test_no_separator_can_start_a_formula(run, label):
    rockelm.save(rockelm.SFRSTELM().fit(table()[["größe"]], table([label, "b"])["kind"]), "m")
    run(f"{PREDICT} -o out.csv", csv())
    found = pd.read_csv("out.csv")
    assert len(found) == 80
    written = max(found["prediction"], key=len)
    assert written != label == written.replace("'", "")
    assert not re.search('[\r\t;,]"*[=@]|[\n,]\uff1d', Path("out.csv").read_bytes().decode())


def test_kept_columns_follow_the_results_as_typed(run):
    data = csv(table().assign(id=[f"{k:04}" for k in range(2, 82)], row="NA"))
    usual = run(f"{AUDIT} --drop id row", data)
    found = pd.read_csv(io.StringIO(run(f"{AUDIT} --keep id row", data)), dtype=str, keep_default_na=False)
    assert found.iloc[:, :-2].to_csv(index=False, lineterminator="\n") == usual
    assert list(found["id"]) == [row.zfill(4) for row in found["row"]]
    assert set(found["row_kept"]) == {"NA"}
    run(f"{FIT} --keep id row")
    usual, found = parsed(run(PREDICT)), parsed(run(f"{PREDICT} --keep id length"))
    pd.testing.assert_frame_equal(found.iloc[:, :-2], usual)
    assert list(found["id"]) == list(found["row"])


def test_excel_in_and_out(run):
    openpyxl = pytest.importorskip("openpyxl")
    frame = table(["=1+1", "007"]).assign(id="#REF!")
    expected = parsed(run(f"{AUDIT} --keep id", csv(frame)))
    write_table(frame, Namespace(output="data.xlsx"))
    run("audit data.xlsx --target kind --keep id -o out.xlsx")
    header, *rows = openpyxl.load_workbook("out.xlsx").active.rows
    assert [cell.value for cell in header] == list(expected)
    assert [row[0].value for row in rows] == list(expected["row"])
    assert [row[1].value for row in rows] == list(expected["given"].str.lstrip("'"))
    assert {cell.data_type for row in rows for cell in (row[1], row[2], row[-1])} == {"s"}
    assert "=1+1" in {cell.value for row in rows for cell in row}


def test_the_output_is_what_its_suffix_says(run):
    run(FIT, csv())
    expected = parsed(run(PREDICT))
    for name in ("out.csv.gz", "out.csv.bz2", "out.tsv.xz", "out.tsv"):
        run(f"{PREDICT} -o {name}")
        found = pd.read_csv(
            name, sep="\t" if "tsv" in name else ",", dtype={"prediction": str}, na_filter=False
        )
        pd.testing.assert_frame_equal(found, expected)
    table().to_csv("data.csv.gz", index=False)
    pd.testing.assert_frame_equal(parsed(run("predict m data.csv.gz")), expected)


def test_standard_output_is_appended_to_and_never_replaced(run):
    Path("log").write_text("earlier\n")
    run(FIT, csv())
    saved = os.dup(1)
    try:
        with open("log", "a") as log:
            os.dup2(log.fileno(), 1)
            run(f"{PREDICT} -o /dev/stdout")
    finally:
        os.dup2(saved, 1)
        os.close(saved)
    assert Path("log").read_text() == "earlier\n" + run(PREDICT)


def test_parquet_in_and_out(run):
    pytest.importorskip("pyarrow")
    table(["=a", "b"]).to_parquet("data.parquet")
    run("audit data.parquet --target kind -o out.parquet")
    found = pd.read_parquet("out.parquet")
    assert sorted(found["row"] + 1) == WRONG_ROWS
    assert "=a" in {*found["given"], *found["suggested"]}


def test_an_output_that_cannot_be_written_is_refused_before_the_fit(run):
    Path("m").symlink_to("gone/m")
    assert "Cannot write m" in run(FIT, csv(), status=1)
    assert "Fitting" not in run.said
