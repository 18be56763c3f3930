"""A few trees on one fold's training rows, which tell how useful each column is."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._common.types import Array
from .._folds.fold import FoldRows
from .._layers.layer import estimates_from
from .._objectives.objective import Objective
from .boosted_trees import BoostedTrees

_QUICK = BoostedTrees(rate=0.25, rate_growth=0, by_gain=0.5, split_share=0.5, most_split_rows=2000)
_COLUMNS_PER_TREE = 60
_TREES_PER_CHECK = 5
_CHANCE_DEVIATIONS = 2.0


@dataclass(frozen=True)
class Screening:
    number_uses: Array
    candidate_uses: Array
    estimates: Array  # of each row
    losses: list[float]  # of the held-out rows, at the start and after every few trees


@dataclass(frozen=True)
class QuickTrees:
    rows: FoldRows
    objective: Objective
    l2: float
    coded_bins: Array  # which every tree may use
    orders: list[_core.ColumnType]  # of those
    core: _core.Runtime

    def __call__(
        self,
        numbers: Array,
        candidates: Array,
        n_trees: int,
        held_out: Array,
        seed: int,
        least_share: float = 0.0,
    ) -> Screening:
        """Grow on these bins of numbers and candidates. Each tree may use `least_share` of them, or more."""
        rows, ends = self.rows, np.cumsum([numbers.shape[1], candidates.shape[1]])
        bins = [np.asfortranarray(numbers), candidates, self.coded_bins]
        orders = [_core.ColumnType.numbers] * ends[1] + self.orders
        share = float(np.clip(_COLUMNS_PER_TREE / len(orders), least_share, 1))
        options = replace(_QUICK, l2=self.l2, column_share=share).options(len(rows.y))
        stopping = _core.StoppingRule(n_trees, _TREES_PER_CHECK, n_trees, 0)
        problem = bins, orders, rows.y.astype(np.float32), rows.weights.astype(np.float32), held_out
        boosted = _core.boost([(*problem, self.objective.compile())], options, stopping, seed, self.core)

        (trees,) = boosted.folds
        of_numbers, of_candidates, _ = np.split(_uses(trees, len(orders)), ends)
        scores = _core.tree_scores((trees.splits, trees.values, trees.sets), bins, self.core).T
        estimates = estimates_from(scores, self.objective.link, self.objective.ceiling, self.objective.floor)
        return Screening(of_numbers, of_candidates, estimates, boosted.losses)


def _uses(trees: _core.Trees, n_columns: int) -> Array:
    """Sum the root of each split's gain beyond chance. Without the root, the first trees would decide all.

    On noise, a split of ``k`` leaves gains a chi-squared with ``k`` degrees of freedom.
    """
    leaves = 2.0 ** np.arange(trees.gains.shape[1])
    excess = np.fmax(trees.gains - leaves - _CHANCE_DEVIATIONS * np.sqrt(2 * leaves), 0)
    return np.bincount(trees.splits[:, :, 0].ravel(), np.sqrt(excess).ravel(), n_columns)
