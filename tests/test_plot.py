import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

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
