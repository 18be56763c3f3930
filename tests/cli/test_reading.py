"""A file is read rightly, or refused with the cause."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rockelm
from cli.tables import AUDIT, FIT, PREDICT, WRONG_ROWS, csv, parsed, table, with_cell
from rockelm._cli.arguments import parse
from rockelm._cli.inputs import training_input
from rockelm._cli.reading import read_table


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
        (csv(sep=";", decimal=","), ""),
        (csv(sep="\t"), ""),
        (csv(sep="|"), ""),
        (csv().replace("kind", " KIND "), ""),
        (csv(table().assign(length=(table()["length"] * 100).map("{:.1f}%".format, "ignore"))), ""),
        (csv(table().assign(length=table()["length"].map("{:.3f} €".format, "ignore")), sep=";"), ""),
        (csv().encode("cp1252"), "--encoding cp1252"),
        (csv().encode("utf-16"), "--encoding utf-16"),
    ],
    ids=range(17),
)
def test_ordinary_ways_of_saving_give_the_clean_result(run, data, flags):
    assert run(f"{AUDIT} {flags}", data) == run(AUDIT, csv())


@pytest.mark.usefixtures("run")
def test_a_sheets_empty_columns_are_never_read():
    Path("data.csv").write_text(csv().replace("\n", "," * 16_380 + "\n"), "utf-8")
    assert list(read_table(parse(AUDIT.split()), ["kind"])) == list(table())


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
    assert sorted(parsed(run(AUDIT))["row"]) == [5, 43]


@pytest.mark.parametrize(
    "above", ["sep=;\n", "Report, 2020;;;\n;;;\n", "kind\n", "Target:;kind\nRows:;80\n\n", "Sizes;;Place;\n"]
)
@pytest.mark.usefixtures("run")
def test_the_header_is_found_below_a_title(above):
    X = read_back(above + csv(sep=";", decimal=","))
    assert X.index[0] == above.count("\n") + 2
    pd.testing.assert_frame_equal(X.reset_index(drop=True), read_back(csv()).reset_index(drop=True))


@pytest.mark.usefixtures("run")
def test_a_label_may_be_the_targets_name():
    X = read_back("Mail\n,text,kind\n" + "r1,hello,kind\nr2,bye,unkind\n" * 5, "--drop text")
    assert list(X.index) == list(range(3, 13))


@pytest.mark.usefixtures("run")
def test_what_may_be_thousands_follows_the_file_with_a_warning():
    data = "pay;rate;kind\n1.524;0,5;a\n986;1,250;b\n"
    with pytest.warns(UserWarning, match="'1.524' in row 2.*read as 1524"):
        assert read_back(data).to_numpy().tolist() == [[1524, 0.5], [986, 1.25]]


@pytest.mark.filterwarnings("error:Column 'pay'")
@pytest.mark.parametrize(
    ("data", "flags", "pay"),
    [
        ("pay,kind\n1.524,a\n", "", 1.524),
        ("pay;rate;kind\n1,524;0,5;a\n", "", 1.524),
        ("pay;kind\n1,524;a\n", "--thousands ,", 1524),
        ("pay;kind\n1,524;a\n", "--decimal ,", 1.524),
        ("pay;kind\n1.524;a\n", "--thousands .", 1524),
    ],
)
@pytest.mark.usefixtures("run")
def test_the_file_or_an_option_settles_the_decimal_mark(data, flags, pay):
    assert read_back(data, flags)["pay"].tolist() == [pay]


@pytest.mark.usefixtures("run")
def test_a_column_against_the_files_decimal_mark_is_reported():
    for data, flags in [
        (with_cell(2, "site", "1,2").replace("north", "1").replace("south", "2"), ""),
        (csv(), "--decimal ,"),
    ]:
        with pytest.warns(UserWarning, match="was expected as its decimal mark"):
            read_back(data, flags)


def test_a_file_and_a_frame_agree_on_what_a_column_is(run):
    count = np.arange(80)
    columns = {"zip": [f"0{2100 + k % 15}" for k in count], "flag": np.where(count % 3, "TRUE", "FALSE")}
    frame = table().assign(**columns, pay=[f"${k * k % 71 * 37:,}.50" for k in count])
    run(FIT, csv(frame))
    X = pd.read_csv("data.csv", dtype=str).drop(columns="kind")
    model = rockelm.RobustELMClassifier(random_state=0).fit(X, frame["kind"])
    assert list(model.columns_["kind"][-3:]) == ["category", "number", "number"]
    np.testing.assert_allclose(rockelm.load("m").predict_proba(X), model.predict_proba(X))


def test_predict_reads_another_dialect_than_the_fit(run):
    run(FIT, csv())
    expected = run(PREDICT)
    assert run(PREDICT, csv(table().rename(columns=str.upper), sep=";", decimal=",")) == expected


@pytest.mark.usefixtures("run")
def test_amounts_as_targets_may_have_signs():
    Path("data.csv").write_text('x,kind\n1,"$1,212.68"\n2,($5.00)\n3,8.5%\n')
    assert training_input(parse(f"{AUDIT} --task regression".split())).y.tolist() == [1212.68, -5, 0.085]


@pytest.mark.usefixtures("run")
def test_na_beside_two_classes_is_reported_and_can_be_skipped():
    data = "x,kind\n" + "1,left\n2,stayed\n3,NA\n" * 2
    with pytest.warns(UserWarning, match="'NA' in row 4.*--skip-unlabelled"):
        assert len(read_back(data)) == 6
    assert list(read_back(data, "--skip-unlabelled").index) == [2, 3, 5, 6]
    assert len(read_back(data + "4,\n", "--skip-unlabelled")) == 6


@pytest.mark.usefixtures("run")
def test_rows_between_two_stray_quotes_are_reported():
    with pytest.warns(UserWarning, match="row 2 seems to hold rows"):
        read_back('part\tkind\n"Old\ta\nbolt\tb\npipe 12"\ta\nnut\tb\n')


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (csv(sep=":"), "", "--sep"),
        (csv(sep=";"), "--sep ,", "--sep"),
        ("Survey of 2020\n" + csv(), "--skip-rows 0", "--skip-rows"),
        (csv().replace("kind", "sort").replace("NA", "kind"), "", "no column 'kind'"),
        (csv(table().assign(length="1,524"), sep=";").replace(".", ""), "", "'1,524' in row 2, which may"),
        (with_cell(7, "length", "1,5"), "", "and '1,5' in row 7"),
        (with_cell(7, "site", "@").replace("@", '"north'), "", "stray quote"),
        (csv() + "1,2\n", "", "row 82 has 2 cells"),
        (csv() + csv(), "", "row 82 repeats the header"),
        (csv().replace("site", "length"), "", "'length' heads two columns, numbers 1 and 3"),
        (csv(), "-o out.json", "the formats are"),
        (csv(), "-o out.xlsx.gz", "the formats are"),
        (csv(), "--keep kind", "is the target"),
        (with_cell(7, "length", "inf"), "", "'length' contains infinity in row 7"),
        (with_cell(9, "kind", ""), "", "no label in row 9"),
        (with_cell(9, "kind", "?"), "", "no label in row 9"),
        (csv() + "1,2,north,NA,5\n", "", "row 82 has 5 cells"),
        (csv().encode("cp1252"), "", "--encoding"),
        (csv().replace("site", "kind"), "", "heads two columns"),
        (
            csv(table().assign(kind=range(80))),
            "",
            "too many for classes. If they are amounts, add --task regression",
        ),
        (with_cell(9, "site", ""), "--groups site", "no group in row 9"),
        (csv(), "--groups kind", "is the target"),
        (csv(table().assign(kind="a")), "", "one class"),
        (csv(table()[:0]), "", "no rows"),
        ("", "", "Cannot read data.csv"),
        (csv(), "--drop weight", "no column 'weight'"),
        (csv(), "-o data.csv", "overwrite"),
        (csv(), "-o nowhere/out.csv", "folder does not exist"),
        (None, "", "data.csv"),
    ],
    ids=range(29),
)
def test_a_bad_file_gets_one_line_that_names_the_cause(run, data, flags, cause):
    message = run(f"{AUDIT} {flags}", data, status=1)
    assert message.startswith("rockelm: error: ")
    assert cause in message


@pytest.mark.usefixtures("run")
def test_thousands_and_decimal_marks_touch_only_numbers():
    data = "pay;day;level;kind\n1.524,5;01.02.2020;<0,5;a\n12;13.02.2020;2,5;b\n"
    data += "1.000.000;NA;NA;b\nNA;NA;1.200;a\n"
    data += "".join(f"1;NA;{k};a\n" for k in range(20))  # with fewer values, the levels are a category
    X = read_back(data, "--sep ; --decimal , --thousands .")[:4]
    np.testing.assert_array_equal(X["pay"], [1524.5, 12, 1e6, np.nan])
    assert X["day"].fillna("").tolist() == ["01.02.2020", "13.02.2020", "", ""]
    assert X["level"].fillna("").tolist() == ["<0.5", 2.5, "", 1200]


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
        (with_cell(9, "kind", "#DIV/0!"), "'#DIV/0!' in row 9"),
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
