"""Categories: each cell becomes the position of its level."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..._common.types import Array
from .base import Column, Parts, are_distinct_texts, mapped, warn
from .digests import DIGEST_LENGTH, LEAST_ROWS, digest, is_digest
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
        self._require(self.n_levels or self.n_words, "it has no levels")
        self._require(0 <= self.unseen_share <= 1, "its unseen share must lie between 0 and 1")

    @property
    def n_levels(self) -> int:
        return len(self.levels)

    @property
    def named_levels(self) -> list[str]:
        return [level for level in self.levels.tolist() if not is_digest(level)]

    def knows(self, level: str) -> bool:
        return self.code(level) != UNSEEN

    def code(self, level: str) -> int:
        if (code := self._by_spelling.get(level)) is None:
            code = self._by_spelling.get(digest(level))
        if code is None:
            code = self._by_meaning.get(_meaning_digest(level, self.ignores_case), UNSEEN)
        return code

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        keys = (level[:DIGEST_LENGTH] if is_digest(level) else level for level in self.levels.tolist())
        return {key: code for code, key in enumerate(keys)}

    @cached_property
    def _by_meaning(self) -> dict[str, int]:
        """A value that training spelled in two ways is neither of them."""
        codes: dict[str, int] = {}
        for code, level in enumerate(self.levels.tolist()):
            key = level[DIGEST_LENGTH:] if is_digest(level) else _meaning_digest(level, self.ignores_case)
            codes[key] = UNSEEN if key in codes else code
        return codes


def _meaning_digest(level: str, ignores_case: bool = True) -> str:
    value = meaning(level)
    if not isinstance(value, str):
        return digest(f"number {spell(value + 0)}")
    return digest(f"text {' '.join(value.casefold().split()) if ignores_case else value}")


def fit_levels(name: Any, counts: dict[str, int]) -> tuple[Array, float]:
    """Return the levels to keep, and the Good-Turing estimate of the share of new cells with none of them.

    A rare level becomes the digest of its spelling, followed by that of its meaning.
    """
    levels, rows = np.array(list(counts), dtype=object), np.array(list(counts.values()))
    kept = np.zeros(len(levels), dtype=bool)
    kept[np.argsort(-rows, kind="stable")[:MOST_LEVELS]] = True
    if not kept.all():
        warn(name, f"has {len(levels):,} levels. All but the {MOST_LEVELS:,} commonest are read as unseen.")
    rare = kept & (rows < LEAST_ROWS)
    levels[rare] = [digest(level) + _meaning_digest(level) for level in levels[rare]]
    # A table of a few short categories has few different rows, in which a common level may appear once.
    return levels[kept], float(rows[(rows == 1) | ~kept].sum() / max(rows.sum(), MANY_LEVELS))


@dataclass(frozen=True, eq=False)
class CategoryColumn(CodedColumn):
    @classmethod
    def recognise(cls, profile: Profile) -> Column:
        return cls(*fit_levels(profile.name, profile.level_counts))

    def read(self, cells: pd.Series) -> Parts:
        return Parts(codes=mapped(cells, lambda value: self.code(spell(value)), np.int32))

    def read_plainly(self, values: list[Any]) -> Parts | None:
        is_plain = {*map(type, values)} <= {str, int, float, bool, type(None)}
        return Parts(codes=[self.code(spell(value)) for value in values]) if is_plain else None

    def is_of_another_type(self, value: Any) -> bool:
        """Say whether the value is no text and no level, where all levels are words."""
        if isinstance(value, str) or pd.isna(value) or self.knows(spell(value)):
            return False
        return {type(meaning(level)) for level in self.named_levels if level} == {str}

    def describe(self) -> tuple[str, str]:
        return "category", f"{self.n_levels:,} level{'s' * (self.n_levels > 1)}"
