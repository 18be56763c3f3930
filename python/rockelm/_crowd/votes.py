"""A wide or a long table of votes, as one entry for each vote."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.containers import as_pandas, unmasked
from .._common.targets import check_labels
from .._common.types import Array, Data
from .._robust.checked import found_in, positions_by_index
from .._table.kinds.base import mapped
from .._table.kinds.spelling import spell

LONG_COLUMNS = ["row", "annotator", "label"]


@dataclass(frozen=True)
class Votes:
    """Rows by pairs of an annotator and a label. Only the pairs that occur are kept."""

    incidence: sparse.csr_array  # rows by pairs
    annotator: Array  # of each pair
    label: Array
    annotators: pd.Index
    classes: Array

    @classmethod
    def read(cls, votes: Data, index: pd.Index) -> Self:
        """`index` is that of the training rows."""
        long = _long_table(as_pandas(unmasked(votes)), index)
        long = long[mapped(long["label"], lambda label: spell(label) != "", bool)].drop_duplicates()
        if long.empty:
            raise ValueError("votes holds no vote.")
        if n_unnamed := long["annotator"].isna().sum():
            raise ValueError(
                f"votes has {n_unnamed:,} votes without an annotator. Give them one, such as 'unknown'."
            )
        classes, label = np.unique(_labels(long["label"]), return_inverse=True)
        if len(classes) < 2:
            raise ValueError(
                f"All votes are for {classes.tolist()[0]!r}. A classifier needs at least two classes."
            )
        annotator, annotators = pd.factorize(long["annotator"], sort=True)
        pairs, pair = np.unique(annotator * len(classes) + label, return_inverse=True)
        incidence = sparse.csr_array((np.ones(len(long)), (long["row"], pair)), (len(index), len(pairs)))
        return cls(
            incidence, *np.divmod(pairs, len(classes)), pd.Index(annotators, name="annotator"), classes
        )

    @cached_property
    def counts(self) -> Array:
        """Each row's votes for each class."""
        return np.asarray((self.incidence @ _indicators(self.label, len(self.classes))).toarray())

    def by_annotator(self, by_pair: Array) -> Array:
        return np.asarray(_indicators(self.annotator, len(self.annotators)).T @ by_pair)

    def by_label(self, by_pair: Array) -> Array:
        return np.asarray(_indicators(self.label, len(self.classes)).T @ by_pair)


def _indicators(codes: Array, count: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)), (len(codes), count))


def is_long(votes: pd.DataFrame) -> bool:
    return set(LONG_COLUMNS) <= {*votes}


def _long_table(votes: Data, index: pd.Index) -> pd.DataFrame:
    """Return a frame of LONG_COLUMNS, whose rows are positions."""
    if isinstance(votes, pd.DataFrame) and is_long(votes):
        if not index.is_unique:
            raise ValueError(
                "The index of X repeats a name, so a long table of votes cannot point to its rows."
            )
        return votes[LONG_COLUMNS].assign(row=found_in(index, pd.Index(votes["row"]), "votes"))
    if isinstance(votes, pd.DataFrame | pd.Series):
        wide = pd.DataFrame(votes)
        if {*LONG_COLUMNS} & {*wide} or len(wide) > len(index):
            raise ValueError(f"votes needs a column for each annotator, or the three columns {LONG_COLUMNS}.")
        positions = positions_by_index(wide.index, index, "votes")
    else:
        cells = np.asarray(votes, object if isinstance(votes, list | tuple) else None)
        if cells.ndim not in (1, 2) or len(cells) != len(index):
            raise ValueError(f"votes has the shape {cells.shape}, but X has {len(index)} rows.")
        wide, positions = pd.DataFrame(cells), np.arange(len(index))
    rows, columns = np.nonzero(wide.notna().to_numpy())
    table = {
        "row": positions[rows],
        "annotator": wide.columns[columns],
        "label": wide.to_numpy()[rows, columns],
    }
    return pd.DataFrame(table)


def _labels(cells: pd.Series) -> Array:
    """Beside NaN, whole numbers come as floats."""
    labels = check_labels(cells.astype(object).infer_objects().to_numpy())
    return labels.astype(np.int64) if labels.dtype.kind == "f" else labels
