import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVC

import rockelm
from rockelm.evaluation import compare, summarize
from samples import blobs


class Spy(ClassifierMixin, BaseEstimator):
    """Records what it is shown. Column 0 of the spied data numbers the rows."""

    seen = []

    def __init__(self, name="spy", setting=0):
        self.name, self.setting = name, setting

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        Spy.seen.append((self.name, "fit", X, y))
        return self

    def predict(self, X):
        return np.zeros(len(X), dtype=int)


def spied(models, **options):
    def score(model, X, y):
        Spy.seen.append((getattr(model, "name", "search"), "score", X, y))
        return 0.5

    X, y = blobs(60)
    X[:, 0], Spy.seen = np.arange(60), []
    compare(models, (X, y), scoring=score, verbose=False, cv=3, **options)
    return X, y, Spy.seen


def shift(X, y, level, random_state):
    return X + np.r_[0, np.full(3, level)], rockelm.noise.flip_labels(X, y, level, random_state=random_state)[
        1
    ]


def rows_of(X):
    return X[:, 0].astype(int)


@pytest.mark.parametrize("corrupt", ["train", "all"])
def test_noise_reaches_the_test_folds_only_on_request(corrupt):
    X, y, seen = spied([Spy()], noise=shift, levels=[0.3], corrupt=corrupt)
    assert len(seen) == 6
    for _, step, X_seen, y_seen in seen:
        clean = step == "score" and corrupt == "train"
        assert np.array_equal(X_seen, X[rows_of(X_seen)]) == clean
        assert np.array_equal(y_seen, y[rows_of(X_seen)]) == clean


def test_all_models_see_the_same_folds_and_noise():
    *_, seen = spied({"a": Spy("a"), "b": Spy("b")}, noise="outliers", levels=[0.2])
    first, second = ([np.column_stack(entry[2:]) for entry in seen if entry[0] == name] for name in "ab")
    assert len(first) == 6
    assert all(np.array_equal(*pair) for pair in zip(first, second, strict=True))


def test_tuning_never_sees_the_test_fold_and_keeps_groups_together():
    groups = np.arange(60) // 4
    *_, seen = spied({"a": Spy()}, levels=[0], param_grids={"a": {"setting": [0, 1]}}, groups=groups)
    assert [entry[0] for entry in seen].count("search") == 3
    used, fitted = set(), set()
    for name, step, X, _ in seen:
        here = set(groups[rows_of(X)])
        if step == "fit":
            fitted = here
        else:
            assert not here & (used if name == "search" else fitted)
        used = set() if name == "search" else used | here


def test_clean_scores_equal_scikit_learns():
    X, y = blobs(gap=1)
    results = compare([SVC()], (X, y), levels=[0], cv=KFold(4), verbose=False)
    for score in ("accuracy", "f1_macro"):
        np.testing.assert_allclose(results[score], cross_val_score(SVC(), X, y, cv=KFold(4), scoring=score))


def test_a_seed_gives_one_table_for_any_number_of_jobs():
    models = [rockelm.RobustELMClassifier(), rockelm.SFRSTELM(n_hidden=10), RandomForestClassifier(5)]
    tables = [
        compare(models, blobs(gap=1), cv=2, levels=[0, 0.2], n_jobs=jobs, random_state=seed, verbose=False)
        for jobs, seed in [(1, 0), (2, 0), (1, 1)]
    ]
    pd.testing.assert_frame_equal(*(table.drop(columns="fit_time") for table in tables[:2]))
    assert not tables[0]["accuracy"].equals(tables[2]["accuracy"])
    assert models[0].random_state is None


def test_a_failure_is_recorded_and_loses_nothing_else():
    with pytest.warns(UserWarning, match="SVC failed in 2 fits.*NaN"):
        results = compare([SVC(), rockelm.UncertainELM()], blobs(), noise="missing", levels=[0, 0.1], cv=2)
    assert list(results["accuracy"].isna()) == list((results["model"] == "SVC") & (results["level"] > 0))
    summary = summarize(results)
    assert summary.table.loc[("data", 0.1), "SVC"] == "failed"
    assert summary.ranks["SVC"] >= 1.5


def test_the_summary_agrees_with_scipy():
    models = {"svc": SVC(), "flat": SVC(gamma=100), "linear": LogisticRegression()}
    results = compare(models, {f"set {n}": blobs(gap=1.5, seed=n) for n in range(4)}, levels=[0, 0.2], cv=3)
    summary = summarize(results)
    by_set = results.pivot_table("accuracy", "dataset", "model")
    assert summary.p_value == pytest.approx(friedmanchisquare(*by_set.to_numpy().T).pvalue)
    assert summary.ranks.index[-1] == "flat"
    assert summary.ranks.sum() == pytest.approx(6)
    cell = results.query("dataset == 'set 1' and level == 0.2 and model == 'svc'")["accuracy"]
    assert summary.table.loc[("set 1", 0.2), "svc"] == f"{cell.mean():.3f} ± {cell.std():.3f}"
    assert list(summary.table) == list(models)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"noise": "static"}, "noise"),
        ({"corrupt": "test"}, "corrupt"),
        ({"levels": [20]}, "level"),
        ({"param_grids": {"svm": {}}}, "param_grids names"),
        ({"scoring": "acuracy"}, "acuracy"),
        ({"models": [SVC(), SVC(C=2)]}, "gives each a name"),
        ({"datasets": ["no such set"]}, "Unknown benchmark"),
    ],
)
def test_mistakes_are_named_before_any_fit(options, cause):
    with pytest.raises(ValueError, match=cause):
        compare(**{"models": [SVC()], "datasets": blobs()} | options)
