"""What each step of the self-tuning estimators gains, on small sets and on mixed tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._tuning.candidates import Settings, Step

from ..report import Results, Scope
from .mixed import fitted, points, predictions
from .mixed_data import CONDITIONS, names, split
from .protocol import DEVELOPMENT, mean_accuracy, under_conditions


def _omitting(base: type, step: Step) -> Any:
    class Omitting(base):
        def _settings(self) -> Settings:
            return replace(super()._settings(), omitted=frozenset([step]))

    return Omitting(random_state=0)


def _variants(base: type) -> dict[str, Any]:
    changes: dict[str, dict[str, Any]] = {
        "all steps": {},
        "no grown layer": {"hidden": ["ranks", "whitened", "laplace", "rbf"]},
        "the grown layer alone": {"hidden": "grown"},
        "no column relevance": {"relevance": None},
        "no added nodes": {"n_hidden": 400},
        "no down-weighting": {"robustness": 0},
    }
    return {title: base(random_state=0, **change) for title, change in changes.items()}


def _changes(table: pd.DataFrame, title: str) -> pd.DataFrame:
    return (table - table.iloc[0])[1:].map("{:+.2f}".format).rename_axis(title)


def ablation_small(scope: Scope) -> Results:
    models = _variants(RobustELMClassifier) | {"Laplace layers alone": RobustELMClassifier(hidden="laplace")}
    table = mean_accuracy(under_conditions(scope, models, DEVELOPMENT, ["clean", "20% wrong labels"]))
    filling = {
        "all steps": RobustELMClassifier(),
        "medians, not EM": make_pipeline(SimpleImputer(strategy="median"), RobustELMClassifier()),
    }
    gaps = mean_accuracy(under_conditions(scope, filling, DEVELOPMENT, ["30% missing"]))
    changes = [_changes(part, "change in accuracy, points") for part in (table, gaps)]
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
    steps: dict[str, Step] = {
        "no Newton step": "next aim",
        "no means of pairs": "pairs",
        "no numbers as levels": "numeric codes",
    }
    models = _variants(RobustELMClassifier) | {
        title: _omitting(RobustELMClassifier, s) for title, s in steps.items()
    }
    yield "ablation-tables", _changes(_on_tables(scope, "classification", models), "change in AUC, points")


def ablation_regression(scope: Scope) -> Results:
    models = _variants(RobustELMRegressor)
    yield "ablation-regression", _changes(_on_tables(scope, "regression", models), "change in R², points")
