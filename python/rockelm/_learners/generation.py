"""Generated features: within one fold, quick trees choose among random formulas and crosses."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._common.types import Array
from .._folds.fold import Fold, FoldRows
from .._layers.layer import estimates_from
from .._layers.trees import Binning, coded_cuts
from .._table.cross_fitting import TargetRows
from .._table.crosses import fit_crosses
from .._table.formulas import Formulas
from .._table.kinds.digests import LEAST_ROWS
from .._table.reader import Cells
from .boosted_trees import BoostedTrees
from .learner import seed_for

_MOST_TERMS = 100  # columns of numbers, and as many of codes. Beyond them, a pair is seldom drawn anyway.
_THREE_TERMS = 0.3  # of the formulas
_COARSE_BINS = 32  # rank the candidates as well as 64 do
_RANKING_TREES, _SCREENING_TREES, _RATE = 15, 40, 0.25  # twice as many trees chose no better
_DEPTH, _SPLIT_ROWS, _COLUMNS_PER_TREE = 6, 2000, 60
_LEAST_RANKED_SHARE = 0.25  # of a wide table's columns in each tree, so that nearly all get a turn
_BY_GAIN = 0.5
_CHANCE_DEVIATIONS = 2.0


@dataclass(frozen=True)
class _QuickTrees:
    uses: Array  # of each column
    scores: Array  # of each row


@dataclass(frozen=True)
class Generation:
    trees: BoostedTrees  # which the features are for
    rounds: int = 1  # each may join the formulas that the one before kept
    n_arithmetic: int = 300
    n_groups: int = 30
    n_kept: int = 32
    n_crosses_tried: int = 100
    most_crosses: int = 10

    def __call__(self, number_cuts: Array, core: _core.Runtime, fold: Fold) -> Fold:
        rng = np.random.default_rng(seed_for(self.trees.seed, "generation", fold.view.number))
        rows = fold.sample.take(np.flatnonzero(fold.sample.trains))
        binning = Binning(number_cuts, coded_cuts(rows.features, number_cuts.shape[1] + 2))
        number_bins, coded_bins = binning(rows.features)
        unordered = binning.unordered(rows.features)[len(number_cuts) :]

        def grown(numbers: Array, candidates: Array, n_trees: int, least_share: float = 0.0) -> _QuickTrees:
            bins = [np.asfortranarray(numbers), candidates, coded_bins]
            marks = [False] * (numbers.shape[1] + candidates.shape[1]) + unordered
            return self._quick_trees(fold, rows, bins, marks, n_trees, least_share, rng, core)

        quick = grown(number_bins, number_bins[:, :0], _RANKING_TREES, _LEAST_RANKED_SHARE)
        columns = _best(quick.uses[: len(number_cuts)], _MOST_TERMS)
        formulas, uses = Formulas.none(), quick.uses[columns]
        for _ in range(self.rounds if len(columns) else 0):
            candidates = self._candidates(formulas, columns, uses, rows, rng, core)
            if not len(candidates):
                break
            bins = candidates.compiled.coarse_bins(*rows.features.operands, _COARSE_BINS, core)
            quick = grown(number_bins[:, columns], bins, _SCREENING_TREES)
            of_numbers, of_candidates = np.split(quick.uses[: len(columns) + len(candidates)], [len(columns)])
            kept = _best(of_candidates, min(self.n_kept, int(np.count_nonzero(of_candidates))))
            formulas, uses = candidates.selected(kept), np.r_[of_candidates[kept], of_numbers]

        codes = np.argsort(-rows.block.inputs.preprocessor.reader.level_counts, kind="stable")[:_MOST_TERMS]
        residuals = _residual_rows(fold, rows, quick.scores)
        crosses = fit_crosses(residuals, columns, codes, self.n_crosses_tried, self.most_crosses, rng)
        return fold.encoded(fold.view.encoding.with_generated(formulas, crosses))

    def _candidates(
        self,
        kept: Formulas,
        columns: Array,
        uses: Array,
        rows: FoldRows,
        rng: np.random.Generator,
        core: _core.Runtime,
    ) -> Formulas:
        """Return the kept formulas and new ones. `uses` has those of the kept, then those of the columns."""
        terms = kept.with_numbers(columns)
        ranked = replace(terms, outputs=terms.outputs[_best(uses, len(uses))])
        options = _core.DrawOptions(self.n_arithmetic, _THREE_TERMS, self.n_groups, LEAST_ROWS)
        problem = *rows.features.operands, rows.block.weights
        drawn = Formulas.of(_core.draw_candidates(ranked.compiled, *problem, options, _seed(rng), core))
        return replace(drawn, outputs=np.r_[kept.outputs, drawn.outputs])

    def _quick_trees(
        self,
        fold: Fold,
        rows: FoldRows,
        bins: list[Array],
        unordered: list[bool],
        n_trees: int,
        least_share: float,
        rng: np.random.Generator,
        core: _core.Runtime,
    ) -> _QuickTrees:
        share = float(np.clip(_COLUMNS_PER_TREE / len(unordered), least_share, 1))
        trees = replace(self.trees, depth=_DEPTH, rate=_RATE, speedup=0, column_share=share, by_gain=_BY_GAIN)
        options = replace(trees, split_share=0.5, most_split_rows=_SPLIT_ROWS).options(len(rows.y))
        problem = bins, unordered, rows.y.astype(np.float32), rows.weights.astype(np.float32), rows.validates
        stopping = _core.StoppingRule(n_trees, n_trees, 1, 0)
        (found,) = _core.boost(
            [problem], fold.view.objective.compile(), options, stopping, _seed(rng), core
        ).folds
        scores = _core.tree_scores((found.splits, found.values, found.sets), bins, core).T
        return _QuickTrees(_uses(found, len(unordered)), scores)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 31))


def _best(uses: Array, count: int) -> Array:
    return np.argsort(-uses, kind="stable")[:count]


def _uses(trees: _core.Trees, n_columns: int) -> Array:
    """Sum the root of each split's gain beyond chance. Without the root, the first trees would decide all.

    On noise, a split of ``k`` leaves gains a chi-squared with ``k`` degrees of freedom.
    """
    leaves = 2.0 ** np.arange(trees.gains.shape[1])
    excess = np.fmax(trees.gains - leaves - _CHANCE_DEVIATIONS * np.sqrt(2 * leaves), 0)
    return np.bincount(trees.splits[:, :, 0].ravel(), np.sqrt(excess).ravel(), n_columns)


def _residual_rows(fold: Fold, rows: FoldRows, scores: Array) -> TargetRows:
    objective = fold.view.objective
    residuals = objective.response(rows.y) - estimates_from(scores, objective.link, objective.ceiling)
    residuals = residuals[:, int(residuals.shape[1] == 2) :]  # two classes mirror each other
    residuals /= np.sqrt(np.average(residuals**2, 0, rows.weights).sum()) + 1e-300
    cells = Cells(rows.block.inputs.cells.numbers, rows.features.codes, None)
    return TargetRows(
        cells, residuals, rows.weights, fold.view.splits.inner_folds(rows.block, fold.view.number)
    )
