"""Gradient-boosted oblivious trees, on as many rows as fit in memory."""

from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter
from time import monotonic, time
from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._common.blocks import Job
from .._common.runtime import deadline, runtime, seconds_left, side_by_side, working_bytes
from .._common.stages import stage
from .._common.types import Array
from .._folds import rows
from .._folds.fold import Fold, FoldRows
from .._folds.folds import Folds
from .._layers.layer import Layer
from .._layers.trees import Binning, Trees, coded_cuts
from .._objectives.objective import Objective
from .learner import Candidate, Description, Trust, seed_for

_GROWING_FOLDS = 2  # that memory is set aside for. The model must not depend on the real number.
_MOST_RATE_FACTOR = 2.5  # beyond the sample the rate rises with the root of the rows, as a leaf's noise falls


class _BinnedRows(NamedTuple):
    numbers: Array
    coded: Array
    y: Array
    weights: Array
    validates: Array


class _Setup(NamedTuple):
    """All that growing one fold's trees needs beside its rows."""

    binning: Binning
    orders: list[_core.ColumnType]
    objective: Objective
    seed: int


@dataclass(frozen=True)
class BoostedTrees:
    seed: int = 0
    depth: int = 6
    rate: float = 0.06  # 0.1 had a worse log loss, and saved little time
    # A table that still gains after many trees has little noise, so steps lengthen.
    rate_growth: float = 0.006
    l2: float = 2.0  # about ten rows of a balanced class: a leaf of fewer mostly keeps to zero
    gain_noise: float = 1.0  # splits that differ by less than chance take turns, which varies the trees
    column_share: float = 0.35  # lets weaker columns be heard, and cuts the time
    by_gain: float = 0.6  # so that one strong column among many useless ones is in most trees
    split_share: float = 0.35  # of the rows choose a tree's splits. More cost time, and vary the trees less.
    most_split_rows: int = 20_000
    leaf_rows: int = 1 << 20  # a quarter of this left enough noise in the leaves to lose accuracy
    least_split_share: float = 1 / 16  # of those. Up to it, better splits cost little beside the leaves.
    # Numbers are compared at one cut for so many split rows. More were slower, and no more accurate.
    rows_per_cut: int = 160
    least_cuts: int = 32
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

    def with_rate_factor(self, factor: float) -> Self:
        """Take steps that are longer by this factor, and as many fewer."""
        most_trees, patience = int(self.most_trees / factor), int(np.ceil(self.patience / factor))
        return replace(
            self,
            rate=factor * self.rate,
            rate_growth=factor * self.rate_growth,
            most_trees=most_trees,
            patience=patience,
        )

    @stage("boosted trees")
    def fit(self, folds: Folds, core: _core.Runtime) -> Candidate:
        """Few validation rows show the best number of trees only roughly, so their folds choose it together.

        Each fold of a large table chooses alone, and so can grow wherever the rows are.
        """
        binnings = _binnings(folds, self.reads_formulas)
        most_rows = max(working_bytes() / _bytes_per_row(folds, binnings), rows.SAMPLE_ROWS)
        binned = folds.keep(partial(_binned, binnings), most_rows / folds.rows.n_rows)
        setups = [self._setup(*each) for each in zip(folds.folds, binnings, strict=True)]
        if folds.rows.is_sampled:
            end = time() + seconds_left()  # on the one clock that Dask's workers share
            alone: list[Job] = [
                (itemgetter(k), partial(self._grown_alone, setup, end)) for k, setup in enumerate(setups)
            ]
            grown = binned.gather(alone)
        else:
            (arrays,) = binned.map(list)
            grown = self._grown(setups, arrays, core)

        layers, final = (_layers(list(trees), folds) for trees in zip(*grown, strict=True))
        description: Description = {"hidden": "grown", "n_hidden": sum(each.n_nodes for each, _ in grown)}
        description |= {"gamma": np.nan, "ridge": np.nan, "relevance": 0.0}
        estimates = folds.out_of_fold(layers)
        return TreeCandidate(folds, layers, estimates, description, self.bagged_variance, most_rows, final)

    def _setup(self, fold: Fold, binning: Binning) -> _Setup:
        objective = fold.view.objective
        orders = binning.orders(fold.sample.features, [sign * objective.orientation for sign in self.signs])
        seed = seed_for(self.seed, "trees", self.depth, self.reads_formulas) + fold.view.number
        return _Setup(binning, orders, objective, seed)

    def _grown_alone(self, setup: _Setup, end: float, arrays: list[Array]) -> tuple[Trees, Trees]:
        patient = replace(self, patience=2 * self.patience)  # one fold's losses are noisier than their sum
        with deadline(monotonic() + end - time()):
            return patient._grown([setup], [_BinnedRows(*arrays)], runtime())[0]

    def _grown(
        self, setups: list[_Setup], binned: list[_BinnedRows], core: _core.Runtime
    ) -> list[tuple[Trees, Trees]]:
        """Return each fold's trees, and the same with leaves learnt from its validation rows too."""
        problems: list[Any] = [
            ([numbers, coded], setup.orders, *per_row, setup.objective.compile())
            for setup, (numbers, coded, *per_row) in zip(setups, binned, strict=True)
        ]
        stopping = _core.StoppingRule(self.most_trees, self.trees_per_check, self.patience, self.least_gain)
        options = self.options(len(binned[0].y))
        boosted = _core.boost(problems, options, stopping, setups[0].seed, core)
        count = 1 + int(self.overrun * self.trees_per_check * np.argmin(boosted.losses))

        def first_trees(grown: list[_core.Trees]) -> list[Trees]:
            return [Trees.of(setup.binning, each, count) for setup, each in zip(setups, grown, strict=True)]

        trees = refitted = first_trees(boosted.folds)
        if self.refits_leaves:
            every_row = [(*rest, np.zeros_like(validates), loss) for *rest, validates, loss in problems]
            refitted = first_trees(_core.refit_leaves(every_row, [t.arrays for t in trees], options, core))
        return list(zip(trees, refitted, strict=True))

    def options(self, n_rows: int) -> _core.TreeOptions:
        rate = self.rate * np.clip(np.sqrt(n_rows / rows.SAMPLE_ROWS), 1, _MOST_RATE_FACTOR)
        split_rows = min(int(self.split_share * n_rows) + 1, self.most_split_rows)
        split_rows = max(split_rows, int(self.least_split_share * min(n_rows, self.leaf_rows)))
        most_cuts = max(split_rows // self.rows_per_cut, self.least_cuts)
        sampling = self.gain_noise, self.column_share, self.by_gain, split_rows, self.leaf_rows, most_cuts
        return _core.TreeOptions(self.depth, rate, self.rate_growth, self.l2, *sampling)


@dataclass(frozen=True)
class TreeCandidate(Candidate):
    refitted: list[Layer]  # with leaves that were learnt from the validation rows too
    is_baseline = True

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


def _binned(binnings: list[Binning], views: list[FoldRows]) -> list[_BinnedRows]:
    def of_fold(k: int) -> _BinnedRows:
        view = views[k]
        numbers, coded = binnings[k](view.features)
        return _BinnedRows(
            numbers, coded, view.y.astype(np.float32), view.weights.astype(np.float32), view.validates
        )

    views[0].features.inputs.bins(binnings[0].number_cuts)  # once, for all folds
    return side_by_side(of_fold, range(len(views)))


def _bytes_per_row(folds: Folds, binnings: list[Binning]) -> int:
    """Each fold has its bins, a mask and a leaf; and as floats a target, a weight and scores.

    The folds share the numbers' bins, but one that is growing has a joined copy of all that it reads.
    """
    n_classes = folds.rows.n_classes
    floats = 2 + (n_classes if n_classes > 2 else 1)
    shared, own = len(binnings[0].number_cuts), [len(each.coded_cuts) + 2 + 4 * floats for each in binnings]
    return int(shared + sum(own) + _GROWING_FOLDS * (shared + max(own)))
