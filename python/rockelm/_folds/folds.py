"""All the folds of a fit, and passes over all rows as they see them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .._common.blocks import Blocks, LocalBlocks, Sums
from .._common.runtime import side_by_side
from .._common.sampling import is_drawn
from .._common.types import Array
from .._layers.layer import Layer
from .block import Block
from .fold import Fold, FoldRows, FoldView
from .rows import Rows

OnFolds: TypeAlias = Callable[[list[FoldRows]], Any]  # of one block, as each fold sees it


@dataclass(frozen=True)
class Folds:
    rows: Rows
    folds: list[Fold]

    def keep(self, function: OnFolds, share: float = 1.0) -> Blocks:
        """Return the function of each block. A table beyond the sample gives only a `share` of its rows."""
        blocks, on_block = self._pass(function, share)
        return blocks.keep(on_block)

    def total(self, function: OnFolds, share: float = 1.0) -> Sums:
        blocks, on_block = self._pass(function, share)
        return blocks.total(on_block)

    def _pass(self, function: OnFolds, share: float) -> tuple[Blocks, Callable[[Any], Any]]:
        if not self.rows.is_sampled:
            return LocalBlocks([[fold.sample for fold in self.folds]]), function
        views = [fold.view for fold in self.folds]
        return self.rows.blocks, partial(_viewed, function, views, share, self.rows.read.seed)

    def out_of_fold(self, layers: list[Layer]) -> Array:
        """Return each sample row's estimate by the layer of the fold that it validates."""
        rows = [np.flatnonzero(fold.sample.validates) for fold in self.folds]

        def of_fold(k: int) -> Array:
            return self.folds[k].converted(layers[k](self.folds[k].sample.features.take(rows[k])))

        parts = side_by_side(of_fold, range(len(rows)))
        return np.asarray(np.vstack(parts)[np.argsort(np.concatenate(rows))])


def _viewed(function: OnFolds, views: list[FoldView], share: float, seed: int, block: Block) -> Any:
    if share < 1:
        block = block.take(np.flatnonzero(is_drawn(block.positions, share, seed)))
    return function([view(block) for view in views])
