"""Gathers a fitted model's audit, and the evidence for it, into a review."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .. import _core
from .._audit.audit import Audit
from .._audit.contradictions import conflicts, contradicting_rows, near_copies
from .._audit.fingerprint import fingerprint
from .._audit.outliers import OutlyingCells, outlying_cells
from .._audit.report import Review
from .._audit.review_data import ReviewData
from .._common.runtime import runtime
from .._common.training_set import take_rows
from .._common.types import Array, Data, Table
from .._table.frames import check_input
from .._table.kinds import IgnoredColumn
from .._table.reader import Reader
from .neighbours import Neighbours

_EVEN_SHARE = 0.1  # of the distance, which all columns share alike, so that none is quite ignored


def review(model: Any, X: Data, *, top: int | None = 100, source: str = "") -> Review:
    """Return a model's audit of its training rows, in a form that needs no Python to act on.

    The review says what was found and how far to trust it, and pictures which classes are confused, or how
    far off the values are. It shows each suspect row beside the most similar rows that contradict it. Then
    come equal and nearly equal rows with different targets, and cells that are far out.

    Parameters
    ----------
    model : RobustELMClassifier or RobustELMRegressor
        A fitted model that has its audit.
    X : table
        The table that the model was fitted on, with its rows in the same order.
    top : int or None, default=100
        The most suspect rows to show, and the most entries in each other list. None shows all. The sentences
        and the picture always cover the whole table.
    source : str, optional
        The name of the table's file, for the page to show.

    Returns
    -------
    Review
        A notebook displays it. ``to_html(path)`` writes one self-contained page that takes answers, and
        ``to_frame()`` returns the suspect rows with their cells.
    """
    if not hasattr(type(model), "_audit"):
        raise TypeError(
            f"review needs a RobustELMClassifier or a RobustELMRegressor, not a {type(model).__name__}. "
            "From a pipeline or a search, pass the fitted model inside and the table that reached it."
        )
    return Review(replace(gather(model, X, top), source=str(source)))


def gather(model: Any, X: Data, top: int | None) -> ReviewData:
    audit: Audit = model._audit()
    suspects, classes = audit.suspects(top), getattr(model, "classes_", None)
    table = check_input(model, X, reset=False)
    _check_is_training_table(table, audit)

    predictor, importances = model._model_.predictor, np.asarray(model.feature_importances_)
    is_numeric, hashes = classes is None, _row_hashes(table, predictor.reader)
    by_importance = Neighbours(predictor, table, importances + _EVEN_SHARE / len(importances))
    witnesses = contradicting_rows(audit, suspects, by_importance, numeric=is_numeric)
    near = near_copies(
        audit, hashes, Neighbours(predictor, table, np.ones(len(importances))), numeric=is_numeric
    )[:top]
    equal, n_equal = conflicts(audit, hashes, top)
    far = list(filter(None, _far_cells(table, predictor.reader, model._names())))[:top]

    shown = np.unique(np.concatenate([suspects, *witnesses, *near, *(rows[:1] for rows in equal)]))
    cells, ranking = _cells(table, shown, importances)
    found = suspects, witnesses, equal, n_equal, cells, ranking, near, far
    return ReviewData(audit, classes, model._summary(), *found, is_consensus=hasattr(model, "annotators_"))


def _check_is_training_table(table: Table, audit: Audit) -> None:
    remedy = "Pass the table that the model was fitted on, with its rows in the same order."
    if table.shape[0] != len(audit.index):
        raise ValueError(f"X has {table.shape[0]} rows, but the model audited {len(audit.index)}. {remedy}")
    if audit.fingerprint not in (None, fingerprint(table, audit.fingerprint_rows)):
        raise ValueError(f"X does not hold the rows that the model audited. {remedy}")


def _far_cells(table: Table, reader: Reader, names: Array) -> Iterator[OutlyingCells | None]:
    for position, column in enumerate([] if sparse.issparse(table) else reader.all_columns):
        if column.n_numbers and not isinstance(column, IgnoredColumn):
            cells = (
                table.iloc[:, position] if isinstance(table, pd.DataFrame) else pd.Series(table[:, position])
            )
            yield outlying_cells(
                names[position], np.asarray(column.read(cells).numbers[0], float), cells.array
            )


def _row_hashes(table: Table, reader: Reader) -> Array:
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
