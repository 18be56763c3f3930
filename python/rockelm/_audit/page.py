"""What the review's templates show. They escape all of it, so users' text stays text."""

import base64
import hashlib
from datetime import date
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .._common.inert import inert_text, without_controls
from .._common.types import Array
from .._table.kinds.spelling import spell
from . import pictures
from .answers import row_numbers
from .audit import LIKELY
from .display import as_text
from .outliers import OutlyingCells
from .review_data import ReviewData
from .similar_labels import look_alikes

_KEY_COLUMNS = 7  # that fit beside a row's name and target
_MOST_CELLS = 100  # in a row's full listing; a wider table is one of measurements that nobody reads
_PROSE = 50  # characters, beyond which a column gets a line of its own
_SHORT_TEXT, _LONG_TEXT = 700, 5000  # characters of a cell, in a comparison and in the full listing
_MOST_NAMES = 6  # of targets, and of rows with each, in one set of equal rows


class _Row(NamedTuple):
    name: str
    given: str
    cells: list[str]
    texts: list[tuple[str, str]]  # the long ones, each with its column's name


def document(review: ReviewData) -> str:
    """The page's policy lets it run its own script, and load nothing."""
    script = files(__package__).joinpath("templates/answers.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _render("page.html", review, takes_answers=True, script=Markup(script), script_hash=digest)


def fragment(review: ReviewData) -> str:
    return _render("review.html", review, takes_answers=False)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, undefined=StrictUndefined
    )
    templates.filters["thousands"] = "{:,}".format
    return templates


def _render(template: str, review: ReviewData, **more: Any) -> str:
    text = _templates().get_template(template).render(_View(review).context() | more)
    return text.encode("utf-8", "replace").decode()  # a lone surrogate cannot be written


class _View:
    def __init__(self, review: ReviewData) -> None:
        self.review, self.audit, cells = review, review.audit, review.cells
        self.cells = dict(zip(cells.index, cells.itertuples(index=False, name=None), strict=True))
        self.columns = [as_text(name, 60) for name in cells.columns]
        shown = review.ranking[:_KEY_COLUMNS].tolist()
        self.long = [j for j in shown if any(len(str(row[j])) > _PROSE for row in self.cells.values())]
        self.short = [j for j in shown if j not in self.long]

    def context(self) -> dict[str, Any]:
        review, audit, classes = self.review, self.audit, self.review.classes
        has_picture = audit.verdicts.any()
        return {
            "title": f"Review of the {review.target}s"
            + f" in “{as_text(audit.target)}”" * bool(audit.target),
            "source": review.source,
            "date": date.today().isoformat(),
            "identity": self._identity(),
            "summary": review.summary,
            "target": review.target,
            "is_consensus": review.is_consensus,
            "confusion": has_picture and classes is not None and pictures.confusion(audit, classes),
            "scatter": has_picture and classes is None and pictures.scatter(audit),
            "spellings": [] if classes is None else look_alikes(classes, audit.given),
            "choices": []
            if classes is None
            else [(as_text(each), _written(each)) for each in classes.tolist()],
            "columns": [self.columns[j] for j in self.short],
            "n_shown": len(self.short + self.long),
            "n_columns": len(self.columns),
            "n_listed": np.count_nonzero(audit.verdicts),
            "counts_from_zero": isinstance(audit.index, pd.RangeIndex) and audit.index[0] == 0,
            "cards": list(map(self._card, review.suspects, review.witnesses)),
            "conflicts": list(map(self._conflict, review.conflicts)),
            "n_conflicts": review.n_conflicts,
            "near_copies": [list(map(self._row, pair)) for pair in review.near_copies],
            "outlying_cells": list(map(self._far, review.outlying_cells)),
        }

    def _identity(self) -> str:
        """Return a key for the answers in a browser. Another table, or other targets, get another."""
        audit = self.audit
        return hashlib.sha256(
            f"{audit.fingerprint} {self.review.classes}".encode() + audit.given.tobytes()
        ).hexdigest()

    def _name(self, row: int) -> str:
        return self.review.row_names.get(row) or as_text(self.audit.index[row])

    def _given(self, row: int) -> Any:
        return self.review.names(self.audit.given[row])

    def _row(self, row: int) -> _Row:
        cells = self.cells[row]
        texts = [(self.columns[j], as_text(cells[j], _SHORT_TEXT)) for j in self.long]
        return _Row(
            self._name(row),
            as_text(self._given(row)),
            [as_text(cells[j], digits=6) for j in self.short],
            texts,
        )

    def _card(self, row: int, witnesses: Array) -> dict[str, Any]:
        is_numeric = self.review.classes is None
        suggested = self._estimate(row) if is_numeric else self.review.names(self.audit.suggested[row])
        sheet = {
            "row": row_numbers(self.audit.index)[row],
            "name": self._name(row),
            "given": self._given(row),
        }
        sheet |= {"suggested": suggested, "fingerprint": self.review.fingerprints.get(row, "")}
        return {
            "verdict": "likely" if self.audit.verdicts[row] == LIKELY else "possible",
            "row": self._row(row),
            "suggested": as_text(suggested),
            "witnesses": list(map(self._row, witnesses)),
            "listing": self._listing(self.cells[row]),
            "sheet": {f"data-{name}": _written(value) for name, value in sheet.items()},
        }

    @cached_property
    def _usual_error(self) -> float:
        return float(np.median(np.abs(self.audit.given - self.audit.suggested)))

    def _estimate(self, row: int) -> float:
        """Round the expected value, by far less than the usual error or the recorded one's."""
        expected = float(self.audit.suggested[row])
        scale = min(abs(expected), abs(expected - self.audit.given[row]), self._usual_error or np.inf)
        return round(expected, 1 - int(np.floor(np.log10(scale)))) if 0 < scale < np.inf else expected

    def _listing(self, cells: tuple[Any, ...]) -> list[tuple[str, str]]:
        """Return a row's cells, unless its comparison already shows them whole."""
        if len(cells) <= _KEY_COLUMNS and all(len(str(cell)) <= _SHORT_TEXT for cell in cells):
            return []
        return [
            (self.columns[j], as_text(cells[j], _LONG_TEXT))
            for j in np.sort(self.review.ranking[:_MOST_CELLS])
        ]

    def _conflict(self, rows: Array) -> dict[str, Any]:
        """List each target among equal `rows`, most doubted first, with the rows that have it."""
        given = self.audit.given[rows]
        targets = pd.unique(given[np.argsort(self.audit.quality[rows], kind="stable")])
        holders = [rows[given == target] for target in targets[:_MOST_NAMES]]
        return {
            "size": len(rows),
            "example": self._row(rows[0]),
            "targets": [
                (as_text(self._given(r[0])), list(map(self._name, r[:_MOST_NAMES])), len(r)) for r in holders
            ],
            "n_other_targets": len(targets) - len(holders),
        }

    def _far(self, found: OutlyingCells) -> dict[str, Any]:
        low, high, *values = (as_text(each, digits=6) for each in found.cells)
        examples = list(zip(values, map(self._name, found.rows), strict=True))
        return {
            "column": as_text(found.column, 60),
            "count": found.size,
            "examples": examples,
            "low": low,
            "high": high,
        }


def _written(value: Any) -> str:
    """Return a cell of the sheet of answers."""
    return inert_text(without_controls(value)) if isinstance(value, str) else spell(value)
