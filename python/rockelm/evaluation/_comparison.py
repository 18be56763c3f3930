"""Every model on every fold, at every level of noise."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.model_selection import check_cv
from sklearn.utils.parallel import Parallel, delayed
from tqdm.auto import tqdm

from .._common.base import draw_seed
from .._common.parameters import Rule, one_of
from .._common.types import Data, Seed
from ..datasets import load_benchmark
from ..noise import add_gaussian_noise, add_outliers, corrupt_targets, flip_labels, mask_features
from ._scores import CLASSIFIER_SCORES, REGRESSOR_SCORES, named_scorers
from ._trials import Noise, make_folds, run_trial

_NOISES: dict[str, Noise] = {
    "labels": flip_labels,
    "gaussian": partial(add_gaussian_noise, kind="variance"),
    "outliers": add_outliers,
    "missing": mask_features,
}
_REGRESSION_NOISES: dict[str, Noise] = _NOISES | {"labels": corrupt_targets}


def compare(
    models: Mapping[str, Any] | Sequence[Any],
    datasets: Mapping[str, tuple[Data, Data]] | Sequence[str] | tuple[Data, Data],
    *,
    noise: str | Noise = "labels",
    levels: Sequence[float] = (0.0, 0.1, 0.2),
    corrupt: str = "train",
    cv: Any = 5,
    groups: Data = None,
    time_column: str | int | None = None,
    scoring: Any = None,
    param_grids: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    verbose: bool = True,
) -> pd.DataFrame:
    """Cross-validate every model on every data set at every level of noise.

    All models see the same folds and the same noise. A model that fails is recorded, with a warning.

    Parameters
    ----------
    models : dict of name to estimator, or list of estimators
        Any scikit-learn classifiers, or any regressors, but not both. A ``random_state`` left at None is
        seeded.
    datasets : (X, y), dict of name to (X, y), or list of str
        Names are read by `rockelm.datasets.load_benchmark`.
    noise : {"labels", "gaussian", "outliers", "missing"} or callable, default="labels"
        A function of `rockelm.noise`, or any ``noise(X, y, level, random_state=...)`` that returns X and y.
        "labels" is `rockelm.noise.flip_labels`, or `rockelm.noise.corrupt_targets` for regressors.
        With "gaussian", the level is the noise's share of each column's variance.
    levels : list of float, default=(0, 0.1, 0.2)
        At 0 the data is left as it is.
    corrupt : {"train", "all"}, default="train"
        "all" corrupts the test folds too.
    cv : int, splitter or list of (train, test), default=5
        A number gives shuffled folds, stratified for classifiers.
    groups : array, or dict of data set name to array, optional
        Rows of one group stay in one fold, in tuning too. A model, or a step of a pipeline, whose
        ``fit`` takes ``groups`` is given those of its training rows.
    time_column : name or position, optional
        A column of dates or numbers. The rows are cut into ``cv + 1`` periods, and each but the first is
        predicted from all earlier ones, in tuning too. `groups` then only reach the models.
    scoring : str, callable, list of str or dict, optional
        scikit-learn's scorers, or "auc", "log_loss" and "mean_absolute_error". Tuning optimises the first.
        Classifiers get "accuracy", "f1_macro", "auc" and "log_loss" by default, and regressors "r2" and
        "mean_absolute_error". "auc" is the mean over classes, each against the rest. It is NaN for a model
        without scores or a fold of one class, and "log_loss" for a model without probabilities.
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
    seed, grids = draw_seed(random_state), param_grids or {}
    named, tables = _named_models(models, seed), _named_datasets(datasets)
    regression = _are_regressors(named)
    noises, usual_scores = (
        (_REGRESSION_NOISES, REGRESSOR_SCORES) if regression else (_NOISES, CLASSIFIER_SCORES)
    )
    scorers = named_scorers(usual_scores if scoring is None else scoring)
    if unknown := set(grids) - set(named):
        raise ValueError(f"param_grids names {sorted(unknown)}, but the models are {list(named)}.")
    if not (named and tables and len(levels)):
        raise ValueError("compare needs at least one model, one data set and one level.")
    if time_column is not None and not isinstance(cv, int | np.integer):
        raise ValueError("With time_column, cv must be the number of folds.")
    add_noise = noises[noise] if isinstance(noise, str) else noise
    cv = cv if isinstance(cv, int | np.integer) else check_cv(cv)  # a generator of splits is read once

    groups_of = groups if isinstance(groups, Mapping) else dict.fromkeys(tables, groups)
    folds = {
        name: list(make_folds(X, y, groups_of.get(name), cv, time_column, regression, seed))
        for name, (X, y) in tables.items()
    }
    for level in filter(None, levels):  # noise that cannot apply is refused before any fit
        for first, *_ in folds.values():
            first.corrupted(add_noise, level, corrupt)
    trials = [
        (
            {"dataset": dataset, "level": level, "fold": number, "model": name},
            partial(run_trial, model, grids.get(name), scorers, fold, add_noise, level, corrupt),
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


def _are_regressors(models: Mapping[str, Any]) -> bool:
    tagged = {name: model for name, model in models.items() if hasattr(model, "__sklearn_tags__")}
    regressors = [name for name, model in tagged.items() if is_regressor(model)]
    if regressors and (others := [name for name in models if name not in regressors]):
        raise ValueError(
            f"{regressors} are regressors and {others} are not, so they share no score. "
            "Compare classifiers and regressors separately."
        )
    return bool(regressors)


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
