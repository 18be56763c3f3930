"""The whole fitted model: encoder, layers and link."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._common.training_set import take_rows
from .._common.types import Array, Table
from .._layers.layer import Layer, blend
from .._table.encoding import Encoder, Features
from .._table.reader import Cells
from .._tuning.calibration import Calibration
from .._tuning.numbers import Rescaling


@dataclass(frozen=True)
class Predictor:
    """Gives log probabilities, a column for each class that had weight, or one value for each row."""

    encoder: Encoder
    layers: list[Layer]
    link: Calibration | Rescaling

    def __call__(self, X: Table) -> Array:
        return self.map_blocks(X, self.on_features)

    def estimates(self, features: Features) -> Array:
        return blend(self.layers, features)

    def on_features(self, features: Features) -> Array:
        return self.link(self.estimates(features))

    def responses(self, cells: Cells) -> Array:
        """Return what users see: probabilities, or the value as one column."""
        scores = self.on_features(self.encoder.features(cells))
        return np.asarray(np.exp(scores)) if isinstance(self.link, Calibration) else scores[:, None]

    def map_blocks(self, X: Table, function: Callable[[Features], Array]) -> Array:
        """Apply a function to as many encoded rows at a time as fit `working_memory`."""
        reader, size, results = self.encoder.reader, self.encoder.block_rows(), []
        for first in range(0, X.shape[0], size):
            rows = X if X.shape[0] <= size else take_rows(X, slice(first, first + size))
            cells = reader(rows)
            reader.warn_unseen(rows, cells)
            results.append(function(self.encoder.features(cells)))
        return np.concatenate(results)
