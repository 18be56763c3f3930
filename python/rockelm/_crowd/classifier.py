"""The classifier that learns from several annotators' votes."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from .._audit.audit import Audit, verdicts_of
from .._audit.fingerprint import fingerprint
from .._common.base import atomic_fit
from .._common.blocks import LocalSource
from .._common.docstrings import with_shared_entries
from .._common.targets import check_weights, warn_if_misaligned
from .._common.training_set import take_rows
from .._common.types import Array, ClassWeight, Data, Seed, Table
from .._fit.time_limit import Clock
from .._objectives.objective import Findings
from .._robust.checked import checked_targets
from .._robust.classifier import RobustELMClassifier
from .._robust.estimator import index_of
from .._table.copies import hash_groups
from .._table.frames import check_input
from .annotators import Annotators, calibrated_quality, fit_annotators
from .votes import Votes, is_long

_SHARPNESS = (2.0, 1.3)  # of each pass's priors. A fit to vote shares is flatter than the truth.
_SLIGHT = 0.05  # of a row's likeliest class. A less likely one is not worth a training row.
_LIKELY_BELOW, _POSSIBLE_BELOW = 0.5, 0.8


@with_shared_entries
class CrowdClassifier(RobustELMClassifier):
    """`RobustELMClassifier` for rows that several annotators voted on, each with their own mistakes.

    A row's true class ``k`` has a posterior in proportion to::

        p(k | columns) * product over its votes of p(label | k, annotator)

    The first factor is the classifier's, out of fold. The second is Dawid and Skene's model, fitted by EM.
    The classifier is fitted to the shares of the votes, and then again to that posterior.

    Parameters
    ----------
    $effort_parameters
    $categorical_features
    $class_weight
    threshold : float in (0, 1), "f1" or "balanced_accuracy", default=0.5
        As in `RobustELMClassifier`.
    $random_state
    $verbose

    Attributes
    ----------
    consensus_ : DataFrame
        Each training row's likeliest ``label``, the chance that it is right (``quality``), and its ``votes``.
    annotators_ : DataFrame
        Each annotator's estimated ``accuracy``, their ``votes``, and the class that each most often
        ``mistakes``, ``for`` which label.
    noise_matrix_ : ndarray of shape (n_classes, n_classes)
        An estimate of the share of each true class's votes, by row, that go to each label.
    noise_rate_ : float
        The estimated share of wrong labels in `consensus_`.

    Notes
    -----
    The other attributes are those of `RobustELMClassifier`. The scores are against the posterior, and
    `label_issues` lists the rows that most need another vote.
    """

    hidden = n_hidden = gamma = ridge = relevance = "auto"
    robustness = 0.0  # the posterior has weighed the labels already

    _n_votes_: Array | None
    _annotators_: dict[str, Array]
    _annotator_names_: pd.Index

    def __init__(
        self,
        *,
        effort: str = "medium",
        time_limit: float | None = None,
        time_column: str | int | None = "auto",
        monotonic_cst: Any = None,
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
        self.categorical_features = categorical_features
        self.class_weight = class_weight
        self.threshold = threshold
        self.random_state = random_state
        self.verbose = verbose

    @atomic_fit
    def fit(
        self, X: Data, votes: Data, sample_weight: Data = None, groups: Data = None, checked: Data = None
    ) -> Self:
        """Find each row's label and each annotator's accuracy, and fit the model.

        Parameters
        ----------
        X : table
            As for `RobustELMClassifier`.
        votes : DataFrame or array
            A column for each annotator, with NaN or None for no vote. Or a long frame of ``row``,
            ``annotator`` and ``label``. Rows go by the index of X, or else by position.
        sample_weight, groups : array-like of shape (n_samples,), optional
            As for `RobustELMClassifier`. They do not weigh the votes.
        checked : array-like, Series or DataFrame, optional
            The labels that are known for sure, as for `RobustELMClassifier`.
        """
        clock = Clock(self.time_limit)
        warn_if_misaligned(X=X, sample_weight=sample_weight, groups=groups)
        table = check_input(self, X, reset=True)
        has_all_rows = isinstance(votes, pd.DataFrame) and len(votes) == table.shape[0] and not is_long(votes)
        index = index_of(table.shape[0], X, votes if has_all_rows else None)
        cast, weights = Votes.read(votes, index), check_weights(sample_weight, len(index))
        hashes = None if groups is None else hash_groups(groups, len(index))
        allowed, n_votes = _allowed_classes(checked, index, cast.classes), cast.counts.sum(axis=1)
        is_checked: Array = allowed.sum(axis=1) == 1
        weights = weights * ((n_votes > 0) | is_checked)

        truth = np.where(is_checked[:, None], allowed, cast.counts / np.maximum(n_votes, 1)[:, None])
        for sharpness, limited in zip(_SHARPNESS, (clock.halved(), clock), strict=True):
            p = self._fit_soft_labels(table, cast.classes, truth, weights, hashes, limited)
            logs = np.log(np.maximum(p, 1e-6))
            priors = np.where(
                allowed, sharpness * logs - (sharpness - 1) * np.log(p.mean(axis=0) + 1e-6), -np.inf
            )
            annotators = fit_annotators(cast, priors, truth)
            truth = softmax(priors + annotators.evidence(cast), axis=1)

        self._keep(cast, annotators, truth, index, fingerprint(table, len(index)))
        self._cv_predictions_ = p
        clock.warn_if_late()
        return self

    def _fit_soft_labels(
        self, table: Table, classes: Array, shares: Array, weights: Array, groups: Array | None, clock: Clock
    ) -> Array:
        """Fit to a copy of each row for each of its classes. Return the out-of-fold probabilities."""
        is_kept = shares >= np.maximum(_SLIGHT * shares.max(axis=1, keepdims=True), 1e-300)
        is_kept[np.arange(len(shares)), shares.argmax(axis=1)] = True
        is_kept[shares.argmax(axis=0), np.arange(len(classes))] = True  # so that `classes_` has them all
        rows, labels = np.nonzero(is_kept)
        data = self._training_set(
            take_rows(table, rows), classes[labels], weights[rows] * shares[rows, labels]
        )
        data = replace(data, positions=rows, groups=None if groups is None else groups[rows])
        findings = Findings(
            *map(np.concatenate, zip(*self._fit_source(LocalSource(data), clock, True), strict=True))
        )
        return np.asarray(self._named(findings, labels).predictions[np.unique(rows, return_index=True)[1]])

    def _keep(
        self, cast: Votes, annotators: Annotators, truth: Array, index: pd.Index, checksum: int
    ) -> None:
        second, first = np.argsort(truth, axis=1, kind="stable")[:, -2:].T
        self._n_votes_ = cast.counts.sum(axis=1).astype(np.int64)
        quality = calibrated_quality(truth, self._n_votes_)
        verdicts = verdicts_of(quality, _LIKELY_BELOW, _POSSIBLE_BELOW)
        self._audit_ = Audit(
            index, first, np.where(verdicts, second, first), quality, verdicts, checksum, len(index)
        )
        described = annotators.describe(cast)
        self._annotator_names_ = described.index
        self._annotators_ = {name: described[name].to_numpy() for name in described}
        matrix = annotators.crowd[np.ix_(self._present_, self._present_)]
        found = replace(
            self._model_.assessment, noise_rate=1 - quality.mean(), can_judge=True, noise_matrix=matrix
        )
        self._model_ = replace(self._model_, assessment=found)

    def _summary(self) -> list[str]:
        audit = self._audit()
        return [
            f"{np.count_nonzero(audit.verdicts):,} of {len(audit.index):,} rows need another vote.",
            f"Each row's label is the consensus, of which about {self.noise_rate_:.0%} may be wrong.",
            "A mistake that most annotators share looks like the truth, and is not found.",
        ]

    def _without_rows(self) -> Self:
        bare = super()._without_rows()
        bare._n_votes_ = None
        return bare

    @property
    def consensus_(self) -> pd.DataFrame:
        audit = self._audit()
        columns = {"label": self.classes_[audit.given], "quality": audit.quality, "votes": self._n_votes_}
        return pd.DataFrame(columns, audit.index)

    @property
    def annotators_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return pd.DataFrame(self._annotators_, self._annotator_names_)


def _allowed_classes(checked: Data, index: pd.Index, classes: Array) -> Array:
    """Mark every class of an unchecked row, and only the checked one of the others."""
    allowed = np.ones((len(index), len(classes)), bool)
    if checked is not None:
        found = checked_targets(checked, index, None, classes.tolist())
        rows = np.flatnonzero(~pd.isna(found))
        allowed[rows] = found[rows, None] == classes.astype(object)
        if len(odd := found[~allowed.any(axis=1)]):
            raise ValueError(f"checked has the label {odd[0]!r}, for which nobody voted.")
    return allowed
