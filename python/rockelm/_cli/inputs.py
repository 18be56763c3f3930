"""From a file's table to a model's input."""

import warnings
from argparse import Namespace
from typing import Any

import pandas as pd

from .._table.kinds import CategoryColumn, Column, IgnoredColumn, NumberColumn
from .cells import prediction_cells, training_cells
from .reading import read_table, require_columns
from .rows import labelled_rows, warn_of_totals


def training_input(options: Namespace) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
    """Return X, y and the columns of --keep, all indexed by the rows' numbers."""
    target, left_out = options.target, options.drop + options.keep
    if target in options.categorical + left_out:
        raise ValueError(f"{target!r} is the target, so it cannot be in --drop, --keep or --categorical.")
    if both := set(options.categorical) & set(left_out):
        raise ValueError(f"{min(both)!r} is left out of the fit, so it cannot be in --categorical.")
    table = read_table(options, text=[target, *options.categorical, *options.keep])
    require_columns(table, [target, *options.categorical, *left_out], options.data)
    rows = labelled_rows(table[target], options.skip_unlabelled)
    if len(rows) < len(table):
        warnings.warn(f"Skipped {len(table) - len(rows):,} rows without a label.", stacklevel=1)
    table = table.loc[rows]
    X = table.drop(columns=[target, *left_out])
    for name in X.filter(regex=r"^Unnamed: \d+$").columns.difference(options.categorical):
        if X.pop(name).notna().any():
            warnings.warn(f"Column {int(name.split()[1]) + 1} has no name and is ignored.", stacklevel=1)
    X = pd.DataFrame(
        {name: training_cells(X[name], options, name in options.categorical) for name in X}, rows
    )
    warn_of_totals(X.join(table.drop(columns=X.columns)))
    return X, table[target], table[options.keep]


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
    X = pd.DataFrame(
        {
            name: prediction_cells(table[header], options, kind, _levels(column))
            for name, header, kind, column in zip(names, headers, kinds, columns, strict=True)
        }
    )
    warn_of_totals(X.join(table.drop(columns=headers)))
    return X, table[options.keep]


def _levels(column: Column) -> set[str]:
    return {level.strip() for level in getattr(column, "levels", [])}


def _columns(model: Any) -> list[Column]:
    """Return how a self-tuning model reads each column. Other models take numbers only."""
    if hasattr(model, "_encoder_"):
        encoder = model._encoder_
        columns: list[Column] = [IgnoredColumn()] * model.n_features_in_
        for position in encoder.numeric:
            columns[position] = NumberColumn()
        for position, levels in zip(encoder.categorical, encoder.levels, strict=True):
            columns[position] = CategoryColumn(levels)
        return columns
    return model._predictor_.encoder.reader.columns if hasattr(model, "_predictor_") else []
