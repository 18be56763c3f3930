import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import rockelm
from estimators import each, make
from samples import blobs

Figure = pytest.importorskip("matplotlib.figure").Figure


@pytest.fixture
def ax():
    ax = Figure().subplots()
    yield ax
    ax.figure.draw_without_rendering()


def test_noise_curves_show_the_means_under_any_name(ax):
    results = rockelm.evaluation.compare({r"_$\bad$": SVC()}, blobs(gap=1), levels=[0.3, 0], cv=2)
    assert rockelm.plot.noise_curves(results, ax=ax) is ax
    assert_allclose(ax.lines[0].get_xydata(), results.groupby("level")["accuracy"].mean().reset_index())
    assert len(ax.get_legend().get_texts()) == 1


def test_convergence_has_a_line_per_plane(ax):
    model = make("SFRSTELM").fit(*blobs(classes=3))
    rockelm.plot.convergence(model, ax=ax)
    for line, history in zip(ax.lines, model.objective_history_, strict=True):
        assert_allclose(line.get_ydata(), history)
    with pytest.raises(ValueError, match="QHSVM keeps no"):
        rockelm.plot.convergence(make("QHSVM").fit(*blobs()), ax=ax)


def test_losses_and_metrics_follow_their_formulas(ax):
    rockelm.plot.losses(["sf"], ax=ax)
    rockelm.plot.losses({"mine": lambda u: (u**4, 4 * u**3)}, ax=ax)
    rockelm.plot.capped_metrics([1], cap=2, ax=ax)
    u = ax.lines[0].get_xdata()
    for line, formula in zip(ax.lines, [u**2 / (u**2 / 2 + 1), u**4, np.minimum(abs(u), 2)], strict=True):
        assert_allclose(line.get_ydata(), formula, atol=1e-5)


@each(["SFRSTELM", "QHSVM", "SVDD"])
def test_outlines_lie_on_the_planes_and_spheres(name, ax):
    X, y = blobs(columns=2)
    X = pd.DataFrame(X, columns=["p", "q"])
    model = make(name, hidden="linear").fit(X, y)
    rockelm.plot.decision_regions(model, X, ax=ax)
    outline = next(c for c in ax.collections if getattr(c, "filled", True) is False).get_paths()[0].vertices
    on_it = pd.DataFrame(outline, columns=["p", "q"])
    if name == "SFRSTELM":
        values = model.hidden_layer_.transform(outline) @ model.coef_[0] + model.intercept_[0]
    else:
        values = model.decision_function(on_it) if name == "SVDD" else model._class_scores(on_it)[:, 0] + 1
    assert_allclose(values, 0, atol=0.01)
    with pytest.raises(ValueError, match="two columns"):
        rockelm.plot.decision_regions(model, blobs()[0], ax=ax)


def test_label_quality_counts_every_row(ax):
    model = make("RobustELMClassifier").fit(*blobs(flipped=0.1))
    rockelm.plot.label_quality(model, ax=ax)
    assert [sum(bars.datavalues) for bars in ax.containers] == [120, len(model.label_issues())]


def row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_noise_curves_of_regressors_show_r2(ax):
    X, _ = blobs()
    results = rockelm.evaluation.compare([Ridge()], (X, X[:, 0]), cv=2, verbose=False)
    assert rockelm.plot.noise_curves(results, ax=ax).get_ylabel() == "r2"
    assert_allclose(ax.lines[0].get_ydata(), results.groupby("level")["r2"].mean())


def test_a_regressors_regions_are_its_predictions(ax):
    X, _ = blobs(columns=2)
    y = X @ [2, -1]
    model = Ridge().fit(X, y)
    surface, points = rockelm.plot.decision_regions(model, X, y, ax=ax).collections
    band = model.predict(surface.get_paths()[8].vertices)
    assert_allclose([band.min(), band.max()], surface.levels[8:10], atol=1e-6)
    assert_allclose(points.get_array(), y)


def test_importances_come_strongest_first_and_lose_nothing(ax):
    X = pd.DataFrame(blobs()[0], columns=["a", r"$\bad$", "c" * 99, "d"])
    model = DecisionTreeRegressor(random_state=0).fit(X, X @ [0, 4, 9, 0])
    shares = model.feature_importances_
    rockelm.plot.importances(model, max_columns=2, ax=ax)
    assert_allclose(ax.containers[0].datavalues, [shares[2], shares[1], shares[0] + shares[3]])
    assert row_names(ax) == ["c" * 15 + "…" + "c" * 14, r"\$\bad\$", "2 other columns"]
    with pytest.raises(ValueError, match="SVC has no feature_importances_"):
        rockelm.plot.importances(SVC().fit(*blobs()), ax=ax)


EXPLAINED = pd.DataFrame(
    [[1, -4, 0.25, 0.5, 10], [3, 8, 0, -0.5, 10]], ["p", "q"], ["baseline", 7, "c", "d", "baseline"]
)


@pytest.mark.parametrize("row", [EXPLAINED.iloc[0], EXPLAINED[:1]], ids=["series", "frame"])
def test_a_waterfall_leads_from_the_baseline_to_the_prediction(row, ax):
    rockelm.plot.explanation(row, max_columns=2, ax=ax)
    assert row_names(ax) == ["baseline", "7", "baseline", "2 other columns", "prediction"]
    assert [(bar.get_x(), bar.get_width()) for bar in ax.containers[0]] == [(10, -4), (6, 1), (7, 0.75)]
    assert [text.get_text() for text in ax.texts] == ["-4.00", "+1.00", "+0.75", "10.00", "7.75"]


def test_many_rows_give_a_dot_each_in_their_columns_strip(ax):
    rockelm.plot.explanation(EXPLAINED, ax=ax)
    assert row_names(ax) == ["7", "baseline", "d", "c"]
    assert [-bar.get_x() for bar in ax.containers[0]] == [6, 2, 0.5, 0.125]
    dots = sorted((round(height), value) for value, height in ax.collections[0].get_offsets())
    assert dots == [(0, -4), (0, 8), (1, 1), (1, 3), (2, -0.5), (2, 0.5), (3, 0), (3, 0.25)]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (EXPLAINED.iloc[:, :-1], "last column is baseline"),
        (EXPLAINED[:0], "last column is baseline"),
        (EXPLAINED.to_numpy(), "last column is baseline"),
        (EXPLAINED.replace(8, np.nan), "NaN"),
    ],
)
def test_what_is_not_an_explanation_is_refused(table, cause, ax):
    with pytest.raises(ValueError, match=cause):
        rockelm.plot.explanation(table, ax=ax)


def shop(has_classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"day": pd.date_range("2024", periods=400), "x": rng.normal(size=400)})
    X["$kind$"] = rng.choice(["a", "b", None], 400)
    y = 2 * X["x"] + 3 * (X["$kind$"] == "b") + rng.normal(0, 0.3, 400)
    model = rockelm.RobustELMClassifier if has_classes else rockelm.RobustELMRegressor
    return model(random_state=0, effort="low").fit(X, y > 1 if has_classes else y), X, y


def test_effect_is_the_mean_prediction_with_the_cell_replaced(ax):
    model, X, _ = shop(False)
    values, means = rockelm.plot.effect(model, X, "x", ax=ax).lines[0].get_data()
    assert_allclose(means, [model.predict(X.assign(x=value)).mean() for value in values])
    ax.clear()
    rockelm.plot.effect(model, X, 2, ax=ax)
    bars = {
        name.get_text(): bar.get_width() for name, bar in zip(ax.get_yticklabels(), ax.patches, strict=True)
    }
    assert bars["b"] - bars["(missing)"] == pytest.approx(3, abs=0.2)


def test_effect_of_a_date_on_a_class(ax):
    model, X, _ = shop(True)
    days, means = rockelm.plot.effect(model, X, "day", label=False, ax=ax).lines[0].get_data()
    assert means[3] == pytest.approx(model.predict_proba(X.assign(day=days[3]))[:, 0].mean())


@pytest.mark.parametrize("has_classes", [False, True])
def test_calibration_shows_bins_of_the_out_of_fold_predictions(has_classes, ax):
    model, _, y = shop(has_classes)
    predicted, actual = rockelm.plot.calibration(model, ax=ax).lines[1].get_data()
    assert np.mean(actual) == pytest.approx(np.mean(y > 1 if has_classes else y), abs=0.05)
    assert_allclose(predicted.astype(float), actual.astype(float), atol=0.25)


@pytest.mark.parametrize("has_classes", [False, True])
def test_backtest_shows_the_last_quarter(has_classes, ax, tmp_path):
    model, X, y = shop(has_classes)
    days, actual = rockelm.plot.backtest(model, ax=ax).lines[1].get_data()
    assert X["day"][299] < days.min() < days.max() <= X["day"][399]
    assert actual.mean() == pytest.approx(np.mean((y > 1 if has_classes else y)[300:]))
    rockelm.save(model, tmp_path / "model")
    with pytest.raises(ValueError, match="audit=True"):
        rockelm.plot.backtest(rockelm.load(tmp_path / "model"))
