"""Generated features: within one fold, quick trees choose among random formulas, and crosses are tested."""

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._common.types import Array
from .._folds.fold import Fold
from .._layers.trees import Binning, coded_cuts
from .._objectives.columns import unmirrored, with_unit_mean_square
from .._table.cross_fitting import CrossFitted, TargetRows
from .._table.crosses import fit_crosses
from .._table.formulas import Formulas
from .._table.kinds.digests import LEAST_ROWS
from .._table.reader import Cells
from .._table.target_encoding import TargetEncoding
from .learner import seed_for
from .quick_trees import QuickTrees, Screening

_MOST_TERMS = 100  # columns of numbers, and as many of codes. Beyond them, a pair is seldom drawn anyway.
_THREE_TERMS = 0.3  # of the formulas
_COARSE_BINS = 32  # rank the candidates as well as 64 do
_RANKING_TREES = 15
_LEAST_RANKED_SHARE = 0.25  # of a wide table's columns in each tree, so that nearly all get a turn
_STILL_LEARNING = 0.01  # the share of the loss that the last third of the ranking trees remove


@dataclass(frozen=True)
class Round:
    """A draw of formulas, which may join those kept so far, and the trees that choose among them all."""

    n_arithmetic: int
    n_alike: int
    n_groups: int
    n_trees: int


TRIAL = Round(100, 0, 10, _RANKING_TREES)


@dataclass(frozen=True)
class Generation:
    rounds: tuple[Round, ...]  # after the trial
    l2: float
    seed: int
    constrained: tuple[int, ...] = ()  # numbers that no feature may read, as it would hide their direction
    n_kept: int = 32  # 12 lost accuracy, and 48 gained none
    most_crosses: int = 10
    learns_floor: bool = True

    def __call__(self, number_cuts: Array, n_bins: int, core: _core.Runtime, fold: Fold) -> Fold:
        rng = np.random.default_rng(seed_for(self.seed, "generation", fold.view.number))
        rows = fold.sample.take(np.flatnonzero(fold.sample.trains))
        inner_folds = fold.view.splits.inner_folds(rows.block, fold.view.number)
        binning = Binning(number_cuts, coded_cuts(rows.features, n_bins))
        number_bins, coded_bins = binning(rows.features)
        orders = binning.orders(rows.features)[len(number_cuts) :]
        trees = QuickTrees(rows, fold.view.objective, self.l2, coded_bins, orders, core)

        held_out = inner_folds == inner_folds[0]
        ranking = trees(
            number_bins, number_bins[:, :0], _RANKING_TREES, held_out, _seed(rng), _LEAST_RANKED_SHARE
        )
        numbers = _best(ranking.number_uses, _MOST_TERMS)
        formulas, estimates = self._formulas(trees, ranking, numbers, number_bins[:, numbers], held_out, rng)
        crosses = self._crosses(
            trees, numbers[~np.isin(numbers, self.constrained)], estimates, inner_folds, rng
        )
        objective = trees.objective
        if self.learns_floor:
            y, plain, weights = (each[held_out] for each in (rows.y, ranking.estimates, rows.weights))
            objective = objective.with_noise_floor(y, plain, weights)
        return fold.for_trees(fold.view.encoding.with_generated(formulas, crosses), objective)

    def _formulas(
        self,
        trees: QuickTrees,
        ranking: Screening,
        numbers: Array,
        number_bins: Array,
        held_out: Array,
        rng: np.random.Generator,
    ) -> tuple[Formulas, Array]:
        """Return the formulas of these numbers that trees use most, and the last trees' estimates."""
        is_free = ~np.isin(numbers, self.constrained)
        formulas, last = Formulas.none(), replace(ranking, number_uses=ranking.number_uses[numbers])
        for each in (TRIAL, *self.rounds) if self.n_kept and is_free.any() else ():
            uses = np.r_[last.candidate_uses, last.number_uses[is_free]]
            candidates = _candidates(each, formulas, numbers[is_free], uses, trees, _seed(rng))
            bins = candidates.compiled.coarse_bins(*trees.rows.features.operands, _COARSE_BINS, trees.core)
            found = trees(number_bins, bins, each.n_trees, held_out & (each is TRIAL), _seed(rng))
            if each is TRIAL and _gains_nothing(ranking, found):
                break
            kept = _best(found.candidate_uses, min(self.n_kept, int(np.count_nonzero(found.candidate_uses))))
            formulas = candidates.selected(kept)
            last = replace(found, candidate_uses=found.candidate_uses[kept])
        return formulas, last.estimates

    def _crosses(
        self,
        trees: QuickTrees,
        numbers: Array,
        estimates: Array,
        inner_folds: Array,
        rng: np.random.Generator,
    ) -> list[CrossFitted[TargetEncoding]]:
        rows = trees.rows
        codes = _best(rows.block.inputs.preprocessor.reader.level_counts, _MOST_TERMS)
        cells = Cells(rows.block.inputs.cells.numbers, rows.features.codes, None)
        residuals = with_unit_mean_square(
            unmirrored(trees.objective.response(rows.y) - estimates), rows.weights
        )
        training = TargetRows(cells, residuals, rows.weights, inner_folds)
        return fit_crosses(training, numbers, codes, self.most_crosses, rng)


def _candidates(
    size: Round, kept: Formulas, numbers: Array, uses: Array, trees: QuickTrees, seed: int
) -> Formulas:
    """Return the kept formulas and new ones, whose terms are drawn by their `uses` in the last trees."""
    terms = kept.with_numbers(numbers)
    ranked = replace(terms, outputs=terms.outputs[_best(uses, len(uses))])
    options = _core.DrawOptions(size.n_arithmetic, _THREE_TERMS, size.n_alike, size.n_groups, LEAST_ROWS)
    problem = *trees.rows.features.operands, trees.rows.block.weights
    drawn = Formulas.of(_core.draw_candidates(ranked.compiled, *problem, options, seed, trees.core))
    return replace(drawn, outputs=np.r_[kept.outputs, drawn.outputs])


def _gains_nothing(plain: Screening, trial: Screening) -> bool:
    """Formulas that do not help yet may do so later, unless the plain trees have learnt all there is."""
    is_exhausted = plain.losses[-1] >= (1 - _STILL_LEARNING) * plain.losses[-2]
    return is_exhausted and min(trial.losses) >= min(plain.losses)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1 << 31))


def _best(uses: Array, count: int) -> Array:
    return np.argsort(-uses, kind="stable")[:count]
