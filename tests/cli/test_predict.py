"""What predict writes."""

import io

import numpy as np
import pandas as pd
import pytest

import rockelm
from cli.tables import FIT, PREDICT, REGRESSION, amounts, csv, parsed, table, with_cell


def test_predict_matches_python_whatever_the_order_of_columns(run):
    run(FIT, csv())
    model, X = rockelm.load("m"), table().drop(columns="kind")
    found = parsed(run(PREDICT, csv(table().assign(note="new").iloc[:, ::-1])))
    assert list(found["prediction"]) == list(model.predict(X))
    np.testing.assert_allclose(found[["p_007", "p_NA"]], model.predict_proba(X), atol=1e-4)
    assert "no column 'site'" in run(PREDICT, csv(X.drop(columns="site")), status=1)
    assert "row 7" in run(PREDICT, with_cell(7, "length", "1,5"), status=1)
    assert "not a rockelm model" in run("predict data.csv data.csv", status=1)


def test_levels_that_look_like_numbers_stay_levels_at_prediction(run):
    frame = pd.DataFrame({"code": ["01", "1", "x", "y", "z"] * 20, "kind": list("abccc") * 20})
    run(f"{FIT} --categorical code", csv(frame))
    assert list(parsed(run(PREDICT, "code\n01\n1\n"))["prediction"]) == ["a", "b"]


def test_a_level_that_the_model_knows_is_never_a_missing_value(run):
    X, y = pd.DataFrame({"pain": ["None", None, "Mild"] * 20}), ["a", "b", "c"] * 20
    rockelm.save(rockelm.RobustELMClassifier(random_state=0).fit(X, y), "m")
    assert list(parsed(run(PREDICT, "n,pain\n1,None\n2,\n3,NA\n4,Mild\n"))["prediction"]) == list("abbc")


def test_a_regressor_gives_intervals(run):
    run(f"{FIT} {REGRESSION}", csv(amounts()))
    model, X = rockelm.load("m"), amounts().drop(columns="kind")
    for flags, coverage in [("", 0.9), ("--coverage 0.5", 0.5)]:
        found = pd.read_csv(io.StringIO(run(f"{PREDICT} {flags}")))
        assert list(found) == ["row", "prediction", "lower", "upper"]
        np.testing.assert_allclose(found["prediction"], model.predict(X))
        np.testing.assert_allclose(found[["lower", "upper"]], model.predict_interval(X, coverage))


@pytest.mark.parametrize(
    ("frame", "flags"), [(table(), ""), (amounts(), REGRESSION)], ids=["labels", "values"]
)
def test_reasons_are_the_largest_effects_either_way(run, frame, flags, monkeypatch):
    monkeypatch.setattr("rockelm._cli.predictions._EXPLAINED_AT_ONCE", 30)
    frame = frame.rename(columns={"größe": "baseline"})
    run(f"{FIT} {flags}", csv(frame))
    effects = rockelm.load("m").explain(frame.drop(columns="kind")).iloc[:, :-1]
    usual, found = parsed(run(PREDICT)), parsed(run(f"{PREDICT} --reasons 1"))
    pd.testing.assert_frame_equal(found.iloc[:, :-2], usual)
    assert list(found["reason_1"]) == list(effects.abs().idxmax(axis=1))
    expected = [effects.loc[row, name] for row, name in found["reason_1"].items()]
    np.testing.assert_allclose(found["effect_1"], expected, atol=1e-4)


def test_an_ignored_column_is_never_a_reason(run):
    run(FIT, csv(table()[["größe", "kind"]].assign(blank=np.nan)))
    found = parsed(run(f"{PREDICT} --reasons 5"))
    assert list(found)[-2:] == ["reason_2", "effect_2"]
    assert {*found["reason_2"], *found["effect_2"]} == {""}


@pytest.mark.parametrize(
    ("flags", "cause"), [("--reasons 1", "no reasons"), ("--coverage 0.5", "no intervals")]
)
def test_what_a_model_cannot_give_is_refused(run, flags, cause):
    rockelm.save(rockelm.SFRSTELM().fit(table()[["größe"]], table()["kind"]), "m")
    assert cause in run(f"{PREDICT} {flags}", csv(), status=1)


def test_changed_columns_are_named(run):
    run(FIT, csv())
    run(PREDICT)
    assert "changed" not in run.said
    run(PREDICT, csv(table().assign(length=None)))
    assert "warning: Column 'length' has changed" in run.said
    assert run.said.splitlines()[-1].split()[:2] == ["length", "1.0"]


def test_reasons_for_one_class(run):
    run(FIT, csv())
    first, second = (parsed(run(f"{PREDICT} --reasons 1 --reasons-for {each}")) for each in ("007", "NA"))
    assert (first["effect_1"] == -second["effect_1"]).all()
    assert ((first["effect_1"] > 0) == (first["prediction"] == "007")).mean() > 0.9
    assert "one of the model's classes" in run(f"{PREDICT} --reasons 1 --reasons-for 7", status=1)


def test_export_writes_a_graph_with_the_files_columns(run):
    onnxruntime = pytest.importorskip("onnxruntime")
    run(FIT, csv())
    run("export m -o m.onnx")
    feed = {name: cells.to_numpy()[:, None] for name, cells in table().drop(columns="kind").items()}
    labels, _ = onnxruntime.InferenceSession("m.onnx").run(None, feed)
    assert labels.tolist() == parsed(run(PREDICT))["prediction"].tolist()
    assert "overwrite" in run("export m -o m", status=1)


@pytest.mark.parametrize("copies", [1, 6])
def test_a_missing_word_in_free_text_is_read_as_in_training(run, copies):
    notes = [f"note {i} about topic {i % 7} and other things" for i in range(200)]
    frame = pd.DataFrame({"note": notes + ["N/A", ""] * 15, "kind": ["a"] * 200 + ["a", "b"] * 15, "one": 1})
    frame = pd.concat([frame] * copies, ignore_index=True)
    run(FIT, csv(frame))
    expected = rockelm.RobustELMClassifier(random_state=0)
    X = frame.drop(columns="kind").replace({"N/A": None, "": None})
    found = parsed(run(PREDICT))["p_b"].astype(float)
    np.testing.assert_allclose(found, expected.fit(X, frame["kind"]).predict_proba(X)[:, 1], atol=1e-4)


def test_a_lone_column_may_hold_its_own_name_and_be_called_self(run):
    X = pd.DataFrame({"self": ["self", "other"] * 10})
    rockelm.save(rockelm.RobustELMClassifier(random_state=0).fit(X, ["a", "b"] * 10), "m")
    found = parsed(run(f"{PREDICT} --keep self", "self\nother\nself\n"))
    assert found[["prediction", "self"]].to_numpy().tolist() == [["b", "other"], ["a", "self"]]
