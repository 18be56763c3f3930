"""The parameters and the fit that the self-tuning estimators share."""

from dataclasses import replace
from functools import cache, partial
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_consistent_length

from .._audit.audit import Audit
from .._audit.fingerprint import fingerprint
from .._common.base import atomic_fit, draw_seed
from .._common.blocks import LocalSource, RowSource
from .._common.parameters import (
    COLUMN,
    FROZEN_LAYER,
    NON_NEGATIVE,
    POSITIVE,
    SHARE,
    Rule,
    integer,
    list_of,
    one_of,
)
from .._common.runtime import reporting_runtime
from .._common.stages import stage, timed_stages
from .._common.targets import warn_if_misaligned
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Seed, Table
from .._fit.backtest import Backtest
from .._fit.efforts import EFFORTS, effort_for
from .._fit.fit import fit
from .._fit.model import FittedModel
from .._fit.plan import Settings, make_plan
from .._fit.predictor import Predictor
from .._fit.time_limit import Clock
from .._folds.rows import Reading, Rows, read_rows
from .._folds.splits import Splits
from .._folds.time_blocks import splits_for
from .._layers.hidden_layer import layer_for
from .._layers.kinds import ANY_KIND
from .._objectives.objective import Findings, Objective
from .._table.constraints import column_signs
from .._table.copies import hash_groups
from .._table.frames import check_input, position_of
from .._table.kinds.spelling import spell
from .results import Results

_AUTO = one_of("auto")
_SIGN = Rule("", lambda value: isinstance(value, Real) and value in (-1, 0, 1))
_SIGN_BY_COLUMN = Rule(
    "a dict from a column's name or position to one of those",
    lambda value: isinstance(value, dict) and all(map(_SIGN.accepts, value.values())),
)


class SelfTuning(Results):
    """Checks input and runs the fit. Subclasses read the targets."""

    _rules: ClassVar[dict[str, Rule]] = {
        "hidden": _AUTO | ANY_KIND | list_of(ANY_KIND, "a list of those") | FROZEN_LAYER,
        "n_hidden": _AUTO | integer(1),
        "gamma": _AUTO | POSITIVE,
        "ridge": _AUTO | POSITIVE,
        "relevance": one_of("auto", None) | list_of(NON_NEGATIVE, "a list of numbers of at least 0"),
        "robustness": _AUTO | SHARE,
        "effort": one_of("low", "medium", "high"),
        "time_limit": one_of(None) | POSITIVE,
        "time_column": one_of("auto", None) | COLUMN,
        "monotonic_cst": one_of(None)
        | list_of(_SIGN, "a list of -1, 0 or 1 for each column")
        | _SIGN_BY_COLUMN,
    }

    effort: str
    time_limit: float | None
    time_column: Any
    monotonic_cst: Any
    hidden: Any
    relevance: Any
    robustness: float | str
    categorical_features: Any
    random_state: Seed
    verbose: bool

    def _training_set(self, X: Table, y: Data, sample_weight: Data) -> TrainingSet:
        raise NotImplementedError

    def _objective(self, targets: TrainingSet, settings: Settings) -> Objective:
        """Record what the estimator must know of the targets, and return their objective."""
        raise NotImplementedError

    def _linked(self, objective: Any, rows: Rows, splits: Splits, settings: Settings, seed: int) -> Objective:
        """Return the objective under the link that suits the rows."""
        return objective

    def _given(self, y: Data) -> Array:
        """Return the targets as an audit holds them: values, or positions in `classes_`."""
        raise NotImplementedError

    def _corrected(self, y: Data, checked: Data, index: pd.Index) -> tuple[Array, pd.Series]:
        """Return the targets with their corrections, and what each checked row had, by position."""
        raise NotImplementedError

    def _as_targets(self, recorded: pd.Series, data: TrainingSet) -> Array:
        """Return what `TrainingSet.recorded` holds."""
        return np.asarray(recorded.reindex(range(len(data))), float)

    def _recorded_rows(self, X: Table, given: Array) -> TrainingSet:
        """Return some of the training rows, with their targets as the fit saw them."""
        raise NotImplementedError

    def _named(self, findings: Findings, given: Array) -> Findings:
        """Return the findings in terms of `classes_`, if there are classes."""
        return findings

    @atomic_fit
    def fit(
        self, X: Data, y: Data, sample_weight: Data = None, groups: Data = None, checked: Data = None
    ) -> Self:
        """Tune and fit the model, score it out of fold, and judge each target.

        Parameters
        ----------
        X : frame, array or sparse matrix of shape (n_samples, n_features)
            Numbers, categories, dates, text and missing values. `columns_` says how each column was read.
        y : array-like of shape (n_samples,)
            The targets, some of which may be wrong.
        sample_weight : array-like of shape (n_samples,), optional
            A weight of k counts as k copies of the row, all in one fold.
        groups : array-like of shape (n_samples,), optional
            The patient, customer or other subject of each row. A subject's rows share a fold, as in
            grouped cross-validation, so the model is tuned, calibrated and scored for new subjects.
        checked : array-like, Series, dict or DataFrame, optional
            The confirmed or corrected target of each row that someone looked at, and NaN or None elsewhere.
            A Series or a dict may have only those rows, and a frame is a review's sheet of answers. They are
            trusted, and teach the audit what is wrong with the others. Leave `y` as it was recorded.
        """
        clock = Clock(self.time_limit)
        warn_if_misaligned(X=X, y=y, sample_weight=sample_weight, groups=groups)
        table = check_input(self, X, reset=True)
        index, target, recorded = index_of(table.shape[0], X, y), getattr(y, "name", None), None
        if checked is not None:
            check_consistent_length(table, y)
            y, recorded = self._corrected(y, checked, index)
        data = self._training_set(table, y, sample_weight)
        if recorded is not None:
            data = replace(data, recorded=self._as_targets(recorded, data))
        if groups is not None:
            data = replace(data, groups=hash_groups(groups, len(data)))
        by_block = self._fit_source(LocalSource(data), clock, audits=True)
        findings = Findings(*map(np.concatenate, zip(*by_block, strict=True)))
        given = data.y.copy() if data.present.all() else self._given(y)
        self._cv_predictions_, quality, suggested, verdicts = self._named(findings, given)
        checksum = fingerprint(table, len(data))
        self._audit_ = Audit(index, given, suggested, quality, verdicts, checksum, len(data), spell(target))
        clock.warn_if_late()
        return self

    def _fit_source(self, source: RowSource, clock: Clock, audits: bool = False) -> list[Findings]:
        """Fit to rows from any source, once their columns are recorded. An audit counts toward the time."""
        with timed_stages(self.verbose):
            self._model_, findings = self._best_model(source, clock, audits)
        self._audit_, self._cv_predictions_, self._importances_ = None, None, []
        return findings

    def _best_model(
        self, source: RowSource, clock: Clock, audits: bool
    ) -> tuple[FittedModel, list[Findings]]:
        settings, seed = self._settings(), draw_seed(self.random_state)
        objective = self._objective(source.targets, settings)
        rows = read_rows(source, self._reading(settings), seed)

        backtest = Backtest.of(rows)
        is_named = bool(rows.time_axis and rows.time_axis.is_named)

        def fitted(rows: Rows, effort: str, scored_only: bool = False) -> FittedModel:
            fixed = replace(settings, effort=effort)
            splits = splits_for(rows, effort_for(effort, rows.n_rows, objective.has_classes).n_folds)
            with reporting_runtime(type(self).__name__, self.verbose) as core:
                linked = self._linked(objective, rows, splits, fixed, seed)
                plan = self._plan(rows, linked, fixed, seed)
                return fit(rows, splits, linked, replace(plan, spread=None) if scored_only else plan, core)

        @cache
        @stage("back-test")
        def earlier(effort: str) -> Predictor:
            assert backtest is not None
            return backtest.predictor(partial(fitted, effort=effort, scored_only=True))

        def fit_with(effort: str) -> tuple[FittedModel, list[Findings]]:
            used = rows if EFFORTS[effort].reads_all_rows else rows.only_the_sample()
            model = fitted(used, effort)
            if backtest:
                quicker = EFFORTS[effort].of_backtest if is_named else "minimal"
                model = backtest.informed(model, earlier(quicker), used)
            assert model.auditor is not None
            with stage("audit"):
                return model, rows.blocks.map(model.auditor) if audits else []

        return clock.best_model(self.effort, fit_with)

    _plan = staticmethod(make_plan)

    def _settings(self) -> Settings:
        given = {name: getattr(self, name) for name in SelfTuning._rules}
        fixed = {name: None if isinstance(v, str) and v == "auto" else v for name, v in given.items()}
        hidden, relevance, n_columns = fixed["hidden"], fixed["relevance"], self.n_features_in_
        frozen = layer_for(self, n_columns)._nodes_ if hasattr(hidden, "estimator") else None
        if self.relevance is None:
            relevance = np.ones(n_columns)
        if relevance is not None and (len(relevance) != n_columns or not np.any(relevance)):
            raise ValueError(f"relevance needs {n_columns} values, one per column, not all 0.")
        return Settings(
            kinds=None if frozen or hidden is None else np.atleast_1d(hidden).tolist(),
            frozen=frozen,
            relevance=None if relevance is None else tuple(map(float, relevance)),
            n_hidden=fixed["n_hidden"],
            gamma=fixed["gamma"],
            ridge=fixed["ridge"],
            robustness=fixed["robustness"],
            signs=column_signs(self.monotonic_cst, self._names().tolist()),
        )

    def _reading(self, settings: Settings) -> Reading:
        names, guesses = (
            self._names().tolist(),
            isinstance(self.time_column, str) and self.time_column == "auto",
        )
        is_named = self.time_column is not None and not guesses
        time = position_of(self.time_column, names, "time_column") if is_named else None
        return Reading(
            names, self.categorical_features, settings.frozen is not None, time, guesses, settings.signs
        )


def index_of(n_rows: int, *given: Data) -> pd.Index:
    indexes = (part.index for part in given if isinstance(part, pd.DataFrame | pd.Series))
    return next(indexes, pd.RangeIndex(n_rows))
