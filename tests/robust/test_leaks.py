"""Rows that could vouch for each other, and groups too few to fill the folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from rockelm import RobustELMClassifier
from rockelm._folds import rows

RNG = np.random.default_rng(0)
COIN = RNG.integers(2, size=300)


def out_of_fold_auc(X, y, groups=None):
    model = RobustELMClassifier(n_hidden=200, random_state=0).fit(X, y, groups=groups)
    return model.cv_scores_.loc["roc_auc", "model"]


def notes(labels):
    words = np.random.default_rng(0).integers(60, size=(len(labels), 7))
    return [" ".join([*(f"w{k}" for k in row), f"mood{y}"]) for row, y in zip(words, labels, strict=True)]


@pytest.mark.parametrize(("columns", "share"), [(12, 0.5), (20, 0.2)])
def test_a_table_of_flags_that_is_stacked_twice_learns_nothing_of_random_labels(columns, share):
    X = np.random.default_rng(1).random((300, columns)) < share
    assert out_of_fold_auc(np.vstack([X, X]), np.tile(COIN, 2)) < 0.62


def test_an_identifier_does_not_hide_that_rows_were_entered_twice():
    X = pd.DataFrame(np.tile(np.random.default_rng(1).normal(size=(300, 5)), (2, 1))).add_prefix("x")
    with pytest.warns(UserWarning, match="like an identifier"):
        assert out_of_fold_auc(X.assign(id=[f"id{n:x}z" for n in range(600)]), np.tile(COIN, 2)) < 0.62


@pytest.mark.parametrize("count", [2, 3, 7])
@pytest.mark.parametrize("sample_rows", [200, 20_000])
def test_a_few_groups_each_get_a_fold(count, sample_rows, monkeypatch):
    monkeypatch.setattr(rows, "SAMPLE_ROWS", sample_rows)
    assert out_of_fold_auc(pd.DataFrame({"note": notes(COIN)}), COIN, np.arange(300) % count) > 0.95


def test_levels_that_never_leave_their_group_are_refused_with_the_cause():
    groups = np.arange(300) % 40
    with pytest.raises(ValueError, match="nothing to learn from"):
        out_of_fold_auc(pd.DataFrame({"site": [f"s{k}" for k in groups]}), COIN, groups)


def test_a_counter_does_not_hide_that_rows_were_entered_twice():
    X = pd.DataFrame(np.tile(np.random.default_rng(1).normal(size=(300, 5)), (2, 1))).add_prefix("x")
    with pytest.warns(UserWarning, match="'id' counts the rows.*ignored"):
        assert out_of_fold_auc(X.assign(id=np.arange(600)), np.tile(COIN, 2)) < 0.62


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize(
    ("key", "other_values"), [(np.arange(300), 2), (np.arange(300), 1000), (7000 - 10 * np.arange(300), 1000)]
)
def test_a_row_key_does_not_give_away_a_sorted_target(container, key, other_values):
    X = np.c_[np.random.default_rng(1).integers(other_values, size=(300, 2)) / 3, key]
    with pytest.warns(UserWarning, match="counts the rows"):
        assert out_of_fold_auc(container(X), np.sort(COIN)) < 0.62


def test_counters_are_used_where_there_is_nothing_else():
    assert out_of_fold_auc(np.arange(600).reshape(300, 2), np.sort(COIN)) > 0.99


def test_equal_rows_tie_in_the_auc():
    rng = np.random.default_rng(0)
    plan = rng.integers(3, size=1000)
    chances = np.array([0.5, 0.2, 0.02])[plan]
    y = rng.random(1000) < chances
    X = pd.DataFrame({"plan": np.array(["month", "year", "life"])[plan]})
    assert out_of_fold_auc(X, y) == pytest.approx(roc_auc_score(y, chances))
    assert out_of_fold_auc(np.ones((1000, 1)), y) == pytest.approx(0.5)


def test_noise_in_many_columns_scores_as_noise():
    tables = (np.random.default_rng(seed).normal(size=(100, 600)) for seed in range(3))
    assert np.mean([out_of_fold_auc(X, COIN[:100]) for X in tables]) < 0.6


def test_noise_in_many_categories_scores_as_noise():
    codes = (np.random.default_rng(seed).integers(12, size=(100, 25)) for seed in range(3))
    tables = (pd.DataFrame(each).map("v{}".format).add_prefix("c") for each in codes)
    assert np.mean([out_of_fold_auc(X, COIN[:100]) for X in tables]) < 0.6


@pytest.mark.parametrize("sample_rows", [200, 20_000])
@pytest.mark.parametrize("groups", [np.arange(600) // 3, np.arange(1, 601) // 7], ids=["pairs", "a chain"])
def test_copies_in_different_groups_do_not_vouch_for_each_other(groups, sample_rows, monkeypatch):
    monkeypatch.setattr(rows, "SAMPLE_ROWS", sample_rows)
    X = np.random.default_rng(1).normal(size=(300, 5))
    assert out_of_fold_auc(np.vstack([X, X]), np.tile(COIN, 2), groups) < 0.62
