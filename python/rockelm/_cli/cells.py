"""The text in a file's cells as missing values, numbers and levels, refusing what would be misread."""

import re
from argparse import Namespace
from collections.abc import Collection, Mapping
from decimal import Decimal
from numbers import Real
from typing import NoReturn

import numpy as np
import pandas as pd

from .._table.kinds.base import RawColumn, factorize, quoted
from .._table.kinds.spelling import LONGEST_VALUE, TRUTHS, find_notation, is_amount, meaning, plain, spell
from .formats import format_of

_MISSING_WORDS = {"?", "NA", "N/A", "n/a", "#N/A", "#NA", "#N/A N/A", "<NA>", "NULL", "null", "None"}
_MISSING_WORDS |= {"NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
_SURE_DIGITS = 10  # on which any two readers of a number agree
_REMEDIES = {
    "": "Correct it",
    "currency": "Remove the currency signs",
    "sign": "Write a negative number with its minus sign first",
    "decimal": "Correct it or set --decimal and, if need be, --thousands",
    "thousands": "Set --thousands if this is a thousands separator, or --decimal if it is a decimal mark",
}


def training_cells(column: pd.Series, options: Namespace, is_category: bool) -> pd.Series:
    texts = _texts(column)
    missing = _missing_words(texts, options)
    words = [text for text in texts if text not in missing]
    standard = _standard(words, options)
    amounts = sum(is_amount(standard.get(word, word)) or word.lower() in TRUTHS for word in words)
    if texts and not is_category and 2 * amounts >= len(words):
        hint = f", or add --categorical {column.name!r} if these are codes"
        return _amounts(column, options, words_allowed=True, alternative=hint)
    # Several spellings of a missing value, such as "None" beside empty cells, may each mean something else.
    missing = missing if len(missing) + column.hasnans == 1 else set()
    known = set(words)
    lookalikes = {word: plain(word) for word in words if plain(word) != word and plain(word) in known}
    return replaced(column, lookalikes | dict.fromkeys(missing))


def prediction_cells(column: pd.Series, options: Namespace, kind: str, levels: Collection[str]) -> pd.Series:
    """Read a column as the model's `kind`. A level that it knows is never a missing value."""
    if kind in ("number", "number or word"):
        return _amounts(column, options, words_allowed=kind != "number", levels=levels)
    unknown = [text for text in _texts(column) if text not in levels]
    standard = {text: level for text, level in _standard(unknown, options).items() if level in levels}
    return replaced(column, standard | dict.fromkeys(_missing_words(unknown, options)))


def number_cells(column: pd.Series, options: Namespace, alternative: str = "") -> pd.Series:
    """Read a column that may hold only finite numbers or nothing. Errors end in `alternative`."""
    cells = column if pd.api.types.is_numeric_dtype(column) else column.astype(object)
    cells = _amounts(cells, options, words_allowed=False, alternative=alternative)
    if not pd.api.types.is_numeric_dtype(cells):
        for row, cell in cells.dropna().items():
            if not isinstance(cell, Real | Decimal):  # such as a date
                raise ValueError(f"Column {column.name!r} should be numeric, but row {row} holds {cell}.")
    numbers = cells.dropna().astype(float).reindex(cells.index)
    if (is_infinite := np.isinf(numbers)).any():
        raise ValueError(f"Column {column.name!r} holds infinity in row {is_infinite.idxmax()}. Correct it.")
    return numbers


def canonical(cell: object, options: Namespace) -> str:
    """Spell a cell alike whether it was read as text or as a number. A missing value becomes ""."""
    text = _standard([cell], options).get(cell, cell) if isinstance(cell, str) else spell(cell)
    value = "" if text in _MISSING_WORDS else meaning(text)
    return " ".join(value.split()) if isinstance(value, str) else f"{value:.{_SURE_DIGITS}g}"


def _amounts(
    column: pd.Series,
    options: Namespace,
    words_allowed: bool,
    levels: Collection[str] = (),
    alternative: str = "",
) -> pd.Series:
    if not (texts := _texts(column)):
        return column
    missing = _missing_words([text for text in texts if text not in levels], options)
    texts = [text for text in texts if text not in missing]
    standard = _standard(texts, options)
    strange = [text for text in texts if text not in standard]
    if found := find_notation(strange):
        _refuse(column, found[0], _REMEDIES[found[1]] + alternative)
    if foreign := [text for text in strange if options.decimal != "." and "." in text and is_amount(text)]:
        _refuse(column, foreign[0], _REMEDIES["decimal"] + alternative)
    numbers = {text: _number(standard.get(text, text)) for text in texts}
    if not (words := [text for text, number in numbers.items() if number is None]):
        cells = replaced(column, numbers | dict.fromkeys(missing, np.nan))
        return cells.where(cells.notna(), np.nan).infer_objects()
    if not words_allowed:
        _refuse(column, words[0], _REMEDIES[""] + alternative)
    return replaced(column, standard | dict.fromkeys(missing))


def _number(text: str) -> float | None:
    try:
        return None if "_" in text else float(TRUTHS.get(text.lower(), plain(text)))
    except ValueError:
        return None


def _standard(texts: list[str], options: Namespace) -> dict[str, str]:
    """Respell each text that holds one number in the file's style, with a point and no separators."""
    group = r"\s" if options.thousands == " " else re.escape(options.thousands)
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d+" if group else r"\d+"
    mark = re.escape(options.decimal)
    pattern = re.compile(
        rf"([<>≤≥~=\s]*[-+]?)({whole}|(?={mark}\d))({mark}\d*)?((?:[eE][-+]?\d+)?(?:\+|\s?%|\s[^\W\d]+)?)"
    )
    matches = (pattern.fullmatch(text) for text in texts if len(text) <= LONGEST_VALUE)
    return {
        match[0]: match[1]
        + re.sub(r"\D", "", match[2])
        + (match[3] or "").replace(options.decimal, ".")
        + match[4]
        for match in matches
        if match
    }


def _texts(column: pd.Series) -> list[str]:
    if not pd.api.types.is_string_dtype(column.dtype) or isinstance(column.dtype, pd.CategoricalDtype):
        return []
    return [value for value in factorize(RawColumn(column.name, column.array))[1] if isinstance(value, str)]


def _missing_words(texts: list[str], options: Namespace) -> set[str]:
    """Parquet has nulls, and needs no word for them."""
    return set() if format_of(options.data) == "parquet" else _MISSING_WORDS.intersection(texts)


def replaced(column: pd.Series, new: Mapping[str, object]) -> pd.Series:
    if not new:
        return column
    cells = [new.get(cell, cell) for cell in column.tolist()]
    return pd.Series(cells, column.index, dtype=object, name=column.name)


def _refuse(column: pd.Series, text: str, remedy: str) -> NoReturn:
    row = column.index[column.isin([text])][0]
    raise ValueError(
        f"Column {column.name!r} should be numeric, but row {row} holds the text {quoted(text)}. {remedy}."
    )
