"""Three messy tables in a few seconds, beside scikit-learn's models. Every figure is measured as it runs."""

import warnings
from textwrap import indent
from typing import Any

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from .._robust.classifier import RobustELMClassifier
from .._robust.regressor import RobustELMRegressor
from .._robust.review import review
from .._twin.smooth import SFRSTELM
from ..evaluation import compare
from ..noise import flip_labels
from .demo_table import subscribers

_SEED = 0
_TRAINING_ROWS, _TEST_ROWS = 1_000, 4_000  # few enough to fit quickly, and enough to score within a point
_WRONG_LABELS, _WRONG_VALUES = 0.2, 0.1
_FOLDS = 3  # five would take the demo past a few seconds
_ROWS_SHOWN = 3
_STOP_EARLY: dict[str, Any] = {"early_stopping": True, "max_iter": 1_000, "random_state": _SEED}


def demo(page: str) -> None:
    _mixed_table(page)
    _numeric_target()
    _twin_model()
    print("\nThe boosted trees are scikit-learn's HistGradientBoosting, with early stopping.")
    print("These are small tables and one seed. On your own: rockelm compare data.csv --target COLUMN")
    print(f"\nTo review the suspect labels of the first table, open {page} in a browser.")


def _mixed_table(page: str) -> None:
    X, truth = subscribers(_TRAINING_ROWS, _SEED)
    X_test, y_test = subscribers(_TEST_ROWS, _SEED + 1)
    _, given = flip_labels(X, truth, _WRONG_LABELS, random_state=_SEED)
    is_wrong = given != truth
    print(f"1. Text, missing values and wrong labels. Generated data: {len(X):,} subscribers, who may leave.")
    print(f"{X.isna().mean(axis=None):.0%} of the cells are empty, and {is_wrong.sum()} labels are flipped.")
    _show(X.assign(label=given)[:_ROWS_SHOWN], na_rep="", index=False, max_colwidth=45)

    model = RobustELMClassifier(random_state=_SEED).fit(X, given)
    scores = {
        name: {
            "accuracy": accuracy_score(y_test, fitted.predict(X_test)),
            "AUC": roc_auc_score(y_test, fitted.predict_proba(X_test)[:, 1]),
        }
        for name, fitted in {"RobustELMClassifier": model, "boosted trees": _trees().fit(X, given)}.items()
    }
    print(f"\nOn {len(X_test):,} new rows with right labels. The trees get one-hot levels and word counts.")
    _show_scores(pd.DataFrame(scores).T)

    issues = model.label_issues().assign(flipped=is_wrong)
    print(
        f"\nThe audit lists {len(issues)} rows to check, and {issues['flipped'].sum()} of them were flipped."
    )
    _show_scores(issues[:_ROWS_SHOWN].rename_axis(columns="row"))
    review(model, X, source="generated subscribers").to_html(page)


def _trees() -> Any:
    """The trees take missing values in numbers as they are."""
    words = make_pipeline(FunctionTransformer(lambda notes: notes.fillna("")), CountVectorizer())
    encoder = make_column_transformer(
        (OneHotEncoder(), ["plan", "region"]), (words, "note"), remainder="passthrough", sparse_threshold=0
    )
    return make_pipeline(encoder, HistGradientBoostingClassifier(**_STOP_EARLY))


def _numeric_target() -> None:
    X, y = load_diabetes(return_X_y=True)
    print(f"\n2. A numeric target. Real data: the course of diabetes in {len(X)} patients.")
    print(f"R2 over {_FOLDS} folds. Wrong training values are generated: swapped, or off by a factor of ten.")
    models = {
        "RobustELMRegressor": RobustELMRegressor(),
        "boosted trees": HistGradientBoostingRegressor(**_STOP_EARLY),
        "boosted trees, absolute loss": HistGradientBoostingRegressor(loss="absolute_error", **_STOP_EARLY),
    }
    warnings.filterwarnings("ignore", "The fit set aside")  # those values are the generated errors
    _cross_validate(models, (X, y), "r2", _WRONG_VALUES)


def _twin_model() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    print(f"\n3. SF-RSTELM, a twin model with a bounded loss. Real data: {len(X)} Wisconsin breast tumours.")
    print(f"Accuracy over {_FOLDS} folds. Wrong training labels are generated, by flipping.")
    models = {
        "SFRSTELM": SFRSTELM(),
        "RobustELMClassifier": RobustELMClassifier(),
        "SVC": make_pipeline(StandardScaler(), SVC()),
    }
    _cross_validate(models, (X, y), "accuracy", _WRONG_LABELS)


def _cross_validate(models: dict[str, Any], data: tuple[Any, Any], score: str, wrong: float) -> None:
    results = compare(
        models, data, levels=[0, wrong], cv=_FOLDS, scoring=score, random_state=_SEED, verbose=False
    )
    means = results.pivot_table(score, "model", "level", sort=False).rename_axis(None)
    _show_scores(means.set_axis(["clean", f"{wrong:.0%} wrong"], axis=1))


def _show_scores(table: pd.DataFrame) -> None:
    _show(table, float_format="{:.3f}".format)


def _show(table: pd.DataFrame, **style: Any) -> None:
    print(indent(table.to_string(**style), "    "), flush=True)
