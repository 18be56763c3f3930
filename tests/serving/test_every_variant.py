"""One harness: each kind of column, learner and loss is fitted, saved, loaded, served and exported."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import rockelm
from estimators import HINGE_TWINS, SMOOTH_TWINS, make
from rockelm._layers.kinds import KINDS
from samples import blobs, every_kind
from saved_models import FOLDER, rows_for

onnx, onnxruntime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
pytestmark = pytest.mark.filterwarnings("ignore:Column")


def mixed_table(rows, seed):
    """Return every kind of column but text, and a score that needs every kind of encoding."""
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(0)
    shop, season, code, floor, area = rng.integers([11, 11, 30, 9, 9], size=(rows, 5)).T
    town, (debt, income) = rng.zipf(1.4, rows) % 150, rng.lognormal(size=(2, rows))
    hours = rng.integers(24 * 900, size=rows) + 24 * 300 * bool(seed)
    X = pd.DataFrame(
        {
            "debt": np.where(rng.random(rows) < 0.1, np.nan, debt),
            "income": np.where(rng.random(rows) < 0.1 * bool(seed), np.nan, income),
            "code": code / 10 - 1,
            "floor": floor - 4,
            "area": area * 1.1,
            "prediction": rng.choice(["S", "größe", None, *["unseen"] * bool(seed)], rows),
            "shop": [f"shop{k}" for k in shop],
            "season": [f"season{k}" for k in season],
            "town": [f"town{k}" for k in town],
            "day": (pd.Timestamp("2022", tz="Europe/Berlin") + pd.to_timedelta(hours, "h")).where(shop > 0),
            "wait": pd.to_timedelta(rng.uniform(0, 48, rows), "h"),
            "opens": [pd.Timestamp(0).replace(hour=k, minute=30).time() for k in season],
            "key": [f"id-{seed}-{n:x}z" if n % 3 else None for n in range(rows)],
        }
    )
    score = np.log(debt / income) + 2 * X["debt"].isna() + (X["prediction"] == "S") + hours / 6000
    score += fixed.normal(size=(11, 11))[shop, season] + 2 * fixed.normal(size=(9, 9))[floor, area]
    score += 2 * fixed.normal(size=30)[code] + fixed.normal(size=150)[town] + (X["day"].dt.hour > 11)
    return X, score.to_numpy() + rng.normal(0, 0.3, rows)


def exported(model, X):
    graph = rockelm.to_onnx(model)
    onnx.checker.check_model(graph)
    session = onnxruntime.InferenceSession(graph.SerializeToString())

    def cells(each):
        column = X[each.name]
        if "string" in each.type:
            return column.astype(object).where(column.notna(), "").to_numpy(object)
        if column.dtype.kind == "M":
            column = column - pd.Timestamp(0, tz=column.dt.tz)
        elif column.dtype == object:
            column = pd.to_timedelta(column.astype(str))
        return (column.dt.total_seconds() if column.dtype.kind == "m" else column).to_numpy(float)

    return session.run(None, {each.name: cells(each)[:, None] for each in session.get_inputs()})


def assert_all_agree(model, X, path):
    rockelm.save(model, path)
    loaded = rockelm.load(path)
    method = "predict_proba" if hasattr(model, "classes_") else "predict"
    expected, predictor = getattr(model, method)(X), model._model_.predictor
    assert_array_equal(getattr(loaded, method)(X), expected)
    assert_allclose(getattr(loaded, method)(X.to_dict("records")), expected, rtol=1e-9)

    outputs = exported(loaded, X)
    assert_allclose(outputs[-1], expected, atol=1e-4 * expected.std())
    assert_allclose(exported(loaded, X[:1])[-1], expected[:1], atol=1e-4 * expected.std())
    if method == "predict_proba":
        assert_array_equal(outputs[0], model.predict(X))

    inputs = predictor.preprocessor(X)
    as_trained = sum(member.estimates(member.encoding(inputs)) for member in predictor.members)
    is_seen = (inputs.cells.codes >= 0).all(axis=1)
    assert_allclose(predictor.estimates(inputs)[is_seen], as_trained[is_seen], atol=1e-9)


TARGETS = {
    "two classes": ({"threshold": 0.3}, lambda score: np.where(score > 2, "high", "löw")),
    "four classes": ({"class_weight": {0: 1, 1: 0, 2: 1, 3: 1}}, lambda score: np.digitize(score, [0, 1, 3])),
    "squared_error": ({"loss": "squared_error", "time_column": "day"}, lambda score: score),
    "poisson": ({"loss": "poisson", "monotonic_cst": {"debt": 1}}, lambda score: np.round(np.exp(score / 3))),
    "gamma": ({"loss": "gamma", "effort": "low"}, lambda score: np.exp(score / 3)),
    "tweedie": ({"loss": "tweedie", "effort": "low"}, lambda score: np.maximum(score, 0)),
}


@pytest.mark.parametrize("target", TARGETS)
def test_every_column_and_loss(target, tmp_path):
    (X, score), (parameters, of_score) = mixed_table(1500, 0), TARGETS[target]
    model = make("RobustELMClassifier" if "classes" in target else "RobustELMRegressor", **parameters)
    model.fit(X, of_score(score))
    assert_all_agree(model, pd.concat([X[:100], mixed_table(200, 1)[0]]), tmp_path / "model")
    if target == "squared_error":  # or the table would not test what it is meant to
        encodings = [member.encoding for member in model._model_.predictor.members]
        sources = {
            (len(s.codes), len(s.numbers)) for each in encodings for s in each.statistics + each.crosses
        }
        assert {(1, 0), (2, 0), (0, 1), (0, 2)} <= sources
        assert any(len(each.formulas.group_columns) and len(each.common_levels.columns) for each in encodings)


@pytest.mark.parametrize("hidden", [*KINDS, "grown"])
def test_every_learner(hidden, tmp_path):
    X, score = mixed_table(300, 0)
    model = make("RobustELMClassifier", hidden=hidden, n_hidden=40, effort="low", time_column=None)
    assert_all_agree(model.fit(X, score > 2), mixed_table(100, 1)[0], tmp_path / "model")


@pytest.mark.parametrize("columns", [["shop", "town"], ["floor"]], ids=["no numbers", "no codes"])
def test_a_table_of_one_kind(columns, tmp_path):
    X, score = mixed_table(400, 0)
    model = make("RobustELMRegressor", effort="low").fit(X[columns], score)
    assert_all_agree(model, mixed_table(100, 1)[0][columns], tmp_path / "model")


def test_a_trend_and_a_model_of_an_earlier_release(tmp_path):
    model = rockelm.load(FOLDER / "format-3" / "RobustELMRegressor-trend.rockelm")
    X = pd.DataFrame(rows_for("RobustELMRegressor-trend")[0] + [100, 0, 0, 0]).add_prefix("x")
    assert model._model_.predictor.trend
    assert_allclose(exported(model, X)[0], model.predict(X.to_numpy()), rtol=1e-5)
    old = rockelm.load(FOLDER / "format-2" / "RobustELMClassifier-frame.rockelm")
    assert_all_agree(old, rows_for("RobustELMClassifier-frame")[0], tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "hidden"),
    [*((name, None) for name in SMOOTH_TWINS + HINGE_TWINS), *(("SFRSTELM", h) for h in ("laplace", "relu"))],
)
def test_every_twin_model(name, hidden):
    X, y = blobs(90, classes=3)
    X = pd.DataFrame(X).add_prefix("x")
    model = make(name, **{"hidden": hidden} if hidden else {}).fit(X, y)
    labels, scores = exported(model, X)
    assert_allclose(scores, model.decision_function(X), atol=1e-6)
    assert_array_equal(labels, model.predict(X.to_dict("records")))


@pytest.mark.parametrize(
    ("name", "method"), [("SFRSTELM", "decision_function"), ("RobustELMClassifier", "predict_proba")]
)
def test_a_model_of_sparse_rows(name, method):
    X, y = blobs(90, classes=3)
    model = make(name).fit(rows := sparse.csr_array(X * (X > 0)), y)
    assert_allclose(
        exported(model, pd.DataFrame(rows.toarray()).add_prefix("x"))[1],
        getattr(model, method)(rows),
        atol=1e-6,
    )


@pytest.mark.parametrize("column", ["note", "dose"])
def test_text_is_refused_by_name(column):
    X, effects = every_kind(400)
    model = make("RobustELMRegressor", effort="low").fit(X[["amount", column]], effects[column])
    with pytest.raises(ValueError, match=f"'{column}'"):
        rockelm.to_onnx(model)
