"""The usual metrics of out-of-fold predictions, beside a constant guess, as sums over blocks of rows."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import xlogy

from .._common.blocks import Blocks, Sums
from .._common.types import Array

Scores = dict[str, tuple[float, float]]  # each metric of the model, and of a constant guess

_LEAST_PROBABILITY = 1e-15
_MOST_BINS = 1 << 21  # for all classes together: tens of megabytes for each block to send


class Predicted(NamedTuple):
    predictions: Array
    y: Array
    weights: Array


@dataclass(frozen=True)
class RocCurves:
    """For each class that is ranked, the weight of its rows and of the others in bins of its probability.

    The bins end at the sample's probabilities, so the curves of a table that is its own sample are exact.
    """

    edges: dict[int, Array]
    histograms: list[Array]

    @classmethod
    def of(cls, sample: Predicted, blocks: Blocks) -> Self:
        n_classes = sample.predictions.shape[1]
        ranked = range(n_classes == 2, n_classes)  # the two areas of two classes are equal
        stride = -(-len(sample.y) * len(ranked) // _MOST_BINS)
        edges = {k: np.unique(sample.predictions[:, k])[::stride] for k in ranked}
        return cls(edges, blocks.total(partial(_histograms, edges)))

    def mean_area(self, sample: Predicted, hashes: Array) -> float:
        """A model gives equal rows one score. Out of fold they get several, so they are made to tie."""
        recurs, areas = pd.Index(hashes).duplicated(keep=False), []
        shares = sample.weights / sample.weights.sum()
        for k, (negatives, positives) in zip(self.edges, self.histograms, strict=True):
            if not (positives.any() and negatives.any()):  # as among the rows of a back-test
                continue
            below = np.cumsum(negatives) - negatives / 2
            area = np.sum(positives / positives.sum() * below) / negatives.sum()
            if recurs.any():
                own = sample.y == k
                lead = _lead_within(
                    hashes[recurs], sample.predictions[recurs, k], own[recurs], shares[recurs]
                )
                area -= lead / (2 * shares[own].sum() * shares[~own].sum())
            areas.append(area)
        return float(np.mean(areas)) if areas else np.nan

    def best_threshold(self, metric: str) -> float:
        """Return the cut on the second class's probability. F1 is that of the rarer class."""
        edges, (histogram,) = self.edges[1], self.histograms
        if len(edges) == 1:
            return 0.5
        negatives, positives = histogram.sum(axis=1)
        alarms, hits = np.cumsum(histogram[:, ::-1], axis=1)[:, ::-1][:, 1:-1]  # above each edge but the last
        if metric == "balanced_accuracy":
            merits = hits / positives - alarms / negatives
        else:
            found = hits if positives <= negatives else negatives - alarms
            merits = 2 * found / (2 * found + alarms + positives - hits)
        best = merits.argmax()
        return float(np.clip((edges[best] + edges[best + 1]) / 2, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))


def _histograms(edges: dict[int, Array], rows: Predicted) -> Sums:
    def histogram(k: int) -> Array:
        cells = 2 * np.searchsorted(edges[k], rows.predictions[:, k]) + (rows.y == k)
        return np.bincount(cells, rows.weights, 2 * len(edges[k]) + 2).reshape(-1, 2).T

    return list(map(histogram, edges))


def _lead_within(hashes: Array, scores: Array, positive: Array, weights: Array) -> float:
    """Return the weight of the pairs of equal rows that are ranked rightly, less that of the others."""
    sides = pd.DataFrame({"positive": weights * positive, "negative": weights * ~positive})
    ties = sides.groupby([hashes, scores]).sum()
    negative = ties["negative"].groupby(level=0)
    below, above = negative.cumsum() - ties["negative"], negative.transform("sum") - negative.cumsum()
    return float((ties["positive"] * (below - above)).sum())


def class_scores(blocks: Blocks, threshold: float, auc: float, names: Array) -> Scores:
    """The constant guess is the largest class, with the classes' shares as its probabilities."""
    sums = blocks.total(partial(_class_sums, threshold))
    shares, hits, called, log_loss = (each / sums[0].sum() for each in sums)
    occurs = shares > 0

    def metrics(hits: Array, called: Array, auc: float, log_loss: Array) -> dict[str, float]:
        recalls = np.divide(hits, shares, out=np.full(len(hits), np.nan), where=occurs)
        return {
            "accuracy": hits.sum(),
            "balanced_accuracy": recalls[occurs].mean(),
            "f1_macro": np.mean(2 * hits[occurs] / (shares + called)[occurs]),
            "roc_auc": auc,
            "log_loss": float(log_loss),
        } | {f"recall: {name}": recall for name, recall in zip(names, recalls, strict=True)}

    largest = 1.0 * (np.arange(len(shares)) == shares.argmax())
    entropy = -np.sum(shares * np.log(np.maximum(shares, _LEAST_PROBABILITY)))
    model, constant = metrics(hits, called, auc, log_loss), metrics(shares * largest, largest, 0.5, entropy)
    return {metric: (float(value), float(constant[metric])) for metric, value in model.items()}


def _class_sums(threshold: float, rows: Predicted) -> Sums:
    """Return each class's weight, that of its hits and that of its predictions; then the log loss."""
    p, y, weights = rows
    called = p.argmax(axis=1) if threshold == 0.5 else 1 * (p[:, 1] > threshold)
    tally = partial(np.bincount, minlength=p.shape[1])
    log_loss = -np.sum(weights * np.log(np.maximum(p[np.arange(len(y)), y], _LEAST_PROBABILITY)))
    return [tally(y, weights), tally(y, weights * (called == y)), tally(called, weights), log_loss]


def number_scores(blocks: Blocks) -> Scores:
    """The constant guess is the mean."""
    weight, total = blocks.total(lambda rows: [rows.weights.sum(), np.sum(rows.weights * rows.y)])
    norms = np.array(blocks.map(partial(_error_norms, total / weight, weight)))
    rmse, spread = np.hypot.reduce(norms[:, :, 0], initial=0).tolist()
    r2 = 1 - min(rmse / spread, 1e150) ** 2 if spread else 0.0
    return {"r2": (r2, 0.0), "rmse": (rmse, spread), "mae": tuple(norms[:, :, 1].sum(axis=0).tolist())}


def deviance_scores(blocks: Blocks, power: float) -> Scores:
    """Return the mean Tweedie deviance, and the ratio of the totals. Targets may all be negative."""
    weight, total, predicted = blocks.total(
        lambda rows: [np.sum(rows.weights * each) for each in (1, rows.y, rows.predictions)]
    )
    ours, constant = np.array(blocks.total(partial(_deviance_sums, power, total / weight))) / weight
    ratio = float(predicted / total) if total else np.nan
    return {"deviance": (float(ours), float(constant)), "predicted over actual": (ratio, 1.0)}


def _deviance_sums(power: float, mean: Array, rows: Predicted) -> Sums:
    used, sign = rows.weights > 0, np.sign(mean) or 1
    y, guesses = np.maximum(sign * rows.y[used], 0), (rows.predictions[used], mean)
    return [np.sum(rows.weights[used] * deviances(y, np.abs(each), power)) for each in guesses]


@np.errstate(over="ignore", divide="ignore")
def deviances(y: Array, means: Array, power: float) -> Array:
    """Return Tweedie's unit deviance, for a power from 1 (Poisson's) to 2 (gamma's)."""
    means = np.maximum(means, 1e-300)
    ratios = np.minimum(y / means, 1e300)
    if power == 1:
        halves = xlogy(ratios, ratios) - ratios + 1
    elif power == 2:
        halves = ratios - np.log(ratios) - 1
    else:
        halves = (1 - ratios ** (2 - power) / (power - 1)) / (2 - power) + ratios / (power - 1)
    return np.asarray(2 * means ** (2 - power) * np.maximum(halves, 0))


def _error_norms(mean: Array, weight: Array, rows: Predicted) -> list[tuple[float, float]]:
    """Return these rows' part of the 2-norm and the 1-norm of the model's errors, and of the mean's."""
    shares, norms = rows.weights / weight, list[tuple[float, float]]()
    for guess in (rows.predictions, mean):
        sizes = np.where(shares > 0, np.abs(rows.y - guess), 0)
        largest = max(sizes.max(), 1e-300)  # squares of the errors could overflow
        norms.append((largest * np.sqrt(np.sum(shares * (sizes / largest) ** 2)), np.sum(shares * sizes)))
    return norms
