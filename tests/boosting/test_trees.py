"""The core's trees against NumPy: bins, one tree by brute force, and whole fits."""

import signal
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import log_loss, mean_tweedie_deviance

from rockelm import _core
from rockelm._common.runtime import runtime
from rockelm._layers.layer import probabilities
from rockelm._layers.thresholds import thresholds

L2, RATE = 2.0, 0.3
SEVERAL_CHUNKS = 270_001  # rows, in chunks of 131,072 that threads share
EXHAUSTIVE = {
    "rate_growth": 0,
    "gain_noise": 0,
    "column_share": 1,
    "by_gain": 0,
    "split_rows": 10**9,
}
NUMBERS, LEVELS = _core.ColumnType.numbers, _core.ColumnType.levels


def problem(seed, classes, rows=400):
    """Column 1 has missing values (bin 0), and column 3 levels."""
    rng = np.random.default_rng(seed)
    bins = np.asfortranarray(rng.integers([1, 0, 1, 1], [20, 7, 3, 6], (rows, 4)), np.uint8)
    score = np.sin(bins[:, 0] / 3) + rng.normal(size=7)[bins[:, 1]] + 1.5 * (bins[:, 3] == 3)
    score += rng.normal(size=rows)
    y = score if classes == 0 else np.argsort(np.argsort(score)) * classes // rows
    return (
        bins,
        y.astype("f4"),
        rng.uniform(0.5, 2, rows).astype("f4"),
        rng.integers(2, size=rows, dtype="u1"),
    )


def loss_for(classes):
    objectives = {0: _core.SquaredError, 2: _core.BinomialLoss}
    return objectives[classes]() if classes in objectives else _core.MultinomialLoss(classes)


def grow(bins, y, weights, folds, classes, trees, depth=3, core=None, patience=10**6, levels=True, **options):
    options = {"depth": depth, "rate": RATE, "l2": L2, "leaf_rows": 10**9, **EXHAUSTIVE, **options}
    stopping = _core.StoppingRule(most_trees=trees, trees_per_check=1, patience=patience, least_gain=0)
    blocks, orders = [bins[:, :1], bins[:, 1:]], [NUMBERS] * 3 + [LEVELS if levels else NUMBERS]
    by_fold = [(blocks, orders, y, weights, folds == fold, loss_for(classes)) for fold in range(2)]
    return _core.boost(by_fold, _core.TreeOptions(**options), stopping, 0, core or runtime())


def scores_of(model, bins, count=None):
    return _core.tree_scores((model.splits[:count], model.values[:count], model.sets), [bins], runtime())


def holds(bins, split, sets):
    column, low, span = split
    if span == -1:
        return np.unpackbits(sets[low], bitorder="little")[bins[:, column]]
    return (low <= bins[:, column]) & (bins[:, column] <= low + span)


def leaves_of(bins, splits, sets=None):
    return sum(holds(bins, split, sets).astype(int) << level for level, split in enumerate(splits))


def derivatives(scores, y, weights, classes):
    if classes == 0:
        return weights[:, None] * (scores - y[:, None]), weights[:, None]
    p = softmax(np.c_[np.zeros(len(y)), scores] if classes == 2 else scores, axis=1)
    gradients, hessians = (
        weights[:, None] * (p - np.eye(classes)[y.astype(int)]),
        weights[:, None] * p * (1 - p),
    )
    return (gradients[:, 1:], hessians[:, 1:]) if classes == 2 else (gradients, hessians)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usefixtures("instruction_set")
def test_a_tree_has_the_best_splits_and_newton_leaves(classes, seed):
    bins, y, weights, folds = problem(seed, classes, rows=400 + seed)  # the core sums four rows at a time
    model = grow(bins, y, weights, folds, classes, trees=2, levels=False).folds[0]
    before = scores_of(model, bins, 2).T
    g, h = derivatives(before, y, weights * (folds != 0), classes)
    one_hessian = h.sum(axis=1) / min(h.shape[1], 2)

    def gain(splits):
        leaf = leaves_of(bins, splits)
        return np.sum(
            sum(np.bincount(leaf, gradient) ** 2 for gradient in g.T) / (np.bincount(leaf, one_hessian) + L2)
        )

    candidates = [(j, 0, top) for j in range(4) for top in range(bins[:, j].min(), bins[:, j].max())]
    candidates += [(1, 1, span) for span in range(5)]
    chosen = list(model.splits[2])
    for level in range(3):
        best = max(gain([*chosen[:level], candidate]) for candidate in candidates)
        assert gain(chosen[: level + 1]) == pytest.approx(best, rel=1e-4)
    leaf = leaves_of(bins, chosen)
    for k, values in enumerate(model.values[2]):
        assert_allclose(
            values, -RATE * np.bincount(leaf, g[:, k], 8) / (np.bincount(leaf, h[:, k], 8) + L2), atol=1e-4
        )


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("turns", [1, 2])
def test_leaves_on_many_rows_are_newton_steps_on_every_few_tiles(classes, turns):
    bins, y, weights, folds = problem(0, classes, SEVERAL_CHUNKS)
    sampling = {"split_rows": 9000, "leaf_rows": len(y) // turns + 1}
    model = grow(bins, y, weights, folds, classes, trees=3, **sampling).folds[0]
    assert {0, 1} <= set(model.splits[1:, :, 0].ravel())
    for tree in range(1, 4):
        in_batch = np.arange(len(y)) // 1024 % turns == tree % turns
        g, h = derivatives(scores_of(model, bins, tree).T, y, weights * (folds != 0) * in_batch, classes)
        leaf = leaves_of(bins, model.splits[tree], model.sets)
        steps = -RATE * np.bincount(leaf, g[:, -1], 8) / (np.bincount(leaf, h[:, -1], 8) + L2)
        assert_allclose(model.values[tree, -1], steps, atol=1e-4)


def first_tree(bins, orders, y, weights, depth, objective, seed=0):
    options = _core.TreeOptions(depth=depth, rate=RATE, l2=1e-3, leaf_rows=10**9, **EXHAUSTIVE)
    fold = (
        [np.asfortranarray(bins, "u1")],
        orders,
        y.astype("f4"),
        weights.astype("f4"),
        np.zeros(len(y), bool),
    )
    return _core.boost([(*fold, objective)], options, _core.StoppingRule(1, 1, 1, 0), seed, runtime()).folds[
        0
    ]


def explained(leaf, y, weights):
    return np.sum(
        np.bincount(leaf, weights * (y - np.average(y, weights=weights))) ** 2
        / (np.bincount(leaf, weights) + 1e-9)
    )


@given(seed=st.integers(0, 999), n_levels=st.integers(2, 9), has_classes=st.booleans())
def test_a_split_on_levels_is_the_best_of_all_sets(seed, n_levels, has_classes):
    rng = np.random.default_rng(seed)
    level, weights = (
        rng.choice(n_levels, 300, p=rng.dirichlet(np.full(n_levels, 5))),
        rng.uniform(0.5, 2, 300),
    )
    y = rng.normal(size=n_levels)[level] + rng.normal(size=300)
    y, objective = (
        (1.0 * (y > np.median(y)), _core.BinomialLoss()) if has_classes else (y, _core.SquaredError())
    )
    bins = rng.permutation(255)[level, None]
    tree = first_tree(bins, [LEVELS], y, weights, 1, objective)
    best = max(explained(np.array(inside)[level], y, weights) for inside in product([0, 1], repeat=n_levels))
    assert explained(leaves_of(bins, tree.splits[1], tree.sets), y, weights) == pytest.approx(best, rel=1e-3)


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.usefixtures("instruction_set")
@given(seed=st.integers(0, 999))
def test_a_monotone_trees_leaves_are_the_isotonic_regression_of_their_rows(sign, seed):
    rng = np.random.default_rng(seed)
    bins, weights = rng.integers(1, 5, (400, 1)), rng.uniform(0.5, 2, 400)
    y = sign * (np.r_[0, 0, rng.normal(size=2) + 2, 4][bins[:, 0]] + rng.normal(0, 0.1, 400))
    order = _core.ColumnType.increasing if sign > 0 else _core.ColumnType.decreasing
    tree = first_tree(bins, [order], y, weights, 1, _core.SquaredError())

    def fitted(groups):
        return IsotonicRegression(increasing=sign > 0).fit_transform(groups, y, sample_weight=weights)

    best = min((fitted(1.0 * (bins[:, 0] > cut)) for cut in (1, 2, 3)), key=lambda f: weights @ (y - f) ** 2)
    found, mean = scores_of(tree, np.asfortranarray(bins, "u1"))[0], np.average(y, weights=weights)
    assert_allclose(mean + (found - mean) / RATE, best, atol=1e-3)


@pytest.mark.usefixtures("instruction_set")
def test_a_split_against_the_constraint_gains_nothing():
    bins = np.random.default_rng(0).integers(1, 3, (400, 2))
    y, orders = bins[:, 1] - 5.0 * bins[:, 0], [_core.ColumnType.increasing] * 2
    assert first_tree(bins, orders, y, np.ones(400), 1, _core.SquaredError()).splits[1, 0, 0] == 1


def test_one_set_serves_leaves_in_which_the_levels_act_in_opposite_ways():
    rng = np.random.default_rng(0)
    side, level = rng.integers(2, size=900), rng.integers(9, size=900)
    y = (2 * side - 1) * (3 + rng.normal(size=9)[level]) + rng.normal(size=900) / 10
    bins, ones = np.c_[side, level] + 1, np.ones(900)
    tree = first_tree(bins, [NUMBERS, LEVELS], y, ones, 2, _core.SquaredError())
    best = max(explained(side + 2 * np.array(inside)[level], y, ones) for inside in product([0, 1], repeat=9))
    assert explained(leaves_of(bins, tree.splits[1], tree.sets), y, ones) == pytest.approx(best, rel=1e-6)


def test_a_level_without_rows_takes_each_side_as_often_as_the_rows_do():
    level = np.arange(400) % 4
    trees = (
        first_tree(level[:, None], [LEVELS], 1.0 * (level == 2), np.ones(400), 1, _core.SquaredError(), s)
        for s in range(20)
    )
    members = np.array([np.unpackbits(tree.sets[0], bitorder="little") for tree in trees])
    assert np.mean(members[:, 4:] == members[:, [2]]) == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_refitted_leaves_are_newton_steps_on_the_new_rows(classes):
    bins, y, weights, folds = problem(0, classes)
    old = grow(bins, y, weights, folds, classes, trees=4).folds[0]
    options = _core.TreeOptions(depth=3, rate=RATE, l2=L2, leaf_rows=10**9, **EXHAUSTIVE)
    every_row = [bins], [NUMBERS] * 3 + [LEVELS], y, weights, np.zeros(len(y), bool), loss_for(classes)
    (new,) = _core.refit_leaves([every_row], [(old.splits, old.values, old.sets)], options, runtime())
    assert_array_equal(new.splits, old.splits)
    assert len(new.sets)
    for tree in range(1, 5):
        g, h = derivatives(scores_of(new, bins, tree).T, y, weights, classes)
        leaf = leaves_of(bins, new.splits[tree], new.sets)
        steps = -RATE * np.bincount(leaf, g[:, -1], 8) / (np.bincount(leaf, h[:, -1], 8) + L2)
        assert_allclose(new.values[tree, -1], steps, atol=1e-4)


@pytest.mark.parametrize("power", [1, 1.2, 1.5, 1.8, 2])
@pytest.mark.usefixtures("instruction_set")
def test_the_tweedie_loss_and_its_newton_step_agree_with_scikit_learns_deviance(power):
    bins, score, weights, folds = problem(0, 0, rows=401)
    y, trains = np.random.default_rng(0).poisson(np.exp(score / 2)).astype("f4") + (power == 2), folds != 0
    options = _core.TreeOptions(depth=1, rate=RATE, l2=L2, leaf_rows=10**9, **EXHAUSTIVE)
    stopping = _core.StoppingRule(most_trees=2, trees_per_check=1, patience=9, least_gain=0)
    fold = [bins], [NUMBERS] * 4, y, weights, ~trains
    boosted = _core.boost([(*fold, _core.TweedieLoss(power))], options, stopping, 0, runtime())
    (model,) = boosted.folds

    def half_deviance(scores, rows):
        w = weights[rows].astype(float)
        return (
            w.sum() * mean_tweedie_deviance(y[rows], np.exp(scores[rows]), sample_weight=w, power=power) / 2
        )

    validation_loss = half_deviance(scores_of(model, bins)[0], ~trains) / weights[~trains].sum()
    assert boosted.losses[-1] == pytest.approx(validation_loss, rel=1e-4)
    before = scores_of(model, bins, 2)[0]
    for leaf, value in enumerate(model.values[2, 0]):
        rows = trains & (leaves_of(bins, model.splits[2]) == leaf)
        low, at, high = (half_deviance(before + step, rows) for step in (-0.01, 0, 0.01))
        gradient, hessian = (high - low) / 0.02, (high - 2 * at + low) / 0.01**2
        floored = 0.15 if power in (1, 2) else 0  # there the Hessian is raised by about a tenth
        assert value == pytest.approx(-RATE * gradient / (hessian + L2), rel=floored, abs=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.usefixtures("instruction_set")
def test_a_floored_log_loss_steps_against_its_gradient(classes):
    bins, y, weights, folds = problem(0, classes, rows=401)
    floor, trains, l2 = 0.1, folds != 0, 1e4  # so large that a leaf is its gradient alone
    loss = _core.BinomialLoss(floor) if classes == 2 else _core.MultinomialLoss(classes, floor)
    options = _core.TreeOptions(depth=1, rate=100, l2=l2, leaf_rows=10**9, **EXHAUSTIVE)
    fold = [bins], [NUMBERS] * 4, y, weights, ~trains, loss
    boosted = _core.boost([fold], options, _core.StoppingRule(3, 1, 9, 0), 0, runtime())
    (model,) = boosted.folds

    def total(scores, rows):
        own = probabilities(scores)[np.arange(len(y)), y.astype(int)]
        return -np.sum((weights * np.log(floor + (1 - classes * floor) * own))[rows])

    assert boosted.losses[-1] == pytest.approx(
        total(scores_of(model, bins).T, ~trains) / weights[~trains].sum(), rel=1e-4
    )
    before = scores_of(model, bins, 3).T
    step = 1e-4 * np.eye(before.shape[1])[-1]
    for leaf, value in enumerate(model.values[3, -1]):
        rows = trains & (leaves_of(bins, model.splits[3]) == leaf)
        gradient = (total(before + step, rows) - total(before - step, rows)) / 2e-4
        assert value == pytest.approx(-100 * gradient / l2, rel=0.01)


@pytest.mark.parametrize("depth", [1, 6, 8])
@pytest.mark.usefixtures("instruction_set")
def test_scores_are_sums_of_leaves(depth):
    bins, y, weights, folds = problem(0, 5, rows=1111)
    model = grow(bins, y, weights, folds, 5, trees=4, depth=depth).folds[1]
    expected = sum(
        values[:, leaves_of(bins, s, model.sets)]
        for s, values in zip(model.splits, model.values, strict=True)
    )
    assert_allclose(scores_of(model, bins), expected, atol=1e-5)


@pytest.mark.parametrize("classes", [2, 9])
def test_the_reported_loss_is_held_out_and_ends_the_growth(classes):
    bins, y, weights, folds = problem(1, classes, rows=3000)
    options = {"split_rows": 500, "leaf_rows": 1500, "column_share": 0.5, "gain_noise": 1}
    growth = grow(bins, y, weights, folds, classes, trees=500, depth=6, patience=5, **options)
    scores = np.where(folds == 0, *(scores_of(model, bins) for model in growth.folds)).T
    assert growth.losses[-1] == pytest.approx(
        log_loss(y, probabilities(scores), sample_weight=weights), rel=1e-4
    )
    assert len(growth.losses) == np.argmin(growth.losses) + 6
    assert min(growth.losses) < 0.9 * growth.losses[0]


def test_a_fold_never_sees_its_own_targets():
    bins, y, weights, folds = problem(2, 0)
    first, second = (
        grow(bins, t, weights, folds, 0, trees=5, split_rows=100)
        for t in (y, np.where(folds == 0, 10 * y, y))
    )
    assert_array_equal(first.folds[0].values, second.folds[0].values)
    assert not np.array_equal(first.folds[1].values, second.folds[1].values)


@pytest.mark.parametrize("rows", [5000, SEVERAL_CHUNKS])
def test_any_number_of_threads_grows_the_same_trees(rows):
    data, options = problem(3, 4, rows), {"split_rows": 900, "column_share": 0.5, "gain_noise": 1}
    one, five = (grow(*data, 4, trees=9, core=_core.Runtime(n, 1e9, None), **options) for n in (1, 5))
    assert one.losses == five.losses
    for ours, theirs in zip(one.folds, five.folds, strict=True):
        assert_array_equal(ours.splits, theirs.splits)
        assert_array_equal(ours.values, theirs.values)


def test_leaves_outlive_the_growth_that_holds_them():
    growth = grow(*problem(3, 4), 4, trees=9)
    values, expected = growth.folds[0].values, growth.folds[0].values.copy()
    del growth
    grow(*problem(4, 4), 4, trees=9)  # would take the freed memory
    assert_array_equal(values, expected)


def test_an_interrupt_stops_the_growth():
    data, previous = problem(0, 0, rows=50_000), signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            grow(*data, 0, trees=10**6)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_trees_that_do_not_fit_their_bins_are_refused():
    splits, values = np.full((1, 2, 3), 4, np.int32), np.zeros((1, 1, 4), "f4")
    sets = np.empty((0, 32), "u1")
    with pytest.raises(ValueError, match="column that is not there"):
        _core.tree_scores((splits, values, sets), [problem(0, 0)[0]], runtime())
    with pytest.raises(ValueError, match="set of levels that is not there"):
        _core.tree_scores((np.full_like(splits, [0, 0, -1]), values, sets), [problem(0, 0)[0]], runtime())
    with pytest.raises(ValueError, match="differ in size"):
        _core.tree_scores((splits, values[:, :, :2].copy(), sets), [problem(0, 0)[0]], runtime())


@given(st.lists(st.floats(-1e300, 1e300) | st.just(np.nan), min_size=1, max_size=60), st.integers(2, 30))
def test_a_bin_counts_the_cuts_below_it(cells, most):
    column = np.array(cells)
    cuts = thresholds(column, most)
    assert len(cuts) <= most
    bins = _core.bin_columns(column[:, None], np.r_[cuts, np.inf][:, None], runtime())[:, 0]
    assert_array_equal(bins, np.where(np.isnan(column), 0, 1 + np.searchsorted(cuts, column)))


def test_cuts_reach_a_thin_tail_and_pass_a_crowded_value():
    column = np.r_[np.zeros(9000), np.random.default_rng(0).normal(size=1000), np.arange(50, 53)]
    cuts = thresholds(column, 62)
    assert len(cuts) > 30
    assert np.sum(column > cuts[-1]) <= 3


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize("n_cuts", [0, 1, 7, 8, 9, 16, 17, 32, 33, 100, 128, 254])
def test_any_number_of_cuts_bins_as_searchsorted_does(n_cuts):
    rng = np.random.default_rng(n_cuts)
    cuts = np.sort(rng.normal(size=n_cuts))
    values = np.r_[rng.normal(size=101), cuts, np.nan, -np.inf, np.inf]
    padded = np.r_[cuts, np.inf][:254, None]
    expected = np.where(np.isnan(values), 0, 1 + np.searchsorted(cuts, values))
    assert_array_equal(_core.bin_columns(values[:, None], padded, runtime())[:, 0], expected)


@pytest.mark.usefixtures("instruction_set")
def test_a_set_of_levels_is_looked_up_for_every_bin():
    rng = np.random.default_rng(0)
    sets, bins = rng.integers(256, size=(1, 32), dtype="u1"), (np.arange(299) % 256).astype("u1")[:, None]
    trees = np.array([[[0, 0, -1]]], "i4"), np.array([[[0, 1]]], "f4"), sets
    assert_array_equal(_core.tree_scores(trees, [bins], runtime())[0], holds(bins, (0, 0, -1), sets))


@pytest.mark.parametrize("edge", [9, 101, 102, 103, 240])
@pytest.mark.parametrize("missing", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_a_search_of_merged_bins_ends_at_the_exact_edge(edge, missing, seed):
    """Eleven columns fill more than one pack."""
    bins = np.asfortranarray(np.random.default_rng(seed).integers(255, size=(20_000, 11)), "u1")
    y = (np.where(bins[:, 9] == 0, missing, bins[:, 9] > edge) + 2 * (bins[:, 3] > 50)).astype("f4")
    options = _core.TreeOptions(depth=2, rate=1, l2=1e-3, leaf_rows=10**9, most_cuts=32, **EXHAUSTIVE)
    fold = [bins], [NUMBERS] * 11, y, np.ones(len(y), "f4"), np.zeros(len(y), bool), _core.SquaredError()
    (model,) = _core.boost([fold], options, _core.StoppingRule(1, 1, 1, 0), seed, runtime()).folds
    assert model.splits[1].tolist() == [[3, 0, 50], [9, missing, edge - missing]]
