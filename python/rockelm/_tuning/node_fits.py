"""Ridge regression on a layer of nodes: on the sample, where groups leave one by one, and on all rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from .. import _core
from .._common.rows import Blocks, LocalBlocks, Sums, add_sums
from .._common.runtime import runtime
from .._common.types import Array
from .._layers.layer import Layer
from .._layers.nodes import KERNEL_WIDTHS, Nodes, Readout
from . import constants
from .block import Aim, Block, LeastSquares, folds_of
from .candidates import Candidate, held_out_by_fold


def penalty_of(nodes: Nodes) -> Array:
    """Return the ridge term's matrix, sized so that one ridge means about the same for every kind."""
    penalty = nodes.penalty()
    if nodes.kind not in KERNEL_WIDTHS:
        return penalty * len(nodes) * constants.NODE_VARIANCE
    penalty[np.diag_indices(len(nodes))] += constants.CENTRE_JITTER
    return penalty


class MappedSample:
    """The sample as one layer's nodes see it."""

    def __init__(self, sample: Block, nodes: Nodes, single: bool, core: _core.Runtime) -> None:
        self.sample, self.nodes, self.core, self.penalty = sample, nodes, core, penalty_of(nodes).T
        self.hidden = _core.HiddenRows(sample.features.dense, nodes.compile(), single, True, core)

    def tune(self, problem: LeastSquares, ridge: float, step: float) -> tuple[Layer, _core.TunedRidge]:
        """Walk from `ridge` by factors of `step` while the held-out error falls. A step of 1 stays."""
        weights, groups = self.sample.weights * problem.factors, self.sample.groups
        fit = _core.tune_ridge(
            self.hidden, problem.targets.T, weights, groups, self.penalty, ridge, step, self.core
        )
        most = max(constants.MOST_RIDGE_PER_ROW * len(self.sample), constants.FIRST_RIDGE)
        if step > 1 and fit.ridge > most:
            return self.tune(problem, most, 1)
        return Layer(Readout.of(self.nodes, fit.planes), problem.logistic), fit

    def solve(self, problem: LeastSquares, ridge: float) -> Readout:
        gram, cross = self.hidden.moments(problem.targets.T, self.sample.weights * problem.factors)
        return Readout.of(self.nodes, _core.solve_ridge(gram, cross, self.penalty, ridge, self.core))


def refit_on_all(
    candidate: Candidate, aim: Aim, blocks: Blocks, sample: Block, single: bool, core: _core.Runtime
) -> Candidate:
    """Fit to every row in one pass. The sums are kept by fold, which also gives a fit without each fold."""
    sums = blocks.total(partial(_fold_moments, candidate.readout, candidate.layer.logistic, aim, single))
    by_fold = [sums[first : first + 2] for first in range(0, len(sums), 2)]
    nodes, (gram, cross) = candidate.readout.nodes, add_sums(*by_fold)
    penalty = penalty_of(nodes).T

    def solved(gram: Array, cross: Array) -> Layer:
        planes = _core.solve_ridge(gram, cross, penalty, candidate.ridge, core)
        return Layer(Readout.of(nodes, planes), aim.logistic, candidate.layer.weight)

    lacking = [solved(gram - own_gram, cross - own_cross) for own_gram, own_cross in by_fold]
    held_out = held_out_by_fold(lacking, sample)
    return replace(candidate, layer=solved(gram, cross), held_out=held_out, by_fold=lacking)


def _fold_moments(readout: Readout, logistic: bool, aim: Aim, single: bool, block: Block) -> Sums:
    """Return H'WH and H'WY of each fold in turn, for the least squares around the layer's own estimates."""
    layer, nodes = Layer(readout, logistic), readout.nodes.compile()

    def moments(piece: Block, rows: Array) -> Sums:
        hidden = _core.HiddenRows(piece.features.dense[rows], nodes, single, True, runtime())
        problem = aim(piece.y[rows], layer.estimates(hidden.scores(readout.planes).T))
        return list(hidden.moments(problem.targets.T, piece.weights[rows] * problem.factors))

    def by_fold(piece: Block) -> Sums:
        folds = folds_of(piece.keys, constants.LAYER_FOLDS)
        parts = (moments(piece, np.flatnonzero(folds == fold)) for fold in range(constants.LAYER_FOLDS))
        return [each for part in parts for each in part]

    return LocalBlocks(block.pieces).total(by_fold)
