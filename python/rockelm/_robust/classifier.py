"""The classifier that tunes itself."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._audit.findings import Audit
from .._common.base import ScoringClassifier, atomic_fit, draw_seed, with_absent_classes
from .._common.docstrings import with_shared_entries
from .._common.parameters import (
    FROZEN_LAYER,
    LAYER_KIND,
    NON_NEGATIVE,
    POSITIVE,
    SHARE,
    integer,
    list_of,
    one_of,
)
from .._common.runtime import reporting_runtime
from .._common.training_set import TrainingSet, take_rows
from .._common.types import Array, ClassWeight, Data, Seed
from .._common.validation import check_labels, label_rows
from .._layers.hidden_layer import layer_for
from .._layers.kinds import DENSE_ONLY
from .._table.columns import check_input, column_roles
from .._table.encoding import fit_encoder
from .._tuning.calibration import Calibration, NoiseModel
from .._tuning.judges import Judges
from .._tuning.relevance import importances
from .._tuning.search import Candidate, Search, Settings, blend
from .._twin.sources import RowSource
from .all_rows import AllRows, row_blocks
from .planes import final_readouts, total

_AUTO = one_of("auto")
_KIND = LAYER_KIND | one_of(*sorted(DENSE_ONLY))


@with_shared_entries
class RobustELMClassifier(ScoringClassifier):
    """A classifier for messy tables that tunes itself, calibrates itself and finds wrong labels.

    It fits several hidden layers by least squares, whose leave-one-out scores are exact and cheap. Those
    scores choose each ridge, blend the layers, calibrate the probabilities and judge every label. Where
    they show wrong labels, the doubtful rows lose weight and each layer's planes minimise the objective of
    `SFRSTELM`, with ``r = robustness / 2`` and ``cap = 1 / robustness``::

        1/2 sum_A min(f^2, cap) + 1/2 sum_B u^2 / (r u^2 + 1) + ridge/2 |coef|^2

    X may be an array, a sparse matrix, or a pandas or polars frame with text, categories and gaps. Dates
    and identifier-like text are ignored, with a warning.

    Parameters
    ----------
    hidden : "auto", str, list of str or FrozenEstimator, default="auto"
        The kinds of layer to try: those of `HiddenLayer`, "ranks" (Laplace nodes on each column's ranks),
        "whitened" (RBF nodes on decorrelated columns) or "additive" (steps on single columns). A frozen
        `HiddenLayer` is the only layer, and needs numeric X.
    n_hidden : int or "auto", default="auto"
        The nodes in each layer. "auto" adds more to layers that use most of theirs.
    gamma : float or "auto", default="auto"
        The inverse width of every kernel layer.
    ridge : float or "auto", default="auto"
        The ridge of every layer's least-squares fit.
    relevance : "auto", None or list of one per column, default="auto"
        Factors on the scaled columns, in kernel layers. "auto" learns them, and None treats all alike.
    robustness : float in [0, 1] or "auto", default="auto"
        0 is least squares. "auto" rises with `noise_rate_`.
    categorical_features : list of names, positions or booleans, default=None
        Columns to treat as categories, beyond those of text or categorical type.
    $class_weight
    $random_state
    $verbose

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    label_quality_ : ndarray of shape (n_samples,)
        For each training row, the probability that its label is right.
    noise_rate_ : float
        The estimated share of wrong labels. Errors that look like overlap between classes are not counted.
    feature_importances_ : ndarray of shape (n_features,)
        How much each column moves the scores. They sum to 1.
    layers_ : DataFrame
        One row per kept layer: its ``hidden``, ``n_hidden``, ``gamma``, ``ridge``, the power of
        ``relevance`` on its columns, its leave-one-out ``error`` and its ``weight`` in the blend.
    robustness_ : float
        The robustness in use.
    """

    _rules = {
        "hidden": _AUTO | _KIND | list_of(_KIND, "a list of those") | FROZEN_LAYER,
        "n_hidden": _AUTO | integer(1),
        "gamma": _AUTO | POSITIVE,
        "ridge": _AUTO | POSITIVE,
        "relevance": one_of("auto", None) | list_of(NON_NEGATIVE, "a list of numbers of at least 0"),
        "robustness": _AUTO | SHARE,
    }

    def __init__(
        self,
        *,
        hidden: Any = "auto",
        n_hidden: int | str = "auto",
        gamma: float | str = "auto",
        ridge: float | str = "auto",
        relevance: Any = "auto",
        robustness: float | str = "auto",
        categorical_features: Any = None,
        class_weight: ClassWeight = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.ridge = ridge
        self.relevance = relevance
        self.robustness = robustness
        self.categorical_features = categorical_features
        self.class_weight = class_weight
        self.random_state = random_state
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Tune, fit and calibrate the model, and judge each label."""
        table = check_input(self, X, reset=True)
        data, seed = label_rows(table, y, sample_weight, self.class_weight), draw_seed(self.random_state)
        self.classes_ = data.classes
        sample = data.sample(seed).without_zero_weights()
        judges = self._encode(sample)
        all_rows = None if len(sample) == len(data) else AllRows(data, self._encoder_)
        larger = all_rows.source if all_rows and len(sample) < np.count_nonzero(data.weights) else None
        layers, noise = self._fit(judges, larger, seed)

        given = np.searchsorted(self.classes_, check_labels(y))
        scores = all_rows.left_out_scores(layers) if all_rows else blend(layers)
        posterior = data.spread(noise.posterior(scores, data.labels).T, 0).T
        index = next(
            (part.index for part in (X, y) if isinstance(part, pd.DataFrame | pd.Series)),
            pd.RangeIndex(len(data)),
        )
        self._audit_: Audit | None = Audit(
            index, given, posterior.argmax(axis=1), posterior[np.arange(len(data)), given]
        )
        return self

    def _encode(self, sample: TrainingSet) -> Judges:
        roles, frozen = column_roles(sample.X, self.categorical_features), hasattr(self.hidden, "estimator")
        if frozen and set(roles) != {"number"}:
            raise ValueError("A frozen hidden layer needs every column of X to be numeric.")
        self._encoder_ = fit_encoder(sample, roles, None if frozen else "robust")
        return Judges.of(replace(sample, X=self._encoder_(sample.X)))

    def _settings(self) -> Settings:
        fixed = {
            name: None if isinstance(v, str) and v == "auto" else v
            for name, v in self.get_params(False).items()
        }
        hidden, relevance = fixed["hidden"], fixed["relevance"]
        frozen = layer_for(self, self.n_features_in_)._nodes_ if hasattr(hidden, "estimator") else None
        if self.relevance is None:
            relevance = np.ones(self.n_features_in_)
        if relevance is not None:
            if len(relevance) != self.n_features_in_ or not np.any(relevance):
                raise ValueError(f"relevance needs {self.n_features_in_} values, one per column, not all 0.")
            relevance = np.asarray(relevance, dtype=float)[self._encoder_.origins]
        kinds = None if frozen or hidden is None else np.atleast_1d(hidden).tolist()
        return Settings(kinds, frozen, fixed["n_hidden"], fixed["gamma"], fixed["ridge"], relevance)

    def _fit(self, judges: Judges, larger: RowSource | None, seed: int) -> tuple[list[Candidate], NoiseModel]:
        """Make every choice on `judges`. Fit the planes to them, or to the `larger` set they sample."""
        labels = judges.data.labels
        with reporting_runtime("RobustELMClassifier", self.verbose) as core:
            search = Search(judges, self._settings(), seed, core)
            layers = search.refit(search.run(), larger)
            scores = blend(layers)
            noise = NoiseModel.fit(scores, labels, judges.plain_counts)
            quality = noise.posterior(scores, labels)[np.arange(len(labels)), labels]
            self.noise_rate_ = float(1 - np.average(quality, weights=judges.plain_counts))
            self.robustness_ = (
                min(1.0, 5 * self.noise_rate_) if isinstance(self.robustness, str) else self.robustness
            )
            self._readouts_ = final_readouts(layers, judges, larger, quality, self.robustness_, core)
        self._calibration_, self._present_ = (
            Calibration.fit(scores, labels, judges.counts),
            judges.data.present,
        )
        self._layers_ = [layer.describe() for layer in layers]
        self.feature_importances_ = importances(search.gradients, self._encoder_.origins, self.n_features_in_)
        self._audit_ = None
        return layers, noise

    def _class_scores(self, X: Data) -> Array:
        X = check_input(self, X, reset=False)
        blocks = row_blocks(X.shape[0], self._encoder_)
        scores = np.vstack([total(self._readouts_, self._encoder_(take_rows(X, block))) for block in blocks])
        return with_absent_classes(self._calibration_.log_probabilities(scores), self._present_)

    def predict_proba(self, X: Data) -> Array:
        """Return each class's probability, calibrated to labels as noisy as the training labels."""
        check_is_fitted(self)
        return np.asarray(np.exp(self._class_scores(X)))

    def label_issues(self) -> pd.DataFrame:
        """Return the training rows whose label is probably wrong, worst first.

        The frame has the caller's index, and the columns ``given``, ``suggested`` and ``quality``.
        """
        return self._audit().issues(self.classes_)

    @property
    def label_quality_(self) -> Array:
        return self._audit().quality

    @property
    def layers_(self) -> pd.DataFrame:
        return pd.DataFrame(self._layers_)

    def _audit(self) -> Audit:
        check_is_fitted(self)
        if self._audit_ is None:
            raise AttributeError(
                "This model has no per-row audit. A Dask fit keeps none, since its rows stay on the workers, "
                "and save keeps it only with audit=True. Call fit on the rows to be audited."
            )
        return self._audit_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
