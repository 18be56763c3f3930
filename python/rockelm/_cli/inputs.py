"""From a file's table to a model's input."""

import warnings
from argparse import Namespace
from typing import Any, NamedTuple

import pandas as pd

from .._table.kinds import Column, NumberColumn
from .cells import prediction_cells, training_cells
from .reading import read_table, require_columns, require_rows
from .targets import read_targets
from .totals import warn_of_totals


class Training(NamedTuple):
    """Every part is indexed by the rows' numbers."""

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    kept: pd.DataFrame
    cells: pd.DataFrame  # all the file's named columns but the target, as they were read


def training_input(options: Namespace) -> Training:
    target, groups = options.target, [] if options.groups is None else [options.groups]
    left_out = options.drop + options.keep + groups
    if target in options.categorical + left_out:
        raise ValueError(
            f"{target!r} is the target, so it cannot be in --drop, --keep, --groups or --categorical."
        )
    if both := set(options.categorical) & set(left_out):
        raise ValueError(f"{min(both)!r} is left out of the fit, so it cannot be in --categorical.")
    labels = [] if options.task == "regression" else [target]
    table = read_table(options, text=labels + options.categorical + options.keep + groups)
    require_columns(table, [target, *options.categorical, *left_out], options.data)
    require_rows(table, options.data)
    y = read_targets(table[target], options)
    if len(y) < len(table):
        warnings.warn(f"Skipped {len(table) - len(y):,} rows without a label.", stacklevel=1)
    cells = table.loc[y.index].drop(columns=target)
    X = _features(cells.drop(columns=left_out), options)
    warn_of_totals(X.join(cells.drop(columns=X.columns)).join(y))
    subjects = _groups(cells[options.groups]) if groups else None
    return Training(X, y, subjects, _kept(cells, options), cells.drop(columns=_unnamed(cells)))


def _unnamed(table: pd.DataFrame) -> pd.Index:
    return table.filter(regex=r"^Unnamed: \d+$").columns


def _features(cells: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    for name in _unnamed(cells).difference(options.categorical):
        if cells.pop(name).notna().any():
            warnings.warn(f"Column {int(name.split()[1]) + 1} has no name and is ignored.", stacklevel=1)
    columns = {name: training_cells(cells[name], options, name in options.categorical) for name in cells}
    return pd.DataFrame(columns, cells.index)


def _groups(column: pd.Series) -> pd.Series:
    if (is_empty := column.isna()).any():
        raise ValueError(
            f"Column {column.name!r} names no group in {is_empty.sum()} rows, first in row "
            f"{is_empty.idxmax()}. Give each such row a group of its own."
        )
    return column


def _kept(table: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    return table[list(dict.fromkeys(options.keep))]


def prediction_input(model: Any, options: Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the model's columns in the model's order and those of --keep, indexed by the rows' numbers."""
    names = list(getattr(model, "feature_names_in_", []))
    if not names:
        raise ValueError(f"{options.model} was fitted without column names. Fit it on a data frame.")
    headers, columns = [name.strip() for name in names], _columns(model) or [NumberColumn()] * len(names)
    kinds = [column.describe()[0] for column in columns]
    text = [header for header, kind in zip(headers, kinds, strict=True) if kind != "number"]
    table = read_table(options, text=text + options.keep)
    require_columns(table, headers + options.keep, options.data)
    require_rows(table, options.data)
    X = pd.DataFrame(
        {
            name: prediction_cells(table[header], options, kind, _levels(column))
            for name, header, kind, column in zip(names, headers, kinds, columns, strict=True)
        }
    )
    warn_of_totals(X.join(table.drop(columns=headers)))
    return X, _kept(table, options)


def _levels(column: Column) -> set[str]:
    return {level.strip() for level in getattr(column, "levels", [])}


def _columns(model: Any) -> list[Column]:
    """Return how a self-tuning model reads each column. Other models take numbers only."""
    return model._model_.predictor.reader.columns if hasattr(model, "_model_") else []
