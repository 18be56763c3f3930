"""Values as text, and text as numbers."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

LONGEST_VALUE = 100  # characters: longer text is no number or date, and is never matched against one

UNSIGNED = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NUMERAL = re.compile(rf"[-+]?{UNSIGNED}")
_WHOLE = re.compile(r"([-+]?\d+)(?:\.0*)?")
_AMOUNT = re.compile(rf"(?:[<>≤≥~]=?\s?)?[-+]?{UNSIGNED}(?:\+|\s?%|\s[^\W\d]+)?")
DIGITS = re.compile(r"(?:(?<![\w.])-)?(?:(?<![\w.])\.)?\d+(?:[.,']\d+)*")  # in text
TRUTHS = {"false": 0, "true": 1}
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)

_CURRENCY = "[$¢£¥₠-₿]"
_GROUPED = r"[1-9]\d{0,2}(?:(?:[,'\u2019\s]\d{2,3})*[,'\u2019\s]\d{3}(?:\.\d+)?|(?:\.\d{3}){2,})"
_IP_ADDRESS = r"\d+(?:\.[12]\d\d){3}\Z"
_NOTATIONS = {
    "currency": re.compile(rf"[-+(]?(?:[A-Z]{{0,2}}{_CURRENCY}\s?-?\d[\d.,'\s]*|\d[\d.,'\s]*{_CURRENCY})\)?"),
    "thousands": re.compile(rf"(?!{_IP_ADDRESS})[-+]?{_GROUPED}\s?%?"),
    "decimal": re.compile(r"[-+]?(?:\d*|\d{1,3}(?:[.'\s]\d{3})+),\d+(?:[eE][-+]?\d+)?\s?%?"),
    "sign": re.compile(r"\(\d[\d.,]+\)|\d[\d.,]+-"),  # a ledger's negatives
}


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


def notation(text: str) -> str:
    """Name what keeps a number from being read, such as "currency". Otherwise ""."""
    if len(text) > LONGEST_VALUE:
        return ""
    return next((name for name, pattern in _NOTATIONS.items() if pattern.fullmatch(text.strip())), "")


def is_amount(text: str) -> bool:
    """Say whether text is a number in any notation, perhaps with a bound or a unit, as in "<5" or "5 kg"."""
    return len(text) <= LONGEST_VALUE and bool(_AMOUNT.fullmatch(plain(text).strip()) or notation(text))


def find_notation(texts: Iterable[str]) -> tuple[str, str] | None:
    """Return a text that has a notation, and its name. One "1,5" shows that "1,524" has a decimal comma."""
    examples: dict[str, str] = {}
    for text in texts:
        if len(text) <= LONGEST_VALUE and not NUMERAL.fullmatch(text):
            for name in map(notation, [text, *DIGITS.findall(plain(text))]):
                examples.setdefault(name, text)
    found = (name for name in ("currency", "sign", "decimal", "thousands") if name in examples)
    return next(((examples[name], name) for name in found), None)
