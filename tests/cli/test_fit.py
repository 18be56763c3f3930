"""What fit learns from its options, and what it prints."""

import re

import numpy as np
import pandas as pd
import pytest

import rockelm
from cli.tables import FIT, PREDICT, REGRESSION, amounts, csv, parsed, table
from rockelm._cli import main


def score(output, metric):
    return float(re.search(rf"(?m)^{metric} +(\S+)", output)[1])


def rare_class():
    rng = np.random.default_rng(0)
    is_rare = np.arange(300) % 10 == 0
    return pd.DataFrame({"x": rng.normal(size=300) + is_rare, "kind": np.where(is_rare, "rare", "common")})


def test_fit_prints_the_columns_and_the_models_scores(run):
    output = run(FIT, csv())
    assert re.search(r"site +category", output)
    expected = rockelm.load("m").cv_scores_.loc["log_loss", "model"]
    assert score(output, "log_loss") == pytest.approx(expected, rel=1e-3)
    assert "2 of 80 labels are worth checking" in run.said


def test_a_model_on_standard_output_is_not_mixed_with_its_scores(tmp_path, capfdbinary):
    (tmp_path / "data.csv").write_text(csv(), "utf-8")
    assert main(["fit", str(tmp_path / "data.csv"), "--target", "kind", "-o", "/dev/stdout"]) == 0
    output, errors = capfdbinary.readouterr()
    assert output.startswith(b"PK")
    assert b"Out-of-fold scores" in errors
    assert b"Out-of-fold scores" not in output


@pytest.mark.parametrize(
    "flags", ["--class-weight balanced", "--threshold 0.1", "--threshold balanced_accuracy"]
)
def test_a_rare_class_can_be_favoured(run, flags):
    def recall(flags):
        run(f"{FIT} {flags}", csv(rare_class()))
        return (parsed(run(PREDICT))["prediction"][::10] == "rare").mean()

    assert recall(flags) > recall("") + 0.3


def test_a_threshold_names_its_class_and_needs_two(run):
    run(f"{FIT} --threshold 0.25", csv())
    assert "predicts 'NA' where its probability is above 0.25" in run.said
    three = csv(table().assign(kind=list("abca") * 20))
    assert "--threshold needs two classes" in run(f"{FIT} --threshold f1", three, status=1)


def test_groups_keep_a_subject_from_vouching_for_itself(run):
    rng, subject = np.random.default_rng(0), np.arange(240) // 4
    X = rng.normal(size=(60, 4))[subject] + rng.normal(size=(240, 4)) / 100
    data = csv(
        pd.DataFrame(X, columns=list("abcd")).assign(who=subject, kind=rng.integers(2, size=60)[subject])
    )
    assert score(run(f"{FIT} --drop who", data), "accuracy") > 0.9
    assert score(run(f"{FIT} --groups who"), "accuracy") < 0.75
    assert list(rockelm.load("m").feature_names_in_) == list("abcd")


def test_a_numeric_target_is_read_in_the_files_notation(run):
    expected = run(f"{FIT} {REGRESSION}", csv(amounts()))
    german = csv(amounts(), sep=";", decimal=",") + "1;2;north;NA\n1;2;north;#REF!\n"
    assert run(f"{FIT} {REGRESSION} --sep ; --decimal , --skip-unlabelled", german) == expected
    assert score(expected, "r2 without suspects") > 0.9


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("n/a", "no label in row 82"),
        ("high", "'high' in row 82"),
        ("#REF!", "'#REF!' in row 82"),
        ('"1,5"', "'1,5' in row 82"),
        ("inf", "infinity in row 82"),
    ],
)
def test_a_target_that_is_no_number_is_refused_with_its_row(run, cell, cause):
    assert cause in run(f"{FIT} {REGRESSION}", csv(amounts()) + f"1,2,north,{cell}\n", status=1)


def test_dates_are_no_numeric_target(run):
    pytest.importorskip("pyarrow")
    table().assign(kind=pd.date_range("2020-01-01", periods=80)).to_parquet("data.parquet")
    assert "'2020-01-01 00:00:00' in row 1" in run(
        f"fit data.parquet --target kind -o m {REGRESSION}", status=1
    )


def test_robustness_reaches_the_model(run):
    run(f"{FIT} --robustness 0.25", csv())
    assert rockelm.load("m").robustness_ == 0.25


@pytest.mark.filterwarnings("default:The fit took")
def test_effort_and_a_time_limit_reach_the_model(run):
    run(f"{FIT} --effort low", csv())
    assert rockelm.load("m").effort_ == "low"
    run(f"{FIT} --time-limit 1e-9", csv())
    assert "allowed only minimal effort" in run.said and "about the least" in run.said


def policies():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"Start": pd.date_range("2023", periods=400), "x": rng.normal(size=400).round(2)})
    frame["years"] = rng.choice([0, 0.5, 4], 400)
    return frame.assign(kind=rng.poisson(frame["years"] * np.exp(frame["x"])))


def test_counts_over_an_exposure_with_a_time_a_constraint_and_quantiles(run):
    frame = policies()
    output = run(f"{FIT} --loss poisson --exposure years --time start --increasing x", csv(frame))
    assert "Back-test scores, for rows that come later" in output
    assert score(output, "predicted over actual") == pytest.approx(1, abs=0.05)
    model = rockelm.load("m")
    assert (model.time_column, model.monotonic_cst) == ("Start", {"x": 1})
    found = parsed(run(f"{PREDICT} --quantiles 0.5 0.99")).astype(float)
    assert found["prediction"] @ frame["years"] == pytest.approx(frame["kind"].sum(), rel=0.03)
    assert (found["q_0.5"] < found["q_0.99"]).all()


def test_an_audit_with_an_exposure_shows_the_files_amounts(run):
    frame = policies()
    frame.loc[7, ["years", "kind"]] = 4, 900
    assert (
        parsed(run("audit data.csv --target kind --loss poisson --exposure years", csv(frame)))["given"][0]
        == "900.0"
    )


@pytest.mark.parametrize(
    ("flags", "years", "cause"),
    [
        ("--exposure years", 0, "zero, but the target is not, in row 9"),
        ("--exposure years", None, "missing, negative or infinite"),
        ("--loss gamma", 1, "has 0 or less"),
        ("--increasing x --decreasing x", 1, "cannot be in --decreasing"),
        ("--time start --drop start", 1, "cannot be in --time"),
    ],
)
def test_options_that_the_table_contradicts_are_refused(run, flags, years, cause):
    frame = policies()
    frame.loc[7, ["years", "kind"]] = years, 1
    assert cause in run(f"{FIT} {flags}", csv(frame), status=1)
