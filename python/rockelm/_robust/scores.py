"""The usual metrics of held-out predictions, beside a constant guess, and the best threshold."""

import numpy as np
import pandas as pd

from .._common.runtime import side_by_side
from .._common.types import Array

_LEAST_PROBABILITY = 1e-15


Scores = dict[str, tuple[float, float]]  # each metric of the model, and of a constant guess


def class_scores(
    probabilities: Array,
    predicted: Array,
    labels: Array,
    weights: Array,
    names: Array,
    patterns: Array | None,
) -> Scores:
    """The constant guess is the largest class, with the classes' shares as its probabilities."""
    shares = np.bincount(labels, weights, len(names)) / weights.sum()

    def metrics(predicted: Array, own_probabilities: Array, auc: float) -> dict[str, float]:
        hits = np.bincount(labels, weights * (predicted == labels), len(names)) / weights.sum()
        called = np.bincount(predicted, weights, len(names)) / weights.sum()
        recalls, f1 = hits / shares, 2 * hits / (shares + called)
        return {
            "accuracy": hits.sum(),
            "balanced_accuracy": recalls.mean(),
            "f1_macro": f1.mean(),
            "roc_auc": auc,
            "log_loss": -np.average(
                np.log(np.maximum(own_probabilities, _LEAST_PROBABILITY)), weights=weights
            ),
        } | {f"recall: {name}": recall for name, recall in zip(names, recalls, strict=True)}

    ranked = range(len(names) == 2, len(names))  # the two areas of two classes are equal
    areas = np.array([_area_under_curve(probabilities[:, k], labels == k, weights) for k in ranked])
    if patterns is not None and (recurs := pd.Index(patterns).duplicated(keep=False)).any():
        # A model gives equal rows one score. Held out, each is ranked against its own label, so they tie.
        shared, own, counts = patterns[recurs], labels[recurs], weights[recurs] / weights.sum()
        for i, k in enumerate(ranked):
            lead = _lead_within(shared, probabilities[recurs, k], own == k, counts)
            areas[i] -= lead / (2 * shares[k] * (1 - shares[k]))
    auc = float(areas.mean())
    model = metrics(predicted, probabilities[np.arange(len(labels)), labels], auc)
    constant = metrics(np.full(len(labels), shares.argmax()), shares[labels], 0.5)
    return {metric: (float(value), float(constant[metric])) for metric, value in model.items()}


def _weights_above(scores: Array, positive: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Return the distinct scores from the top down, and the positive and negative weight at or above each."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.r_[np.diff(scores[order]) != 0, True])
    hits, alarms = (np.cumsum((weights * side)[order])[ends] for side in (positive, ~positive))
    return scores[order[ends]], hits, alarms


def _area_under_curve(scores: Array, positive: Array, weights: Array) -> float:
    _, hits, alarms = _weights_above(scores, positive, weights)
    heights = (hits + np.r_[0, hits[:-1]]) / 2
    return float(np.sum(heights * np.diff(alarms, prepend=0)) / (hits[-1] * alarms[-1]))


def _lead_within(patterns: Array, scores: Array, positive: Array, weights: Array) -> float:
    """Return the weight of the pairs with one pattern that are ranked rightly, less that of the others."""
    sides = pd.DataFrame({"positive": weights * positive, "negative": weights * ~positive})
    ties = sides.groupby([patterns, scores]).sum()
    negative = ties["negative"].groupby(level=0)
    below, above = negative.cumsum() - ties["negative"], negative.transform("sum") - negative.cumsum()
    return float((ties["positive"] * (below - above)).sum())


def best_threshold(metric: str, probabilities: Array, labels: Array, weights: Array) -> float:
    """Return the cut on the second class's probability. F1 is that of the rarer class."""
    scores, hits, alarms = _weights_above(probabilities[:, 1], labels == 1, weights)
    if len(scores) == 1:
        return 0.5
    positives, negatives, hits, alarms = hits[-1], alarms[-1], hits[:-1], alarms[:-1]
    if metric == "balanced_accuracy":
        merits = hits / positives - alarms / negatives
    else:
        found = hits if positives <= negatives else negatives - alarms
        merits = 2 * found / (2 * found + alarms + positives - hits)
    best = merits.argmax()
    return float(np.clip((scores[best] + scores[best + 1]) / 2, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))


def number_scores(predicted: Array, y: Array, weights: Array, listed: Array) -> Scores:
    """The constant guess is the mean. A few wrong targets can ruin a square, so R2 is also given without."""

    def root_mean_square(errors: Array, weights: Array) -> float:
        errors = np.where(weights > 0, errors, 0)
        size = max(np.abs(errors).max(), 1e-300)  # squares of the errors could overflow
        return float(size * np.sqrt(np.average((errors / size) ** 2, weights=weights)))

    def on_rows(weights: Array) -> Scores:
        errors = y - predicted, y - np.average(y, weights=weights)
        rmse, spread = (root_mean_square(each, weights) for each in errors)
        mae, mean_deviation = (float(np.average(np.abs(each), weights=weights)) for each in errors)
        r2 = 1 - min(rmse / spread, 1e150) ** 2 if spread else 0.0
        return {"r2": (r2, 0.0), "rmse": (rmse, spread), "mae": (mae, mean_deviation)}

    unlisted = weights * (~listed | listed[weights > 0].all())
    of_all, of_unlisted = side_by_side(on_rows, [weights, unlisted])
    return of_all | {"r2 without suspects": of_unlisted["r2"]}
