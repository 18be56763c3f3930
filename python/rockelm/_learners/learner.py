"""What every learner offers a fit."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

from .. import _core
from .._common.types import Array
from .._folds.block import Block
from .._folds.folds import Folds
from .._layers.layer import Layer

Description = dict[str, str | float]
Trust = Callable[[Block], Array]  # factors on the rows' weights


@dataclass(frozen=True)
class Candidate:
    """A learner, fitted in each fold."""

    folds: Folds
    layers: list[Layer]  # one for each fold
    estimates: Array  # out of fold, of the sample's rows
    description: Description
    # An out-of-fold estimate comes from one fold's layer, whereas a new row gets the mean of all. That
    # removes this share of the error that the learner has in common with no other.
    bagged_variance: float
    most_rows: float  # that it trains on, of a larger table
    is_baseline = False  # whether others must improve on it to be enlarged

    @property
    def can_grow(self) -> bool:
        """Say whether it was kept small until it proves useful."""
        return False

    def enlarged(self, core: _core.Runtime) -> "Candidate":
        return self

    def refined(self, core: _core.Runtime) -> Self:
        """Do the costly work that only a learner that stays in the blend repays."""
        return self

    def for_new_rows(self, trust: Trust | None, core: _core.Runtime) -> list[Layer]:
        """Return the layers for the model. No score or verdict reads them, so they may use every target."""
        return self.layers


class Learner(Protocol):
    """Frozen settings. A fold's layer depends on them and on the fold alone."""

    @property
    def leaves_one_out(self) -> bool:
        """Say whether it takes the target-free fold, and holds out each group in closed form."""

    def fit(self, folds: Folds, core: _core.Runtime) -> Candidate: ...


def seed_for(seed: int, *recipe: object) -> int:
    """Return a seed that follows from the recipe, so that adding a learner reseeds no other."""
    return zlib.crc32(repr(recipe).encode(), seed) >> 1
