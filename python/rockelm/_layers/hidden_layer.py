"""The hidden layer of every ELM, as a transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._common.base import atomic_fit, draw_seed
from .._common.docstrings import with_shared_entries
from .._common.targets import MANY_CLASSES, check_weights, label_rows
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Seed, Table
from .._common.validation import check_table
from .._table.scaling import fit_scaling
from .kinds import KINDS, STANDALONE_KIND, CentrePool, Linear, NodeSpec
from .nodes import independent


@with_shared_entries
class HiddenLayer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Scale the columns, then map each row to random hidden nodes.

    To give several ELMs the same nodes and scaling, fit one layer and pass it to each as
    ``hidden=FrozenEstimator(layer)``.

    Parameters
    ----------
    hidden : {"rbf", "laplace", "sigmoid", "relu", "tanh", "linear"}, default="rbf"
        With ``z`` the scaled row and ``c`` a training row, "rbf" is ``exp(-gamma |z - c|^2)`` and
        "laplace" is ``exp(-gamma |z - c|_1)``. "linear" is ``z``. The others are ``G(z.w + b)`` with
        random ``w``; "sigmoid" with ``scale="minmax"`` is the papers' layer.
    $n_hidden
    $gamma
    $scale
    $random_state

    Attributes
    ----------
    n_hidden_ : int
        The number of nodes.
    gamma_ : float
        The width in use.
    components_ : ndarray or sparse array of shape (n_hidden_, n_features)
        Each node's ``c`` or ``w``, in scaled coordinates. Empty for "linear".
    """

    _rules = {"hidden": STANDALONE_KIND}

    def __init__(
        self,
        *,
        hidden: str = "rbf",
        n_hidden: int = 500,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        random_state: Seed = None,
    ) -> None:
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.random_state = random_state

    @atomic_fit
    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Draw the nodes. If `y` holds class labels, some centres come from every class."""
        X = check_table(self, X, reset=True)
        data = TrainingSet.unlabelled(X, check_weights(sample_weight, X.shape[0]))
        if _are_classes(y):
            data = label_rows(X, y, sample_weight, min_classes=1)
        return self._draw(data, draw_seed(self.random_state))

    def transform(self, X: Data) -> Array:
        """Return the nodes' values, in float64."""
        check_is_fitted(self)
        return self._nodes_.map(check_table(self, X, reset=False))

    def _most_nodes(self, n_rows: int, n_columns: int) -> int:
        if hasattr(self, "_nodes_"):
            return len(self._nodes_)
        return KINDS[self.hidden].n_nodes(self.n_hidden, n_rows, n_columns)

    def _draw(self, data: TrainingSet, seed: int) -> Self:
        n_rows, self.n_features_in_ = data.X.shape
        kind, count = KINDS[self.hidden], self._most_nodes(n_rows, self.n_features_in_)
        if not isinstance(kind, Linear):
            cells = count * (count if kind.kernel else self.n_features_in_)
            _core.require_memory(32.0 * cells, f"A layer of {count} nodes", "Lower n_hidden.")

        data = data.sample(seed, at_least=2 * self.n_hidden)
        scaling = fit_scaling(self.scale, data.X, data.weights)
        nodes = kind.draw(
            CentrePool(data), NodeSpec(count, scaling, self.gamma, seed, unit_cube=self.scale == "minmax")
        )
        self._nodes_ = independent(nodes) if kind.kernel else nodes
        return self

    @property
    def n_hidden_(self) -> int:
        return len(self._nodes_)

    _n_features_out = n_hidden_

    @property
    def gamma_(self) -> float:
        return self._nodes_.gamma

    @property
    def components_(self) -> Table:
        return self._nodes_.vectors

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _are_classes(y: Data) -> bool:
    """Tell labels from the target of a regression, which a pipeline passes too."""
    if y is None:
        return False
    values = np.asarray(y)
    if values.dtype == object and values.ndim == 1:
        return isinstance(values[0], str)
    if values.ndim != 1 or values.dtype.kind not in "iuf":
        return values.ndim == 1
    is_few = len(np.unique(values)) < min(MANY_CLASSES, len(values) / 2)  # counts and prices are whole too
    return bool(is_few and np.all(values == values.round()))


def layer_for(estimator: Any, n_columns: int) -> HiddenLayer:
    """Return an ELM's frozen layer, or an unfitted one with its parameters."""
    if isinstance(estimator.hidden, str):
        return HiddenLayer(**{name: getattr(estimator, name) for name in HiddenLayer().get_params()})
    layer = estimator.hidden.estimator
    if not isinstance(layer, HiddenLayer) or not hasattr(layer, "_nodes_"):
        raise ValueError(f"A FrozenEstimator given as hidden must hold a fitted HiddenLayer; got {layer!r}.")
    if layer.n_features_in_ != n_columns:
        raise ValueError(
            f"The frozen hidden layer was fitted on {layer.n_features_in_} columns, but X has {n_columns}."
        )
    names = [
        list(model.feature_names_in_) for model in (layer, estimator) if hasattr(model, "feature_names_in_")
    ]
    if len(names) == 2 and names[0] != names[1]:
        raise ValueError("The frozen hidden layer was fitted on other column names, or in another order.")
    return layer


def fitted(layer: HiddenLayer, data: TrainingSet, seed: int) -> HiddenLayer:
    return layer if hasattr(layer, "_nodes_") else layer._draw(data, seed)
