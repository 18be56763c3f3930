import numpy as np
import pandas as pd
import pytest
from scipy.stats import friedmanchisquare
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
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


class GroupedSpy(RegressorMixin, BaseEstimator):
    def __init__(self, setting=0):
        self.setting = setting

    def fit(self, X, y, groups=None):
        self.mean_ = y.mean()
        Spy.seen.append((X, y, groups))
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


def line(rows=60):
    X, _ = blobs(rows)
    X[:, 0] = np.arange(rows)
    return X, 3 * X[:, 1] + np.sin(X[:, 0])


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


@pytest.mark.parametrize(("classes", "area"), [(2, "roc_auc"), (3, "roc_auc_ovr")])
def test_auc_and_log_loss_equal_scikit_learns(classes, area):
    X, y = blobs(classes=classes, gap=1)
    y, model = np.array(["oak", "elm", "ash"])[y], LogisticRegression()
    results = compare([model], (X, y), levels=[0], cv=KFold(3), verbose=False)
    for ours, sign, theirs in [("auc", 1, area), ("log_loss", -1, "neg_log_loss")]:
        expected = cross_val_score(model, X, y, cv=KFold(3), scoring=theirs)
        np.testing.assert_allclose(results[ours], sign * expected)
    assert list(results)[4:] == ["accuracy", "f1_macro", "auc", "log_loss", "fit_time", "params", "error"]


def test_a_model_without_scores_or_probabilities_has_not_failed():
    models = {"labels": Spy(), "scores": SVC(), "both": LogisticRegression()}
    results = compare(models, blobs(gap=1), levels=[0], cv=KFold(3), verbose=False)
    assert (results["error"] == "").all()
    expected = cross_val_score(SVC(), *blobs(gap=1), cv=KFold(3), scoring="roc_auc")
    np.testing.assert_allclose(results.query("model == 'scores'")["auc"], expected)
    assert list(summarize(results, "auc").mean) == ["scores", "both"]
    assert list(summarize(results, "log_loss").mean) == ["both"]
    with pytest.raises(ValueError, match="No model has"):
        summarize(results.query("model == 'labels'"), "auc")


def test_scores_of_pairs_are_not_taken_for_scores_of_classes():
    models = {shape: SVC(decision_function_shape=shape) for shape in ("ovr", "ovo")}
    results = compare(models, blobs(classes=3), levels=[0], cv=2, verbose=False)
    assert list(results["auc"] > 0.9) == [True, False] * 2 == list(results["auc"].notna())


def test_a_fold_may_lack_a_class_or_hold_a_new_one():
    X, y = blobs(gap=1)
    y[0], train, test = 7, np.arange(40, 120), np.arange(40)
    folds = [(train, test), (train, test[y[test] == 1])]
    results = compare([LogisticRegression()], (X, y), levels=[0], cv=folds, verbose=False)
    known = LogisticRegression().fit(X[train], y[train]).predict_proba(X[test])
    areas = [roc_auc_score(y[test] == label, known[:, label]) for label in (0, 1)]
    np.testing.assert_allclose(results["auc"], [np.mean([*areas, 0.5]), np.nan])
    assert np.isfinite(results["log_loss"]).all()
    assert summarize(results, "auc").mean.to_numpy().item() == results["auc"][0]


@pytest.mark.parametrize("scoring", ["log_loss", {"log_loss": "neg_log_loss"}])
def test_a_lower_loss_wins_in_tuning_and_in_ranks(scoring):
    models = {"flat": LogisticRegression(C=1e-6), "tuned": LogisticRegression()}
    grids = {"tuned": {"C": [1e-6, 1]}}
    results = compare(models, blobs(), levels=[0], cv=2, scoring=scoring, param_grids=grids, verbose=False)
    assert list(results["params"]) == [{}, {"C": 1}] * 2
    assert summarize(results, "log_loss").ranks.to_dict() == {"tuned": 1, "flat": 2}


def test_regressors_get_plain_folds_and_their_own_scores():
    results = compare([DummyRegressor(), Ridge()], line(), levels=[0], cv=3, verbose=False)
    folds = KFold(3, shuffle=True, random_state=np.random.RandomState(0).randint(2**31))
    for ours, sign, theirs in [("r2", 1, "r2"), ("mean_absolute_error", -1, "neg_mean_absolute_error")]:
        expected = cross_val_score(Ridge(), *line(), cv=folds, scoring=theirs)
        np.testing.assert_allclose(results.query("model == 'Ridge'")[ours], sign * expected)
        assert summarize(results, ours).ranks.to_dict() == {"Ridge": 1, "DummyRegressor": 2}
    assert summarize(results).mean.equals(summarize(results, "r2").mean)
    tiny = results.assign(mean_absolute_error=2.5e-6)
    assert summarize(tiny, "mean_absolute_error").table.iloc[0, 0].startswith("2.50e-06 ±")


@pytest.mark.parametrize(("noise", "moves_rows"), [("labels", False), ("outliers", True)])
def test_noise_makes_numeric_targets_wrong(noise, moves_rows):
    (X, y), Spy.seen = line(), []
    folds = [np.split(np.arange(60), [50])]
    compare([GroupedSpy()], (X, y), noise=noise, levels=[0.2], cv=folds, verbose=False)
    [(X_seen, y_seen, _)] = Spy.seen
    assert np.sum(y_seen != y[:50]) == 10
    assert np.sum((X_seen != X[:50]).any(axis=1)) == 10 * moves_rows


@pytest.mark.parametrize(
    ("model", "grid", "fits"),
    [
        (GroupedSpy(), None, 2),
        (GroupedSpy(), {"setting": [0, 1]}, 14),
        (make_pipeline(FunctionTransformer(), GroupedSpy()), None, 2),
        (make_pipeline(FunctionTransformer(), GroupedSpy()), {"groupedspy__setting": [0, 1]}, 14),
    ],
)
def test_a_model_that_takes_groups_gets_those_of_its_rows(model, grid, fits):
    groups, Spy.seen = np.arange(60) // 4, []
    compare({"a": model}, line(), levels=[0], cv=2, groups=groups, param_grids={"a": grid}, verbose=False)
    assert len(Spy.seen) == fits
    for X, _, given in Spy.seen:
        np.testing.assert_array_equal(given, groups[rows_of(X)])
        assert set(np.unique(given, return_counts=True)[1]) == {4}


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
        ({"models": [SVC(), Ridge()]}, r"\['Ridge'\] are regressors and \['SVC'\] are not"),
        ({"models": [Ridge()], "datasets": (np.eye(6), list("aabbcc"))}, "must hold real numbers"),
        ({"datasets": ["no such set"]}, "Unknown benchmark"),
    ],
)
def test_mistakes_are_named_before_any_fit(options, cause):
    with pytest.raises(ValueError, match=cause):
        compare(**{"models": [SVC()], "datasets": blobs()} | options)
