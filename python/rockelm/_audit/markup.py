"""HTML in which text is escaped unless it was made here, so that users' text stays text."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd


class Markup(str):
    """A string that is already HTML."""


def join(parts: Iterable[str]) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else _escape(part) for part in parts))


def tag(name: str, /, *children: str, **attributes: str) -> Markup:
    """Return an element. An attribute's name loses a trailing underscore, and its others become hyphens."""
    pairs = (f' {key.rstrip("_").replace("_", "-")}="{_escape(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{''.join(pairs)}>{join(children)}</{name}>")


def _escape(text: str) -> str:
    return html.escape(text.encode("utf-8", "replace").decode())  # a lone surrogate cannot be written


def as_text(value: Any, longest: int = 200, digits: int = 12) -> str:
    """Return a cell, label or row name as a person would write it, cut to `longest` characters."""
    if isinstance(value, tuple):  # from an index of several levels
        text = ", ".join(map(as_text, value))
    elif pd.isna(value) is True:
        text = ""
    elif isinstance(value, float | np.floating):
        text = _number(value, digits)
    elif isinstance(value, pd.Timestamp):
        text = str(value).removesuffix(" 00:00:00")
    else:
        text = str(value)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _number(value: Any, digits: int) -> str:
    shortest = float(str(value))  # a float32 gains no digits this way
    return f"{shortest:.0f}" if 10**digits <= abs(shortest) < 1e16 else f"{shortest:.{digits}g}"
