"""scikit-learn's models, with the preprocessing that lets them read a user's table."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from .._table.columns import column_roles


def _as_text(X: pd.DataFrame) -> pd.DataFrame:
    return X.astype("string").fillna("")


def peers(X: pd.DataFrame, categorical: list[str]) -> dict[str, Any]:
    roles = np.array(column_roles(X, categorical))
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    one_hot = OneHotEncoder(handle_unknown="ignore", max_categories=64, sparse_output=False)
    encode = make_column_transformer(
        (numbers, np.flatnonzero(roles == "number")),
        (make_pipeline(FunctionTransformer(_as_text), one_hot), np.flatnonzero(roles == "category")),
    )
    models = {
        "tuned SVC": GridSearchCV(SVC(), {"C": [0.3, 1, 3, 10]}, cv=3),
        "random forest": RandomForestClassifier(),
        "boosted trees": HistGradientBoostingClassifier(),
    }
    return {name: make_pipeline(encode, model) for name, model in models.items()}
