"""Sphinx's settings. `make docs` builds what stage.py gathers, and nothing here uses the network."""

import re
from typing import Any

import rockelm

project = "rockelm"
version = release = rockelm.__version__

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
myst_heading_anchors = 6  # links to headings, spelt as plain Markdown spells them

default_role = "py:obj"  # a `name` in a docstring links to its entry, if it has one
autodoc_typehints = "none"  # the docstrings give the types in words
autosummary_generate = False
numpydoc_show_class_members = False
numpydoc_validation_checks = {"GL06", "GL08", "PR02"}  # unknown section, no docstring, unknown parameter

smartquotes = False  # a quoted value must stay one that can be pasted into code
html_theme = "furo"
html_title = f"rockelm {version}"
html_copy_source = html_show_copyright = False


def escape_attributes(
    _app: Any, _what: str, _name: str, _thing: Any, _options: Any, lines: list[str]
) -> None:
    """Keep a fitted attribute in a type, as in "shape (n_hidden_, 3)", from being read as a link."""
    for number, line in enumerate(lines):
        if entry := re.fullmatch(r"(\w+ : )([^`]+)", line):
            lines[number] = entry[1] + re.sub(r"_\b", r"\\_", entry[2])


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", escape_attributes, priority=400)  # before numpydoc's 500
