import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rockelm
from rockelm._cli import main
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
        (csv(na_rep="?").replace(",", ", "), ""),
        (csv().replace("\n", ",\n"), ""),
        (csv() + "\n,,,\n\n", ""),
        (table().to_csv(), ""),
        (csv().encode("cp1252"), "--encoding cp1252"),
        (csv().encode("utf-16"), "--encoding utf-16"),
    ],
    ids=range(11),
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
        (with_cell(7, "length", "broken"), "", "row 7 holds the text 'broken'"),
        (with_cell(7, "length", "inf"), "", "'length' contains infinity"),
        (with_cell(9, "kind", ""), "", "no label in 1 rows, first in row 9"),
        (with_cell(9, "kind", "?"), "", "first in row 9"),
        (csv() + "1,2,north,NA,5\n", "", "line 82"),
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
    ids=range(19),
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
