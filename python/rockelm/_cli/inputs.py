"""From a file's table to a model's input, refusing what would be misread."""

import warnings
from argparse import Namespace
from typing import Any

import pandas as pd

from .._table.columns import as_levels, numerals_as_text
from .files import read_table, require_columns

_MANY_CLASSES = 20


def training_input(options: Namespace) -> tuple[pd.DataFrame, pd.Series]:
    target = options.target
    if target in options.categorical + options.drop:
        raise ValueError(f"{target!r} is the target, so it cannot be in --drop or --categorical.")
    table = read_table(options, text=options.categorical, verbatim=[target])
    require_columns(table, [target, *options.categorical, *options.drop], options.data)
    X = table.drop(columns=[target, *options.drop])
    if f"{target}.1" in X:  # pandas renames a repeated header so
        raise ValueError(f"{target!r} heads two columns. Rename one, or add --drop '{target}.1'.")
    for name in X.filter(regex=r"^Unnamed: \d+$").columns.difference(options.categorical):
        if X.pop(name).notna().any():
            warnings.warn(f"Column {int(name.split()[1]) + 1} has no name and is ignored.", stacklevel=1)
    for name in X.select_dtypes(exclude=["number", "category"]).columns.difference(options.categorical):
        if numerals_as_text(X[name]):
            _refuse_text(X[name], options, f", or add --categorical {name!r} if these are codes")
    return X, _checked_labels(table[target])


def _checked_labels(y: pd.Series) -> pd.Series:
    if len(gaps := y.index[y.isna() | y.isin(["?"])]):
        raise ValueError(
            f"Column {y.name!r} has no label in {len(gaps)} rows, first in row {gaps[0]}. "
            "Fill them in or delete them."
        )
    labels = y.drop_duplicates().astype(str)
    if len(labels) > max(_MANY_CLASSES, len(y) / 4):
        raise ValueError(
            f"Column {y.name!r} has {len(labels)} values in {len(y)} rows, too many for classes."
        )
    alike = labels[labels.str.casefold().str.replace(r"[.,]0+$", "", regex=True).duplicated(keep=False)]
    if len(alike):
        warnings.warn(f"The labels {sorted(alike)} look alike, but count as separate classes.", stacklevel=1)
    return y


def _refuse_text(column: pd.Series, options: Namespace, alternative: str = "") -> None:
    cells = column.dropna().astype(str)
    swapped = cells.str.translate({ord(options.decimal): ".", ord("."): options.decimal})
    odd = cells[pd.to_numeric(swapped, errors="coerce").isna()]
    row, cell = next(iter((odd if len(odd) else cells).items()))
    raise ValueError(
        f"Column {column.name!r} should be numeric, but row {row} holds the text {cell[:60]!r}. "
        f"Correct it or set --decimal{alternative}."
    )


def prediction_input(model: Any, options: Namespace) -> pd.DataFrame:
    """Return the model's columns in the model's order, indexed by the rows' numbers."""
    names, encoder = list(getattr(model, "feature_names_in_", [])), getattr(model, "_encoder_", None)
    if not names:
        raise ValueError(f"{options.model} was fitted without column names. Fit it on a data frame.")
    levels = {names[j]: encoder.levels[i] for i, j in enumerate(encoder.categorical)} if encoder else {}
    table = read_table(options, text=levels)
    require_columns(table, names, options.data)
    for name in [names[j] for j in encoder.numeric] if encoder else names:
        if pd.api.types.infer_dtype(table[name].dropna()) == "string" and table[name].notna().any():
            _refuse_text(table[name], options)
    for name, known in levels.items():
        codes, found = as_levels(table[name].dropna())
        if len(codes) and not set(found[codes]) & set(known):
            warnings.warn(
                f"Column {name!r} has none of the model's levels, such as {known[-1]!r}.", stacklevel=1
            )
    return table[names]
