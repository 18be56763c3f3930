"""The saved format's own names: for each kind of record, its class and its parts.

A part reads ``"name in the file": "attribute: specification"``, so that code can be renamed by changing
only what is before the colon. checks.py explains the specifications. Their letters are d for columns, k for
classes, p for classes that had weight, m for nodes, n for rows and o for outputs.
"""

from typing import Any

import rockelm

from .._audit.audit import Audit
from .._fit.background import Background
from .._fit.forecast import BacktestRows, Forecast, Widening
from .._fit.model import FittedModel
from .._fit.predictor import Predictor
from .._fit.trend import Trend
from .._layers.layer import KernelReadout, Layer, Member
from .._layers.nodes import Nodes, Readout
from .._layers.trees import Binning, Trees
from .._objectives.calibration import Calibration, Rescaling
from .._objectives.intervals import Intervals
from .._objectives.objective import Assessment
from .._objectives.reliability import Reliability
from .._objectives.residuals import LocalScale
from .._table.common_levels import CommonLevels
from .._table.drift import ColumnProfiles
from .._table.encoding import Encoding
from .._table.formulas import Formulas
from .._table.gaussian import Gaussian
from .._table.inputs import Preprocessor
from .._table.number_coding import NumberCoding
from .._table.reader import Cells, Reader
from .._table.scaling import Scaling
from .._table.target_encoding import TargetEncoding
from .._table.time_axis import TimeAxis
from .._table.word_scores import WordScores
from .columns import COLUMNS
from .entry import Entry

_RECORDS = COLUMNS | {
    "scaling": Entry(
        Scaling,
        {
            "offset": "offset: finite d",
            "spread": "spread: positive d",
            "soft": "soft: flag",
            "knots": "knots: finite q r",
            "mixing": "mixing: finite u v",
        },
    ),
    "nodes": Entry(
        Nodes,
        {
            "kind": "kind: text",
            "scaling": "scaling: scaling d",
            "vectors": "vectors: table m d",
            "biases": "biases: finite b",
            "gamma": "gamma: number",
        },
    ),
    "readout": Entry(
        Readout, {"nodes": "nodes: nodes d m", "coef": "coef: finite o m", "intercept": "intercept: finite o"}
    ),
    "gaussian": Entry(
        Gaussian,
        {"scaling": "scaling: scaling d", "mean": "mean: finite d", "precision": "precision: finite d d"},
    ),
    "reader": Entry(Reader, {"columns": "columns: list c column", "plain columns": "n_plain: count"}),
    "cells": Entry(
        Cells,
        {
            "numbers": "numbers: incomplete n a",
            "codes": "codes: integers n c",
            "words": "words: optional table n t",
        },
    ),
    "number coding": Entry(
        NumberCoding,
        {
            "scaling": "scaling: scaling d",
            "gaussian": "gaussian: optional gaussian d",
            "medians": "medians: finite d",
            "sparse": "sparse: flag",
            "seldom missing": "seldom_missing: integers f",
            "ranges": "ranges: floats two d",
        },
    ),
    "preprocessor": Entry(Preprocessor, {"reader": "reader: reader", "numbers": "numbers: number_coding"}),
    "target encoding": Entry(
        TargetEncoding,
        {
            "codes": "codes: integers c",
            "numbers": "numbers: integers a",
            "levels": "levels: integers l",
            "table": "table: finite r w",
            "unseen": "unseen: finite w",
            "spread": "spread: positive w",
        },
    ),
    "word scores": Entry(WordScores, {"coef": "coef: finite r w", "spread": "spread: positive w"}),
    "common levels": Entry(
        CommonLevels,
        {"columns": "columns: integers c", "counts": "counts: integers c", "levels": "levels: integers l"},
    ),
    "formulas": Entry(
        Formulas,
        {
            "steps": "steps: integers s four",
            "constants": "constants: finite c",
            "outputs": "outputs: integers o",
        },
    ),
    "encoding": Entry(
        Encoding,
        {
            "flagged": "flagged: integers f",
            "one-hot": "one_hot: integers c",
            "level counts": "level_counts: integers c",
            "stand-ins": "stand_ins: integers k c",
            "statistics": "statistics: list s statistic",
            "resolution": "resolution: number",
            "common levels": "common_levels: common_levels",
            "crosses": "crosses: list x target_encoding",
            "formulas": "formulas: formulas",
        },
    ),
    "binning": Entry(
        Binning, {"number cuts": "number_cuts: floats a b", "coded cuts": "coded_cuts: floats c e"}
    ),
    "trees": Entry(
        Trees,
        {
            "binning": "binning: binning",
            "splits": "splits: integers t h three",
            "values": "values: finite t o m",
            "sets": "sets: bytes s b",
        },
    ),
    "kernel readout": Entry(KernelReadout, {"readout": "readout: readout", "squashed": "squashed: flag"}),
    "layer": Entry(
        Layer,
        {
            "scorer": "scorer: scorer",
            "link": "link: text",
            "weight": "weight: number",
            "ceiling": "ceiling: optional number",
            "floor": "floor: number",
        },
    ),
    "member": Entry(
        Member,
        {
            "encoding": "encoding: encoding",
            "layers": "layers: list l layer",
            "scale": "scale: number",
            "shift": "shift: number",
        },
    ),
    "calibration": Entry(
        Calibration,
        {
            "slope": "slope: number",
            "power": "power: number",
            "bias": "bias: finite p",
            "knee": "knee: number",
        },
    ),
    "rescaling": Entry(
        Rescaling, {"slope": "slope: number", "shift": "shift: number", "sign": "sign: number"}
    ),
    "predictor": Entry(
        Predictor,
        {
            "preprocessor": "preprocessor: preprocessor",
            "members": "members: list l member",
            "link": "calibrator: calibrator",
            "trend": "trend: optional trend",
        },
    ),
    "time axis": Entry(
        TimeAxis,
        {
            "number": "number: count",
            "named": "is_named: flag",
            "start": "start: number",
            "end": "end: number",
        },
    ),
    "trend": Entry(
        Trend, {"axis": "axis: time_axis", "rise": "rise: number", "multiplies": "multiplies: flag"}
    ),
    "column profiles": Entry(
        ColumnProfiles,
        {
            "cuts": "cuts: finite a q",
            "levels": "levels: integers c l",
            "number shares": "number_shares: finite a b",
            "level shares": "level_shares: finite c m",
            "wordless shares": "wordless_shares: finite t",
            "rows": "n_rows: count",
        },
    ),
    "widening": Entry(Widening, {"start": "start: number", "growth": "growth: number"}),
    "backtest rows": Entry(
        BacktestRows,
        {
            "times": "times: finite n",
            "targets": "y: finite n",
            "weights": "weights: finite n",
            "predictions": "predictions: finite n o",
        },
    ),
    "forecast": Entry(
        Forecast,
        {
            "axis": "axis: time_axis",
            "scores": "scores: dict",
            "widening": "widening: optional widening",
            "rows": "rows: optional backtest_rows",
        },
    ),
    "reliability": Entry(
        Reliability,
        {"predicted": "predicted: floats b", "actual": "actual: floats b", "errors": "errors: floats b"},
    ),
    "local scale": Entry(
        LocalScale, {"knots": "knots: finite q", "scales": "scales: positive q", "power": "power: number"}
    ),
    "intervals": Entry(
        Intervals,
        {
            "scale": "scale: local_scale",
            "knots": "knots: finite w",
            "zero shares": "zero_shares: finite w",
            "quantiles": "quantiles: finite w q",
            "whole": "is_whole: flag",
            "most coverage": "most_coverage: number",
        },
    ),
    "assessment": Entry(
        Assessment,
        {
            "scores": "scores: optional dict",
            "noise rate": "noise_rate: number",
            "can judge": "can_judge: flag",
            "robustness": "robustness: number",
            "noise matrix": "noise_matrix: optional finite p p",
            "threshold": "threshold: number",
            "reliability": "reliability: optional reliability",
        },
    ),
    "background": Entry(
        Background,
        {"cells": "cells: cells n", "weights": "weights: finite n", "references": "references: integers r"},
    ),
    "fitted model": Entry(
        FittedModel,
        {
            "predictor": "predictor: predictor",
            "assessment": "assessment: assessment",
            "learners": "learners: list l dict",
            "background": "background: optional background",
            "intervals": "intervals: optional intervals",
            "spread": "spread: optional list s member",
            "effort": "effort: text",
            "forecast": "forecast: optional forecast",
            "profiles": "profiles: optional column_profiles",
        },
    ),
    "audit": Entry(
        Audit,
        {
            "index": "index: index n",
            "given": "given: numbers n",
            "suggested": "suggested: numbers n",
            "quality": "quality: finite n",
            "verdicts": "verdicts: integers n",
            "fingerprint": "fingerprint: optional count",
            "fingerprint rows": "fingerprint_rows: count",
            "target": "target: text",
        },
    ),
}

_ESTIMATOR = {
    "columns": "n_features_in_: count d",
    "names": "feature_names_in_: optional labels d",
    "other names": "_column_names_: optional labels d",
}
_TRANSFORMER = _ESTIMATOR | {"output": "_sklearn_output_config: optional dict"}
_CLASSIFIER = _ESTIMATOR | {"classes": "classes_: labels k"}
_STEPS = {"steps": "n_iter_: count"}
_HISTORY = _STEPS | {"history": "objective_history_: floats"}
_PRESENT = {"present": "_present_: mask k p"}
_TWIN = (
    _CLASSIFIER
    | _STEPS
    | {
        "layer": "hidden_layer_: HiddenLayer d m",
        "coef": "coef_: finite k m",
        "intercept": "intercept_: finite k",
        "history": "objective_history_: list k floats",
    }
)
_KERNEL = _STEPS | {
    "support": "support_: integers s",
    "dual coef": "dual_coef_: finite o s",
    "gamma": "gamma_: number",
    "readout": "_readout_: readout d o",
}
_SPHERES = _CLASSIFIER | _KERNEL | {"radii": "radii_: finite k", "present": "_present_: mask k o"}
_SELF_TUNING = {
    "model": "_model_: fitted_model",
    "importances": "_importances_: list i finite d",
    "audit": "_audit_: optional audit",
}
_SELF_TUNING_CLASSIFIER = (
    _CLASSIFIER
    | _SELF_TUNING
    | _PRESENT
    | {"out-of-fold predictions": "_cv_predictions_: optional finite n k"}
)

_ESTIMATORS = {
    "HiddenLayer": _TRANSFORMER | {"nodes": "_nodes_: nodes d m"},
    "SoftScaler": _TRANSFORMER | {"centre": "center_: finite d", "scale": "scale_: positive d"},
    "EMImputer": _TRANSFORMER
    | _HISTORY
    | {
        "gaussian": "_gaussian_: gaussian d",
        "mean": "mean_: floats d",
        "covariance": "covariance_: floats d d",
    },
    **dict.fromkeys(["TwinELM", "SFRSTELM", "FRTELM", "CWTELM", "TELM", "FTELM", "CL1FTELM"], _TWIN),
    "TWSVM": _TWIN | {"norms": "norms_: positive k"},
    "THSVM": _SPHERES,
    "QHSVM": _SPHERES
    | {
        "outer radii": "outer_radii_: finite k",
        "density": "density_: optional floats n",
        "surrounding": "surrounding_: optional mask n",
    },
    "PinSVM": _CLASSIFIER | _KERNEL | _PRESENT | {"intercept": "intercept_: finite o"},
    "SVDD": _ESTIMATOR | _KERNEL | {"offset": "offset_: number", "radius": "radius_: number"},
    "BinaryTreeClassifier": _CLASSIFIER
    | {"estimators": "estimators_: list f classifier d two", "sides": "sides_: integers f k"},
    "UncertainELM": _CLASSIFIER
    | _STEPS
    | _PRESENT
    | {
        "imputer": "imputer_: EMImputer d",
        "layer": "hidden_layer_: HiddenLayer d m",
        "coef": "coef_: finite o m",
        "intercept": "intercept_: finite o",
        "probability": "probability_: floats k",
        "separations": "_separations_: finite o",
    },
    "SelectiveEnsemble": _CLASSIFIER
    | _HISTORY
    | {
        "imputer": "imputer_: EMImputer d",
        "estimators": "estimators_: list e UncertainELM d k",
        "votes": "_votes_: positive e",
        "weights": "weights_: finite n",
    },
    "RobustELMClassifier": _SELF_TUNING_CLASSIFIER,
    "CrowdClassifier": _SELF_TUNING_CLASSIFIER
    | {
        "votes": "_n_votes_: optional integers n",
        "annotator names": "_annotator_names_: index a",
        "annotators": "_annotators_: dict",
    },
    "RobustELMRegressor": _ESTIMATOR
    | _SELF_TUNING
    | {"out-of-fold predictions": "_cv_predictions_: optional finite n"},
}

SCHEMA = _RECORDS | {name: Entry(None, parts) for name, parts in _ESTIMATORS.items()}
_NAMES = {entry.kind: name for name, entry in _RECORDS.items()}


def class_named(name: str) -> Any:
    if name not in SCHEMA:
        raise ValueError(f"It holds a {name!r}, which this release does not know. Upgrade rockelm.")
    return SCHEMA[name].kind or getattr(rockelm, name)


def name_of(kind: type) -> str | None:
    """Return None for a class that the format does not have, such as a subclass."""
    is_estimator = kind.__name__ in _ESTIMATORS and getattr(rockelm, kind.__name__) is kind
    return kind.__name__ if is_estimator else _NAMES.get(kind)


def parts_of(name: str, value: Any) -> dict[str, Any]:
    """Return the value's parts, by their names in the file. An unfitted estimator has none."""
    entry, state = SCHEMA[name], vars(value)
    if entry.kind is None and "n_features_in_" not in state:
        return {}
    return {part: state[entry.attribute(part)] for part in entry.parts if entry.attribute(part) in state}
