"""The SF-RSTELM paper: six twin models, each on our default layer and on the paper's."""

from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import minmax_scale

import rockelm
from rockelm import plot
from rockelm.datasets import load_benchmark, make_banana, make_ndc, make_xor
from rockelm.noise import add_gaussian_noise

from ..report import Results, Scope
from .tables import as_text, beside, percent, published, ranks, run

MODELS = ["TELM", "FTELM", "CL1FTELM", "CWTELM", "FRTELM", "SFRSTELM"]
UCI = ["australian", "vote", "ionosphere", "wdbc", "german", "wholesale", "pima", "sonar", "qsar"]
LAYERS = {"our layer": {}, "the paper's layer": {"hidden": "sigmoid", "scale": "minmax", "ridge": 0.01}}
RIDGES = {"our layer": [0.05, 0.5, 2], "the paper's layer": [1e-4, 0.01, 1]}
# Section 4.1.3 bounds every bounded loss at 2. Ours are bounded at 2 loss_cap, sigma^2 and 1 / r.
BOUND = 2.0
SAME_BOUND = {
    "CL1FTELM": {"loss_cap": BOUND / 2},
    "CWTELM": {"sigma": BOUND**0.5},
    "FRTELM": {"loss_cap": BOUND / 2},
    "SFRSTELM": {"r": 1 / BOUND},
}


def _models(**settings: Any) -> dict[str, Any]:
    return {name: getattr(rockelm, name)(**settings, **SAME_BOUND.get(name, {})) for name in MODELS}


def _in_unit_box(names: list[str]) -> dict[str, Any]:
    """The paper maps each column to [0, 1] before it adds noise."""
    return {
        name: (minmax_scale(X), y) for name, (X, y) in zip(names, map(load_benchmark, names), strict=True)
    }


def _tuned(scope: Scope, datasets: Any, **options: Any) -> dict[str, pd.DataFrame]:
    results = {}
    for layer, settings in LAYERS.items():
        models = {
            name: Pipeline([("fill", rockelm.EMImputer()), ("elm", model)])
            for name, model in _models(n_hidden=200, **settings).items()
        }
        grids = {name: {"elm__ridge": RIDGES[layer], "elm__C": [0.5, 1.5]} for name in MODELS}
        results[layer] = run(models, datasets, cv=scope.folds(5), param_grids=scope.grids(grids), **options)
    return results


def _untuned(scope: Scope, datasets: Any, **options: Any) -> list[pd.DataFrame]:
    return [
        percent(run(_models(**settings), datasets, cv=scope.folds(3), **options))
        for settings in LAYERS.values()
    ]


def artificial(scope: Scope) -> Results:
    sets = {
        "moons": make_moons(400, noise=0.2, random_state=0),
        "XOR": make_xor(100, random_state=0),
        "banana": make_banana(400, random_state=0),
    }
    results = _tuned(scope, sets, noise=partial(add_gaussian_noise, kind="rows"), levels=[0, 0.2])
    ours, theirs = (as_text(percent(each)) for each in results.values())
    yield "twin-artificial", ours + " / " + theirs

    figure = Figure((11, 3.4), layout="constrained")
    for ax, (name, (X, y)) in zip(figure.subplots(1, 3), sets.items(), strict=True):
        crossed = rockelm.TWSVM(kernel="linear", scale=None, C=0.01, ridge=1e-4)
        model = (crossed if name == "XOR" else rockelm.SFRSTELM(random_state=0)).fit(X, y)
        plot.decision_regions(model, X, y, ax=ax).set_title(f"{name}: {type(model).__name__}")
    yield "planes", figure


def uci(scope: Scope) -> Results:
    results = _tuned(scope, _in_unit_box(scope.some(UCI)), noise=add_gaussian_noise, levels=[0, 0.15, 0.25])
    yield "twin-uci", beside(published("twin"), *map(percent, results.values()))
    yield "twin-ranks", ranks(results)

    figure = Figure((9, 3.6), layout="constrained")
    for ax, (layer, each) in zip(figure.subplots(1, 2, sharey=True), results.items(), strict=True):
        plot.noise_curves(each, ax=ax).set_title(layer)
    yield "twin-noise", figure


def images(scope: Scope) -> Results:
    sets = _in_unit_box(scope.some(["mnist", "coil20", "usps"]))
    tables = _untuned(scope, sets, noise=add_gaussian_noise, levels=scope.some([0, 0.15]))
    yield "twin-images", beside(published("twin"), *tables, means=False)


def ndc(scope: Scope) -> Results:
    sets = {f"ndc-{k}k": make_ndc(1000 * k, n_features=35, random_state=0) for k in scope.some([5, 10, 15])}
    yield "twin-ndc", beside(published("twin"), *_untuned(scope, sets, levels=[0]), means=False)


def convergence(scope: Scope) -> Results:
    figure, steps = Figure((12, 3), layout="constrained"), {}
    sets = _in_unit_box(scope.some(["australian", "qsar", "wdbc", "vote"]))
    for ax, (name, (X, y)) in zip(figure.subplots(1, 4), sets.items(), strict=False):
        X = rockelm.EMImputer().fit_transform(X)
        fits = {s: rockelm.SFRSTELM(solver=s, p=1, random_state=0).fit(X, y) for s in ("cccp", "lbfgs")}
        plot.convergence(fits["cccp"], ax=ax).set_title(name)
        steps[name] = {f"{solver} steps": model.n_iter_ for solver, model in fits.items()}
    yield "twin-steps", pd.DataFrame(steps).rename_axis("p = 1")
    yield "convergence", figure

    figure = Figure((10, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot.losses(ax=left), plot.capped_metrics(ax=right)
    yield "losses", figure


EXPERIMENTS = [artificial, uci, images, ndc, convergence]
