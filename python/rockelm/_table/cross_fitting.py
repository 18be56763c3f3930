"""What the columns that are learnt from the targets share.

Such a column must never see its own row's target. So each training row reads a version that was
fitted without the row's fold, and only new rows read the version fitted on all.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from .._common.types import Array
from .reader import Cells

FOLDS = 8

Statistic = TypeVar("Statistic")


@dataclass(frozen=True)
class TargetRows:
    """Training rows for the statistics."""

    cells: Cells
    signal: Array  # the targets as centred columns, with a total variance of 1
    weights: Array  # with a mean of 1
    folds: Array


@dataclass(frozen=True)
class CrossFitted(Generic[Statistic]):
    final: Statistic
    held_out: Callable[[Cells, Array], Array]  # of training rows and their folds
