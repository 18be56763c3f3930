import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rockelm import noise
from samples import blobs, with_missing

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


def test_outliers_take_numeric_targets_from_other_rows():
    rows, targets = noise.add_outliers(X, X[:, 0], 0.1, random_state=0)
    assert_array_equal(targets != X[:, 0], (rows != X).any(1))
    assert np.isin(targets, X[:, 0]).all()


@pytest.mark.parametrize(("kind", "swapped"), [("mixed", 0.1), ("swap", 0.2), ("decimal", 0)])
def test_wrong_targets_are_other_rows_values_or_slipped_points(kind, swapped):
    true = X[:, 0]
    wrong = noise.corrupt_targets(X, true, 0.2, random_state=0, kind=kind)[1]
    assert np.mean(np.isin(wrong, true) & (wrong != true)) == swapped
    assert np.mean(wrong != true) == 0.2
    slips = [np.mean(wrong == 10 * true), np.mean(wrong == true / 10)]
    assert sum(slips) == pytest.approx(0.2 - swapped)
    assert slips[0] == pytest.approx(slips[1], abs=0.02)


def test_a_swap_draws_evenly_from_the_rows_that_differ():
    true = np.repeat([1.0, 2, 3], [1000, 2000, 3000])
    wrong = noise.corrupt_targets(None, true, 1, random_state=0, kind="swap")[1]
    assert_allclose([np.mean(wrong[true == 2] == value) for value in (1, 2, 3)], [0.25, 0, 0.75], atol=0.03)


@given(
    st.lists(st.sampled_from([0, 0, 0, 1, -7, 1e308, 5e-324]), min_size=1, max_size=20).filter(any),
    st.floats(0, 1),
    st.sampled_from(["mixed", "decimal"]),
)
def test_every_chosen_target_changes(true, level, kind):
    wrong = noise.corrupt_targets(None, true, level, random_state=0, kind=kind)[1]
    changeable = np.count_nonzero(true) if kind == "decimal" else len(true)
    assert np.sum(wrong != true) == min(round(level * len(true)), changeable)
    assert np.isfinite(wrong).all()


@pytest.mark.parametrize("dtype", ["int8", "Int64", "float32", object])
def test_a_series_of_targets_keeps_its_index_and_is_not_rounded(dtype):
    true = pd.Series([33] * 20, np.arange(20) + 7, dtype, "price")
    wrong = noise.corrupt_targets(None, true, 1, random_state=0)[1]
    assert wrong.index.equals(true.index) and wrong.name == "price"
    assert set(wrong) == {3.3, 330}


@pytest.mark.parametrize(
    ("targets", "kind", "cause"),
    [
        (["a", "b"], "mixed", "must hold real numbers"),
        ([], "mixed", "is empty"),
        ([1, None], "mixed", "1 missing"),
        (np.ma.masked_less([1, -99], 0), "mixed", "1 missing"),
        ([1, np.inf], "mixed", "infinity"),
        ([[1, 2], [3, 4]], "mixed", "1d array"),
        ([0, 0], "mixed", "Every target is 0"),
        ([5, 5], "swap", "Every target is 5"),
        ([1, 2], "typo", "kind must be"),
    ],
)
def test_targets_that_cannot_be_corrupted_are_refused(targets, kind, cause):
    with pytest.raises(ValueError, match=cause):
        noise.corrupt_targets(None, targets, 0.5, kind=kind)


def test_masks_have_the_size_they_claim():
    assert np.isnan(noise.mask_features(X, y, 0.3, random_state=0)[0]).mean() == 0.3


@every_noise
def test_noise_is_seeded_and_leaves_its_input_and_missing_values(corrupt):
    rows, labels = with_missing(X, 0.1), y.copy()
    first, second = (corrupt(rows, labels, 0.2, random_state=1) for _ in range(2))
    for a, b in [*zip(first, second, strict=True), (rows, with_missing(X, 0.1)), (labels, y)]:
        assert_array_equal(a, b)
    assert np.isnan(first[0][np.isnan(rows)]).all()
    assert_array_equal(corrupt(rows, labels, 0, random_state=1)[0], rows)


@pytest.mark.parametrize("name", sorted(set(noise.__all__) - {"corrupt_targets"}))
def test_frames_stay_frames(name):
    corrupt = getattr(noise, name)
    frame = pd.DataFrame({"count": np.arange(50), "town": list("ab") * 25}, index=np.arange(50) + 7)
    rows, labels = corrupt(frame, frame["town"].astype("category"), 0.2, random_state=0)
    assert rows.index.equals(frame.index) and labels.index.equals(frame.index)
    assert labels.dtype == "category" and set(rows["town"].dropna()) == {"a", "b"}


@every_noise
def test_a_negative_level_is_refused(corrupt):
    with pytest.raises(ValueError, match="level must be"):
        corrupt(X, y, -0.1)


def test_durations_get_no_numeric_noise():
    X = pd.DataFrame({"size": np.arange(9.0), "wait": pd.to_timedelta(range(9), "h")})
    noisy, _ = noise.add_gaussian_noise(X, np.arange(9), 0.5, random_state=0)
    assert noisy["wait"].equals(X["wait"])
    assert not noisy["size"].equals(X["size"])
