"""The review that users hold."""

import os

import numpy as np
import pandas as pd

from .._common.atomic_file import replacing
from . import page
from .review_data import ReviewData


class Review:
    """What an audit found, with the evidence. Made by :func:`rockelm.review`; a notebook displays it."""

    def __init__(self, review: ReviewData) -> None:
        self._review = review

    def to_frame(self) -> pd.DataFrame:
        """Return the suspect rows, worst first, with the caller's index.

        The columns are those of ``label_issues()``, then ``similar_rows`` (a list of the most similar rows
        that contradict this one), then the row's own cells. A column of X that has one of those names gains
        the suffix ``_in_X``.
        """
        review = self._review
        issues = review.audit.issues(review.classes, len(review.suspects))
        similar = pd.Series([review.audit.index[rows].tolist() for rows in review.witnesses], dtype=object)
        # Joined by position, since the caller's index may repeat.
        found = issues.set_axis(review.suspects).assign(similar_rows=np.asarray(similar))
        cells = review.cells.loc[review.suspects].rename(columns={name: f"{name}_in_X" for name in found})
        return pd.concat([found, cells], axis=1).set_axis(issues.index)

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """Return one page that takes answers and needs no other file, and write it to `path` if given."""
        text = page.document(self._review)
        if path is not None:
            with replacing(path) as file:
                file.write(text.encode("utf-8"))
        return text

    def _repr_html_(self) -> str:
        return page.fragment(self._review)

    def __repr__(self) -> str:
        return "\n".join(self._review.summary)
