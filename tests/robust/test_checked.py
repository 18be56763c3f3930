"""Rows that someone looked at."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rockelm import RobustELMClassifier, RobustELMRegressor
from samples import blobs


def classifier():
    return RobustELMClassifier(random_state=0, effort="low")


def some(truth, count, seed=0):
    return pd.Series(truth).sample(count, random_state=seed)


def test_checked_rows_are_never_listed_again_and_the_rate_is_what_is_left():
    X, truth = blobs(1000, gap=4)
    y = truth ^ (np.arange(1000) < 150)
    worst = classifier().fit(X, y).label_issues(top=60).index
    model = classifier().fit(X, y, checked=pd.Series(truth)[worst])
    assert model.label_issues().index.intersection(worst).empty
    assert_array_equal(model.label_quality_[worst], 1)
    assert model.noise_rate_ == pytest.approx(0.09, abs=0.025)


def test_a_few_checks_change_the_others_little_and_many_clear_a_clean_table():
    X, y = blobs(1500, gap=1.8)
    before = classifier().fit(X, y)
    few, many = (
        classifier().fit(X, y, checked=pd.Series(y)[np.argsort(before.label_quality_)[:n]]) for n in (2, 100)
    )
    assert few.noise_rate_ == pytest.approx(before.noise_rate_, rel=0.3)
    assert many.noise_rate_ < 0.3 * before.noise_rate_
    assert many.label_issues().empty


def test_a_consistent_mistake_is_learnt():
    X, truth = blobs(2000, gap=4)
    is_wrong = (truth == 1) & (X[:, 2] > 0.5)
    y, checked = truth ^ is_wrong, some(truth, 200)
    unchecked = np.setdiff1d(np.flatnonzero(is_wrong), checked.index)
    before, after = (classifier().fit(X, y, checked=each).label_issues().index for each in (None, checked))
    assert np.isin(unchecked, before).mean() < 0.15
    assert np.isin(unchecked, after).mean() > 0.6
    assert is_wrong[after].mean() > 0.8


def test_a_mistake_that_runs_one_way_is_undone():
    X, truth = blobs(4000, gap=3)
    y = truth * (np.random.default_rng(0).random(4000) > 0.45)
    before, after = (
        classifier().fit(X[:2000], y[:2000], checked=each) for each in (None, some(truth[:2000], 150))
    )
    assert before.predict_proba(X[2000:])[:, 1].mean() < 0.3
    assert after.predict_proba(X[2000:])[:, 1].mean() == pytest.approx(0.5, abs=0.06)
    assert after.score(X[2000:], truth[2000:]) > 0.95 > 0.9 > before.score(X[2000:], truth[2000:])


def test_a_regressor_believes_a_confirmed_value_and_takes_a_corrected_one():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=600), np.arange(600) < 4])
    y = X[:, 0] + 30 * X[:, 1] + rng.normal(0, 0.2, 600)
    y[[10, 11]] += 40
    model = RobustELMRegressor(random_state=0).fit(X, y, checked={0: y[0], 1: y[1], 2: y[2], 10: y[10] - 40})
    assert model.label_issues().index.tolist() == [11]
    assert model.predict(X[3:4]) > 20


def named():
    X, truth = blobs(120, gap=6)
    index = pd.Index([f"case {n}" for n in range(120)])
    truth = pd.Series(np.array(["no", "yes"])[truth], index)
    return (
        pd.DataFrame(X, index),
        truth.mask(np.arange(120) < 6, truth.map({"no": "yes", "yes": "no"})),
        truth,
    )


def test_every_form_and_order_of_checked_gives_the_same():
    X, y, truth = named()
    full = truth.where(np.isin(np.arange(120), [0, 3, 9]))
    answers = truth.iloc[[9, 0, 3]]
    sheet = pd.DataFrame({"row": [9, 0, 3], "given": y[answers.index], "corrected": ["OK", *answers[1:]]})
    forms = [
        full.to_numpy(),
        full.fillna("").tolist(),
        full[::-1],
        answers,
        answers.to_dict(),
        sheet,
        sheet.drop(columns="row"),
    ]
    expected = classifier().fit(X, y, checked=full)
    assert sorted(expected.label_issues().index) == ["case 1", "case 2", "case 4", "case 5"]
    for form in forms:
        assert_array_equal(classifier().fit(X, y, checked=form).label_quality_, expected.label_quality_)
    assert_array_equal(
        *(classifier().fit(X, y, checked=each).label_quality_ for each in (None, [None] * 120))
    )


@pytest.mark.parametrize(
    ("checked", "cause"),
    [
        (["no"] * 5, "has the shape"),
        ({"case 500": "no"}, "the row 'case 500'"),
        ({"case 1": 1}, "not of the type"),
        (pd.Series(["no"] * 120), "by index or by position"),
        (pd.Series(["no", "yes"], ["case 1"] * 2), "repeats"),
        (pd.DataFrame({"label": ["no"]}), "needs the columns"),
        (pd.DataFrame({"row": [0], "given": ["maybe"], "corrected": ["no"]}), "but the data has"),
    ],
)
def test_checked_rows_that_cannot_be_matched_are_refused(checked, cause):
    X, y, _ = named()
    with pytest.raises(ValueError, match=cause):
        classifier().fit(X, y, checked=checked)


def test_a_correction_may_empty_a_class_or_bring_a_new_one():
    X, y = blobs(120, gap=6)
    given = np.where(np.arange(120) < 2, 7, y)
    assert classifier().fit(X, given, checked={0: float(y[0]), 1: y[1]}).classes_.tolist() == [0, 1]
    with pytest.warns(UserWarning, match="label 2, which y lacks"):
        assert classifier().fit(X, y, checked={0: 2}).classes_.tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="Only one class"):
        classifier().fit(X, y, checked=np.zeros(120))
    with pytest.raises(ValueError, match="no label of the type"):
        classifier().fit(X, y, checked={0: 0.5})


def test_a_confirmed_outlier_spoils_neither_the_fit_nor_the_audit():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 3))
    truth = 3 * X[:, 0] + X[:, 1]
    y = truth + rng.normal(0, 0.3, 1000) + 10 * (np.arange(1000) < 50)
    y[0] = 1000
    with warnings.catch_warnings(action="ignore"):
        model = RobustELMRegressor(random_state=0, effort="low").fit(X, y, checked={0: 1000.0})
    assert np.median(np.abs(model.predict(X) - truth)) < 0.1
    assert set(model.label_issues().index) >= set(range(1, 50))


def test_a_mask_or_a_commands_sheet_is_refused():
    X, y = blobs(100)
    for model in (classifier(), RobustELMRegressor()):
        with pytest.raises(ValueError, match="True and False"):
            model.fit(X, y, checked=np.arange(100) < 5)
    sheet = pd.DataFrame({"row": [5], "given": y[5], "corrected": "ok", "fingerprint": "a1b2"})
    with pytest.raises(ValueError, match="--corrections"):
        classifier().fit(X, y, checked=sheet)
