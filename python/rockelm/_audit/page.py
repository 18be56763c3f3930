"""The review as HTML, for a reader who does not use Python."""

from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from .._common.types import Array
from . import pictures
from .audit import LIKELY
from .markup import Markup, as_text, join, tag
from .review_data import ReviewData

_KEY_COLUMNS = 7  # that fit beside a row's name and target
_MOST_CELLS = 100  # in a row's full listing; a wider table is one of measurements that nobody reads
_SHORT_TEXT, _LONG_TEXT = 240, 5000  # characters of a cell, in a comparison and in the full listing
_MOST_NAMES = 6  # of targets, and of rows with each, in one set of equal rows
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def document(review: ReviewData) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', _title(review))}</head><body>{fragment(review)}</body></html>\n"
    )


def fragment(review: ReviewData) -> str:
    style = tag("style", Markup(files("rockelm._audit").joinpath("page.css").read_text("utf-8")))
    first, *others = review.summary
    opening = [tag("h1", _title(review)), tag("p", first, class_="finding"), tag("p", " ".join(others))]
    sections = [*_picture(review), *_suspects(review), *_conflicts(review)]
    # The last two classes keep a notebook from reading "$5 or $6" as a formula.
    return str(tag("div", style, *opening, *sections, class_="rockelm-review tex2jax_ignore mathjax_ignore"))


def _title(review: ReviewData) -> str:
    return f"Review of the {review.target}s"


def _picture(review: ReviewData) -> list[Markup]:
    if not review.audit.verdicts.any():
        return []
    if review.classes is None:
        note = tag("p", "Each dot is a row. One that would fall outside the frame sits on it.", class_="note")
        return [tag("h2", "How far off the values are"), note, pictures.scatter(review.audit)]
    return [tag("h2", "Which labels are confused"), pictures.confusion(review.audit, review.classes)]


def _suspects(review: ReviewData) -> list[Markup]:
    if len(review.suspects) == 0:
        return []
    listed, width = np.count_nonzero(review.audit.verdicts), len(review.ranking)
    notes = [
        "Worst first."
        if len(review.suspects) == listed
        else f"The worst {len(review.suspects):,} of {listed:,}.",
        "“Likely” marks strong evidence, and “possible” a doubt.",
        "Under each row are the most similar rows that contradict it.",
    ]
    if width > _KEY_COLUMNS:
        notes.append(f"The tables show the {_KEY_COLUMNS} most telling of {width:,} columns.")
    if isinstance(review.audit.index, pd.RangeIndex) and review.audit.index[0] == 0:
        notes.append("Rows are counted from 0.")
    cells = dict(zip(review.cells.index, review.cells.itertuples(index=False, name=None), strict=True))
    cards = [_card(review, cells, *each) for each in zip(review.suspects, review.witnesses, strict=True)]
    return [tag("h2", "Rows to check"), tag("p", " ".join(notes), class_="note"), *cards]


def _card(review: ReviewData, cells: dict[int, Any], row: int, witnesses: Array) -> Markup:
    verdict = "likely" if review.audit.verdicts[row] == LIKELY else "possible"
    suggested = review.names(review.audit.suggested[row])
    heading = tag(
        "h3",
        tag("span", verdict, class_=f"verdict {verdict}"),
        "Row ",
        tag("bdi", _name(review, row)),
        " is recorded as ",
        tag("b", _given(review, row)),
        ", but looks like about " if review.classes is None else ", but looks like ",
        tag("b", _estimate(review, row) if review.classes is None else as_text(suggested)),
    )
    lines = [_line(_name(review, row), _given(review, row), _key_cells(review, cells[row]), "suspect")]
    lines += [
        _line(_name(review, r), _given(review, r), _key_cells(review, cells[r]), "witness") for r in witnesses
    ]
    return tag("section", heading, _table(review, "row", lines), _full_listing(review, cells[row]))


def _estimate(review: ReviewData, row: int) -> str:
    """Round the expected value to the first two digits in which it differs from the recorded one."""
    expected = float(review.audit.suggested[row])
    scale = min(abs(expected), abs(expected - review.audit.given[row]))
    return as_text(round(expected, 1 - int(np.floor(np.log10(scale)))) if 0 < scale < np.inf else expected)


def _full_listing(review: ReviewData, cells: tuple[Any, ...]) -> Markup:
    """Return a folded list of a row's cells, unless its comparison already shows them whole."""
    if len(cells) <= _KEY_COLUMNS and all(len(str(cell)) <= _SHORT_TEXT for cell in cells):
        return Markup()
    entries = [
        tag("div", tag("dt", as_text(review.cells.columns[j])), tag("dd", as_text(cells[j], _LONG_TEXT)))
        for j in np.sort(review.ranking[:_MOST_CELLS])
    ]
    title = "The whole row" if len(cells) <= _MOST_CELLS else f"The row's {_MOST_CELLS} most telling cells"
    return tag("details", tag("summary", title), tag("dl", *entries))


def _conflicts(review: ReviewData) -> list[Markup]:
    if not review.conflicts:
        return []
    count = "One set of rows has" if review.n_conflicts == 1 else f"{review.n_conflicts:,} sets of rows have"
    notes = [
        f"{count} the same cells but not the same {review.target}.",
        f"Either a {review.target} is wrong, or the columns miss what tells the rows apart.",
    ]
    if len(review.conflicts) < review.n_conflicts:
        notes.append(f"These are the worst {len(review.conflicts):,}.")
    examples = review.cells.loc[[rows[0] for rows in review.conflicts]].itertuples(index=False, name=None)
    lines = [
        _line(f"{len(rows):,}", _disagreement(review, rows), _key_cells(review, cells), "conflict")
        for rows, cells in zip(review.conflicts, examples, strict=True)
    ]
    return [
        tag("h2", f"Equal rows with different {review.target}s"),
        tag("p", " ".join(notes), class_="note"),
        tag("section", _table(review, "rows", lines)),
    ]


def _disagreement(review: ReviewData, rows: Array) -> Markup:
    """Return a line for each target among equal `rows`, most doubted first, with the rows that have it."""
    given = review.audit.given[rows]
    targets = pd.unique(given[np.argsort(review.audit.quality[rows], kind="stable")])
    lines = []
    for target in targets[:_MOST_NAMES]:
        holders = rows[given == target]
        names = ", ".join(_name(review, row) for row in holders[:_MOST_NAMES])
        more = f" and {len(holders) - _MOST_NAMES:,} more" if len(holders) > _MOST_NAMES else ""
        noun = "row" if len(holders) == 1 else "rows"
        lines.append(tag("div", tag("b", _given(review, holders[0])), f" in {noun} {names}{more}"))
    if len(targets) > _MOST_NAMES:
        lines.append(tag("div", f"and {len(targets) - _MOST_NAMES:,} more"))
    return join(lines)


def _table(review: ReviewData, first_heading: str, lines: list[Markup]) -> Markup:
    columns = [as_text(name, 60) for name in review.cells.columns[review.ranking[:_KEY_COLUMNS]]]
    heading = tag("tr", *(tag("th", text, scope="col") for text in [first_heading, review.target, *columns]))
    return tag("div", tag("table", heading, *lines, class_="rows"), class_="wide")


def _line(name: str, target: str, cells: list[str], kind: str) -> Markup:
    return tag("tr", *(tag("td", text) for text in [name, target, *cells]), class_=kind)


def _key_cells(review: ReviewData, cells: tuple[Any, ...]) -> list[str]:
    return [as_text(cells[j], _SHORT_TEXT, digits=6) for j in review.ranking[:_KEY_COLUMNS]]


def _name(review: ReviewData, row: int) -> str:
    return as_text(review.audit.index[row])


def _given(review: ReviewData, row: int) -> str:
    return as_text(review.names(review.audit.given[row]))
