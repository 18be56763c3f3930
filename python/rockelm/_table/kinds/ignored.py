"""Columns whose values teach nothing."""

from dataclasses import dataclass

import pandas as pd

from .base import Column, Parts, is_blank, mapped, warn
from .profile import Profile


@dataclass(frozen=True, eq=False)
class IgnoredColumn(Column):
    reason: str = ""
    flags_missing: bool = False  # gives one number: 1 for an empty cell, and otherwise 0

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if not (profile.is_nearly_unique and profile.names_rows()):
            return None
        warn(
            profile.name,
            f"has {len(profile.values):,} different values, like an identifier, and is ignored. "
            "If it is a category, list it in categorical_features.",
        )
        return cls("identifier", profile.has_missing)

    @property
    def n_numbers(self) -> int:
        return int(self.flags_missing)

    def read(self, cells: pd.Series) -> Parts:
        return Parts([mapped(cells, is_blank)] if self.flags_missing else [])

    def describe(self) -> tuple[str, str]:
        return "ignored", self.reason + "; only whether it is empty counts" * self.flags_missing
