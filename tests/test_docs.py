"""The examples, the code in the documentation and the papers' experiments run."""

import os
import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
pytest.importorskip("matplotlib").use("agg")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_an_example_runs(example, capsys):
    runpy.run_path(str(example))
    output = capsys.readouterr().out
    assert output
    assert "failed" not in output


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs" / "guide.md"], ids=lambda path: path.stem)
def test_a_pages_code_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_links_lead_somewhere_and_tables_are_filled(page):
    text = page.read_text("utf-8")
    assert [
        link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()
    ] == []
    assert "-->\n<!-- end -->" not in text


@pytest.mark.parametrize(
    ("experiment", "needs_data"), [("boundary", False), ("uci", True), ("real_gaps", True)]
)
def test_a_quick_experiment_prints_its_table(experiment, needs_data, capsys, monkeypatch):
    if needs_data and not os.environ.get("ROCKELM_DATA"):
        pytest.skip("ROCKELM_DATA does not name a folder of benchmark sets")
    monkeypatch.setattr("sys.argv", ["papers", "--quick", "--only", experiment])
    runpy.run_module("benchmarks.papers", run_name="__main__")
    output = capsys.readouterr().out
    assert re.search(r"\| \d\d\.\d", output)
    assert "nan" not in output.split("## twin-ranks")[0]
