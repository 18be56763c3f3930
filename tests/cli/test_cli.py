import io
import os
import re
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rockelm
from rockelm._cli import _parser, main
from rockelm._cli.inputs import training_input
from rockelm._cli.writing import write_table
from samples import blobs

WRONG_ROWS = [4, 40]  # as a spreadsheet numbers them


def table(labels=("007", "NA")):
    X, y = blobs(80, columns=2, gap=6)
    y[np.subtract(WRONG_ROWS, 2)] ^= 1
    frame = pd.DataFrame(X.round(3), columns=["length", "größe"])
    frame.loc[::9, "length"] = np.nan
    return frame.assign(site=np.array(["north", "south"])[np.arange(80) % 2], kind=np.array(labels)[y])


def csv(frame=None, **options):
    return (table() if frame is None else frame).to_csv(index=False, **options)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds `data` as data.csv. Return its output, or else its error."""
    monkeypatch.chdir(tmp_path)

    def run(command, data=None, status=0):
        if data is not None:
            (tmp_path / "data.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        found = main(command.split())
        output, errors = capsys.readouterr()
        assert found == status, errors
        assert "Traceback" not in errors
        return errors.splitlines()[-1] if status else output

    return run


def parsed(text, **options):
    labels = dict.fromkeys(["given", "suggested", "prediction"], str)
    return pd.read_csv(io.StringIO(text), dtype=labels, keep_default_na=False, **options)


AUDIT, FIT, PREDICT = "audit data.csv --target kind", "fit data.csv --target kind -o m", "predict m data.csv"


def test_audit_lists_spreadsheet_rows_and_labels_as_typed(run):
    found = parsed(run(AUDIT, csv()))
    assert sorted(found["row"]) == WRONG_ROWS
    assert list(found["given"]) == list(table()["kind"][found["row"] - 2])
    assert set(found["given"]) | set(found["suggested"]) == {"007", "NA"}


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        (csv().encode("utf-8-sig"), ""),
        (csv(lineterminator="\r\n"), ""),
        (csv(na_rep="?"), ""),
        (csv(na_rep="NA"), ""),
        (csv(quoting=1), ""),
        (csv().replace("north", "no rth").replace("no rth", "no\xa0rth", 9), ""),
        (csv(na_rep="?").replace(",", ", "), ""),
        (csv().replace("\n", ",\n"), ""),
        (csv() + "\n,,,\n\n", ""),
        (table().to_csv(), ""),
        (csv().encode("cp1252"), "--encoding cp1252"),
        (csv().encode("utf-16"), "--encoding utf-16"),
    ],
    ids=range(12),
)
def test_ordinary_ways_of_saving_give_the_clean_result(run, data, flags):
    assert run(f"{AUDIT} {flags}", data) == run(AUDIT, csv())


def test_other_dialects_are_read_and_written(run):
    clean = parsed(run(AUDIT, csv()))
    german = run(f"{AUDIT} --sep ; --decimal ,", csv(sep=";", decimal=","))
    pd.testing.assert_frame_equal(parsed(german, sep=";", decimal=","), clean)
    pd.testing.assert_frame_equal(parsed(run(rf"{AUDIT} --sep \t", csv(sep="\t")), sep="\t"), clean)


def test_row_numbers_count_titles_and_blank_rows(run):
    lines = csv().splitlines(keepends=True)
    data = "".join(["Survey\n", *lines[:10], "\n", ",,,\n", *lines[10:]])
    assert sorted(parsed(run(f"{AUDIT} --skip-rows 1", data))["row"]) == [5, 43]


def with_cell(row, column, value):
    frame = table().astype(object)
    frame.loc[row - 2, column] = value
    return csv(frame)


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (csv(sep=";"), "", "--sep"),
        ("Survey of 2020\n" + csv(), "", "--skip-rows"),
        (csv(sep=";", decimal=","), "--sep ;", "--decimal"),
        (csv(), "--decimal ,", "--decimal"),
        (with_cell(7, "length", "1,524"), "", "row 7 holds the text '1,524'. Set --thousands"),
        (with_cell(7, "length", "1,5"), "--thousands ,", "row 7 holds the text '1,5'"),
        (with_cell(7, "length", "$5"), "", "currency"),
        (csv() + "1,2\n", "", "row 82 has 2 cells"),
        (csv() + csv(), "", "row 82 repeats the header"),
        (csv().replace("site", "length"), "", "'length' heads two columns, numbers 1 and 3"),
        (csv(), "-o out.json", "the formats are"),
        (csv(), "-o out.xlsx.gz", "the formats are"),
        (csv(), "--keep kind", "is the target"),
        (with_cell(7, "length", "inf"), "", "'length' contains infinity"),
        (with_cell(9, "kind", ""), "", "no label in 1 rows, first in row 9"),
        (with_cell(9, "kind", "?"), "", "first in row 9"),
        (csv() + "1,2,north,NA,5\n", "", "row 82 has 5 cells"),
        (csv().encode("cp1252"), "", "--encoding"),
        (csv().replace("site", "kind"), "", "heads two columns"),
        (csv(table().assign(kind=range(80))), "", "too many for classes"),
        (csv(table().assign(kind="a")), "", "one class"),
        (csv(table()[:0]), "", "no rows"),
        ("", "", "Cannot read data.csv"),
        (csv(), "--drop weight", "no column 'weight'"),
        (csv(), "-o data.csv", "overwrite"),
        (csv(), "-o nowhere/out.csv", "folder does not exist"),
        (None, "", "data.csv"),
    ],
    ids=range(27),
)
def test_a_bad_file_gets_one_line_that_names_the_cause(run, data, flags, cause):
    message = run(f"{AUDIT} {flags}", data, status=1)
    assert message.startswith("rockelm: error: ")
    assert cause in message


def test_predict_matches_python_whatever_the_order_of_columns(run):
    run(FIT, csv())
    model, X = rockelm.load("m"), table().drop(columns="kind")
    found = parsed(run(PREDICT, csv(table().assign(note="new").iloc[:, ::-1])))
    assert list(found["prediction"]) == list(model.predict(X))
    np.testing.assert_allclose(found[["p_007", "p_NA"]], model.predict_proba(X), atol=1e-4)
    assert "no column 'site'" in run(PREDICT, csv(X.drop(columns="site")), status=1)
    assert "row 7" in run(PREDICT, with_cell(7, "length", "1,5"), status=1)
    assert "not a rockelm model" in run("predict data.csv data.csv", status=1)


def test_levels_that_look_like_numbers_stay_levels_at_prediction(run):
    frame = pd.DataFrame({"code": ["01", "1", "x", "y", "z"] * 20, "kind": list("abccc") * 20})
    run(f"{FIT} --categorical code", csv(frame))
    assert list(parsed(run(PREDICT, "code\n01\n1\n"))["prediction"]) == ["a", "b"]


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


def read_back(data, flags=""):
    """Return the X that a fit would be given."""
    Path("data.csv").write_text(data, "utf-8")
    return training_input(_parser().parse_args(f"{AUDIT} {flags}".split()))[0]


@pytest.mark.usefixtures("run")
def test_thousands_and_decimal_marks_touch_only_numbers():
    data = "pay;day;level;kind\n1.524,5;01.02.2020;<0,5;a\n12;13.02.2020;2,5;b\n"
    data += "1.000.000;NA;NA;b\nNA;NA;1.200;a\n"
    X = read_back(data, "--sep ; --decimal , --thousands .")
    np.testing.assert_array_equal(X["pay"], [1524.5, 12, 1e6, np.nan])
    assert X["day"].fillna("").tolist() == ["01.02.2020", "13.02.2020", "", ""]
    assert X["level"].fillna("").tolist() == ["<0.5", "2.5", "", "1200"]


@pytest.mark.usefixtures("run")
def test_a_word_for_a_gap_is_a_level_beside_empty_cells():
    X = read_back("pain,town,kind\nNone,NA,a\n,Oslo,b\nMild,Lima,a\nMild,Lima,b\n")
    assert X["pain"].fillna("").tolist() == ["None", "", "Mild", "Mild"]
    assert X["town"].fillna("").tolist() == ["", "Oslo", "Lima", "Lima"]


def test_a_level_that_the_model_knows_is_never_a_gap(run):
    X, y = pd.DataFrame({"pain": ["None", None, "Mild"] * 20}), ["a", "b", "c"] * 20
    rockelm.save(rockelm.RobustELMClassifier(random_state=0).fit(X, y), "m")
    assert list(parsed(run(PREDICT, "n,pain\n1,None\n2,\n3,NA\n4,Mild\n"))["prediction"]) == list("abbc")


@pytest.mark.parametrize(
    ("data", "finding"),
    [
        (csv() + "1,2,Total,NA\n", "total seems to stand in row 82"),
        (
            csv() + f"{table()['length'].sum()},{table()['größe'].sum()},,NA\n",
            "total seems to stand in row 82",
        ),
        (with_cell(9, "kind", "#DIV/0!"), "#DIV/0! in row 9"),
        (with_cell(9, "kind", "08"), "'08' in row 9"),
    ],
    ids=range(4),
)
@pytest.mark.usefixtures("run")
def test_totals_and_stray_labels_are_reported_with_their_row(data, finding):
    with pytest.warns(UserWarning, match=finding):
        read_back(data)


def test_unlabelled_rows_can_be_skipped(run):
    assert sorted(parsed(run(f"{AUDIT} --skip-unlabelled", with_cell(9, "kind", "")))["row"]) == WRONG_ROWS
    with pytest.warns(UserWarning, match="Skipped 1 "):
        assert 9 not in read_back(with_cell(9, "kind", "#REF!"), "--skip-unlabelled").index


def test_kept_columns_follow_the_results_as_typed(run):
    data, usual = csv(table().assign(id=[f"{k:04}" for k in range(2, 82)], row="NA")), run(AUDIT, csv())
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


def test_a_parquet_index_is_a_column(run):
    pytest.importorskip("pyarrow")
    run(FIT, csv())
    table().set_index(["site", "größe"]).to_parquet("data.parquet")
    assert parsed(run("predict m data.parquet")).iloc[:, 1:].equals(parsed(run(PREDICT)).iloc[:, 1:])


def test_parquet_in_and_out(run):
    pytest.importorskip("pyarrow")
    table(["=a", "b"]).to_parquet("data.parquet")
    run("audit data.parquet --target kind -o out.parquet")
    found = pd.read_parquet("out.parquet")
    assert sorted(found["row"] + 1) == WRONG_ROWS
    assert "=a" in {*found["given"], *found["suggested"]}


def test_compare_runs_every_peer_on_a_mixed_table(run):
    assert "Mean ranks" in run("compare data.csv --target kind --cv 2 --levels 0.1 -o out.csv", csv())
    results = pd.read_csv("out.csv")
    assert results["model"].nunique() == 4
    assert results["error"].isna().all()
    assert results["accuracy"].min() > 0.45


def test_the_demo_runs_as_a_program():
    output = subprocess.run(
        [sys.executable, "-m", "rockelm", "demo"], capture_output=True, text=True, check=True
    )
    accuracies = [float(line.split()[-3]) for line in output.stdout.splitlines() if "RobustELM" in line]
    assert len(accuracies) == 4
    assert min(accuracies) > 0.9


def test_show_versions_names_the_numerical_stack(capsys):
    rockelm.show_versions()
    lines = dict(line.strip().split(": ", 1) for line in capsys.readouterr().out.splitlines())
    assert lines["numpy"] == np.__version__
    assert {"Eigen", "BLAS", "instruction set"} <= lines.keys()
