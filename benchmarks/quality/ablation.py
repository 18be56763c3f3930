"""What each step of RobustELMClassifier gains."""

from typing import Any, Self
from unittest.mock import patch

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from rockelm import RobustELMClassifier
from rockelm._robust import classifier, planes
from rockelm._twin.objective import Objective

from ..report import Results, Scope
from .protocol import CONDITIONS, DEVELOPMENT, mean_accuracy, under_every_condition


class EqualWeights(RobustELMClassifier):
    def fit(self, X: Any, y: Any) -> Self:
        def trusting(layers: Any, judges: Any, larger: Any, quality: Any, *rest: Any) -> Any:
            return planes.final_readouts(layers, judges, larger, np.ones_like(quality), *rest)

        with patch.object(classifier, "final_readouts", trusting):
            return super().fit(X, y)


class SquaredLoss(RobustELMClassifier):
    def fit(self, X: Any, y: Any) -> Self:
        with patch.object(planes, "robust_objective", lambda _: Objective()):
            return super().fit(X, y)


def _add_useless_columns(X: Any, y: Any, level: int, random_state: int) -> Any:
    return np.column_stack([X, np.random.default_rng(random_state).normal(size=(len(X), level))]), y


def ablation(scope: Scope) -> Results:
    models = {
        "all steps": RobustELMClassifier(),
        "Laplace layers only": RobustELMClassifier(hidden="laplace"),
        "a fixed ridge of 0.3": RobustELMClassifier(ridge=0.3),
        "no column relevance": RobustELMClassifier(relevance=None),
        "no added nodes": RobustELMClassifier(n_hidden=400),
        "medians, not EM": make_pipeline(SimpleImputer(strategy="median"), RobustELMClassifier()),
        "no down-weighting": EqualWeights(),
        "no SF-RSTELM loss": SquaredLoss(),
    }
    conditions = {name: CONDITIONS[name] for name in ("clean", "20% wrong labels", "30% missing")}
    conditions["20 useless columns"] = {"noise": _add_useless_columns, "levels": [20], "corrupt": "all"}
    narrow = [name for name in DEVELOPMENT if name not in ("musk", "usps")]  # those take most of the time
    by_set = mean_accuracy(under_every_condition(scope, models, narrow, conditions), ["model", "dataset"])
    changes = (
        by_set.drop("all steps").sub(by_set.loc["all steps"], level="dataset").groupby("model", sort=False)
    )
    table = changes.mean().map("{:+.2f}".format) + changes.sem().map(" ± {:.2f}".format)
    yield "ablation", table.rename_axis("change in accuracy, points")
