"""Means, ranks and a test, from the results of a comparison."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats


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
        cells = self.mean.map("{:.3f}".format) + self.deviation.map(" ± {:.3f}".format, "ignore").fillna("")
        return cells.where(self.mean.notna(), "failed")

    def __repr__(self) -> str:
        ranks = ", ".join(f"{name} {rank:.2f}" for name, rank in self.ranks.items())
        test = "" if np.isnan(self.p_value) else f"\nFriedman test: p = {self.p_value:.3g}"
        return f"{self.table.to_string()}\nMean ranks: {ranks}{test}"


def summarize(results: pd.DataFrame, score: str = "accuracy") -> Summary:
    """Summarise one `score` of `compare`'s results. Higher ranks better, except for "fit_time"."""
    if score not in results:
        raise ValueError(f"The results have no column {score!r}; they have {list(results)}.")
    cells = results.groupby(["dataset", "level", "model"], sort=False)[score]
    mean, deviation = (
        cells.agg(statistic).where(cells.count() == cells.size()).unstack()[results["model"].unique()]
        for statistic in ("mean", "std")
    )
    costs = (mean if score == "fit_time" else -mean).fillna(np.inf)
    blocks = costs.groupby("dataset").agg(lambda values: values.to_numpy().mean()).rank(axis=1)
    testable = blocks.shape[0] > 1 and blocks.shape[1] > 2 and blocks.nunique(axis=1).max() > 1
    p_value = float(stats.friedmanchisquare(*blocks.to_numpy().T).pvalue) if testable else np.nan
    return Summary(mean, deviation, costs.rank(axis=1).mean().sort_values(), p_value)
