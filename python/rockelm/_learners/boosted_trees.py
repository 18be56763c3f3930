"""Gradient-boosted oblivious trees, on as many rows as fit in memory."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._common.runtime import side_by_side, working_bytes
from .._common.types import Array
from .._folds import rows
from .._folds.fold import FoldRows
from .._folds.folds import Folds
from .._layers.layer import Layer
from .._layers.trees import Binning, Trees, coded_cuts, number_cuts
from .learner import Candidate, Description, seed_for

_LEAST_BINS, _MOST_BINS, _ROWS_PER_BIN = 64, 254, 30  # finer bins than the rows can support only add noise
# The rows that choose a tree's splits. More cost time, and vary the trees less.
_SPLIT_SHARE, MOST_SPLIT_ROWS = 0.35, 20_000
_MOST_RATE_FACTOR = 2.5  # beyond the sample the rate rises with the root of the rows, as a leaf's noise falls


@dataclass(frozen=True)
class BoostedTrees:
    seed: int = 0
    depth: int = 6  # 5 lost accuracy, and 8 gained none for twice the time
    rate: float = 0.06  # 0.1 had a worse log loss, and saved little time
    speedup: float = 0.006  # a table that still gains after many trees has little noise, so steps lengthen
    l2: float = 2.0  # about ten rows of a balanced class: a leaf of fewer mostly keeps to zero
    gain_noise: float = 1.0  # splits that differ by less than chance take turns, which varies the trees
    column_share: float = 0.35  # lets weaker columns be heard, and cuts the time
    by_gain: float = 0.3  # so that one strong column among many useless ones is in most trees
    leaf_rows: int = 1 << 20  # a quarter of this left enough noise in the leaves to lose accuracy
    most_trees: int = 1000
    trees_per_check: int = 10  # a check costs about as much as a tree
    patience: int = 5
    least_gain: float = 3e-4  # far below the sampling error of the loss
    # The mean of the folds overfits later than each of them, so it keeps up to this many times their best
    # length, as far as the patience let them grow.
    overrun: float = 1.4
    bagged_variance: float = 0.0
    leaves_one_out = False

    def fit(self, folds: Folds, core: _core.Runtime) -> Candidate:
        """The number of trees is the one thing that the folds choose together."""
        objective, binnings = folds.folds[0].view.objective, _binnings(folds)
        most_rows = max(working_bytes() / _bytes_per_row(folds, binnings), rows.SAMPLE_ROWS)
        problems = _problems(folds, binnings, most_rows)
        stopping = _core.StoppingRule(self.most_trees, self.trees_per_check, self.patience, self.least_gain)
        options = self.options(len(problems[0][-1]))
        boosted = _core.boost(
            problems, objective.compile(), options, stopping, seed_for(self.seed, "trees"), core
        )

        count = 1 + int(self.overrun * self.trees_per_check * np.argmin(boosted.losses))
        trees = [
            Trees(binning, grown.splits[:count], grown.values[:count].copy())
            for binning, grown in zip(binnings, boosted.folds, strict=True)
        ]
        layers = [
            Layer(each, objective.link, ceiling=fold.view.objective.ceiling)
            for each, fold in zip(trees, folds.folds, strict=True)
        ]
        description: Description = {"hidden": "grown", "n_hidden": sum(each.n_nodes for each in trees)}
        description |= {"gamma": np.nan, "ridge": np.nan, "relevance": 0.0}
        return Candidate(
            folds, layers, folds.out_of_fold(layers), description, self.bagged_variance, most_rows
        )

    def options(self, n_rows: int) -> _core.TreeOptions:
        rate = self.rate * np.clip(np.sqrt(n_rows / rows.SAMPLE_ROWS), 1, _MOST_RATE_FACTOR)
        split_rows = min(int(_SPLIT_SHARE * n_rows) + 1, MOST_SPLIT_ROWS)
        sampling = self.gain_noise, self.column_share, self.by_gain, split_rows, self.leaf_rows
        return _core.TreeOptions(self.depth, rate, self.speedup, self.l2, *sampling)


def _binnings(folds: Folds) -> list[Binning]:
    most_bins = int(np.clip(folds.rows.n_rows // _ROWS_PER_BIN, _LEAST_BINS, _MOST_BINS))
    shared = number_cuts(folds.rows.sample.inputs.cells.numbers, most_bins)
    return side_by_side(
        lambda fold: Binning(shared, coded_cuts(fold.sample.features, most_bins)), folds.folds
    )


def _problems(folds: Folds, binnings: list[Binning], most_rows: float) -> list[Any]:
    """Gather the binned rows, in the form of the core's BoostingFold."""
    parts = folds.map(partial(_binned, binnings), most_rows / folds.rows.n_rows)
    numbers, *others = (np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True))
    by_fold = zip(folds.folds, binnings, *(others[k::4] for k in range(4)), strict=True)
    return [
        ([numbers.T, coded.T], binning.unordered(fold.sample.features), *per_row)
        for fold, binning, coded, *per_row in by_fold
    ]


def _binned(binnings: list[Binning], views: list[FoldRows]) -> list[Array]:
    """Return the numbers' bins; then each fold's other bins, targets, weights and validation mask."""
    arrays = []
    for binning, view in zip(binnings, views, strict=True):
        numbers, coded = binning(view.features)
        weights = view.weights * (view.trains | view.validates)
        arrays += [coded.T, view.y.astype(np.float32), weights.astype(np.float32), view.validates]
    return [numbers.T, *arrays]


def _bytes_per_row(folds: Folds, binnings: list[Binning]) -> int:
    """Each fold has its bins, a mask and a leaf; and as floats a target, a weight and scores."""
    n_classes = folds.rows.sample.strata.max() + 1
    floats = 2 + (n_classes if n_classes > 2 else 1)
    return len(binnings[0].number_cuts) + sum(len(each.coded_cuts) + 2 + 4 * floats for each in binnings)
