"""The review's page and frame, from plain arrays."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from rockelm._audit.audit import Audit
from rockelm._audit.display import as_text
from rockelm._audit.report import Review
from rockelm._audit.review_data import ReviewData

CELL = "</td></table><script>document.title='cell'</script> &amp; é"
COLUMN = '"><img src=x onerror="document.title=1">'
LABEL = "<b>spam</b><!--"
ROW = "</h3><style>*{display:none}</style>"


def case_file(**changes):
    audit = Audit(
        pd.Index([ROW, "b", "c", "c", "e"], name="case"),
        given=np.array([0, 1, 1, 0, 1]),
        suggested=np.array([1, 1, 0, 0, 1]),
        quality=np.array([0.3, 0.9, 0.01, 0.9, 0.9]),
        verdicts=np.array([1, 0, 2, 0, 0], dtype=np.int8),
    )
    cells = pd.DataFrame({COLUMN: [CELL, "x", "y", "y", None], "quality": [1.5, 2, 3, 3, np.nan]})
    case = ReviewData(
        audit,
        classes=np.array([LABEL, "ham"], dtype=object),
        summary=["Two rows.", "Take care."],
        suspects=np.array([2, 0]),
        witnesses=[np.array([3]), np.array([4, 1])],
        conflicts=[np.array([2, 3])],
        n_conflicts=1,
        cells=cells,
        ranking=np.array([1, 0]),
    )
    return replace(case, **changes)


def test_the_frame_has_the_issues_their_witnesses_and_their_cells():
    frame = Review(case_file()).to_frame()
    assert list(frame) == ["given", "suggested", "quality", "verdict", "similar_rows", COLUMN, "quality_in_X"]
    assert frame.reset_index().to_numpy().tolist() == [
        ["c", "ham", LABEL, 0.01, "likely", ["c"], "y", 3],
        [ROW, LABEL, "ham", 0.3, "possible", ["e", "b"], CELL, 1.5],
    ]


def test_the_page_is_written_whole_and_users_text_is_escaped(tmp_path):
    review = Review(case_file())
    text = review.to_html(tmp_path / "review.html")
    assert (tmp_path / "review.html").read_text("utf-8") == text
    assert "<script" not in review._repr_html_()
    for hostile in CELL, COLUMN, LABEL, ROW:
        assert hostile not in text
        assert hostile in html.unescape(text)
    with pytest.raises(FileNotFoundError, match="folder does not exist"):
        review.to_html(tmp_path / "missing" / "review.html")


def test_a_browser_shows_users_text_as_text(tmp_path, monkeypatch):
    monkeypatch.delenv("LD_PRELOAD", raising=False)  # Chromium hangs under `make sanitize`'s runtime
    browser = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    # The fragment has no content policy, so any markup that got through would take effect.
    probe = """<script>
        const texts = selector => [...document.querySelectorAll(selector)].map(node => node.innerText);
        const seen = {
            title: document.title, strays: document.querySelectorAll("img, b b, script, style").length,
            headings: texts("h3"), cells: texts(".suspect td"), columns: texts(".rows th"),
            counts: texts(".confusion .count"), height: document.querySelector("section").offsetHeight,
        };
        document.body.textContent = "SEEN" + encodeURIComponent(JSON.stringify(seen));
    </script>"""
    review = Review(case_file())
    (tmp_path / "probed.html").write_text(f'<meta charset="utf-8">{review._repr_html_()}{probe}', "utf-8")
    review.to_html(tmp_path / "review.html")

    def opened(name):
        options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        command = [browser, *options, f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / name).as_uri()]
        return subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=120).stdout

    seen = json.loads(unquote(re.search(r"SEEN([^<\s]*)", opened("probed.html"))[1]))
    assert (seen["title"], seen["strays"]) == ("", 2)  # the probe, and the review's own style
    assert seen["headings"][1].endswith(f"Row {ROW} is recorded as {LABEL}, but looks like ham")
    assert seen["cells"] == ["c", "ham", "3", COLUMN, "y", ROW, LABEL, "1.5", COLUMN, CELL]
    assert seen["columns"][:3] == ["row", "label", "quality"]
    assert seen["counts"] == ["", "1", "1", ""]
    assert seen["height"] > 50

    page = opened("review.html")
    assert html.escape(CELL, quote=False) in page
    assert re.findall(r"<(script|img|link)", page) == ["script"]


def test_a_numeric_target_gets_a_plot_with_a_dot_for_every_row():
    audit = replace(case_file().audit, given=np.array([1e9, 2, 31, 3, 5]), suggested=np.arange(1, 6) + 1 / 3)
    text = Review(case_file(audit=audit, classes=None)).to_html()
    assert "recorded as <b>31</b>, but looks like about <b>3.3</b>" in text
    heights = [float(height) for height in re.findall(r'cy="([^"]+)" r="2.5"', text)]
    assert len(heights) == 5
    assert heights[0] > heights[1] > heights[2] > heights[3] == heights[4] == 0


def test_the_picture_keeps_to_the_most_confused_of_many_classes():
    audit = replace(case_file().audit, given=np.array([40, 1, 41, 0, 1]))
    text = Review(case_file(audit=audit, classes=np.arange(100, 150))).to_html()
    assert "12 most confused of 50" in text
    assert re.findall(r'scope="row">(\d+)', text)[-2:] == ["140", "141"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.float32(0.1), "0.1"),
        (0.1 + 0.2, "0.3"),
        (1234567.0, "1234567"),
        (2**62 + 1, "4611686018427387905"),
        (np.nan, ""),
        (pd.NaT, ""),
        (np.True_, "True"),
        (pd.Timestamp("2020-01-02"), "2020-01-02"),
        (("a", 1), "a, 1"),
        ("x" * 300, "x" * 199 + "…"),
    ],
)
def test_cells_read_as_a_person_would_write_them(value, text):
    assert as_text(value) == text
