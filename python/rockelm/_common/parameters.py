"""Valid values of parameters. A name means the same in every estimator, unless one overrides its rule."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np
from pandas import Index, Series
from sklearn.frozen import FrozenEstimator

from .types import Array, PerClass


@dataclass(frozen=True)
class Rule:
    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.description}, or {other.description}", lambda v: self.accepts(v) or other.accepts(v)
        )

    def check(self, name: str, value: Any) -> None:
        if not self.accepts(value):
            raise ValueError(f"{name} must be {self.description}; got {value!r}.")


def number(low: float, high: float = inf, ends: str = "()") -> Rule:
    def accepts(value: Any) -> bool:
        if not isinstance(value, Real) or isinstance(value, bool):
            return False
        x = float(value)
        return low < x < high or (x == low and ends[0] == "[") or (x == high and ends[1] == "]")

    return Rule(f"a number in {ends[0]}{low:g}, {high:g}{ends[1]}", accepts)


def integer(low: int) -> Rule:
    return Rule(
        f"an integer of at least {low}",
        lambda v: isinstance(v, Integral) and not isinstance(v, bool) and low <= int(v) < 2**50,
    )


def one_of(*options: str | None) -> Rule:
    listed = ", ".join(map(repr, options))
    return Rule(
        f"one of {listed}" if len(options) > 1 else listed,
        lambda v: (v is None or isinstance(v, str)) and v in options,
    )


def instance(description: str, *types: type) -> Rule:
    return Rule(description, lambda v: isinstance(v, types))


def list_of(rule: Rule, description: str) -> Rule:
    def accepts(value: Any) -> bool:
        listed = isinstance(value, list | tuple | np.ndarray | Index | Series) and np.iterable(value)
        return listed and all(map(rule.accepts, value))

    return Rule(description, accepts)


def each_class(rule: Rule) -> Rule:
    return rule | list_of(rule, "a list with one for each class")


POSITIVE, NON_NEGATIVE, SHARE = number(0), number(0, ends="[)"), number(0, 1, "[]")
FLAG = instance("True or False", bool, np.bool_)
FROZEN_LAYER = instance("a fitted HiddenLayer inside a FrozenEstimator", FrozenEstimator)
COLUMN = instance("a column's name", str) | Rule("its position", integer(0).accepts)

RULES = {
    "C": each_class(POSITIVE),
    "C_negative": NON_NEGATIVE,
    "cap": each_class(number(0, ends="(]")),
    "categorical_features": one_of(None)
    | list_of(instance("", str, int, np.integer, np.bool_), "a list of column names, positions or booleans"),
    "class_weight": one_of(None, "balanced") | instance("a dict from label to weight", dict),
    "compactness": POSITIVE,
    "estimator": one_of(None) | Rule("a classifier", lambda v: hasattr(v, "fit") and hasattr(v, "predict")),
    "fisher": each_class(NON_NEGATIVE),
    "fit_intercept": FLAG,
    "gamma": POSITIVE | one_of("scale"),
    "kernel": one_of("rbf", "linear"),
    "loss_cap": number(0, ends="(]"),
    "max_iter": integer(1),
    "min_probability": each_class(number(0, 1)),
    "n_estimators": integer(1),
    "n_hidden": integer(1),
    "n_neighbors": integer(1),
    "nu": number(0, 1, "(]"),
    "p": number(0, 2, "(]"),
    "r": NON_NEGATIVE,
    "random_state": one_of(None) | integer(0) | instance("a numpy RandomState", np.random.RandomState),
    "repulsion": number(0, 1, "[)"),
    "ridge": POSITIVE,
    "scale": one_of("robust", "minmax", None),
    "selection": one_of("huber", "bounded", "sparse"),
    "selection_ridge": POSITIVE,
    "shrinkage": POSITIVE,
    "sigma": number(1e-100, 1e100, "[]"),
    "smoothing": number(1e-100, 1e100, "[]"),
    "solver": one_of("auto", "lbfgs", "cccp"),
    "sparsity": NON_NEGATIVE,
    "steepness": POSITIVE | one_of("auto"),
    "surround_ratio": number(0, 1, "(]") | one_of(None),
    "tail": SHARE,
    "tau": SHARE,
    "tol": NON_NEGATIVE,
    "verbose": FLAG | integer(0),
}


def check_parameters(estimator: Any) -> None:
    rules = RULES | getattr(estimator, "_rules", {})
    for name, value in estimator.get_params(deep=False).items():
        if name in rules:  # a subclass may have parameters of its own
            rules[name].check(name, value)


def per_class(name: str, value: PerClass, n_classes: int) -> Array:
    values = np.asarray(value, dtype=float)
    if values.ndim and len(values) != n_classes:
        raise ValueError(f"{name} has {len(values)} values, but there are {n_classes} classes.")
    return np.broadcast_to(values, n_classes)
