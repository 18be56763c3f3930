"""Gradient-boosted oblivious trees, on as many rows as fit in memory."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from .. import _core
from .._common.runtime import side_by_side, working_bytes
from .._common.types import Array
from .._folds import rows
from .._folds.fold import Fold, FoldRows
from .._folds.folds import Folds
from .._layers.layer import Layer
from .._layers.trees import Binning, Trees, coded_cuts
from .learner import Candidate, Description, Trust, seed_for

_MOST_RATE_FACTOR = 2.5  # beyond the sample the rate rises with the root of the rows, as a leaf's noise falls


@dataclass(frozen=True)
class BoostedTrees:
    seed: int = 0
    depth: int = 6
    rate: float = 0.06  # 0.1 had a worse log loss, and saved little time
    speedup: float = 0.006  # a table that still gains after many trees has little noise, so steps lengthen
    l2: float = 2.0  # about ten rows of a balanced class: a leaf of fewer mostly keeps to zero
    gain_noise: float = 1.0  # splits that differ by less than chance take turns, which varies the trees
    column_share: float = 0.35  # lets weaker columns be heard, and cuts the time
    by_gain: float = 0.6  # so that one strong column among many useless ones is in most trees
    split_share: float = 0.35  # of the rows choose a tree's splits. More cost time, and vary the trees less.
    most_split_rows: int = 20_000
    leaf_rows: int = 1 << 20  # a quarter of this left enough noise in the leaves to lose accuracy
    most_cuts: int = 32  # of each number, in one tree. All 254 were no more accurate, and took twice as long.
    most_trees: int = 1000
    trees_per_check: int = 10  # a check costs about as much as a tree
    patience: int = 5
    least_gain: float = 3e-4  # far below the sampling error of the loss
    # The mean of the folds overfits later than each of them, so it keeps up to this many times their best
    # length, as far as the patience let them grow.
    overrun: float = 1.4
    bagged_variance: float = 0.0
    reads_formulas: bool = True
    refits_leaves: bool = True
    signs: tuple[int, ...] = ()  # of the monotonic constraint on each number, if there is any
    leaves_one_out = False

    def at_pace(self, factor: float) -> Self:
        """Take steps that are longer by this factor, and as many fewer."""
        most_trees, patience = int(self.most_trees / factor), int(np.ceil(self.patience / factor))
        return replace(
            self,
            rate=factor * self.rate,
            speedup=factor * self.speedup,
            most_trees=most_trees,
            patience=patience,
        )

    def fit(self, folds: Folds, core: _core.Runtime) -> Candidate:
        """The number of trees is the one thing that the folds choose together."""
        binnings = _binnings(folds, self.reads_formulas)
        most_rows = max(working_bytes() / _bytes_per_row(folds, binnings), rows.SAMPLE_ROWS)
        problems = _problems(folds, binnings, most_rows, self.signs)
        stopping = _core.StoppingRule(self.most_trees, self.trees_per_check, self.patience, self.least_gain)
        options = self.options(len(problems[0][2]))
        seed = seed_for(self.seed, "trees", self.depth, self.reads_formulas)
        boosted = _core.boost(problems, options, stopping, seed, core)
        count = 1 + int(self.overrun * self.trees_per_check * np.argmin(boosted.losses))

        def first_trees(grown: list[_core.Trees]) -> list[Trees]:
            return [Trees.of(binning, each, count) for binning, each in zip(binnings, grown, strict=True)]

        trees = refitted = first_trees(boosted.folds)
        if self.refits_leaves:
            every_row = [(*rest, np.zeros_like(validates), loss) for *rest, validates, loss in problems]
            refitted = first_trees(_core.refit_leaves(every_row, [t.arrays for t in trees], options, core))
        layers, final = _layers(trees, folds), _layers(refitted, folds)
        description: Description = {"hidden": "grown", "n_hidden": sum(each.n_nodes for each in trees)}
        description |= {"gamma": np.nan, "ridge": np.nan, "relevance": 0.0}
        estimates = folds.out_of_fold(layers)
        return TreeCandidate(folds, layers, estimates, description, self.bagged_variance, most_rows, final)

    def options(self, n_rows: int) -> _core.TreeOptions:
        rate = self.rate * np.clip(np.sqrt(n_rows / rows.SAMPLE_ROWS), 1, _MOST_RATE_FACTOR)
        split_rows = min(int(self.split_share * n_rows) + 1, self.most_split_rows)
        sampling = (
            self.gain_noise,
            self.column_share,
            self.by_gain,
            split_rows,
            self.leaf_rows,
            self.most_cuts,
        )
        return _core.TreeOptions(self.depth, rate, self.speedup, self.l2, *sampling)


@dataclass(frozen=True)
class TreeCandidate(Candidate):
    refitted: list[Layer]  # with leaves that were learnt from the validation rows too

    def for_new_rows(self, trust: Trust | None, core: _core.Runtime) -> list[Layer]:
        return self.refitted


def _layers(trees: list[Trees], folds: Folds) -> list[Layer]:
    objectives = (fold.view.objective for fold in folds.folds)
    return [
        Layer(each, objective.link, ceiling=objective.ceiling, floor=objective.floor)
        for each, objective in zip(trees, objectives, strict=True)
    ]


def _binnings(folds: Folds, reads_formulas: bool) -> list[Binning]:
    shared = folds.rows.number_cuts

    def of_fold(fold: Fold) -> Binning:
        return Binning(shared, coded_cuts(fold.sample.features, folds.rows.n_bins, reads_formulas))

    return side_by_side(of_fold, folds.folds)


def _problems(folds: Folds, binnings: list[Binning], most_rows: float, signs: tuple[int, ...]) -> list[Any]:
    """Gather the binned rows, in the form of the core's BoostingFold."""
    parts = folds.map(partial(_binned, binnings), most_rows / folds.rows.n_rows)
    numbers, *others = (np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True))
    by_fold = zip(folds.folds, binnings, *(others[k::4] for k in range(4)), strict=True)
    return [
        (
            [numbers.T, coded.T],
            binning.orders(fold.sample.features, [sign * fold.view.objective.orientation for sign in signs]),
            *per_row,
            fold.view.objective.compile(),
        )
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
