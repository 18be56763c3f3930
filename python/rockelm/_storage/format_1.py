"""Format 1, which named things after the classes and attributes of release 0.1. It becomes format 2."""

from typing import Any

import numpy as np

from .._audit.audit import POSSIBLE
from .checks import Parts
from .format_2 import build_from_format_2 as build

# Other parts keep their names, less the underscores.
_RENAMED = {
    "n_features_in_": "columns",
    "feature_names_in_": "names",
    "_sklearn_output_config": "output",
    "hidden_layer_": "layer",
    "n_iter_": "steps",
    "objective_history_": "history",
    "center_": "centre",
}
_RECORDS = {"Scaling", "Nodes", "Readout", "Gaussian", "Calibration", "Audit"}
_KNEE = 0.02
_LISTED_BELOW = 0.5


def build_from_format_1(name: str, state: Parts, parameters: dict[str, Any] | None) -> Any:
    parts = {_RENAMED.get(key, key.replace("_", " ").strip()): value for key, value in state.items()}
    if name == "Encoder":
        return parts  # its classifier converts it, knowing the number of columns
    if name == "Calibration":
        parts["knee"] = _KNEE
    elif name == "Audit":
        listed = (parts["quality"] < _LISTED_BELOW) & (parts["suggested"] != parts["given"])
        parts["verdicts"] = POSSIBLE * listed.astype(np.int8)
        parts["target"] = ""
    elif name == "RobustELMClassifier" and parts:
        parts = _classifier(parts)
    return build(name.lower() if name in _RECORDS else name, parts, parameters)


def _classifier(parts: Parts) -> Parts:
    """The readouts held their weights, and nothing was kept of the held-out scores."""
    encoder = _encoder(parts.pop("encoder"), parts["columns"])
    layers = [
        build("layer", {"readout": each, "logistic": False, "weight": 1.0}) for each in parts.pop("readouts")
    ]
    predictor = build("predictor", {"encoder": encoder, "layers": layers, "link": parts.pop("calibration")})
    importances = [parts.pop("feature importances")]
    lacking = dict.fromkeys(["scores", "background", "held-out predictions", "noise matrix"])
    return (
        parts
        | lacking
        | {"predictor": predictor, "importances": importances, "can judge": True, "threshold": 0.5}
    )


def _encoder(old: Parts, n_columns: int) -> Any:
    """Every column was a number, one-hot over its commonest levels, or ignored."""
    numeric, categorical = old["numeric"].tolist(), old["categorical"].tolist()
    if sorted(numeric) != numeric or sorted(categorical) != categorical:
        raise ValueError("The columns of an encoder are out of order.")
    columns = []
    if numeric != list(range(n_columns)):
        known = {position: build("number column", {}) for position in numeric}
        for position, levels in zip(categorical, old["levels"], strict=True):
            # How many cells were pooled as rare is not known, so only a wholesale change gets a warning.
            known[position] = build("category column", {"levels": levels, "unseen share": 1.0})
        ignored = build("ignored column", {"reason": "unused by rockelm 0.1", "flags gaps": False})
        columns = [known.get(position, ignored) for position in range(n_columns)]
    reader = build("reader", {"columns": columns, "plain columns": 0 if columns else n_columns})
    coding = {part: old[part] for part in ("scaling", "gaussian", "flagged", "sparse")}
    numbers = build("number coding", coding | {"medians": np.zeros(len(numeric))})
    one_hot = np.arange(len(categorical))
    learnt = {"statistics": [], "resolution": 1.0}
    return build("encoder", {"reader": reader, "numbers": numbers, "one-hot": one_hot} | learnt)
