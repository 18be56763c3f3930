"""From the audit's sheet, through someone's hands, to a fit."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rockelm
from cli.tables import AUDIT, FIT, REGRESSION, WRONG_ROWS, amounts, csv, table
from rockelm._cli.arguments import parse
from rockelm._cli.corrections import checked_targets
from rockelm._cli.inputs import training_input
from samples import blobs

CORRECTED = f"{FIT} --corrections sheet.csv"


def edit(change, path="sheet.csv", sep=","):
    sheet = pd.read_csv(path, sep=sep, dtype=str, keep_default_na=False)
    change(sheet).to_csv(path, sep=sep, index=False)


def accept(sheet):
    return sheet.assign(corrected=sheet["suggested"])


def changes(command=CORRECTED):
    """Return the new target of each row that a fit would change."""
    options = parse(command.split())
    data = training_input(options)
    y = pd.Series(checked_targets(data, options), data.y.index)
    return y[y.notna() & (y != data.y.astype(object))].to_dict()


def other_labels(frame):
    labels = set(frame["kind"])
    return {row: (labels - {frame["kind"][row - 2]}).pop() for row in WRONG_ROWS}


def test_a_corrected_sheet_gives_a_better_model(run):
    X, truth = blobs(1200, columns=2, gap=4)
    X = pd.DataFrame(X, columns=["a", "b"])
    _, given = rockelm.noise.flip_labels(X[:200], truth[:200], 0.2, random_state=0)

    def test_loss():
        return -np.log(rockelm.load("m").predict_proba(X[200:])[np.arange(1000), truth[200:]]).mean()

    run(FIT, csv(X[:200].assign(kind=given)))
    before = test_loss()
    run(f"{AUDIT} -o sheet.csv")
    edit(lambda sheet: sheet.assign(corrected=truth[sheet["row"].astype(int) - 2]))
    run(CORRECTED)
    assert test_loss() < 0.7 * before


@pytest.mark.parametrize(
    "labels",
    [("007", "NA"), ("=1+1", "-1"), ("a;=b", "'@c"), ("a\r=1", "b\x07"), ("True", "False")],
    ids=repr,
)
@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_labels_come_back_as_they_were_typed(run, labels, name):
    openpyxl = pytest.importorskip("openpyxl")
    run(f"{AUDIT} -o {name}", csv(table(labels), quoting=1))
    if name == "sheet.csv":
        pd.read_csv(name, dtype=str, na_filter=False).pipe(accept).to_csv(name, index=False, quoting=1)
    else:
        workbook = openpyxl.load_workbook(name)
        for _, _, suggested, _, _, corrected, _ in workbook.active.iter_rows(min_row=2):
            assert corrected.number_format == "@"
            corrected.value, corrected.data_type = suggested.value, "s"
        workbook.save(name)
    assert changes(f"{FIT} --corrections {name}") == other_labels(table(labels))


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx", "sheet.parquet"])
def test_labels_that_became_numbers_are_recognised(run, name):
    pytest.importorskip("openpyxl"), pytest.importorskip("pyarrow")
    run(f"{AUDIT} -o first.csv", csv(table(["01", "02"])))
    sheet = accept(pd.read_csv("first.csv"))
    assert set(sheet["corrected"]) <= {1, 2}
    {"sheet.csv": sheet.to_csv, "sheet.xlsx": sheet.to_excel, "sheet.parquet": sheet.to_parquet}[name](name)
    assert changes(f"{FIT} --corrections {name}") == other_labels(table(["01", "02"]))


def test_classes_that_differ_only_in_spelling_are_never_guessed(run):
    run(f"{AUDIT} -o sheet.csv", csv(table(["01", "1"])))
    edit(accept)
    with pytest.warns(UserWarning, match="taken as they are spelled"):
        assert changes() == other_labels(table(["01", "1"]))
    edit(lambda sheet: sheet.assign(given="1.0"))
    assert "could be any of '01', '1'" in run(CORRECTED, status=1)


@pytest.mark.parametrize("labels", [pd.Categorical([3, 5]), [3, 5], [False, True]], ids=range(3))
def test_labels_of_a_parquet_file_keep_their_type(run, labels):
    pytest.importorskip("pyarrow")
    frame = table([0, 1])
    frame = frame.assign(kind=pd.Series(labels).take(frame["kind"]).reset_index(drop=True))
    frame.to_parquet("data.parquet")
    run("audit data.parquet --target kind -o sheet.csv")
    edit(accept)
    found = changes(CORRECTED.replace("data.csv", "data.parquet"))
    assert {row + 1: label for row, label in found.items()} == other_labels(frame)


def test_values_are_corrected_in_the_files_dialect(run):
    flags = f"{REGRESSION} --sep ; --decimal , --skip-rows 1"
    run(f"{AUDIT} {flags} -o sheet.tsv", "Title\n" + csv(amounts(), sep=";", decimal=","))
    edit(lambda sheet: sheet.assign(corrected=np.where(sheet["row"] == "5", "51,5", "")), "sheet.tsv", "\t")
    command = f"{FIT} {flags} --corrections sheet.tsv"
    assert changes(command) == {5: 51.5}
    for change, cause in [({"corrected": "?"}, "Give a number"), ({"given": "1,5"}, "was given '1,5'")]:
        edit(lambda sheet, change=change: sheet.assign(**change), "sheet.tsv", "\t")
        assert cause in run(command, status=1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sheet: sheet.drop(columns="corrected"), "no column 'corrected'"),
        (lambda sheet: sheet.assign(corrected="maybe"), "none of the classes: '007', 'NA'"),
        (lambda sheet: sheet.assign(given=sheet["suggested"]), "but the data has"),
        (lambda sheet: sheet.assign(row="82"), "not a labelled row"),
        (lambda sheet: sheet.assign(row="4.5"), "not a labelled row"),
        (lambda sheet: sheet.assign(row=""), "not a labelled row"),
        (lambda sheet: pd.concat([accept(sheet), sheet.assign(corrected=sheet["given"])]), "again"),
    ],
    ids=range(7),
)
def test_a_sheet_that_does_not_match_is_refused(run, change, cause):
    run(f"{AUDIT} -o sheet.csv", csv())
    edit(change)
    assert cause in run(CORRECTED, status=1)
    assert not Path("m").exists()


def test_rows_that_moved_are_noticed_though_their_labels_match(run):
    run(f"{AUDIT} -o sheet.csv", csv())
    edit(accept)
    moved = table()[::-1].assign(kind=table()["kind"].to_numpy())
    assert "written for other cells" in run(CORRECTED, csv(moved), status=1)
    edit(lambda sheet: sheet.assign(fingerprint=""))
    assert changes() == other_labels(table())


def test_a_sheet_outlives_other_options_and_another_format(run):
    pytest.importorskip("openpyxl")
    frame = table().assign(code=7, flag=True)
    run(f"{AUDIT} -o sheet.csv", csv(frame))
    edit(accept)
    assert changes(f"{CORRECTED} --keep length flag --categorical code --drop site") == other_labels(frame)
    frame.iloc[:, ::-1].to_excel("data.xlsx", index=False)
    assert changes(CORRECTED.replace("data.csv", "data.xlsx")) == other_labels(frame)


@pytest.mark.parametrize("flags", ["", "--top 0"])
def test_a_sheet_without_corrections_is_pointed_out(run, flags):
    run(f"{AUDIT} -o sheet.csv {flags}", csv())
    with pytest.warns(UserWarning, match="nothing in its column 'corrected'"):
        assert changes() == {}


def test_corrections_are_never_overwritten(run):
    run(f"{AUDIT} -o sheet.csv", csv())
    run(f"{AUDIT} -o sheet.csv")
    edit(accept)
    work = Path("sheet.csv").read_bytes()
    assert "would be lost" in run(f"{AUDIT} -o sheet.csv", status=1)
    assert "overwrite" in run(f"{CORRECTED} -o sheet.csv", status=1)
    assert Path("sheet.csv").read_bytes() == work
    Path("sheet.csv").write_bytes(work.replace(b",", b";"))
    assert "may hold corrections" in run(f"{AUDIT} -o sheet.csv", status=1)
    Path("sheet.csv").write_bytes(b"some other file \xff")
    assert run(f"{AUDIT} -o sheet.csv") == ""
