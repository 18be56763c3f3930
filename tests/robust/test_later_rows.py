"""Rows that come after all training rows: the back-test, blocks of time, the trend and the intervals."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyRegressor

import rockelm
from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._fit.backtest import Backtest
from rockelm._table.kinds.dates import _day_of_year

DAYS = pd.Series(pd.date_range("2019", "2023-12-31"))


def regressor(**parameters):
    return RobustELMRegressor(**{"random_state": 0, "effort": "low"} | parameters)


def classifier(**parameters):
    return RobustELMClassifier(**{"random_state": 0, "effort": "low"} | parameters)


def wandering(rows=600, seed=0):
    """A level that drifts at random, which neighbours in time give away."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"x": rng.normal(size=rows), "day": DAYS[:rows]})
    return X, X["x"].to_numpy() + np.cumsum(rng.normal(0, 0.3, rows)) + rng.normal(0, 0.2, rows)


def covers(model, X, y):
    low, high = model.predict_interval(X).T
    return np.mean((low <= y) & (y <= high))


def time_column_of(model):
    details = model.columns_["detail"]
    return details.index[details.str.startswith("the time column")].tolist()


@pytest.mark.parametrize("time_column", ["auto", "day"])
@pytest.mark.parametrize("has_classes", [False, True])
def test_the_earlier_model_reads_no_later_target(has_classes, time_column, monkeypatch):
    X, y = wandering()
    y = y > np.median(y) if has_classes else np.exp(y)
    changed = np.r_[y[:450], y[:150] if has_classes else 100 * y[450:]]
    earlier, original = [], Backtest.predictor
    monkeypatch.setattr(Backtest, "predictor", lambda *given: earlier.append(original(*given)) or earlier[-1])
    make = classifier if has_classes else regressor
    models = [make(time_column=time_column, robustness=0.5).fit(X, each) for each in (y, changed)]
    assert_array_equal(*(each(X) for each in earlier))
    assert not models[0].forward_scores_.equals(models[1].forward_scores_)


def test_forward_scores_promise_the_later_error_where_out_of_fold_scores_flatter():
    promised, flattering, real, covered, unwidened = [], [], [], [], []
    for seed in range(5):
        X, y = wandering(750, seed)
        model, plain = (regressor(time_column=each).fit(X[:600], y[:600]) for each in ("auto", None))
        assert_array_equal(model.predict_interval(X[:600]), plain.predict_interval(X[:600]))
        promised.append(model.forward_scores_.loc["rmse", "model"])
        flattering.append(model.cv_scores_.loc["rmse", "model"])
        real.append(np.sqrt(np.mean((model.predict(X[600:]) - y[600:]) ** 2)))
        covered.append(covers(model, X[600:], y[600:]))
        unwidened.append(covers(plain, X[600:], y[600:]))
    assert np.mean(flattering) < 0.4 * np.mean(real)
    assert 0.6 < np.mean(promised) / np.mean(real) < 1.7
    assert np.mean(covered) > 0.75 > 0.5 > np.mean(unwidened)


def test_intervals_widen_with_the_horizon():
    X, y = wandering()
    ahead = pd.DataFrame({"x": 0.0, "day": X["day"].max() + pd.to_timedelta([1, 366, 731, 1096], "D")})
    assert np.all(np.diff(np.diff(regressor().fit(X, y).predict_interval(ahead)).ravel()) > 0)


def test_none_turns_it_all_off():
    model = regressor(time_column=None).fit(*wandering())
    assert time_column_of(model) == []
    with pytest.raises(AttributeError, match="no back-test"):
        model.forward_scores_  # noqa: B018


def test_blocks_of_time_keep_neighbours_from_vouching_for_each_other():
    X, y = wandering()
    errors = [regressor(time_column=each).fit(X, y).cv_scores_.loc["rmse", "model"] for each in (None, "day")]
    assert errors[1] > 1.5 * errors[0]


@pytest.mark.parametrize(("slope", "sign"), [(0.0008, 1), (0.0008, -1), (0, 1)])
def test_a_trend_is_carried_on_only_where_there_is_one(slope, sign, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"week": np.arange(1200), "x": rng.normal(size=1200)})  # unnamed, it is a row key
    y = sign * np.exp(slope * X["week"] + 0.2 * np.sign(X["x"]) + rng.normal(0, 0.03, 1200))
    model = regressor(time_column="week", hidden="grown").fit(X[:1000], y[:1000])
    assert ("with a trend" in model.columns_.loc["week", "detail"]) == bool(slope)
    assert model.predict(X[1150:]).mean() / y[1150:].mean() == pytest.approx(1, abs=0.07)  # or else 0.85
    assert_allclose(model.explain(X[-3:]).sum(axis=1), model.predict(X[-3:]))

    rockelm.save(model, tmp_path / "model")
    loaded = rockelm.load(tmp_path / "model")
    assert_array_equal(loaded.predict_interval(X), model.predict_interval(X))
    assert loaded.forward_scores_.equals(model.forward_scores_)
    assert loaded._model_.forecast.rows is None


def test_a_fixed_holiday_is_learnt_and_not_listed_but_a_lone_error_is():
    is_holiday = ((DAYS.dt.month == 7) & (DAYS.dt.day == 4)).to_numpy()
    y = (
        np.where(DAYS.dt.day_of_week < 5, 120, 90)
        - 70 * is_holiday
        + np.random.default_rng(0).normal(0, 4, len(DAYS))
    )
    y[500] -= 70
    X = DAYS.to_frame("day")
    model = regressor(effort="medium").fit(X, y)
    assert model.label_issues().index.tolist() == [500]
    before, holiday = model.predict(pd.DataFrame({"day": ["2024-06-27", "2024-07-04"]}))
    assert before - holiday > 25
    assert is_holiday[regressor(time_column=None).fit(X, y).label_issues().index].sum() == 5


def test_a_day_has_one_number_in_leap_years_and_others():
    dates = pd.to_datetime(["2023-01-01", "2023-03-01", "2024-03-01", "2024-02-29", "1969-12-31", None])
    seconds = (dates - pd.Timestamp("1970")).total_seconds().to_numpy()
    assert_array_equal(_day_of_year(seconds), [1, 61, 61, 60, 366, np.nan])


def test_the_date_that_orders_the_rows_is_taken_and_a_birth_is_not():
    X, y = wandering(200)
    rng = np.random.default_rng(0)
    births = pd.Timestamp("1950") + pd.to_timedelta(rng.integers(20_000, size=200), "D")
    expiries = pd.Timestamp("2025") + pd.to_timedelta(rng.integers(900, size=200), "D")
    cases = [
        (X.assign(expires=expiries, since=births), ["day"]),
        (X.assign(since=births).sample(frac=1, random_state=0), ["day"]),
        (X.assign(day=births), []),
        (X.rename(columns={"day": "Date of Birth"}), []),
        (X.assign(day=X["day"].where(X["x"] > 0)), []),
    ]
    assert [time_column_of(regressor().fit(table, y)) for table, _ in cases] == [name for _, name in cases]


def test_the_order_of_the_rows_does_not_matter():
    X, y = wandering(300)
    order = np.random.default_rng(0).permutation(300)
    first, second = (
        regressor(time_column="day").fit(X.iloc[rows], y[rows]) for rows in (np.arange(300), order)
    )
    assert_allclose(first.forward_scores_, second.forward_scores_)
    assert_allclose(first.predict(X), second.predict(X))


@pytest.mark.parametrize("time_column", ["auto", "day"])
def test_missing_and_stray_times_do_not_hide_the_end_of_training(time_column):
    X, y = wandering(400)
    messy = X.assign(day=X["day"].dt.strftime("%Y-%m-%d").mask(X.index % 10 == 3))
    messy.loc[7, "day"] = "9999-12-31"
    model = regressor(time_column=time_column).fit(messy, y)
    assert model._model_.forecast.axis.end == 399
    assert np.isfinite(model.forward_scores_.to_numpy()).all()
    assert np.isfinite(model.predict_interval(messy)).all()


def test_a_class_that_appears_only_late_is_missed_in_the_back_test_and_learnt_by_the_model():
    X, _ = wandering(400)
    y = np.select([(X.index > 320) & (X["x"] > 0), X["x"] > 0], ["new", "old"], "other")
    y[:30] = "gone"
    model = classifier(time_column="day").fit(X, y)
    recalls = model.forward_scores_["model"]
    assert recalls["recall: new"] == 0
    assert np.isnan(recalls["recall: gone"])
    assert recalls["recall: other"] > 0.5
    assert model.score(X[340:], y[340:]) > 0.9


@pytest.mark.parametrize("groups", [np.arange(400) % 20, np.arange(400) // 5], ids=["panel", "cohorts"])
def test_groups_stay_whole_beside_a_time_and_weights_and_a_loss_work(groups):
    X, _ = wandering(400)
    rng = np.random.default_rng(0)
    marks, effects = rng.normal(size=(2, 400))[:, groups]
    y = rng.poisson(np.exp(2 + effects))
    model = regressor(time_column="day", loss="poisson").fit(
        X.assign(x=marks), y, rng.uniform(1, 2, 400), groups
    )
    assert model.cv_scores_.loc["r2", "model"] < 0.2
    assert np.isfinite(model.forward_scores_.loc["deviance"]).all()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (pd.Timestamp("2024"), "one date"),
        (2024, "same 'day'"),
        (["a", "b"] * 50, "read as: category"),
        (np.nan, "empty"),
        ([1] * 95 + [2] * 5, "The best cut has 95 and 5"),
    ],
)
def test_a_time_that_orders_nothing_is_refused(cells, cause):
    X, y = wandering(100)
    with pytest.raises(ValueError, match=cause):
        regressor(time_column="day").fit(X.assign(day=cells), y)


def test_an_unknown_time_column_is_refused():
    with pytest.raises(ValueError, match="time_column has 'date', which is not a column"):
        regressor(time_column="date").fit(*wandering(100))


def test_compare_predicts_each_period_from_the_earlier_ones():
    X = pd.DataFrame({"day": DAYS[:40].repeat(2).astype(str)}).sample(frac=1, random_state=0)
    results = rockelm.evaluation.compare(
        [DummyRegressor()], (X, X.index.to_numpy() // 10), levels=[0], cv=3, time_column="day"
    )
    assert results["mean_absolute_error"].tolist() == [1, 1.5, 2]


def test_a_mistyped_year_is_not_the_end_of_training():
    X, y = wandering()
    X.loc[10, "day"] += pd.DateOffset(years=2)
    assert regressor().fit(X, y)._model_.forecast.axis.span == 599


@pytest.mark.parametrize(("step", "form"), [("D", "%Y%m%d"), ("MS", "%Y%m"), ("7D", "%Y%W")])
def test_a_named_time_in_digits_is_read_as_dates(step, form, tmp_path):
    days = pd.Series(pd.date_range("2019-01-07", periods=120, freq=step).repeat(5))
    X = pd.DataFrame({"t": days.dt.strftime(form).astype(int)})
    y = 100 + np.arange(600) / 10 + np.random.default_rng(0).normal(size=600)
    rockelm.save(regressor(time_column="t").fit(X[:500], y[:500]), tmp_path / "model")
    model = rockelm.load(tmp_path / "model")
    assert model.columns_.loc["t", "kind"] == "date"
    assert np.abs(model.predict(X[500:]) - y[500:]).mean() < 2.5


def test_counts_that_begin_late_get_no_back_test():
    X, y = wandering(200)[0], np.random.default_rng(0).poisson(2, 200) * (np.arange(200) > 160)
    assert not hasattr(regressor(loss="poisson").fit(X, y), "forward_scores_")
    with pytest.raises(ValueError, match="different targets"):
        regressor(loss="poisson", time_column="day").fit(X, y)


def test_a_positive_targets_later_quantiles_stay_positive():
    X, y = wandering(1400)[0], np.random.default_rng(0).gamma(2, 500, 1400)
    assert regressor(loss="gamma").fit(X[:1000], y[:1000]).predict_quantiles(X[1000:], [0.05]).min() > 0


@pytest.mark.parametrize("sign", [1, -1])
def test_a_trend_is_kept_only_if_it_obeys_the_constraint(sign):
    X = pd.DataFrame({"t": np.arange(900.0)})
    y = 100 + X["t"] / 10 + np.random.default_rng(0).normal(size=900)
    model = regressor(time_column="t", monotonic_cst=[sign]).fit(X, y)
    rise = np.diff(model.predict(pd.DataFrame({"t": [900.0, 1100.0]})))[0]
    assert rise > 10 if sign > 0 else rise <= 0
