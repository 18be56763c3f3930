"""A regressor's targets."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length, column_or_1d

from .._common.containers import as_pandas, unmasked
from .._common.targets import check_weights
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Table
from .kinds import NumberColumn
from .kinds.numerals import Notation, Numerals


def number_cells(column: pd.Series, notation: Notation) -> pd.Series:
    """Read a column that may hold only numbers and missing values."""
    numbers = NumberColumn().read(Numerals(column).read(notation)[0]).numbers[0]
    return pd.Series(numbers, column.index, float, column.name)


def check_values(y: Data) -> Array:
    if y is None:
        raise ValueError("A regressor requires y to be passed, but the target y is None.")
    y = as_pandas(unmasked(y))
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] > 1:
        raise ValueError(
            f"y should be a 1d array, but it has {values.shape[1]} targets. Fit one model for each, as "
            "scikit-learn's MultiOutputRegressor does."
        )
    values = column_or_1d(values, warn=True)
    cells = pd.Series(values, dtype=None if values.dtype.kind in "biuf" else object, name="y")
    try:
        numbers: Array = NumberColumn().read(cells).numbers[0].astype(float)
    except ValueError as error:
        raise ValueError(f"{error} To predict classes, use RobustELMClassifier.") from error
    if n_missing := np.isnan(numbers).sum():
        raise ValueError(f"y has {n_missing} missing values (NaN or None). Drop those rows or fill them in.")
    if np.isinf(numbers).any():
        raise ValueError(
            "y contains infinity, such as a claim over an exposure of zero. Drop those rows or correct them."
        )
    return numbers


def value_rows(X: Table, y: Data, sample_weight: Data) -> TrainingSet:
    values = check_values(y)
    check_consistent_length(X, values)
    return replace(TrainingSet.unlabelled(X, check_weights(sample_weight, len(values))), values=values)
