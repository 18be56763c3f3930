"""Training rows beside their out-of-fold estimates."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from .._common.blocks import Blocks, LocalBlocks
from .._common.types import Array


@dataclass(frozen=True)
class Estimated:
    y: Array  # in the user's units
    weights: Array
    estimates: Array
    spreads: Array  # factors on the usual size of a residual
    ids: Array  # equal for copies
    hashes: Array  # equal for all equal rows
    recorded: Array  # as in a Block

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_checked(self) -> Array:
        return ~np.isnan(self.recorded)

    def columns(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]

    def take(self, rows: Array) -> "Estimated":
        return Estimated(*(column[rows] for column in self.columns()))


@dataclass(frozen=True)
class EstimatedRows:
    sample: Estimated  # weighted to stand for all rows
    blocks: Blocks  # all rows, each block an Estimated
    n_rows: int
    masked: Estimated  # some of the sample again, estimated as if their levels were unseen
    in_sample: Callable[[], Array]  # the sample's estimates by the model that new rows get

    @classmethod
    def of(cls, rows: Estimated) -> "EstimatedRows":
        return cls(rows, LocalBlocks([rows]), len(rows), rows.take(np.arange(0)), lambda: rows.estimates)

    def checked(self) -> Estimated:
        """Return all the checked rows whose recorded target the model knows."""
        return self._joined(_checked_columns)

    def gathered(self, size: int) -> Estimated:
        """Return about `size` rows of positive weight, in an order that no partition changes."""
        return self._joined(partial(_drawn_columns, size / self.n_rows))

    def _joined(self, choose: Callable[[Estimated], list[Array]]) -> Estimated:
        rows = Estimated(*map(np.concatenate, zip(*self.blocks.map(choose), strict=True)))
        return rows.take(np.argsort(rows.ids, kind="stable"))


def _checked_columns(rows: Estimated) -> list[Array]:
    return rows.take(np.flatnonzero(np.isfinite(rows.recorded) & (rows.weights > 0))).columns()


def _drawn_columns(share: float, rows: Estimated) -> list[Array]:
    return rows.take(np.flatnonzero((rows.ids * 2.0**-64 <= share) & (rows.weights > 0))).columns()
