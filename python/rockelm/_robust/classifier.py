"""The classifier that tunes itself."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from .._common.base import ScoringClassifier, with_absent_classes
from .._common.docstrings import with_shared_entries
from .._common.parameters import number, one_of
from .._common.targets import check_labels, label_rows
from .._common.training_set import TrainingSet
from .._common.types import Array, ClassWeight, Data, Seed, Table
from .._fit.plan import Settings
from .._objectives.classes import LogLoss
from .._objectives.objective import Findings
from .checked import checked_targets, in_type_of
from .estimator import SelfTuning
from .results import kept_part


@with_shared_entries
class RobustELMClassifier(ScoringClassifier, SelfTuning):
    """A classifier for messy tables that tunes itself, calibrates itself and finds wrong labels.

    It blends gradient-boosted trees, which minimise the log loss, with kernel ridge on random hidden layers
    ``h`` (extreme learning machines), which minimises::

        sum w |z - coef h - intercept|^2 + ridge |coef|^2

    where ``z`` is the class's indicator. Out-of-fold estimates blend the learners, calibrate the
    probabilities and judge every label. Where they show wrong labels, the kernels are fitted again with ``w``
    lowered by ``robustness * (1 - label_quality_)``.

    Parameters
    ----------
    $effort_parameters
    $learner_parameters
    robustness : float in [0, 1] or "auto", default="auto"
        How much weight a doubtful row loses. "auto" rises with the rate of symmetric label noise, and
        refits only on up to 5,000 rows. A number above 0 also undoes the bias from asymmetric label noise.
    $categorical_features
    $class_weight
    threshold : float in (0, 1), "f1" or "balanced_accuracy", default=0.5
        With two classes, `predict` gives the second where its probability is above this. A metric's name
        chooses the best out of fold; "f1" is that of the rarer class.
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
        effort: str = "medium",
        time_limit: float | None = None,
        time_column: str | int | None = "auto",
        monotonic_cst: Any = None,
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
        self.effort = effort
        self.time_limit = time_limit
        self.time_column = time_column
        self.monotonic_cst = monotonic_cst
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

    def _objective(self, targets: TrainingSet, settings: Settings) -> LogLoss:
        if self.threshold != 0.5 and len(targets.classes) != 2:
            raise ValueError(
                f"threshold needs two classes, and y has {len(targets.classes)}. Use class_weight."
            )
        if settings.signs and targets.n_classes != 2:
            raise ValueError(f"monotonic_cst needs two classes, and y has {targets.n_classes}.")
        self.classes_, self._present_ = targets.classes, targets.present
        names, factors = targets.classes[targets.present], np.asarray(targets.class_factors)
        return LogLoss(names, factors, settings.robustness, self.threshold)

    def _given(self, y: Data) -> Array:
        labels = check_labels(y)
        given = pd.Index(self.classes_).get_indexer(pd.Index(labels))
        if (given < 0).any():
            raise ValueError(
                f"y has the label {labels[given.argmin()]!r}, which the model was not fitted on."
            )
        return np.asarray(given)

    def _corrected(self, y: Data, checked: Data, index: pd.Index) -> tuple[Array, pd.Series]:
        labels = check_labels(y)
        found = checked_targets(checked, index, labels, pd.unique(labels).tolist())
        rows = np.flatnonzero(~pd.isna(found))
        answers = in_type_of(labels, found[rows])
        if new := set(answers.tolist()) - set(pd.unique(labels).tolist()):
            warnings.warn(
                f"checked has the label {min(new)!r}, which y lacks. It becomes a class.", stacklevel=2
            )
        corrected = labels.astype(np.result_type(labels, answers))
        corrected[rows] = answers
        return corrected, pd.Series(labels[rows], rows)

    def _as_targets(self, recorded: pd.Series, data: TrainingSet) -> Array:
        labels = pd.Index(data.classes[data.present]).get_indexer(pd.Index(recorded))
        return super()._as_targets(pd.Series(np.where(labels < 0, np.inf, labels), recorded.index), data)

    def _recorded_rows(self, X: Table, given: Array) -> TrainingSet:
        weights = np.ones(len(given))
        return TrainingSet(X, given, weights, self.classes_, self._present_).with_rows(X, given, weights)

    def _named(self, findings: Findings, given: Array) -> Findings:
        """The model knows nothing of a class that had no weight."""
        probabilities, known = np.zeros((len(given), len(self.classes_))), self._present_[given]
        probabilities[:, self._present_] = findings.predictions
        suggested = np.where(known, np.flatnonzero(self._present_)[findings.suggested], given)
        return Findings(
            probabilities, np.where(known, findings.quality, 1), suggested, findings.verdicts * known
        )

    def _shifted(self, log_probabilities: Array) -> Array:
        """Return scores whose largest is the prediction."""
        threshold = self._model_.assessment.threshold
        return log_probabilities if threshold == 0.5 else log_probabilities - [0, logit(threshold)]

    def _log_probabilities(self, X: Data) -> Array:
        table = self._validated(X, keeps_records=True)
        return with_absent_classes(self._model_.predict(table), self._present_)

    def _class_scores(self, X: Data) -> Array:
        return self._shifted(self._log_probabilities(X))

    def predict_proba(self, X: Data) -> Array:
        """Return the probability of each recorded label."""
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
            A column for each of X's, then ``baseline``, the mean probability over the background rows.
            Each row adds up to its probability.
        """
        return self._explain(X, label)

    def _outputs(self, table: Table, label: Any) -> Array:
        if label is None:
            return np.asarray(self._shifted(self._model_.predictor(table)).argmax(axis=1))
        return np.full(table.shape[0], self._class_number(label))

    def _class_number(self, label: Any) -> int:
        """Return its place among the classes that had weight."""
        known: list[Any] = self.classes_[self._present_].tolist()
        if label not in known:
            raise ValueError(f"label must be one of the classes, {known[:20]}; got {label!r}.")
        return known.index(label)

    @property
    def noise_matrix_(self) -> Array:
        matrix = np.eye(len(self.classes_))
        estimate = kept_part(self._fitted.assessment.noise_matrix, "noise matrix")
        matrix[np.ix_(self._present_, self._present_)] = estimate
        return matrix

    @property
    def threshold_(self) -> float:
        return self._fitted.assessment.threshold
