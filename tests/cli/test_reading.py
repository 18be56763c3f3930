"""A file is read rightly, or refused with the cause."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cli.tables import AUDIT, FIT, PREDICT, WRONG_ROWS, csv, parsed, table, with_cell
from rockelm._cli.arguments import parse
from rockelm._cli.inputs import training_input


def read_back(data, flags=""):
    """Return the X that a fit would be given."""
    Path("data.csv").write_text(data, "utf-8")
    return training_input(parse(f"{AUDIT} {flags}".split())).X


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


def test_a_no_break_space_is_a_space(run):
    spaced = csv().replace("north", "no rth")
    assert run(AUDIT, spaced.replace("no rth", "no\xa0rth", 9)) == run(AUDIT, spaced)


def test_other_dialects_are_read_and_written(run):
    clean = parsed(run(AUDIT, csv()))
    german = run(f"{AUDIT} --sep ; --decimal ,", csv(sep=";", decimal=","))
    pd.testing.assert_frame_equal(parsed(german, sep=";", decimal=","), clean)
    pd.testing.assert_frame_equal(parsed(run(rf"{AUDIT} --sep \t", csv(sep="\t")), sep="\t"), clean)


def test_row_numbers_count_titles_and_blank_rows(run):
    lines = csv().splitlines(keepends=True)
    data = "".join(["Survey\n", *lines[:10], "\n", ",,,\n", *lines[10:]])
    assert sorted(parsed(run(f"{AUDIT} --skip-rows 1", data))["row"]) == [5, 43]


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
        (with_cell(7, "length", "(1.5)"), "", "row 7 holds the text '(1.5)'. Write a negative number"),
        (csv(table().assign(length=[5, "1.5-", "2.5-", "30-"] * 20)), "", "row 3 holds the text '1.5-'"),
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
        (
            csv(table().assign(kind=range(80))),
            "",
            "too many for classes. If they are amounts, add --task regression",
        ),
        (with_cell(9, "site", ""), "--groups site", "no group in 1 rows, first in row 9"),
        (csv(), "--groups kind", "is the target"),
        (csv(table().assign(kind="a")), "", "one class"),
        (csv(table()[:0]), "", "no rows"),
        ("", "", "Cannot read data.csv"),
        (csv(), "--drop weight", "no column 'weight'"),
        (csv(), "-o data.csv", "overwrite"),
        (csv(), "-o nowhere/out.csv", "folder does not exist"),
        (None, "", "data.csv"),
    ],
    ids=range(31),
)
def test_a_bad_file_gets_one_line_that_names_the_cause(run, data, flags, cause):
    message = run(f"{AUDIT} {flags}", data, status=1)
    assert message.startswith("rockelm: error: ")
    assert cause in message


@pytest.mark.usefixtures("run")
def test_thousands_and_decimal_marks_touch_only_numbers():
    data = "pay;day;level;kind\n1.524,5;01.02.2020;<0,5;a\n12;13.02.2020;2,5;b\n"
    data += "1.000.000;NA;NA;b\nNA;NA;1.200;a\n"
    X = read_back(data, "--sep ; --decimal , --thousands .")
    np.testing.assert_array_equal(X["pay"], [1524.5, 12, 1e6, np.nan])
    assert X["day"].fillna("").tolist() == ["01.02.2020", "13.02.2020", "", ""]
    assert X["level"].fillna("").tolist() == ["<0.5", "2.5", "", "1200"]


@pytest.mark.usefixtures("run")
def test_a_word_for_a_missing_value_is_a_level_beside_empty_cells():
    X = read_back("pain,town,kind\nNone,NA,a\n,Oslo,b\nMild,Lima,a\nMild,Lima,b\n")
    assert X["pain"].fillna("").tolist() == ["None", "", "Mild", "Mild"]
    assert X["town"].fillna("").tolist() == ["", "Oslo", "Lima", "Lima"]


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


def test_a_parquet_index_is_a_column(run):
    pytest.importorskip("pyarrow")
    run(FIT, csv())
    table().set_index(["site", "größe"]).to_parquet("data.parquet")
    assert parsed(run("predict m data.parquet")).iloc[:, 1:].equals(parsed(run(PREDICT)).iloc[:, 1:])
