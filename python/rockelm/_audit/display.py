"""Values as a person would write them."""

from typing import Any

import numpy as np
import pandas as pd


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
