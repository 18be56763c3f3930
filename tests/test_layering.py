"""A folder uses only those that docs/architecture.md lists above it."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rockelm

ROOT = Path(__file__).parents[1]
# The package's root only passes names on, and anything may call the compiled core.
OUTSIDE_THE_ORDER = {"__init__", "__main__", "_core", "__version__"}


def listed_rows(page, heading):
    """Return the row of each folder or module in the table under `heading`."""
    section = page.split(f"\n## {heading}\n")[1].split("\n#")[0]
    first_cells = re.findall(r"(?m)^\|([^|]*)\|", section)
    return {
        Path(name).stem: row for row, cell in enumerate(first_cells) for name in re.findall("`(.+?)`", cell)
    }


def imported_modules(path, package):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def python_uses(root):
    """Yield each source file with the folders and modules that it imports."""
    for path in root.rglob("*.py"):
        file = path.relative_to(root)
        modules = imported_modules(path, ".".join(["rockelm", *file.parent.parts]))
        names = {module.split(".")[1] for module in modules if module.startswith("rockelm.")}
        yield file, {rockelm._MODULE_OF.get(name, name).split(".")[0] for name in names}


def cpp_uses(root):
    """Yield each source file with the folders that it includes."""
    for path in root.rglob("*.[ch]pp"):
        folders = re.findall(r'(?m)^\s*#\s*include\s*["<](?:\.\./)*(\w+)/', path.read_text("utf-8"))
        yield path.relative_to(root), {folder for folder in folders if (root / folder).is_dir()}


def faults(uses, rows):
    found = set()
    for file, used in uses:
        own = Path(file.parts[0]).stem
        if own in OUTSIDE_THE_ORDER:
            continue
        for other in {own, *used} - OUTSIDE_THE_ORDER:
            if other not in rows:
                found.add(f"{other} is not listed")
            elif other != own and own in rows and rows[other] >= rows[own]:
                found.add(f"{file.as_posix()} uses {other}")
    return sorted(found)


@pytest.mark.parametrize(
    ("heading", "find_uses", "folder"),
    [("Python folders", python_uses, "python/rockelm"), ("C++ folders", cpp_uses, "cpp")],
    ids=["python", "cpp"],
)
def test_the_code_keeps_the_documented_order(heading, find_uses, folder):
    uses = list(find_uses(ROOT / folder))
    assert any(used for _, used in uses)
    assert faults(uses, listed_rows((ROOT / "docs" / "architecture.md").read_text("utf-8"), heading)) == []


@pytest.mark.parametrize(
    ("file", "source", "expected"),
    [
        ("left/a.py", "from ..low.b import c\nfrom . import d\nfrom .. import _core\nimport numpy", []),
        ("left/a.py", "from ..right.b import c", ["left/a.py uses right"]),
        ("low/deep/a.py", "def f():\n    from ... import top", ["low/deep/a.py uses top"]),
        ("low/a.py", "import rockelm.left.b", ["low/a.py uses left"]),
        ("low/a.py", "from rockelm import TELM", ["low/a.py uses _twin"]),
        ("new/a.py", "", ["new is not listed"]),
        ("left/a.cpp", '#include <Eigen/Core>\n#include "low/b.hpp"', []),
        ("low/a.hpp", '#include "left/b.hpp"', ["low/a.hpp uses left"]),
        ("left/a.cpp", '#include "../right/b.hpp"', ["left/a.cpp uses right"]),
    ],
)
def test_a_use_against_the_order_is_noticed(file, source, expected, tmp_path):
    table = "| folder | job |\n| --- | --- |\n| `low/` | `top.py` |\n| `left/`, `right/` | |\n"
    rows = listed_rows(f"\n## Folders\n\n{table}| `top.py`, `_twin/` | |\n\n## More\n| `new/` | |", "Folders")
    for folder in ("low/deep", "left", "right", "new"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / file).write_text(source)
    assert faults([*python_uses(tmp_path), *cpp_uses(tmp_path)], rows) == expected


def test_every_public_name_imports_without_the_extras():
    blocked = "import sys; sys.modules.update(dict.fromkeys(['onnx', 'shap', 'dask', 'matplotlib']))"
    program = f"{blocked}; from rockelm import *; to_onnx(None)"
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert error.endswith("ImportError: to_onnx needs onnx: pip install 'rockelm[onnx]'.\n")
