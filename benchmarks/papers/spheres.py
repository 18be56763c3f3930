"""The QHSVM paper: five kernel machines, all on the same scaling."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import Pipeline

from rockelm import QHSVM, THSVM, TWSVM, BinaryTreeClassifier, EMImputer, PinSVM, plot
from rockelm.datasets import load_benchmark, make_boundary_noise
from rockelm.evaluation import summarize

from ..report import Results, Scope
from .tables import as_text, beside, percent, published, ranks, run

SMALL = ["heart", "ionosphere", "wdbc", "thyroid", "australian", "wpbc", "pima", "german", "sonar", "ilpd"]
LARGE = ["wifi", "splice", "wilt", "musk", "spambase"]
COSTS = {
    "SVM": [0.3, 1, 10],
    "PinSVM": [0.3, 1, 10],
    "TWSVM": [0.1, 0.5, 2],
    "THSVM": [1.3, 2, 4],
    "QHSVM": [1.5, 2.5, 5],
}
ALL_ROWS_NOISY = {"noise": "gaussian", "levels": [0, 0.05, 0.1], "corrupt": "all"}


def _models(**shared: Any) -> dict[str, Any]:
    models = {"SVM": PinSVM(tau=0), "PinSVM": PinSVM(), "TWSVM": TWSVM(), "THSVM": THSVM(), "QHSVM": QHSVM()}
    return {name: model.set_params(**shared) for name, model in models.items()}


def _redraw(X: Any, y: Any, level: float, random_state: int) -> Any:
    return make_boundary_noise(len(y), noise=level, random_state=random_state)


def _holdout(scope: Scope, rows: int, repeats: int) -> dict[str, Any]:
    cv = StratifiedShuffleSplit(scope.folds(repeats), train_size=rows, test_size=4000, random_state=0)
    return {"datasets": make_boundary_noise(20_000, noise=0, random_state=0), "cv": cv, "noise": _redraw}


def boundary(scope: Scope) -> Results:
    grids, tables = scope.grids({name: {"C": costs} for name, costs in COSTS.items()}), []
    for kernel in ("linear", "rbf"):
        options = {"levels": [0, 0.05, 0.1, 0.2], "param_grids": grids, **_holdout(scope, 400, 10)}
        tables.append(percent(run(_models(kernel=kernel, scale=None), **options).assign(dataset=kernel)))
    yield (
        "spheres-boundary",
        beside(published("spheres"), pd.concat(tables), means=False).rename_axis(["kernel", "level"]),
    )

    figure, (X, y) = Figure((11, 3.6), layout="constrained"), make_boundary_noise(200, random_state=0)
    linear = {"kernel": "linear", "scale": None}
    models = {
        "THSVM, linear, repulsion=0.1": THSVM(repulsion=0.1, **linear),
        "QHSVM, linear, compactness=5": QHSVM(compactness=5, **linear),
        "QHSVM, RBF": QHSVM(),
    }
    for ax, (title, model) in zip(figure.subplots(1, 3), models.items(), strict=True):
        plot.decision_regions(model.fit(X, y), X, y, ax=ax).set_title(title)
    yield "spheres", figure


def sizes(scope: Scope) -> Results:
    models = _models(scale=None)
    models |= {f"QHSVM at {r}": QHSVM(surround_ratio=r, scale=None) for r in (0.7, 0.6, 0.5, 0.4, 0.3)}
    results = pd.concat(
        run(models, levels=[0], **_holdout(scope, rows, 5)).assign(dataset=f"{rows} rows")
        for rows in scope.some([200, 800, 1400, 2000])
    )
    table = beside(published("sizes", ["model"]), percent(results).droplevel("level").T, means=False)
    milliseconds = 1000 * summarize(results, "fit_time").mean.iloc[-1]
    yield "spheres-sizes", table.assign(**{"ms a fit, largest size": milliseconds})


def small(scope: Scope) -> Results:
    models = {name: Pipeline([("fill", EMImputer()), ("svm", model)]) for name, model in _models().items()}
    parts = []
    for name in scope.some(SMALL):
        X, y = load_benchmark(name)
        widths = [factor / X.shape[1] for factor in (0.15, 0.5, 1.5)]
        grids = {model: {"svm__C": costs, "svm__gamma": widths} for model, costs in COSTS.items()}
        parts.append(
            run(models, {name: (X, y)}, cv=scope.folds(5), param_grids=scope.grids(grids), **ALL_ROWS_NOISY)
        )
    results = pd.concat(parts)
    table = percent(results)
    sound = table.drop(index="ilpd", errors="ignore")
    theirs = published("spheres")
    ilpd = [] if scope.quick else [beside(theirs, table.loc[["ilpd"]], means=False)]
    yield "spheres-small", pd.concat([beside(theirs, sound), *ilpd])
    yield "spheres-ranks", ranks({"ten sets": results})


def large(scope: Scope) -> Results:
    models = _models() | {"QHSVM": QHSVM(surround_ratio=0.3)}
    results = run(models, scope.some(LARGE), cv=2, **ALL_ROWS_NOISY)
    table = beside(published("spheres"), percent(results))
    table.loc[("seconds a fit", ""), :] = summarize(results, "fit_time").mean.mean().map("{:.2f}".format)
    yield "spheres-large", table.rename(columns={"QHSVM": "QHSVM at 0.3"})


def tree(scope: Scope) -> Results:
    models = {"QHSVM": QHSVM(), "PinSVM": PinSVM()}
    models |= {f"tree of {name}": BinaryTreeClassifier(model) for name, model in models.items()}
    results = run(models, scope.some(["wifi", "thyroid", "mnist"]), cv=scope.folds(5), levels=[0])
    yield "spheres-tree", as_text(percent(results).droplevel("level"))


EXPERIMENTS = [boundary, sizes, small, large, tree]
