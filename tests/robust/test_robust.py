import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score

from rockelm import HiddenLayer, RobustELMClassifier
from rockelm.noise import flip_labels
from samples import blobs


def fit(X, y, **parameters):
    return RobustELMClassifier(random_state=0, **parameters).fit(X, y)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("share", [0, 0.03, 0.1, 0.3])
def test_the_noise_rate_and_the_issues_match_the_flipped_labels(share, classes):
    X, y = blobs(600, classes=classes, gap=5)
    _, noisy = flip_labels(X, y, share, random_state=0)
    model = fit(X, noisy)
    issues = model.label_issues()
    assert model.noise_rate_ == pytest.approx(share, abs=0.03, rel=0.2)
    assert len(set(issues.index) ^ set(np.flatnonzero(noisy != y))) <= 3 + 60 * share
    assert np.sum(issues["suggested"] != y[issues.index]) <= 3 + 60 * share
    assert model.score(X, y) > 0.97


def test_the_issues_carry_the_callers_index_worst_first():
    X, y = blobs(200, gap=5, flipped=0.1)
    labels = pd.Series(np.array(["no", "yes"])[y], [f"case {n}" for n in range(200)])
    model = fit(pd.DataFrame(X, labels.index), labels)
    issues = model.label_issues()
    assert list(issues) == ["given", "suggested", "quality", "verdict"]
    assert len(issues) > 10
    assert issues["quality"].is_monotonic_increasing
    assert list(issues["given"]) == list(labels[issues.index])
    assert_allclose(issues["quality"], pd.Series(model.label_quality_, labels.index)[issues.index])


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_overlapping_class_is_not_taken_for_noise(seed):
    rng = np.random.default_rng(seed)
    y = 1 * (rng.random(12_000) < 0.05)
    X = rng.normal(size=(12_000, 4)) + np.outer(y, [1.5, 0, 0, 0])
    model, plain = fit(X[:2000], y[:2000]), fit(X[:2000], y[:2000], robustness=0)
    verdicts = model.label_issues().query("given == 1")["verdict"]
    assert len(verdicts) < 0.2 * y[:2000].sum()
    assert np.sum(verdicts == "likely") < 0.05 * y[:2000].sum()
    ours, theirs = (roc_auc_score(y[2000:], m.decision_function(X[2000:])) for m in (model, plain))
    assert ours > theirs - 0.005


def test_probabilities_approach_the_true_ones_and_importances_the_true_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 6))
    truth = expit(2 * X[:, 1] - 1.5 * X[:, 4])
    model = fit(X[:2000], (rng.random(4000) < truth)[:2000])
    assert np.abs(model.predict_proba(X[2000:])[:, 1] - truth[2000:]).mean() < 0.04
    assert list(np.argsort(-model.feature_importances_)[:2]) == [1, 4]
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_every_choice_can_be_fixed():
    X, y = blobs(200, gap=2)
    model = fit(
        X, y, hidden="laplace", n_hidden=30, gamma=0.2, ridge=0.7, relevance=[1, 1, 0, 0], robustness=0.6
    )
    assert model.layers_[["hidden", "n_hidden", "gamma", "ridge"]].to_numpy().tolist() == [
        ["laplace", 30, 0.2, 0.7]
    ]
    assert model.robustness_ == 0.6
    assert_allclose(model.decision_function(X * [1, 1, -1, 2]), model.decision_function(X), atol=1e-9)
    frozen = FrozenEstimator(HiddenLayer(n_hidden=9, random_state=0).fit(X))
    assert list(fit(X, y, hidden=frozen).layers_["n_hidden"]) == [9]


def test_a_table_beyond_the_sample_is_audited_in_full():
    X, y = blobs(24_000, gap=5)
    _, noisy = flip_labels(X, y, 0.1, random_state=0)
    model = fit(X, noisy, n_hidden=20)
    assert len(set(model.label_issues().index) ^ set(np.flatnonzero(noisy != y))) < 100


def test_one_sided_errors_are_undone_only_on_request():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2500, 3))
    y, eligible = (X[:, 0] > 0) & (rng.random(2500) < 0.5), X[:, 0] > 0.5
    assert fit(X, y).predict_proba(X[eligible])[:, 1].mean() == pytest.approx(0.5, abs=0.04)
    assert fit(X, y, robustness=1).predict_proba(X[eligible])[:, 1].mean() > 0.6
