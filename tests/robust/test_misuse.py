"""Ordinary slips in what is passed beside the table, and tables too small to judge."""

import warnings

import numpy as np
import pandas as pd
import pytest

from rockelm import RobustELMClassifier, RobustELMRegressor

X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["baseline", "dose"])
AMOUNTS = 100 + 10 * X["dose"]
LABELS = (X["dose"] > 0).map({False: "low", True: "high"})


def test_groups_in_another_order_are_named():
    with pytest.warns(UserWarning, match="X and groups have the same index"):
        RobustELMClassifier().fit(X, LABELS, groups=pd.Series(np.arange(60) % 9)[::-1])


def test_blank_labels_are_reported():
    with pytest.warns(UserWarning, match="blank labels"):
        RobustELMClassifier().fit(X, LABELS.mask(X.index < 3, ""))


def test_intervals_as_labels_are_refused_with_a_remedy():
    with pytest.raises(ValueError, match=r"Interval objects.*astype\(str\)"):
        RobustELMClassifier().fit(X, pd.cut(AMOUNTS, 3))


def test_the_word_among_numeric_targets_is_quoted():
    with pytest.raises(ValueError, match="'unknown'"):
        RobustELMRegressor().fit(X, AMOUNTS.astype(str).mask(X.index == 7, "unknown"))


def test_a_lazy_frame_is_refused_with_the_cause():
    polars = pytest.importorskip("polars")
    with pytest.raises(TypeError, match="Collect it first"):
        RobustELMClassifier().fit(polars.DataFrame(X.to_dict("list")).lazy(), LABELS)


def test_a_column_called_baseline_keeps_its_name_in_an_explanation():
    explanation = RobustELMRegressor(random_state=0).fit(X, AMOUNTS).explain(X[:2])
    assert explanation.columns.tolist() == ["baseline", "dose", "baseline_"]


@pytest.mark.parametrize("rows", [2, 3, 4])
def test_a_handful_of_rows_is_not_judged(rows):
    model = RobustELMRegressor(random_state=0).fit(X[:rows], AMOUNTS[:rows])
    assert model.noise_rate_ == 0
    assert model.label_issues().empty
    assert np.all(np.abs(model.predict(X[:rows]) - np.median(AMOUNTS[:rows])) <= np.ptp(AMOUNTS[:rows]))


def test_a_coverage_that_the_rows_cannot_support_is_reported():
    with pytest.warns(UserWarning, match="too few rows for a coverage of 0.9"):
        RobustELMRegressor(random_state=0).fit(X[:9], AMOUNTS[:9]).predict_interval(X)


def test_more_classes_than_memory_holds_are_refused():
    y = np.arange(100_000) // 2
    with (
        warnings.catch_warnings(action="ignore"),
        pytest.raises(ValueError, match="50,000 classes would need"),
    ):
        RobustELMClassifier().fit(np.random.default_rng(0).normal(size=(len(y), 1)), y)
