"""What the columns that are learnt from the targets share.

Such a column must never see its own row's target. So each training row reads a version that was
fitted without the row's inner fold, and only other rows read the version fitted on all.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from .._common.types import Array
from .reader import Cells

INNER_FOLDS = 7  # shares no factor with the number of outer folds, so each of those meets them all
NOT_TRAINING = INNER_FOLDS  # the inner fold of a row whose target was not used

Statistic = TypeVar("Statistic")


@dataclass(frozen=True)
class TargetRows:
    """One fold's training rows."""

    cells: Cells
    signal: Array  # the targets as centred columns, with a total variance of 1
    weights: Array  # with a mean of about 1
    folds: Array  # the inner ones


@dataclass(frozen=True)
class CrossFitted(Generic[Statistic]):
    final: Statistic
    out_of_fold: Callable[[Cells, Array], Array]  # of rows and their inner folds
    masked_share: float = 0.0  # of the training rows, which see their level as an unseen one
