"""Categories: each cell becomes the position of its level."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..._common.types import Array
from .base import Column, Parts, are_distinct_texts, mapped
from .profile import MANY_LEVELS, Profile
from .spelling import meaning, spell

UNSEEN = -1
MOST_LEVELS = 100_000  # bounds a model's size. Rarer levels are read as unseen.


@dataclass(frozen=True, eq=False)
class CodedColumn(Column):
    """A column that gives a code."""

    levels: Array
    unseen_share: float = 0.0  # of new cells, as expected from training
    ignores_case: bool = field(default=True, kw_only=True)  # False in models of formats 1 and 2

    def __post_init__(self) -> None:
        self._require(are_distinct_texts(self.levels), "its levels must be different texts")
        self._require(0 <= self.unseen_share <= 1, "its unseen share must lie between 0 and 1")

    @property
    def n_levels(self) -> int:
        return len(self.levels)

    def _code(self, level: str) -> int:
        code = self._by_spelling.get(level)
        return self._by_meaning.get(self._meaning(level), UNSEEN) if code is None else code

    def _meaning(self, level: str) -> str | float:
        value = meaning(level)
        return " ".join(value.casefold().split()) if self.ignores_case and isinstance(value, str) else value

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels.tolist())}

    @cached_property
    def _by_meaning(self) -> dict[str | float, int]:
        """A value that training spelled in two ways is neither of them."""
        codes: dict[str | float, int] = {}
        for code, value in enumerate(map(self._meaning, self.levels)):
            codes[value] = UNSEEN if value in codes else code
        return codes


def fit_levels(counts: dict[str, int]) -> tuple[Array, float]:
    """Return the levels to keep, and the Good-Turing estimate of the share of new cells with none of them."""
    levels, rows = np.array(list(counts), dtype=object), np.array(list(counts.values()))
    kept = np.zeros(len(levels), dtype=bool)
    kept[np.argsort(-rows, kind="stable")[:MOST_LEVELS]] = True
    # A table of a few short categories has few different rows, in which a common level may appear once.
    return levels[kept], float(rows[(rows == 1) | ~kept].sum() / max(rows.sum(), MANY_LEVELS))


@dataclass(frozen=True, eq=False)
class CategoryColumn(CodedColumn):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(self.n_levels, "it has no levels")

    @classmethod
    def recognise(cls, profile: Profile) -> Column:
        return cls(*fit_levels(profile.level_counts))

    def read(self, cells: pd.Series) -> Parts:
        return Parts(codes=mapped(cells, lambda value: self._code(spell(value)), np.int32))

    def describe(self) -> tuple[str, str]:
        return "category", f"{self.n_levels:,} level{'s' * (self.n_levels > 1)}"
