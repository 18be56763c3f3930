"""What the two self-tuning estimators share."""

from copy import copy
from dataclasses import replace
from functools import cache, partial
from numbers import Real
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from .._audit.audit import Audit
from .._audit.fingerprint import fingerprint
from .._audit.summary import summarise
from .._common.base import atomic_fit, draw_seed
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
from .._common.rows import LocalSource, RowSource
from .._common.runtime import reporting_runtime
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Seed, Table
from .._common.validation import column_names, warn_if_misaligned
from .._fit.backtest import Backtest
from .._fit.efforts import EFFORTS
from .._fit.fit import fit
from .._fit.forecast import Forecast
from .._fit.model import FittedModel
from .._fit.monitor import spread_rows
from .._fit.plan import Settings, make_plan
from .._fit.predictor import Predictor
from .._fit.time_limit import Clock
from .._folds.rows import Reading, Rows, read_rows
from .._folds.splits import Splits
from .._folds.time_blocks import splits_for
from .._layers.hidden_layer import layer_for
from .._layers.kinds import ANY_KIND
from .._objectives.objective import Findings, Objective
from .._objectives.scores import Scores
from .._table.constraints import column_signs
from .._table.copies import hash_groups
from .._table.drift import SHARES
from .._table.frames import check_input, position_of
from .._table.kinds.spelling import spell
from .._table.reader import as_frame
from .generated import generated_features
from .importance import importances
from .overview import Overview
from .shapley import shapley_values
from .words import word_effects

Part = TypeVar("Part")

_DRIFT_ROWS = 20_000  # which give any share to within a hundredth
_AUTO = one_of("auto")
_SIGN = Rule("", lambda value: isinstance(value, Real) and value in (-1, 0, 1))
_SIGN_BY_COLUMN = Rule(
    "a dict from a column's name or position to one of those",
    lambda value: isinstance(value, dict) and all(map(_SIGN.accepts, value.values())),
)
_NO_ROWS = (
    "A Dask fit keeps none, since its rows stay on the workers, and save keeps them only with audit=True. "
    "Call rockelm.dask.label_issues, or fit on the rows in question."
)


class SelfTuning(BaseEstimator):
    """Checks input, and names the parts of a FittedModel. Subclasses read the targets."""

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
    _model_: FittedModel
    _audit_: Audit | None
    _cv_predictions_: Array | None
    _importances_: list[Array]  # empty until they are first asked for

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
            A weight of k counts as k copies of the row, which leave a fit together.
        groups : array-like of shape (n_samples,), optional
            The patient, customer or other subject of each row. A subject's rows leave together in every
            choice, fold and score, so the model is tuned and calibrated for new subjects.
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
        settings, seed = self._settings(), draw_seed(self.random_state)
        objective = self._objective(source.targets, settings)
        rows = read_rows(source, self._reading(settings), seed)

        backtest = Backtest.of(rows)
        is_named = bool(rows.time_axis and rows.time_axis.is_named)

        def fitted(rows: Rows, effort: str, scored_only: bool = False) -> FittedModel:
            fixed = replace(settings, effort=effort)
            splits = splits_for(rows, EFFORTS[effort].n_folds)
            with reporting_runtime(type(self).__name__, self.verbose) as core:
                linked = self._linked(objective, rows, splits, fixed, seed)
                plan = self._plan(rows, linked, fixed, seed)
                return fit(rows, splits, linked, replace(plan, spread=None) if scored_only else plan, core)

        @cache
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
            return model, rows.blocks.map(model.auditor) if audits else []

        self._model_, findings = clock.best_model(self.effort, fit_with)
        self._audit_, self._cv_predictions_, self._importances_ = None, None, []
        return findings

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

    def _without_rows(self) -> Self:
        """Return a copy that has no value for any one training row."""
        bare = copy(self)
        bare._audit_ = bare._cv_predictions_ = None
        if forecast := self._model_.forecast:
            bare._model_ = replace(self._model_, forecast=replace(forecast, rows=None))
        return bare

    def _checked(self, X: Data, keeps_records: bool = False) -> Table:
        if "_model_" not in vars(self):  # scikit-learn's check takes a tenth of a record's time
            check_is_fitted(self)
        return check_input(self, X, reset=False, keeps_records=keeps_records)

    def drift(self, X: Data) -> pd.DataFrame:
        """Return how far each column of X has moved from training.

        Returns
        -------
        DataFrame
            A row for each column, with the shares of its cells that are ``missing``, ``unseen`` and
            ``out_of_range``. ``shift`` is the largest change in the share of a level, or of the values below
            any number. ``changed`` says that one of these differs from training's by 0.1 more than chance
            allows. A date that moves on has not changed.
        """
        table, monitor = spread_rows(self._checked(X), _DRIFT_ROWS), self._model_.monitor
        if monitor is None:
            raise ValueError("drift needs a model that this release or a later one fitted, on dense input.")
        found = monitor.drift(table, monitor.predictor.preprocessor(table).cells)
        return pd.DataFrame(found.shares, pd.Index(self._names(), name="column"), SHARES).assign(
            changed=found.changed
        )

    def label_issues(self, top: int | None = None) -> pd.DataFrame:
        """Return the training rows whose target is worth checking, worst first.

        A surprising outcome looks just like a wrong one, so this is a list to review. It is empty where
        the columns predict too little to judge.

        Parameters
        ----------
        top : int, optional
            The most rows to return.

        Returns
        -------
        DataFrame
            The caller's index, and the columns ``given``, ``suggested``, ``quality`` and ``verdict``, which
            is "likely" or "possible".
        """
        return self._audit().issues(getattr(self, "classes_", None), top)

    def _audit(self) -> Audit:
        check_is_fitted(self)
        if self._audit_ is None:
            raise AttributeError(f"This model has no per-row values for an audit. {_NO_ROWS}")
        return self._audit_

    def _summary(self) -> list[str]:
        found, is_numeric = self._model_.assessment, not hasattr(self, "classes_")
        return summarise(
            self._audit().verdicts, found.noise_rate, can_judge=found.can_judge, numeric=is_numeric
        )

    @property
    def _fitted(self) -> FittedModel:
        check_is_fitted(self)
        return self._model_

    def _explain(self, X: Data, label: Any) -> pd.DataFrame:
        table = self._checked(X)
        outputs = self._outputs(table, label)
        predictor, names = self._model_.predictor, self._names()
        background = kept_part(self._model_.background, "background rows to explain against")
        values, baseline = shapley_values(predictor, background, predictor.reader(table), outputs, len(names))
        labels = list(X.columns) if isinstance(X, pd.DataFrame) else list(names)
        index = X.index if isinstance(X, pd.DataFrame) else None
        last = "baseline"
        while last in labels:
            last += "_"
        columns = pd.Index([*labels, last], tupleize_cols=False)
        return pd.DataFrame(np.column_stack([values, baseline]), index, columns)

    def explain_words(self, X: Data, label: Any = None, top: int = 10) -> pd.DataFrame:
        """Return the words of each row's texts that move its prediction most.

        Parameters
        ----------
        X : table
            The rows to explain.
        label : one of `classes_`, optional
            Whose probability a classifier explains. By default, that of each row's predicted class.
        top : int, default=10
            The most words for each row.

        Returns
        -------
        DataFrame
            The row's index, the ``column``, the ``word`` and its ``effect``: the prediction, less what it
            would be without that word. Unlike Shapley values, these do not add up to anything.
        """
        integer(1).check("top", top)
        table = self._checked(X)
        named = as_frame(table).set_axis(self._names(), axis=1)
        return word_effects(self._model_.predictor, named, self._outputs(table, label), top)

    def _outputs(self, table: Table, label: Any) -> Array:
        """Return the column of the predictor's responses that is explained for each row."""
        if label is not None:
            raise ValueError("A regressor has no labels. Leave label out.")
        return np.zeros(table.shape[0], np.intp)

    def _names(self) -> Array:
        return column_names(self)

    @property
    def label_quality_(self) -> Array:
        return self._audit().quality

    @property
    def cv_predictions_(self) -> Array:
        kept_part(self._fitted.assessment.scores, "out-of-fold predictions")
        if self._cv_predictions_ is None:
            raise AttributeError(f"This model has no per-row values for cv_predictions_. {_NO_ROWS}")
        return self._cv_predictions_

    @property
    def cv_scores_(self) -> pd.DataFrame:
        return _score_table(kept_part(self._fitted.assessment.scores, "out-of-fold scores"))

    @property
    def forward_scores_(self) -> pd.DataFrame:
        return _score_table(self._forecast().scores)

    def _forecast(self) -> Forecast:
        if (forecast := self._fitted.forecast) is None:
            raise AttributeError(
                "This model ran no back-test, as it knew no time by which to order the rows. Fit it with the "
                "name of a column as time_column."
            )
        return forecast

    @property
    def feature_importances_(self) -> Array:
        model = self._fitted
        if not self._importances_ and model.background is not None:
            self._importances_.append(importances(model.predictor, model.background, self.n_features_in_))
        return self._importances_[0]

    @property
    def noise_rate_(self) -> float:
        return self._fitted.assessment.noise_rate

    @property
    def robustness_(self) -> float:
        return self._fitted.assessment.robustness

    @property
    def columns_(self) -> pd.DataFrame:
        predictor = self._fitted.predictor
        table = predictor.reader.describe(self._names())
        is_unused = predictor.unused_columns(len(table)) & (table["kind"] != "ignored").to_numpy()
        noted = (table["detail"] + "; unused: the fit found nothing to learn from it").str.removeprefix("; ")
        details = np.where(is_unused, noted, table["detail"])
        if forecast := self._model_.forecast:
            position = forecast.axis.position(predictor.reader)
            role = "the time column" + ", with a trend" * bool(predictor.trend)
            details[position] = f"{role}; {details[position]}".removesuffix("; ")
        return table.assign(detail=details)

    @property
    def generated_features_(self) -> pd.DataFrame:
        return generated_features(self._fitted.predictor, self._names())

    @property
    def effort_(self) -> str:
        return self._fitted.effort

    @property
    def layers_(self) -> pd.DataFrame:
        return pd.DataFrame(self._fitted.learners)

    def __dir__(self) -> list[str]:
        """scikit-learn's picture of an estimator reads every listed attribute, and this one is slow."""
        slow = [] if vars(self).get("_importances_") else ["feature_importances_"]
        return [name for name in object.__dir__(self) if name not in slow and hasattr(self, name)]

    def _repr_html_inner(self) -> str:
        """Add the columns and the scores to scikit-learn's picture of the estimator."""
        page = estimator_html_repr(self)
        has_scores = hasattr(self, "cv_scores_")
        return str(page + Overview.of(self).to_html() if has_scores else page)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": self._repr_html_inner()} if "text/html" in bundle else bundle

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def index_of(n_rows: int, *given: Data) -> pd.Index:
    indexes = (part.index for part in given if isinstance(part, pd.DataFrame | pd.Series))
    return next(indexes, pd.RangeIndex(n_rows))


def _score_table(scores: Scores) -> pd.DataFrame:
    return pd.DataFrame.from_dict(scores, "index", float, ["model", "constant"]).rename_axis("metric")


def kept_part(part: Part | None, name: str) -> Part:
    """Return a part that a model saved in format 1 lacks."""
    if part is None:
        raise AttributeError(f"This model was saved by rockelm 0.1, which kept no {name}. Fit it again.")
    return part
