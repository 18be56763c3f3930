"""Checked training rows, and the seeded sample that stands in for a large table."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from .types import Array, Table

SAMPLE_ROWS = 20_000  # scalings and centres from this many serve any more as well
ROWS_OF_EVERY_CLASS = 10


def take_rows(X: Table, rows: Array | slice) -> Table:
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


@dataclass(frozen=True)
class TrainingSet:
    """Rows with labels 0, 1, ... that count only the `present` classes, those of positive weight."""

    X: Table
    labels: Array
    weights: Array
    classes: Array
    present: Array
    class_factors: Array | None = None  # what class_weight multiplied each label's weights by
    values: Array | None = None  # numeric targets, with which there is one class
    groups: Array | None = None  # a hash of each row's group
    positions: Array | None = None  # among all rows, where these are a part
    recorded: Array | None = None  # the y that each checked row had before, and NaN for the others

    @classmethod
    def unlabelled(cls, X: Table, weights: Array) -> Self:
        return cls(X, np.zeros(len(weights), dtype=np.intp), weights, np.zeros(1), np.ones(1, dtype=bool))

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def y(self) -> Array:
        return self.labels if self.values is None else self.values

    @property
    def n_classes(self) -> int:
        return int(self.present.sum())

    def take(self, rows: Array | slice) -> Self:
        parts = {name: column[rows] for name, column in self.per_row().items()}
        return replace(self, X=take_rows(self.X, rows), **parts)

    def per_row(self) -> dict[str, Any]:
        """Return the fields, X aside, that have a value for each row."""
        names = ("labels", "weights", "values", "groups", "positions", "recorded")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def with_rows(self, X: Table, codes: Array, weights: Array) -> Self:
        """Return other rows of the same classes. `codes` index `classes`, and class_weight is applied."""
        if self.class_factors is not None:
            weights = weights * self.for_all_classes(self.class_factors, 0)[codes]
        return replace(self, X=X, labels=np.maximum(np.cumsum(self.present) - 1, 0)[codes], weights=weights)

    def without_zero_weights(self) -> Self:
        return self if self.weights.all() else self.take(np.flatnonzero(self.weights))

    def sample_rows(self, size: int, seed: int) -> Array:
        """Return about `size` rows of positive weight, in order, with a few from every class."""
        rows = np.flatnonzero(self.weights)
        if len(rows) <= size:
            return rows
        rng = np.random.default_rng(seed)
        chosen = np.zeros(len(self), bool)
        chosen[rng.choice(rows, size, replace=False)] = True
        counts = np.bincount(self.labels[chosen], minlength=self.n_classes)
        for label in np.flatnonzero(counts < ROWS_OF_EVERY_CLASS):
            chosen[rng.permutation(rows[self.labels[rows] == label])[:ROWS_OF_EVERY_CLASS]] = True
        return np.flatnonzero(chosen)

    def sample(self, seed: int, at_least: int = 0) -> Self:
        """Return the rows that statistics and centres come from. Sparse rows are cheap, so all count."""
        size = max(SAMPLE_ROWS, at_least)
        return (
            self if len(self) <= size or sparse.issparse(self.X) else self.take(self.sample_rows(size, seed))
        )

    def for_all_classes(self, values: Array, absent: float) -> Array:
        """Expand values for the present classes, along the first axis, to all classes."""
        expanded = np.full((len(self.classes), *values.shape[1:]), absent, dtype=values.dtype)
        expanded[self.present] = values
        return expanded
