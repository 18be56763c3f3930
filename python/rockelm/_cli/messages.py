"""What the commands say of a fitted model."""

from typing import Any

import pandas as pd

from .._crowd.classifier import CrowdClassifier
from .._robust.estimator import SelfTuning
from .._table.kinds.base import quoted
from .writing import say

_ANNOTATORS_SHOWN = 10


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
