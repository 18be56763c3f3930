"""Made-up rows, against which columns are ranked and predictions explained.

Each has its cells from several training rows with like estimates, so the columns keep their distributions
and roughly their relation to the target.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from .._common.types import Array
from .._folds.block import Block
from .._layers.disguise import spliced
from .._table.reader import Cells
from .predictor import Predictor

N_REFERENCES = 64
_DONORS = 16  # of each row
_ROWS = 256  # about. The strata in the tails add some.
_FEW_PATTERNS = 128  # fewer different rows are mostly merged copies, whose weights must be kept
_END_ROWS = 32  # in the outermost strata, which double inward: a rare cause of extreme estimates lands there


@dataclass(frozen=True)
class Background:
    cells: Cells  # in random order
    weights: Array
    references: Array  # rows that stand for all with equal weights, in the order of their predictions

    @classmethod
    def draw(cls, sample: Block, estimates: Array, predictor: Predictor) -> Self:
        rng, order = np.random.default_rng(sample.secret), _ranked(estimates)
        strata = _strata(len(order))
        reach = np.r_[0, np.cumsum(_evened(sample.weights[order], strata))] / sample.weights.sum()
        places, weights = _stratified_places(reach[strata], rng)
        shuffled = rng.permutation(len(weights))
        donors, weights = order[np.searchsorted(reach[1:-1], places[shuffled])], weights[shuffled]

        cells, reader = sample.inputs.cells, predictor.reader
        made_up = Cells(
            spliced(cells.numbers, donors, reader.number_origins).astype(float),
            spliced(cells.codes, donors, reader.code_origins),
            None
            if cells.words is None
            else spliced(cells.words, donors, rng.permutation(cells.words.shape[1])),
        )
        by_prediction = _ranked(predictor.responses(made_up))
        evenly = np.searchsorted(
            np.cumsum(weights[by_prediction]), (np.arange(N_REFERENCES) + 0.5) / N_REFERENCES
        )
        return cls(made_up, weights, by_prediction[evenly])


def _ranked(estimates: Array) -> Array:
    """Order rows by their value, or by their likeliest class and its probability."""
    return np.lexsort((estimates.max(axis=1), estimates.argmax(axis=1)))


def _strata(n_rows: int) -> Array:
    """Return the ranks at which strata begin and end."""
    lower = _END_ROWS * 2 ** np.arange(32)
    lower = np.r_[0, lower[lower <= n_rows / 3]]
    return np.r_[lower, n_rows - lower[::-1]]


def _evened(weights: Array, strata: Array) -> Array:
    """Keep each stratum's weight, but let no row have so much of it that it gives a made-up row whole."""
    if len(weights) < _FEW_PATTERNS:
        return weights
    parts = np.split(weights, strata[1:-1])
    capped = [np.minimum(part, max(part.sum() / _DONORS**2, np.median(part))) for part in parts]
    return np.concatenate([each * part.sum() / each.sum() for each, part in zip(capped, parts, strict=True)])


def _stratified_places(edges: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return each row's donors, as quantiles, and its weight.

    In a Latin square each column meets every part of the stratum, and no row meets a part twice.
    """
    places, weights = [], []
    for low, high in pairwise(edges):
        n_squares = max(1, round((high - low) * _ROWS / _DONORS))
        for _ in range(n_squares):
            parts = (np.arange(_DONORS)[:, None] + rng.permutation(_DONORS)) % _DONORS
            places.append(low + (high - low) * (parts + rng.random(parts.shape)) / _DONORS)
            weights.append(np.full(_DONORS, (high - low) / (n_squares * _DONORS)))
    return np.vstack(places), np.concatenate(weights)
