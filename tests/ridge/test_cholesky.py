import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg.lapack import dpstrf

from ridge_problems import runtime
from rockelm import _core

pytestmark = pytest.mark.usefixtures("instruction_set")


@pytest.mark.parametrize(("size", "outputs"), [(1, 1), (8, 3), (9, 8), (77, 50), (420, 9)])
def test_solutions_agree_with_lapack(size, outputs):
    rng = np.random.default_rng(size)
    root, cross = rng.normal(size=(2 * size, size)), rng.normal(size=(size, outputs))
    gram = root.T @ root
    planes = _core.solve_ridge(np.tril(gram), cross, np.zeros((size - 1, size - 1)), 0.0, runtime())
    assert_allclose(planes, np.linalg.solve(gram, cross), atol=1e-10)


@pytest.mark.parametrize(("size", "rank"), [(1, 1), (30, 7), (48, 48), (150, 97), (150, 150)])
def test_independent_columns_are_lapacks(size, rank):
    root = np.random.default_rng(size).normal(size=(rank, size))
    _, pivots, found, _ = dpstrf(root.T @ root, tol=1e-8, lower=True)
    assert found == rank
    assert_array_equal(_core.independent_columns(root.T @ root, 1e-8, runtime()), np.sort(pivots[:rank] - 1))
