"""The selective ensembles. We have no published figures to set beside these."""

from typing import Any

import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rockelm import EMImputer, SelectiveEnsemble, UncertainELM

from ..report import Results, Scope
from .tables import run

MASKED = ["heart", "ionosphere", "wdbc", "australian", "pima", "sonar", "vote", "qsar"]
INCOMPLETE = ["hepatitis", "vote", "horse-colic", "mammographic", "breast-w", "credit-a", "cleveland"]
SELECTIONS = ["huber", "bounded", "sparse"]


def _kept(model: Any, X: Any, y: Any) -> int:
    return len(getattr(model, "estimators_", []))


def _models() -> dict[str, Any]:
    return {
        "EM, then SVC": make_pipeline(EMImputer(), StandardScaler(), SVC()),
        "one learner": UncertainELM(n_hidden=SelectiveEnsemble().n_hidden),
        "all vote": SelectiveEnsemble(sparsity=1e3),  # no learner earns a weight, so none is dropped
        **{selection: SelectiveEnsemble(selection=selection) for selection in SELECTIONS},
    }


def _run(scope: Scope, models: dict[str, Any], names: list[str], levels: list[float]) -> pd.DataFrame:
    options = {"noise": "missing", "corrupt": "all", "scoring": {"accuracy": "accuracy", "kept": _kept}}
    return run(models, scope.some(names), levels=levels, cv=scope.folds(5), **options)


def _table(results: pd.DataFrame, rows: str) -> pd.DataFrame:
    means = results.pivot_table(["accuracy", "kept"], rows, "model", sort=False)
    kept = means["kept"].map(lambda count: f" [{count:.1f}]" if count else "")
    return (100 * means["accuracy"]).map("{:.1f}".format) + kept


def missing_rates(scope: Scope) -> Results:
    results = _run(scope, _models(), MASKED, [0, 0.1, 0.3, 0.5])
    yield (
        "ensembles-missing",
        _table(results.assign(missing=results["level"].map("{:.0%}".format)), "missing"),
    )


def probability_bounds(scope: Scope) -> Results:
    parts = [
        _run(
            scope,
            {s: SelectiveEnsemble(selection=s, min_probability=bound) for s in SELECTIONS},
            MASKED,
            [0.3],
        ).assign(min_probability=str(bound))
        for bound in scope.some([0.1, 0.3, 0.6, 0.9])
    ]
    yield "ensembles-bounds", _table(pd.concat(parts), "min_probability")


def incomplete_sets(scope: Scope) -> Results:
    results = _run(scope, _models(), INCOMPLETE, [0])
    yield "ensembles-incomplete", _table(pd.concat([results, results.assign(dataset="mean")]), "dataset")


EXPERIMENTS = [missing_rates, probability_bounds, incomplete_sets]
