"""The model that the options ask for, and what is said of it once fitted."""

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._audit.summary import summarise
from .._common.types import Array
from .._robust.classifier import RobustELMClassifier
from .._robust.estimator import SelfTuning
from .._robust.regressor import RobustELMRegressor
from .._table.kinds.base import quoted
from .inputs import Training
from .writing import say


def new_model(y: pd.Series, options: Namespace) -> SelfTuning:
    shared: dict[str, Any] = {
        "categorical_features": options.categorical or None,
        "robustness": "auto" if options.robustness is None else options.robustness,
        "effort": options.effort,
        "time_limit": options.time_limit,
        "time_column": options.time or "auto",
        "monotonic_cst": dict.fromkeys(options.increasing, 1) | dict.fromkeys(options.decreasing, -1) or None,
        "random_state": options.seed,
    }
    if options.task == "regression":
        return RobustELMRegressor(loss=options.loss or "auto", **shared)
    if options.threshold:
        if y.nunique() > 2:
            raise ValueError(
                f"--threshold needs two classes, and {y.name!r} has {y.nunique()}. "
                "To find more of a rare one, use --class-weight balanced."
            )
        shared["threshold"] = options.threshold
    return RobustELMClassifier(class_weight=options.class_weight, **shared)


def fitted_model(data: Training, options: Namespace) -> SelfTuning:
    model = new_model(data.y, options)
    target = "a numeric target" if options.task == "regression" else f"{data.y.nunique()} classes"
    say(f"Fitting {len(data.X):,} rows, {data.X.shape[1]:,} columns and {target}.")
    model.set_params(verbose=sys.stderr.isatty())
    if data.exposure is None:
        model.fit(data.X, data.y, groups=data.groups)
    else:
        _fit_rates(model, data, data.exposure.to_numpy())
    if model.effort_ != options.effort:
        say(f"The time limit allowed only {model.effort_} effort.")
    return model.set_params(verbose=False)


def _fit_rates(model: SelfTuning, data: Training, exposure: Array) -> None:
    """The audit goes on to speak of the amounts that the file has."""
    amounts = data.y.to_numpy()
    rates = np.divide(amounts, exposure, out=np.zeros(len(amounts)), where=exposure > 0)
    model.fit(data.X, rates, exposure, data.groups)
    audit = model._audit()
    model._audit_ = replace(audit, given=amounts, suggested=audit.suggested * exposure)


def say_kinds(model: SelfTuning) -> None:
    for kind, names in model.columns_.groupby("kind").groups.items():
        if kind != "number":
            say(f"{kind.capitalize()}: {', '.join(map(repr, names))}.")


def say_threshold(model: SelfTuning) -> None:
    label = quoted(str(model.classes_[1]))
    say(f"The model predicts {label} where its probability is above {model.threshold_:.4g}.")


def say_findings(model: SelfTuning) -> None:
    verdicts, numeric = model._audit().verdicts, isinstance(model, RobustELMRegressor)
    can_judge = model._model_.assessment.can_judge
    say("\n".join(summarise(verdicts, model.noise_rate_, can_judge=can_judge, numeric=numeric)))
