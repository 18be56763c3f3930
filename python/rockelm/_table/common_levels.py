"""The commonest levels of columns that have many, which trees split into sets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .._common.lookup import Lookup
from .._common.picklable import Picklable
from .._common.types import Array
from .kinds.category import UNSEEN

_MOST_LEVELS = 250  # with the others and the unseen ones, they fit a byte
_LEAST_ROWS = 15  # a rarer level's place in a set is mostly noise, and its target encoding says more


@dataclass(frozen=True)
class CommonLevels(Picklable):
    columns: Array  # of codes
    counts: Array  # of each one's common levels
    levels: Array  # their codes, column after column

    @classmethod
    def fit(cls, codes: Array, columns: list[int]) -> Self:
        found = {j: levels for j in columns if len(levels := _commonest(codes[:, j]))}
        counts = np.array([len(levels) for levels in found.values()], int)
        return cls(np.array(list(found), int), counts, np.concatenate([np.empty(0, int), *found.values()]))

    @classmethod
    def none(cls) -> Self:
        return cls(*np.empty((3, 0), int))

    @property
    def by_column(self) -> list[tuple[int, Array]]:
        return list(zip(self.columns.tolist(), np.split(self.levels, np.cumsum(self.counts)), strict=False))

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup((np.repeat(self.columns, self.counts) << 32) + self.levels)

    def __call__(self, codes: Array) -> Array:
        """Number each column's common levels from 1. Its other levels are 0, and an unseen one stays so."""
        codes = codes[:, self.columns]
        if not len(self.columns):
            return codes
        places = self._lookup(((self.columns << 32) + codes).ravel()).reshape(codes.shape)
        numbered = 1 + places - (np.cumsum(self.counts) - self.counts)
        return np.where(places >= 0, numbered, np.minimum(codes, 0))


def _commonest(column: Array) -> Array:
    rows = np.bincount(column[column != UNSEEN])
    levels = np.argsort(-rows, kind="stable")[:_MOST_LEVELS]
    return np.sort(levels[rows[levels] >= _LEAST_ROWS])
