"""Every training row of a local table, encoded at once if that fits `working_memory`, or else in blocks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._common.runtime import runtime, working_bytes
from .._common.training_set import TrainingSet
from .._common.types import Array, Table
from .._table.encoding import Encoder
from .._tuning.judges import hash_rows, left_out_weights
from .._tuning.search import Candidate
from .._twin.sources import BlockSource, RowSource, TableSource, local_blocks

_COPIES = 4  # of a block, alive at once while it is encoded


def row_blocks(n_rows: int, encoder: Encoder) -> list[slice]:
    size = n_rows if encoder.sparse else max(256, int(working_bytes() / (8 * _COPIES * len(encoder.origins))))
    return [slice(first, first + size) for first in range(0, n_rows, size)]


class AllRows:
    def __init__(self, data: TrainingSet, encoder: Encoder) -> None:
        self.blocks = row_blocks(len(data), encoder)
        self.encoder = encoder if len(self.blocks) > 1 else None
        self.data = data if self.encoder else replace(data, X=encoder(data.X))

    @property
    def source(self) -> RowSource:
        return (
            BlockSource(local_blocks(self.data, self.blocks), self.encoder)
            if self.encoder
            else TableSource(self.data, keep=False)
        )

    def _encoded(self) -> Iterator[Table]:
        for block in self.blocks:
            yield self.encoder(self.data.take(block).X) if self.encoder else self.data.X

    def left_out_scores(self, layers: list[Candidate]) -> Array:
        removed = left_out_weights(np.concatenate([hash_rows(X) for X in self._encoded()]), self.data)
        scores = np.zeros_like(removed)
        for block, X in zip(self.blocks, self._encoded(), strict=True):
            for layer in layers:
                scores[block] += (
                    layer.weight
                    * layer.fit.leave_out(layer.nodes.compile(), X, removed[block].T, runtime()).T
                )
        return scores
