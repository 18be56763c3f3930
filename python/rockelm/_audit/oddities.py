"""Faults that need no model to be seen: cells that are far out, and look-alike spellings of one label."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from .._common.types import Array
from .._table.kinds.spelling import meaning, plain, spell
from .display import as_text

_OUTER = 0.05  # of a column's cells at each end, among which far ones are sought
_JUMP = 3.0  # times the distance from the median of the next cell inward, and times the width of the others
_EXAMPLES = 3
_SIMILAR = 0.75  # the share of a label's letters that a typo keeps
_RARE = 0.1  # the most rows of a typo, as a share of the label's
_MOST_LABELS = 300  # the commonest. All pairs of them are compared.


class OutlyingCells(NamedTuple):
    column: Any
    size: int
    rows: Array  # the farthest few
    cells: list[Any]  # the least and the largest of the others, then those of `rows`


def outlying_rows(numbers: Array) -> Array:
    """Return the rows beyond a wide gap, farthest first. A long tail that thins out smoothly has none."""
    known = np.sort(numbers[~np.isnan(numbers)])
    outer = int(np.ceil(_OUTER * len(known)))
    if len(known) < 1 / _OUTER or not (width := known[-outer - 1] - known[outer]):
        return np.empty(0, np.intp)
    median, is_far = known[len(known) // 2], np.zeros(len(numbers), bool)
    for sign in (-1, 1):
        distances = np.maximum(sign * (known[::sign][-outer - 1 :] - median), width)
        if len(jumps := np.flatnonzero(distances[1:] / _JUMP > distances[:-1])):
            is_far |= sign * (numbers - median) > distances[jumps[0]]
    rows = np.flatnonzero(is_far)
    return rows[np.argsort(-np.abs(numbers[rows] - median), kind="stable")]


def outlying_cells(name: Any, numbers: Array, cells: Any) -> OutlyingCells | None:
    """`cells` are the column as the user gave it, by position."""
    if not len(rows := outlying_rows(numbers)):
        return None
    others = numbers.copy()
    others[rows] = np.nan
    shown = [np.nanargmin(others), np.nanargmax(others), *rows[:_EXAMPLES]]
    return OutlyingCells(name, len(rows), rows[:_EXAMPLES], [cells[row] for row in shown])


def look_alikes(classes: Array, given: Array) -> list[list[tuple[str, int]]]:
    """Return pairs of labels that may be one, each with its number of rows."""
    counts = np.bincount(given, minlength=len(classes))
    return [
        [(as_text(classes[k]), counts[k]) for k in pair] for pair in _alike_pairs(classes.tolist(), counts)
    ]


def label_key(label: str) -> str | float:
    """Return what labels share that differ only in case, spacing, final marks or the spelling of a number."""
    return meaning(re.sub(r"[\s_]+|(?<=\w)-(?=[^\W\d])|[.!]+$|,0*$", "", plain(label).casefold()))


def _alike_pairs(labels: list[Any], counts: Array) -> Iterator[tuple[int, int]]:
    texts = [plain(spell(label)).casefold().strip() for label in labels]
    keys = list(map(label_key, texts))
    for common, rare in combinations(np.argsort(-counts, kind="stable")[:_MOST_LABELS], 2):
        pair = texts[common], texts[rare]
        may_be_typo = counts[rare] < _RARE * counts[common] and not re.search(r"\d", "".join(pair))
        if keys[common] == keys[rare] or (may_be_typo and SequenceMatcher(None, *pair).ratio() >= _SIMILAR):
            yield common, rare
