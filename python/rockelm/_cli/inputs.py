"""From a file's table to a model's input."""

import warnings
from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._table.kinds import NumberColumn
from .._table.kinds.numerals import Notation
from .._table.values import number_cells
from .cells import as_typed, file_notation, prediction_cells, refuse_rows, training_cells
from .formats import NO_RESULT, format_of
from .header import locate
from .reading import read_table
from .targets import read_targets
from .totals import warn_of_totals
from .votes import read_votes

_LEFT_OUT = ("drop", "keep", "groups", "exposure")  # the options that name columns
_FITTED = ("categorical", "time", "increasing", "decreasing")
_ROLES = ("target", *_LEFT_OUT, *_FITTED)


class Training(NamedTuple):
    """Every part but the votes is indexed by the rows' numbers."""

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    kept: pd.DataFrame
    cells: pd.DataFrame  # all the file's named columns but the target, as they were read
    notation: Notation = Notation()
    exposure: pd.Series | None = None
    votes: pd.DataFrame | None = None  # a long table. `y` is then its labels.


def training_input(options: Namespace) -> Training:
    """The options come to spell the columns' names as the file does."""
    voters = options.votes if len(options.votes) > 1 else []  # one name is a file of votes
    table = _table(options, [*voters, *(name for option in _ROLES for name in _given(options, option))])
    voters = locate(table.columns, voters, options.data)
    named = {option: locate(table.columns, _given(options, option), options.data) for option in _ROLES}
    for option, names in named.items():
        is_list = isinstance(getattr(options, option), list)
        setattr(options, option, names if is_list else next(iter(names), None))
    _check_roles(named | {"target": named["target"] + voters})
    target, groups = options.target, named["groups"]
    left_out = [name for option in _LEFT_OUT for name in named[option]]
    _require_results(table.drop(columns=options.drop), options.data)
    notation = file_notation(table, options)
    if options.votes:
        votes = read_votes(table[voters], options)
        y, cells = votes["label"], table.drop(columns=voters)
    else:
        votes, y = None, read_targets(table[target], notation, options)
        cells = table.loc[y.index].drop(columns=target)
    if len(cells) < len(table):
        warnings.warn(f"Skipped {len(table) - len(y):,} rows without a label.", stacklevel=1)
    unnamed = cells.filter(regex=r"^Unnamed: \d+$").columns
    ignored = unnamed.difference(left_out + options.categorical).tolist()
    for name in cells[ignored].dropna(axis=1, how="all"):
        warnings.warn(f"Column {int(name.split()[1]) + 1} has no name and is ignored.", stacklevel=1)
    X = training_cells(cells.drop(columns=left_out + ignored), notation, options)
    warn_of_totals(X.join(cells.drop(columns=X.columns)).join(y if votes is None else []))
    for name in groups:
        refuse_rows(cells[name], cells[name].isna(), "names no group", "Give each a group of its own.")
    subjects = as_typed(cells[groups[0]], options) if groups else None
    if options.loss in ("poisson", "gamma", "tweedie"):
        is_outside, least = (y <= 0, "0 or less") if options.loss == "gamma" else (y < 0, "less than 0")
        refuse_rows(y, is_outside, f"has {least}", f"Correct them, or use another loss than {options.loss}.")
    exposure = _exposure(cells[options.exposure], y, notation) if options.exposure else None
    kept, named_cells = _kept(cells, options), cells.drop(columns=unnamed)
    return Training(X, y, subjects, kept, named_cells, notation, exposure, votes)


def _given(options: Namespace, option: str) -> list[str]:
    value = getattr(options, option)
    return value if isinstance(value, list) else [] if value is None else [value]


def _check_roles(named: dict[str, list[str]]) -> None:
    clashes = [("target", other, "is the target") for other in _LEFT_OUT + _FITTED]
    clashes += [(one, other, "is left out of the fit") for one in _LEFT_OUT for other in _FITTED]
    for one, other, state in [*clashes, ("increasing", "decreasing", "is in --increasing")]:
        if both := set(named[one]) & set(named[other]):
            raise ValueError(f"{min(both)!r} {state}, so it cannot be in --{other}.")


def _exposure(column: pd.Series, y: pd.Series, notation: Notation) -> pd.Series:
    exposure = number_cells(column, notation)
    refuse_rows(
        column, ~exposure.between(0, np.inf, "left"), "is missing, negative or infinite", "Correct it."
    )
    refuse_rows(column, (exposure == 0) & (y != 0), "is zero, but the target is not,", "Correct it.")
    return exposure


def _table(options: Namespace, names: list[str]) -> pd.DataFrame:
    table = read_table(options, names)
    locate(table.columns, names, options.data)
    if table.empty:
        raise ValueError(f"{options.data} has no rows below its header.")
    return table


def _require_results(table: pd.DataFrame, path: str) -> None:
    if format_of(path) == "excel":
        remedy = f"Open {path} in a spreadsheet and save it, which calculates them."
        for _, column in table.items():
            refuse_rows(column, column == NO_RESULT, "has formulas without results", remedy)


def _kept(table: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    names = locate(table.columns, options.keep, options.data)
    return pd.DataFrame({name: as_typed(table[name], options) for name in names}, table.index)


def prediction_input(model: Any, options: Namespace) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the model's columns in the model's order and those of --keep, indexed by the rows' numbers."""
    names = list(getattr(model, "feature_names_in_", []))
    if not names:
        raise ValueError(f"{options.model} was fitted without column names. Fit it on a data frame.")
    table = _table(options, names + options.keep)
    headers, notation = locate(table.columns, names, options.data), file_notation(table, options)
    if len(set(headers)) < len(headers):
        raise ValueError(f"{options.data} lacks one of the model's columns that differ only in case.")
    _require_results(table[headers], options.data)
    # Only the self-tuning models take anything but numbers.
    kinds = model._model_.predictor.reader.columns if hasattr(model, "_model_") else []
    columns = zip(names, headers, kinds or [NumberColumn()] * len(names), strict=True)
    X = pd.DataFrame({name: prediction_cells(table[at], c, notation, options) for name, at, c in columns})
    warn_of_totals(X.join(table.drop(columns=headers)))
    return X, _kept(table, options)
