"""Finding wrong targets, and learning in spite of them, beside cleanlab."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold

from rockelm import RobustELMClassifier, RobustELMRegressor

from ..report import Results, Scope
from . import audit_cases as cases
from . import audit_peers as peers
from .audit_cases import Case

CLASSIFIERS = {"logistic": peers.LOGISTIC, "forest": peers.FOREST}


def _own_findings(case: Case) -> tuple[Any, Any, Any, float]:
    """Return the quality of each row, the rows listed, those called likely, and the estimated rate."""
    kind = RobustELMRegressor if case.given.dtype.kind == "f" else RobustELMClassifier
    model = kind(random_state=0).fit(case.X, case.given)
    verdicts = model.label_issues()["verdict"].reindex(case.X.index)
    return (
        model.label_quality_,
        verdicts.notna().to_numpy(),
        verdicts.eq("likely").to_numpy(),
        model.noise_rate_,
    )


def _detection(case: Case, models: dict[str, Any]) -> dict[str, float]:
    wrong = case.given != case.truth
    quality, listed, likely, rate = _own_findings(case)
    scores = {
        "wrong": wrong.mean(),
        "estimated": rate,
        "AP": average_precision_score(wrong, -quality),
        "F1": f1_score(wrong, listed),
        "likely rows wrong": wrong[likely].mean() if likely.any() else np.nan,
    }
    for name, model in models.items():
        quality, listed = peers.findings(model, case.X, case.given)
        scores |= {
            f"AP/{name}": average_precision_score(wrong, -quality),
            f"F1/{name}": f1_score(wrong, listed),
        }
    return scores


def _beside_the_best_peer(scores: pd.DataFrame) -> pd.DataFrame:
    best = {f"{score}, cleanlab": scores.filter(like=f"{score}/").max(axis=1) for score in ("AP", "F1")}
    order = ["wrong", "estimated", "AP", "AP, cleanlab", "F1", "F1, cleanlab", "likely rows wrong"]
    return scores.assign(**best)[order]


def _false_alarms(case: Case, models: dict[str, Any]) -> dict[str, float]:
    def of_worst_class(listed: Any) -> float:
        return pd.Series(listed).groupby(case.given).mean().max()

    _, listed, likely, rate = _own_findings(case)
    theirs = [peers.findings(model, case.X, case.given)[1] for model in models.values()]
    return {
        "estimated": rate,
        "likely": likely.mean(),
        "listed": listed.mean(),
        "listed, cleanlab": min(map(np.mean, theirs)),
        "of one class": of_worst_class(listed),
        "of one class, cleanlab": min(map(of_worst_class, theirs)),
    }


def _training(case: Case, models: dict[str, Any]) -> dict[str, float]:
    """Train on the recorded labels of two thirds of the rows in turn, and score the rest by the truth."""
    predictions: dict[str, Any] = {}
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(case.X, case.given):
        X, y, X_test = case.X.iloc[train], case.given[train], case.X.iloc[test]
        found = {"rockelm": RobustELMClassifier(random_state=0).fit(X, y).predict(X_test)}
        for name, model in models.items():
            found[f"CleanLearning, {name}"] = peers.clean_learning(model, X, y, X_test)
        for name, labels in found.items():
            predictions.setdefault(name, np.empty_like(case.given))[test] = labels
    return {name: np.mean(labels == case.truth) for name, labels in predictions.items()}


def _measure(score: Callable[..., Any], chosen: Iterable[Case], models: dict[str, Any]) -> pd.DataFrame:
    """Return percentages, with a row for each kind of error and set."""
    chosen = list(chosen)
    index = pd.MultiIndex.from_tuples([(case.errors, case.name) for case in chosen], names=["errors", "set"])
    return 100 * pd.DataFrame(Parallel(-1)(delayed(score)(case, models) for case in chosen), index)


def _with_mean(scores: pd.DataFrame) -> pd.DataFrame:
    by_set = scores.droplevel("errors")
    by_set.loc["mean"] = by_set.mean()
    return by_set


def audit(scope: Scope) -> Results:
    injected = pd.concat(
        [
            _measure(_detection, cases.injected(scope), CLASSIFIERS | {"SVC": peers.KERNEL}),
            _measure(_detection, cases.numeric(scope), {"LightGBM": peers.TREES}),
        ]
    )
    yield "audit-injected", _beside_the_best_peer(injected.groupby("errors", sort=False).mean())
    yield (
        "audit-real",
        _beside_the_best_peer(_with_mean(_measure(_detection, cases.real(scope), CLASSIFIERS))),
    )
    yield "audit-false-alarms", _with_mean(_measure(_false_alarms, cases.outcomes(scope), CLASSIFIERS))
    yield "audit-training", _with_mean(_measure(_training, cases.real(scope), CLASSIFIERS))
