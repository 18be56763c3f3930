"""A saved model holds no training row, and no rare level or word as text."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import rockelm
from rockelm._layers.layer import KernelReadout


def reloaded(X, y, path, **parameters):
    model = rockelm.RobustELMRegressor(random_state=0, n_hidden=100, **parameters).fit(X, y)
    rockelm.save(model, path)
    return model, rockelm.load(path)


def nodes_of(model):
    layers = [layer for member in model._model_.predictor.members for layer in member.layers]
    return [layer.scorer.readout.nodes for layer in layers if isinstance(layer.scorer, KernelReadout)]


def test_rare_levels_and_words_are_known_again_but_cannot_be_read(tmp_path):
    rng = np.random.default_rng(0)
    who = np.r_[np.repeat(np.arange(100), 4), np.full(20, 100)]
    notes = [f"seen by doctor{k}x on ward{rng.integers(999)} at bed{n} today" for n, k in enumerate(who)]
    X, y = pd.DataFrame({"email": [f"user{k}@example.org" for k in who], "note": notes}), np.cos(who)
    for column, rare, common in [("email", "user{}@", b"user100@"), ("note", "doctor{}x", b"doctor100x")]:
        table = X[[column]].assign(x=rng.normal(size=len(y)))
        model, loaded = reloaded(table, y, tmp_path / "model")
        content = (tmp_path / "model").read_bytes()
        assert common in content
        assert not any(rare.format(k).encode() in content for k in range(100))
        assert loaded.score(table, y) > 0.7
        assert_array_equal(
            loaded.predict(table.assign(**{column: X[column].str.upper()})), model.predict(table)
        )
        assert_array_equal(loaded.explain(table[:2]), model.explain(table[:2]))
        assert_array_equal(loaded.feature_importances_, model.feature_importances_)


@pytest.mark.parametrize("hidden", ["rbf", "laplace", "ranks", "whitened"])
def test_no_centre_and_no_background_row_is_a_training_row(hidden, tmp_path):
    X = np.random.default_rng(0).normal(size=(300, 12))
    _, model = reloaded(X, X[:, 0], tmp_path / "model", hidden=hidden, relevance=None)
    filled = model._model_.predictor.preprocessor(X).filled
    assert nodes_of(model)
    for nodes in nodes_of(model):
        rows = nodes.scaling.apply(filled)
        assert cdist(nodes.vectors, rows).min() > 0.2 * rows.std()
    shared_cells = 12 * (1 - cdist(model._model_.background.cells.numbers, X, "hamming"))
    assert shared_cells.max() < 3


@pytest.mark.parametrize("n_values", [2, 3, 5])
def test_rounding_does_not_turn_any_layers_centres_back_into_rows(n_values, tmp_path):
    X = np.random.default_rng(0).integers(n_values, size=(300, 40)).astype(float)
    _, model = reloaded(X, X[:, 0], tmp_path / "model", hidden="laplace", relevance=None)
    scaling = model._model_.predictor.preprocessor.numbers.scaling
    guesses = np.vstack(
        [scaling.undo(nodes.scaling.undo(nodes.vectors)).round() for nodes in nodes_of(model)]
    )
    assert np.mean(cdist(guesses, X, "hamming").min(axis=0) == 0) < 0.05


def test_the_noise_does_not_average_out_over_the_folds(tmp_path):
    X = np.random.default_rng(0).normal(size=(80, 12))
    _, model = reloaded(X, X[:, 0], tmp_path / "model", hidden="rbf", relevance=None)
    centres = np.vstack([nodes.vectors for nodes in nodes_of(model)])
    assert (len(centres), len(np.unique(centres, axis=0))) == (240, 80)


def test_a_heavy_row_is_not_in_the_background():
    X, weights = np.random.default_rng(0).normal(size=(300, 6)), np.r_[100, np.ones(299)]
    model = rockelm.RobustELMRegressor(random_state=0, n_hidden=20).fit(X, X[:, 0], weights)
    assert cdist(model._model_.background.cells.numbers, X, "hamming").min() > 0.5


def test_sparse_centres_and_background_rows_each_mix_several_rows(tmp_path):
    X = sparse.random(200, 3000, 0.02, "csr", random_state=0)
    _, model = reloaded(X, X[:, :300] @ np.ones(300), tmp_path / "model")
    for stored in [model._model_.background.cells.numbers, *(nodes.vectors for nodes in nodes_of(model))]:
        shared = (1.0 * (stored != 0) @ (X != 0).T).toarray()
        assert (shared / X.getnnz(axis=1)).max() < 0.55


def test_the_seed_does_not_give_the_noise_away(tmp_path):
    X = np.random.default_rng(0).normal(size=(40, 3))
    one_other_row = np.r_[X[:-1], X[-1:] + 1e-9]
    first, second = (
        nodes_of(reloaded(each, X[:, 0], tmp_path / "model", hidden="rbf", relevance=None, robustness=0)[1])[
            0
        ]
        for each in (X, one_other_row)
    )
    assert np.median(cdist(first.vectors, second.vectors).min(axis=1)) > 0.1


@pytest.mark.parametrize("audit", [False, True])
def test_a_model_inside_another_keeps_its_rows_only_on_request(audit, tmp_path):
    X = np.random.default_rng(0).normal(size=(90, 3))
    tree = rockelm.BinaryTreeClassifier(rockelm.RobustELMClassifier(random_state=0))
    rockelm.save(tree.fit(X, np.digitize(X[:, 0], [-0.5, 0.5])), tmp_path / "m", audit=audit)
    forks = rockelm.load(tmp_path / "m").estimators_
    assert [hasattr(fork, "cv_predictions_") for fork in forks] == [audit, audit]
