"""Kernel ridge on a random hidden layer: an extreme learning machine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from .. import _core
from .._common.runtime import side_by_side
from .._common.stages import stage
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._folds.fold import Fold, FoldRows
from .._folds.folds import Folds
from .._layers.disguise import REFERENCE_ROWS, Disguise
from .._layers.kinds import KINDS, CentrePool, NodeSpec
from .._layers.layer import Layer
from .._layers.nodes import Nodes
from .._layers.relevance import Relevance
from .._table.scaling import Scaling
from .learner import Candidate, Description, Trust, seed_for
from .ridge import FIRST_RIDGE, RidgeFit, RidgeWalk, on_the_scale_of, solve_on_all

N_NODES = 400  # twice as many gain little beside the trees, and take four times as long
_SQUARE_MATRICES = 20  # of the nodes' size, alive at once: Gram matrices by fold, the penalty and factors
_LIGHT_NODES = 1000  # up to here folds run side by side. Larger fits keep all threads busy by themselves.
_MOST_ROWS = 300_000  # more leave a thousand nodes' coefficients as they are


@dataclass(frozen=True)
class KernelRidge:
    """A setting of None is left to the data."""

    kind: str
    width: float = 1.0  # a factor on the usual gamma
    power: float = 0.0  # columns are multiplied by this power of their relevance
    n_nodes: int = N_NODES
    more_nodes: int = 0  # to fit again with, if the kernels turn out to matter
    seed: int = 0
    gamma: float | None = None
    ridge: float | None = None  # in units of a row's weight
    walks: bool = True  # or keeps the fold's ridge, which penalises the same norm with any number of nodes
    least_ridge: float = 0.0  # of those that the data may choose
    relevance: tuple[float, ...] | None = None  # of each of the user's columns
    frozen: Nodes | None = None
    leaves_one_out: bool = False
    squashed: bool = True  # whether it reads the numbers with their extremes pulled in

    @property
    def single_precision(self) -> bool:
        """Users compare a frozen layer's fit with their own. A fixed width or raw numbers need digits."""
        return self.frozen is None and self.gamma is None and self.squashed

    def require_memory(self, n_rows: int, n_columns: int) -> None:
        size = len(self.frozen) if self.frozen else KINDS[self.kind].n_nodes(self.n_nodes, n_rows, n_columns)
        follows_columns = size > self.n_nodes and not self.frozen
        remedy = "It has nodes for every column. Use hidden='rbf'." if follows_columns else "Lower n_hidden."
        _core.require_memory(8.0 * _SQUARE_MATRICES * size**2, f"A layer of {size:,} nodes", remedy)

    @stage("kernels")
    def fit(self, folds: Folds, core: _core.Runtime) -> "KernelCandidate":
        def in_fold(fold: Fold) -> RidgeFit:
            return self.tuned(
                fold, fold.sample.take(np.flatnonzero(fold.sample.trains)), self.leaves_one_out, core
            )

        is_light = self.n_nodes <= _LIGHT_NODES
        fits = side_by_side(in_fold, folds.folds) if is_light else list(map(in_fold, folds.folds))
        layers = [fit.layer for fit in fits]
        estimates = fits[0].left_out if self.leaves_one_out else folds.out_of_fold(layers)
        return KernelCandidate(
            folds, layers, estimates, self._describe(fits, folds), 0.0, _MOST_ROWS, self, fits
        )

    def tuned(self, fold: Fold, rows: FoldRows, scores_rows: bool, core: _core.Runtime) -> RidgeFit:
        """Fit to some of the fold's training rows, at the ridge of least leave-one-out error among them."""
        self.require_memory(*rows.features.dense.shape)
        nodes, start = self.frozen or self._draw(fold, rows), self.ridge or fold.ridge or FIRST_RIDGE
        is_fixed = self.ridge is not None or not self.walks
        walk = RidgeWalk(start, self.least_ridge, is_fixed, self.squashed, self.single_precision, scores_rows)
        return walk(nodes, fold.view, rows, core)

    def _draw(self, fold: Fold, rows: FoldRows) -> Nodes:
        dense = rows.features.dense
        strata = np.zeros(dense.shape[0], np.intp) if self.leaves_one_out else rows.block.strata
        classes = np.arange(strata.max() + 1)
        disguise = Disguise(
            fold.sample.block.secret,
            rows.block.hashes,
            fold.sample.features.take(slice(REFERENCE_ROWS)).dense,
        )
        pool = CentrePool(TrainingSet(dense, strata, rows.block.weights, classes, classes >= 0), disguise)
        if KINDS[self.kind].reads_targets:
            response, hessians, _ = fold.view.objective.least_squares(rows.y, rows.pilot_estimates)
            data = replace(pool.data, X=rows.features.columns(self.squashed), weights=rows.weights * hessians)
            pool = CentrePool(data, response=response)
        seed = seed_for(self.seed, self.kind, self.width, self.power, fold.view.number)
        spec = NodeSpec(self.n_nodes, self._scaling(fold, rows), self.gamma or "scale", seed, self.width)
        return KINDS[self.kind].draw(pool, spec)

    def _scaling(self, fold: Fold, rows: FoldRows) -> Scaling:
        relevance = fold.relevance
        if self.relevance is not None:
            reader = rows.block.inputs.preprocessor.reader
            given = rows.features.encoding.per_dense_column(reader, np.array(self.relevance))
            relevance = Relevance((given / max(self.relevance)) ** 2)
        if relevance is None or self.power == 0:
            return Scaling.identity(rows.features.dense.shape[1])
        return relevance.scaling(
            self.power, may_rotate=self.kind == "rbf"
        )  # Laplace nodes gain by their axes

    def _describe(self, fits: list[RidgeFit], folds: Folds) -> Description:
        """The folds differ a little, so this gives their middle one."""
        nodes = [fit.readout.nodes for fit in fits]
        has_width = nodes[0].kind not in ("step", "linear", "projection")
        return {
            "hidden": self.kind,
            "n_hidden": int(np.median([len(each) for each in nodes])),
            "gamma": float(np.median([each.gamma for each in nodes])) if has_width else np.nan,
            "ridge": float(np.median([fit.ridge for fit in fits])) * folds.rows.read.unit,
            "relevance": self.power,
        }


@dataclass(frozen=True)
class KernelCandidate(Candidate):
    learner: KernelRidge
    fits: list[RidgeFit]

    @property
    def can_grow(self) -> bool:
        return self.learner.more_nodes > 0

    @stage("kernels")
    def enlarged(self, core: _core.Runtime) -> Candidate:
        def informed(number: int) -> Fold:
            """This fit knows the relevance better than the probe did."""
            fold, fit = self.folds.folds[number], self.fits[number]
            if fold.relevance is not None and self.learner.kind == "rbf" and self.learner.power:
                rows = fold.sample.features.take(np.flatnonzero(fold.sample.trains))
                fold = replace(fold, relevance=Relevance.of(fit.readout, rows.dense, core))
            return replace(fold, ridge=fit.ridge)

        folds = replace(self.folds, folds=side_by_side(informed, range(len(self.fits))))
        larger = replace(self.learner, n_nodes=self.learner.more_nodes, more_nodes=0, walks=False)
        return larger.fit(folds, core)

    @stage("kernels")
    def refined(self, core: _core.Runtime) -> Self:
        """Fit to the training rows beyond the sample too."""
        if not self.folds.rows.is_sampled:
            return self
        fits = self._solved(_training_weights, core)
        layers = [fit.layer for fit in fits]
        return replace(self, fits=fits, layers=layers, estimates=self.folds.out_of_fold(layers))

    @stage("kernels")
    def for_new_rows(self, trust: Trust | None, core: _core.Runtime) -> list[Layer]:
        """Without doubtful rows a fit is steeper, so it is put back on the scale that was calibrated."""
        if trust is None:
            return self.layers
        refits = self._solved(partial(_trusted_weights, trust), core)
        triples = zip(self.fits, refits, self.folds.folds, strict=True)
        return [on_the_scale_of(fit, steeper, fold.sample).layer for fit, steeper, fold in triples]

    def _solved(self, weigh: Callable[[FoldRows], Array], core: _core.Runtime) -> list[RidgeFit]:
        share = _MOST_ROWS / self.folds.rows.n_rows
        return solve_on_all(self.fits, self.folds, weigh, share, self.learner.single_precision, core)


def _training_weights(rows: FoldRows) -> Array:
    return np.asarray(rows.weights * rows.trains)


def _trusted_weights(trust: Trust, rows: FoldRows) -> Array:
    return np.asarray(rows.weights * trust(rows.block))
