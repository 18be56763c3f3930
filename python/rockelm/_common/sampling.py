"""Samples that follow the rows' positions, so that any partition of a table gives the same ones."""

import numpy as np

from .. import _core
from .runtime import runtime
from .training_set import TrainingSet
from .types import Array

# A rare class is drawn more densely, up to a quota of rows: its equal part of a quarter of the sample.
_QUOTA_SHARE, _LEAST_QUOTA, _MOST_QUOTA = 0.25, 20, 500


def is_drawn(positions: Array, chances: Array | float, seed: int) -> Array:
    """Mark each row with its chance. Under one seed, the rows of a lower chance are among a higher's."""
    return np.asarray(_core.hash_rows(positions[:, None] + 1, seed, runtime()) * 2.0**-64 <= chances)


def drawn_rows(data: TrainingSet, chances: Array, seed: int) -> Array:
    """Return rows of positive weight, each drawn with the chance of its class."""
    drawn = is_drawn(np.asarray(data.positions), chances[data.labels], seed)
    return np.flatnonzero(drawn & (data.weights > 0))


def class_chances(counts: Array, size: float) -> Array:
    """Return each class's chance, for about `size` rows in all and enough of each class."""
    quota = np.clip(_QUOTA_SHARE * size / len(counts), _LEAST_QUOTA, _MOST_QUOTA)
    return np.asarray(np.minimum(np.maximum(size / counts.sum(), quota / counts), 1))
