"""From a user's rows to an encoder, a sample for the search and, for a larger table, blocks of all rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.rows import Blocks, LocalBlocks, Rows
from .._common.runtime import working_bytes
from .._common.training_set import ROWS_OF_EVERY_CLASS, TrainingSet
from .._common.types import Array, Table
from .._table.copies import common_rows, hash_cells, mix, row_keys
from .._table.cross_fitting import FOLDS, TargetRows
from .._table.encoding import Encoder, TrainingEncoder, fit_encoder
from .._table.reader import Reader, fit_reader
from . import constants
from .block import Block, GroupNumbers, folds_of
from .candidates import Settings
from .task import Task


@dataclass(frozen=True)
class BlockEncoder:
    """Encodes any training rows. It can travel to the process that holds them."""

    encoder: TrainingEncoder
    task: Task
    common: Array
    turns: GroupNumbers
    unit: float  # the weight that counts as one row
    seed: int

    def __call__(self, data: TrainingSet) -> Block:
        cells = self.encoder.final.reader(data.X)
        keys = self.turns(row_keys(data, hash_cells(cells, self.seed), self.common))
        features = self.encoder.features(cells, folds_of(keys, FOLDS))
        return Block(features, self.task.standardised(data.y), data.weights / self.unit, keys)


@dataclass(frozen=True)
class Prepared:
    encoder: Encoder
    sample: Block  # with each row's copies merged into it
    patterns: Array  # a hash of the cells of each of its rows
    unit: float
    n_rows: int
    blocks: Blocks  # all rows
    sample_rows: Array | None  # where the sample has all rows of positive weight, the place of each

    @property
    def is_whole(self) -> bool:
        return self.sample_rows is not None


def draw_rows(rows: Rows, settings: Settings, seed: int) -> TrainingSet:
    """Return the rows that the encoder learns from. Rare levels and words need more than the search does."""
    data = rows.sample(constants.SAMPLE_ROWS, seed)
    if len(data) < len(rows) and (settings.categorical_features is not None or _may_have_levels(data.X)):
        affordable = working_bytes() / (4 * _bytes_per_row(data.X))
        return rows.sample(int(np.clip(affordable, constants.SAMPLE_ROWS, constants.MOST_LEVEL_ROWS)), seed)
    return data


def _may_have_levels(X: Table) -> bool:
    return sparse.issparse(X) or (isinstance(X, pd.DataFrame) and any(t.kind not in "biuf" for t in X.dtypes))


def _bytes_per_row(X: Table) -> float:
    return float(16 * (1 + X.nnz / X.shape[0]) if sparse.issparse(X) else 8 * X.shape[1])


def prepare(rows: Rows, data: TrainingSet, task: Task, settings: Settings, seed: int) -> Prepared:
    reader = _reader(data.X, settings)
    if not (len(reader.word_origins) or sparse.issparse(data.X)):
        data = data.sample(seed, at_least=constants.ROWS_PER_LEVEL * reader.level_counts.max(initial=0))
    cells = reader(data.X)
    hashes = hash_cells(cells, seed)
    common = hashes[:0] if data.groups is not None else common_rows(cells, hashes, data.y)
    keys = row_keys(data, hashes, common)
    if data.groups is not None and (keys == keys[0]).all():
        raise ValueError(
            "groups has only one value, so no row could be held out. Pass None, or finer groups."
        )

    y = task.standardised(data.y)
    merged, kept = _merge_copies(mix(keys, hashes), y)
    weights: Array = np.bincount(merged, data.weights)
    unit = float(weights.mean())
    cells, y, keys, weights = cells.take(kept), y[kept], keys[kept], weights / unit

    is_whole = len(data) == len(rows) and len(kept) <= constants.SAMPLE_ROWS
    dealt = slice(None) if is_whole or data.groups is not None else slice(0)  # many keys hash evenly
    turns = GroupNumbers.deal(keys[dealt], task.strata(y)[dealt])
    keys = turns(keys)
    evidence = TargetRows(cells, task.signal(y, weights), weights, folds_of(keys, FOLDS))
    chosen = _sample_rows(task.strata(y))
    part = evidence if len(chosen) == len(y) else _take(evidence, chosen)
    encoder = fit_encoder(reader, evidence, part, settings.frozen is not None, settings.omitted)
    sample = Block(encoder.features(part.cells, part.folds), y[chosen], part.weights, keys[chosen])
    patterns = hashes[kept][chosen]
    if is_whole:
        return Prepared(encoder.final, sample, patterns, unit, len(sample), LocalBlocks([sample]), merged)
    blocks = rows.blocks(BlockEncoder(encoder, task, common, turns, unit, seed), encoder.final.block_rows())
    return Prepared(encoder.final, sample, patterns, unit, len(rows), blocks, None)


def _reader(X: Table, settings: Settings) -> Reader:
    if settings.frozen is None:
        return fit_reader(X, settings.categorical_features)
    if settings.categorical_features is not None and len(
        fit_reader(X, settings.categorical_features).code_origins
    ):
        raise ValueError("A frozen hidden layer needs every column of X to be numeric.")
    return Reader([], X.shape[1])


def _merge_copies(hashes: Array, y: Array) -> tuple[Array, Array]:
    """Return each row's place among the distinct rows, and one example of each of those.

    Merged, and in the order of their hashes, the rows are the same for a weight of k as for k copies.
    """
    order = np.lexsort((y, hashes))
    is_new = np.r_[True, (np.diff(hashes[order]) != 0) | (np.diff(y[order]) != 0)]
    places = np.empty(len(y), np.intp)
    places[order] = np.cumsum(is_new) - 1
    return places, order[is_new]


def _sample_rows(strata: Array) -> Array:
    """Return the first of rows that are in random order, and a few more from any class that those lack."""
    chosen = np.arange(len(strata)) < constants.SAMPLE_ROWS
    counts = np.bincount(strata[chosen], minlength=strata.max() + 1)
    for scarce in np.flatnonzero(counts < ROWS_OF_EVERY_CLASS):
        chosen[np.flatnonzero(strata == scarce)[:ROWS_OF_EVERY_CLASS]] = True
    return np.flatnonzero(chosen)


def _take(evidence: TargetRows, rows: Array) -> TargetRows:
    return TargetRows(
        evidence.cells.take(rows), evidence.signal[rows], evidence.weights[rows], evidence.folds[rows]
    )
