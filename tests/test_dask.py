import os
import signal
from itertools import count

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

import rockelm
from estimators import HINGE_TWINS, SMOOTH_TWINS, each, make
from rockelm._learners.boosted_trees import BoostedTrees
from samples import blobs, with_missing

distributed = pytest.importorskip("distributed")
da, dd = pytest.importorskip("dask.array"), pytest.importorskip("dask.dataframe")

CHUNKS = (150, 0, 50, 200, 0, 100, 100)


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


def sorted_by_class(rows=600, flipped=0.1):
    X, y = blobs(rows, classes=3, flipped=flipped)
    order = np.argsort(y, kind="stable")
    return X[order], np.array(["a", "b", "c"])[y[order]]


def spread(*arrays, chunks=CHUNKS):
    return [da.from_array(array, (chunks, *array.shape[1:])) for array in arrays]


def frozen(name, X, **parameters):
    layer = FrozenEstimator(rockelm.HiddenLayer(n_hidden=40, random_state=0).fit(X))
    return make(name, hidden=layer, tol=1e-10, **parameters)


def assert_same_planes(first, second):
    assert_array_equal(first.classes_, second.classes_)
    assert_allclose(first.coef_, second.coef_, atol=1e-6)
    assert_allclose(first.intercept_, second.intercept_, atol=1e-6)


def assert_same_issues(lazy, local):
    assert isinstance(lazy, dd.DataFrame)
    found, expected = lazy.compute().sort_index(), local.label_issues().sort_index()
    assert len(expected) > 10
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_index_type=False, atol=1e-3)


@each(SMOOTH_TWINS)
def test_planes_equal_the_in_memory_ones_on_sorted_and_empty_partitions(name):
    X, y = sorted_by_class()
    model = frozen(name, X)
    assert_same_planes(rockelm.dask.fit(clone(model), *spread(X, y)), model.fit(X, y))


def test_weights_and_a_class_without_weight():
    X, y = sorted_by_class()
    weights = np.random.default_rng(0).uniform(0, 2, len(y)) * (y != "a")
    model = frozen("SFRSTELM", X, class_weight="balanced")
    assert_same_planes(rockelm.dask.fit(clone(model), *spread(X, y, weights)), model.fit(X, y, weights))


def test_a_killed_worker_changes_nothing(client, monkeypatch):
    X, y = sorted_by_class()
    model, passes, total, victims = frozen("SFRSTELM", X), count(), rockelm.dask.Partitions.total, []

    def kill_then_total(*arguments):
        if next(passes) == 3:
            address, _ = max(client.has_what().items(), key=lambda item: len(item[1]))
            victims.append(client.run(os.getpid)[address])
            os.kill(victims[0], signal.SIGKILL)
        return total(*arguments)

    monkeypatch.setattr(rockelm.dask.Partitions, "total", kill_then_total)
    assert_same_planes(rockelm.dask.fit(clone(model), *spread(X, y)), model.fit(X, y))
    client.wait_for_workers(2)
    assert victims[0] not in client.run(os.getpid).values()


@pytest.mark.parametrize(
    ("name", "cell"), [("SFRSTELM", np.nan), ("SFRSTELM", np.inf), ("RobustELMClassifier", np.inf)]
)
def test_a_bad_cell_gives_the_in_memory_error(name, cell):
    X, y = sorted_by_class()
    X[420, 1], model = cell, make(name)
    with pytest.raises(ValueError, match=r"NaN|infinity") as local:
        model.fit(X, y)
    with pytest.raises(ValueError, match=r"NaN|infinity") as remote:
        rockelm.dask.fit(model, *spread(X, y))
    assert str(remote.value) == str(local.value)
    assert not hasattr(model, "classes_")


def test_the_sample_spans_all_partitions_and_rare_classes():
    X, y = sorted_by_class(30_000, flipped=0)
    y[-3:], X[-3:] = "d", 9
    data = spread(X, y, chunks=5000)
    first, second = (rockelm.dask.fit(make("SFRSTELM", n_hidden=40), *data) for _ in range(2))
    assert_array_equal(first.coef_, second.coef_)
    assert first.score(X, y) > make("SFRSTELM", n_hidden=40).fit(X, y).score(X, y) - 0.01
    assert list(first.classes_) == ["a", "b", "c", "d"]


@pytest.mark.parametrize("rows", [600, 24_000])
def test_the_robust_classifier_fits_a_mixed_frame(rows, tmp_path):
    X, y = sorted_by_class(rows)
    frame = pd.DataFrame(with_missing(X, 0.05), columns=list("pqrs")).assign(
        hint=np.where(X[:, 0] > 1, "hi", "lo")
    )
    table = dd.from_pandas(frame.assign(y=y), npartitions=5)
    model = make("RobustELMClassifier", n_hidden=30)
    local = clone(model).fit(frame, y)
    rockelm.dask.fit(model, table.drop(columns="y"), table["y"])
    predicted = rockelm.dask.predict(model, table.drop(columns="y")).compute()
    assert predicted.index.equals(frame.index)
    assert_allclose(model.predict_proba(frame), local.predict_proba(frame), atol=1e-4)
    assert model.noise_rate_ == pytest.approx(local.noise_rate_, abs=1e-4)
    pd.testing.assert_frame_equal(model.cv_scores_, local.cv_scores_, atol=1e-4)
    assert_same_issues(rockelm.dask.label_issues(model, table.drop(columns="y"), table["y"]), local)
    with pytest.raises(AttributeError, match="stay on the workers"):
        model.label_issues()
    rockelm.save(model, tmp_path / "model")
    assert list(rockelm.load(tmp_path / "model").predict(frame)) == list(predicted)


def test_a_twin_model_keeps_column_names_and_predicts_lazily():
    X, y = sorted_by_class()
    frame = pd.DataFrame(X, columns=list("pqrs"))
    table = dd.from_pandas(frame.assign(y=y), npartitions=4)
    model = rockelm.dask.fit(make("SFRSTELM"), table[list("pqrs")], table["y"])
    assert list(model.feature_names_in_) == list("pqrs")
    assert_allclose(
        model.decision_function(frame), clone(model).fit(frame, y).decision_function(frame), atol=1e-4
    )

    lazy = rockelm.dask.predict(model.fit(X, y), da.from_array(X, (CHUNKS, 2)))
    assert isinstance(lazy, da.Array)
    assert_array_equal(lazy.compute(), model.predict(X))


def test_columns_of_one_parquet_table_stay_aligned(tmp_path):
    X, y = sorted_by_class()
    frame = pd.DataFrame(X, columns=list("pqrs"))
    dd.from_pandas(frame.assign(y=y), npartitions=12).to_parquet(tmp_path)
    table, model = dd.read_parquet(tmp_path), frozen("SFRSTELM", frame)
    assert_same_planes(
        rockelm.dask.fit(clone(model), table.drop(columns="y"), table["y"]), model.fit(frame, y)
    )


@each(HINGE_TWINS)
def test_hinge_models_are_refused_with_the_reason(name):
    with pytest.raises(ValueError, match="hinge loss"):
        rockelm.dask.fit(make(name), *spread(*sorted_by_class()))


def test_other_mistakes_are_named():
    X, y = sorted_by_class()
    with pytest.raises(ValueError, match="cannot be fitted on Dask"):
        rockelm.dask.fit(make("QHSVM"), *spread(X, y))
    with pytest.raises(TypeError, match="y must be a Dask"):
        rockelm.dask.fit(make("SFRSTELM"), *spread(X), y)
    with pytest.raises(ValueError, match="partitioned alike"):
        rockelm.dask.fit(make("SFRSTELM"), *spread(X), da.from_array(y[:100]))
    with pytest.raises(ValueError, match="one class"):
        rockelm.dask.fit(make("SFRSTELM"), *spread(X, np.zeros(600)))


def test_the_regressor_fits_as_it_does_in_memory_with_groups():
    X, _ = blobs(600)
    y, groups = X[:, 0] ** 2 + X[:, 1], np.arange(600) % 150
    y[::20] *= 50
    model = make("RobustELMRegressor", n_hidden=30)
    X_parts, y_parts, group_parts = spread(X, y, groups)
    remote = rockelm.dask.fit(clone(model), X_parts, y_parts, groups=group_parts)
    predicted = rockelm.dask.predict(remote, X_parts)
    assert predicted.dtype == float
    assert_allclose(predicted.compute(), model.fit(X, y, groups=groups).predict(X), atol=1e-9)
    pd.testing.assert_frame_equal(remote.cv_scores_, model.cv_scores_, atol=1e-5)
    assert_same_issues(rockelm.dask.label_issues(remote, X_parts, y_parts, groups=group_parts), model)
    with pytest.raises(ValueError, match="Pass groups"):
        rockelm.dask.label_issues(remote, X_parts, y_parts)


def test_rows_that_recur_and_a_partition_without_weight_keep_their_places():
    rng = np.random.default_rng(0)
    X, weights = rng.integers(3, size=(600, 2)) / 2, np.where(np.arange(600) < 150, 0.0, 1)
    y = (X[:, 0] > 0) ^ (rng.random(600) < 0.1)
    local = make("RobustELMClassifier").fit(X, y, weights)
    remote = rockelm.dask.fit(make("RobustELMClassifier"), *spread(X, y, weights))
    pd.testing.assert_frame_equal(remote.cv_scores_, local.cv_scores_, atol=1e-5)
    assert_same_issues(rockelm.dask.label_issues(remote, *spread(X, y)), local)


def test_a_claim_is_judged_by_its_exposure():
    rng = np.random.default_rng(0)
    X, years = rng.normal(size=(600, 2)), np.where(np.arange(600) % 5, 1, 0.01)
    claims = rng.poisson(years * np.exp(X[:, 0] / 2))
    claims[[0, 5]], claims[1:121:10] = 1, 2_000
    model = make("RobustELMRegressor", loss="poisson").fit(X, claims / years, years)
    assert not {0, 5} & {*model.label_issues().index}
    assert_same_issues(rockelm.dask.label_issues(model, *spread(X, claims / years, years)), model)
    with pytest.raises(ValueError, match="exposures"):
        rockelm.dask.label_issues(model, *spread(X, claims / years))


def test_a_model_that_cannot_audit_says_why(tmp_path):
    X, y = sorted_by_class()
    with pytest.raises(TypeError, match="not a SFRSTELM"):
        rockelm.dask.label_issues(make("SFRSTELM").fit(X, y), *spread(X, y))
    rockelm.save(make("RobustELMClassifier", n_hidden=20).fit(X, y), tmp_path / "model")
    with pytest.raises(ValueError, match="before saving"):
        rockelm.dask.label_issues(rockelm.load(tmp_path / "model"), *spread(X, y))


def test_labels_are_matched_by_index_or_refused():
    X, y = blobs(400, gap=5)
    frame, labels = dd.from_pandas(pd.DataFrame(X), 4), dd.from_pandas(pd.Series(y), 4)
    reversed_labels = labels.map_partitions(lambda part: part[::-1])
    assert rockelm.dask.fit(make("SFRSTELM"), frame, reversed_labels).score(X, y) > 0.98
    with pytest.raises(ValueError, match="does not have the index"):
        rockelm.dask.fit(make("SFRSTELM"), frame, reversed_labels.reset_index(drop=True))


def test_categories_that_differ_by_partition_and_booleans_with_missing_keep_their_meaning():
    zone, flag = np.arange(480) // 30, np.array([True, False, True], dtype=object)[np.arange(480) % 3]
    y = (zone % 2 == 1) ^ flag.astype(bool)
    flag[400::3] = None  # only False is ever missing, and only in the last partition
    frame = pd.DataFrame({"zone": zone, "flag": flag})
    X = dd.from_pandas(frame, 4).astype({"zone": "category"})
    model = rockelm.dask.fit(make("RobustELMClassifier"), X, dd.from_pandas(pd.Series(y), 4))
    assert model.columns_.loc["zone", "kind"] == "category"
    assert model.score(frame, y) == 1
    assert_array_equal(rockelm.dask.predict(model, X).compute(), y)


def test_text_predictions_can_be_written_to_parquet(tmp_path):
    X, y = sorted_by_class()
    frame = pd.DataFrame(X, columns=list("pqrs"))
    model = make("SFRSTELM").fit(frame, y.astype(object))
    rows = dd.from_pandas(frame, 4)
    rockelm.dask.predict(model, rows.map_partitions(lambda part: part.loc[200:])).to_frame().to_parquet(
        tmp_path
    )
    assert list(pd.read_parquet(tmp_path)["prediction"]) == list(model.predict(frame[200:]))


def test_partitions_report_their_size(client):
    X, y = blobs(4000, 50)
    X_parts, y_parts = spread(X, y, chunks=2000)
    rows = rockelm.dask.Partitions.of(X_parts, {"y": y_parts}, np.asarray, None, numeric=False)
    distributed.wait(rows.parts)
    sizes = client.nbytes([part.key for part in rows.parts], summary=False)
    assert sum(sizes.values()) == pytest.approx(X.nbytes, rel=0.1)


def test_a_time_a_loss_and_a_constraint_give_the_model_that_memory_does():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"day": pd.date_range("2022", periods=600), "x": rng.normal(size=600)})
    y = pd.Series(rng.poisson(np.exp(X["x"] + X.index / 300)))
    parameters = {"time_column": "day", "loss": "poisson", "monotonic_cst": {"x": 1}, "effort": "low"}
    local = rockelm.RobustELMRegressor(random_state=0, **parameters).fit(X, y)
    remote = rockelm.dask.fit(clone(local), *(dd.from_pandas(each, 3) for each in (X, y)))
    later = X.assign(day=X["day"] + pd.Timedelta(days=300))
    assert_allclose(remote.forward_scores_, local.forward_scores_)
    assert_allclose(remote.predict_quantiles(later, [0.1, 0.9]), local.predict_quantiles(later, [0.1, 0.9]))


def test_quantiles_are_predicted_lazily():
    X = pd.DataFrame(blobs(200)[0])
    model = make("RobustELMRegressor", effort="low").fit(X, X.sum(axis=1))
    for rows in (dd.from_pandas(X, 3), da.from_array(X.to_numpy(), 50)):
        lazy = rockelm.dask.predict(model, rows, quantiles=[0.1, 0.9])
        assert_allclose(lazy.compute(), model.predict_quantiles(X, [0.1, 0.9]))


def test_a_large_tables_trees_grow_on_the_workers(client, monkeypatch):
    def refuse(*_):
        raise AssertionError("Trees grew in the calling process.")

    monkeypatch.setattr(BoostedTrees, "_grown", refuse)
    X, y = blobs(24_000)
    model = rockelm.RobustELMClassifier(hidden="grown", effort="low", random_state=0)
    assert rockelm.dask.fit(model, da.from_array(X, (6000, -1)), da.from_array(y, 6000)).score(X, y) > 0.8
