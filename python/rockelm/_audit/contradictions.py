"""The other rows that speak against a row's target: similar ones, and equal ones."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import euclidean_distances

from .._common.types import Array, Table
from .audit import NOT_LISTED, Audit

_WITNESSES = 3  # enough to show a pattern, and few enough to read


def contradicting_rows(
    audit: Audit, suspects: Array, points: list[Table], blocks: Iterable[list[Table]], *, numeric: bool
) -> list[Array]:
    """Return for each suspect the nearest unlisted rows that side with its suggestion, nearest first.

    `points` places the suspects, and `blocks` all rows in order, in parts whose squared distances add up.
    """
    given, suggested = audit.given[suspects, None], audit.suggested[suspects, None]
    nearest, distances, first = np.empty((len(suspects), 0), np.intp), np.empty((len(suspects), 0)), 0
    for parts in blocks:
        rows = np.arange(first, first := first + parts[0].shape[0])
        theirs = audit.given[rows]
        sides = np.abs(theirs - suggested) < np.abs(theirs - given) if numeric else theirs == suggested
        squares = sum(euclidean_distances(a, b, squared=True) for a, b in zip(points, parts, strict=True))
        squares = np.where(sides & (audit.verdicts[rows] == NOT_LISTED), squares, np.inf)
        nearest = np.hstack([nearest, np.broadcast_to(rows, squares.shape)])
        distances = np.hstack([distances, squares])
        kept = _least(distances)
        nearest, distances = np.take_along_axis(nearest, kept, 1), np.take_along_axis(distances, kept, 1)
    return [rows[np.isfinite(squares)] for rows, squares in zip(nearest, distances, strict=True)]


def _least(distances: Array) -> Array:
    count = min(_WITNESSES, distances.shape[1])
    unsorted = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return np.take_along_axis(unsorted, np.take_along_axis(distances, unsorted, 1).argsort(axis=1), 1)


def conflicts(audit: Audit, hashes: Array, top: int | None) -> tuple[list[Array], int]:
    """Return the `top` worst sets of rows with equal `hashes` and different targets, and how many exist."""
    repeated = np.flatnonzero(pd.Index(hashes).duplicated(keep=False))
    rows = pd.DataFrame({"given": audit.given[repeated], "quality": audit.quality[repeated]})
    sets = rows.groupby(hashes[repeated], sort=False)
    worst = sets["quality"].min()[sets["given"].nunique() > 1].sort_values(kind="stable")
    return [repeated[hashes[repeated] == key] for key in worst.index.to_numpy()[:top]], len(worst)
