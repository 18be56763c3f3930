import numpy as np
import pandas as pd
import pytest

from rockelm._audit.audit import Audit
from rockelm._audit.summary import summarise

AUDIT = Audit(
    pd.Index(list("abcd"), name="case"),
    given=np.array([0, 1, 1, 0]),
    suggested=np.array([1, 1, 0, 1]),
    quality=np.array([0.4, 0.9, 0.01, 0.3]),
    verdicts=np.array([1, 0, 2, 1], dtype=np.int8),
)


def test_issues_are_the_listed_rows_worst_first():
    issues = AUDIT.issues(np.array(["no", "yes"]))
    assert list(issues.reset_index()) == ["case", "given", "suggested", "quality", "verdict"]
    assert issues.reset_index().to_numpy().tolist() == [
        ["c", "yes", "no", 0.01, "likely"],
        ["d", "no", "yes", 0.3, "possible"],
        ["a", "no", "yes", 0.4, "possible"],
    ]
    assert list(AUDIT.issues(None)["given"]) == [1, 0, 0]


@pytest.mark.parametrize(("top", "rows"), [(0, ""), (2, "cd"), (np.int64(1), "c"), (9, "cda")])
def test_top_cuts_the_list_and_never_pads_it(top, rows):
    assert list(AUDIT.issues(None, top).index) == list(rows)


@pytest.mark.parametrize("top", [-1, 0.1, "3", True])
def test_a_bad_top_is_refused(top):
    with pytest.raises(ValueError, match="top must be a whole number"):
        AUDIT.issues(None, top)


@pytest.mark.parametrize(("rate", "words"), [(0.002, "under 1%"), (0.056, "about 6%"), (0.213, "about 20%")])
def test_the_summary_counts_the_verdicts_and_hedges_the_rate(rate, words):
    text = " ".join(summarise(AUDIT.verdicts, rate, can_judge=True, numeric=False))
    assert "3 of 4 labels are worth checking: 1 likely and 2 possibly wrong." in text
    assert f"rough estimate, {words} of all labels may be wrong" in text
    assert "surprising outcome" in text


def test_the_summary_gives_no_rate_where_nothing_can_be_judged():
    text = " ".join(summarise(np.zeros(4), 0.2, can_judge=False, numeric=True))
    assert "values too poorly to judge" in text
    assert "%" not in text
