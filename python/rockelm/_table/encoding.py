"""From a table's cells to the columns that layers read."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from .._common.record import Record
from .._common.runtime import side_by_side, working_bytes
from .._common.types import Array, Table
from .cross_fitting import CrossFitted, TargetRows
from .encoding_choice import numeric_codes, useful_pairs
from .number_coding import NumberCoding, fit_number_coding
from .reader import Cells, Reader
from .target_encoding import TargetEncoding, fit_target_encoding
from .word_scores import WordScores, fit_word_scores

Extra: TypeAlias = Literal["pairs", "numeric codes"]

_FEW_LEVELS = 8  # up to here each level has a column. Beyond, its mean target serves as well.
_SEVERAL_LEVELS = 24  # so it has up to here, if the means are alike: it may still matter beside other columns
# Steps in one deviation of the target. Finer ones show the folds' differences, which fade with more rows.
_LEAST_RESOLUTION, _ROWS_PER_STEP = 12.0, 1000
_COPIES = 4  # of a block, alive at once while it is encoded
_SPARSE_CELLS = 100  # that a sparse row is taken to fill


@dataclass(frozen=True)
class Encoder(Record):
    reader: Reader
    numbers: NumberCoding
    one_hot: Array  # columns of codes
    statistics: list[TargetEncoding | WordScores]
    resolution: float = _LEAST_RESOLUTION  # at which trees see the statistics

    def __call__(self, X: Table) -> "Features":
        return self.features(self.reader(X))

    def features(self, cells: Cells) -> "Features":
        return Features(self, cells, [statistic(cells) for statistic in self.statistics])

    def block_rows(self) -> int:
        """Return how many rows can be encoded at once within `working_memory`."""
        cells = _SPARSE_CELLS if self.numbers.sparse else len(self.origins)
        return max(256, int(working_bytes() / (8 * _COPIES * cells)))

    @cached_property
    def level_counts(self) -> Array:
        return self.reader.level_counts[self.one_hot]

    def per_dense_column(self, values: Array) -> Array:
        """Spread values for the user's columns over the dense ones. One made of several takes the least."""
        reader = self.reader
        numbers, codes, words = (
            values[o] for o in (reader.number_origins, reader.code_origins, reader.word_origins)
        )
        parts = [numbers, numbers[self.numbers.flagged], np.repeat(codes[self.one_hot], self.level_counts)]
        for statistic in self.statistics:
            if isinstance(statistic, TargetEncoding):
                sources = np.r_[codes[statistic.codes], numbers[statistic.numbers]]
            else:
                sources = words
            parts.append(np.full(len(statistic.spread), sources.min()))
        return np.concatenate(parts)

    @cached_property
    def origins(self) -> Array:
        """Return the user's column behind each dense one."""
        return self.per_dense_column(np.arange(self.reader.n_plain or len(self.reader.columns)))


class Features:
    """Some rows, in the forms that layers read. Each form is made when it is first asked for."""

    def __init__(self, encoder: Encoder, cells: Cells, statistics: list[Array]) -> None:
        if sparse.issparse(cells.numbers) and not encoder.numbers.sparse:
            cells = replace(cells, numbers=cells.numbers.toarray())
        self.encoder, self.cells, self.statistics = encoder, cells, statistics
        self._dense: Table | None = None  # a cached_property would lock out other threads on Python 3.11

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Array | slice) -> "Features":
        part = Features(self.encoder, self.cells.take(rows), [values[rows] for values in self.statistics])
        if self._dense is not None:
            part._dense = self._dense[rows]
        return part

    @property
    def words(self) -> Table | None:
        return self.cells.words

    @property
    def dense(self) -> Table:
        """For nodes: filled numbers, missing indicators, one-hot levels, then scaled statistics."""
        if self._dense is None:
            self._dense = self._encode()
        return self._dense

    def _encode(self) -> Table:
        encoder = self.encoder
        parts = encoder.numbers(self.cells.numbers)
        if len(encoder.origins) == parts[0].shape[1]:
            return parts[0]
        columns = np.repeat(encoder.one_hot, encoder.level_counts)
        levels = np.arange(len(columns)) - np.repeat(
            np.cumsum(encoder.level_counts) - encoder.level_counts, encoder.level_counts
        )
        parts.append(self.cells.codes[:, columns] == levels)
        parts += [values / s.spread for s, values in zip(encoder.statistics, self.statistics, strict=True)]
        return np.hstack(parts)

    @property
    def raw(self) -> list[Array]:
        """For trees, in blocks of columns: numbers with their missing values, codes, then statistics.

        Rounding hides how a level's mean differs between folds, from which a tree could read the targets.
        """
        rounded = [np.round(values * self.encoder.resolution) for values in self.statistics]
        return [self.cells.numbers, self.cells.codes[:, self.encoder.one_hot], *rounded]


@dataclass(frozen=True)
class TrainingEncoder:
    """Encodes each training row with statistics that lack its fold."""

    final: Encoder
    held_out: list[Callable[[Cells, Array], Array]]

    def features(self, cells: Cells, folds: Array) -> Features:
        return Features(self.final, cells, side_by_side(lambda each: each(cells, folds), self.held_out))


def fit_encoder(
    reader: Reader, training: TargetRows, sample: TargetRows, plain: bool, omitted: Container[str] = ()
) -> TrainingEncoder:
    """Statistics come from all the `training`, and choices from its `sample`.

    A `plain` encoder only fills missing values, for a layer that was fitted on the user's own columns.
    """
    counts, numbers = reader.level_counts, fit_number_coding(sample, scaled=not plain)
    one_hot, statistics = [], []
    for column, count in enumerate(counts):
        means = fit_target_encoding(training, [column], []) if count > _FEW_LEVELS else None
        if count <= _SEVERAL_LEVELS and not (means and means.final.has_means):
            one_hot.append(column)
        elif means:
            statistics.append(means)
    extras = [] if plain or numbers.sparse else _extras(training, sample, counts, omitted)
    learnt = [each for each in (*statistics, *extras) if each]
    resolution = max(_LEAST_RESOLUTION, len(training.cells) / _ROWS_PER_STEP)
    finals = [each.final for each in learnt]
    encoder = Encoder(reader, numbers, np.array(one_hot, dtype=int), finals, resolution)
    if len(encoder.origins) == 0:
        raise ValueError(
            "X has nothing to learn from: its words say nothing of the target, or its levels occur in "
            "one row or group each. Add other columns, or more rows."
        )
    return TrainingEncoder(encoder, [each.held_out for each in learnt])


def _extras(
    training: TargetRows, sample: TargetRows, counts: Array, omitted: Container[str]
) -> Iterator[CrossFitted[Any] | None]:
    for pair in [] if "pairs" in omitted else useful_pairs(sample, counts):
        yield fit_target_encoding(training, list(pair), [])
    for column in [] if "numeric codes" in omitted else numeric_codes(sample):
        yield fit_target_encoding(training, [], [column])
    yield fit_word_scores(training)
