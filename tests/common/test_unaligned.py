"""Dask's workers get arrays that start at any byte. `make sanitize` stops at a misaligned read."""

import pickle

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy import sparse

from estimators import ALL, TAKE_SPARSE, each, make, output
from samples import blobs


def received(sent):
    """Return a copy of `sent` whose arrays all start at an odd address."""
    buffers = []
    head = pickle.dumps(sent, protocol=5, buffer_callback=buffers.append)
    shifted = [memoryview(bytearray(b"\0" + bytes(buffer.raw())))[1:] for buffer in buffers]
    return pickle.loads(head, buffers=shifted)


@each(ALL)
def test_unaligned_data_and_models_give_the_same_results(name):
    X, y = blobs(90, 4)
    assert not received(X).flags.aligned
    model = make(name).fit(X, y)
    twin = received(make(name).fit(*received((X, y))))
    assert_allclose(output(twin, received(X)), output(model, X), atol=1e-6)


@each(TAKE_SPARSE)
def test_a_sparse_matrix_may_have_unaligned_indices(name):
    X, y = blobs(90, 4)
    X = sparse.csr_array(X * (np.abs(X) > 0.5))
    assert not received(X).indices.flags.aligned
    model = make(name, scale=None).fit(X, y)
    assert_allclose(output(model, received(X)), output(model, X), atol=1e-6)


@each(["RobustELMClassifier", "RobustELMRegressor"])
def test_a_received_model_finds_its_levels(name):
    X, y = blobs(600, 2)
    frame = pd.DataFrame({"x": X[:, 0], "town": [f"t{level}" for level in np.round(20 * X[:, 1])]})
    model = make(name).fit(frame, y)
    for rows in (frame, frame[:1]):
        assert_allclose(output(received(model), rows), output(model, rows), atol=1e-6)
