"""Generated features, sets of levels and wide tables, as users meet them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit

import rockelm
from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._objectives.noise_floor import noise_floor


def loans(rows=3000):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        np.exp(rng.normal(size=(rows, 4)) + 3 * rng.normal(size=(rows, 1))),
        columns=["debt", "income", "net worth", "rent"],
    )
    return X, X["debt"] / X["income"] > 1.3


@pytest.fixture(scope="module")
def lender():
    X, y = loans()
    return RobustELMClassifier(random_state=0, n_hidden=50).fit(X[:1500], y[:1500])


def test_a_ratio_is_found_and_named(lender):
    X, y = loans()
    found = lender.generated_features_
    assert (found.at[0, "expression"], found.at[0, "folds"]) == ("debt / income", 4)
    assert found["share"].is_monotonic_decreasing and 0 < found["share"].sum() < 1
    assert found["expression"].str.contains("`net worth`").any()
    assert lender.score(X[1500:], y[1500:]) > 0.985


def test_they_are_saved_and_explained_by_the_users_columns(lender, tmp_path):
    X = loans()[0][1500:1520]
    rockelm.save(lender, tmp_path / "model")
    loaded = rockelm.load(tmp_path / "model")
    assert_array_equal(loaded.predict_proba(X), lender.predict_proba(X))
    pd.testing.assert_frame_equal(loaded.generated_features_, lender.generated_features_)
    reasons = loaded.explain(X, label=True)
    assert_allclose(reasons.sum(axis=1), lender.predict_proba(X)[:, 1], atol=1e-6)
    assert lender.feature_importances_[:2].sum() > 0.95


def test_zeros_missing_and_extreme_values_in_a_ratio_give_the_right_side():
    X = loans(1500)[0]
    X.loc[::9, "income"], X.loc[::13, "debt"], X.loc[::17, "rent"], X.loc[5, "debt"] = 0, 0, np.nan, 1e300
    model = RobustELMClassifier(random_state=0, n_hidden=50).fit(X, X["debt"] > 1.3 * X["income"])
    odd = pd.DataFrame(
        {
            "debt": [1, 0, 0, 1e308, 1e-300, np.nan, 1],
            "income": [0, 1, 0, 1, 1, 1, np.nan],
            "net worth": 1,
            "rent": 1,
        }
    )
    assert np.isfinite(model.predict_proba(odd)).all()
    assert model.predict(odd)[:5].tolist() == [True, False, False, True, False]


def test_dates_and_groups_enter_formulas():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2020") + pd.to_timedelta(rng.integers(2000, size=1500), "D")
    days, shop = rng.integers(1, 30, 1500), rng.integers(50, size=1500)
    price = 30 * rng.normal(size=50)[shop] + (markup := rng.normal(size=1500))
    X = pd.DataFrame(
        {
            "start": start,
            "end": start + pd.to_timedelta(days, "D"),
            "shop": shop.astype(str) + "x",
            "price": price,
        }
    )
    model = RobustELMRegressor(random_state=0, n_hidden=50).fit(X, np.sign(days - 15.5) + np.tanh(markup))
    texts = model.generated_features_["expression"]
    first_start, first_end = X[["start", "end"]].min().dt.date
    assert f"days(start since {first_start}) - days(end since {first_end})" in texts.tolist()
    assert texts.str.contains("price - mean(price by shop)", regex=False).any()
    assert model.cv_scores_.at["r2", "model"] > 0.75


def test_noise_is_not_taken_for_signal():
    rng = np.random.default_rng(0)
    model = RobustELMClassifier(random_state=0, n_hidden=20).fit(
        rng.integers(30, size=(1000, 8)), rng.integers(2, size=1000)
    )
    assert model.cv_scores_.at["roc_auc", "model"] < 0.55


def test_a_model_without_trees_has_none():
    X, y = loans(100)
    found = RobustELMClassifier(n_hidden=20).fit(X, y).generated_features_
    assert found.empty and found.columns.tolist() == ["expression", "folds", "share"]


@pytest.mark.filterwarnings("ignore:Column")
def test_an_unseen_store_gets_the_average_slope():
    rng = np.random.default_rng(0)
    store, x = rng.integers(40, size=3000), rng.normal(size=3000)
    X = pd.DataFrame({"store": [f"s{k}" for k in store], "x": x})
    y = np.where(store % 4, 1, -1) * x + rng.normal(size=3000) / 10
    new = pd.DataFrame({"store": ["s1", "s4", "new"], "x": 1.0})
    # One fit's slope for the new store varies by 0.05 with the seed, or with how the compiler rounds.
    slopes = [RobustELMRegressor(random_state=seed).fit(X, y).predict(new) for seed in range(3)]
    assert_allclose(np.mean(slopes, axis=0), [1, -1, 0.5], atol=0.25)


def test_one_useful_text_among_many_is_heard():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=450)
    X = pd.DataFrame(
        {
            f"t{j}": [" ".join(f"w{k}" for k in row) for row in rng.integers(300, size=(450, 8))]
            for j in range(40)
        }
    )
    X["t7"] += np.where(y, " great", " awful")
    assert (
        RobustELMClassifier(random_state=0, n_hidden=20).fit(X[:250], y[:250]).score(X[250:], y[250:]) > 0.95
    )


def test_a_heavy_tail_lets_a_linear_model_reach_further():
    X = np.exp(1.5 * np.random.default_rng(0).normal(size=(250, 3)))
    far = 4 * X.max(axis=0, keepdims=True)
    assert RobustELMRegressor(random_state=0).fit(X, X.sum(axis=1)).predict(far) == pytest.approx(
        far.sum(), rel=0.01
    )


@pytest.mark.parametrize("has_flag", [False, True])
def test_clean_labels_of_words_get_no_floor_for_label_noise(has_flag):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1000)
    X = pd.DataFrame({"text": [" ".join(f"w{w}" for w in rng.integers(60, size=8) + 40 * k) for k in y]})
    model = RobustELMClassifier(hidden="grown", random_state=0)
    model.fit(X.assign(flag=rng.integers(2, size=1000)) if has_flag else X, y)
    assert max(member.layers[0].floor for member in model._model_.predictor.members) < 0.02


def overlapping_classes(rng, rows):
    """Return columns, and the second class's true probability."""
    X = rng.normal(size=(rows, 6))
    return X, expit(X.sum(axis=1))


@pytest.mark.parametrize("floor", [0, 0.05, 0.15])
@pytest.mark.parametrize("sureness", [0.4, 1])
def test_the_noise_floor_is_the_share_of_flips_however_unsure_the_estimates(floor, sureness):
    rng = np.random.default_rng(0)
    _, p = overlapping_classes(rng, 200_000)
    y = 1 * (rng.random(len(p)) < floor + (1 - 2 * floor) * p)
    estimates = expit(sureness * logit(p))
    found = noise_floor(y, np.c_[1 - estimates, estimates], np.ones(len(y)))
    assert found == pytest.approx(floor, abs=0.015)


def test_overlap_of_clean_classes_leaves_sure_rows_sure():
    rng = np.random.default_rng(0)
    X, p = overlapping_classes(rng, 40_000)
    model = RobustELMClassifier(hidden="grown", random_state=0)
    model.fit(X[:20_000], rng.random(20_000) < p[:20_000])
    is_sure = p[20_000:] < 0.002
    assert model.predict_proba(X[20_000:])[is_sure, 1].mean() < 0.016
