"""The self-tuning estimators beside boosted trees, on real mixed tables."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from sklearn.base import clone, is_regressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import log_loss, r2_score, roc_auc_score, root_mean_squared_error

from rockelm import RobustELMClassifier, RobustELMRegressor

from ..report import Results, Scope
from .boosted import PEERS, boosted_predictions, peer_predictions
from .mixed_data import CONDITIONS, Split, names, read, split

OURS = "rockelm"
MODELS = {
    "classification": RobustELMClassifier(random_state=0),
    "regression": RobustELMRegressor(random_state=0),
}


def fitted(model: Any, data: Split, groups: Any = None) -> Any:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return clone(model).fit(data.X, data.y, groups=groups)


def predictions(model: Any, X: Any) -> Any:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return model.predict(X) if is_regressor(model) else model.predict_proba(X)


def points(y: Any, predicted: Any) -> float:
    """Return R^2, or the mean AUC of each class against the rest."""
    if predicted.ndim == 1:
        return 100 * r2_score(y, predicted)
    return 100 * float(np.mean([roc_auc_score(y == k, predicted[:, k]) for k in np.unique(y)]))


def error_of(y: Any, predicted: Any) -> float:
    """Return the RMSE, 1 - AUC, or for several classes the log loss."""
    if predicted.ndim == 1:
        return float(root_mean_squared_error(y, predicted))
    if predicted.shape[1] == 2:
        return float(1 - roc_auc_score(y, predicted[:, 1]))
    return float(log_loss(y, predicted, labels=range(predicted.shape[1])))


def _trial(task: str, name: str, condition: str) -> list[dict[str, Any]]:
    data, key = split(task, name, condition), {"table": name, "condition": condition}
    model = fitted(MODELS[task], data)
    peers = [peer for peer, (_, options) in PEERS.items() if task == "regression" or not options]
    found = {OURS: predictions(model, data.X_test)} | {
        p: peer_predictions(task, name, condition, *PEERS[p]) for p in peers
    }
    rows = [
        key | {"model": who, "points": points(data.y_test, predicted)} for who, predicted in found.items()
    ]
    if task == "classification":
        for row, predicted in zip(rows, found.values(), strict=True):
            row["log loss"] = log_loss(data.y_test, predicted, labels=model.classes_)
    else:
        rows[0] |= _interval_figures(model, data, key)
    return rows


def _interval_figures(model: Any, data: Split, key: dict[str, str]) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        ours = model.predict_interval(data.X_test, 0.9).T
    quantiles = [{"objective": "quantile", "alpha": level} for level in (0.05, 0.95)]
    theirs = [
        peer_predictions("regression", key["table"], key["condition"], "lightgbm", q) for q in quantiles
    ]
    figures = {
        "mean prediction, % off": 100 * abs(predictions(model, data.X_test).mean() / data.y_test.mean() - 1)
    }
    for who, (low, high) in {OURS: ours, "LightGBM quantiles": theirs}.items():
        figures[f"{who}: coverage, %"] = 100 * np.mean((low <= data.y_test) & (data.y_test <= high))
        figures[f"{who}: width, deviations"] = np.mean(high - low) / data.y_test.std()
    return figures


def _trials(scope: Scope, task: str) -> pd.DataFrame:
    jobs = (delayed(_trial)(task, name, condition) for name in names(scope, task) for condition in CONDITIONS)
    return pd.DataFrame([row for rows in Parallel(-1)(jobs) for row in rows])


def _leads(results: pd.DataFrame) -> pd.DataFrame:
    """Return our lead on each table, by condition, over the peer with the best mean."""
    leads = {}
    for condition, part in results.groupby("condition", sort=False):
        table = part.pivot(index="table", columns="model", values="points")
        leads[condition] = table[OURS] - table[table.drop(columns=OURS).mean().idxmax()]
    return pd.DataFrame(leads)


def _summary(results: pd.DataFrame, title: str) -> pd.DataFrame:
    table, leads = (
        results.pivot_table("points", "model", "condition", sort=False).map("{:.2f}".format),
        _leads(results),
    )
    table.loc["lead over the best peer"] = [
        f"{lead.mean():+.2f} ± {lead.sem():.2f}" for _, lead in leads.items()
    ]
    table.loc["tables ahead"] = [f"{(lead > 0).sum()} of {len(lead)}" for _, lead in leads.items()]
    table.loc["worst lead"] = [f"{lead.min():+.1f}, `{lead.idxmin()}`" for _, lead in leads.items()]
    if "log loss" in results:
        losses = np.log(results.pivot(index=["condition", "table"], columns="model", values="log loss"))
        ratios = np.exp((losses[OURS] - losses["CatBoost"]).groupby("condition").mean())
        table.loc["log loss, over CatBoost's"] = ratios[table.columns].map("{:.3f}".format)
    return table.rename_axis(title)


def classification(scope: Scope) -> Results:
    results = _trials(scope, "classification")
    yield "tables-classification", _summary(results, "mean AUC, points")

    points_by_model = results.pivot(index=["condition", "table"], columns="model", values="points")
    leads = points_by_model.sub(points_by_model["CatBoost"], axis=0)
    order = leads.loc["clean", OURS].sort_values().index
    figure = Figure((7.5, 5), layout="constrained")
    for ax, condition in zip(figure.subplots(1, 2, sharey=True), CONDITIONS, strict=True):
        ax.axvline(0, color="0.4", linewidth=1)
        for model, marker in [(OURS, "o"), ("LightGBM", "x")]:
            ax.plot(leads.loc[condition, model][order], order, marker, label=model)
        ax.set(title=f"{condition} labels", xlabel="AUC less CatBoost's, points")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower right", ncols=2)
    yield "tables", figure


def regression(scope: Scope) -> Results:
    results = _trials(scope, "regression")
    yield "tables-regression", _summary(results, "mean R², points")
    ours = results[results["model"] == OURS].groupby("condition", sort=False)
    table = ours[[name for name in results if ": " in name]].mean().T
    table.loc["rockelm: mean prediction off by at most, %"] = ours["mean prediction, % off"].max()
    yield "intervals", table.map("{:.2f}".format).rename_axis("90% intervals")


def real_errors(scope: Scope) -> Results:
    """Train on targets with real errors, and score against the truth."""
    rows = {}
    for name in scope.some(["air_co", "movie_ratings"]):
        X = read("real-noise", name)
        given, truth, cut = X.pop("noisy").to_numpy(float), X.pop("target").to_numpy(float), int(0.7 * len(X))
        data = Split(X[:cut], given[:cut], X[cut:], truth[cut:])
        rows[f"`{name}`"] = {
            OURS: points(data.y_test, predictions(fitted(MODELS["regression"], data), data.X_test)),
            "LightGBM, Huber loss": points(
                data.y_test, boosted_predictions(_with_words(data), *PEERS["LightGBM, Huber loss"])
            ),
        }
    yield "real-numeric", pd.DataFrame(rows).T.rename_axis("R² against the truth, points")


def _with_words(data: Split) -> Split:
    if "text" not in data.X:
        return data
    words = TfidfVectorizer(sublinear_tf=True, max_features=3000).fit(data.X["text"])
    X, X_test = (pd.DataFrame(words.transform(part["text"]).toarray()) for part in (data.X, data.X_test))
    return Split(X, data.y, X_test, data.y_test)
