"""Format 2, which release 0.2 wrote. Its self-tuning models had one encoding, and become one member."""

from typing import Any

import numpy as np

from .._table.common_levels import CommonLevels
from .._table.formulas import Formulas
from .checks import Parts
from .columns import COLUMNS, column_from_format_2
from .records import build

# These stay as their parts until the estimator converts them, since each needs something of another.
_REGROUPED = {"number coding", "encoder", "binning", "trees", "layer", "predictor", "intervals"}


def build_from_format_2(name: str, parts: Parts, parameters: dict[str, Any] | None = None) -> Any:
    if name in _REGROUPED:
        return parts
    if name in COLUMNS:
        parts = column_from_format_2(name, parts)
    elif name == "rescaling":
        parts = parts | {"sign": 0.0}
    elif name == "level means":
        name, parts = "target encoding", parts | {"unseen": parts["table"][-1]}
    elif name == "audit":
        parts = parts | {"fingerprint rows": min(len(parts["index"]), 256), "target": ""}
    elif name == "local scale":
        parts = parts | {"power": 0.0}
    elif name.startswith("RobustELM") and parts:
        parts = _estimator(dict(parts))
    return build(name, parts, parameters)


def _estimator(parts: Parts) -> Parts:
    old, intervals = parts.pop("predictor"), parts.pop("intervals", None)
    preprocessor, encoding = _preprocessor_and_encoding(**old["encoder"])

    def members(layers: list[Parts]) -> list[Any]:
        converted = [_layer(layer, len(preprocessor.numbers.medians)) for layer in layers]
        return [build("member", {"encoding": encoding, "layers": converted, "scale": 1.0, "shift": 0.0})]

    predictor = {"preprocessor": preprocessor, "members": members(old["layers"]), "link": old["link"]}
    factor = intervals and intervals.pop("factor")
    model = {
        "predictor": build("predictor", predictor),
        "assessment": _assessment(parts),
        "learners": parts.pop("layers"),
        "background": _background(parts.pop("background")),
        "intervals": intervals and _intervals(intervals),
        "effort": "medium",
        "spread": factor and members([factor | {"weight": 1.0}]),
    }
    parts["out-of-fold predictions"] = parts.pop("held-out predictions")
    return parts | {"model": build("fitted model", model)}


def _intervals(parts: Parts) -> Any:
    """One set of quantiles served all rows."""
    window = {"knots": np.zeros(1), "zero shares": np.zeros(1), "quantiles": parts["quantiles"][None]}
    return build("intervals", parts | window | {"whole": False})


def _background(cells: Any) -> Any:
    """The rows had equal weights, and the first were the references."""
    if cells is None:
        return None
    references = np.arange(min(len(cells), 64))
    return build("background", {"cells": cells, "weights": np.ones(len(cells)), "references": references})


def _assessment(parts: Parts) -> Any:
    """Take its parts out of the estimator's. The noise matrix had classes without weight too."""
    moved = {name: parts.pop(name) for name in ("scores", "noise rate", "can judge", "robustness")}
    if (matrix := parts.pop("noise matrix", None)) is not None:
        matrix = matrix[parts["present"]][:, parts["present"]]
    return build("assessment", moved | {"noise matrix": matrix, "threshold": parts.pop("threshold", 0.5)})


def _preprocessor_and_encoding(reader: Any, numbers: Parts, **learnt: Any) -> tuple[Any, Any]:
    learnt |= {"flagged": numbers.pop("flagged"), "level counts": reader.level_counts[learnt["one-hot"]]}
    unbounded = np.outer([-np.inf, np.inf], np.ones(len(numbers["medians"])))
    coding = build("number coding", numbers | {"seldom missing": np.empty(0, int), "ranges": unbounded})
    preprocessor = build("preprocessor", {"reader": reader, "numbers": coding})
    learnt |= {"stand-ins": np.empty((0, len(learnt["one-hot"])), int), "common levels": CommonLevels.none()}
    return preprocessor, build("encoding", learnt | {"crosses": [], "formulas": Formulas.none()})


def _layer(old: Parts, n_numbers: int) -> Any:
    if isinstance(trees := old["readout"], dict):
        number_cuts, coded_cuts = np.split(trees["binning"]["cuts"], [n_numbers])
        binning = build("binning", {"number cuts": number_cuts, "coded cuts": coded_cuts})
        scorer = build("trees", trees | {"binning": binning, "sets": np.empty((0, 32), np.uint8)})
    else:
        scorer = build("kernel readout", {"readout": old["readout"], "squashed": True})
    link = "logit" if old["logistic"] else "identity"
    return build(
        "layer", {"scorer": scorer, "link": link, "weight": old["weight"], "ceiling": None, "floor": 0.0}
    )
