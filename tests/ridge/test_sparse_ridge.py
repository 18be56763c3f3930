import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import Ridge

from ridge_problems import runtime
from rockelm import _core

RNG = np.random.default_rng(0)
X = sparse.csr_array(RNG.normal(size=(120, 200)) * (RNG.random((120, 200)) < np.linspace(0, 0.2, 200)))
Y, WEIGHTS = RNG.normal(size=(120, 3)), RNG.integers(0, 4, 120) / 2


def solve(targets, folds, start=(), max_iter=500, threads=2, table=X):
    start = np.asarray(start, dtype=float)
    return _core.sparse_ridge(table, targets.T, WEIGHTS, folds, 0.7, start, 1e-11, max_iter, runtime(threads))


@pytest.mark.parametrize(("n_folds", "outputs"), [(8, 1), (2, 1), (7, 3)])
def test_each_fold_is_scikit_learns_ridge_without_it(n_folds, outputs, instruction_set):
    folds = np.arange(120) % n_folds
    fit = solve(Y[:, :outputs], folds)
    assert fit.converged
    assert fit.coef.shape == (200, n_folds * outputs) and fit.coef.flags.c_contiguous
    for fold, coef in enumerate(np.split(fit.coef, n_folds, axis=1)):
        rest = folds != fold
        peer = Ridge(0.7, fit_intercept=False).fit(X[rest].toarray(), Y[rest, :outputs], WEIGHTS[rest])
        assert_allclose(coef.T, np.atleast_2d(peer.coef_), atol=1e-8)
        assert_allclose(fit.held_out.T[~rest], X[~rest] @ coef, atol=1e-12)


def test_a_warm_start_saves_steps_and_threads_change_no_bit():
    folds = np.arange(120) % 8
    cold = solve(Y, folds)
    assert solve(Y, folds, cold.coef).iterations <= 1 < cold.iterations
    assert_array_equal(solve(Y, folds, threads=1).coef, cold.coef)
    assert solve(Y, folds, max_iter=2).outcome == _core.Outcome.out_of_iterations


def test_nothing_to_fit_gives_zeros():
    for fit in solve(Y, np.zeros(120, dtype=np.int64)), solve(0 * Y, np.arange(120) % 2, np.ones((200, 6))):
        assert fit.converged
        assert not fit.coef.any() and not fit.held_out.any()


def test_mismatched_arguments_are_refused():
    folds = np.arange(120) % 2
    with pytest.raises(ValueError, match="needs a fold"):
        solve(Y, folds - 1)
    with pytest.raises(ValueError, match="starting coefficients"):
        solve(Y, folds, np.zeros((200, 2)))
    with pytest.raises(ValueError, match="finite"):
        solve(Y, folds, table=X * np.nan)
