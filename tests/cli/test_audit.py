"""What the audit lists, and what it says of it."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cli.tables import AUDIT, REGRESSION, WRONG_ROWS, amounts, csv, parsed, table


def test_audit_lists_spreadsheet_rows_and_labels_as_typed(run):
    found = parsed(run(AUDIT, csv()))
    assert sorted(found["row"]) == WRONG_ROWS
    assert list(found["given"]) == list(table()["kind"][found["row"] - 2])
    assert set(found["given"]) | set(found["suggested"]) == {"007", "NA"}


def test_top_cuts_the_list_short(run):
    whole = run(AUDIT, csv()).splitlines()
    assert whole[0] == "row,given,suggested,quality,verdict,corrected,fingerprint"
    assert run(f"{AUDIT} --top 1").splitlines() == whole[:2] != whole
    assert run(f"{AUDIT} --top 0").splitlines() == whole[:1]


def test_wrong_values_are_listed_with_a_suggestion(run):
    found = pd.read_csv(io.StringIO(run(f"{AUDIT} {REGRESSION}", csv(amounts()))))
    assert sorted(found["row"]) == WRONG_ROWS
    np.testing.assert_allclose(found["suggested"], found["given"] / 10, rtol=0.05)
    assert "2 of 80 values are worth checking" in run.said


def test_no_rate_is_given_where_the_columns_predict_nothing(run):
    unrelated = table().assign(kind=np.random.default_rng(0).choice(["a", "b"], 80))
    assert parsed(run(AUDIT, csv(unrelated))).empty
    assert "too poorly to judge" in run.said
    assert "%" not in run.said


@pytest.mark.parametrize(
    ("frame", "flags"), [(table(), ""), (amounts(), REGRESSION)], ids=["labels", "values"]
)
def test_a_page_names_rows_as_the_file_does(run, frame, flags):
    def listed(more_flags):
        run(f"{AUDIT} {flags} -o page.html {more_flags}")
        return sorted(re.findall("Row <bdi>(.*?)</bdi>", Path("page.html").read_text("utf-8")))

    Path("data.csv").write_text(csv(frame.assign(id=[f"<i>{row:03}" for row in range(2, 82)])), "utf-8")
    assert listed("--drop id") == ["4", "40"]
    assert listed("--keep id --groups id") == ["4 (id: &lt;i&gt;004)", "40 (id: &lt;i&gt;040)"]
    assert len(listed("--drop id --top 1")) == 1
