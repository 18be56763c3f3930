"""One graph, from the user's columns to the prediction."""

from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.utils.validation import check_is_fitted

from .. import __version__
from .._common.types import Array
from .._common.validation import column_names
from .._fit.predictor import Predictor
from .._layers.nodes import Readout
from .._objectives.calibration import Calibration, Rescaling
from .._robust.estimator import SelfTuning
from .._table.word_scores import WordScores
from .._twin.base import TwinModel
from .columns import read_columns
from .graph import Graph, Value
from .learners import readout_scores
from .members import Inputs, member_estimates

_MOST_COLUMNS = 10_000  # each is an input

Outputs = dict[str, tuple[Value, list[Any]]]


def whole_graph(model: Any) -> Any:
    if not isinstance(model, SelfTuning | TwinModel):
        raise TypeError(
            f"to_onnx needs a self-tuning estimator or a twin model, not a {type(model).__name__}."
        )
    check_is_fitted(model)
    graph, names = Graph(), column_names(model).tolist()
    if len(names) > _MOST_COLUMNS or "" in names:
        raise ValueError(
            f"Each column becomes an input, so to_onnx takes up to {_MOST_COLUMNS:,}, all with names."
        )
    outputs = (_self_tuning if isinstance(model, SelfTuning) else _twin)(graph, model, names)
    return graph.model(outputs, producer_name="rockelm", producer_version=__version__)


def _twin(graph: Graph, model: Any, names: list[str]) -> Outputs:
    readout = Readout(model.hidden_layer_._nodes_, model.coef_, model.intercept_)
    planes = readout_scores(graph.join([graph.input(name, np.float64) for name in names]), readout)
    scores = planes.op("Abs") / -getattr(model, "norms_", 1)
    return {
        "prediction": (_labels(scores, model.classes_), ["rows"]),
        "scores": (scores, ["rows", len(model.classes_)]),
    }


def _self_tuning(graph: Graph, model: Any, names: list[str]) -> Outputs:
    predictor: Predictor = model._model_.predictor
    _refuse_words(predictor, names)
    numbers, codes = read_columns(graph, predictor.reader.all_columns, names)
    if not (numbers or codes):
        raise ValueError("The model reads nothing but free text, which ONNX cannot take.")
    inputs = Inputs.of(
        graph.join(numbers) if numbers else None,
        graph.join(codes) if codes else None,
        predictor.preprocessor.numbers,
    )
    calibrator = predictor.calibrator
    n_outputs = len(calibrator.bias) if isinstance(calibrator, Calibration) else 1
    first, *others = (member_estimates(member, inputs, len(codes), n_outputs) for member in predictor.members)
    estimates = sum(others, first)
    if isinstance(calibrator, Rescaling):
        return {"prediction": (_values(estimates, calibrator, predictor, numbers).reshape(-1), ["rows"])}

    logits, present = _logits(estimates, calibrator), model._present_
    shift = [0, logit(model.threshold_)] if n_outputs == 2 else 0
    probabilities = logits.op("Softmax") @ np.eye(len(present))[present]
    return {
        "prediction": (_labels(logits - np.array(shift), model.classes_[present]), ["rows"]),
        "probabilities": (probabilities, ["rows", len(present)]),
    }


def _refuse_words(predictor: Predictor, names: list[str]) -> None:
    statistics = (each for member in predictor.members for each in member.encoding.statistics)
    for scores in (each for each in statistics if isinstance(each, WordScores) and each.coef.any()):
        read = [names[j] for j in np.unique(predictor.reader.word_origins[scores.coef.any(axis=1)])]
        raise ValueError(
            f"The model reads the words in {', '.join(map(repr, read))}, and ONNX cannot take free text. "
            "Fit it again without that, or list it in categorical_features."
        )


def _values(estimates: Value, calibrator: Rescaling, predictor: Predictor, numbers: list[Value]) -> Value:
    values = estimates * calibrator.slope + calibrator.shift
    values = values.replaced(values * calibrator.sign < 0, 0)
    if (trend := predictor.trend) is None:
        return values
    horizons = numbers[trend.axis.number] - trend.axis.end
    gains = trend.rise * (1 - (horizons.replaced(~(horizons > 0), 0) / -trend.axis.span).op("Exp"))
    return values * gains.op("Exp") if trend.multiplies else values + gains


def _logits(estimates: Value, calibrator: Calibration) -> Value:
    s = estimates.clip(-1e100, 1e100)
    soft_logs = (calibrator.knee + (s + (s * s + 4 * calibrator.knee**2).op("Sqrt")) / 2).op("Log")
    return calibrator.slope * s + calibrator.power * soft_logs + calibrator.bias


def _labels(scores: Value, classes: Array) -> Value:
    labels = classes if classes.dtype.kind in "biuf" else classes.astype(str)
    return scores.op("ArgMax", axis=1, keepdims=0, dtype=np.int64).look_up(labels)
