"""Folds made of blocks of time, in which no row is predicted from the rows just before and after it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._common.types import Array
from .._table.time_axis import TimeAxis
from .block import Block
from .rows import Rows
from .splits import Splits

_BLOCKS = 16  # 48 were too short to stand for later rows


@dataclass(frozen=True)
class TimeBlocks(Splits):
    """A row without a time is dealt as in random folds."""

    axis: TimeAxis
    group_times: Array | None  # the mean of each dealt group, if the user gave groups: they stay whole
    starts: Array  # of each block but the first

    def validated(self, block: Block) -> Array:
        """Each round of blocks starts one fold further on, or one fold might get every summer."""
        periods = self._periods(block)
        by_time = (periods + periods // self.n_folds) % self.n_folds
        return np.where(periods >= 0, by_time, super().validated(block))

    def inner_groups(self, block: Block) -> Array:
        periods, groups = self._periods(block), super().inner_groups(block)
        return np.where(periods >= 0, periods.astype(np.uint64), groups) if self._has_inner_groups else groups

    @property
    def _has_inner_groups(self) -> bool:
        return len(self.starts) > 1

    def _group_ranks(self, block: Block) -> Array:
        periods = self._periods(block)
        return np.where(periods >= 0, periods, super()._group_ranks(block))

    def _periods(self, block: Block) -> Array:
        """Return each row's block of time, or -1."""
        if self.group_times is None:
            times = self.axis(block.inputs.cells)
        else:
            times = np.r_[self.group_times, np.nan][self.dealt(block.groups)]
        return np.where(np.isnan(times), -1, np.searchsorted(self.starts, times, "right"))


def splits_for(rows: Rows, most_folds: int) -> Splits:
    """Return blocks of time if the user named a time that tells the rows or the groups apart."""
    sample, axis = rows.sample, rows.time_axis
    random = Splits.deal(sample, most_folds)
    if not (axis and axis.is_named):
        return random
    times, group_times = axis(sample.inputs.cells), None
    if rows.read.grouping.has_groups:
        group = random.dealt(sample.groups)
        group_times = pd.Series(times).groupby(group).mean().to_numpy()
        times = group_times[group]
    known, n_blocks = np.sort(times[~np.isnan(times)]), max(_BLOCKS, 2 * most_folds)
    starts = np.unique(known[np.arange(n_blocks) * len(known) // n_blocks])[1:]
    if not len(starts):
        return random
    return TimeBlocks(min(most_folds, 1 + len(starts)), random.dealt, axis, group_times, starts)
