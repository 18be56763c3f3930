"""Explanations for shap's plots, and of words. And what a notebook computes."""

import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

import rockelm
from estimators import make
from samples import every_kind


@pytest.fixture(scope="module")
def fitted():
    X, effects = every_kind(500)
    X = X[["amount", "size", "note", "day"]].set_axis(X.index + 7)
    return make("RobustELMClassifier", effort="low").fit(X, effects["note"] + effects["amount"] > 0), X


def test_shap_draws_an_explanation_that_adds_up(fitted):
    shap, (model, X) = pytest.importorskip("shap"), fitted
    pytest.importorskip("matplotlib").use("agg")
    found = rockelm.to_shap(model, X[:12])
    assert_allclose(found.values.sum(axis=1) + found.base_values, model.predict_proba(X[:12])[:, 1])
    assert_allclose(rockelm.to_shap(model, X[:12], label=False).values, -found.values, atol=1e-9)
    assert shap.plots.beeswarm(found, show=False).get_yticklabels()[-1].get_text() == "note"
    assert any(
        X["size"].iloc[0] in each.get_text()
        for each in shap.plots.waterfall(found[0], show=False).figure.axes[0].get_yticklabels()
    )


def test_the_word_that_decides_is_named_with_the_effect_of_leaving_it_out(fitted):
    model, X = fitted
    found = model.explain_words(X[:20], label=True, top=1)
    assert found.index.equals(X.index[:20])
    assert found["word"].isin(["late", "quick"]).mean() > 0.8
    without = X[:20].assign(
        note=[
            " ".join(w for w in text.split() if w != word)
            for text, word in zip(X["note"], found["word"], strict=False)
        ]
    )
    assert_allclose(
        found["effect"], (model.predict_proba(X[:20]) - model.predict_proba(without))[:, 1], atol=1e-9
    )
    assert model.explain_words(X[:2].assign(note=[None, "unheard"])).empty


def test_a_notebook_computes_no_importances(fitted):
    model, _ = fitted
    assert "Out-of-fold" in model._repr_html_()
    assert make_pipeline(model)._repr_html_()
    assert model._importances_ == []
