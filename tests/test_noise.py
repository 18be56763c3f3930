import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rockelm import noise
from samples import blobs, with_gaps

X, y = blobs(4000, 3, classes=3)
X = X * [1, 10, 100]
every_noise = pytest.mark.parametrize("corrupt", [getattr(noise, name) for name in noise.__all__])


def added(**options):
    return noise.add_gaussian_noise(X, y, 0.25, random_state=0, **options)[0] - X


def test_gaussian_noise_has_the_size_it_claims():
    assert np.linalg.norm(added()) / np.linalg.norm(X) == pytest.approx(0.25)
    assert_allclose(added(kind="variance").var(0) / X.var(0), 0.25, rtol=0.08)
    moved = added(kind="rows", sigma=2).any(1)
    assert moved.mean() == 0.25
    assert added(kind="rows", sigma=2)[moved].std() == pytest.approx(2, rel=0.05)


def test_flips_have_the_size_they_claim():
    assert np.mean(noise.flip_labels(X, y, 0.2, random_state=0)[1] != y) == 0.2
    flipped = noise.flip_labels(X, y, {1: 0.3}, random_state=0)[1] != y
    assert_allclose([flipped[y == label].mean() for label in range(3)], [0, 0.3, 0], atol=1e-3)


def test_outliers_have_the_size_they_claim():
    rows, labels = noise.add_outliers(X, y, 0.1, random_state=0)
    moved = (rows != X).any(1)
    assert moved.mean() == 0.1
    assert_allclose((rows - X)[moved].std(0) / X.std(0), 10, rtol=0.15)
    assert_array_equal(labels[~moved], y[~moved])
    assert np.mean(labels[moved] == y[moved]) == pytest.approx(1 / 3, abs=0.08)


def test_masks_have_the_size_they_claim():
    assert np.isnan(noise.mask_features(X, y, 0.3, random_state=0)[0]).mean() == 0.3


@every_noise
def test_noise_is_seeded_and_leaves_its_input_and_gaps(corrupt):
    rows, labels = with_gaps(X, 0.1), y.copy()
    first, second = (corrupt(rows, labels, 0.2, random_state=1) for _ in range(2))
    for a, b in [*zip(first, second, strict=True), (rows, with_gaps(X, 0.1)), (labels, y)]:
        assert_array_equal(a, b)
    assert np.isnan(first[0][np.isnan(rows)]).all()
    assert_array_equal(corrupt(rows, labels, 0, random_state=1)[0], rows)


@every_noise
def test_frames_stay_frames(corrupt):
    frame = pd.DataFrame({"count": np.arange(50), "town": list("ab") * 25}, index=np.arange(50) + 7)
    rows, labels = corrupt(frame, frame["town"].astype("category"), 0.2, random_state=0)
    assert rows.index.equals(frame.index) and labels.index.equals(frame.index)
    assert labels.dtype == "category" and set(rows["town"].dropna()) == {"a", "b"}


@every_noise
def test_a_negative_level_is_refused(corrupt):
    with pytest.raises(ValueError, match="level must be"):
        corrupt(X, y, -0.1)
