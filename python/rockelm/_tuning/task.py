"""All that the search knows of the targets."""

from collections.abc import Callable
from typing import Any, Protocol

from .._common.types import Array
from .block import Aim, Block, LeastSquares
from .constants import TreePlan


class Task(Protocol):
    @property
    def n_classes(self) -> int:
        """Return 0 for numbers."""

    @property
    def refines_small_tables(self) -> bool:
        """Say whether few rows repay `next_aim`, and more nodes than a large table gets."""

    @property
    def trees(self) -> TreePlan:
        """Return how the grown layer grows."""

    def standardised(self, y: Array) -> Array:
        """Return the targets in the units that every other method takes and that layers estimate."""

    def strata(self, y: Array) -> Array:
        """Return labels 0, 1, ... that samples, folds and centres should all cover."""

    def signal(self, y: Array, weights: Array) -> Array:
        """Return the targets as centred columns with a total variance of 1, for the encoder."""

    def first_aim(self) -> Callable[[Array], LeastSquares]:
        """Return the least squares to start with, which needs no estimates."""

    def next_aim(self, sample: Block, held_out: Array) -> Aim:
        """Return the aim that follows from a layer's held-out estimates."""

    def blend_aim(self, sample: Block, held_out: Array) -> Aim:
        """Return the least squares by which estimates are compared and blended."""

    def link(self, sample: Block, held_out: Array) -> Any:
        """Return the map from blended estimates to predictions."""
