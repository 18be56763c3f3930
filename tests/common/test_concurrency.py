import contextlib
import multiprocessing
import os
import pickle
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from threadpoolctl import ThreadpoolController, threadpool_limits

from estimators import ALL, CLASSIFIERS, each, make, output
from rockelm import _core
from rockelm._common import runtime
from rockelm._common.blocks import LocalBlocks
from rockelm._uncertain.selection import SelectionProblem
from samples import blobs, every_kind

X, y = blobs(300, flipped=0.1)


def fit_and_score(name):
    return output(make(name).fit(X, y), X)


@each(ALL)
def test_threads_forks_pickles_and_clones_agree(name):
    model = make(name).fit(X, y)
    expected = output(model, X)
    assert_array_equal(output(pickle.loads(pickle.dumps(model)), X), expected)
    assert_array_equal(output(clone(model).fit(X, y), X), expected)
    # The fork comes first: a joined Python thread may still be exiting, and hold AddressSanitizer's lock.
    with multiprocessing.get_context("fork").Pool(1) as child:
        results = [child.apply_async(fit_and_score, [name]).get(timeout=120)]
    with ThreadPoolExecutor(4) as threads:
        results += threads.map(fit_and_score, [name] * 4)
    for result in results:
        assert_allclose(result, expected, atol=1e-9)


def test_the_thread_limit_does_not_change_the_fit():
    rows, labels = blobs(5000, flipped=0.1)
    expected = output(make("SFRSTELM", n_hidden=100).fit(rows, labels), X)
    with threadpool_limits(1):
        assert_allclose(output(make("SFRSTELM", n_hidden=100).fit(rows, labels), X), expected, atol=1e-7)


@each([name for name in CLASSIFIERS if "gamma" in make(name).get_params()])
def test_parallel_search_equals_serial(name):
    searches = [GridSearchCV(make(name), {"gamma": [0.1, 0.3]}, cv=2, n_jobs=n).fit(X, y) for n in (1, 2)]
    assert_allclose(*(search.cv_results_["mean_test_score"] for search in searches), atol=0.01)


@each(["TELM", "FRTELM"])
def test_an_interrupt_stops_a_long_fit_and_leaves_no_model(name):
    rng = np.random.default_rng(0)
    model = make(name, tol=0.0, max_iter=10**9, C=1e6, smoothing=1e-6, n_hidden=300)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.5)
            model.fit(rng.normal(size=(20_000, 8)), rng.integers(100, size=20_000))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    with pytest.raises(NotFittedError):
        model.predict(X)


@pytest.fixture
def three_threads(monkeypatch):
    monkeypatch.setattr(runtime, "thread_budget", lambda: 3)


def test_side_by_side_keeps_the_order_and_the_callers_settings(three_threads):
    together = threading.Barrier(3, timeout=60)

    def scaled(item):
        together.wait()
        return item * get_config()["working_memory"]

    with config_context(working_memory=7):
        assert runtime.side_by_side(scaled, range(6)) == [0, 7, 14, 21, 28, 35]


def test_an_inner_loop_takes_the_idle_threads():
    core, together, threads = _core.Runtime(5, 1e9, None), threading.Barrier(5, timeout=60), set()
    both_began, both_ended = (threading.Barrier(2, timeout=60) for _ in range(2))

    def inner(_):
        together.wait()
        threads.add(threading.get_ident())

    def outer(task):
        both_began.wait()
        core.parallel_for(8, inner) if task else [together.wait() for _ in range(2)]
        both_ended.wait()

    core.parallel_for(2, outer)
    assert len(threads) == 4


def test_an_inner_loops_error_is_for_its_caller_to_handle():
    core, finished = _core.Runtime(4, 1e9, None), []

    def outer(task):
        with contextlib.suppress(ZeroDivisionError):
            core.parallel_for(9, lambda inner: 1 / (inner - 4))
            return
        core.parallel_for(3, lambda _: finished.append(task))

    core.parallel_for(3, outer)
    assert sorted(finished) == sorted([0, 1, 2] * 3)


def test_blocks_are_read_one_at_a_time_and_worked_on_together(three_threads):
    reading, together = threading.Lock(), threading.Barrier(3, timeout=60)

    def read(part):
        assert reading.acquire(blocking=False)
        time.sleep(0.01)
        reading.release()
        return part

    def work(block):
        together.wait()
        return block

    assert LocalBlocks(list(range(9)), read).map(work) == list(range(9))


@pytest.mark.filterwarnings("ignore:Column")
@each(["RobustELMClassifier", "RobustELMRegressor"])
def test_a_fit_leaves_another_threads_warning_filters_alone(name, three_threads, monkeypatch):
    """Leaving catch_warnings puts back the filters as they were, which drops one added meanwhile."""
    table, effects = every_kind(600)
    inside, entered, enter, parallel_for = (
        [],
        [],
        warnings.catch_warnings.__enter__,
        _core.Runtime.parallel_for,
    )

    def beside_another_thread(*arguments):
        mark = f"added by another thread {len(marks)}"
        marks.append(mark)
        inside.append(mark)
        with ThreadPoolExecutor(1) as other:
            other.submit(warnings.filterwarnings, "ignore", mark).result()
        parallel_for(*arguments)
        inside.pop()

    marks = []
    monkeypatch.setattr(_core.Runtime, "parallel_for", beside_another_thread)
    monkeypatch.setattr(
        warnings.catch_warnings, "__enter__", lambda self: entered.extend(inside) or enter(self)
    )
    make(name, n_hidden=20).fit(table, sum(effects.values()) > 0)
    assert marks and set(marks) <= {
        each[1].pattern for each in warnings.filters if hasattr(each[1], "pattern")
    }
    assert entered == []


@pytest.mark.parametrize(
    ("n_rows", "width", "lengths"), [(0, 1, [0]), (6, 2, [6]), (9, 3, [1, 4, 4]), (2, 99, [1, 1])]
)
def test_runs_cover_each_row_once_and_in_order(three_threads, monkeypatch, n_rows, width, lengths):
    monkeypatch.setattr(runtime, "_RUN_CELLS", 12)
    values, seen = np.arange(n_rows), []

    def doubled(rows):
        seen.append(len(values[rows]))
        return 2 * values[rows]

    assert_array_equal(runtime.by_runs(doubled, n_rows, width), 2 * values)
    assert sorted(seen) == lengths


def test_loops_within_side_by_side_keep_to_its_threads(three_threads):
    seats = threading.Semaphore(3)

    def work(_):
        assert seats.acquire(blocking=False)
        time.sleep(0.001)
        seats.release()
        return 1

    def loops(count):
        return sum(sum(runtime.side_by_side(work, range(5))) for _ in range(count))

    assert runtime.side_by_side(loops, [1, 20, 2, 9]) == [5, 100, 10, 45]


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("on_main_thread", [True, False])
def test_a_failure_side_by_side_stops_the_others_and_is_raised(three_threads, error, on_main_thread):
    together = threading.Barrier(3, timeout=60)

    def fail_or_go_on(_):
        together.wait()
        if (threading.current_thread() is threading.main_thread()) == on_main_thread:
            raise error("the cause")
        runtime.runtime().parallel_for(10**15, bool)

    with pytest.raises(error, match="the cause"):
        runtime.side_by_side(fail_or_go_on, range(3))
    assert runtime.side_by_side(abs, [-1, -2]) == [1, 2]


def select(seed):
    right = np.random.default_rng(seed).random((300, 20)) < 0.7
    return SelectionProblem(right, 0.01, 1, 0.3).select("bounded", 1e-4, 3)


def test_ctrl_c_still_works_after_osqp_ran_in_threads():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(select, range(8)))
    finally:
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("setting", "expected"), [("3", 3), ("2,1", 2), ("64", 8), ("", 8), ("0", 8), ("all", 8)]
)
def test_omp_num_threads_holds_without_a_known_blas(setting, expected, monkeypatch):
    monkeypatch.setattr(runtime, "_blas_pools", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr(runtime, "_usable_cpus", lambda _: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert runtime.thread_budget() == expected


def budget_on_one_cpu():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with threadpool_limits(4):
        return runtime.thread_budget()


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_affinity_caps_the_threads():
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(budget_on_one_cpu).get(timeout=120) == 1
