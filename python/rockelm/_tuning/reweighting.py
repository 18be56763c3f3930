"""The last fit of a classifier's nodes, in which doubtful rows count for less.

Choices, calibration and the audit keep to the first fit's held-out estimates, since these weights
depend on every label and would let the labels vouch for each other.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._common.types import Array
from .._layers.layer import Layer
from .._layers.nodes import Readout
from .block import Aim, LeastSquares
from .candidates import Candidate, blended
from .node_fits import MappedSample, refit_on_all
from .preparation import Prepared
from .task import Task

Trust = Callable[[Array, Array], Array]  # a factor on each row's weight, from its label and estimates


@dataclass(frozen=True)
class _Reweighted:
    aim: Aim
    trust: Trust

    @property
    def logistic(self) -> bool:
        return self.aim.logistic

    def __call__(self, y: Array, estimates: Array) -> LeastSquares:
        problem = self.aim(y, estimates)
        return replace(problem, factors=problem.factors * self.trust(y, estimates))


def refit_reweighted(
    candidates: list[Candidate],
    prepared: Prepared,
    task: Task,
    trust: Trust,
    single: bool,
    core: _core.Runtime,
) -> list[Layer]:
    sample = prepared.sample
    factors = trust(sample.y, blended(candidates))

    def refitted(candidate: Candidate) -> Layer:
        mapped = MappedSample(sample, candidate.readout.nodes, single, core)
        if prepared.is_whole:
            problem = replace(candidate.drawn.problem, factors=candidate.drawn.problem.factors * factors)
            readout = mapped.solve(problem, candidate.ridge)
        else:
            aim = _Reweighted(task.next_aim(sample, candidate.held_out), trust)
            readout = refit_on_all(candidate, aim, prepared.blocks, sample, single, core).readout
        return replace(candidate.layer, readout=_on_the_scale_of(candidate.readout, readout, mapped))

    return [refitted(each) if each.origin else each.layer for each in candidates]


def _on_the_scale_of(calibrated: Readout, steeper: Readout, mapped: MappedSample) -> Readout:
    """Return the multiple of `steeper`, shifted, that is nearest to `calibrated` on the sample."""
    sample = mapped.sample
    ours, theirs = (mapped.hidden.scores(each.planes).T for each in (steeper, calibrated))
    our_mean, their_mean = (np.average(scores, 0, sample.weights) for scores in (ours, theirs))
    pulls = (ours - our_mean) * sample.weights[:, None]
    slope = max(np.sum(pulls * (theirs - their_mean)), 0) / max(np.sum(pulls * (ours - our_mean)), 1e-300)
    return Readout(steeper.nodes, slope * steeper.coef, slope * (steeper.intercept - our_mean) + their_mean)
