"""From a user's rows to a sample for the fit's choices, and to blocks of all rows."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from .._common import training_set
from .._common.blocks import Blocks, LocalBlocks, LocalSource, RowSource, block_slices
from .._common.lookup import Lookup
from .._common.runtime import working_bytes
from .._common.sampling import class_chances, drawn_rows
from .._common.stages import stage
from .._common.training_set import TrainingSet
from .._common.types import Array, Table
from .._layers.trees import number_cuts
from .._table.constraints import number_signs
from .._table.copies import common_rows, hash_cells, mix
from .._table.drift import ColumnProfiles
from .._table.inputs import Inputs, Preprocessor
from .._table.number_coding import fit_number_coding
from .._table.reader import Reader, fit_reader
from .._table.time_axis import TimeAxis
from .block import Block, BlockReader
from .groups import Grouping, refuse_groups_that_are_classes

SAMPLE_ROWS = training_set.SAMPLE_ROWS  # choices made on these hold for any more
_ROWS_PER_LEVEL = 2000  # a level's mean is then known to a fiftieth of the target's deviation
_LEAST_BINS, _MOST_BINS, _ROWS_PER_BIN = 64, 254, 30  # finer bins than the rows can support only add noise
_BYTES_PER_CELL = 32  # while it is read
_MOST_LEVEL_ROWS = 1_000_000  # that levels and words are learnt from, in a few seconds a column


@dataclass(frozen=True)
class Reading:
    """What the user said of the columns."""

    names: list[str]
    categorical_features: Any = None
    as_given: bool = False  # every column is a number and keeps its scale, as a frozen layer needs
    time: int | None = None  # the position of the column that was named
    guesses_time: bool = False
    signs: tuple[int, ...] = ()  # of the monotonic constraint on each, if there is any


@dataclass(frozen=True)
class Rows:
    """In both samples, copies are merged and the weights undo a denser draw of rare classes."""

    read: BlockReader
    sample: Block  # in random order
    level_sample: Block  # the same, or more rows where rare levels and words need them
    blocks: Blocks  # every row of the table
    n_rows: int  # of positive weight; where the sample has them all, with copies merged
    is_sampled: bool  # whether the sample lacks any of those
    time_axis: TimeAxis | None = None
    signs: tuple[int, ...] = ()  # of the monotonic constraint on each number
    profiles: ColumnProfiles | None = None

    @property
    def preprocessor(self) -> Preprocessor:
        return self.read.preprocessor

    @property
    def n_classes(self) -> int:
        """That is 1 for a numeric target."""
        return int(self.sample.strata.max()) + 1

    def only_the_sample(self) -> "Rows":
        return replace(self, level_sample=self.sample, n_rows=len(self.sample), is_sampled=False)

    def only(self, part: Block, time_axis: TimeAxis) -> "Rows":
        """Return a part of the sample as a table of its own, whose numbers are scaled by it alone."""
        cells, preprocessor = part.inputs.cells, self.preprocessor
        if preprocessor.numbers.scaling.soft:
            preprocessor = replace(
                preprocessor, numbers=fit_number_coding(cells.numbers, part.weights, True, not self.signs)
            )
        part, read = (
            replace(part, inputs=Inputs(preprocessor, cells)),
            replace(self.read, preprocessor=preprocessor),
        )
        return Rows(read, part, part, LocalBlocks([part]), len(part), False, time_axis, self.signs)

    @property
    def n_bins(self) -> int:
        return int(np.clip(self.n_rows // _ROWS_PER_BIN, _LEAST_BINS, _MOST_BINS))

    @cached_property
    def number_cuts(self) -> Array:
        """Where all trees cut the numbers."""
        return number_cuts(self.sample.inputs.cells.numbers, self.n_bins)


@stage("reading")
def read_rows(source: RowSource, reading: Reading, seed: int) -> Rows:
    data, size = _first_draw(source, reading.categorical_features, seed)
    reader = _reader(data.X, reading)
    signs = number_signs(reading.signs, reader, reading.names)
    wanted = max(SAMPLE_ROWS, _ROWS_PER_LEVEL * reader.level_counts.max(initial=0))
    if not len(reader.word_origins) and wanted <= size:
        size = wanted
        data = LocalSource(data).draw(class_chances(source.counts, size), seed)
    elif len(data) < source.counts.sum():
        warnings.warn(
            f"Levels and words are learnt from {len(data):,} of the {source.counts.sum():,} rows, which is "
            "the limit. Those that only the other rows have are read as unseen.",
            stacklevel=2,
        )

    cells = reader(data.X)
    hashes = hash_cells(cells, seed)
    grouping = _grouping(source, data, reader, hashes, Lookup(common_rows(cells, hashes, data.y)), seed)
    groups = grouping(data, hashes)
    ids = mix(groups, hashes)
    unit = float(data.weights.sum() / len(pd.unique(ids)))

    chances = {each: class_chances(source.counts, each) for each in (SAMPLE_ROWS, size)}
    merged = {each: _merged_draw(data, ids, chances[each], seed) for each in chances}
    rows, weights = merged[SAMPLE_ROWS]
    coding = fit_number_coding(cells.numbers[rows], weights / unit, not reading.as_given, not signs)
    preprocessor = Preprocessor(reader, coding)
    drawn = Block.of(data, Inputs(preprocessor, cells), hashes, groups, unit)
    samples = {each: replace(drawn.take(rows), weights=w / unit) for each, (rows, w) in merged.items()}

    read = BlockReader(preprocessor, grouping, unit, seed, bool(np.any(data.weights != 1)))
    blocks: Blocks
    if len(data) == source.n_rows:
        blocks = LocalBlocks([drawn.take(part) for part in block_slices(len(drawn))])
    else:
        blocks = source.blocks(read, preprocessor.block_rows())
    is_sampled = bool(chances[SAMPLE_ROWS].min() < 1)
    n_rows = int(source.counts.sum()) if is_sampled else len(rows)
    sample = samples[SAMPLE_ROWS]
    fair = drawn_rows(data, np.full(len(source.counts), chances[SAMPLE_ROWS].min()), seed)
    profiles = None if coding.sparse else ColumnProfiles.fit(cells.take(fair), reader)
    return Rows(
        read, sample, samples[size], blocks, n_rows, is_sampled, _time_axis(sample, reading), signs, profiles
    )


def _time_axis(sample: Block, reading: Reading) -> TimeAxis | None:
    reader, cells = sample.inputs.preprocessor.reader, sample.inputs.cells
    if reading.time is not None:
        return TimeAxis.named(reader, reading.time, reading.names[reading.time], cells)
    return TimeAxis.guess(reader, reading.names, cells, sample.positions) if reading.guesses_time else None


def _first_draw(source: RowSource, categorical_features: Any, seed: int) -> tuple[TrainingSet, int]:
    """Return the rows that the reader learns from, and the size that was asked for."""
    data = source.draw(class_chances(source.counts, SAMPLE_ROWS), seed)
    if len(data) == source.counts.sum() or not (categorical_features is not None or _may_have_levels(data.X)):
        return data, SAMPLE_ROWS
    size = int(np.clip(working_bytes() / (_BYTES_PER_CELL * data.X.shape[1]), SAMPLE_ROWS, _MOST_LEVEL_ROWS))
    return source.draw(class_chances(source.counts, size), seed), size


def _may_have_levels(X: Table) -> bool:
    return isinstance(X, pd.DataFrame) and any(dtype.kind not in "biuf" for dtype in X.dtypes)


def _reader(X: Table, reading: Reading) -> Reader:
    if not reading.as_given:
        return fit_reader(X, reading.categorical_features, reading.time)
    if reading.categorical_features is not None and len(
        fit_reader(X, reading.categorical_features).code_origins
    ):
        raise ValueError("A frozen hidden layer needs every column of X to be numeric.")
    return Reader([], X.shape[1])


def _grouping(
    source: RowSource, data: TrainingSet, reader: Reader, hashes: Array, common: Lookup, seed: int
) -> Grouping:
    if data.groups is None:
        return Grouping(common)
    refuse_groups_that_are_classes(data.groups, data.labels)
    if len(data) == source.counts.sum():
        return Grouping.joining(common, hashes, data.groups)
    parts = source.blocks(partial(_hashes_and_groups, reader, seed), SAMPLE_ROWS).map(np.asarray)
    return Grouping.joining(common, *np.hstack(parts))


def _hashes_and_groups(reader: Reader, seed: int, data: TrainingSet) -> Array:
    return np.array([hash_cells(reader(data.X), seed), data.groups])[:, data.weights > 0]


def _merged_draw(data: TrainingSet, ids: Array, chances: Array, seed: int) -> tuple[Array, Array]:
    """Return one of each set of drawn copies with one target, and the weight of the set.

    Merged, and in the order of their ids, the rows are the same for a weight of k as for k copies.
    """
    rows = drawn_rows(data, chances, seed)
    is_unchecked = np.ones(len(rows)) if data.recorded is None else np.isnan(data.recorded[rows])
    rows = rows[np.lexsort((is_unchecked, data.y[rows], ids[rows]))]
    is_first = np.r_[True, (np.diff(ids[rows]) != 0) | (np.diff(data.y[rows]) != 0)]
    weights = data.weights[rows] * (chances.min() / chances)[data.labels[rows]]
    return rows[is_first], np.bincount(np.cumsum(is_first) - 1, weights)
