"""Monotonic constraints hold for the whole model."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse

from rockelm import RobustELMClassifier, RobustELMRegressor
from samples import blobs

TARGETS = {
    "classes": lambda score: score > 0.5,
    "sum": lambda score: score,
    "long side below": lambda score: -np.exp(-score / 2),
    "counts": lambda score: np.round(np.exp(score / 2)),
}


def hostile_table(seed, rows):
    """The truth breaks both constraints, by waves, codes, ratios and a column that stands in for one."""
    rng = np.random.default_rng(seed)
    up, down, shop = rng.normal(size=rows), rng.integers(30, size=rows), rng.integers(40, size=rows)
    twin, other = up + rng.normal(0, 0.1, rows), rng.uniform(0.5, 2, rows)
    score = (
        np.sin(3 * up) + up / other + rng.normal(size=30)[down] - down / 15 + twin * rng.normal(size=40)[shop]
    )
    X = pd.DataFrame(
        {"up": up, "down": down.astype(float), "twin": twin, "other": other, "shop": shop.astype(str)}
    )
    X.loc[rng.random(rows) < 0.1, "up"] = np.nan
    X.loc[0, "down"] = 1e30
    return X, score


@pytest.mark.filterwarnings("ignore:The fit set aside")
@pytest.mark.parametrize("target", TARGETS)
@settings(max_examples=2, phases=[Phase.generate])
@given(seed=st.integers(0, 999), rows=st.sampled_from([150, 1200]))
def test_no_row_moves_the_wrong_way(target, seed, rows):
    X, score = hostile_table(seed, rows)
    model = RobustELMClassifier() if target == "classes" else RobustELMRegressor()
    model.set_params(monotonic_cst={"up": 1, 1: -1}, categorical_features=["shop"], random_state=seed)
    model.fit(X, TARGETS[target](score))
    predict = (lambda X: model.predict_proba(X)[:, 1]) if target == "classes" else model.predict

    new = hostile_table(seed + 1, 60)[0]
    new.loc[::2, "twin"], new.loc[:5, "shop"] = np.nan, "unseen"
    for column, sign, grid in [("up", 1, np.linspace(-3, 3, 40)), ("down", -1, np.arange(0, 30, 0.5))]:
        grid = np.r_[-1e300, grid, 1e300]
        rows = new.loc[new.index.repeat(len(grid))].assign(**{column: np.tile(grid, len(new))})
        steps = sign * np.diff(predict(rows).reshape(len(new), -1))
        assert steps.min() >= -1e-12
        assert steps.max() > 0


def test_a_true_constraint_costs_no_accuracy_and_a_missing_value_is_free():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    is_missing = rng.random(3000) < 0.2
    y = np.where(is_missing, 4, np.tanh(X[:, 0]) * (1 + (X[:, 1] > 0))) + rng.normal(0, 0.3, 3000)
    X[is_missing, 0] = np.nan
    models = (
        RobustELMRegressor(monotonic_cst=each, random_state=0, effort="low") for each in ([1, 0, 0], None)
    )
    constrained, free = (model.fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) for model in models)
    assert constrained > free - 0.005


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"monotonic_cst": {"kind": 1}}, "column 'kind' was read as: category"),
        ({"monotonic_cst": {"day": 1}}, "column 'day' was read as: date"),
        ({"monotonic_cst": {"size": 1}}, "'size', which is not a column"),
        ({"monotonic_cst": [1, 0]}, "2 values, but X has 3 columns"),
        ({"monotonic_cst": {"x": 2}}, "monotonic_cst must be"),
        ({"monotonic_cst": {"x": 1}, "hidden": "rbf"}, "Only trees"),
    ],
)
def test_a_constraint_that_cannot_hold_is_refused(parameters, cause):
    X, y = blobs(60)
    X = pd.DataFrame({"x": X[:, 0], "kind": ["a", "b"] * 30, "day": pd.date_range("2024", periods=60)})
    with pytest.raises(ValueError, match=cause):
        RobustELMClassifier(**parameters).fit(X, y)


def test_three_classes_and_sparse_input_are_refused():
    model, (X, y) = RobustELMClassifier(monotonic_cst={0: 1}), blobs(classes=3)
    with pytest.raises(ValueError, match="needs two classes, and y has 3"):
        model.fit(X, y)
    with pytest.raises(ValueError, match="needs dense X"):
        model.fit(sparse.csr_array(X), y > 0)
