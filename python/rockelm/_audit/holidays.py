"""Days of the year on which the targets surprise in the same way every year. Such rows are no errors."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import binom

from .._common.types import Array
from .._table.inputs import Inputs
from .._table.time_axis import TimeAxis

_BY_CHANCE = 0.01
# With many rows a day, a slight excess is significant. So a day must also have far more surprises than usual.
_LEAST_SHARE, _TIMES_USUAL = 0.1, 4.0


@dataclass(frozen=True)
class Holidays:
    """A row's direction is its label, or whether its value is above its estimate."""

    day_of_year: int  # its place among the numbers
    keys: Array  # of a day and a direction

    def __call__(self, inputs: Inputs, directions: Array) -> Array:
        return np.isin(_keys(inputs.cells.numbers[:, self.day_of_year], directions), self.keys)

    @classmethod
    def union(cls, several: list[Self | None]) -> Self | None:
        found = list(filter(None, several))
        return cls(found[0].day_of_year, np.concatenate([each.keys for each in found])) if found else None

    @classmethod
    def find(cls, axis: TimeAxis | None, inputs: Inputs, directions: Array, surprises: Array) -> Self | None:
        """A holiday has too many surprises for chance, even without the year that has the most."""
        if axis is None or (place := axis.day_of_year(inputs.preprocessor.reader)) is None:
            return None
        days, keys = inputs.cells.numbers[:, place], _keys(inputs.cells.numbers[:, place], directions)
        date = pd.factorize(np.floor(axis(inputs.cells)), use_na_sentinel=False)[0]
        found = np.flatnonzero(surprises & ~np.isnan(days))
        _, first, counts = np.unique(date[found] + (keys[found] << 32), return_index=True, return_counts=True)
        rows, counts = found[first][np.argsort(-counts, kind="stable")], np.sort(counts)[::-1]
        _, worst, key = np.unique(keys[rows], return_index=True, return_inverse=True)

        examples = rows[worst]
        in_others = np.bincount(key, counts) - counts[worst]
        rows_of_day = np.bincount(_keys(days, 0))[_keys(days[examples], 0)]
        others = rows_of_day - np.bincount(date)[date[examples]]
        usual = np.bincount(directions, surprises)[directions[examples]] / len(days)
        recurs = binom.sf(in_others - 1, others, usual) < _BY_CHANCE
        recurs &= in_others >= others * np.maximum(_LEAST_SHARE, _TIMES_USUAL * usual)
        return cls(place, keys[examples[recurs]]) if recurs.any() else None


def _keys(days_of_year: Array, directions: Array | int) -> Array:
    return np.asarray(np.nan_to_num(days_of_year).astype(np.int64) + 367 * directions)
