import os
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from rockelm import datasets
from rockelm.datasets import _benchmarks, load_benchmark


@pytest.mark.parametrize("name", ["make_xor", "make_banana", "make_boundary_noise", "make_ndc"])
def test_generators_are_seeded_and_learnable(name):
    X, y = getattr(datasets, name)(600, random_state=0)
    assert_array_equal(X, getattr(datasets, name)(600, random_state=0)[0])
    assert len(X) == 600 and set(y) == {0, 1}
    assert SVC(C=10).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.85


def test_boundary_noise_has_the_papers_gaussians():
    X, y = datasets.make_boundary_noise(20_000, noise=0, random_state=0)
    assert_allclose(
        [X[y == 1].mean(), X[y == 1].var(), X[y == 0].mean(), X[y == 0].var()],
        [-0.38, 0.1, 0.38, 0.03],
        atol=0.01,
    )


def test_a_benchmark_comes_from_the_argument_or_the_environment(tmp_path, monkeypatch):
    pd.DataFrame({"a": [1, None], "target": ["x", "y"]}).to_csv(tmp_path / "toy.csv.gz", index=False)
    assert_array_equal(load_benchmark("toy", tmp_path)[0], [[1], [np.nan]])
    monkeypatch.setenv("ROCKELM_DATA", str(tmp_path))
    assert load_benchmark("toy")[1].tolist() == ["x", "y"]
    with pytest.raises(ValueError, match=r"Unknown benchmark 'tyo'.*'toy'"):
        load_benchmark("tyo")
    (tmp_path / "bad.csv.gz").write_text("not gzip")
    with pytest.raises(ValueError, match="not a gzipped CSV"):
        load_benchmark("bad")


def test_openml_categories_become_codes(tmp_path, monkeypatch):
    frame = pd.DataFrame({"vote": pd.Categorical(["n", "y", None])})
    monkeypatch.setattr(_benchmarks, "fetch_openml", lambda **_: (frame, pd.Series(list("aba"))))
    assert_array_equal(load_benchmark("vote", tmp_path)[0], [[0], [1], [np.nan]])


def test_wholesale_keeps_its_seven_original_columns(tmp_path, monkeypatch):
    frame = pd.DataFrame([range(8)], columns=[*(f"V{number}" for number in range(1, 8)), "Region"])
    monkeypatch.setattr(_benchmarks, "fetch_openml", lambda **_: (frame, pd.Series(["1"])))
    assert_array_equal(load_benchmark("wholesale", tmp_path)[0], [range(7)])


def test_no_network_gets_a_clear_message(tmp_path, monkeypatch):
    def offline(**_):
        raise URLError("no route")

    monkeypatch.setattr(_benchmarks, "fetch_openml", offline)
    with pytest.raises(OSError, match=r"OpenML.*ROCKELM_DATA"):
        load_benchmark("sonar", tmp_path)


@pytest.mark.skipif("ROCKELM_DATA" not in os.environ, reason="ROCKELM_DATA names no folder of benchmark sets")
def test_a_real_set_has_its_published_shape():
    X, y = load_benchmark("vote")
    assert (X.shape, np.isnan(X).sum(), len(set(y))) == ((435, 16), 392, 2)
