"""Every model on every fold, at every level of noise."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold, check_cv
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from .._common.base import draw_seed
from .._common.parameters import Rule, one_of
from .._common.types import Array, Data, Seed
from .._common.validation import check_labels
from ..datasets import load_benchmark
from ..noise import add_gaussian_noise, add_outliers, flip_labels, mask_features

_Noise = Callable[..., tuple[Data, Data]]
_NOISES: dict[str, _Noise] = {
    "labels": flip_labels,
    "gaussian": partial(add_gaussian_noise, kind="variance"),
    "outliers": add_outliers,
    "missing": mask_features,
}
_INNER_FOLDS = 3


def compare(
    models: Mapping[str, Any] | Sequence[Any],
    datasets: Mapping[str, tuple[Data, Data]] | Sequence[str] | tuple[Data, Data],
    *,
    noise: str | _Noise = "labels",
    levels: Sequence[float] = (0.0, 0.1, 0.2),
    corrupt: str = "train",
    cv: Any = 5,
    groups: Data = None,
    scoring: Any = ("accuracy", "f1_macro"),
    param_grids: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = True,
) -> pd.DataFrame:
    """Cross-validate every model on every data set at every level of noise.

    All models see the same folds and the same noise. A model that fails is recorded, with a warning.

    Parameters
    ----------
    models : dict of name to classifier, or list of classifiers
        Any scikit-learn classifiers. A ``random_state`` left at None is seeded.
    datasets : (X, y), dict of name to (X, y), or list of str
        Names are read by `rockelm.datasets.load_benchmark`.
    noise : {"labels", "gaussian", "outliers", "missing"} or callable, default="labels"
        A function of `rockelm.noise`, or any ``noise(X, y, level, random_state=...)`` that returns X and y.
        With "gaussian", the level is the noise's share of each column's variance.
    levels : list of float, default=(0, 0.1, 0.2)
        At 0 the data is left as it is.
    corrupt : {"train", "all"}, default="train"
        "all" corrupts the test folds too.
    cv : int, splitter or list of (train, test), default=5
        A number gives shuffled, stratified folds.
    groups : array, or dict of data set name to array, optional
        Rows of one group stay in one fold, in tuning too.
    scoring : str, callable, list of str or dict, default=("accuracy", "f1_macro")
        scikit-learn's scorers. Tuning maximises the first.
    param_grids : dict of model name to grid, optional
        Each grid is searched by three-fold cross-validation inside the corrupted training fold.
    n_jobs : int, optional
        The number of processes. The scores do not depend on it.
    random_state : int, RandomState or None, default=0
        Seeds the folds, the noise and the models.
    verbose : bool, default=True
        Show a progress bar on standard error.

    Returns
    -------
    DataFrame
        One row per ``dataset``, ``level``, ``fold`` and ``model``, with a column per score, ``fit_time``
        in seconds (tuning included), the chosen ``params``, and ``error``, which is "" where all went well.
    """
    (one_of(*_NOISES) | Rule("a callable", callable)).check("noise", noise)
    one_of("train", "all").check("corrupt", corrupt)
    seed, grids, scorers = draw_seed(random_state), param_grids or {}, _scorers(scoring)
    named, tables = _named_models(models, seed), _named_datasets(datasets)
    if unknown := set(grids) - set(named):
        raise ValueError(f"param_grids names {sorted(unknown)}, but the models are {list(named)}.")
    if not (named and tables and len(levels)):
        raise ValueError("compare needs at least one model, one data set and one level.")
    add_noise = _NOISES[noise] if isinstance(noise, str) else noise
    cv = cv if isinstance(cv, int | np.integer) else check_cv(cv)  # a generator of splits is read once

    folds = {
        name: list(_folds(X, y, groups.get(name) if isinstance(groups, Mapping) else groups, cv, seed))
        for name, (X, y) in tables.items()
    }
    for level in filter(None, levels):  # noise that cannot apply is refused before any fit
        for first, *_ in folds.values():
            first.corrupted(add_noise, level, corrupt)
    trials = [
        (
            {"dataset": dataset, "level": level, "fold": number, "model": name},
            partial(_trial, model, grids.get(name), scorers, fold, add_noise, level, corrupt),
        )
        for dataset in tables
        for level in levels
        for number, fold in enumerate(folds[dataset])
        for name, model in named.items()
    ]
    outcomes = Parallel(n_jobs, return_as="generator")(delayed(trial)() for _, trial in trials)
    progress = tqdm(outcomes, "compare", len(trials), unit="fit", disable=not verbose)
    results = pd.DataFrame([key | outcome for outcome, (key, _) in zip(progress, trials, strict=True)])
    for name, errors in results[results["error"] != ""].groupby("model")["error"]:
        warnings.warn(f"{name} failed in {len(errors)} fits, first with {errors.iloc[0]}", stacklevel=2)
    return results


@dataclass(frozen=True)
class _Fold:
    X: Data
    y: Data
    groups: Data
    train: Array
    test: Array
    seed: int

    def corrupted(self, noise: _Noise, level: float, corrupt: str) -> list[tuple[Data, Data]]:
        """Return the training and the test rows."""

        def apply(X: Data, y: Data, where: str) -> tuple[Data, Data]:
            return noise(X, y, level, random_state=self.seed) if level and corrupt == where else (X, y)

        X, y = apply(self.X, self.y, "all")
        train, test = ((_safe_indexing(X, rows), _safe_indexing(y, rows)) for rows in (self.train, self.test))
        return [apply(*train, "train"), test]


def _splitter(folds: int, groups: Data, seed: int) -> Any:
    return (StratifiedKFold if groups is None else StratifiedGroupKFold)(
        folds, shuffle=True, random_state=seed
    )


def _folds(X: Data, y: Data, groups: Data, cv: Any, seed: int) -> Iterator[_Fold]:
    X, y, groups = indexable(X, check_labels(y), groups)
    splitter = cv if hasattr(cv, "split") else _splitter(cv, groups, seed)
    for number, (train, test) in enumerate(splitter.split(X, y, groups)):
        yield _Fold(X, y, None if groups is None else np.asarray(groups)[train], train, test, seed + number)


def _trial(
    model: Any, grid: Any, scorers: dict[str, Any], fold: _Fold, noise: _Noise, level: float, corrupt: str
) -> dict[str, Any]:
    train, test = fold.corrupted(noise, level, corrupt)
    model, arguments = clone(model), {}
    if grid:
        inner = _splitter(_INNER_FOLDS, fold.groups, fold.seed)
        model = GridSearchCV(model, grid, scoring=next(iter(scorers.values())), cv=inner)
        arguments = {} if fold.groups is None else {"groups": fold.groups}
    try:
        start = time.perf_counter()
        model.fit(*train, **arguments)
        seconds = time.perf_counter() - start
        scores = check_scoring(model, scorers)(model, *test)
    except Exception as error:
        failure = f"{type(error).__name__}: {' '.join(str(error).split())}"
        return dict.fromkeys([*scorers, "fit_time"], np.nan) | {"params": {}, "error": failure}
    return {**scores, "fit_time": seconds, "params": model.best_params_ if grid else {}, "error": ""}


def _scorers(scoring: Any) -> dict[str, Any]:
    if callable(scoring):
        scoring = {"score": scoring}
    elif not isinstance(scoring, Mapping):
        scoring = {name: name for name in ([scoring] if isinstance(scoring, str) else scoring)}
    return {name: check_scoring(scoring=scorer) for name, scorer in scoring.items()}


def _named_models(models: Any, seed: int) -> dict[str, Any]:
    if not isinstance(models, Mapping):
        listed = [models] if hasattr(models, "fit") else list(models)
        models = {type(model[-1] if hasattr(model, "steps") else model).__name__: model for model in listed}
        if len(models) < len(listed):
            raise ValueError("Two models are of one class. Pass a dict that gives each a name.")

    def seeded(model: Any) -> Any:
        unset = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
        return model.set_params(**dict.fromkeys(unset, seed))

    return {name: seeded(clone(model)) for name, model in models.items()}


def _named_datasets(datasets: Any) -> Mapping[str, tuple[Data, Data]]:
    if isinstance(datasets, Mapping):
        return datasets
    listed = [datasets] if isinstance(datasets, str) else datasets
    if all(isinstance(name, str) for name in listed):
        return {name: load_benchmark(name) for name in listed}
    if len(listed) != 2 or isinstance(listed[0], tuple):
        raise ValueError("datasets must be (X, y), a dict of name to (X, y), or a list of benchmark names.")
    return {"data": (listed[0], listed[1])}
