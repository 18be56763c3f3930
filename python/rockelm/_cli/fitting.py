"""The model that the options ask for, and what is said of it once fitted."""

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
from .._table.kinds.base import quoted
from .inputs import Training
from .writing import say

_ANNOTATORS_SHOWN = 10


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


def say_kinds(model: SelfTuning) -> None:
    for kind, names in model.columns_.groupby("kind").groups.items():
        if kind != "number":
            say(f"{kind.capitalize()}: {', '.join(map(repr, names))}.")


def say_threshold(model: SelfTuning) -> None:
    label = quoted(str(model.classes_[1]))
    say(f"The model predicts {label} where its probability is above {model.threshold_:.4g}.")


def say_findings(model: SelfTuning) -> None:
    if isinstance(model, CrowdClassifier):
        ranked = model.annotators_.sort_values("accuracy").head(_ANNOTATORS_SHOWN)
        say("The least accurate annotators:\n" + ranked.round(2).to_string())
    say("\n".join(model._summary()))


def say_drift(model: Any, X: pd.DataFrame) -> None:
    if isinstance(model, SelfTuning) and model._model_.monitor and (found := model.drift(X))["changed"].any():
        changed = found[found.pop("changed")].round(2).to_string(na_rep="")
        say(f"These columns have changed since training. The figures are shares of their cells.\n{changed}")
