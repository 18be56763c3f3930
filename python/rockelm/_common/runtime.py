"""The threads, memory and progress bar that a call into the core may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import joblib
from sklearn import get_config
from threadpoolctl import ThreadpoolController

from .. import _core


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
    limits = [pool.get_num_threads() for pool in _blas_pools().lib_controllers] or _openmp_limit()
    return min([_usable_cpus(os.getpid()), *filter(None, limits)])


def working_bytes() -> float:
    return float(get_config()["working_memory"]) * 2**20


def runtime() -> _core.Runtime:
    return _core.Runtime(thread_budget(), working_bytes(), None)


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

        yield _core.Runtime(thread_budget(), working_bytes(), show)
