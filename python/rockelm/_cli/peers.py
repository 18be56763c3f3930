"""scikit-learn's models, with the preprocessing that lets them read a user's table."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from .._common.types import Array
from .._table.reader import Cells, fit_reader

_MOST_LEVELS = 64  # the rarer ones share a column
_TOPICS = 32  # components of the words, since boosted trees take no sparse input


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


def peers(categorical: list[str]) -> dict[str, Any]:
    models = {
        "tuned SVC": GridSearchCV(SVC(), {"C": [0.3, 1, 3, 10]}, cv=3),
        "random forest": RandomForestClassifier(),
        "boosted trees": HistGradientBoostingClassifier(),
    }
    return {name: make_pipeline(PlainNumbers(categorical), model) for name, model in models.items()}
