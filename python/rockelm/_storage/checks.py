"""Whether the parts of a saved record have the right types, and sizes that agree.

A specification is a kind, then a letter for each of its sizes; within a record, a letter has one value. A
leading "optional" allows None or absence, and "list n" means n items.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.types import Array
from .._fit.background import N_REFERENCES
from .._fit.model import FittedModel
from .._layers.layer import INVERSE_LINKS, Member
from .._objectives.intervals import LEVELS
from .._table.encoding import Encoding
from .._table.fold_encoding import STAND_INS
from .._table.inputs import Inputs
from .._table.kinds.category import MOST_LEVELS
from .._table.reader import Cells, Reader
from .schema import SCHEMA, name_of

Parts = dict[str, Any]
Sizes = dict[str, int]

_NODE_KINDS = {"rbf", "laplace", "rbf_distance", "sigmoid", "tanh", "relu", "linear", "projection", "step"}


def _below(positions: Any, limit: int | Array) -> bool:
    return positions.dtype.kind == "i" and bool(np.all((positions >= 0) & (positions < limit)))


def _node_parts(parts: Parts, n: Sizes) -> bool:
    biased = parts["kind"] in ("sigmoid", "tanh", "relu", "step")
    return parts["kind"] in _NODE_KINDS and n["b"] == n["m"] * biased and parts["gamma"] > 0


def _fits_reader(encoding: Encoding, reader: Reader) -> bool:
    counts = reader.level_counts
    if not (_below(encoding.flagged, len(reader.number_origins)) and _below(encoding.one_hot, len(counts))):
        return False
    has_levels = np.array_equal(encoding.level_counts, counts[encoding.one_hot])
    return has_levels and _below(encoding.common_levels.columns, len(counts))


def _widths(members: list[Member], inputs: Inputs) -> set[int]:
    return {layer(member.encoding(inputs)).shape[1] for member in members for layer in member.layers}


def _runs(model: FittedModel, n_outputs: int) -> bool:
    """Send one row through all of it, which is the plainest proof that its many sizes agree."""
    predictor, reader, spread = model.predictor, model.predictor.reader, model.spread or []
    if not all(_fits_reader(member.encoding, reader) for member in predictor.members + spread):
        return False
    if not all(0 <= layer.floor * n_outputs < 1 for member in predictor.members for layer in member.layers):
        return False
    n_numbers, n_words = len(reader.number_origins), len(reader.word_origins)
    if model.forecast and model.forecast.axis.number >= n_numbers:
        return False
    codes = np.zeros((1, len(reader.code_origins)), np.int32)
    cells = Cells(np.zeros((1, n_numbers)), codes, sparse.csr_array((1, n_words)) if n_words else None)
    try:
        inputs = Inputs(predictor.preprocessor, cells)
        widths = _widths(predictor.members, inputs) | {predictor.responses(cells).shape[1]}
        if model.background is not None:
            predictor.responses(model.background.cells.take(slice(1)))
        if model.profiles is not None:
            model.profiles.compare(cells, reader, np.zeros(len(reader.all_columns)), None)
        return widths == {n_outputs} and _widths(spread, inputs) <= {1}
    except (ValueError, IndexError, TypeError):
        return False


def _self_tuning_parts(parts: Parts, n: Sizes) -> bool:
    model, reader = parts["model"], parts["model"].predictor.reader
    n_numbers = len(model.predictor.preprocessor.numbers.medians)
    has_importances = model.background is not None or n["i"] > 0
    has_columns = n_numbers == n["d"] == reader.n_plain if reader.n_plain else len(reader.columns) == n["d"]
    return has_importances and has_columns and _runs(model, n.get("p", 1))


def _classifier_parts(parts: Parts, n: Sizes) -> bool:
    audit, matrix = parts["audit"], parts["model"].assessment.noise_matrix
    labels_fit = audit is None or _below(np.r_[audit.given, audit.suggested], n["k"])
    return labels_fit and (matrix is None or len(matrix) == n["p"]) and _self_tuning_parts(parts, n)


# What letters alone cannot say.
_CONDITIONS: dict[str, Callable[[Parts, Sizes], bool]] = {
    "scaling": lambda _, n: n["q"] * n["r"] in (0, n["q"] * n["d"]) and n["u"] == n["v"] in (0, n["d"]),
    "nodes": _node_parts,
    "number coding": lambda parts, n: _below(parts["seldom missing"], n["d"]),
    "layer": lambda parts, _: parts["link"] in INVERSE_LINKS,
    "member": lambda _, n: n["l"] > 0,
    "assessment": lambda parts, _: 0 < parts["threshold"] < 1,
    "target encoding": lambda _, n: n["r"] == n["l"] + 1,
    "common levels": lambda parts, n: _below(parts["counts"], n["l"] + 1) and parts["counts"].sum() == n["l"],
    "calibration": lambda parts, _: parts["knee"] > 0,
    "background": lambda parts, n: 0 < n["r"] <= N_REFERENCES and _below(parts["references"], n["n"]),
    "encoding": lambda parts, n: n["k"] <= STAND_INS and _below(parts["stand-ins"], parts["level counts"]),
    "intervals": lambda _, n: n["q"] == len(LEVELS) and n["w"] > 0,
    "column profiles": lambda parts, n: parts["rows"] > 0 and _below(parts["levels"], MOST_LEVELS),
    "time axis": lambda parts, _: parts["start"] < parts["end"],
    "local scale": lambda _, n: n["q"] > 0,
    "predictor": lambda _, n: n["l"] > 0,
    "audit": lambda parts, _: _below(parts["verdicts"], 3),
    "PinSVM": lambda _, n: n["o"] == n["p"] * (n["p"] - 1) // 2 > 0,
    "SVDD": lambda _, n: n["o"] == 1,
    "BinaryTreeClassifier": lambda parts, n: 0 < n["f"] == np.count_nonzero(parts["sides"][:1]) - 1,
    "UncertainELM": lambda _, n: n["o"] == (1 if n["p"] == 2 else n["p"]),
    "RobustELMClassifier": _classifier_parts,
    "CrowdClassifier": lambda parts, n: (
        _classifier_parts(parts, n)
        and all(np.shape(each) == (n["a"],) for each in parts["annotators"].values())
    ),
    "RobustELMRegressor": lambda parts, n: (
        parts["model"].intervals is not None and _self_tuning_parts(parts, n)
    ),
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
    "bytes": lambda value: _is_array(value, "u") and value.itemsize == 1,
    "floats": lambda value: _is_array(value, "f"),
    "finite": _is_finite,
    "positive": lambda value: _is_finite(value) and bool((value > 0).all()),
    "numbers": lambda value: _is_array(value, "i") or _is_finite(value),
    "incomplete": lambda value: _is_array(value.data if sparse.issparse(value) else value, "f"),
    "table": lambda value: _is_finite(value.data if sparse.issparse(value) else value),
    "classifier": lambda value: bool(name_of(type(value))) and hasattr(value, "classes_"),
    "column": lambda value: str(name_of(type(value))).endswith(" column"),
    "statistic": lambda value: name_of(type(value)) in ("target encoding", "word scores"),
    "scorer": lambda value: name_of(type(value)) in ("kernel readout", "trees"),
    "calibrator": lambda value: name_of(type(value)) in ("calibration", "rescaling"),
}


def _sizes(kind: str, value: Any) -> tuple[int, ...]:
    match kind:
        case "count":
            return (value,)
        case "mask":
            return len(value), int(value.sum())
        case "cells":
            return (len(value),)
        case "scaling":
            return (len(value.offset),)
        case "gaussian":
            return (len(value.mean),)
        case "nodes":
            return value.vectors.shape[1], len(value)
        case "readout":
            return value.nodes.vectors.shape[1], len(value.coef)
        case "HiddenLayer":
            return _sizes("nodes", value._nodes_)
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
    if not (_KINDS[kind](value) if kind in _KINDS else name_of(type(value)) == kind.replace("_", " ")):
        raise ValueError(f"{where} is missing, or not of the kind {kind!r}.")
    if letters:
        found = _sizes(kind, value)[: len(letters) if kind == "mask" else None]
        expected = tuple(known.setdefault(*pair) for pair in zip(letters, found, strict=False))
        if found != expected or len(found) != len(letters):
            raise ValueError(f"{where} has the shape {found}, which does not match the rest of the model.")


def check_parts(name: str, parts: Parts) -> None:
    entry = SCHEMA[name]
    if unknown := set(parts) - set(entry.parts):
        raise ValueError(f"{name} has no part called {min(unknown)!r}.")
    known = {"two": 2, "three": 3, "four": 4}
    for part in entry.parts:
        _check(f"The {part} of a {name}", entry.specification(part), parts.get(part), known)
    if name in _CONDITIONS and not _CONDITIONS[name](parts, known):
        raise ValueError(f"The parts of a {name} do not match each other.")
