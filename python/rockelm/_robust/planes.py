"""The final planes: SF-RSTELM on each kept layer, started from its least-squares fit."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._common.types import Array, Table
from .._layers.kinds import penalty_of
from .._layers.nodes import Readout
from .._tuning.judges import Judges
from .._tuning.search import Candidate
from .._twin.objective import Objective
from .._twin.sources import RowSource, TableSource, with_known_grams

_RIDGE_FACTOR = 0.5  # bounded terms pull less than squares, so they want a weaker ridge
_TOL = 1e-4
_MAX_ITER = 50
_NEGLIGIBLE = 0.1


def robust_objective(robustness: float) -> Objective:
    """At 0 this is least squares, and at 1 SF-RSTELM's usual ``r = 0.5`` and ``cap = 1``."""
    return Objective("sf", {"r": robustness / 2}, cap=1 / robustness)


def convex_readout(candidate: Candidate) -> Readout:
    planes = candidate.weight * candidate.fit.planes.T
    return Readout(candidate.nodes, planes[:, :-1], planes[:, -1])


def robust_readout(
    candidate: Candidate, source: RowSource, judges: Judges, robustness: float, core: _core.Runtime
) -> Readout:
    objective, nodes = robust_objective(robustness), candidate.nodes
    rows = source.rows(nodes, objective, core)
    start = candidate.fit.planes.copy()
    start[-1] -= 1  # a twin plane is 0 on its class and -1 elsewhere
    fits = _core.fit_planes(
        with_known_grams(rows, candidate.grams) if candidate.grams else rows,
        objective.compile(judges.data.present),
        ridge=candidate.fit.ridge * _RIDGE_FACTOR**robustness * penalty_of(nodes).T,
        fit_intercept=True,
        solver="lbfgs",
        start=start,
        tol=_TOL,
        max_iter=_MAX_ITER,
        seed=0,
        runtime=core,
    )
    planes = candidate.weight * np.array([fit.plane for fit in fits])
    return Readout(nodes, planes[:, :-1], planes[:, -1] + candidate.weight)


def final_readouts(
    layers: list[Candidate],
    judges: Judges,
    larger: RowSource | None,
    quality: Array,
    robustness: float,
    core: _core.Runtime,
) -> list[Readout]:
    convex, data = [convex_readout(layer) for layer in layers], judges.data
    if robustness < _NEGLIGIBLE:
        return convex
    source = larger or TableSource(replace(data, weights=data.weights * (1 - robustness * (1 - quality))))
    robust = [robust_readout(layer, source, judges, robustness, core) for layer in layers]

    # Robust planes are steeper. Bring them to the scale on which the scores were calibrated.
    ours, theirs = total(robust, data.X), total(convex, data.X)
    our_mean, their_mean = (np.average(scores, 0, data.weights) for scores in (ours, theirs))
    pulls = (ours - our_mean) * data.weights[:, None]
    slope = max(np.sum(pulls * (theirs - their_mean)), 0) / max(np.sum(pulls * (ours - our_mean)), 1e-300)
    shift = (their_mean - slope * our_mean) / len(robust)
    return [Readout(part.nodes, slope * part.coef, slope * part.intercept + shift) for part in robust]


def total(readouts: list[Readout], X: Table) -> Array:
    return np.asarray(sum(readout(X) for readout in readouts))
