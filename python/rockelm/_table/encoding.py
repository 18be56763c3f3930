"""The columns that one fold's learners read."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .. import _core
from .._common.picklable import Picklable
from .._common.types import Array, Table
from .common_levels import CommonLevels
from .formulas import Formulas
from .inputs import Inputs
from .kinds.category import UNSEEN
from .reader import Cells, Reader
from .target_encoding import TargetEncoding
from .word_scores import WordScores

NO_COLUMNS = np.empty((0, 0))  # in place of a form of the cells that nothing reads


@dataclass(frozen=True)
class Encoding(Picklable):
    """What is added to the numbers. A fold chooses and fits it on its own training rows."""

    flagged: Array  # columns of numbers that get a missing indicator
    one_hot: Array  # columns of codes
    level_counts: Array  # of those
    stand_ins: Array  # rows of their codes, in training's proportions, that an unseen level is averaged over
    statistics: list[TargetEncoding | WordScores]
    resolution: float  # at which trees see the statistics
    # Only trees read the rest.
    common_levels: CommonLevels = field(default_factory=CommonLevels.none)
    crosses: list[TargetEncoding] = field(default_factory=list)
    formulas: Formulas = field(default_factory=Formulas.none)

    def __call__(self, inputs: Inputs) -> "Features":
        statistics = [statistic(inputs.cells) for statistic in (*self.statistics, *self.crosses)]
        return Features(self, inputs, inputs.cells.codes, statistics)

    def compile(self) -> _core.Encoding:
        statistics = [each.compile() for each in (*self.statistics, *self.crosses)]
        levels = self.flagged, self.one_hot, self.level_counts, self.common_levels.by_column
        return _core.Encoding(
            *levels, statistics, len(self.statistics), self.resolution, self.formulas.compiled
        )

    def word_scores(self, cells: Cells) -> Array:
        return np.hstack(
            [each(cells) for each in self.statistics if isinstance(each, WordScores)] or [NO_COLUMNS]
        )

    @property
    def tree_level_counts(self) -> list[int]:
        """Those of the first columns of `Features.coded`, which hold levels."""
        return [*self.level_counts, *(1 + self.common_levels.counts)]

    @cached_property
    def indicators(self) -> tuple[Array, Array]:
        """The column of codes and the level that each one-hot column stands for."""
        firsts = np.repeat(np.cumsum(self.level_counts) - self.level_counts, self.level_counts)
        return np.repeat(self.one_hot, self.level_counts), np.arange(len(firsts)) - firsts

    def with_stand_ins(self, inputs: Inputs) -> tuple[Array, Inputs] | None:
        """Return the rows that have an unseen one-hot level, and each of them once for every stand-in."""
        is_unseen = inputs.cells.codes[:, self.one_hot] == UNSEEN
        if not (len(self.stand_ins) and is_unseen.any()):
            return None
        rows = np.flatnonzero(is_unseen.any(axis=1))
        repeated = np.repeat(rows, len(self.stand_ins))
        copies = inputs.take(repeated)
        codes = copies.cells.codes
        codes[:, self.one_hot] = np.where(
            is_unseen[repeated], np.tile(self.stand_ins, (len(rows), 1)), codes[:, self.one_hot]
        )
        return rows, copies

    def origins(self, reader: Reader) -> Array:
        """Return the user's columns whose levels or words it reads."""
        coded = [
            self.one_hot[self.level_counts > 1],
            self.formulas.group_columns,
            *(
                s.codes
                for s in self.statistics + self.crosses
                if isinstance(s, TargetEncoding) and len(s.levels)
            ),
        ]
        has_words = any(isinstance(s, WordScores) and s.coef.any() for s in self.statistics)
        return np.r_[
            reader.code_origins[np.concatenate(coded)], np.unique(reader.word_origins) if has_words else []
        ]

    def per_dense_column(self, reader: Reader, values: Array) -> Array:
        """Spread values for the user's columns over the dense ones. One made of several takes the least."""
        numbers, codes, words = (
            values[o] for o in (reader.number_origins, reader.code_origins, reader.word_origins)
        )
        parts = [numbers, numbers[self.flagged], codes[self.indicators[0]]]
        for statistic in self.statistics:
            if isinstance(statistic, TargetEncoding):
                sources = np.r_[codes[statistic.codes], numbers[statistic.numbers]]
            else:
                sources = words
            parts.append(np.full(len(statistic.spread), sources.min()))
        return np.concatenate(parts)


class Features:
    """Some rows, in each learner's view. For prediction, the core's Member lays out the same."""

    def __init__(self, encoding: Encoding, inputs: Inputs, codes: Array, statistics: list[Array]) -> None:
        """`codes` are the cells', with some masked in training. `statistics` end with the crosses."""
        self.encoding, self.inputs, self.codes, self.statistics = encoding, inputs, codes, statistics
        self._dense: Table | None = None

    def take(self, rows: Array | slice, inputs: Inputs | None = None) -> "Features":
        """`inputs` are those of these rows, if the caller has them."""
        inputs = self.inputs.take(rows) if inputs is None else inputs
        statistics = [values[rows] for values in self.statistics]
        return Features(self.encoding, inputs, self.codes[rows], statistics)

    @property
    def dense(self) -> Table:
        """For kernels: filled numbers, missing indicators, one-hot levels, then scaled statistics."""
        if self._dense is None:
            self._dense = self._stacked()
        return self._dense

    def columns(self, squashed: bool) -> Table:
        """Return `dense` or, for a linear model, the same with the numbers on a straight scale."""
        if squashed:
            return self.dense
        numbers = self.inputs.unsquashed
        return np.hstack([numbers, self.dense[:, numbers.shape[1] :]])

    def _stacked(self) -> Table:
        encoding, cells = self.encoding, self.inputs.cells
        columns, levels = encoding.indicators
        if not (len(encoding.flagged) or len(columns) or encoding.statistics):
            return self.inputs.filled
        indicators = np.isnan(cells.numbers[:, encoding.flagged]), cells.codes[:, columns] == levels
        scaled = [values / s.spread for s, values in zip(encoding.statistics, self.statistics, strict=False)]
        return np.hstack([self.inputs.filled, *indicators, *scaled])

    @property
    def operands(self) -> tuple[Array, Array]:
        """The numbers and the codes that formulas read."""
        return self.inputs.for_trees, self.codes

    @property
    def n_plainly_coded(self) -> int:
        return len(self.encoding.tree_level_counts) + sum(values.shape[1] for values in self.statistics)

    def coded(self, with_formulas: bool = True) -> Array:
        """For trees, beside the raw numbers: levels, statistics, then formulas.

        Rounding hides how a level's mean differs between inner folds, from which a tree could read targets.
        """
        encoding = self.encoding
        levels = self.codes[:, encoding.one_hot], encoding.common_levels(self.codes)
        rounded = [np.round(values * encoding.resolution) for values in self.statistics]
        formulas = [encoding.formulas(*self.operands)] if with_formulas and len(encoding.formulas) else []
        return np.concatenate([each.T for each in (*levels, *rounded, *formulas)]).T
