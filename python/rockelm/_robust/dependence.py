"""Partial dependence: the mean prediction if every row had the same cell in one column."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from .._common.training_set import take_rows
from .._common.types import Array, Data
from .._table.frames import position_of
from .._table.kinds import NumberColumn
from .._table.kinds.dates import DateColumn, DurationColumn, TimeColumn
from .._table.reader import Cells, as_frame
from .._table.swaps import swap_columns, used_columns
from .estimator import SelfTuning

_ROWS, _QUANTILES, _LEVELS = 500, 30, 15
_MOST_CANDIDATES = 20_000  # rows that the cells to try are chosen from


def partial_dependence(model: Any, X: Data, column: str | int, label: Any) -> pd.DataFrame:
    """Return a row for each cell that was tried, and a column for each class or for the value."""
    if not isinstance(model, SelfTuning):
        raise TypeError(
            f"effect needs a RobustELMClassifier or a RobustELMRegressor, not a {type(model).__name__}."
        )
    table, predictor, names = model._validated(X), model._fitted.predictor, model._names().tolist()
    position, reader, outputs = position_of(column, names, "column"), predictor.reader, _outputs(model, label)
    table = take_rows(table, np.random.default_rng(0).permutation(table.shape[0])[:_MOST_CANDIDATES])
    given = table.iloc[:, position] if isinstance(table, pd.DataFrame) else as_frame(table[:, [position]])[0]
    donors, values = _cells_to_try(
        reader.all_columns[position], given.reset_index(drop=True).rename(names[position])
    )

    rows, others = reader(take_rows(table, slice(_ROWS))), reader(take_rows(table, donors))
    columns = used_columns(reader, rows, others)
    is_swapped = np.tile(columns == position, (len(rows), 1))

    def mean_with(donor: Cells) -> Array:
        return np.asarray(
            predictor.responses(swap_columns(reader, donor, rows, columns, is_swapped)).mean(axis=0)
        )

    means = np.array([mean_with(others.take(np.full(len(rows), k))) for k in range(len(donors))])
    return pd.DataFrame(
        means[:, list(outputs)], pd.Index(values, name=names[position]), list(outputs.values())
    )


def _outputs(model: SelfTuning, label: Any) -> dict[int, Any]:
    if is_regressor(model):
        return {0: "prediction"}
    known = model.classes_[model._present_].tolist()
    shown = [model._class_number(label)] if label is not None else range(len(known) == 2, len(known))
    return {k: known[k] for k in shown}


def _cells_to_try(kind: Any, cells: pd.Series) -> tuple[Array, Any]:
    """Return the rows that hold them, and how to show them."""
    if not isinstance(kind, NumberColumn | DateColumn | DurationColumn | TimeColumn):
        texts = cells.astype(object).where(cells.notna(), "(missing)").astype(str)
        commonest = texts.value_counts().index[:_LEVELS]
        return np.array([(texts == each).argmax() for each in commonest]), commonest.astype(object)
    numbers = np.asarray(kind.read(cells).numbers[0], float)
    if not len(order := np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]):
        raise ValueError(f"Column {cells.name!r} is empty in these rows, so it has no effect to show.")
    rows = order[(np.linspace(0.01, 0.99, _QUANTILES) * len(order)).astype(np.intp)]
    values, firsts = np.unique(numbers[rows], return_index=True)
    return rows[firsts], kind.moments(values) if isinstance(kind, DateColumn) else values
