"""The threads, memory and progress bar that a call into the core may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from sklearn import get_config
from threadpoolctl import ThreadpoolController

from .. import _core


@cache
def _blas_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_budget() -> int:
    """Return the BLAS thread limit, which users and joblib already set."""
    return int(min((pool.num_threads for pool in _blas_pools().lib_controllers), default=os.cpu_count() or 1))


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
