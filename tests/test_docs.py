"""The manual's code and examples run, its links lead somewhere, and its tables come from the benchmarks."""

import ast
import os
import re
import runpy
from collections import Counter
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from benchmarks import report
from docs.site import stage

ROOT = Path(__file__).parents[1]
PAGES = report.pages()
FENCED = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
pytest.importorskip("matplotlib").use("agg")


def each(name, paths):
    return pytest.mark.parametrize(name, paths, ids=lambda path: path.stem)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    import_module("matplotlib.pyplot").close("all")


@each("example", sorted((ROOT / "examples").glob("*.py")))
def test_an_example_runs(example, capsys):
    runpy.run_path(str(example))
    output = capsys.readouterr().out
    assert output
    assert "failed" not in output


@each("page", [page for page in PAGES if "```python" in page.read_text("utf-8")])
def test_a_pages_code_runs(page):
    """A page's blocks run in order. One marked "python no-run" needs the reader's files, so only compiles."""
    blocks, names = re.findall(r"```python( no-run)?\n(.*?)```", page.read_text("utf-8"), re.DOTALL), {}
    assert blocks
    for number, (skipped, block) in enumerate(blocks, 1):
        code = compile(block, f"{page.name}, block {number}", "exec")
        if not skipped:
            exec(code, names)


def anchors(page):
    """Return the headings' anchors, as GitHub spells them."""
    headings = re.findall(r"(?m)^#+ (.+)", FENCED.sub("", page.read_text("utf-8")))
    texts = [re.sub(r"\]\(.*?\)", "", heading).strip().lower() for heading in headings]
    counts = Counter(re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in texts)
    return {f"{slug}-{n}" if n else slug for slug, count in counts.items() for n in range(count)}


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text("utf-8")))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and (target.suffix != ".md" or anchor not in anchors(target))):
            yield link


@each("page", PAGES)
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_noticed():
    Path("b.md").write_text("# The `fit`, [twice](a.md)\n## Rows\n## Rows\n```sh\n# comment\n```\n")
    good = ["b.md", "b.md#the-fit-twice", "b.md#rows-1", "#top", "https://example.org/#x"]
    bad = ["c.md", "b.md#top", "b.md#rows-2", "b.md#comment", "#rows"]
    Path("a.md").write_text("# Top\n`f[0](x)` " + " ".join(f"[`link`]({link})" for link in good + bad))
    assert list(broken_links(Path("a.md"))) == bad


@each("page", PAGES)
def test_each_pair_of_markers_holds_one_table(page):
    tables = report.marked_tables(page)
    assert [name for name, table in tables.items() if table.count("\n| ---") != 1] == []


def reported_names():
    """Yield the names of the tables and pictures that the experiments report."""
    for path in sorted((ROOT / "benchmarks").rglob("*.py")):
        for function in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(function, ast.FunctionDef) and getattr(function.returns, "id", "") == "Results":
                results = [node.value for node in ast.walk(function) if isinstance(node, ast.Yield)]
                names = [result.elts[0] for result in results if isinstance(result, ast.Tuple)]
                yield from (name.value for name in names if isinstance(name, ast.Constant))


def test_the_manual_shows_every_result_once():
    text, names = "".join(page.read_text("utf-8") for page in PAGES), list(reported_names())
    assert "twin-uci" in names
    assert [n for n in names if text.count(f"<!-- {n} -->") != 1 and f"images/{n}.png" not in text] == []


MARKED = "<!-- scores -->\nold\n<!-- end -->\n"


def update_docs(readme, guide, monkeypatch):
    def experiment(scope):
        yield "scores", pd.DataFrame({"accuracy": [91.25]}, pd.Index([r"\1"], name="model"))

    Path("docs").mkdir()
    Path("README.md").write_text(readme)
    Path("docs/guide.md").write_text(guide)
    monkeypatch.setattr(report, "DOCS", Path("docs").resolve())
    report.main([experiment], ["--update-docs"])


def test_a_report_replaces_its_table_and_nothing_else(monkeypatch):
    other = MARKED.replace("scores", "times")
    update_docs("Front\n", f"{other}Text\n{MARKED}More\n", monkeypatch)
    table = "| model | accuracy |\n| --- | --- |\n| \\1 | 91.2 |"
    assert Path("docs/guide.md").read_text() == f"{other}Text\n{MARKED.replace('old', table)}More\n"


@pytest.mark.parametrize(
    ("readme", "guide", "cause"),
    [
        ("", "No marker\n", "0 pages"),
        (MARKED, MARKED, "2 pages"),
        ("", MARKED + MARKED, "twice"),
        ("", "<!-- scores -->\nA section\n" + MARKED.replace("scores", "times"), "no <!-- end -->"),
        ("", "<!-- scores -->\nA section\n", "no <!-- end -->"),
        ("", MARKED + "<!-- end -->\n", "closes nothing"),
    ],
)
def test_a_missing_or_doubled_marker_fails_the_report(readme, guide, cause, monkeypatch, capsys):
    with pytest.raises(SystemExit, match="1"):
        update_docs(readme, guide, monkeypatch)
    assert cause in capsys.readouterr().err
    assert Path("docs/guide.md").read_text() == guide


def test_the_site_takes_new_pages_and_the_files_they_link_to(tmp_path):
    files = {
        "README.md": "[b](docs/b.md) [c](docs/c.md#top) [b](docs/b.md) [examples](examples)",
        "docs/a.md": "[`x`](../examples/x.py) [home](../README.md#top) `f[0](../README.md)`",
        "docs/b.md": "",
        "docs/c.md": "",
        "examples/x.py": "print(1)",
    }
    for name, text in files.items():
        stage.write(tmp_path / "root" / name, text)
    stage.stage_manual(tmp_path / "root", tmp_path / "site")
    assert "docs/c\ndocs/b\ndocs/a\n" in Path("site/index.md").read_text()
    relinked = "[`x`](../examples/x.py.md) [home](../index.md#top) `f[0](../README.md)`"
    assert Path("site/docs/a.md").read_text() == relinked
    assert "(examples/x.py.md)" in Path("site/examples.md").read_text()
    assert "python\nprint(1)" in Path("site/examples/x.py.md").read_text()


def test_the_reference_has_every_public_name_and_inherited_method(tmp_path):
    stage.stage_reference(tmp_path)
    for module in map(import_module, stage.MODULES):
        assert all(Path(f"{module.__name__}.{name}.rst").exists() for name in module.__all__)
    assert ":members: decision_function, fit, predict\n" in Path("rockelm.SFRSTELM.rst").read_text()


@pytest.mark.parametrize(
    ("experiment", "needs_data"), [("boundary", False), ("uci", True), ("incomplete_sets", True)]
)
def test_a_quick_experiment_prints_its_table(experiment, needs_data, capsys, monkeypatch):
    if needs_data and not os.environ.get("ROCKELM_DATA"):
        pytest.skip("ROCKELM_DATA does not name a folder of benchmark sets")
    monkeypatch.setattr("sys.argv", ["papers", "--quick", "--only", experiment])
    runpy.run_module("benchmarks.papers", run_name="__main__")
    output = capsys.readouterr().out
    assert re.search(r"\| \d\d\.\d", output)
    assert "nan" not in output.split("## twin-ranks")[0]
