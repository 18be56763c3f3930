"""The audit of training rows that stay on Dask's workers."""

from dataclasses import replace
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from .._audit.audit import LIKELY, Audit
from .._common.types import Data
from .._robust.estimator import SelfTuning
from .._table.copies import hash_groups
from ._pieces import matched, pieces_of, task


def lazy_issues(model: SelfTuning, X: Any, columns: dict[str, Any]) -> Any:
    pieces, empty = pieces_of(X, columns), _no_issues(model, X)
    model = model._without_rows()  # a copy: a later fit must not change the lazy result
    shared = [dask.delayed(each, traverse=False) for each in (model, empty)]
    parts, first = [], 0
    for piece in pieces:
        parts.append(task(_issues)(*shared, first, list(columns), *piece))
        first = first + task(len)(piece[1])  # a chain, so that no partition waits for a later one
    return dd.from_delayed(parts, meta=empty)


def _no_issues(model: SelfTuning, X: Any) -> pd.DataFrame:
    """Pandas infers the columns' types from their values, so they come from a made-up row."""
    classes = getattr(model, "classes_", None)
    target = np.zeros(1, float if classes is None else int)
    example = Audit(pd.Index([0]), target, target, np.zeros(1), np.full(1, LIKELY)).issues(classes)[:0]
    return example.set_axis(X._meta.index) if isinstance(X, dd.DataFrame) else example


def _issues(
    model: SelfTuning, empty: pd.DataFrame, first: int, names: list[str], X: Data, *columns: Data
) -> pd.DataFrame:
    named, positions = matched(X, names, columns), first + np.arange(X.shape[0])
    if not len(positions):
        return empty
    auditor, given = model._model_.auditor, model._given(named["y"])
    assert auditor is not None
    groups = hash_groups(named["groups"], len(given)) if "groups" in named else None
    data = replace(model._recorded_rows(model._validated(X), given), groups=groups, positions=positions)
    if "sample_weight" in named:
        data = replace(data, weights=np.asarray(named["sample_weight"], float))
    _, quality, suggested, verdicts = model._named(auditor(auditor.read(data)), given)
    index = X.index if isinstance(X, pd.DataFrame) else pd.Index(positions)
    issues = Audit(index, given, suggested, quality, verdicts).issues(getattr(model, "classes_", None))
    return issues.astype(empty.dtypes)
