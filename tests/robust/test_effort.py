"""Efforts and time limits. The clock here is simulated, so that no test depends on the machine's speed."""

import re
import time
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

from rockelm import RobustELMClassifier, RobustELMRegressor, _core
from rockelm._common.notices import notify
from rockelm._common.runtime import _DEADLINE, deadline, runtime, side_by_side
from rockelm._fit import time_limit
from rockelm._folds import rows as sampled
from rockelm._learners.boosted_trees import BoostedTrees

COSTS = {"minimal": 1, "low": 3, "medium": 9, "high": 50}


def table(rows=600):
    X = np.exp(np.random.default_rng(0).normal(size=(rows, 4)))
    return X, np.sign(X[:, 0] * X[:, 1] - X[:, 2] * X[:, 3]) + np.sin(np.arange(rows)) / 10


def test_more_effort_gives_less_error():
    X, y = table(2600)
    models = [
        RobustELMRegressor(effort=each, n_hidden=30, random_state=0).fit(X[:600], y[:600])
        for each in ("low", "medium", "high")
    ]
    low, medium, high = (model.score(X[600:], y[600:]) for model in models)
    assert low < medium < high
    assert [model.effort_ for model in models] == ["low", "medium", "high"]
    assert models[0].generated_features_.empty


@pytest.mark.parametrize("effort", ["low", "medium", "high"])
def test_neither_threads_nor_an_ample_limit_change_the_model(effort):
    X, y = table(320)
    model = RobustELMClassifier(effort=effort, n_hidden=20, random_state=0)
    with threadpool_limits(1):
        expected = model.fit(X, y > 0).predict_proba(X)
    assert_array_equal(model.set_params(time_limit=1e6).fit(X, y > 0).predict_proba(X), expected)


@pytest.mark.parametrize("estimator", [RobustELMClassifier, RobustELMRegressor])
def test_a_hopeless_limit_gives_a_whole_model_and_says_what_the_least_is(estimator, monkeypatch):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 400)
    X, y = table(900)
    y = np.sign(y) if estimator is RobustELMClassifier else y
    with pytest.warns(
        UserWarning, match=r"took .* seconds, which is over time_limit=1e-09. That is about the least"
    ):
        model = estimator(time_limit=1e-9, random_state=0).fit(X, y)
    assert model.effort_ == "minimal"
    assert len(model.label_quality_) == 900 and model.score(X, y) > 0.5


@pytest.mark.parametrize(
    ("limit", "effort", "expected", "seconds"),
    [
        (0.5, "high", "minimal", 1),
        (3, "high", "minimal", 3),
        (6, "high", "low", 4),
        (30, "high", "medium", 30),
        (63, "high", "high", 63),
        (99, "low", "low", 4),
    ],
)
def test_the_last_finished_effort_is_kept_with_its_own_warnings(
    limit, effort, expected, seconds, monkeypatch
):
    now = SimpleNamespace(time=0)
    monkeypatch.setattr(time_limit, "monotonic", lambda: now.time)

    def fit_with(each):
        notify(UserWarning(each))
        now.time += COSTS[each]
        if now.time > (end := _DEADLINE.get()):
            now.time = end
            raise _core.OutOfTime
        return each

    with pytest.warns(UserWarning) as raised:
        assert time_limit.Clock(limit, started=0).best_model(effort, fit_with) == expected
    assert ([str(each.message) for each in raised], now.time) == ([expected], seconds)


def test_a_past_deadline_stops_the_core_and_only_within_its_block():
    with deadline(time.monotonic() - 1):
        with pytest.raises(_core.OutOfTime):
            side_by_side(abs, range(9))
        with pytest.raises(_core.OutOfTime):
            _core.hash_rows(np.zeros((5, 2)), 0, runtime())
    assert side_by_side(abs, [-1, 2]) == [1, 2]


@pytest.mark.parametrize(
    "bad", [{"effort": "minimal"}, {"effort": 3}, {"time_limit": 0}, {"time_limit": "1m"}]
)
def test_a_bad_effort_or_limit_is_refused(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        RobustELMRegressor(**bad).fit(*table(30))


def test_a_verbose_fit_says_where_the_time_went(capsys):
    X = np.random.default_rng(0).normal(size=(400, 3))
    RobustELMClassifier(verbose=True).fit(X, X[:, 0] > 0)
    said = capsys.readouterr().err.splitlines()[-1]
    total, *parts = map(float, re.findall(r"\d+\.\d+", said))
    assert all(name in said for name in ("reading", "kernels", "generated features", "boosted trees"))
    assert min(parts) >= 0
    assert sum(parts) == pytest.approx(total, abs=0.01 * len(parts))


@pytest.mark.parametrize("threads", [1, 2])
def test_folds_that_wait_their_turn_keep_the_deadline(threads, monkeypatch):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 400)
    grown, ends = BoostedTrees._grown, []

    def watched(*arguments):
        ends.append(_DEADLINE.get())
        time.sleep(0.1)
        return grown(*arguments)

    monkeypatch.setattr(BoostedTrees, "_grown", watched)
    X, y = table()
    with threadpool_limits(threads), deadline(end := time.monotonic() + 1000):
        RobustELMClassifier(hidden="grown", random_state=0).fit(X, y > 0)
        assert side_by_side(lambda _: time.sleep(0.05) or _DEADLINE.get(), range(2)) == [end, end]
    assert ends == pytest.approx([end] * 8, abs=0.2, rel=0)
