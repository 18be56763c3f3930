"""What each saved class holds, and how the sizes of its parts must agree.

An entry is a kind, then a letter for each of its sizes; within a class, a letter has one value. A leading
"optional" allows None or absence, and "list n" means n items. The letters are d for columns, k for classes,
p for classes that had weight, m for nodes and o for outputs.
"""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import rockelm

from .._audit.findings import Audit
from .._layers.nodes import Nodes, Readout
from .._table.encoding import Encoder
from .._table.gaussian import Gaussian
from .._table.scaling import Scaling
from .._tuning.calibration import Calibration

State = dict[str, Any]
Sizes = dict[str, int]

_RECORDS = {kind.__name__: kind for kind in (Audit, Calibration, Encoder, Gaussian, Nodes, Readout, Scaling)}
_NODE_KINDS = {"rbf", "laplace", "rbf_distance", "sigmoid", "tanh", "relu", "linear", "step"}

_ESTIMATOR = {"n_features_in_": "count d", "feature_names_in_": "optional labels d"}
_TRANSFORMER = _ESTIMATOR | {"_sklearn_output_config": "optional dict"}
_CLASSIFIER = _ESTIMATOR | {"classes_": "labels k"}
_TWIN = _CLASSIFIER | {
    "hidden_layer_": "HiddenLayer d m",
    "coef_": "finite k m",
    "intercept_": "finite k",
    "n_iter_": "count",
    "objective_history_": "list k floats",
}
_KERNEL = {
    "support_": "integers s",
    "dual_coef_": "finite o s",
    "gamma_": "number",
    "n_iter_": "count",
    "_readout_": "Readout d o",
}
_SPHERES = _CLASSIFIER | _KERNEL | {"radii_": "finite k", "_present_": "mask k o"}

_SCHEMA = {
    "Scaling": {
        "offset": "finite d",
        "spread": "positive d",
        "soft": "flag",
        "knots": "finite q r",
        "mixing": "finite u v",
    },
    "Nodes": {
        "kind": "text",
        "scaling": "Scaling d",
        "vectors": "table m d",
        "biases": "finite b",
        "gamma": "number",
    },
    "Readout": {"nodes": "Nodes d m", "coef": "finite o m", "intercept": "finite o"},
    "Gaussian": {"scaling": "Scaling d", "mean": "finite d", "precision": "finite d d"},
    "Calibration": {"slope": "number", "power": "number", "bias": "finite p"},
    "Audit": {"index": "index n", "given": "integers n", "suggested": "integers n", "quality": "finite n"},
    "Encoder": {
        "numeric": "integers d",
        "scaling": "Scaling d",
        "gaussian": "optional Gaussian d",
        "flagged": "integers f",
        "categorical": "integers c",
        "levels": "list c labels",
        "sparse": "flag",
    },
    "HiddenLayer": _TRANSFORMER | {"_nodes_": "Nodes d m"},
    "SoftScaler": _TRANSFORMER | {"center_": "finite d", "scale_": "positive d"},
    "EMImputer": _TRANSFORMER
    | {
        "_gaussian_": "Gaussian d",
        "mean_": "floats d",
        "covariance_": "floats d d",
        "objective_history_": "floats",
        "n_iter_": "count",
    },
    **dict.fromkeys(["TwinELM", "SFRSTELM", "FRTELM", "CWTELM", "TELM", "FTELM", "CL1FTELM"], _TWIN),
    "TWSVM": _TWIN | {"norms_": "positive k"},
    "THSVM": _SPHERES,
    "QHSVM": _SPHERES
    | {"outer_radii_": "finite k", "density_": "optional floats n", "surrounding_": "optional mask n"},
    "PinSVM": _CLASSIFIER | _KERNEL | {"intercept_": "finite o", "_present_": "mask k p"},
    "SVDD": _ESTIMATOR | _KERNEL | {"offset_": "number", "radius_": "number"},
    "BinaryTreeClassifier": _CLASSIFIER
    | {"estimators_": "list f classifier d two", "sides_": "integers f k"},
    "UncertainELM": _CLASSIFIER
    | {
        "imputer_": "EMImputer d",
        "hidden_layer_": "HiddenLayer d m",
        "coef_": "finite o m",
        "intercept_": "finite o",
        "probability_": "floats k",
        "_separations_": "finite o",
        "_present_": "mask k p",
        "n_iter_": "count",
    },
    "SelectiveEnsemble": _CLASSIFIER
    | {
        "imputer_": "EMImputer d",
        "estimators_": "list e UncertainELM d k",
        "_votes_": "positive e",
        "weights_": "finite n",
        "objective_history_": "floats",
        "n_iter_": "count",
    },
    "RobustELMClassifier": _CLASSIFIER
    | {
        "_encoder_": "Encoder e",
        "_readouts_": "list r Readout e p",
        "_calibration_": "Calibration p",
        "_present_": "mask k p",
        "_layers_": "list l dict",
        "_audit_": "optional Audit",
        "feature_importances_": "finite d",
        "noise_rate_": "number",
        "robustness_": "number",
    },
}


def _below(positions: Any, limit: int) -> bool:
    return bool(np.all((positions >= 0) & (positions < limit)))


def _robust_positions(state: State, n: Sizes) -> bool:
    audit = state.get("_audit_")
    labels_fit = audit is None or _below(np.r_[audit.given, audit.suggested], n["k"])
    return labels_fit and _below(state["_encoder_"].origins, n["d"]) and n["r"] > 0


def _node_parts(state: State, n: Sizes) -> bool:
    biased = state["kind"] in ("sigmoid", "tanh", "relu", "step")
    return state["kind"] in _NODE_KINDS and n["b"] == n["m"] * biased and state["gamma"] > 0


# What letters alone cannot say.
_CONDITIONS: dict[str, Callable[[State, Sizes], bool]] = {
    "Scaling": lambda _, n: n["q"] * n["r"] in (0, n["q"] * n["d"]) and n["u"] == n["v"] in (0, n["d"]),
    "Nodes": _node_parts,
    "Encoder": lambda state, n: _below(state["flagged"], n["d"]),
    "PinSVM": lambda _, n: n["o"] == n["p"] * (n["p"] - 1) // 2 > 0,
    "SVDD": lambda _, n: n["o"] == 1,
    "BinaryTreeClassifier": lambda state, n: 0 < n["f"] == np.count_nonzero(state["sides_"][:1]) - 1,
    "UncertainELM": lambda _, n: n["o"] == (1 if n["p"] == 2 else n["p"]),
    "RobustELMClassifier": _robust_positions,
}


def _is_array(value: Any, kinds: str) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in kinds


def _is_finite(value: Any) -> bool:
    return _is_array(value, "f") and bool(np.isfinite(value).all())


_KINDS: dict[str, Callable[[Any], bool]] = {
    "flag": lambda value: isinstance(value, bool),
    "text": lambda value: isinstance(value, str),
    "dict": lambda value: isinstance(value, dict),
    "index": lambda value: isinstance(value, pd.Index),
    "count": lambda value: isinstance(value, int | np.integer) and bool(value >= 0),
    "number": lambda value: isinstance(value, int | float | np.number) and bool(np.isfinite(value)),
    "labels": lambda value: _is_array(value, "biufUSOMm") and value.ndim == 1,
    "mask": lambda value: _is_array(value, "b") and value.ndim == 1,
    "integers": lambda value: _is_array(value, "i"),
    "floats": lambda value: _is_array(value, "f"),
    "finite": _is_finite,
    "positive": lambda value: _is_finite(value) and bool((value > 0).all()),
    "table": lambda value: _is_finite(value.data if sparse.issparse(value) else value),
    "classifier": lambda value: is_known(type(value)) and hasattr(value, "classes_"),
}


def _sizes(kind: str, value: Any) -> tuple[int, ...]:
    match kind:
        case "count":
            return (value,)
        case "mask":
            return len(value), int(value.sum())
        case "Scaling":
            return (len(value.offset),)
        case "Gaussian":
            return (len(value.mean),)
        case "Calibration":
            return (len(value.bias),)
        case "Encoder":
            return (len(value.origins),)
        case "Nodes":
            return value.vectors.shape[1], len(value)
        case "Readout":
            return value.nodes.vectors.shape[1], len(value.coef)
        case "HiddenLayer":
            return _sizes("Nodes", value._nodes_)
        case "EMImputer":
            return (value.n_features_in_,)
        case "classifier" | "UncertainELM":
            return value.n_features_in_, len(value.classes_)
    return tuple(value.shape)


def _check(where: str, entry: list[str], value: Any, known: Sizes) -> None:
    kind, *letters = entry
    if kind == "optional":
        if value is not None:
            _check(where, letters, value, known)
        return
    if kind == "list":
        if not isinstance(value, list) or known.setdefault(letters[0], len(value)) != len(value):
            raise ValueError(f"{where} is not a list of the right length.")
        for item in value:
            _check(where, letters[1:], item, known)
        return
    if not (_KINDS[kind](value) if kind in _KINDS else type(value) is class_named(kind)):
        raise ValueError(f"{where} is missing, or not of the kind {kind!r}.")
    if letters:
        found = _sizes(kind, value)[: len(letters) if kind == "mask" else None]
        expected = tuple(known.setdefault(*pair) for pair in zip(letters, found, strict=False))
        if found != expected or len(found) != len(letters):
            raise ValueError(f"{where} has the shape {found}, which does not match the rest of the model.")


def check_state(name: str, state: State) -> None:
    if unknown := set(state) - set(_SCHEMA[name]):
        raise ValueError(f"{name} has no part called {min(unknown)!r}.")
    known = {"two": 2}
    for key, entry in _SCHEMA[name].items():
        _check(f"{name}.{key}", entry.split(), state.get(key), known)
    if name in _CONDITIONS and not _CONDITIONS[name](state, known):
        raise ValueError(f"The parts of a {name} do not match each other.")


def class_named(name: str) -> Any:
    if name not in _SCHEMA:
        raise ValueError(f"It holds a {name!r}, which this release does not know. Upgrade rockelm.")
    return _RECORDS.get(name) or getattr(rockelm, name)


def is_known(kind: type) -> bool:
    return kind.__name__ in _SCHEMA and class_named(kind.__name__) is kind


def state_of(value: Any) -> State:
    """Return a record's fields or an estimator's fitted state. An unfitted estimator has none."""
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    names = _SCHEMA[type(value).__name__] if hasattr(value, "n_features_in_") else {}
    return {name: vars(value)[name] for name in names if name in vars(value)}
