"""What a model says of itself: out-of-fold scores, thresholds, importances and explanations."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import metrics
from sklearn.dummy import DummyClassifier

from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._robust import shapley
from samples import blobs, every_kind


def classifier(X, y, sample_weight=None, **parameters):
    return RobustELMClassifier(random_state=0, n_hidden=60, **parameters).fit(X, y, sample_weight)


def regressor(X, y, **parameters):
    return RobustELMRegressor(random_state=0, n_hidden=60, **parameters).fit(X, y)


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_are_scikit_learns_metrics_of_the_out_of_fold_predictions(classes):
    X, y = blobs(300, classes=classes, gap=1.5, flipped=0.1)
    weights = np.random.default_rng(0).integers(4, size=300)
    model, options = classifier(X, y, weights, class_weight={0: 2}), {"sample_weight": weights}
    guesses = {
        "model": model.cv_predictions_,
        "constant": DummyClassifier().fit(X, y, weights).predict_proba(X),
    }
    for column, p in guesses.items():
        predicted = p.argmax(axis=1)
        expected = [
            metrics.accuracy_score(y, predicted, **options),
            metrics.balanced_accuracy_score(y, predicted, **options),
            metrics.f1_score(y, predicted, average="macro", **options),
            metrics.roc_auc_score(y, p[:, 1] if classes == 2 else p, multi_class="ovr", **options),
            metrics.log_loss(y, p, **options),
            *metrics.recall_score(y, predicted, average=None, **options),
        ]
        assert_allclose(model.cv_scores_[column], expected)


def test_a_regressors_scores_are_too():
    X, y = blobs(300)
    y = X[:, 0] + y
    model = regressor(X, y)
    for column, guess in {"model": model.cv_predictions_, "constant": np.full(300, y.mean())}.items():
        measures = (metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error)
        assert_allclose(model.cv_scores_[column][:3], [measure(y, guess) for measure in measures], atol=1e-12)


@pytest.fixture(scope="module")
def rare():
    rng = np.random.default_rng(0)
    y = 1 * (rng.random(1500) < 0.05)
    return rng.normal(size=(1500, 3)) + np.outer(y, [1, 0, 0]), y


@pytest.mark.parametrize("names", [["common", "rare"], ["usual", "odd"]])
@pytest.mark.parametrize("metric", ["f1", "balanced_accuracy"])
def test_a_threshold_is_the_best_out_of_fold(rare, metric, names):
    X, y = rare[0], np.array(names)[rare[1]]
    model = classifier(X, y, threshold=metric)
    p, is_rare = model.cv_predictions_[:, 1], rare[1] == 1

    def merit(cut):
        called = (p > cut) == (model.classes_[1] == names[1])
        if metric == "f1":
            return 2 * np.sum(called & is_rare) / (called.sum() + is_rare.sum())
        return called[is_rare].mean() - called[~is_rare].mean()

    assert merit(model.threshold_) == pytest.approx(max(map(merit, p)))
    assert_array_equal(
        model.predict(X), model.classes_[1 * (model.predict_proba(X)[:, 1] > model.threshold_)]
    )
    assert_array_equal(model.predict(X) == model.classes_[1], model.decision_function(X) > 0)
    assert model.cv_scores_.loc[f"recall: {names[1]}", "model"] > 0.15


def test_a_missed_class_is_remarked_on_and_markup_stays_text(rare):
    model = classifier(pd.DataFrame(rare[0], columns=["<i>a", "b", "c"]), np.array(["ok", "<b>odd"])[rare[1]])
    for page in (model._repr_html_(), model._repr_mimebundle_()["text/html"]):
        assert "rows of &#x27;&lt;b&gt;odd&#x27; are found" in page
        assert "roc_auc" in page
        assert "<i>a" not in page and "<b>odd" not in page
    assert "roc_auc" not in RobustELMClassifier()._repr_html_()


def test_a_threshold_needs_two_classes():
    with pytest.raises(ValueError, match="needs two classes"):
        classifier(*blobs(classes=3), threshold=0.3)


def test_importances_are_the_shares_of_the_variance_whatever_the_kind_of_column():
    rng = np.random.default_rng(0)
    number, level, useless = rng.normal(size=2000), rng.integers(12, size=2000), rng.normal(size=2000)
    X = pd.DataFrame(
        {"number": number, "kind": [f"k{k}" for k in level], "half": rng.normal(size=2000), "idle": useless}
    )
    model = regressor(X, number + (2 * (level % 2) - 1) + X["half"] / 2 + rng.normal(size=2000) / 4)
    assert_allclose(model.feature_importances_, np.array([4, 4, 1, 0]) / 9, atol=0.06)


def test_importances_of_sparse_columns():
    X = sparse.random(400, 30, 0.3, "csr", random_state=0)
    importances = regressor(X, X[:, [4, 9]] @ [2, 1]).feature_importances_
    assert list(np.argsort(-importances)[:2]) == [4, 9]


def by_definition(function, row, references):
    """Average each column's marginal effect over all orders of the columns."""
    values, orders = np.zeros(len(row)), list(permutations(range(len(row))))
    for order in orders:
        rows = references.copy()
        for column in order:
            before = function(rows).mean()
            rows[:, column] = row[column]
            values[column] += (function(rows).mean() - before) / len(orders)
    return values


@pytest.mark.parametrize(("exact_columns", "tolerance"), [(6, 1e-6), (0, 0.03)])
def test_explanations_are_shapley_values(monkeypatch, exact_columns, tolerance):
    monkeypatch.setattr(shapley, "_EXACT_COLUMNS", exact_columns)
    X = np.random.default_rng(0).normal(size=(600, 4))
    model = classifier(X, X[:, 0] * X[:, 1] + X[:, 2] > 0)
    background = model._model_.background
    references, explained = background.cells.numbers[background.references], model.explain(X[:2], label=True)
    for row, values in zip(X, explained.to_numpy(), strict=False):
        assert_allclose(
            values[:4], by_definition(lambda A: model.predict_proba(A)[:, 1], row, references), atol=tolerance
        )


@pytest.mark.filterwarnings("ignore:Column")
def test_explanations_add_up_and_an_ignored_column_gets_nothing():
    X, effects = every_kind(600)
    X, total = X.assign(blank=np.nan).set_axis(range(100, 700)), sum(effects.values())
    values, classes = regressor(X, total), classifier(X, np.digitize(total, [-1, 1]))
    rows = X[:5]
    for explained, expected in [
        (values.explain(rows), values.predict(rows)),
        (classes.explain(rows), classes.predict_proba(rows).max(axis=1)),
        (classes.explain(rows, label=2), classes.predict_proba(rows)[:, 2]),
    ]:
        assert list(explained) == [*X, "baseline"]
        assert explained.index.equals(rows.index)
        assert_allclose(explained.sum(axis=1), expected, atol=1e-10)
        assert not explained["blank"].any()
    assert_array_equal(np.sign(values.explain(rows)["note"]), effects["note"][:5])
    with pytest.raises(ValueError, match="one of the classes"):
        classes.explain(rows, label="2")


@pytest.mark.parametrize("layout", [sparse.csr_array, np.asarray])
def test_sparse_rows_are_explained(layout):
    X = sparse.random(300, 3000, 0.003, "csr", random_state=0)
    model, rows = regressor(X, np.ravel(X.sum(axis=1))), layout(X[:3].toarray())
    assert_allclose(model.explain(rows).sum(axis=1), model.predict(rows), atol=1e-9)


@pytest.mark.parametrize("n_others", [2, 200])
def test_importances_see_a_rare_flag(n_others):
    rng = np.random.default_rng(0)
    X = np.c_[np.arange(1500) < 10, rng.normal(size=(1500, n_others))]
    model = regressor(X, 12 * X[:, 0] + X[:, 1] + rng.normal(size=1500) / 4, hidden="linear", robustness=0)
    assert_allclose(model.feature_importances_[:2], [0.49, 0.51], atol=0.12)


@pytest.mark.parametrize("seed", range(2))
def test_a_wide_table_is_explained_against_all_the_references(seed):
    X = np.random.default_rng(seed).normal(size=(500, 120))
    model = regressor(X, 10 * X[:, 0] + 10 * X[:, 1], hidden="linear")
    explained, centred = model.explain(X[:3]), X[:3, :2] - X[:, :2].mean(axis=0)
    assert_allclose(explained[["x0", "x1"]], 10 * centred, atol=2)
    assert_allclose(explained["baseline"], model.predict(X).mean(), atol=1.5)
    assert_allclose(explained.sum(axis=1), model.predict(X[:3]), atol=1e-9)


def test_columns_says_which_went_unused():
    rng = np.random.default_rng(0)
    words = rng.integers(40, size=(400, 8)).astype(str)
    X = pd.DataFrame(
        {"x": rng.normal(size=400), "same": 3.0, "land": "UK", "plan": rng.choice(["a", "b"], 400)}
    )
    X = X.assign(note=[" w".join(row) for row in words], patient=[f"p{k // 2}" for k in range(400)])
    model = RobustELMRegressor(random_state=0, n_hidden=30).fit(X, X["x"], groups=X["patient"])
    details = model.columns_["detail"]
    assert list(details.index[details.str.contains("unused")]) == ["same", "land", "note", "patient"]


@pytest.mark.parametrize(
    ("module", "limits", "message"),
    [
        ("_table.kinds.category", {"MOST_LEVELS": 10}, "has 12 levels. All but the 10 commonest"),
        ("_table.kinds.text", {"LONGEST_TEXT": 20}, "texts of over 20 characters"),
        ("_folds.rows", {"SAMPLE_ROWS": 100, "_MOST_LEVEL_ROWS": 200}, r"learnt from \d+ of the 400 rows"),
        ("_learners.kernel_ridge", {"_MOST_ROWS": 300}, "trained on about 300 of the 400 rows"),
    ],
)
def test_a_fit_says_what_it_drops_at_a_limit(monkeypatch, module, limits, message):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=400), "shop": [f"s{k % 12}" for k in range(400)]})
    X["note"] = [" w".join(row) for row in rng.integers(40, size=(400, 8)).astype(str)]
    for name, value in limits.items():
        monkeypatch.setattr(f"rockelm.{module}.{name}", value)
    with pytest.warns(UserWarning, match=message):
        regressor(X, X["x"])
