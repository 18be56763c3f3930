"""Gathers a fitted model's audit, and the evidence for it, into a review."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .. import _core
from .._audit.audit import Audit
from .._audit.contradictions import conflicts, contradicting_rows
from .._audit.fingerprint import fingerprint
from .._audit.report import Review
from .._audit.review_data import ReviewData
from .._audit.summary import summarise
from .._common.runtime import runtime
from .._common.training_set import take_rows
from .._common.types import Array, Data, Table
from .._fit.predictor import Predictor
from .._table.frames import check_input
from .._table.kinds import IgnoredColumn

_BLOCK_CELLS = 1 << 22  # distances, or encoded cells, in memory at once
_EVEN_SHARE = 0.1  # of the distance, which all columns share alike, so that none is quite ignored


def review(model: Any, X: Data, *, top: int | None = 100) -> Review:
    """Return a model's audit of its training rows, in a form that needs no Python to act on.

    The review says what was found and how far to trust it, and pictures which classes are confused, or how
    far off the values are. It shows each suspect row beside the most similar rows that contradict it, and
    then equal rows with different targets.

    Parameters
    ----------
    model : RobustELMClassifier or RobustELMRegressor
        A fitted model that has its audit.
    X : table
        The table that the model was fitted on, with its rows in the same order.
    top : int or None, default=100
        The most suspect rows, and the most sets of equal rows, to show. None shows all. The sentences and
        the picture always cover the whole table.

    Returns
    -------
    Review
        A notebook displays it. ``to_html(path)`` writes one self-contained page, and ``to_frame()`` returns
        the suspect rows with their cells.
    """
    if not hasattr(type(model), "_audit"):
        raise TypeError(
            f"review needs a RobustELMClassifier or a RobustELMRegressor, not a {type(model).__name__}. "
            "From a pipeline or a search, pass the fitted model inside and the table that reached it."
        )
    audit: Audit = model._audit()
    suspects, classes = audit.suspects(top), getattr(model, "classes_", None)
    table = check_input(model, X, reset=False)
    _check_is_training_table(table, audit)

    predictor, importances = model._model_.predictor, np.asarray(model.feature_importances_)
    witnesses = _witnesses(audit, suspects, table, predictor, importances, numeric=classes is None)
    equal, n_equal = conflicts(audit, _row_hashes(table, predictor.reader), top)
    shown = np.unique(np.concatenate([suspects, *witnesses, *(rows[:1] for rows in equal)]))
    summary = summarise(
        audit.verdicts,
        model.noise_rate_,
        can_judge=model._model_.assessment.can_judge,
        numeric=classes is None,
    )
    cells, ranking = _cells(table, shown, importances)
    return Review(ReviewData(audit, classes, summary, suspects, witnesses, equal, n_equal, cells, ranking))


def _check_is_training_table(table: Table, audit: Audit) -> None:
    remedy = "Pass the table that the model was fitted on, with its rows in the same order."
    if table.shape[0] != len(audit.index):
        raise ValueError(f"X has {table.shape[0]} rows, but the model audited {len(audit.index)}. {remedy}")
    if audit.fingerprint not in (None, fingerprint(table, audit.fingerprint_rows)):
        raise ValueError(f"X does not hold the rows that the model audited. {remedy}")


def _witnesses(
    audit: Audit, suspects: Array, table: Table, predictor: Predictor, importances: Array, *, numeric: bool
) -> list[Array]:
    if len(suspects) == 0:
        return []
    place = _placement(predictor, importances)
    width = 1 if sparse.issparse(table) else predictor.preprocessor.n_columns
    step = max(1, _BLOCK_CELLS // max(len(suspects), width))
    blocks = (place(take_rows(table, slice(first, first + step))) for first in range(0, table.shape[0], step))
    return contradicting_rows(audit, suspects, place(take_rows(table, suspects)), blocks, numeric=numeric)


def _placement(predictor: Predictor, importances: Array) -> Callable[[Table], list[Table]]:
    """Return a map from rows to points, in which each of the user's columns counts by its importance."""
    stretch = np.sqrt(importances + _EVEN_SHARE / len(importances))
    encoding, word_origins = predictor.members[0].encoding, predictor.reader.word_origins
    origins = encoding.per_dense_column(predictor.reader, np.arange(len(importances)))
    # Text is compared by its words, not by the scores that the encoding derives from them.
    dense_stretch = np.where(np.isin(origins, word_origins), 0, stretch[origins])

    def place(rows: Table) -> list[Table]:
        inputs = predictor.preprocessor(rows)
        parts = [_stretched(encoding(inputs).dense, dense_stretch)] if dense_stretch.any() else []
        words = inputs.cells.words
        return parts if words is None else [*parts, _stretched(words, stretch[word_origins])]

    return place


def _stretched(points: Table, factors: Array) -> Table:
    return sparse.csr_array(points.multiply(factors)) if sparse.issparse(points) else points * factors


def _row_hashes(table: Table, reader: Any) -> Array:
    """Hash the user's own cells, apart from identifiers and other columns that the model ignores."""
    if not isinstance(table, pd.DataFrame):
        return _core.hash_rows(table, 0, runtime())
    used = [not isinstance(column, IgnoredColumn) for column in reader.columns] or slice(None)
    codes = [pd.factorize(cells)[0] for _, cells in table.iloc[:, used].items()]
    return _core.hash_rows(np.column_stack(codes), 0, runtime())


def _cells(table: Table, rows: Array, importances: Array) -> tuple[pd.DataFrame, Array]:
    """Return the cells of `rows`, indexed by position, and their columns from most to least telling."""
    part, ranking = take_rows(table, rows), np.argsort(-importances, kind="stable")
    if isinstance(part, pd.DataFrame):
        return part.set_axis(rows), ranking
    if not sparse.issparse(part):
        return pd.DataFrame(part, rows, [f"x{j}" for j in range(part.shape[1])]), ranking
    listings = []
    for start, stop in zip(part.indptr[:-1], part.indptr[1:], strict=True):
        columns, values = part.indices[start:stop], part.data[start:stop]
        order = np.argsort(-importances[columns], kind="stable")
        listings.append(", ".join(f"x{columns[k]}: {values[k]:.4g}" for k in order))
    return pd.DataFrame({"non-zero cells": listings}, rows), np.zeros(1, np.intp)
