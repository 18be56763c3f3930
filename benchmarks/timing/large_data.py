"""Tables that are sparse, on disk, or spread over workers. Memory is read from /proc, so these need Linux."""

import os
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context

import rockelm

from .data import clusters, documents
from .fits import Slow

MODELS = ["SFRSTELM", "RobustELMClassifier", "RobustELMRegressor"]
WORKER_BYTES = 1_500_000_000
PARTITION_ROWS = 125_000


def private_megabytes(call: Callable[[], object], processes: list[int]) -> float:
    """Return the most that one of the processes held during `call`, without pages of mapped files."""

    def held() -> int:
        statuses = (Path(f"/proc/{process}/status").read_text() for process in processes)
        return max(int(re.findall(r"RssAnon:\s+(\d+)", status)[0]) for status in statuses)

    peak, done = held(), threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, held())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        call()
    finally:
        done.set()
        watcher.join()
    return peak / 1024


def added_cost(call: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds that `call` takes, and the megabytes that it adds to this process."""
    before = private_megabytes(lambda: None, [os.getpid()])
    seconds, peak = measured(call, [os.getpid()])
    return seconds, peak - before


class Sparse(Slow):
    """50,000 rows of 100,000 columns, with 100 entries each."""

    params, param_names = MODELS, ["model"]

    def setup(self, name: str) -> None:
        self.model, self.data = getattr(rockelm, name)(random_state=0), documents(50_000, 100_000, 100)

    def time_fit(self, _: str) -> None:
        self.model.fit(*self.data)

    def peakmem_fit(self, _: str) -> None:
        self.model.fit(*self.data)


class TenMillion(Slow):
    """10 million rows of 35 float64 columns: 2.8 GB. Each fit runs once, for both its figures."""

    params, param_names, timeout = (MODELS, ["memory map", "Parquet"]), ["model", "source"], 3600

    def setup_cache(self) -> dict[tuple[str, str], tuple[float, float]]:
        write_ten_million()
        sources = {"memory map": from_memory_map, "Parquet": from_parquet}
        return {(name, source): fit(name) for name in MODELS for source, fit in sources.items()}

    def track_seconds(self, figures: Any, name: str, source: str) -> float:
        return figures[name, source][0]

    def track_megabytes(self, figures: Any, name: str, source: str) -> float:
        """The peak beside the mapped file, or that of a worker."""
        return figures[name, source][1]


def write_ten_million() -> None:
    X, y, *_ = clusters(10_000_000)
    np.save("X.npy", X), np.save("y.npy", y)
    Path("parts").mkdir()
    for start in range(0, len(X), PARTITION_ROWS):
        rows = slice(start, start + PARTITION_ROWS)
        pd.DataFrame(X[rows]).add_prefix("x").assign(y=y[rows]).to_parquet(f"parts/{start:08}.parquet")


def _target(name: str, labels: Any, column: Any) -> Any:
    """The regressor's is the label, and a column that spreads it out."""
    return labels + column / 100 if "Regressor" in name else labels


def measured(call: Callable[[], object], processes: list[int]) -> tuple[float, float]:
    start = time.perf_counter()
    megabytes = private_megabytes(call, processes)
    return time.perf_counter() - start, megabytes


def from_memory_map(name: str) -> tuple[float, float]:
    model, X = getattr(rockelm, name)(random_state=0), np.load("X.npy", mmap_mode="r")
    y = _target(name, np.load("y.npy"), X[:, 0])
    return measured(lambda: model.fit(X, y), [os.getpid()])


def from_parquet(name: str) -> tuple[float, float]:
    """A worker that dies fails the benchmark."""
    import dask.dataframe as dd

    with two_workers() as client:
        table, workers = dd.read_parquet("parts"), client.run(os.getpid)
        model, y = getattr(rockelm, name)(random_state=0), _target(name, table["y"], table["x0"])
        figures = measured(lambda: rockelm.dask.fit(model, table.drop(columns="y"), y), [*workers.values()])
        if client.run(os.getpid) != workers:
            raise RuntimeError("A worker was restarted.")
        return figures


def two_workers() -> object:
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return Client(n_workers=2, threads_per_worker=1, memory_limit=WORKER_BYTES, **local)


class OneMillion(Slow):
    """Two one-thread workers beside two local threads. Neither can keep the 4 GB hidden matrix."""

    params, param_names = ["local", "two workers"], ["where"]

    def setup(self, where: str) -> None:
        self.data = clusters(1_000_000)[:2]
        if where != "local":
            import dask.array as da

            self.client = two_workers()
            self.data = [da.from_array(a, (PARTITION_ROWS, *a.shape[1:])).persist() for a in self.data]
            rockelm.dask.fit(rockelm.SFRSTELM(n_hidden=10), *self.data)  # the workers import rockelm

    def teardown(self, where: str) -> None:
        if where != "local":
            self.client.close()

    def time_fit(self, where: str) -> None:
        model = rockelm.SFRSTELM(random_state=0)
        with config_context(working_memory=2 * WORKER_BYTES / 2**20):
            model.fit(*self.data) if where == "local" else rockelm.dask.fit(model, *self.data)
