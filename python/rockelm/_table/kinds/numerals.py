"""Numbers as people write them: with separators, a currency sign, a percent sign or a ledger's minus."""

import re
from collections import Counter
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .base import distinct, place, refusal, texts_in, warn
from .spelling import LONGEST_VALUE, MISSING_WORDS, NUMERAL, TRUTHS, UNSIGNED, plain

_FEW_VALUES = 10  # such as "0", "1", "2", "3+", which lose nothing as a category
_MOST_CODES = 0.02  # of the different values: so few may be slips
_CODE = re.compile(r"0\d+|\d{17,}")  # as a number, it would lose digits
_WORDS = TRUTHS | {"inf": np.inf, "-inf": -np.inf} | dict.fromkeys(["", *map(str.lower, MISSING_WORDS)])
_SIGNED = np.int8 | np.int16 | np.int32 | np.int64 | np.longlong  # np.integer would take in np.timedelta64
REAL = int | float | Decimal | np.bool_ | _SIGNED | np.unsignedinteger | np.floating

_SIGN = r"(?:[A-Z]{0,2}[$¢£¥₠-₿]|\b(?:USD|EUR|GBP|CHF|JPY)\b)"
_CURRENCY = re.compile(rf"(?<!\d){_SIGN}|{_SIGN}(?!\d)")
_AMOUNT = re.compile(
    r"(?P<bound>(?:[<>≤≥~]=?\s?)?)(?:(?P<bracket>\()|(?P<sign>[-+]))?\s*"
    r"(?P<digits>[.,]?\d(?:[\d.,'\u2019 ]*[\d.])?(?:[eE][-+]?\d{1,3})?)(?P<percent>\s?%)?"
    r"(?(bracket)\s?\)|(?P<minus>\s?-)?)(?P<unit>\+|\s[^\W\d]+|)"
)
_DIGITS = {  # by decimal mark. India groups by twos, and 192.168.100.101 is an address.
    ".": re.compile(rf"{UNSIGNED}|[1-9]\d?\d?(?:(?:,\d\d)*(?:,\d{{3}})+|(?:['\u2019 ]\d{{3}})+)(?:\.\d+)?"),
    ",": re.compile(r"\d*,?\d+(?:[eE].+)?|(?!1..(?:\.[0-2]..){3}$)[1-9]\d?\d?(?:[.'\u2019 ]\d{3})+(?:,\d+)?"),
}
_NEVER_A_WORD = re.compile(r"[$¢£¥₠-₿]|^\(\d[\d.,]+\)$|^\d[\d.,]+-$")


class Notation(NamedTuple):
    """What is known of a column's decimal mark before a look at its cells."""

    decimal: str = ""  # from training or an option
    likely: str = ""  # from the rest of its file
    reads_symbols: bool = True  # without it, "85%" is 85 and a word, as formats 1 and 2 have it


def _amount(text: str) -> re.Match[str] | None:
    bare, n_signs = _CURRENCY.subn("", plain(text)) if len(text) <= LONGEST_VALUE else ("", 0)
    return _AMOUNT.fullmatch("0" if n_signs and bare.strip() == "-" else bare.strip())  # a ledger's zero


def possible_marks(text: str) -> str:
    """Return the decimal marks with which text is an amount, such as "$1,212.68", "<5" or "5 kg"."""
    amount = _amount(text)
    return "".join(mark for mark, form in _DIGITS.items() if amount and form.fullmatch(amount["digits"]))


def read_text(text: str, decimal: str, reads_symbols: bool = True) -> Any:
    """Return the number that the text is, None if it is missing, or else text with its amount respelled."""
    if (decimal == "." or "." not in text) and NUMERAL.fullmatch(numeral := text.replace(decimal, ".")):
        return float(numeral)
    if not ((amount := _amount(text)) and _DIGITS[decimal].fullmatch(amount["digits"])):
        return _WORDS.get(text.strip().lower(), text) if reads_symbols else text
    digits = re.sub(rf"[^-+\deE{decimal}]", "", amount["digits"]).replace(decimal, ".")
    digits += "0" * (digits[-4:-3] == "." and digits[-3:].isdigit())  # "1.5240" cannot be thousands
    if not (reads_symbols or _NEVER_A_WORD.search(text.strip())):
        return plain(text).replace(amount["digits"], digits)
    sign = "-" if amount["bracket"] or amount["minus"] else amount["sign"] or ""
    numeral = sign + (str(Decimal(digits).scaleb(-2)) if amount["percent"] else digits)
    return amount["bound"] + numeral + amount["unit"] if amount["bound"] or amount["unit"] else float(numeral)


class Numerals:
    """A column that may hold numbers as text."""

    def __init__(self, cells: pd.Series) -> None:
        self._cells, (self.positions, self.values) = cells, distinct(cells)
        # Texts that differ only in their digits are written alike, so one of each shape speaks for all.
        texts = texts_in(reversed(self.values))
        joined = "\n".join([text.replace("\n", " ") for text in texts])
        shapes = joined.translate(str.maketrans("23456789", "1" * 8)).replace("10", "11").split("\n")
        self._counts, self._examples = Counter(shapes), dict(zip(shapes, texts, strict=False))

    def is_numeric(self) -> bool:
        """Say whether the values are all numbers, or are many and mostly amounts. Codes are neither."""
        typed = [isinstance(value, REAL) for value in self.values[:-1] if not isinstance(value, str)]
        n_values, n_numbers, n_amounts, n_codes = len(typed), sum(typed), sum(typed), 0
        for shape in self._examples:
            marks, count = possible_marks(shape), self._counts[shape]
            if (value := read_text(shape, marks[:1] or ".")) is not None:
                n_values += count
                n_numbers += count * (not isinstance(value, str))
                n_amounts += count * bool(marks)
                n_codes += count * bool(_CODE.fullmatch(shape.strip()))
        has_enough = n_numbers == n_values or 2 * n_amounts >= n_values > _FEW_VALUES
        return has_enough and n_codes < _MOST_CODES * n_values

    def read(self, notation: Notation) -> tuple[pd.Series, str]:
        """Return the cells after `read_text`, as floats if no text is left, and the decimal mark."""
        cells, mark, symbols = self._cells, self._decimal_mark(notation), notation.reads_symbols
        if len(signs := {sign for shape in self._examples for sign in _CURRENCY.findall(shape)}) > 1:
            warn(cells.name, f"mixes the currencies {', '.join(sorted(signs))}, which count alike.")
        are_plain = mark != "," and all(map(NUMERAL.fullmatch, self._examples))  # which is four times quicker
        read: Any = float if are_plain else lambda text: read_text(text, mark or ".", symbols)
        values = [read(value) if isinstance(value, str) else value for value in self.values]
        dtype = float if all(issubclass(kind, REAL | None) for kind in set(map(type, values))) else object
        return pd.Series(np.fromiter(values, dtype)[self.positions], cells.index, dtype, cells.name), mark

    def _decimal_mark(self, notation: Notation) -> str:
        """One "1,5" shows that "1,524" has a decimal comma. Without such a cell, `notation` decides."""
        cells, mark = self._cells, notation.likely or notation.decimal
        shown = {possible_marks(text): text for text in self._examples.values() if "." in text or "," in text}
        if len(marks := [each for each in _DIGITS if each in shown]) == 2:
            found = f"{place(cells, shown['.'])} and {place(cells, shown[','])}"
            raise refusal(cells, f"mixes decimal points and decimal commas: {found}. Correct one of them.")
        if marks and mark not in ("", *marks):
            found = f"has {place(cells, shown[marks[0]])}, read as a number, though {mark!r} was expected"
            warn(cells.name, f"{found} as its decimal mark. If it is a code, see categorical_features.")
        if marks or (text := shown.get(".,")) is None:
            return "".join(marks) or mark
        doubt = f"has {place(cells, text)}, which may hold a thousands separator or a decimal mark."
        remedy = "Convert it to numbers or, in a command, set --decimal or --thousands."
        if not mark and "," in text:
            raise refusal(cells, f"{doubt} {remedy} If these are codes, list it in categorical_features.")
        if not mark or (mark != notation.decimal and mark not in text):
            warn(cells.name, f"{doubt} It is read as {read_text(text, mark or '.')}. {remedy}")
        return mark or "."
