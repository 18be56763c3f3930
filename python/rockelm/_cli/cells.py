"""What a whole file says about its cells: its decimal mark, and its words for a missing value."""

import warnings
from argparse import Namespace

import pandas as pd

from .._table.kinds import Column, NumberColumn, NumberOrWordColumn
from .._table.kinds.base import distinct, may_hold_text, refusal, texts_in
from .._table.kinds.numerals import Notation, Numerals, possible_marks, read_text
from .._table.kinds.spelling import MISSING_WORDS, plain, spell
from .._table.reader import fit_reader
from .formats import format_of

_TELLING_ROWS = 200  # enough to show a file's decimal mark


def file_notation(table: pd.DataFrame, options: Namespace) -> Notation:
    if mark := options.decimal or {",": ".", ".": ","}.get(options.thousands):
        return Notation(mark)
    texts = {text for _, column in table[:_TELLING_ROWS].items() for text in _texts(column)}
    marks = {possible_marks(text) for text in texts if "." in text or "," in text} - {"", ".,"}
    return Notation(likely=marks.pop() if len(marks) == 1 else "." * (table.attrs.get("sep") == ","))


def training_cells(table: pd.DataFrame, notation: Notation, options: Namespace) -> pd.DataFrame:
    """Several spellings of a missing value, such as "None" beside empty cells, may each mean something else.

    They stay where they can be levels. Elsewhere prediction will clear them, so training does too.
    """
    written = {name: _as_written(table[name], notation, options) for name in table}
    words = {name: missing_words(column, options) for name, column in written.items()}
    X = pd.DataFrame({n: _replaced(written[n], dict.fromkeys(words[n])) for n in table}, table.index)
    if varied := [name for name in table if len(words[name]) + written[name].hasnans > 1]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the fit gives them
            kinds = dict(zip(X, fit_reader(X, options.categorical).all_columns, strict=True))
        for name in varied:
            if kinds[name].n_levels or X[name].isna().all():
                X[name] = written[name]
    return X


def _as_written(column: pd.Series, notation: Notation, options: Namespace) -> pd.Series:
    """Numbers are read ahead of the fit, which does not know the file's notation."""
    column, is_listed = column.infer_objects(), column.name in options.categorical
    if may_hold_text(column) and not is_listed and (numerals := Numerals(column)).is_numeric():
        return numerals.read(notation)[0]
    return unified(column)


def prediction_cells(column: pd.Series, kind: Column, notation: Notation, options: Namespace) -> pd.Series:
    """A level that the model knows stays as it is."""
    missing = [word for word in missing_words(column, options) if not kind.knows(word)]
    column = _replaced(column, dict.fromkeys(missing))
    if isinstance(kind, NumberColumn | NumberOrWordColumn) and may_hold_text(column):
        mark, reads_symbols = notation.decimal or kind.decimal, getattr(kind, "reads_symbols", True)
        return Numerals(column).read(Notation(mark, notation.likely, reads_symbols))[0]
    unknown = [text for text in _texts(column) if kind.n_levels and not kind.knows(text)]
    respelled = {text: spell(read_text(text, notation.decimal or notation.likely or ".")) for text in unknown}
    return _replaced(column, {text: new for text, new in respelled.items() if new and kind.knows(new)})


def as_typed(column: pd.Series, options: Namespace) -> pd.Series:
    """Return a workbook's cells as the text that a CSV file would have."""
    return column.map(spell, na_action="ignore") if format_of(options.data) == "excel" else column


def unified(column: pd.Series) -> pd.Series:
    """Merge texts that differ only in how an accent or a space is encoded."""
    texts = _texts(column)
    respelled = {text: plain(text) for text in texts if not text.isascii()}
    return _replaced(column, {text: new for text, new in respelled.items() if new != text and new in texts})


def missing_words(column: pd.Series, options: Namespace) -> set[str]:
    """Parquet has nulls, and needs no word for them."""
    return set() if format_of(options.data) == "parquet" else MISSING_WORDS & _texts(column)


def refuse_rows(column: pd.Series, is_bad: pd.Series, finding: str, remedy: str) -> None:
    if is_bad.any():
        rows = f"{is_bad.sum()} rows, first in row" if is_bad.sum() > 1 else "row"
        raise refusal(column, f"{finding} in {rows} {is_bad.idxmax()}. {remedy}")


def _texts(column: pd.Series) -> set[str]:
    return set(texts_in(distinct(column)[1])) if may_hold_text(column) else set()


def _replaced(column: pd.Series, new: dict[str, str | None]) -> pd.Series:
    return column.map(lambda cell: new.get(cell, cell)) if new else column
