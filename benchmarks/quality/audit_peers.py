"""cleanlab on several models. Its results are kept under build/, so that a second run fits only rockelm."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.classification import CleanLearning
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from cleanlab.regression.learn import CleanLearning as CleanRegression
from joblib import Memory
from lightgbm import LGBMRegressor
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

_kept = Memory(Path(__file__).parents[2] / "build" / "audit-peers", verbose=0).cache
LOGISTIC = LogisticRegression(C=3, max_iter=1000)
FOREST = RandomForestClassifier(random_state=0)
KERNEL = CalibratedClassifierCV(SVC(), cv=3, ensemble=False)
TREES = LGBMRegressor(verbose=-1, n_jobs=1)


def _numbers(train: pd.DataFrame, *others: pd.DataFrame) -> list[Any]:
    """Return the tables as TF-IDF, or as scaled numbers and one-hot levels, as learnt on the first."""
    if "text" in train:
        words = TfidfVectorizer(min_df=2, sublinear_tf=True).fit(train["text"].fillna(""))
        return [words.transform(table["text"].fillna("")) for table in (train, *others)]
    is_number = train.columns.isin(train.select_dtypes("number").columns)
    levels = OneHotEncoder(handle_unknown="ignore", min_frequency=5, sparse_output=False)
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), is_number), (levels, ~is_number)
    ).fit(train)
    return [encoder.transform(table) for table in (train, *others)]


@_kept
def findings(model: Any, X: pd.DataFrame, y: Any) -> tuple[Any, Any]:
    """Return each row's label quality, and whether cleanlab lists it."""
    (numbers,) = _numbers(X)
    if y.dtype.kind == "f":
        issues = CleanRegression(clone(model), seed=0).find_label_issues(numbers, y)
        return issues["label_quality"].to_numpy(), issues["is_label_issue"].to_numpy()
    folds = KFold(5, shuffle=True, random_state=1)
    held_out = cross_val_predict(model, numbers, y, cv=folds, method="predict_proba")
    return get_label_quality_scores(y, held_out), find_label_issues(y, held_out, n_jobs=1)


@_kept
def clean_learning(model: Any, X: pd.DataFrame, y: Any, X_test: pd.DataFrame) -> Any:
    """Return the predictions of `model` after CleanLearning has dropped the rows that it doubts."""
    train, test = _numbers(X, X_test)
    learner = CleanLearning(clone(model), seed=0, find_label_issues_kwargs={"n_jobs": 1})
    return np.asarray(learner.fit(train, y).predict(test))
