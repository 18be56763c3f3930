"""Chooses and fits one fold's encoding of the columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._common.types import Array
from .common_levels import CommonLevels
from .cross_fitting import CrossFitted, TargetRows
from .encoding import Encoding, Features
from .encoding_choice import informative_missing, numeric_codes, useful_pairs
from .formulas import Formulas
from .inputs import Inputs
from .kinds.category import UNSEEN
from .reader import Cells, Reader
from .target_encoding import TargetEncoding, fit_target_encoding
from .word_scores import WordScores, fit_word_scores

FEW_LEVELS = 8  # up to here each level has a column. Beyond, its mean target serves as well.
_SEVERAL_LEVELS = 24  # the same where the levels' means are alike, since the column may still interact
# Steps in one deviation of the target. Finer ones show the inner folds' differences, which fade with rows.
_LEAST_RESOLUTION, _ROWS_PER_STEP = 12.0, 1000
STAND_INS = 24  # so that each of as many equal levels has one

_NONE = np.empty(0, dtype=int)


@dataclass(frozen=True)
class Extras:
    """Which columns may be added where the targets call for them."""

    indicators: bool = True
    pairs: bool = True
    numeric_codes: bool = True
    common_levels: bool = True
    constrained: tuple[int, ...] = ()  # numbers that must not become codes


@dataclass(frozen=True)
class TrainingEncoding:
    """Encodes each training row with statistics that lack its inner fold."""

    final: Encoding
    statistics: list[CrossFitted[Any]]
    is_blank: bool = False  # whether it found nothing to learn from, and gives one column of zeros

    @property
    def masked_share(self) -> float:
        return max((each.masked_share for each in self.statistics), default=0.0)

    def __call__(self, inputs: Inputs, inner_folds: Array, draws: Array) -> Features:
        """A row's level is masked where its draw, from 0 to 1, is under the statistic's share."""
        cells = replace(inputs.cells, codes=self._masked_codes(inputs.cells.codes, draws))
        statistics = [each.out_of_fold(cells, inner_folds) for each in self.statistics]
        for each, values in zip(self.statistics, statistics, strict=True):
            if each.masked_share:
                values[draws < each.masked_share] = each.final.unseen
        return Features(self.final, inputs, cells.codes, statistics)

    def _masked_codes(self, codes: Array, draws: Array) -> Array:
        """A masked level must not show in a set, a pair, a cross or a group's mean either."""
        masked = codes.copy(order="F")
        for each in self.statistics[: len(self.final.statistics)]:
            if each.masked_share and len(each.final.codes) == 1:
                masked[draws < each.masked_share, each.final.codes[0]] = UNSEEN
        return masked

    def with_generated(self, formulas: Formulas, crosses: list[CrossFitted[TargetEncoding]]) -> Self:
        """A cross might give away a masked numeric code or an earlier cross, so it is masked with them."""
        of_numbers = (each for each in self.statistics if each.masked_share and len(each.final.numbers))
        share = max((each.masked_share for each in of_numbers), default=0.0)
        masked = []
        for each in crosses:
            share = max(share, each.masked_share)
            masked.append(replace(each, masked_share=share))
        final = replace(
            self.final, formulas=formulas, crosses=self.final.crosses + [each.final for each in crosses]
        )
        return replace(self, final=final, statistics=self.statistics + masked)


def target_free_encoding(cells: Cells, weights: Array, level_counts: Array) -> TrainingEncoding:
    """Return the numbers as they are, and every category one-hot."""
    one_hot = np.arange(len(level_counts))
    stand_ins = _stand_ins(cells.codes, weights)
    return TrainingEncoding(Encoding(_NONE, one_hot, level_counts, stand_ins, [], _LEAST_RESOLUTION), [])


def _stand_ins(codes: Array, weights: Array) -> Array:
    """Return evenly spaced quantiles of each column, in unrelated orders."""
    stand_ins = np.empty((STAND_INS, codes.shape[1]), int)
    for j, column in enumerate(codes.T):
        reach = np.cumsum(np.bincount(np.maximum(column, 0), weights))
        stand_ins[:, j] = np.searchsorted(reach, (np.arange(STAND_INS) + 0.5) / STAND_INS * reach[-1])
    return np.random.default_rng(0).permuted(stand_ins, axis=0)


def fit_encoding(
    training: TargetRows, sample: TargetRows, reader: Reader, extras: Extras
) -> TrainingEncoding:
    """Statistics come from all the `training` rows, and choices from their `sample`."""
    counts, one_hot, statistics = reader.level_counts, [], []
    for column, count in enumerate(counts):
        means = fit_target_encoding(training, [column], []) if count > FEW_LEVELS else None
        if count <= _SEVERAL_LEVELS and not (means and means.final.has_means):
            one_hot.append(column)
        elif means:
            statistics.append(means)
    learnt = [each for each in (*statistics, *_added(training, sample, reader, extras)) if each]
    is_blank = not (learnt or one_hot or sample.cells.numbers.shape[1])
    learnt += [_blank(sample.cells)] if is_blank else []

    flagged = informative_missing(sample) if extras.indicators else _NONE
    resolution = max(_LEAST_RESOLUTION, len(training.cells) / _ROWS_PER_STEP)
    columns, finals = np.array(one_hot, dtype=int), [each.final for each in learnt]
    stand_ins = _stand_ins(sample.cells.codes[:, columns], sample.weights)
    encoded = [each.final.codes[0] for each in statistics]
    common = CommonLevels.fit(sample.cells.codes, encoded if extras.common_levels else [])
    encoding = Encoding(flagged, columns, counts[columns], stand_ins, finals, resolution, common)
    return TrainingEncoding(encoding, learnt, is_blank)


def _added(
    training: TargetRows, sample: TargetRows, reader: Reader, extras: Extras
) -> Iterator[CrossFitted[Any] | None]:
    for pair in useful_pairs(sample, reader.level_counts) if extras.pairs else []:
        yield fit_target_encoding(training, list(pair), [])
    for column in numeric_codes(sample) if extras.numeric_codes else []:
        if column not in extras.constrained:
            yield fit_target_encoding(training, [], [column])
    yield fit_word_scores(training, reader.word_origins)


def _blank(cells: Cells) -> CrossFitted[Any]:
    """One fold may find nothing where another does, and its learners still need a column."""
    zeros: TargetEncoding | WordScores
    if cells.words is None:
        zeros = TargetEncoding(np.zeros(1, int), _NONE, _NONE, np.zeros((1, 1)), np.zeros(1), np.ones(1))
    else:
        zeros = WordScores(np.zeros((cells.words.shape[1], 1)), np.ones(1))
    return CrossFitted(zeros, _zeros)


def _zeros(cells: Cells, inner_folds: Array) -> Array:
    return np.zeros((len(cells), 1))
