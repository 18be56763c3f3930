"""The classifier that tunes itself."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from .. import _core
from .._audit.audit import Audit
from .._audit.classes import LabelNoise, fit_label_noise
from .._common.base import ScoringClassifier, with_absent_classes
from .._common.docstrings import with_shared_entries
from .._common.parameters import number, one_of
from .._common.training_set import TrainingSet
from .._common.types import Array, ClassWeight, Data, Seed, Table
from .._common.validation import check_labels, label_rows
from .._tuning import constants
from .._tuning.calibration import Calibration
from .._tuning.classes import Classes
from .._tuning.recipes import is_small
from .._tuning.reweighting import refit_reweighted
from .estimator import SelfTuning
from .pipeline import Tuned
from .predictor import Predictor
from .scores import best_threshold, class_scores


@with_shared_entries
class RobustELMClassifier(ScoringClassifier, SelfTuning):
    """A classifier for messy tables that tunes itself, calibrates itself and finds wrong labels.

    It blends layers of kernel nodes and a grown layer of boosted trees. The trees minimise the log loss,
    and a layer of nodes ``h`` minimises::

        sum w |z - coef h - intercept|^2 + ridge |coef|^2

    where ``z`` is the class's indicator or, on a large table, a Newton step on the log loss. Held-out scores
    choose each ridge, blend the layers, calibrate the probabilities and judge every label. Where they show
    wrong labels, the nodes are fitted again with ``w`` lowered by ``robustness * (1 - label_quality_)``.

    Parameters
    ----------
    $self_tuning_parameters
    robustness : float in [0, 1] or "auto", default="auto"
        How much weight a doubtful row loses. "auto" rises with `noise_rate_`, and spares a table of more than
        5,000 rows the refit. Unless it is 0, the lean that one-sided errors give is undone too.
    $categorical_features
    $class_weight
    threshold : float in (0, 1), "f1" or "balanced_accuracy", default=0.5
        With two classes, `predict` gives the second where its probability is above this. A metric's name
        chooses the best on held-out rows; "f1" is that of the rarer class.
    $random_state
    $verbose

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    threshold_ : float
        The threshold in use.
    noise_matrix_ : ndarray of shape (n_classes, n_classes)
        An estimate of the share of each true class, by row, that is recorded as each label.
    cv_predictions_ : ndarray of shape (n_samples, n_classes)
        Each training row's probabilities, from fits without the row, its copies or its group.
    $self_tuning_attributes
    """

    _rules = SelfTuning._rules | {"threshold": number(0, 1) | one_of("f1", "balanced_accuracy")}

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
        threshold: float | str = 0.5,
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
        self.threshold = threshold
        self.random_state = random_state
        self.verbose = verbose

    def _training_set(self, X: Table, y: Data, sample_weight: Data) -> TrainingSet:
        return label_rows(X, y, sample_weight, self.class_weight)

    def _task(self, data: TrainingSet) -> Classes:
        if self.threshold != 0.5 and (len(data.classes) != 2):
            raise ValueError(f"threshold needs two classes, and y has {len(data.classes)}. Use class_weight.")
        self.classes_, self._present_ = data.classes, data.present
        return Classes(data.n_classes, np.asarray(data.class_factors))

    def _finish(self, tuned: Tuned[Classes], data: TrainingSet | None, y: Data, core: _core.Runtime) -> None:
        task, sample = tuned.task, tuned.sample
        labels, weights = sample.y, task.plain_weights(sample.y, sample.weights)
        noise = fit_label_noise(
            _plain_probabilities(tuned, tuned.estimates), labels, weights / weights.mean()
        )
        self.noise_rate_, self._can_judge_ = noise.rate, noise.can_judge
        self._noise_matrix_ = np.eye(len(self.classes_))
        self._noise_matrix_[np.ix_(self._present_, self._present_)] = noise.matrix
        self._predictor_ = self._resisting(noise, tuned, core)

        estimates = tuned.estimates if data is None else tuned.held_out(data)
        probabilities = np.exp(self._predictor_.link(estimates))
        if data is not None:
            labels, weights = data.labels, task.plain_weights(data.labels, data.weights)
            self._cv_predictions_ = data.for_all_classes(probabilities.T, 0).T
            self._audit_ = self._judge(noise.judge(_plain_probabilities(tuned, estimates), labels), data, y)
        patterns = tuned.prepared.patterns if data is None else tuned.patterns(data)
        self._score(probabilities, labels, weights, patterns)

    def _resisting(self, noise: LabelNoise, tuned: Tuned[Classes], core: _core.Runtime) -> Predictor:
        """Return the predictor with one-sided errors undone, and doubtful rows counting for less."""
        is_auto, evident = isinstance(self.robustness, str), constants.ROBUSTNESS_PER_NOISE * noise.rate
        self.robustness_ = min(1.0, evident) if is_auto else float(self.robustness)
        predictor = tuned.predictor
        if self.robustness == 0:
            return predictor
        assert isinstance(predictor.link, Calibration)
        layers, link = predictor.layers, replace(predictor.link, bias=predictor.link.bias + noise.offsets)
        pays = is_small(tuned.sample) or not is_auto  # beside the trees of a large table it gains nothing
        if pays and self.robustness_ >= constants.NEGLIGIBLE_ROBUSTNESS:
            trust = partial(_trust, noise, tuned.task, predictor.link, self.robustness_)
            single = tuned.settings.single_precision
            layers = refit_reweighted(tuned.candidates, tuned.prepared, tuned.task, trust, single, core)
        return replace(predictor, layers=layers, link=link)

    def _score(self, probabilities: Array, labels: Array, weights: Array, patterns: Array | None) -> None:
        is_metric = isinstance(self.threshold, str)
        self.threshold_ = (
            best_threshold(str(self.threshold), probabilities, labels, weights)
            if is_metric
            else self.threshold
        )
        predicted = self._shifted(np.log(probabilities + 1e-300)).argmax(axis=1)
        names = self.classes_[self._present_]
        self._scores_ = class_scores(probabilities, predicted, labels, weights, names, patterns)

    def _judge(self, findings: tuple[Array, Array, Array], data: TrainingSet, y: Data) -> Audit:
        quality, suggested, verdicts = findings
        positions = np.flatnonzero(data.present)
        given, suggested = positions[data.labels], positions[suggested]
        if not data.present.all():  # the model knows nothing of a class that had no weight
            recorded = np.searchsorted(data.classes, check_labels(y))
            known = recorded == given
            given, suggested = recorded, np.where(known, suggested, recorded)
            quality, verdicts = np.where(known, quality, 1), verdicts * known
        return Audit(pd.RangeIndex(len(data)), given, suggested, quality, verdicts)

    def _shifted(self, log_probabilities: Array) -> Array:
        """Return scores whose largest is the prediction."""
        return (
            log_probabilities if self.threshold_ == 0.5 else log_probabilities - [0, logit(self.threshold_)]
        )

    def _log_probabilities(self, X: Data) -> Array:
        table = self._checked(X)
        return with_absent_classes(self._predictor_(table), self._present_)

    def _class_scores(self, X: Data) -> Array:
        return self._shifted(self._log_probabilities(X))

    def predict_proba(self, X: Data) -> Array:
        """Return each class's probability, calibrated to the training labels less any one-sided lean."""
        return np.asarray(np.exp(self._log_probabilities(X)))

    def explain(self, X: Data, label: Any = None) -> pd.DataFrame:
        """Return what each column adds to each row's probability, as Shapley values.

        Parameters
        ----------
        X : table
            The rows to explain.
        label : one of `classes_`, optional
            Whose probability to explain. By default, that of each row's predicted class.

        Returns
        -------
        DataFrame
            A column for each of X's, then ``baseline``, the mean probability over some training rows.
            Each row adds up to its probability.
        """
        table = self._checked(X)
        known = self.classes_[self._present_].tolist()
        if label is None:
            return self._explain(X, table, self._shifted(self._predictor_(table)).argmax(axis=1))
        if label not in known:
            raise ValueError(f"label must be one of the classes, {known[:20]}; got {label!r}.")
        return self._explain(X, table, np.full(table.shape[0], known.index(label)))

    @property
    def noise_matrix_(self) -> Array:
        return np.asarray(self._part("_noise_matrix_", "noise matrix"))


def _plain_probabilities(tuned: Tuned[Classes], estimates: Array) -> Array:
    """Return the probabilities of the labels as they were recorded."""
    return tuned.task.untilted(np.exp(tuned.predictor.link(estimates)))


def _trust(
    noise: LabelNoise, task: Classes, link: Calibration, robustness: float, y: Array, estimates: Array
) -> Array:
    quality = noise.judge(task.untilted(np.exp(link(estimates))), y)[0]
    return 1 - robustness * (1 - quality)
