"""Columns whose values teach nothing."""

from dataclasses import dataclass

import pandas as pd

from .base import Column, Parts, mapped, warn
from .profile import Profile
from .spelling import spell


@dataclass(frozen=True, eq=False)
class IgnoredColumn(Column):
    reason: str = ""
    flags_missing: bool = False  # gives one number: 1 for an empty cell, and otherwise 0
    number_name = "missing({})"

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if not (profile.is_nearly_unique and profile.names_rows()):
            return None
        finding = f"has {len(profile.values):,} different values, like an identifier, and is ignored."
        warn(profile.name, f"{finding} If it is a category, list it in categorical_features.")
        return cls("identifier", profile.has_missing)

    @property
    def n_numbers(self) -> int:
        return int(self.flags_missing)

    def read(self, cells: pd.Series) -> Parts:
        return Parts([mapped(cells, lambda value: not spell(value))] if self.flags_missing else [])

    def describe(self) -> tuple[str, str]:
        return "ignored", self.reason + "; only whether it is empty counts" * self.flags_missing
