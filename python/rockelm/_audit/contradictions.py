"""The other rows that speak against a row's target: similar, nearly equal and equal ones."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from .._common.types import Array
from .audit import NOT_LISTED, Audit

_WITNESSES = 3  # enough to show a pattern, and few enough to read
_MOST_DISTANCES, _SEARCHED = 50_000_000, (100, 2000)  # a second's work, and the rows that may get it
_BY_CHANCE, _NEAREST_SHARE = 0.02, 0.6  # false pairs in a review; and of the usual distance, at most
_VALUE_GAP = 5.0  # times the median residual: noise seldom parts two values so far

# From rows, a test of which others count, and a number, to the nearest others and their squared distances.
Search = Callable[[Array, Callable[[Array], Array], int], tuple[Array, Array]]


def contradicting_rows(audit: Audit, suspects: Array, search: Search, *, numeric: bool) -> list[Array]:
    """Return for each suspect the nearest unlisted rows that side with its suggestion, nearest first."""
    given, suggested = audit.given[suspects, None], audit.suggested[suspects, None]

    def sides(rows: Array) -> Array:
        theirs = audit.given[rows]
        agrees = np.abs(theirs - suggested) < np.abs(theirs - given) if numeric else theirs == suggested
        return np.asarray(agrees & (audit.verdicts[rows] == NOT_LISTED))

    nearest, squares = search(suspects, sides, _WITNESSES)
    return [rows[np.isfinite(each)] for rows, each in zip(nearest, squares, strict=True)]


def near_copies(audit: Audit, hashes: Array, search: Search, *, numeric: bool) -> list[tuple[int, int]]:
    """Return pairs of rows with different targets that are far closer than chance would put them.

    In ``d`` dimensions, a row's nearest is within a share ``r`` of the usual distance with a chance of about
    ``r^d``. The ratio of the second nearest's distance to the nearest's shows ``d``.
    """
    doubted = np.argsort(audit.quality, kind="stable")[: np.clip(_MOST_DISTANCES // len(hashes), *_SEARCHED)]
    nearest, squares = search(doubted, lambda rows: hashes[rows] != hashes[doubted, None], 2)
    is_apart = np.isfinite(squares).all(axis=1) & (squares[:, 0] > 0)
    if squares.shape[1] < 2 or not is_apart.any():
        return []
    usual, spacing = np.median(squares[is_apart, 0]), np.median(squares[is_apart, 1] / squares[is_apart, 0])
    is_near = squares[:, 0] < usual * min((_BY_CHANCE / len(doubted)) ** np.log2(spacing), _NEAREST_SHARE**2)
    least = _VALUE_GAP * np.median(np.abs(audit.given - audit.suggested)) if numeric else 0
    is_near &= np.abs(audit.given[doubted] - audit.given[nearest[:, 0]]) > least
    pairs = zip(doubted[is_near].tolist(), nearest[is_near, 0].tolist(), strict=True)
    return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))


def conflicts(audit: Audit, hashes: Array, top: int | None) -> tuple[list[Array], int]:
    """Return the `top` worst sets of rows with equal `hashes` and different targets, and how many exist."""
    repeated = np.flatnonzero(pd.Index(hashes).duplicated(keep=False))
    rows = pd.DataFrame({"given": audit.given[repeated], "quality": audit.quality[repeated]})
    sets = rows.groupby(hashes[repeated], sort=False)
    worst = sets["quality"].min()[sets["given"].nunique() > 1].sort_values(kind="stable")
    return [repeated[hashes[repeated] == key] for key in worst.index.to_numpy()[:top]], len(worst)
