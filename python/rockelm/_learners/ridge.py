"""Ridge regression on a layer of nodes: tuned on some rows, or solved from sums over all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from .. import _core
from .._common.blocks import Sums
from .._common.runtime import runtime, side_by_side
from .._common.types import Array
from .._folds.fold import FoldRows, FoldView
from .._folds.folds import Folds
from .._layers.layer import KernelReadout, Layer, estimates_from
from .._layers.nodes import KERNEL_WIDTHS, Nodes, Readout
from .._objectives.objective import Objective

FIRST_RIDGE = 0.3  # in units of one row's weight: the best is usually within a step or two of it
_RIDGE_STEP = 4.0  # the leave-one-out error is flat within this factor of the best ridge
# A stiffer fit is nearly the mean, whose leave-one-out values fall as the row's own target rises. Their
# order would then be worse than chance, and the calibration can flatten a fit just as well.
_MOST_RIDGE_PER_ROW = 0.01
_CENTRE_JITTER = 1e-6  # keeps the penalty definite where centres nearly coincide
_NODE_VARIANCE = 0.25  # of a step or a sigmoid. Summed over nodes, it plays the part of a kernel's 1.


@dataclass(frozen=True)
class RidgeFit:
    readout: Readout
    squashed: bool
    link: str
    ceiling: float | None
    ridge: float
    left_out_scores: Array

    @property
    def layer(self) -> Layer:
        return Layer(KernelReadout(self.readout, self.squashed), self.link, ceiling=self.ceiling)

    @property
    def left_out(self) -> Array:
        """Each row's estimate from a fit without its group."""
        return estimates_from(self.left_out_scores, self.link, self.ceiling)


def _penalty(nodes: Nodes) -> Array:
    """Return the ridge term's matrix, sized so that one ridge means about the same for every kind."""
    penalty = nodes.penalty().T
    if nodes.kind not in KERNEL_WIDTHS:
        return penalty * len(nodes) * _NODE_VARIANCE
    penalty[np.diag_indices(len(nodes))] += _CENTRE_JITTER
    return penalty


@dataclass(frozen=True)
class RidgeWalk:
    """A search for the ridge, which goes on while the leave-one-out error falls."""

    start: float
    least: float
    is_fixed: bool
    squashed: bool
    single_precision: bool
    scores_rows: bool  # whether to give `left_out`, which costs as much as the fit

    def __call__(self, nodes: Nodes, view: FoldView, rows: FoldRows, core: _core.Runtime) -> RidgeFit:
        columns = rows.features.columns(self.squashed)
        hidden = _core.HiddenRows(columns, nodes.compiled, self.single_precision, True, core)
        groups = pd.factorize(view.splits.inner_groups(rows.block))[0].astype(np.int64)
        response, hessians, link = view.objective.least_squares(rows.y, rows.pilot_estimates)
        problem = hidden, response.T, rows.weights * hessians, groups, _penalty(nodes)
        fit = _core.tune_ridge(
            *problem, self.start, 1 if self.is_fixed else _RIDGE_STEP, self.scores_rows, core
        )
        allowed = min(max(fit.ridge, self.least), max(_MOST_RIDGE_PER_ROW * len(groups), FIRST_RIDGE))
        if not self.is_fixed and fit.ridge != allowed:
            fit = _core.tune_ridge(*problem, allowed, 1, self.scores_rows, core)
        readout = Readout.of(nodes, fit.planes)
        return RidgeFit(
            readout, self.squashed, link, view.objective.ceiling, fit.ridge, np.array(fit.held_out.T)
        )


def solve_on_all(
    fits: list[RidgeFit],
    folds: Folds,
    weigh: Callable[[FoldRows], Array],
    share: float,
    single: bool,
    core: _core.Runtime,
) -> list[RidgeFit]:
    """Solve each fold's ridge again, in one pass over a `share` of all rows, with the weights of `weigh`."""
    jobs = [
        (fit.readout.nodes, fit.squashed, fold.view.objective)
        for fit, fold in zip(fits, folds.folds, strict=True)
    ]
    sums = folds.total(partial(_moments, jobs, weigh, single), share)
    return [
        replace(
            fit, readout=Readout.of(nodes, _core.solve_ridge(gram, cross, _penalty(nodes), fit.ridge, core))
        )
        for fit, (nodes, *_), gram, cross in zip(fits, jobs, sums[::2], sums[1::2], strict=True)
    ]


def _moments(
    jobs: list[tuple[Nodes, bool, Objective]],
    weigh: Callable[[FoldRows], Array],
    single: bool,
    views: list[FoldRows],
) -> Sums:
    """Return H'WH and H'WY of each fold in turn."""

    def of_fold(number: int) -> tuple[Array, Array]:
        (nodes, squashed, objective), view = jobs[number], views[number]
        weights = weigh(view)
        rows = np.flatnonzero(weights)
        hidden = _core.HiddenRows(
            view.features.columns(squashed)[rows], nodes.compiled, single, False, runtime()
        )
        response, hessians, _ = objective.least_squares(view.y, view.pilot_estimates)
        return hidden.moments(response[rows].T, (weights * hessians)[rows])

    return [each for pair in side_by_side(of_fold, range(len(jobs))) for each in pair]


def on_the_scale_of(calibrated: RidgeFit, steeper: RidgeFit, rows: FoldRows) -> RidgeFit:
    """Return the multiple of `steeper`, shifted, that is nearest to `calibrated` on the rows."""
    new, old = steeper.readout, calibrated.readout
    columns = rows.features.columns(steeper.squashed)
    both = new.nodes.scores(columns, np.vstack([new.coef, old.coef]), np.r_[new.intercept, old.intercept])
    our_mean, their_mean = np.split(np.average(both, 0, rows.weights), 2)
    ours, theirs = np.hsplit(both - np.r_[our_mean, their_mean], 2)
    weighted = ours * rows.weights[:, None]
    slope = max(np.sum(weighted * theirs), 0) / max(np.sum(weighted * ours), 1e-300)
    intercept = slope * (new.intercept - our_mean) + their_mean
    return replace(steeper, readout=Readout(new.nodes, slope * new.coef, intercept))
