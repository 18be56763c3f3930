"""What a fitted self-tuning estimator says: its attributes, its audit and its explanations."""

from copy import copy
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from .._audit.audit import Audit
from .._audit.summary import summarise
from .._common.parameters import (
    integer,
)
from .._common.types import Array, Data, Table
from .._common.validation import column_names
from .._fit.forecast import Forecast
from .._fit.model import FittedModel
from .._fit.monitor import scattered_rows
from .._objectives.scores import Scores
from .._table.drift import SHARES
from .._table.frames import check_input
from .._table.reader import as_frame
from .generated import generated_features
from .importance import importances
from .overview import Overview
from .shapley import shapley_values
from .words import word_effects

Part = TypeVar("Part")

_DRIFT_ROWS = 20_000  # which give any share to within a hundredth
_NO_ROWS = (
    "A saved model has them only if it was saved with audit=True. "
    "After a fit on Dask, whose rows stay on the workers, call rockelm.dask.label_issues."
)


class Results(BaseEstimator):
    """Names the parts of a FittedModel."""

    _model_: FittedModel
    _audit_: Audit | None
    _cv_predictions_: Array | None
    _importances_: list[Array]  # empty until they are first asked for

    def _without_rows(self) -> Self:
        """Return a copy that has no value for any one training row."""
        bare = copy(self)
        bare._audit_ = bare._cv_predictions_ = None
        if forecast := self._model_.forecast:
            bare._model_ = replace(self._model_, forecast=replace(forecast, rows=None))
        return bare

    def _validated(self, X: Data, keeps_records: bool = False) -> Table:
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
        table, monitor = scattered_rows(self._validated(X), _DRIFT_ROWS), self._model_.monitor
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
        table = self._validated(X)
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
        table = self._validated(X)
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


def _score_table(scores: Scores) -> pd.DataFrame:
    return pd.DataFrame.from_dict(scores, "index", float, ["model", "constant"]).rename_axis("metric")


def kept_part(part: Part | None, name: str) -> Part:
    """Return a part that a model saved in format 1 lacks."""
    if part is None:
        raise AttributeError(f"This model was saved by rockelm 0.1, which kept no {name}. Fit it again.")
    return part
