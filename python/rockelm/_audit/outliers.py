"""Cells that lie far from the rest of their column."""

from typing import Any, NamedTuple

import numpy as np

from .._common.types import Array

_OUTER = 0.05  # of a column's cells at each end, among which far ones are sought
_JUMP = 3.0  # times the distance from the median of the next cell inward, and times the width of the others
_EXAMPLES = 3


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
