"""The manual's tables of time and memory, from the cases of the asv suite. They need a quiet machine."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from itertools import product
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from time import perf_counter
from timeit import repeat
from typing import Any

import numpy as np
import pandas as pd

from ..report import Results, Scope
from ..timing import fits, kernels, large_data, self_tuning
from ..timing.data import TEST_ROWS, clusters

_REPEATS, _SERVING_REPEATS = 3, 31


def _seconds(call: Callable[[], object], repeats: int = _REPEATS) -> float:
    return float(np.median(repeat(call, number=1, repeat=repeats)))


def _case_seconds(case: type, method: str, *parameters: Any, repeats: int = _REPEATS) -> float:
    benchmark = case()
    benchmark.setup(*parameters)
    return _seconds(partial(getattr(benchmark, method), *parameters), repeats)


def _fit_cost(case: type, parameter: str) -> tuple[float, float]:
    """Return the seconds of a case's fit, and the megabytes that it adds."""
    benchmark = case()
    benchmark.setup(parameter)
    return large_data.added_cost(partial(benchmark.time_fit, parameter))


def _in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Memory that an earlier fit freed would hide what this one takes."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"


def numeric_fits(scope: Scope) -> Results:
    found = {}
    for case in scope.some(list(fits.CASES)):
        rows, build = fits.CASES[case]
        X, y, X_test, y_test = clusters(rows)
        try:
            model = build()
        except NotImplementedError:  # an optional peer
            continue
        found[f"{rows:,}", case.partition(" ")[2]] = {
            "fit, s": _two_digits(_seconds(partial(model.fit, X, y))),
            "predict, ms": _two_digits(1000 * _seconds(partial(model.predict, X_test))),
            "accuracy, %": 100 * model.score(X_test, y_test),
        }
    yield "numeric-fits", pd.DataFrame(found).T.rename_axis(["rows", "model"])


def growth(scope: Scope) -> Results:
    tenfold = self_tuning.Tenfold
    costs = {each: _in_new_process(_fit_cost, tenfold, each) for each in scope.some(tenfold.params)}
    table = pd.DataFrame(costs, ["fit, s", "memory added, MB"]).map(_two_digits)
    yield "growth", table.rename_axis("tenfold")


def threads(scope: Scope) -> Results:
    case, found = self_tuning.Threads(), {}
    targets, efforts, counts = case.params
    for target, effort in scope.some(list(product(targets, efforts))):
        case.setup(target)
        calls = [partial(case.time_fit, target, effort, count) for count in counts]
        # In turns, so that a slow spell of the machine falls on both.
        found[target, effort] = np.median(
            [[_seconds(call, 1) for call in calls] for _ in range(_REPEATS)], axis=0
        )
    table = pd.DataFrame(found, ["one thread, s", "two threads, s"]).T
    ratios = (table.iloc[:, 0] / table.iloc[:, 1]).map("{:.2f}".format)
    yield "threads", table.assign(ratio=ratios).rename_axis(["target", "effort"])


def serving(scope: Scope) -> Results:
    timed = partial(_case_seconds, repeats=_SERVING_REPEATS)
    found = {"one record": {"rockelm": timed(self_tuning.ServeRecord, "time_predict_proba")}}
    for title, rows in {"one row of a frame": 1, f"{TEST_ROWS:,} rows": TEST_ROWS}.items():
        models = scope.some(["rockelm", "LightGBM"])
        found[title] = {each: timed(self_tuning.Serve, "time_predict_proba", each, rows) for each in models}
    table = (1000 * pd.DataFrame(found)).map(_two_digits, na_action="ignore")
    yield "serving", table.fillna("").rename_axis("ms")


def solvers(scope: Scope) -> Results:
    rows = {}
    for name in scope.some(fits.Impute.params):
        benchmark = fits.Impute()
        benchmark.setup(name)
        start, error = perf_counter(), benchmark.track_error(name)
        rows["fill missing values", name] = _two_digits(perf_counter() - start), f"{error:.3f}"
    for name in scope.some(kernels.BoxQp.params):
        rows["solve one TELM dual", name] = _two_digits(_case_seconds(kernels.BoxQp, "time_run", name)), ""
    yield "solvers", pd.DataFrame(rows, ["seconds", "RMSE"]).T.rename_axis(["task", "solver"])


def large_tables(scope: Scope) -> Results:
    def costs(function: Callable[..., Any], *arguments: Any) -> dict[str, str]:
        found = {name: _in_new_process(function, *arguments, name) for name in scope.some(large_data.MODELS)}
        return {
            f"`{name}`": f"{s:.0f} s, {megabytes / 1024:.1f} GB" for name, (s, megabytes) in found.items()
        }

    rows = {"sparse": costs(_fit_cost, large_data.Sparse)}
    with TemporaryDirectory() as folder, chdir(folder):
        _in_new_process(large_data.write_ten_million)
        rows["Parquet, on Dask"] = costs(large_data.from_parquet)
        rows["memory map"] = costs(large_data.from_memory_map)
    yield "large-tables", pd.DataFrame(rows).T.rename_axis("table")
