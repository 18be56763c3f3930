"""The columns that predict writes."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import gen_batches
from tqdm import tqdm

from .._table.kinds.spelling import spell

PROBABILITY_DECIMALS = 4  # more would suggest a precision that no fit has
_EXPLAINED_AT_ONCE = 500  # rows: some seconds' work between steps of the progress bar


def check_abilities(model: Any, options: Namespace) -> None:
    holds = f"{options.model} holds a {type(model).__name__}"
    if not hasattr(model, "predict"):
        raise ValueError(f"{holds}, which does not predict.")
    for option in ("coverage", "quantiles"):
        if getattr(options, option) and not hasattr(model, "predict_interval"):
            raise ValueError(
                f"{holds}, which has no intervals. --{option} needs a fit with --task regression."
            )
    if options.reasons_for is not None and not options.reasons:
        raise ValueError("--reasons-for needs --reasons N.")
    if options.reasons and not hasattr(model, "explain"):
        raise ValueError(f"{holds}, which gives no reasons. --reasons needs a model from 'rockelm fit'.")


def predictions(model: Any, X: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    if hasattr(model, "predict_proba"):
        table = _classes(model, X)
    else:
        table = pd.DataFrame({"prediction": model.predict(X)}, X.index)
    if hasattr(model, "predict_interval"):
        coverage = {"coverage": options.coverage} if options.coverage else {}
        table[["lower", "upper"]] = model.predict_interval(X, **coverage)
    if levels := list(dict.fromkeys(options.quantiles or [])):
        table[[f"q_{level}" for level in levels]] = model.predict_quantiles(X, levels)
    return (
        table.join(_reasons(model, X, options.reasons, _label(model, options))) if options.reasons else table
    )


def _classes(model: Any, X: pd.DataFrame) -> pd.DataFrame:
    """Derive the labels from the probabilities, so that the rows are scored once."""
    probabilities = model.predict_proba(X)
    names = [f"p_{label}" for label in model.classes_]
    table = pd.DataFrame(probabilities.round(PROBABILITY_DECIMALS), X.index, names)
    threshold = getattr(model, "threshold_", 0.5)
    chosen = probabilities.argmax(axis=1) if threshold == 0.5 else probabilities[:, 1] > threshold
    table.insert(0, "prediction", model.classes_.take(chosen))
    return table


def _label(model: Any, options: Namespace) -> dict[str, Any]:
    """Return the argument of `explain` for --reasons-for."""
    if options.reasons_for is None:
        return {}
    classes = {spell(label): label for label in getattr(model, "classes_", [])}
    if options.reasons_for not in classes:
        raise ValueError(f"--reasons-for needs one of the model's classes, which are {list(classes)[:20]}.")
    return {"label": classes[options.reasons_for]}


def _reasons(model: Any, X: pd.DataFrame, count: int, label: dict[str, Any]) -> pd.DataFrame:
    """Return the columns that move each row's prediction most, either way, and by how much."""
    batches = tqdm(list(gen_batches(len(X), _EXPLAINED_AT_ONCE)), "reasons", leave=False, disable=None)
    try:
        effects = np.vstack([model.explain(X.iloc[rows], **label) for rows in batches])[
            :, :-1
        ]  # less the baseline
    except AttributeError as error:  # the model says that it was saved without what explain needs
        raise ValueError(str(error)) from error
    strongest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :count]
    effects = np.take_along_axis(effects, strongest, axis=1)
    if hasattr(model, "predict_proba"):
        effects = effects.round(PROBABILITY_DECIMALS)
    columns = {}
    for rank, (positions, effect) in enumerate(zip(strongest.T, effects.T, strict=True), 1):
        columns[f"reason_{rank}"] = X.columns[positions].where(effect != 0)
        columns[f"effect_{rank}"] = np.where(effect != 0, effect, np.nan)
    return pd.DataFrame(columns, X.index)
