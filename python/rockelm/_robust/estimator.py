"""What the two self-tuning estimators share."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._audit.audit import Audit
from .._audit.fingerprint import fingerprint
from .._common.base import atomic_fit, draw_seed
from .._common.parameters import FROZEN_LAYER, NON_NEGATIVE, POSITIVE, SHARE, Rule, integer, list_of, one_of
from .._common.rows import Rows, TableRows
from .._common.runtime import reporting_runtime
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, Seed, Table
from .._common.validation import warn_if_misaligned
from .._layers.hidden_layer import layer_for
from .._layers.kinds import ANY_KIND
from .._table.copies import hash_groups
from .._table.frames import check_input
from .._table.reader import Cells
from .._tuning.candidates import Settings
from .._tuning.task import Task
from .background import draw_background
from .importance import importances
from .overview import Overview
from .pipeline import Tuned, tune
from .predictor import Predictor
from .shapley import shapley_values

_AUTO = one_of("auto")
_NO_ROWS = (
    "A Dask fit keeps none, since its rows stay on the workers, and save keeps them only with audit=True. "
    "Call fit on the rows in question."
)


class SelfTuning(BaseEstimator):
    """Subclasses read the targets, name the task, and finish the model from its held-out estimates."""

    _rules: ClassVar[dict[str, Rule]] = {
        "hidden": _AUTO | ANY_KIND | list_of(ANY_KIND, "a list of those") | FROZEN_LAYER,
        "n_hidden": _AUTO | integer(1),
        "gamma": _AUTO | POSITIVE,
        "ridge": _AUTO | POSITIVE,
        "relevance": one_of("auto", None) | list_of(NON_NEGATIVE, "a list of numbers of at least 0"),
        "robustness": _AUTO | SHARE,
    }

    hidden: Any
    relevance: Any
    robustness: float | str
    random_state: Seed
    verbose: bool
    _predictor_: Predictor
    _audit_: Audit | None
    _cv_predictions_: Array | None
    _layers_: list[dict[str, str | float]]
    _background_: Cells | None
    _importances_: list[Array]  # empty until they are first asked for

    def _training_set(self, X: Table, y: Data, sample_weight: Data) -> TrainingSet:
        raise NotImplementedError

    def _task(self, data: TrainingSet) -> Task:
        raise NotImplementedError

    def _finish(self, tuned: Tuned[Any], data: TrainingSet | None, y: Data, core: _core.Runtime) -> None:
        """Set the predictor, the noise estimates and the scores; with the rows at hand, the audit too."""
        raise NotImplementedError

    @atomic_fit
    def fit(self, X: Data, y: Data, sample_weight: Data = None, groups: Data = None) -> Self:
        """Tune and fit the model, score it on held-out rows, and judge each target.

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
        """
        warn_if_misaligned(X=X, y=y, sample_weight=sample_weight, groups=groups)
        table = check_input(self, X, reset=True)
        data = self._training_set(table, y, sample_weight)
        if groups is not None:
            data = replace(data, groups=hash_groups(groups, len(data)))
        fit_on_rows(self, TableRows(data), data, y)
        indexes = (part.index for part in (X, y) if isinstance(part, pd.DataFrame | pd.Series))
        index = next(indexes, pd.RangeIndex(len(data)))
        self._audit_ = replace(self._audit(), index=index, fingerprint=fingerprint(table))
        return self

    def _settings(self) -> Settings:
        fixed = {
            name: None if isinstance(v, str) and v == "auto" else v
            for name, v in self.get_params(False).items()
        }
        hidden, relevance, n_columns = fixed["hidden"], fixed["relevance"], self.n_features_in_
        frozen = layer_for(self, n_columns)._nodes_ if hasattr(hidden, "estimator") else None
        if self.relevance is None:
            relevance = np.ones(n_columns)
        if relevance is not None and (len(relevance) != n_columns or not np.any(relevance)):
            raise ValueError(f"relevance needs {n_columns} values, one per column, not all 0.")
        return Settings(
            kinds=None if frozen or hidden is None else np.atleast_1d(hidden).tolist(),
            frozen=frozen,
            relevance=None if relevance is None else np.asarray(relevance, dtype=float),
            n_hidden=fixed["n_hidden"],
            gamma=fixed["gamma"],
            ridge=fixed["ridge"],
            robustness=fixed["robustness"],
            categorical_features=fixed["categorical_features"],
        )

    def _checked(self, X: Data) -> Table:
        check_is_fitted(self)
        return check_input(self, X, reset=False)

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

    def _part(self, name: str, purpose: str) -> Any:
        """Return a part that a model saved in format 1 lacks."""
        check_is_fitted(self)
        if vars(self)[name] is None:
            raise AttributeError(
                f"This model was saved by rockelm 0.1, which kept no {purpose}. Fit it again."
            )
        return vars(self)[name]

    def _explain(self, X: Data, table: Table, outputs: Array) -> pd.DataFrame:
        background, names = self._part("_background_", "background rows to explain against"), self._names()
        cells: Cells = self._predictor_.encoder.reader(table)
        values, baseline = shapley_values(self._predictor_, background, cells, outputs, len(names))
        labels = list(X.columns) if isinstance(X, pd.DataFrame) else list(names)
        index = X.index if isinstance(X, pd.DataFrame) else None
        last = "baseline"
        while last in labels:
            last += "_"
        columns = pd.Index([*labels, last], tupleize_cols=False)
        return pd.DataFrame(np.column_stack([values, baseline]), index, columns)

    def _names(self) -> Array:
        names = getattr(self, "feature_names_in_", getattr(self, "_column_names_", None))
        return (
            np.array([f"x{j}" for j in range(self.n_features_in_)], dtype=object) if names is None else names
        )

    @property
    def label_quality_(self) -> Array:
        return self._audit().quality

    @property
    def cv_predictions_(self) -> Array:
        self._part("_scores_", "held-out predictions")
        if self._cv_predictions_ is None:
            raise AttributeError(f"This model has no per-row values for cv_predictions_. {_NO_ROWS}")
        return self._cv_predictions_

    @property
    def cv_scores_(self) -> pd.DataFrame:
        scores = self._part("_scores_", "held-out scores")
        return pd.DataFrame.from_dict(scores, "index", float, ["model", "constant"]).rename_axis("metric")

    @property
    def feature_importances_(self) -> Array:
        check_is_fitted(self)
        if not self._importances_ and self._background_ is not None:
            self._importances_.append(importances(self._predictor_, self._background_, self.n_features_in_))
        return self._importances_[0]

    @property
    def columns_(self) -> pd.DataFrame:
        check_is_fitted(self)
        return self._predictor_.encoder.reader.describe(self._names())

    @property
    def layers_(self) -> pd.DataFrame:
        return pd.DataFrame(self._layers_)

    def _repr_html_inner(self) -> str:
        """Add the columns and the scores to scikit-learn's picture of the estimator."""
        page = estimator_html_repr(self)
        return (
            page
            if vars(self).get("_scores_") is None
            else page + Overview(self.cv_scores_, self.columns_).to_html()
        )

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        return bundle | {"text/html": self._repr_html_inner()} if "text/html" in bundle else bundle

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def fit_on_rows(model: SelfTuning, rows: Rows, data: TrainingSet | None = None, y: Data = None) -> None:
    """Fit to rows from any source, once their columns are recorded. Local rows are also given as `data`."""
    model._audit_, model._cv_predictions_ = None, None
    with reporting_runtime(type(model).__name__, model.verbose) as core:
        tuned = tune(rows, model._task, model._settings(), draw_seed(model.random_state), core)
        model._finish(tuned, data, y, core)
    model._layers_ = tuned.describe_layers()
    model._background_, model._importances_ = draw_background(tuned.sample), []
