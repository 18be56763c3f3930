"""Finding many keys in a fixed list."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import _core
from .picklable import Picklable
from .types import Array


@dataclass(frozen=True)
class Lookup(Picklable):
    keys: Array  # of 64-bit integers

    @cached_property
    def _index(self) -> _core.KeyIndex:
        return _core.KeyIndex(self.keys.view(np.uint64))

    def __call__(self, keys: Array) -> Array:
        """Return the place of each key's first occurrence in the list, or -1."""
        return self._index.find(keys.view(np.uint64))
