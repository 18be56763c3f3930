"""The model that the options ask for."""

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._common.types import Array
from .._crowd.classifier import CrowdClassifier
from .._robust.classifier import RobustELMClassifier
from .._robust.estimator import SelfTuning
from .._robust.regressor import RobustELMRegressor
from .inputs import Training
from .writing import say


def new_model(y: pd.Series, options: Namespace) -> SelfTuning:
    shared: dict[str, Any] = {
        "categorical_features": options.categorical or None,
        "effort": options.effort,
        "time_limit": options.time_limit,
        "time_column": options.time or "auto",
        "monotonic_cst": dict.fromkeys(options.increasing, 1) | dict.fromkeys(options.decreasing, -1) or None,
        "random_state": options.seed,
    }
    if options.robustness is not None:
        shared["robustness"] = options.robustness
    if options.task == "regression":
        return RobustELMRegressor(loss=options.loss or "auto", **shared)
    if options.threshold:
        if y.nunique() > 2:
            raise ValueError(
                f"--threshold needs two classes, and {y.name!r} has {y.nunique()}. "
                "To find more of a rare one, use --class-weight balanced."
            )
        shared["threshold"] = options.threshold
    return (CrowdClassifier if options.votes else RobustELMClassifier)(
        class_weight=options.class_weight, **shared
    )


def fitted_model(data: Training, checked: Array | None, options: Namespace) -> SelfTuning:
    model = new_model(data.y, options)
    target = "a numeric target" if options.task == "regression" else f"{data.y.nunique()} classes"
    say(f"Fitting {len(data.X):,} rows, {data.X.shape[1]:,} columns and {target}.")
    model.set_params(verbose=sys.stderr.isatty())
    if data.exposure is None:
        model.fit(data.X, data.y if data.votes is None else data.votes, groups=data.groups, checked=checked)
    else:
        _fit_rates(model, data, checked, data.exposure.to_numpy())
    if model.effort_ != options.effort:
        say(f"The time limit allowed only {model.effort_} effort.")
    return model.set_params(verbose=False)


def _fit_rates(model: SelfTuning, data: Training, checked: Array | None, exposure: Array) -> None:
    """The audit goes on to speak of the amounts that the file has."""
    divisors = np.where(exposure > 0, exposure, np.inf)
    answers = np.full(len(exposure), np.nan) if checked is None else checked.astype(float)
    model.fit(data.X, data.y / divisors, exposure, data.groups, answers / divisors)
    amounts = np.where(np.isnan(answers), data.y, answers)
    audit = model._audit()
    model._audit_ = replace(
        audit, given=amounts, suggested=audit.suggested * exposure, target=str(data.y.name)
    )
