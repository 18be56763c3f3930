"""The pinball-loss SVM."""

from itertools import combinations
from typing import Self

import numpy as np

from .. import _core
from .._common.base import ScoringClassifier, atomic_fit, with_absent_classes
from .._common.docstrings import with_shared_entries
from .._common.parameters import POSITIVE
from .._common.runtime import reporting_runtime
from .._common.targets import check_training_set
from .._common.types import Array, ClassWeight, Data
from .._common.validation import check_table
from .._layers.nodes import Nodes, Readout
from .space import KernelSpace


@with_shared_entries
class PinSVM(ScoringClassifier):
    """Support vector machine with the pinball loss, which noise near the boundary moves less.

    With ``P(u) = max(u, -tau u)`` and labels ``y`` of -1 and 1, it minimises the standard objective::

        1/2 |w|^2 + C sum P(1 - y f(x))

    More than two classes vote one against one.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the loss.
    $tau
    $kernel
    $gamma
    $scale
    $class_weight
    $tol
    $max_iter
    $verbose

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    intercept_ : ndarray of shape (n_pairs,)
        Pairs of classes run (0, 1), (0, 2), ..., and ``f > 0`` favours the second.
    $kernel_attributes
    """

    _rules = {"C": POSITIVE}

    def __init__(
        self,
        *,
        C: float = 1.0,
        tau: float = 0.1,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        scale: str | None = "robust",
        class_weight: ClassWeight = None,
        tol: float = 1e-3,
        max_iter: int = 10_000_000,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.tau = tau
        self.kernel = kernel
        self.gamma = gamma
        self.scale = scale
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit one plane for each pair of classes."""
        data = check_training_set(self, X, y, sample_weight)
        pairs = list(combinations(range(data.n_classes), 2))
        _core.require_memory(24.0 * len(pairs) * len(data), f"{len(pairs)} pairs of classes", "Use SFRSTELM.")
        coefficients, self.intercept_ = np.zeros((len(pairs), len(data))), np.zeros(len(pairs))
        with reporting_runtime("PinSVM", self.verbose) as runtime:
            space = KernelSpace.of(self, data, runtime)
            for index, pair in enumerate(pairs):
                rows = np.flatnonzero(np.isin(data.labels, pair) & (data.weights > 0))
                signs = np.where(data.labels[rows] == pair[1], 1.0, -1.0)
                box = np.sort(np.outer([-self.tau, 1], self.C * data.weights[rows] * signs), axis=0)
                zeros = np.zeros(len(rows))
                result = space.solve(rows, -signs, box[0], box[1], zeros.astype(np.intp), zeros)
                coefficients[index, rows], self.intercept_[index] = result.a, -result.thresholds[0]
        space.record(coefficients)
        self._readout_ = (
            Readout(space.rbf_nodes(), coefficients[:, coefficients.any(axis=0)], self.intercept_)
            if space.gamma
            else Readout(Nodes.linear(space.scaling), space.combinations(), self.intercept_)
        )
        self._present_ = data.present
        return self

    def _class_scores(self, X: Data) -> Array:
        margins = self._readout_(check_table(self, X, reset=False))
        n_classes = int(self._present_.sum())
        votes, totals = np.zeros((2, len(margins), n_classes))
        for margin, (first, second) in zip(margins.T, combinations(range(n_classes), 2), strict=True):
            votes[:, first] += margin <= 0
            votes[:, second] += margin > 0
            totals[:, first] -= margin / 2
            totals[:, second] += margin / 2
        scores = totals if n_classes == 2 else votes + np.arctan(totals) / 4  # margins only break ties
        return with_absent_classes(scores, self._present_)
