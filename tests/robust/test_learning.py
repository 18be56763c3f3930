"""What the classifier can learn from a table, and what it must not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_validate
from threadpoolctl import threadpool_limits

from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._common import blocks
from rockelm._folds import rows as sampled
from samples import blobs, every_kind


def fit(X, y, groups=None, **parameters):
    return RobustELMClassifier(random_state=0, **{"n_hidden": 100} | parameters).fit(X, y, groups=groups)


def accuracy(X, y, **parameters):
    cut = 3 * len(y) // 4
    return fit(X[:cut], y[:cut], **parameters).score(X[cut:], y[cut:])


def named(codes):
    return pd.DataFrame(codes).map("v{}".format).add_prefix("c")


def test_thousands_of_levels_inform():
    rng = np.random.default_rng(0)
    level = rng.integers(1200, size=12_000)
    assert accuracy(named(level), rng.integers(3, size=1200)[level], hidden="grown") > 0.98


@pytest.mark.parametrize("column", ["town", "day", "note", "wait", "code", "dose", "key"])
@pytest.mark.filterwarnings("ignore:Column")
def test_every_kind_of_column_informs(column):
    X, effects = every_kind(900)
    assert accuracy(X, effects[column] > 0) > 0.93


@pytest.mark.filterwarnings("ignore:Column")
def test_unseen_levels_words_and_years_predict_sensibly():
    X, effects = every_kind(900)
    y = effects["amount"] + 0.3 * (effects["town"] + effects["note"] + effects["day"]) > 0
    model = fit(X, y)
    for strange in (
        {"town": "Atlantis"},
        {"note": "zzz qqq " * 200_000},
        {"day": pd.Timestamp("2190-01-01")},
    ):
        assert model.score(X[:60].assign(**strange), y[:60]) > 0.75


@pytest.mark.parametrize("hidden", ["auto", "linear", "grown"])
@pytest.mark.parametrize("levels", [(60, 60), (400, 40), (1400, 1400)])
def test_many_levels_leak_no_noise_labels(levels, hidden):
    rng = np.random.default_rng(0)
    X, y = named(rng.integers(levels, size=(3000, 2))).astype("category"), rng.integers(2, size=3000)
    X["x"] = rng.normal(size=3000)
    assert abs(fit(X, y, hidden=hidden).cv_scores_.loc["roc_auc", "model"] - 0.5) < 0.04


def test_out_of_fold_scores_stay_honest_where_levels_do_inform():
    rng = np.random.default_rng(0)
    codes = rng.integers(150, size=(24_000, 3))
    X, y = (
        named(codes),
        rng.logistic(size=24_000) < 0.7 * rng.normal(size=(3, 150))[[0, 1, 2], codes].sum(axis=1),
    )
    model = fit(X[:4000], y[:4000])
    on_new_rows = roc_auc_score(y[4000:], model.decision_function(X[4000:]))
    assert model.cv_scores_.loc["roc_auc", "model"] == pytest.approx(on_new_rows, abs=0.025)


@pytest.fixture
def visits():
    """Subjects whose label is half chance, seen six times each."""
    X, y = blobs(3300, 6, gap=1)
    groups = np.repeat(np.arange(300), 6)
    rows = X[groups] + 0.05 * np.random.default_rng(1).normal(size=(1800, 6))
    return rows, y[groups], groups, X[300:], y[300:]


def test_groups_keep_confidence_and_scores_honest(visits):
    X, y, groups, X_new, y_new = visits
    grouped, naive = fit(X, y, [f"patient {k}" for k in groups]), fit(X, y)
    truth = grouped.score(X_new, y_new)
    assert grouped.predict_proba(X_new).max(axis=1).mean() == pytest.approx(truth, abs=0.05)
    assert grouped.cv_scores_.loc["accuracy", "model"] == pytest.approx(truth, abs=0.05)
    assert naive.cv_scores_.loc["accuracy", "model"] > naive.score(X_new, y_new) + 0.15


def test_groups_are_routed_through_cross_validation(visits):
    X, y, groups, *_ = visits
    with config_context(enable_metadata_routing=True):
        model = RobustELMClassifier(hidden="rbf", n_hidden=100, random_state=0).set_fit_request(groups=True)
        found = cross_validate(
            model, X, y, cv=GroupKFold(2), params={"groups": groups}, return_estimator=True
        )
    train, _ = next(GroupKFold(2).split(X, y, groups))
    direct = fit(X[train], y[train], groups[train], hidden="rbf")
    assert_array_equal(found["estimator"][0].cv_predictions_, direct.cv_predictions_)


@pytest.mark.parametrize(
    ("groups", "words"),
    [([1, 2], "one value for each"), ([None, "a"] * 60, "missing"), ([7] * 120, "only one")],
)
def test_bad_groups_are_named(groups, words):
    with pytest.raises(ValueError, match=words):
        fit(*blobs(), groups)


def test_any_number_of_copies_is_a_weight():
    X, y = blobs(600, 5, gap=2, flipped=0.1)
    counts = np.where(y == 1, 40, 1)
    copied = fit(X.repeat(counts, 0), y.repeat(counts))
    weighted = RobustELMClassifier(n_hidden=100, random_state=0).fit(X, y, counts)
    assert_array_equal(copied.predict_proba(X), weighted.predict_proba(X))


def test_an_oversampled_rare_class_keeps_its_recall():
    X, y = blobs(4000, 5, gap=1.5)
    rows = np.r_[np.flatnonzero(y == 0)[:600], np.flatnonzero(y == 1)[:30].repeat(20)]
    assert recall_score(y[2000:], fit(X[rows], y[rows]).predict(X[2000:])) > 0.65


@pytest.mark.filterwarnings("ignore:Column")
def test_the_thread_limit_does_not_change_the_model():
    X, effects = every_kind(1500)
    y = sum(effects.values()) > 0
    with threadpool_limits(1):
        alone = fit(X, y).predict_proba(X)
    with threadpool_limits(3):
        assert_array_equal(fit(X, y).predict_proba(X), alone)


@pytest.mark.filterwarnings("ignore:Column")
def test_a_table_taken_in_pieces_gives_the_model_of_the_whole(monkeypatch):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 600)
    X, effects = every_kind(1500)
    y = sum(effects.values()) > 0
    whole = fit(X, y)
    monkeypatch.setattr(blocks, "BLOCK_ROWS", 400)
    pieces = fit(X, y)
    assert np.abs(pieces.predict_proba(X) - whole.predict_proba(X)).max() < 1e-3
    assert np.abs(pieces.cv_predictions_ - whole.cv_predictions_).max() < 1e-3


def test_trees_gain_from_rows_beyond_the_sample_and_keep_within_memory(monkeypatch):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 600)
    X = np.random.default_rng(0).random((14_000, 3))
    y = np.sin(25 * X[:, 0]) + np.sin(25 * X[:, 1]) + np.sin(25 * X[:, 2]) > 0
    roomy = fit(X[:12_000], y[:12_000], hidden="grown")
    with config_context(working_memory=0.02):
        cramped = fit(X[:12_000], y[:12_000], hidden="grown")
    assert roomy.score(X[12_000:], y[12_000:]) > cramped.score(X[12_000:], y[12_000:]) + 0.02
    assert cramped.cv_predictions_.shape == (12_000, 2)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (pd.DataFrame({"s": ["a", "b"] * 50}), [0, 1] * 50),
        (np.tile([[0], [1]], (400, 9)), [0, 1] * 400),
        (np.array([[0.0], [0.1], [0.2], [0.3], [6.0], [6.1]]), [0, 0, 0, 0, 1, 1]),
    ],
)
def test_degenerate_tables_are_learnt(X, y):
    assert fit(X, y).score(X, y) == 1


def test_weights_mean_the_same_at_any_scale():
    X, y = blobs(200, gap=1)
    X[::3, 0] = np.nan
    small, large = (RobustELMClassifier(random_state=0).fit(X, y, np.full(200, w)) for w in (1 / 200, 1))
    assert_allclose(small.predict_proba(X), large.predict_proba(X), atol=1e-5)  # the nodes are floats


def test_a_linear_layer_on_wide_sparse_input_is_refused_at_once():
    X = sparse.eye(50, 500_000, format="csr")
    with pytest.raises(ValueError, match=r"500,000 nodes would need.*hidden='rbf'"):
        fit(X, np.arange(50) % 2, hidden="linear")


def test_a_wide_tables_importances_single_out_the_useful_columns():
    X = np.random.default_rng(0).normal(size=(200, 800))
    model = RobustELMRegressor(random_state=0, effort="low").fit(X, 2 * X[:, 10] + X[:, 720])
    assert model.feature_importances_[[10, 720]] == pytest.approx([0.8, 0.2], abs=0.1)


def test_kernels_grow_only_where_they_matter():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1600, 6))
    targets = np.sin(X @ rng.normal(size=(6, 4))).sum(axis=1), 1.0 * (X[:, 0] > 0) + rng.normal(0, 0.1, 1600)
    smooth, steps = (RobustELMRegressor(random_state=0, effort="low").fit(X, y).layers_ for y in targets)
    assert smooth.query("hidden != 'grown'")["n_hidden"].max() > 500
    assert (steps.query("hidden != 'grown'")["n_hidden"] < 200).all()
