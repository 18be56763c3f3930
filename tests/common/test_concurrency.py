import multiprocessing
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_limits

from estimators import ALL, CLASSIFIERS, each, make, output
from samples import blobs

X, y = blobs(300, flipped=0.1)


def fit_and_score(name):
    return output(make(name).fit(X, y), X)


@each(ALL)
def test_threads_forks_pickles_and_clones_agree(name):
    model = make(name).fit(X, y)
    expected = output(model, X)
    assert_array_equal(output(pickle.loads(pickle.dumps(model)), X), expected)
    assert_array_equal(output(clone(model).fit(X, y), X), expected)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(fit_and_score, [name] * 4))
    with multiprocessing.get_context("fork").Pool(1) as child:
        results.append(child.apply_async(fit_and_score, [name]).get(timeout=120))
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
            model.fit(rng.normal(size=(20_000, 8)), rng.integers(2, size=20_000))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    with pytest.raises(NotFittedError):
        model.predict(X)
