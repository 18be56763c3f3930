"""Fitting and prediction for every twin model."""

import warnings
from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np

from .. import _core
from .._common.base import NEVER, ScoringClassifier, atomic_fit, draw_seed, warn_unconverged
from .._common.parameters import Rule
from .._common.runtime import reporting_runtime
from .._common.targets import check_training_set
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Seed
from .._common.validation import check_table
from .._layers.hidden_layer import HiddenLayer, fitted, layer_for
from .._layers.kinds import HIDDEN
from .objective import Objective
from .sources import RowSource, TableSource

_NEARLY_ALL = 0.95


class TwinModel(ScoringClassifier):
    """A preset names its loss and what it fixes; its own parameters supply the rest of the objective."""

    _preset: ClassVar[dict[str, Any]]
    _rules: ClassVar[dict[str, Rule]] = {"hidden": HIDDEN}

    ridge: float
    fit_intercept: bool
    tol: float
    max_iter: int
    random_state: Seed
    verbose: bool

    @atomic_fit
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit one plane per class.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            Finite numbers. A NumPy array or memory map is read in place.
        y : array-like of shape (n_samples,)
            Labels of at least two classes.
        sample_weight : array-like of shape (n_samples,), optional
            A weight of k counts as k copies of the row.
        """
        data = check_training_set(self, X, y, sample_weight)
        return self._fit(data, TableSource(data))

    def _objective(self) -> Objective:
        parameters = self.get_params(deep=False)
        terms = {term.name: parameters[term.name] for term in fields(Objective) if term.name in parameters}
        loss_params = {name: parameters[name] for name in _core.loss_defaults()[self._preset["loss"]]}
        return Objective(loss_params=loss_params, **self._preset, **terms)

    def _layer(self, data: TrainingSet) -> HiddenLayer:
        return layer_for(self, data.X.shape[1])

    def _require_memory(self, data: TrainingSet, n_nodes: int) -> None:
        if self._objective().is_hinge:
            _core.require_hinge_memory(len(data), n_nodes)
        _core.require_memory(
            8.0 * (3 * data.n_classes + 4) * n_nodes**2,
            f"{data.n_classes} planes over {n_nodes} nodes",
            "Use SFRSTELM with hidden='rbf' and a lower n_hidden.",
        )

    def _fit(self, data: TrainingSet, source: RowSource) -> Self:
        """Draw the nodes from `data`, then fit the planes to the rows of `source`."""
        objective, layer, seed = self._objective(), self._layer(data), draw_seed(self.random_state)
        compiled = objective.compile(data.present)
        self._require_memory(data, layer._most_nodes(*data.X.shape))
        self.hidden_layer_ = fitted(layer, data, seed)
        nodes = self.hidden_layer_._nodes_

        with reporting_runtime(type(self).__name__, self.verbose) as runtime:
            fits = _core.fit_planes(
                source.rows(nodes, objective, runtime),
                compiled,
                ridge=self.ridge * nodes.penalty().T,
                fit_intercept=self.fit_intercept,
                solver=getattr(self, "solver", "auto"),
                tol=self.tol,
                max_iter=self.max_iter,
                seed=seed,
                runtime=runtime,
            )
        planes = np.array([fit.plane for fit in fits])
        self.coef_, self.intercept_ = (
            data.for_all_classes(planes[:, :-1], 0),
            data.for_all_classes(planes[:, -1], NEVER),
        )
        self.n_iter_ = max(1, *(fit.iterations for fit in fits))
        histories = iter(fits)
        self.objective_history_ = [np.array(next(histories).history if has else []) for has in data.present]
        self._warn(fits, data.classes[data.present], objective)
        return self

    def _warn(self, fits: list[_core.PlaneFit], classes: Array, objective: Objective) -> None:
        warn_unconverged(self, fits)
        capped = classes[[fit.capped_share > _NEARLY_ALL for fit in fits]]
        if len(capped) and objective.tail == 0:
            warnings.warn(
                f"Nearly all rows of the classes {capped.tolist()} ended beyond cap={objective.cap}, so "
                "their planes ignore them. Raise cap, set tail above 0, or weight small classes up.",
                stacklevel=2,
            )

    def _class_scores(self, X: Data) -> Array:
        X = check_table(self, X, reset=False)
        return -np.abs(self.hidden_layer_._nodes_.scores(X, self.coef_, self.intercept_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
