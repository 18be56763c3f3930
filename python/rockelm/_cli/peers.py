"""scikit-learn's models, with the preprocessing that lets them read a user's table."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from .._common.types import Array
from .._table.reader import Cells, fit_reader

_MOST_LEVELS = 64  # the rarer ones share a column
_TOPICS = 32  # components of the words, since boosted trees take no sparse input
_GRID = {"C": [0.3, 1, 3, 10]}
_REGRESSION_SHARE = 1 / 3  # of the columns, tried at each split: the usual choice for a regression forest

# Rough costs on one core, from tables with noisy targets. A formula, unlike a trial fit, leaves out the
# same peers on every machine.
_SECONDS_PER_PAIR, _COLUMNS_THAT_DOUBLE = 3.5e-7, 50  # of rows, for a kernel machine and its whole grid
_SECONDS_PER_SORTED_CELL = 8e-6


class PlainNumbers(TransformerMixin, BaseEstimator):
    """Read a table as rockelm does, and code its cells in the usual ways."""

    def __init__(self, categorical: list[str]) -> None:
        self.categorical = categorical

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.reader_ = fit_reader(X, self.categorical)
        cells = self.reader_(X)
        n_numbers, n_codes = cells.numbers.shape[1], cells.codes.shape[1]
        scaled = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
        one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=_MOST_LEVELS, sparse_output=False)
        self.coder_ = make_column_transformer(
            (scaled, np.arange(n_numbers)), (one_hot, n_numbers + np.arange(n_codes))
        ).fit(_dense(cells))
        self.topics_ = None
        if cells.words is not None and cells.words.shape[1] > _TOPICS:
            self.topics_ = TruncatedSVD(_TOPICS, random_state=0).fit(cells.words)
        return self

    def transform(self, X: pd.DataFrame) -> Array:
        cells = self.reader_(X)
        blocks = [self.coder_.transform(_dense(cells))]
        if cells.words is not None:
            blocks.append(self.topics_.transform(cells.words) if self.topics_ else cells.words.toarray())
        return np.hstack(blocks)


def _dense(cells: Cells) -> Array:
    return np.hstack([cells.numbers, cells.codes])


class Peer(NamedTuple):
    name: str
    model: Any
    seconds: Callable[[float, int], float] | None = None  # of one fit, by rows and columns, if it can be slow


def peers(task: str, class_weight: str | None) -> list[Peer]:
    if task == "regression":
        scaled_svr = TransformedTargetRegressor(
            GridSearchCV(SVR(), _GRID, cv=3), transformer=StandardScaler()
        )
        return [
            Peer("tuned SVR", scaled_svr, _kernel_seconds),
            Peer(
                "random forest",
                RandomForestRegressor(max_features=_REGRESSION_SHARE),
                lambda rows, columns: _forest_seconds(rows, _REGRESSION_SHARE * columns),
            ),
            Peer("boosted trees", HistGradientBoostingRegressor()),
            Peer("boosted median", HistGradientBoostingRegressor(loss="absolute_error")),
        ]
    return [
        Peer("tuned SVC", GridSearchCV(SVC(class_weight=class_weight), _GRID, cv=3), _kernel_seconds),
        Peer(
            "random forest",
            # With "balanced" itself, scikit-learn's forest fails on labels such as "007".
            RandomForestClassifier(class_weight="balanced_subsample" if class_weight else None),
            lambda rows, columns: _forest_seconds(rows, columns**0.5),
        ),
        Peer("boosted trees", HistGradientBoostingClassifier(class_weight=class_weight)),
    ]


def _kernel_seconds(rows: float, columns: int) -> float:
    return _SECONDS_PER_PAIR * rows**2 * (1 + columns / _COLUMNS_THAT_DOUBLE)


def _forest_seconds(rows: float, columns_per_split: float) -> float:
    return _SECONDS_PER_SORTED_CELL * rows * math.log2(1 + rows) * max(1, columns_per_split)
