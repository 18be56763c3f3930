"""Each effort's error and time beside the peers'. One fit runs at a time, on all cores."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from sklearn.base import clone

from ..report import Results, Scope
from .boosted import PEERS, boosted_predictions
from .mixed import MODELS, error_of, fitted, predictions
from .mixed_data import Split, names, split

_EFFORTS = ["low", "medium", "high"]
_UNIT = "LightGBM"


def _ours(task: str, effort: str, data: Split) -> Any:
    return predictions(fitted(clone(MODELS[task]).set_params(effort=effort), data), data.X_test)


def _peer(name: str, data: Split) -> Any:
    return boosted_predictions(data, *PEERS[name], threads=cpu_count())


def _means(scope: Scope, task: str) -> pd.DataFrame:
    """Return each model's geometric mean seconds, and its error over LightGBM's."""
    methods: dict[str, Callable[[Split], Any]] = {name: partial(_peer, name) for name in (_UNIT, "CatBoost")}
    methods |= {f"rockelm, {effort}": partial(_ours, task, effort) for effort in _EFFORTS}
    rows = []
    for name in names(scope, task):
        data = split(task, name, "clean")
        for model, method in methods.items():
            start, predicted = perf_counter(), method(data)
            rows.append((model, perf_counter() - start, error_of(data.y_test, predicted)))
    found = pd.DataFrame(rows, columns=["model", "seconds", "error"]).set_index("model")
    means = np.exp(np.log(found).groupby("model", sort=False).mean())
    return means.assign(error=means["error"] / means.loc[_UNIT, "error"])


def efforts(scope: Scope) -> Results:
    by_target = {"classes": _means(scope, "classification"), "numbers": _means(scope, "regression")}
    table = pd.concat(by_target, axis=1)
    yield "efforts", table.set_axis(map(": ".join, table), axis=1).map("{:.2f}".format)

    figure = Figure((7.5, 3), layout="constrained")
    for ax, (target, means) in zip(figure.subplots(1, 2, sharey=True), by_target.items(), strict=True):
        is_ours = means.index.str.startswith("rockelm")
        ax.plot(*means[is_ours].to_numpy().T, "o-")
        ax.plot(*means[~is_ours].to_numpy().T, "s", color="0.4")
        for model, point in means.iterrows():
            ax.annotate(model, tuple(point), (5, 4), textcoords="offset points")
        ax.set(title=f"Predicting {target}", xlabel="seconds to fit and predict", xscale="log")
        ax.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        ax.set_xticks([0.3, 1, 3, 10])
        ax.set_xlim(0.6 * means["seconds"].min(), 6 * means["seconds"].max())
        ax.margins(y=0.15)
    figure.axes[0].set_ylabel("error, over LightGBM's")
    yield "efforts", figure
