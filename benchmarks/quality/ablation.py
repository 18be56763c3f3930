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
from .protocol import DEVELOPMENT, mean_accuracy, under_every_condition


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


def ablation(scope: Scope) -> Results:
    models = {
        "all steps": RobustELMClassifier(),
        "Laplace layers only": RobustELMClassifier(hidden="laplace"),
        "RBF layers only": RobustELMClassifier(hidden="rbf"),
        "a fixed ridge of 0.3": RobustELMClassifier(ridge=0.3),
        "no column relevance": RobustELMClassifier(relevance=None),
        "no added nodes": RobustELMClassifier(n_hidden=400),
        "medians, not EM": make_pipeline(SimpleImputer(strategy="median"), RobustELMClassifier()),
        "no down-weighting": EqualWeights(),
        "no SF-RSTELM loss": SquaredLoss(),
        "neither of those two": RobustELMClassifier(robustness=0),
    }
    table = mean_accuracy(under_every_condition(scope, models, DEVELOPMENT))
    yield (
        "ablation",
        (table - table.iloc[0])[1:].map("{:+.2f}".format).rename_axis("change in accuracy, points"),
    )
