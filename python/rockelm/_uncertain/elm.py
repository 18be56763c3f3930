"""The uncertain ELM."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from .. import _core
from .._common.base import ScoringClassifier, atomic_fit, draw_seed, warn_unconverged, with_absent_classes
from .._common.docstrings import with_shared_entries
from .._common.parameters import per_class
from .._common.runtime import reporting_runtime
from .._common.targets import check_training_set
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, PerClass, Seed
from .._common.validation import check_table
from .._layers.hidden_layer import fitted, layer_for
from .._layers.kinds import HIDDEN
from .imputer import EMImputer


class ImputingClassifier(ScoringClassifier):
    """A classifier that fills missing values with its `imputer_` before anything else."""

    def _fill_training_set(self, data: TrainingSet, seed: int) -> TrainingSet:
        sample = data.sample(seed)
        self.imputer_ = EMImputer().fit(sample.X, sample_weight=sample.weights)
        return replace(data, X=self.imputer_._gaussian_.fill(data.X))

    def _filled_scores(self, X: Array) -> Array:
        raise NotImplementedError

    def _class_scores(self, X: Data) -> Array:
        return self._filled_scores(self.imputer_._gaussian_.fill(check_table(self, X, reset=False)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@with_shared_entries
class UncertainELM(ImputingClassifier):
    """Extreme learning machine that bounds each class's error from its mean and covariance alone.

    With ``kappa = sqrt(min_probability / (1 - min_probability))`` and each side's moments of the hidden
    nodes, it minimises ``|coef|^2 / 2`` subject to, for ``y`` of -1 and 1::

        y (coef . mean_y + intercept) >= 1 + kappa_y sqrt(coef' covariance_y coef)

    Any distribution with those moments is then classified rightly with that probability or more. More
    than two classes are one against the rest. `EMImputer` fills missing values first. The objective is
    reconstructed, after the paper.

    Parameters
    ----------
    $min_probability
    $shrinkage
    $hidden
    $n_hidden
    $gamma
    $scale
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    probability_ : ndarray of shape (n_classes,)
        The bound that each class attained: `min_probability`, or less where that was out of reach.
    imputer_ : EMImputer
    hidden_layer_ : HiddenLayer
    coef_ : ndarray of shape (n_planes, n_nodes)
    intercept_ : ndarray of shape (n_planes,)
        One plane for two classes, and otherwise one for each.
    n_iter_ : int
        The most reweighted solves that a plane took.
    """

    _rules = {"hidden": HIDDEN}

    def __init__(
        self,
        *,
        min_probability: PerClass = 0.9,
        shrinkage: float = 0.5,
        hidden: Any = "rbf",
        n_hidden: int = 200,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        tol: float = 1e-6,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.min_probability = min_probability
        self.shrinkage = shrinkage
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fill the missing values in X and fit the planes."""
        data, seed = check_training_set(self, X, y, sample_weight), draw_seed(self.random_state)
        return self._fit(self._fill_training_set(data, seed), seed)

    def _fit(self, data: TrainingSet, seed: int) -> Self:
        wanted = per_class("min_probability", self.min_probability, len(data.classes))[data.present]
        layer = layer_for(self, data.X.shape[1])
        count = layer._most_nodes(*data.X.shape)
        _core.require_memory(
            16.0 * (data.n_classes + 5) * count**2, f"Moments of {count} nodes", "Lower n_hidden."
        )
        self.hidden_layer_ = fitted(layer, data, seed)
        nodes = self.hidden_layer_._nodes_
        with reporting_runtime("UncertainELM", self.verbose) as runtime:
            rows = _core.HiddenRows(data.X, nodes.compiled, single=False, keep=False, runtime=runtime)
            grams = [rows.gram(data.weights * (data.labels == label)) for label in range(data.n_classes)]
            fits = _core.fit_cones(
                grams, nodes.penalty().T, wanted, self.shrinkage, self.tol, self.max_iter, runtime
            )
        planes = np.array([fit.plane for fit in fits])
        self.coef_, self.intercept_ = planes[:, :-1], planes[:, -1]
        attained = fits[0].probability[::-1] if len(fits) == 1 else [fit.probability[0] for fit in fits]
        self.probability_ = data.for_all_classes(np.array(attained), 0)
        self._separations_, self._present_ = np.array([fit.separation for fit in fits]), data.present
        self.n_iter_ = max(1, *(fit.iterations for fit in fits))
        warn_unconverged(self, fits)
        return self

    def _filled_scores(self, X: Array) -> Array:
        values = self.hidden_layer_._nodes_.scores(X, self.coef_, self.intercept_)
        # A plane is steeper the harder its class is, so planes compete in units of their means' gap.
        scores = values * [-0.5, 0.5] if len(self.coef_) == 1 else values / self._separations_
        return with_absent_classes(scores, self._present_)
