"""Type aliases."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Table: TypeAlias = Any  # a checked two-dimensional array or CSR matrix
Data: TypeAlias = Any  # whatever the caller passed
Seed: TypeAlias = int | np.random.RandomState | None
PerClass: TypeAlias = float | list[float] | tuple[float, ...] | Array
ClassWeight: TypeAlias = dict[Any, float] | str | None
