"""The threads, memory, time and progress bar that a call into the core may use."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from time import monotonic
from typing import TypeVar

import joblib
import numpy as np
from sklearn import config_context, get_config
from threadpoolctl import ThreadpoolController

from .. import _core
from .types import Array

Item = TypeVar("Item")
Result = TypeVar("Result")

_RUN_CELLS = 1 << 16  # NumPy's temporaries of this size stay in cache, and outlast a handover of the GIL
_KNOWN_BUDGET = ContextVar("thread budget", default=0)  # asking the BLAS hands over the GIL
_DEADLINE = ContextVar("deadline", default=np.inf)


@cache
def _blas_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _usable_cpus(process: int) -> int:
    """Return what CPU affinity and a container's quota allow. That reads files, so each process asks once."""
    return int(joblib.cpu_count())


def _openmp_limit() -> list[int]:
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return [int(outermost)] if outermost.isdecimal() else []


def thread_budget() -> int:
    """Return the thread limit that users and joblib set for the BLAS, within the CPUs that we may use.

    Where threadpoolctl recognises no BLAS, as with Apple's, that limit is ``OMP_NUM_THREADS``.
    """
    if known := _KNOWN_BUDGET.get():
        return known
    limits = [pool.get_num_threads() for pool in _blas_pools().lib_controllers] or _openmp_limit()
    return min([_usable_cpus(os.getpid()), *filter(None, limits)])


def working_bytes() -> float:
    return float(get_config()["working_memory"]) * 2**20


def seconds_left() -> float:
    return _DEADLINE.get() - monotonic()


def runtime(progress: Callable[[float], None] | None = None) -> _core.Runtime:
    return _core.Runtime(thread_budget(), working_bytes(), progress, seconds_left())


def deadline(moment: float | None) -> AbstractContextManager[None]:
    """Make this thread's calls into the core raise its OutOfTime after a moment of the monotonic clock."""
    return setting(_DEADLINE, np.inf if moment is None else moment)


@contextmanager
def setting(variable: ContextVar[Item], value: Item) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def side_by_side(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return the function of each item, computed on the core's threads.

    This suits work whose steps are too short to share out, or are NumPy's. A call's own loops take any idle
    threads. No two calls may be in ``warnings.catch_warnings``, which much of pandas and scikit-learn enters:
    the filters are the whole process's, and two threads that restore them in turn leave the wrong ones.
    """
    config, budget, end, results = get_config(), thread_budget(), _DEADLINE.get(), {}

    def run(position: int) -> None:
        with config_context(**config), setting(_KNOWN_BUDGET, budget), deadline(end):  # which are per thread
            results[position] = function(items[position])

    with setting(_KNOWN_BUDGET, budget):
        runtime().parallel_for(len(items), run)
    return [results[position] for position in range(len(items))]


def by_runs(function: Callable[[slice], Array], n_rows: int, width: int = 1) -> Array:
    """Join the function's values for short runs of rows, computed side by side. A row has `width` cells."""
    step = max(1, _RUN_CELLS // width)
    if n_rows <= step:
        return function(slice(0, n_rows))
    return np.concatenate(side_by_side(function, [slice(i, i + step) for i in range(0, n_rows, step)]))


@contextmanager
def reporting_runtime(title: str, verbose: int) -> Iterator[_core.Runtime]:
    """Yield a runtime that, if `verbose`, counts the solver's steps on standard error."""
    if not verbose:
        yield runtime()
        return
    from tqdm.auto import tqdm

    with tqdm(desc=title, unit=" steps") as bar:

        def show(residual: float) -> None:
            bar.set_postfix_str(f"residual {residual:.1e}", refresh=False)
            bar.update()

        yield runtime(show)
