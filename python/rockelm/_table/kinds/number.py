"""Numbers, and numbers among which a few cells hold words."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._common.types import Array
from .base import Column, Parts, distinct, listed, place, quoted, refusal, warn
from .category import CodedColumn, fit_levels
from .ignored import IgnoredColumn
from .numerals import REAL, Notation, Numerals, possible_marks
from .profile import MANY_LEVELS, Profile
from .spelling import LONGEST_VALUE, NUMERAL, plain, spell

_NUMBERS = {"floating", "integer", "decimal", "boolean"}
_PLAIN_NUMBERS = {float, int, bool, type(None), np.float64, np.int64}
_FIRST_ROWS = 64  # which rule out most columns as row keys
_EVEN_STEPS = 0.8  # of the steps between sorted values: so many are equal only in a counter
_EXPECTED_TIES = 12  # amounts that should tie this often fail to tie once in 160,000 columns

_NO_WORD = "#"  # a word is the cell's text with this in place of its number
_DIGITS = re.compile(r"(?:(?<![\w.])-)?(?:(?<![\w.])\.)?\d+(?:[.,']\d+)*")  # in text


@dataclass(frozen=True, eq=False)
class NumberColumn(Column):
    decimal: str = ""  # the mark, if training had text that showed it
    n_numbers = 1
    description = "number", ""

    def __post_init__(self) -> None:
        self._require(self.decimal in ("", ".", ","), "its decimal mark is unknown")

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if profile.holds == "complex":
            raise ValueError(f"Column {profile.name!r} must hold real numbers. Complex data not supported.")
        if profile.holds not in _NUMBERS:
            return None
        # A key would give away the targets of a sorted table, and hide a row that was entered twice.
        if _counts_rows(profile) and not all(map(_counts_rows, profile.table.columns)):  # one must be left
            remedy = "If it measures time, name it as the time column."
            warn(profile.name, f"counts the rows, like an identifier, and is ignored. {remedy}")
            return IgnoredColumn("row key")
        return cls(profile.decimal or "")

    def read(self, cells: pd.Series) -> Parts:
        if cells.dtype.kind not in "biuf":
            cells, _ = Numerals(cells).read(Notation(self.decimal))
        if cells.dtype == object:
            odd = next(value for value in cells if not isinstance(value, REAL | None))
            raise refusal(cells, f"must hold real numbers, but has {place(cells, odd)}. Correct or clear it.")
        in_numpy = isinstance(cells.dtype, np.dtype)
        return Parts([cells.values if in_numpy else cells.to_numpy(dtype=float, na_value=np.nan)])

    def read_plainly(self, values: list[Any]) -> Parts | None:
        return Parts([values]) if {*map(type, values)} <= _PLAIN_NUMBERS else None


def _are_whole(values: Array) -> Array | np.bool_:
    return np.all(np.isfinite(values) & (values == np.round(values)), axis=0)


def may_have_row_key(X: Array) -> bool:
    """Say whether some column of an array is whole and never ties, in the first few different rows."""
    first_few = np.sort(np.unique(X[:_FIRST_ROWS], axis=0).astype(float), axis=0)
    return bool(np.any(_are_whole(first_few) & np.all(first_few[1:] > first_few[:-1], axis=0)))


def _counts_rows(profile: Profile) -> bool:
    """A key is whole, never ties, and is spaced too evenly or too closely to be an amount."""
    if profile.holds not in _NUMBERS - {"boolean"}:
        return False
    values = NumberColumn().read(profile.cells).numbers[0]
    if not (_are_whole(values[:_FIRST_ROWS]) and _are_whole(values)):
        return False
    steps = np.diff(np.sort(values)).astype(float)
    steps = steps[steps != 0]
    if len(steps) < MANY_LEVELS:
        return False
    middle = steps[len(steps) // 4 : -len(steps) // 4]
    expected_ties = len(middle) ** 2 / (2 * middle.sum())
    if expected_ties < _EXPECTED_TIES and np.mean(steps == np.median(steps)) < _EVEN_STEPS:
        return False
    if len(steps) + 1 != len(profile.table.distinct_rows):
        return False
    # Beside a few levels, such as a dose beside a sex, only 0, 1, 2, ... or 1, 2, 3, ... is surely a key.
    is_row_number = values.min() in (0, 1) and bool(np.all(steps == 1))
    return profile.n_other_rows() > (1 if is_row_number else MANY_LEVELS)


@dataclass(frozen=True, eq=False)
class NumberOrWordColumn(CodedColumn):
    """Gives the number in each cell, if any, and a code for the text around it."""

    decimal: str = ""
    reads_symbols: bool = True
    n_numbers = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(self.decimal in ("", ".", ","), "its decimal mark is unknown")

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if profile.decimal is None:
            return None
        words: Counter[str] = Counter()
        for text, count in profile.level_counts.items():
            words[_split(text)[1]] += count
        example = next((text for text in profile.level_counts if _split(text)[1] not in ("", _NO_WORD)), "")
        finding = f"holds numbers and words, such as {quoted(example)}, and is used as a number and a word."
        warn(profile.name, f"{finding} If these are codes, list it in categorical_features.")
        return cls(*fit_levels(profile.name, dict(sorted(words.items()))), profile.decimal)

    def read(self, cells: pd.Series) -> Parts:
        if cells.dtype.kind not in "biufcmM":
            cells, _ = Numerals(cells).read(Notation(self.decimal, reads_symbols=self.reads_symbols))
        if cells.dtype != object:
            numbers = NumberColumn().read(cells).numbers[0]
            return Parts([numbers], np.where(np.isnan(numbers), self.code(""), self.code(_NO_WORD)))
        positions, values = distinct(cells)
        amounts, words = zip(*(_split(spell(value)) for value in values), strict=True)
        return Parts([np.array(amounts)[positions]], np.array(list(map(self.code, words)))[positions])

    def describe(self) -> tuple[str, str]:
        words = [word for word in self.named_levels if word not in ("", _NO_WORD)]
        return "number or word", listed(words, 3) or "only rare words"


def _split(text: str) -> tuple[float, str]:
    """Return the last number in the text, and the word that remains."""
    text = plain(text.strip()[:LONGEST_VALUE])
    if NUMERAL.fullmatch(text) or text.lower() in ("inf", "-inf"):
        return float(text), _NO_WORD
    *_, last = None, *(NUMERAL if possible_marks(text) else _DIGITS).finditer(text)
    if last is None or not NUMERAL.fullmatch(last[0]):
        return np.nan, text
    return float(last[0]), text[: last.start()] + _NO_WORD + text[last.end() :]
