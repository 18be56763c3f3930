"""Values as text, and what their spellings share."""

import re
import unicodedata
from typing import Any

import numpy as np

LONGEST_VALUE = 100  # characters: longer text is no number or date, and is never matched against one

UNSIGNED = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NUMERAL = re.compile(rf"[-+]?{UNSIGNED}")
_WHOLE = re.compile(r"([-+]?\d+)(?:\.0*)?")
TRUTHS = {"false": False, "true": True}
MISSING_WORDS = {"?", "NA", "N/A", "n/a", "#N/A", "#NA", "#N/A N/A", "<NA>", "NULL", "null", "None"}
MISSING_WORDS |= {"NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def spell(value: Any) -> str:
    """Return the name of a value's level. A missing value's is ""."""
    if isinstance(value, str):
        return str(value) if value.strip() else ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    return "" if value is None else str(value)


def plain(text: str) -> str:
    """Respell separate accents, no-break spaces, full-width forms and the minus sign."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")


def meaning(level: str) -> str | float:
    """Return what all spellings of a value share, such as 1 for "01", "1.0" and "TRUE"."""
    text = level.strip()
    if len(text) > LONGEST_VALUE:
        return text
    text = plain(text)
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])  # a float would merge long codes
    if not NUMERAL.fullmatch(text):
        return TRUTHS.get(text.lower(), text)
    number = float(text)
    if abs(number) < _LARGEST_FLOAT32 and float(np.float32(number)) == number:
        return float(str(np.float32(number)))  # 0.10000000149 is how 0.1 comes out of a float32
    return number
