import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit
from sklearn.datasets import load_diabetes
from sklearn.frozen import FrozenEstimator

from rockelm import SFRSTELM, TELM, HiddenLayer, SoftScaler, _core
from rockelm._table.scaling import Scaling, quantiles
from samples import blobs

KINDS = ["rbf", "laplace", "sigmoid", "relu", "tanh", "linear"]
X, y = blobs(150, 5)


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 4)), max_size=40))
def test_weighted_quantiles_are_those_of_repeated_values(cells):
    values, counts = np.array([(1, 1), *cells]).T
    levels = [0, 0.25, 0.5, 0.75, 1]
    expected = np.quantile(values.repeat(counts), levels, method="averaged_inverted_cdf")
    assert_allclose(quantiles(values[:, None], 0.1 * counts, levels)[:, 0], expected)


def test_soft_scaler_follows_its_formula():
    low, median, high = np.quantile(X, [0.25, 0.5, 0.75], axis=0, method="averaged_inverted_cdf")
    z = (X - median) / ((high - low) / 1.349)
    assert_allclose(SoftScaler().fit_transform(X), 3 * z / np.hypot(3, z), atol=1e-12)


def test_flat_columns_fall_back_to_the_deviation_and_then_to_one():
    mostly_zero = np.where(np.arange(150) % 10, 0, X[:, 0])
    spoiled = np.r_[mostly_zero[:-1], 1e200]
    scaler = SoftScaler().fit(np.column_stack([mostly_zero, spoiled, np.full(150, 3), np.full(150, np.nan)]))
    assert_allclose(scaler.scale_, [mostly_zero.std(), mostly_zero[:-1].std(), 1, 1])


def test_ranks_interpolate_between_knots_and_average_ties():
    scaling = Scaling(np.zeros(1), np.ones(1), knots=np.array([[0.0], [1], [1], [1], [5]]))
    assert_allclose(
        scaling.apply(np.array([[-1], [0], [0.5], [1], [3], [5], [9]]))[:, 0], [0, 0, 1 / 8, 0.5, 7 / 8, 1, 1]
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_hidden", [1, 37, 70])
def test_nodes_follow_their_formulas(kind, n_hidden, instruction_set):
    layer = HiddenLayer(hidden=kind, n_hidden=n_hidden, random_state=0).fit(X)
    rows = np.vstack([X, [1e200, 0, 0, 0, -1e200]])
    z, c = SoftScaler().fit(X).transform(rows), layer.components_
    expected = {
        "rbf": lambda: np.exp(-layer.gamma_ * cdist(z, c, "sqeuclidean")),
        "laplace": lambda: np.exp(-layer.gamma_ * cdist(z, c, "cityblock")),
        "sigmoid": lambda: expit(z @ c.T + layer._nodes_.biases),
        "tanh": lambda: np.tanh(z @ c.T + layer._nodes_.biases),
        "relu": lambda: np.maximum(z @ c.T + layer._nodes_.biases, 0),
        "linear": lambda: z,
    }[kind]()
    assert_allclose(layer.transform(rows), expected, atol=1e-13)


def test_the_vector_exponential_is_accurate_over_its_range(instruction_set):
    layer = HiddenLayer(hidden="laplace", gamma=1.0, scale=None).fit(np.zeros((1, 1)))
    x = np.linspace(0, 299, 5000)[:, None]
    assert_allclose(layer.transform(x), np.exp(-x), rtol=1e-15)
    assert layer.transform([[1e300]]) == 0


@pytest.mark.parametrize("model", [SFRSTELM(random_state=0), TELM(tol=1e-11, max_iter=10**5, random_state=0)])
@pytest.mark.parametrize("use_blas", [True, False])
def test_back_ends_and_instruction_sets_agree(model, use_blas, instruction_set):
    rows, labels = blobs(200, 5, classes=5, flipped=0.1)
    try:
        _core.use_scipy_blas(use_blas)
        assert ("BLAS" in _core.build_info()["level3"]) == use_blas
        scores = model.fit(rows, labels).decision_function(rows)
    finally:
        _core.use_scipy_blas(True)
    _core.use_instruction_set("baseline")
    assert_allclose(scores, model.fit(rows, labels).decision_function(rows), atol=1e-4)


def test_the_default_width_follows_the_median_distance():
    layer = HiddenLayer(hidden="laplace", n_hidden=50, random_state=0).fit(X)
    assert layer.gamma_ == pytest.approx(1 / np.median(pdist(layer.components_, "cityblock")))


def test_the_papers_layer_has_uniform_weights_over_the_unit_cube():
    layer = HiddenLayer(hidden="sigmoid", scale="minmax", random_state=0).fit(X)
    assert_allclose([layer.components_.min(), layer.components_.max()], [-1, 1], atol=0.01)
    assert_allclose(
        HiddenLayer(hidden="linear", scale="minmax").fit_transform(X), (X - X.min(0)) / np.ptp(X, axis=0)
    )


@pytest.mark.parametrize("rows", [500, 60_000])
def test_centres_come_from_every_class(rows):
    table, labels = np.arange(rows, dtype=float)[:, None], np.arange(rows) == 7
    assert 7 in HiddenLayer(n_hidden=4, gamma=1.0, scale=None, random_state=0).fit(table, labels).components_


def test_dependent_centres_are_dropped():
    assert HiddenLayer(n_hidden=150, random_state=0).fit(X[:, :1]).n_hidden_ < 40


def test_one_seed_gives_every_elm_the_same_nodes():
    layer = HiddenLayer(n_hidden=30, random_state=3).fit(X, y)
    for model in (
        SFRSTELM(n_hidden=30, random_state=3),
        TELM(n_hidden=30, random_state=3),
        TELM(hidden=FrozenEstimator(layer)),
    ):
        assert_array_equal(model.fit(X, y).hidden_layer_.components_, layer.components_)


def test_a_frozen_layer_must_match_the_table():
    frame = pd.DataFrame(X, columns=list("abcde"))
    model = SFRSTELM(hidden=FrozenEstimator(HiddenLayer().fit(frame)))
    with pytest.raises(ValueError, match="5 columns"):
        model.fit(frame.iloc[:, :3], y)
    with pytest.raises(ValueError, match="another order"):
        model.fit(frame.iloc[:, ::-1], y)
    with pytest.raises(ValueError, match="fitted HiddenLayer"):
        SFRSTELM(hidden=FrozenEstimator(SoftScaler().fit(X))).fit(X, y)


@given(st.integers(0, 1000), st.integers(2, 40))
def test_ranks_agree_with_numpy_for_any_knots(seed, count):
    rng = np.random.default_rng(seed)
    knots, table = np.sort(rng.integers(8, size=(count, 3)), axis=0), rng.integers(-2, 18, (21, 3)) / 2
    ranks = Scaling(np.zeros(3), np.ones(3), knots=knots.astype(float)).apply(table)
    for found, x, column in zip(ranks.T, table.T, knots.T, strict=True):
        sides = [np.interp(x + shift, column, np.linspace(0, 1, count)) for shift in (-1e-9, 1e-9)]
        assert_allclose(found, np.mean(sides, axis=0), atol=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [60, 442])
def test_whole_amounts_are_not_taken_for_classes(rows):
    X, y = (each[:rows] for each in load_diabetes(return_X_y=True))
    layer = HiddenLayer(n_hidden=20, random_state=0)
    np.testing.assert_array_equal(layer.fit_transform(X, y), layer.fit_transform(X))
