"""Means, ranks and a test, from the results of a comparison."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from ._scores import LOSSES, main_score

_SMALL = 0.01  # below this, three decimals would show at most one digit


@dataclass(frozen=True)
class Summary:
    """What `summarize` finds. Print it for all of it.

    Attributes
    ----------
    mean, deviation : DataFrame
        Over folds, with a row per data set and level and a column per model. NaN if any fold failed.
    ranks : Series
        Each model's mean rank over those rows. 1 is best, and a failure ranks last.
    p_value : float
        Friedman's test that the models rank alike. A data set counts once, by its mean over levels,
        because its levels are not independent. NaN without three models and two data sets.
    """

    mean: pd.DataFrame
    deviation: pd.DataFrame
    ranks: pd.Series
    p_value: float

    @property
    def table(self) -> pd.DataFrame:
        """Return "mean ± deviation" as text."""
        text = ("{:.2e}" if 0 < self.mean.abs().max(axis=None) < _SMALL else "{:.3f}").format
        cells = self.mean.map(text) + self.deviation.map(lambda d: f" ± {text(d)}", "ignore").fillna("")
        return cells.where(self.mean.notna(), "failed")

    def __repr__(self) -> str:
        ranks = ", ".join(f"{name} {rank:.2f}" for name, rank in self.ranks.items())
        test = "" if np.isnan(self.p_value) else f"\nFriedman test: p = {self.p_value:.3g}"
        return f"{self.table.to_string()}\nMean ranks: {ranks}{test}"


def summarize(results: pd.DataFrame, score: str | None = None) -> Summary:
    """Summarise one score of `compare`'s results.

    Parameters
    ----------
    results : DataFrame
        What `compare` returned.
    score : str, optional
        A column: by default "accuracy", or "r2" for regressors. Higher ranks better, except for "log_loss",
        "mean_absolute_error" and "fit_time". A model that has no such score is left out, and so is a fold
        on which no model has it.

    Returns
    -------
    Summary
    """
    score = main_score(results) if score is None else score
    if score not in results:
        raise ValueError(f"The results have no column {score!r}; they have {list(results)}.")
    results = _where_defined(results, score)
    cells = results.groupby(["dataset", "level", "model"], sort=False)[score]
    mean, deviation = (
        cells.agg(statistic).where(cells.count() == cells.size()).unstack()[results["model"].unique()]
        for statistic in ("mean", "std")
    )
    # A loss is best nearest 0, also where a scorer of scikit-learn's has negated it.
    costs = (mean.abs() if score in {*LOSSES, "fit_time"} else -mean).fillna(np.inf)
    blocks = costs.groupby("dataset").agg(lambda values: values.to_numpy().mean()).rank(axis=1)
    testable = blocks.shape[0] > 1 and blocks.shape[1] > 2 and blocks.nunique(axis=1).max() > 1
    p_value = float(stats.friedmanchisquare(*blocks.to_numpy().T).pvalue) if testable else np.nan
    return Summary(mean, deviation, costs.rank(axis=1).mean().sort_values(), p_value)


def _where_defined(results: pd.DataFrame, score: str) -> pd.DataFrame:
    """Drop the models and folds that lack `score` although nothing failed."""
    if not {"error", "fold"} <= set(results):
        return results
    ran = results["error"].fillna("") == ""  # an empty cell is NaN when read back from a file
    missing = results[score].isna()
    by_model, by_fold = results["model"], [results["dataset"], results["level"], results["fold"]]
    model_lacks = missing.groupby(by_model).transform("all") & ran.groupby(by_model).transform("any")
    fold_lacks = (missing & ran).groupby(by_fold).transform("all")
    kept = results[~(model_lacks | fold_lacks)]
    if kept.empty:
        raise ValueError(f"No model has a value of {score!r}. Choose a score that these models can give.")
    return kept
