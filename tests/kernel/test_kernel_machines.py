import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, OneClassSVM

from estimators import KERNEL_MACHINES, each, make
from oracles import solve_qp
from rockelm import QHSVM, SVDD, THSVM, BinaryTreeClassifier, PinSVM
from samples import blobs

EXACT = {"scale": None, "gamma": 0.4, "tol": 1e-9}
kernels = pytest.mark.parametrize("kernel", ["linear", "rbf"])
seeds = pytest.mark.parametrize("seed", range(3))


def problem(seed, kernel):
    """Return off-centre rows, their labels, weights and kernel matrix."""
    X, y = blobs(40, 3, gap=2.0, seed=seed)
    X += 2
    K = X @ X.T if kernel == "linear" else np.exp(-0.4 * cdist(X, X, "sqeuclidean"))
    return X, y, np.random.default_rng(seed).uniform(0.5, 2, len(y)), K


def coefficients(model, plane, rows=40):
    dense = np.zeros(rows)
    dense[model.support_] = model.dual_coef_[plane]
    return dense


def shares(weights, members):
    return weights * members / weights[members].sum()


def box_qp(P, q, lower, upper, sums, least, most=None):
    limits = np.r_[lower, least], np.r_[upper, least if most is None else most]
    return solve_qp(P, q, np.vstack([np.eye(len(q)), sums]), *limits)[1]


def distances(K, centre):
    return np.diag(K) - 2 * K @ centre + centre @ K @ centre


def pinball(u, tau):
    return np.maximum(u, -tau * u)


@kernels
@seeds
@pytest.mark.parametrize("tau", [0, 0.3])
def test_pin_svm_reaches_the_optimum(kernel, seed, tau):
    X, y, s, K = problem(seed, kernel)
    model, sign = PinSVM(C=2, tau=tau, kernel=kernel, **EXACT).fit(X, y, s), 2.0 * y - 1
    best = box_qp(K * np.outer(sign, sign), -np.ones(40), -2 * tau * s, 2 * s, sign, 0)
    a = coefficients(model, 0)
    assert a @ K @ a / 2 - a @ sign == pytest.approx(best, rel=1e-6)
    primal = a @ K @ a / 2 + 2 * s @ pinball(1 - sign * model.decision_function(X), tau)
    assert primal == pytest.approx(-best, rel=1e-6)


@kernels
@seeds
@pytest.mark.parametrize("negatives", [0, 4])
def test_svdd_reaches_the_optimum(kernel, seed, negatives):
    X, _, s, K = problem(seed, kernel)
    out = np.arange(40) < negatives
    model = SVDD(nu=0.3, C_negative=0.05, kernel=kernel, **EXACT).fit(X, np.where(out, -1, 1), s)
    upper, lower = shares(s, ~out) / 0.3, -0.05 * s * out
    best = box_qp(2 * K, -np.diag(K), lower, upper, np.ones(40), 1)
    a = coefficients(model, 0)
    assert a @ K @ a - a @ np.diag(K) == pytest.approx(best, rel=1e-6)
    excess = distances(K, a) - model.radius_**2
    assert_allclose(model.decision_function(X), -excess, atol=1e-8)
    primal = model.radius_**2 + upper @ np.maximum(excess, 0) + lower @ np.minimum(excess, 0)
    assert primal == pytest.approx(-best, rel=1e-6)


@kernels
@seeds
@pytest.mark.parametrize("v", [0, 0.6])
def test_thsvm_reaches_the_optimum(kernel, seed, v):
    X, y, s, K = problem(seed, kernel)
    model = THSVM(C=3, repulsion=v, kernel=kernel, **EXACT).fit(X, y, s)
    for label in (0, 1):
        own, other = shares(s, y == label), shares(s, y != label)
        q = -(v * K @ other + (1 - v) * np.diag(K) / 2)
        best = box_qp(K, q, 0 * own, 3 * own, np.ones(40), 1)
        centre, square = coefficients(model, label), model.radii_[label] ** 2
        a, d = (1 - v) * centre + v * other, distances(K, centre)
        assert a @ K @ a / 2 + q @ a == pytest.approx(best, rel=1e-6)
        dual = -(2 * best + v**2 * other @ K @ other) / (1 - v) - v * other @ np.diag(K)
        assert square - v * other @ d + 3 * own @ np.maximum(d - square, 0) == pytest.approx(dual, rel=1e-6)


@kernels
@seeds
@pytest.mark.parametrize(
    ("C", "tau", "ratio"), [(1.3, 0, None), (2, 0.2, None), (6, 0.1, None), (2, 0.1, 0.5)]
)
def test_qhsvm_reaches_the_optimum(kernel, seed, C, tau, ratio):
    X, y, s, K = problem(seed, kernel)
    v = 0.3
    model = QHSVM(C=C, tau=tau, compactness=v, surround_ratio=ratio, kernel=kernel, **EXACT).fit(X, y, s)
    bound = model.surrounding_ if ratio else np.ones(40, dtype=bool)
    for label in (0, 1):
        own = y == label
        inner, outer, core = (
            shares(s, own & bound),
            shares(s, ~own & bound),
            shares(s, own & ~bound if ratio else own),
        )
        q, sums = 2 * K @ core - np.diag(K), [np.ones(40), own]
        box = -C * (tau * inner + outer), C * (inner + tau * outer)
        best = box_qp(2 * K / v, q, *box, sums, [0, 1], [0, np.inf])
        centre = coefficients(model, label)
        a, d = v * (centre - core), distances(K, centre)
        assert a @ K @ a / v + q @ a == pytest.approx(best, rel=1e-6)
        R, Q = model.radii_[label] ** 2, model.outer_radii_[label] ** 2
        primal = R - Q + C * inner @ pinball(d - R, tau) + C * outer @ pinball(Q - d, tau) + v * core @ d
        assert primal == pytest.approx(v * core @ distances(K, core) - best, rel=1e-6)
        assert Q >= R


def test_a_radius_without_free_multipliers_lies_between_the_rows():
    X = np.array([[-3.0], [-1], [1], [3]]) + 10
    model = SVDD(nu=0.5, kernel="linear", **EXACT).fit(X)
    assert_allclose(coefficients(model, 0, 4), [0.5, 0, 0, 0.5])
    assert 1 <= model.radius_ <= 3


@kernels
@pytest.mark.parametrize("classes", [2, 4])
def test_pin_svm_without_tau_is_the_svm(kernel, classes):
    X, y = blobs(300, classes=classes, gap=2)
    ours, theirs = (
        PinSVM(tau=0, kernel=kernel, **EXACT).fit(X, y),
        SVC(kernel=kernel, gamma=0.4, tol=1e-8).fit(X, y),
    )
    assert np.mean(ours.predict(X) == theirs.predict(X)) > 0.99  # tied votes are broken differently
    if classes == 2:
        assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


def test_rbf_svdd_is_the_one_class_svm():
    X, _ = blobs(200)
    ours, theirs = SVDD(nu=0.2, **EXACT).fit(X), OneClassSVM(nu=0.2, gamma=0.4, tol=1e-8).fit(X)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X) * 2 / (0.2 * 200), atol=1e-6)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(1.2, 4), st.floats(0, 1))
def test_the_share_outside_a_quantile_sphere_follows_tau(C, tau):
    """Multipliers are C / n outside and -tau C / n inside, and they sum to 1."""
    X, y = blobs(400, 2, gap=12)
    model = QHSVM(C=C, tau=tau, compactness=5, kernel="linear", **EXACT).fit(X, y)
    centre = coefficients(model, 0, 400) @ X
    outside = np.linalg.norm(X[y == 0] - centre, axis=1) > model.radii_[0]
    assert outside.mean() == pytest.approx((1 / C + tau) / (1 + tau), abs=0.02)


@kernels
def test_the_density_follows_its_formula_and_finds_the_rim(kernel):
    X, y = blobs(300, 2, gap=8)
    model = QHSVM(surround_ratio=0.2, kernel=kernel, **EXACT).fit(X, y)
    cloud = X[y == 0]
    D = cdist(cloud, cloud, "sqeuclidean")
    D = D if kernel == "linear" else 2 - 2 * np.exp(-0.4 * D)
    expected = []
    for row in D:
        near = np.argsort(row)[1:9]
        q = 1 + (row[near].mean() - D[np.ix_(near, near)].mean() / 2) / row[near].mean()
        expected.append(np.exp(-q * row[near] / (D.sum() / (150 * 149))).sum())
    assert_allclose(model.density_[y == 0], expected, rtol=1e-9)
    radius, rim = np.linalg.norm(cloud - cloud.mean(0), axis=1), model.surrounding_[y == 0]
    assert rim.sum() == 30
    assert np.mean(radius[rim] > np.quantile(radius, 0.7)) >= 0.9


@each(KERNEL_MACHINES)
def test_a_small_cache_changes_nothing(name):
    X, y = blobs(1500, gap=1.5)
    with config_context(working_memory=0.1):
        cramped = make(name, tol=1e-8).fit(X, y)
    assert_allclose(
        cramped.decision_function(X), make(name, tol=1e-8).fit(X, y).decision_function(X), atol=1e-4
    )


@pytest.mark.parametrize("ratio", [None, 0.4])
def test_a_problem_of_many_working_sets_closes_its_duality_gap(ratio):
    X, y = blobs(1500, gap=2)
    model, K = QHSVM(surround_ratio=ratio, **EXACT).fit(X, y), np.exp(-0.4 * cdist(X, X, "sqeuclidean"))
    own, bound, s = y == 0, model.surrounding_ if ratio else y >= 0, np.ones(1500)
    inner, outer, core = (
        shares(s, own & bound),
        shares(s, ~own & bound),
        shares(s, own & ~bound if ratio else own),
    )
    centre, v = coefficients(model, 0, 1500), model.compactness
    a, d, R, Q = v * (centre - core), distances(K, centre), model.radii_[0] ** 2, model.outer_radii_[0] ** 2
    losses = inner @ pinball(d - R, model.tau) + outer @ pinball(Q - d, model.tau)
    dual = v * core @ distances(K, core) - a @ K @ a / v - a @ (2 * K @ core - 1)
    assert R - Q + model.C * losses + v * core @ d == pytest.approx(dual, rel=1e-6)


@each(KERNEL_MACHINES)
def test_the_iteration_cap_warns(name):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        make(name, max_iter=2).fit(*blobs(gap=1))


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (QHSVM(C=1), "C"),
        (QHSVM(compactness=0), "compactness"),
        (THSVM(C=0.5), "C"),
        (THSVM(repulsion=1), "repulsion"),
    ],
)
def test_unbounded_problems_are_refused_with_the_range(model, name):
    with pytest.raises(ValueError, match=rf"{name} must be .*[01]"):
        model.fit(*blobs())


@pytest.mark.parametrize("estimator", [None, SVC(), GaussianNB()])
def test_the_tree_splits_distant_groups_first(estimator):
    X, y = blobs(200, classes=4, gap=6)
    X = np.column_stack([X, np.outer(y >= 2, np.full(6, 9.0))])
    model = BinaryTreeClassifier(estimator).fit(X, y)
    assert_array_equal(model.sides_[0] * model.sides_[0, 0], [1, 1, -1, -1])
    assert len(model.estimators_) == 3
    assert model.score(X, y) > 0.95
