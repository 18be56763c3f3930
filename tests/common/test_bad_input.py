"""Awkward input gives every estimator the right result, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError

from estimators import ALL, CLASSIFIERS, DUAL, TAKE_NAN, TAKE_SPARSE, WEIGHTED, each, make, output
from samples import blobs

pytestmark = pytest.mark.filterwarnings("ignore:Nearly all rows")

X, y = blobs()
X_TEST, Y_TEST = blobs(400, seed=1)


def accuracy(name, X_train, change=lambda X: X):
    return make(name).fit(change(X_train), y).score(change(X_TEST), Y_TEST)


SINGULAR = {
    "eight unscaled rows": (X[:8] * [1, 1e3, 1e-3, 1e5], np.arange(8) % 2, {"scale": None}),
    "more nodes than rows": (X[:20], y[:20], {"hidden": "sigmoid", "n_hidden": 60}),
    "more columns than rows": (*blobs(10, 40), {}),
    "duplicate rows": (np.tile(X[:6], (10, 1)), np.tile(np.arange(6) % 2, 10), {}),
    "duplicate columns": (np.tile(X, 3), y, {"hidden": "linear", "kernel": "linear"}),
    "identical rows": (np.ones((12, 3)), np.arange(12) % 2, {}),
    "huge unscaled cell": (np.vstack([X[1:], np.full(4, 1e200)]), y, {"scale": None}),
}


@each(ALL)
@pytest.mark.parametrize("case", SINGULAR)
def test_singular_systems_fit(name, case):
    rows, labels, parameters = SINGULAR[case]
    assert np.isfinite(output(make(name, **parameters).fit(rows, labels), rows)).all()


@each(CLASSIFIERS)
def test_flat_columns_do_no_harm(name):
    def widen(rows):
        flat = [np.full(len(rows), 7.0), np.arange(len(rows)) % 10 == 0]
        return np.column_stack([rows, *flat, *[np.full(len(rows), np.nan)] * (name in TAKE_NAN)])

    assert accuracy(name, X, widen) > accuracy(name, X) - 0.04


@each(CLASSIFIERS)
@pytest.mark.parametrize(("dtype", "value"), [(np.float32, 1e30), (float, 1e200), (float, -1.7e308)])
def test_a_huge_cell_does_no_harm(name, dtype, value):
    spoiled = X.astype(dtype)
    spoiled[3, 0] = value
    assert accuracy(name, spoiled) > accuracy(name, X) - 0.02
    assert np.isfinite(output(make(name).fit(X, y), spoiled)).all()


@each(CLASSIFIERS)
def test_offset_columns_do_no_harm(name):
    assert accuracy(name, X, lambda rows: rows + 1e9) > accuracy(name, X) - 0.02


@each(ALL)
@pytest.mark.parametrize(("value", "word"), [(np.inf, "infinity"), (np.nan, "NaN")])
def test_non_finite_cells_are_refused_unless_missing_values_are_allowed(name, value, word):
    spoiled = X.copy()
    spoiled[5, 1] = value
    if word == "NaN" and name in TAKE_NAN:
        assert np.isfinite(output(make(name).fit(spoiled, y), X)).all()
        return
    with pytest.raises(ValueError, match=word):
        make(name).fit(spoiled, y)
    with pytest.raises(ValueError, match=word):
        output(make(name).fit(X, y), spoiled)


@each(CLASSIFIERS)
@pytest.mark.parametrize("sizes", [(20, 20, 1), (1, 100)])
def test_tiny_classes_fit(name, sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.random.default_rng(0).normal(size=(len(labels), 3)) + 6 * np.eye(3)[labels]
    model = make(name).fit(rows, labels)
    assert_array_equal(model.classes_, np.arange(len(sizes)))
    assert model.score(rows, labels) > 0.9


@each(sorted(set(CLASSIFIERS) & set(WEIGHTED)))
@pytest.mark.parametrize("absent", [0, 1, 2])
def test_a_class_of_zero_weight_keeps_its_column_and_is_never_predicted(name, absent):
    rows, labels = blobs(classes=3, gap=5)
    model = make(name).fit(rows, labels, sample_weight=labels != absent)
    assert model.decision_function(rows).shape == (len(rows), 3)
    assert absent not in model.predict(rows)
    assert model.score(rows[labels != absent], labels[labels != absent]) > 0.95


@each(CLASSIFIERS)
def test_one_class_is_refused(name):
    with pytest.raises(ValueError, match="one class"):
        make(name).fit(X, np.zeros(len(X)))


@each(CLASSIFIERS)
@pytest.mark.parametrize(
    "names", [["yes", "no"], [True, False], [1, 2], [7, 0, 2], pd.Categorical(["b", "c", "a"])]
)
def test_labels_come_back_in_their_own_type_and_follow_the_scores(name, names):
    rows, codes = blobs(classes=len(names), gap=5)
    labels = pd.Series(names).iloc[codes]
    model = make(name).fit(rows, labels)
    predicted, scores = model.predict(rows), model.decision_function(rows)
    assert predicted.dtype == np.asarray(labels).dtype
    assert np.mean(predicted == np.asarray(labels)) > 0.95
    assert model.classes_.tolist() == sorted(names)
    assert_array_equal(model.classes_[scores.argmax(1) if scores.ndim == 2 else 1 * (scores > 0)], predicted)
    if hasattr(model, "predict_proba"):
        assert_array_equal(model.classes_[model.predict_proba(rows).argmax(1)], predicted)


@each(CLASSIFIERS)
@pytest.mark.parametrize("labels", [[0, 1, np.nan], ["a", "b", None], ["a", "b", np.nan], [0, 1, pd.NA]])
def test_missing_labels_are_refused(name, labels):
    with pytest.raises(ValueError, match="missing labels"):
        make(name).fit(X, labels * 40)


@each(WEIGHTED)
def test_integer_weights_equal_repeated_rows(name):
    rows, labels = blobs(60, gap=2)
    counts = np.random.default_rng(0).integers(0, 4, 60)
    parameters = {"n_hidden": 20} | ({"tol": 1e-10, "max_iter": 10**6} if name in DUAL else {})
    weighted = make(name, **parameters).fit(rows, labels, sample_weight=counts)
    repeated = make(name, **parameters).fit(rows.repeat(counts, 0)[::-1], labels.repeat(counts)[::-1])
    assert_allclose(output(weighted, X_TEST), output(repeated, X_TEST), atol=1e-3 if name in DUAL else 1e-7)


@each(WEIGHTED)
@pytest.mark.parametrize(
    ("weights", "word"), [(-np.ones(120), "negative"), (np.zeros(120), "zero"), ([1, 2], "shape")]
)
def test_bad_weights_are_refused(name, weights, word):
    with pytest.raises(ValueError, match=word):
        make(name).fit(X, y, sample_weight=weights)


@each(ALL)
def test_layout_and_type_do_not_change_the_fit(name, tmp_path):
    bits = np.random.default_rng(0).random((80, 8)) < 0.3 + 0.4 * y[:80, None]
    plain = bits.astype(float)
    np.save(tmp_path / "rows.npy", plain)
    expected = output(make(name).fit(plain, y[:80]), plain)
    layouts = [
        np.asfortranarray(plain),
        plain.repeat(2, 1)[:, ::2],
        np.load(tmp_path / "rows.npy", mmap_mode="r"),
    ]
    for rows in layouts + [bits.astype(dtype) for dtype in ("?", "i8", "u1", "f4", ">f8")]:
        tolerance = 1e-5 if rows.dtype == np.float32 else 1e-9  # twin models then map in single precision
        assert_allclose(output(make(name).fit(rows, y[:80]), rows), expected, atol=tolerance)
        assert_array_equal(rows, bits)


@each(ALL, without=TAKE_SPARSE)
def test_sparse_input_is_refused_where_unsupported(name):
    with pytest.raises(TypeError, match=r"[Ss]parse"):
        make(name).fit(sparse.csr_array(X), y)


@each(ALL)
def test_every_parameter_is_checked(name):
    for parameter in make(name).get_params(deep=False):
        for value in ("nonsense", -3, np.nan):
            with pytest.raises(ValueError, match=f"^{parameter} (must be|has .nonsense.)"):
                make(name, **{parameter: value}).fit(X, y)


@each(ALL)
def test_a_failed_fit_changes_nothing(name):
    spoiled = np.full((120, 2), np.inf)
    model = make(name)
    with pytest.raises(ValueError, match="infinity"):
        model.fit(spoiled, y)
    with pytest.raises(NotFittedError):
        output(model, X)
    before = output(model.fit(X, y), X)
    with pytest.raises(ValueError, match="infinity"):
        model.fit(spoiled, y)
    assert_array_equal(output(model, X), before)


@each(CLASSIFIERS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_near_duplicates_with_opposite_labels_end(name):
    rows, labels = np.vstack([X, X + 1e-9]), np.r_[y, 1 - y]
    assert np.isfinite(output(make(name, C=1e6).fit(rows, labels), rows)).all()


@each([name for name in ALL if "n_hidden" in make(name).get_params()])
def test_an_impossible_layer_is_refused(name):
    rows = np.broadcast_to(np.arange(1e6)[:, None], (10**6, 1))
    with pytest.raises(ValueError, match=r"GB of memory.*(n_hidden|fewer nodes)"):
        make(name, n_hidden=10**6).fit(rows, np.arange(10**6) % 2)
