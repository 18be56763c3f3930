"""What each step of the self-tuning estimators gains, on small sets and on mixed tables."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from rockelm import RobustELMClassifier, RobustELMRegressor

from ..report import Results, Scope
from .mixed import fitted, points, predictions
from .mixed_data import CONDITIONS, names, split
from .protocol import DEVELOPMENT, mean_accuracy, under_conditions
from .steps import without

_FOR_TREES = ["formulas", "crosses", "sets of common levels", "the refit of the leaves"]


def _variants(base: type, steps: list[str]) -> dict[str, Any]:
    steps = ["boosted trees", "the ELMs", "column relevance", *steps]
    return {"all steps": base(random_state=0)} | {step: without(step, base, random_state=0) for step in steps}


def _changes(table: pd.DataFrame, title: str) -> pd.DataFrame:
    return (table - table.iloc[0])[1:].map("{:+.2f}".format).rename_axis(title)


def ablation_small(scope: Scope) -> Results:
    models = _variants(
        RobustELMClassifier, ["the kernel on ranks", "the whitened kernel", "the refit on trusted rows"]
    )
    table = mean_accuracy(under_conditions(scope, models, DEVELOPMENT, ["clean", "20% wrong labels"]))
    filling = {
        "all steps": RobustELMClassifier(),
        "EM, with medians in its place": make_pipeline(
            SimpleImputer(strategy="median"), RobustELMClassifier()
        ),
    }
    missing = mean_accuracy(under_conditions(scope, filling, DEVELOPMENT, ["30% missing"]))
    changes = [_changes(part, "change in accuracy, points") for part in (table, missing)]
    yield "ablation-small", pd.concat(changes).fillna("")


def _on_tables(scope: Scope, task: str, models: dict[str, Any]) -> pd.DataFrame:
    def trial(name: str, condition: str) -> list[float]:
        data = split(task, name, condition)
        return [
            points(data.y_test, predictions(fitted(model, data), data.X_test)) for model in models.values()
        ]

    means = {
        condition: np.mean(
            Parallel(-1)(delayed(trial)(name, condition) for name in names(scope, task)), axis=0
        )
        for condition in CONDITIONS
    }
    return pd.DataFrame(means, list(models))


def ablation_tables(scope: Scope) -> Results:
    models = _variants(
        RobustELMClassifier,
        [*_FOR_TREES, "the trees' bounded loss", "pairs of categories", "numeric codes"],
    )
    yield "ablation-tables", _changes(_on_tables(scope, "classification", models), "change in AUC, points")


def ablation_regression(scope: Scope) -> Results:
    models = _variants(RobustELMRegressor, [*_FOR_TREES, "the linear model", "the pilot fit"])
    models["the bounded loss"] = RobustELMRegressor(robustness=0, random_state=0)
    yield "ablation-regression", _changes(_on_tables(scope, "regression", models), "change in R², points")
