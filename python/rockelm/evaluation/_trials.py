"""Folds, and one model's fit and scores on one of them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.validation import has_fit_parameter

from .._common.containers import as_pandas
from .._common.targets import check_labels
from .._common.types import Array, Data
from .._table.frames import position_of
from .._table.reader import fit_reader
from .._table.time_axis import TimeAxis
from .._table.values import check_values
from ._scores import Scorer, to_maximise

Noise = Callable[..., tuple[Data, Data]]

_INNER_FOLDS = 3


@dataclass(frozen=True)
class Fold:
    X: Data
    y: Data
    groups: Data  # of the training rows
    times: Array | None  # likewise
    train: Array
    test: Array
    regression: bool
    seed: int

    def corrupted(self, noise: Noise, level: float, corrupt: str) -> list[tuple[Data, Data]]:
        """Return the training and the test rows."""

        def apply(X: Data, y: Data, where: str) -> tuple[Data, Data]:
            return noise(X, y, level, random_state=self.seed) if level and corrupt == where else (X, y)

        X, y = apply(self.X, self.y, "all")
        train, test = ((_safe_indexing(X, rows), _safe_indexing(y, rows)) for rows in (self.train, self.test))
        return [apply(*train, "train"), test]


def _splitter(folds: int, groups: Data, regression: bool, seed: int) -> Any:
    by_row, by_group = (KFold, GroupKFold) if regression else (StratifiedKFold, StratifiedGroupKFold)
    return (by_row if groups is None else by_group)(folds, shuffle=True, random_state=seed)


def _times(X: Data, column: str | int) -> Array:
    table = pd.DataFrame(as_pandas(X))
    names = list(map(str, table.columns))
    position = position_of(column, names, "time_column")
    reader = fit_reader(cells := table.iloc[:, [position]], time=0)
    read = reader(cells)
    times = TimeAxis.named(reader, 0, names[position], read)(read)
    if n_missing := np.isnan(times).sum():
        raise ValueError(
            f"Column {names[position]!r} has no time in {n_missing:,} rows. Drop them, or fill it in."
        )
    return times


def _later_periods(times: Array, folds: int) -> list[tuple[Array, Array]]:
    """Rows of one time stay on one side."""
    ordered = np.sort(times)
    starts = np.unique(ordered[np.arange(folds + 1) * len(times) // (folds + 1)])
    periods = np.searchsorted(starts, times, "right")
    if len(starts) <= folds:
        raise ValueError(f"The times make only {len(starts)} periods, and {folds} folds need {folds + 1}.")
    return [(np.flatnonzero(periods < k), np.flatnonzero(periods == k)) for k in range(2, folds + 2)]


def make_folds(
    X: Data, y: Data, groups: Data, cv: Any, time_column: str | int | None, regression: bool, seed: int
) -> Iterator[Fold]:
    X, y, groups = indexable(X, check_values(y) if regression else check_labels(y), groups)
    splitter = cv if hasattr(cv, "split") else _splitter(cv, groups, regression, seed)
    times = None if time_column is None else _times(X, time_column)
    splits = splitter.split(X, y, groups) if times is None else _later_periods(times, cv)
    for number, (train, test) in enumerate(splits):
        train_groups = None if groups is None else np.asarray(groups)[train]
        yield Fold(
            X,
            y,
            train_groups,
            None if times is None else times[train],
            train,
            test,
            regression,
            seed + number,
        )


def _fit(model: Any, grid: Any, scorer: Scorer, X: Data, y: Data, fold: Fold) -> Any:
    """Return the fitted model or search. The groups reach the search and every part that takes them."""
    parts = [] if fold.groups is None else [model, *model.get_params().values()]
    takers = [part for part in parts if isinstance(part, BaseEstimator) and has_fit_parameter(part, "groups")]
    if grid:
        inner = _splitter(_INNER_FOLDS, fold.groups, fold.regression, fold.seed)
        inner = inner if fold.times is None else _later_periods(fold.times, _INNER_FOLDS)
        model = GridSearchCV(model, grid, scoring=to_maximise(scorer), cv=inner)
    if takers:
        # Only routing takes groups through a pipeline, or past a search's splitter.
        with config_context(enable_metadata_routing=True):
            for part in takers:
                part.set_fit_request(groups=True)
            model.fit(X, y, groups=fold.groups)
    elif fold.groups is not None and (grid or has_fit_parameter(model, "groups")):
        model.fit(X, y, groups=fold.groups)
    else:
        model.fit(X, y)
    return model


def run_trial(
    model: Any, grid: Any, scorers: dict[str, Scorer], fold: Fold, noise: Noise, level: float, corrupt: str
) -> dict[str, Any]:
    (X, y), test = fold.corrupted(noise, level, corrupt)
    model = clone(model)
    try:
        start = time.perf_counter()
        model = _fit(model, grid, next(iter(scorers.values())), X, y, fold)
        seconds = time.perf_counter() - start
        scores = check_scoring(model, scorers)(model, *test)
    except Exception as error:
        failure = f"{type(error).__name__}: {' '.join(str(error).split())}"
        return dict.fromkeys([*scorers, "fit_time"], np.nan) | {"params": {}, "error": failure}
    return {**scores, "fit_time": seconds, "params": model.best_params_ if grid else {}, "error": ""}
