import io
import json
import pickle
import zipfile
from dataclasses import fields
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.svm import SVC

import rockelm
from estimators import ALL, each, make, output
from rockelm._storage import archive
from rockelm._storage.codec import read
from rockelm._storage.schema import SCHEMA
from rockelm._table.kinds import KINDS
from samples import blobs, every_kind
from saved_models import FOLDER, cases, response, rows_for


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.rockelm"


def reopened(model, path, **options):
    rockelm.save(model, path, **options)
    return rockelm.load(path)


def members(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def rewrite(path, contents):
    with zipfile.ZipFile(path, "w") as file:
        for name, data in contents.items():
            file.writestr(name, data)


def as_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("case", cases())
def test_a_model_comes_back_whole(case, path):
    X, y = rows_for(case)
    model = cases()[case].fit(X, y)
    loaded = reopened(model, path, audit=True)
    assert type(loaded) is type(model)
    assert vars(loaded).keys() == vars(model).keys()
    assert loaded.get_params() == model.get_params()
    assert_array_equal(response(loaded, X), response(model, X))
    assert_array_equal(response(pickle.loads(pickle.dumps(model)), X), response(model, X))


@pytest.mark.parametrize(
    "file", sorted(FOLDER.glob("*/*.rockelm")), ids=lambda f: f"{f.parent.name}/{f.stem}"
)
def test_models_from_every_format_open(file):
    with np.load(file.with_name("expected.npz")) as expected:
        assert_allclose(response(rockelm.load(file), rows_for(file.stem)[0]), expected[file.stem], atol=1e-8)


def test_the_current_format_has_a_fixture_of_every_estimator():
    assert set(ALL) <= {file.stem for file in (FOLDER / f"format-{archive.FORMAT_VERSION}").iterdir()}


def test_the_fixtures_hold_every_kind_of_record_and_no_private_name():
    folder = FOLDER / f"format-{archive.FORMAT_VERSION}"
    text = "".join(members(file)["model.json"].decode() for file in folder.glob("*.rockelm"))
    assert [name for name in SCHEMA if f'"kind": "{name}"' not in text] == []
    assert '"_' not in text
    assert set(KINDS.values()) <= {entry.kind for entry in SCHEMA.values()}
    for entry in SCHEMA.values():
        saved = set(map(entry.attribute, entry.parts))
        assert entry.kind is None or {f.name for f in fields(entry.kind)} - {"auditor"} == saved


def test_a_model_from_format_1_says_what_it_lacks_and_can_be_saved_again(path):
    X, _ = rows_for("RobustELMClassifier-frame")
    model = reopened(
        rockelm.load(FOLDER / "format-1" / "RobustELMClassifier-frame.rockelm"), path, audit=True
    )
    assert model.columns_["kind"].tolist() == ["number"] * 3 + ["category"]
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert len(model.label_quality_) == 36
    for use in (lambda: model.cv_scores_, lambda: model.noise_matrix_, lambda: model.explain(X)):
        with pytest.raises(AttributeError, match=r"saved by rockelm 0\.1.*Fit it again"):
            use()


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("name", ["RobustELMClassifier", "RobustELMRegressor"])
def test_what_a_model_says_of_itself_survives(name, path):
    X, effects = every_kind(520)
    y = sum(effects.values())
    model = make(name, n_hidden=20, threshold="f1").fit(X, y if "Regressor" in name else y > 2)
    loaded = reopened(model, path)
    for frame in (
        lambda m: m.cv_scores_,
        lambda m: m.columns_,
        lambda m: m.layers_,
        lambda m: m.explain(X[:1]),
    ):
        pd.testing.assert_frame_equal(frame(loaded), frame(model), check_exact=True)
    assert_array_equal(loaded.feature_importances_, model.feature_importances_)
    method = "predict_interval" if "Regressor" in name else "predict"
    assert_array_equal(getattr(loaded, method)(X), getattr(model, method)(X))
    with pytest.raises(AttributeError, match="audit=True"):
        _ = loaded.cv_predictions_
    assert_array_equal(reopened(model, path, audit=True).cv_predictions_, model.cv_predictions_)


@each(ALL)
def test_awkward_fits_can_be_saved(name, path):
    X, y = blobs(60, classes=3)
    X = np.column_stack([X, np.ones(60)])
    X[0, 0] = 1e200
    weights = {} if name == "SelectiveEnsemble" else {"sample_weight": 1.0 * (y != 1)}
    model = make(name, n_estimators=3).fit(X, y, **weights)
    assert_array_equal(output(reopened(model, path), X), output(model, X))


@pytest.mark.parametrize("labels", [[False, True], [0.0, 2.0], np.array(["007", "é\0"], dtype=object)])
def test_labels_keep_their_type(labels, path):
    X, y = blobs()
    model = make("SFRSTELM").fit(X, np.asarray(labels)[y])
    assert_array_equal(reopened(model, path).predict(X), model.predict(X), strict=True)


def test_parameters_of_every_type_survive(path):
    X, y = blobs()
    layer = FrozenEstimator(rockelm.HiddenLayer(n_hidden=10, random_state=0).fit(X))
    model = rockelm.SFRSTELM(
        hidden=layer,
        cap=np.inf,
        C=np.array([1.0, 2]),
        class_weight={0: 2},
        random_state=np.random.RandomState(3),
    ).fit(X, y)
    loaded = reopened(model, path)
    assert (loaded.cap, loaded.class_weight, list(loaded.C)) == (np.inf, {0: 2}, [1, 2])
    assert loaded.random_state.randint(10**9) == model.random_state.randint(10**9)
    assert_allclose(loaded.fit(X, y).coef_, model.coef_)
    tree = reopened(rockelm.BinaryTreeClassifier(rockelm.THSVM(C=3)).fit(X, y), path)
    assert tree.estimator.C == 3
    assert isinstance(
        reopened(rockelm.SoftScaler().set_output(transform="pandas").fit(X), path).transform(X), pd.DataFrame
    )


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"patient {n}" for n in range(120)], name="who"),
        pd.date_range("2020-01-01", periods=120),
        pd.date_range("2020-03-01", periods=120, tz="Europe/Oslo"),
        pd.date_range("2020-03-01", periods=120, tz=timezone(timedelta(hours=5, minutes=30))),
        pd.Index(pd.date_range("2020-03-01", periods=120).date),
        pd.period_range("2020-01", periods=120, freq="M"),
        pd.CategoricalIndex(["patient b", "patient a"] * 60, ordered=True),
        pd.interval_range(0, 120),
        pd.Index([None, *range(119)], dtype="Int64"),
        pd.MultiIndex.from_product([["patient a", "patient b"], range(60)]),
    ],
)
def test_the_audit_is_saved_only_on_request(index, path):
    X, y = blobs(flipped=0.1)
    model = make("RobustELMClassifier").fit(pd.DataFrame(X, index), y)
    with pytest.raises(AttributeError, match="audit=True"):
        reopened(model, path).label_issues()
    assert b"patient" not in path.read_bytes()
    assert len(model.label_issues()) > 0
    pd.testing.assert_frame_equal(reopened(model, path, audit=True).label_issues(), model.label_issues())


def test_what_cannot_be_stored_is_refused_by_name(path):
    def my_loss(u):
        return u**2, 2 * u

    X, y = blobs()
    for model, name in [
        (rockelm.TwinELM(loss=my_loss), "TwinELM.loss.*my_loss"),
        (rockelm.BinaryTreeClassifier(SVC()), "estimator.*SVC"),
        (SVC(), "SVC"),
    ]:
        with pytest.raises(TypeError, match=name):
            rockelm.save(model.fit(X, y), path)
    with pytest.raises(NotFittedError):
        rockelm.save(rockelm.SFRSTELM(), path)
    assert not path.exists()


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    X, y = blobs()
    rockelm.save(make("TELM").fit(X, y), path)
    before = path.read_bytes()

    def fill_the_disk(file, array, **_):
        file.write(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        rockelm.save(make("SFRSTELM").fit(X, y), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_foreign_truncated_newer_and_oversized_files_are_refused(path, monkeypatch):
    model = make("SFRSTELM").fit(*blobs())
    rockelm.save(model, path)
    whole, contents = path.read_bytes(), members(path)

    def refused(cause):
        with pytest.raises(ValueError, match=cause):
            rockelm.load(path)

    for data in (b"", pickle.dumps(model), whole[: len(whole) // 2]):
        path.write_bytes(data)
        refused("truncated, damaged or not a rockelm model")
    rewrite(path, {"sheet.xml": b""})
    refused("not a rockelm model")
    rewrite(
        path,
        contents | {"model.json": json.dumps(json.loads(contents["model.json"]) | {"format_version": 99})},
    )
    refused("format 99.*Upgrade")
    rewrite(path, contents | {"model.json": contents["model.json"].replace(b'"SFRSTELM"', b'"Popen"')})
    refused("Popen")
    rewrite(path, contents | {"model.json": contents["model.json"].replace(b'"steps"', b'"predict"')})
    refused("no part called 'predict'")
    rewrite(path, contents | {"0.npy": as_npy(np.array([{}, {}]))})
    refused("allow_pickle")
    path.write_bytes(whole)
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    refused("limits are 1,000")


@pytest.mark.parametrize(
    ("version", "case"),
    [(1, "SFRSTELM"), (1, "RobustELMClassifier-frame")]
    + [(2, case) for case in ("PinSVM", "QHSVM", "UncertainELM", "RobustELMClassifier-kinds")]
    + [(3, "RobustELMRegressor-grown")],
)
@pytest.mark.filterwarnings("ignore:Column")
def test_an_array_of_another_size_is_refused_or_harmless(version, case, path):
    X, _ = rows_for(case)
    original = FOLDER / f"format-{version}" / f"{case}.rockelm"
    contents, expected, refusals = members(original), response(rockelm.load(original), X), 0
    for name in contents.keys() - {"model.json"}:
        array = np.load(io.BytesIO(contents[name]))
        if array.dtype == np.uint8:  # text
            continue
        for axis in np.flatnonzero(array.shape):
            rewrite(path, contents | {name: as_npy(np.delete(array, 0, axis))})
            try:
                model = rockelm.load(path)
            except ValueError:
                refusals += 1
            else:  # a history, or one knot fewer
                assert response(model, X).shape == expected.shape
    assert refusals >= 8


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_damaged_byte_never_changes_a_model_silently(tmp_path_factory, place, mask):
    original, path = FOLDER / "format-1" / "SFRSTELM.rockelm", tmp_path_factory.getbasetemp() / "damaged"
    data = bytearray(original.read_bytes())
    data[int(place * len(data))] ^= mask
    path.write_bytes(data)
    try:
        model = rockelm.load(path)
    except ValueError as error:
        assert str(path) in str(error)
    else:
        X, _ = rows_for("SFRSTELM")
        assert_array_equal(output(model, X), output(rockelm.load(original), X))


def test_texts_that_overlap_are_refused_before_they_are_copied():
    arrays = [np.zeros(1000, np.uint8), np.tile([1, 1000], 50)]
    with pytest.raises(ValueError, match="overlap"):
        read({"texts": [{"array": 0}, {"array": 1}]}, arrays.__getitem__, 3)
