"""Our accuracies beside the published ones."""

from pathlib import Path
from typing import Any

import pandas as pd

from rockelm.evaluation import compare, summarize


def run(models: dict[str, Any], datasets: Any, **options: Any) -> pd.DataFrame:
    return compare(models, datasets, n_jobs=-1, **{"scoring": "accuracy"} | options)


def percent(results: pd.DataFrame) -> pd.DataFrame:
    return 100 * summarize(results).mean


def published(name: str, index: Any = ("dataset", "level")) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name(f"published_{name}.csv"), index_col=list(index))


def with_means(table: pd.DataFrame, name: str = "mean") -> pd.DataFrame:
    """Append the mean over data sets at each level."""
    return pd.concat([table, pd.concat({name: table.groupby("level").mean()}, names=["dataset"])])


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    cells = table.map("{:.1f}".format)
    return cells.rename(index="{:.0%}".format, level="level") if "level" in table.index.names else cells


def beside(theirs: pd.DataFrame, *ours: pd.DataFrame, means: bool = True) -> pd.DataFrame:
    """Return cells of "ours / ours (published)"."""
    tables = [table.reindex_like(ours[0]) for table in (*ours, theirs)]
    first, *others, last = (as_text(with_means(table) if means else table) for table in tables)
    return sum((" / " + other for other in others), first) + " (" + last + ")"


def ranks(named: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Return each run's mean ranks and Friedman p-value."""
    summaries = {name: summarize(results) for name, results in named.items()}
    rows = {
        name: {**s.ranks[s.mean.columns], "Friedman p": f"{s.p_value:.2g}"} for name, s in summaries.items()
    }
    return pd.DataFrame(rows).T.rename_axis("mean rank")
