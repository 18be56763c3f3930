import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.frozen import FrozenEstimator

from estimators import TAKE_SPARSE, each, make, output
from rockelm import HiddenLayer
from samples import blobs


def mostly_zeros():
    X, y = blobs(90, 8, classes=3)
    return X * (np.abs(X) > 0.8), y


@each(TAKE_SPARSE, without=["RobustELMClassifier", "RobustELMRegressor"])
@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize("hidden", ["rbf", "laplace", "relu", "linear"])
def test_sparse_and_dense_copies_give_the_same_fit(name, layout, hidden):
    X, y = mostly_zeros()
    dense, packed = (make(name, hidden=hidden, n_hidden=20, scale=None).fit(A, y) for A in (X, layout(X)))
    for A in (X, layout(X)):
        assert_allclose(output(packed, A), output(dense, X), atol=1e-5)


def test_the_robust_classifier_fits_both_alike_on_a_frozen_layer():
    X, y = mostly_zeros()
    layer = FrozenEstimator(HiddenLayer(n_hidden=20, scale=None, random_state=0).fit(X))
    dense, packed = (make("RobustELMClassifier", hidden=layer).fit(A, y) for A in (X, sparse.csr_array(X)))
    assert_allclose(packed.predict_proba(sparse.csr_array(X)), dense.predict_proba(X), atol=1e-6)


@each(["SFRSTELM", "TELM", "RobustELMClassifier"])
def test_rows_too_wide_to_be_dense_fit(name, monkeypatch):
    X, y = mostly_zeros()
    wide = sparse.hstack([sparse.csr_array((90, 500_000)), sparse.csr_array(X)], "csr")
    for kind in (sparse.csr_array, sparse.csr_matrix):
        monkeypatch.setattr(kind, "toarray", None)
    assert make(name).fit(wide, y).score(wide, y) > 0.85


def test_the_units_of_sparse_columns_do_not_matter():
    X, y = mostly_zeros()
    first, second = sparse.csr_array(X), sparse.csr_array(X * 2.0 ** np.arange(8))
    parameters = {"hidden": "rbf", "n_hidden": 90}
    assert_allclose(
        *(output(make("SFRSTELM", **parameters).fit(A, y), A) for A in (first, second)), atol=1e-3
    )
    # The cells seed a self-tuning model's draws, so it is compared before it makes any.
    scaled = (
        make("RobustELMClassifier").fit(A, y)._model_.predictor.preprocessor(A) for A in (first, second)
    )
    assert_allclose(*(each.filled.data for each in scaled))


def test_dense_only_steps_are_refused():
    X, y = mostly_zeros()
    with pytest.raises(ValueError, match="needs dense input"):
        make("RobustELMClassifier", hidden="ranks").fit(sparse.csr_array(X), y)
    X[0, 0] = np.nan
    with pytest.raises(ValueError, match="only in dense input"):
        make("RobustELMClassifier").fit(sparse.csr_array(X), y)
