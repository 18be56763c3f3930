"""A quick kernel fit, which tells a fold's learners which columns matter and which rows to doubt."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import _core
from .._common.types import Array
from .._folds.fold import Fold
from .._layers.relevance import Relevance
from .kernel_ridge import KernelRidge


@dataclass(frozen=True)
class Probe:
    kernel: KernelRidge
    n_rows: int
    learns_relevance: bool = False  # which needs RBF nodes

    def __call__(self, fold: Fold, core: _core.Runtime) -> Fold:
        rows, reweights = self._rows(fold), fold.view.objective.reweights
        probed = fold.sample.take(rows)
        fit = self.kernel.tuned(fold, probed, reweights, core)
        fold = replace(fold, ridge=fit.ridge)
        if self.learns_relevance:
            fold = replace(fold, relevance=Relevance.of(fit.readout, probed.features.dense, core))
        if not reweights:
            return fold

        pilot, others = fit.layer, np.delete(np.arange(len(fold.sample.y)), rows)
        estimates = np.empty((len(fold.sample.y), 1))
        estimates[rows], estimates[others] = fit.left_out, pilot(fold.sample.features.take(others))
        return fold.with_pilot(pilot, estimates)

    def _rows(self, fold: Fold) -> Array:
        """Return whole groups, so that the other training rows are out of fold too."""
        training = np.flatnonzero(fold.sample.trains)
        groups = pd.factorize(fold.view.splits.inner_groups(fold.sample.block)[training])[0]
        return np.asarray(training[groups <= max(1, groups.max() * self.n_rows // len(groups))])


def probed(fold: Fold, probes: tuple[Probe, ...], core: _core.Runtime) -> Fold:
    for probe in probes:
        fold = probe(fold, core)
    return fold
