"""Numbers, and numbers among which a few cells hold words."""

import re
from collections import Counter
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from ..._common.types import Array
from .base import Column, Parts, RawColumn, distinct, is_blank, not_a_cell, quoted, warn
from .category import CodedColumn, fit_levels
from .ignored import IgnoredColumn
from .profile import MANY_LEVELS, Profile
from .spelling import DIGITS, LONGEST_VALUE, NUMERAL, TRUTHS, find_notation, is_amount, notation, plain, spell

_NUMBERS = {"floating", "integer", "decimal", "boolean"}
_FEW_VALUES = 10  # such as "0", "1", "2", "3+", which lose nothing as a category
_FIRST_ROWS = 64  # which rule out most columns as row keys
_EVEN_STEPS = 0.8  # of the steps between sorted values: so many are equal only in a counter
_EXPECTED_TIES = 12  # amounts that should tie this often fail to tie once in 160,000 columns

_NO_WORD = "#"  # a word is the cell's text with this in place of its number
_PADDED = re.compile(r"0\d+")
_REMEDIES = {
    "currency": "a currency sign. Remove the signs and any thousands separators",
    "thousands": "a thousands separator. Remove the separators, as pandas.read_csv does with thousands=','",
    "decimal": "a decimal comma. Convert it to numbers, as pandas.read_csv does with decimal=','",
    "sign": "a ledger's notation. Write a negative number with its minus sign first",
}


def _not_a_number(name: Any, text: str, style: str, alternative: str = "") -> ValueError:
    problem = f"must hold numbers, but has the text {quoted(text)}. Correct it, or leave it empty"
    if style:
        problem = f"looks numeric but holds text, such as {quoted(text)}, with {_REMEDIES[style]}"
    return ValueError(f"Column {name!r} {problem}{alternative}.")


@dataclass(frozen=True, eq=False)
class NumberColumn(Column):
    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if profile.holds == "complex":
            raise ValueError(f"Column {profile.name!r} must hold real numbers. Complex data not supported.")
        is_mixed = profile.holds.startswith("mixed")
        if not (
            all(isinstance(v, Number) for v in profile.values) if is_mixed else profile.holds in _NUMBERS
        ):
            return None
        if _is_row_key(profile):
            warn(
                profile.name,
                "counts the rows, like an identifier, and is ignored. "
                "If it measures time, pass it as a date or a duration.",
            )
            return IgnoredColumn("row key")
        return cls()

    @property
    def n_numbers(self) -> int:
        return 1

    def read(self, cells: RawColumn) -> Parts:
        dtype = cells.dtype
        if dtype.kind in "biuf":
            in_numpy = isinstance(dtype, np.dtype)
            return Parts([cells.array if in_numpy else cells.array.to_numpy(dtype=float, na_value=np.nan)])
        if dtype.kind in "cmM" and not cells.is_empty():
            raise ValueError(f"Column {cells.name!r} must hold real numbers, not {dtype}.")
        positions, values = distinct(cells)
        return Parts([np.array([_number(value, cells.name) for value in values])[positions]])

    def describe(self) -> tuple[str, str]:
        return "number", ""


def _number(value: Any, name: Any) -> float:
    if is_blank(value):
        return np.nan
    try:
        return float(TRUTHS.get(value.strip().lower(), plain(value)) if isinstance(value, str) else value)
    except ValueError:
        raise _not_a_number(name, value, notation(value)) from None
    except TypeError:
        raise not_a_cell(name, value) from None


def _are_whole(values: Array) -> bool:
    return bool(np.all(np.isfinite(values) & (values == np.round(values))))


def may_have_row_key(X: Array) -> bool:
    """Say whether some column of an array is whole and never ties, in the first few different rows."""
    first_few = np.sort(np.unique(X[:_FIRST_ROWS], axis=0).astype(float), axis=0)
    is_whole, never_ties = first_few == np.round(first_few), first_few[1:] > first_few[:-1]
    return bool(np.any(is_whole.all(axis=0) & never_ties.all(axis=0)))


def _is_row_key(profile: Profile) -> bool:
    """Say whether the column numbers the rows, and some other column is left to learn from.

    A key would give away the targets of a sorted table, and hide a row that was entered twice.
    """
    return _counts_rows(profile) and not all(map(_counts_rows, profile.neighbours))


def _counts_rows(profile: Profile) -> bool:
    """A key is whole, never ties, and is spaced too evenly or too closely to be an amount."""
    if profile.holds not in _NUMBERS - {"boolean"}:
        return False
    values = NumberColumn().read(profile.cells).numbers[0]
    if not (_are_whole(values[:_FIRST_ROWS]) and _are_whole(values)):
        return False
    steps = np.diff(np.unique(values)).astype(float)
    if len(steps) < MANY_LEVELS:
        return False
    middle = steps[len(steps) // 4 : -len(steps) // 4]
    expected_ties = len(middle) ** 2 / (2 * middle.sum())
    if expected_ties < _EXPECTED_TIES and np.mean(steps == np.median(steps)) < _EVEN_STEPS:
        return False
    if len(steps) + 1 != profile.n_distinct_rows:
        return False
    # Beside a few levels, such as a dose beside a sex, only 0, 1, 2, ... or 1, 2, 3, ... is surely a key.
    is_row_number = values.min() in (0, 1) and bool(np.all(steps == 1))
    return profile.n_other_rows() > (1 if is_row_number else MANY_LEVELS)


@dataclass(frozen=True, eq=False)
class NumberOrWordColumn(CodedColumn):
    """Gives the number in each cell, if any, and a code for the text around it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(self.n_levels, "it has no levels")

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if profile.holds == "categorical" or len(profile.values) <= _FEW_VALUES:
            return None
        if profile.share(is_amount) < 0.5:
            return None
        texts = [text for text in profile.level_counts if text]
        _refuse_notations(profile.name, texts, ", or list the column in categorical_features")
        if profile.share(lambda text: _PADDED.fullmatch(text.strip())) > 0.02:  # codes, such as "02134"
            return None
        words: Counter[str] = Counter()
        for text, count in profile.level_counts.items():
            words[_split(text)[1]] += count
        example = next((text for text in texts if _split(text)[1] != _NO_WORD), None)
        finding = "holds numbers as text, and is used as numbers"
        if example is not None:
            finding = (
                f"holds numbers and words, such as {quoted(example)}, and is used as a number and a word"
            )
        warn(profile.name, f"{finding}. If these are codes, list it in categorical_features.")
        return cls(*fit_levels(dict(sorted(words.items()))))

    @property
    def n_numbers(self) -> int:
        return 1

    def read(self, cells: RawColumn) -> Parts:
        if cells.dtype.kind in "biufcmM":
            numbers = NumberColumn().read(cells).numbers[0]
            return Parts([numbers], self._codes([_NO_WORD, ""])[np.isnan(numbers).astype(int)])
        positions, values = distinct(cells)
        texts = [spell(value) for value in values]
        _refuse_notations(cells.name, texts)
        amounts, words = zip(*map(_split, texts), strict=True)
        return Parts([np.array(amounts)[positions]], self._codes(list(words))[positions])

    def describe(self) -> tuple[str, str]:
        words = [word for word in self.levels if word not in ("", _NO_WORD)]
        return "number or word", ", ".join(words[:3]) + ", ..." * (len(words) > 3) or "numbers as text"


def _split(text: str) -> tuple[float, str]:
    """Return the last number in the text, and the word that remains."""
    text = plain(text.strip()[:LONGEST_VALUE])
    if NUMERAL.fullmatch(text) or text.lower() in ("inf", "-inf"):
        return float(text), _NO_WORD
    *_, last = None, *(NUMERAL if is_amount(text) else DIGITS).finditer(text)
    if last is None or not NUMERAL.fullmatch(last[0]):
        return np.nan, text
    return float(last[0]), text[: last.start()] + _NO_WORD + text[last.end() :]


def _refuse_notations(name: Any, texts: list[str], alternative: str = "") -> None:
    if found := find_notation(texts):
        raise _not_a_number(name, *found, alternative)
