"""One fold. All that it holds was learnt without the targets of its validation rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from .._audit.holidays import Holidays
from .._common.types import Array
from .._layers.layer import Layer, Member
from .._layers.relevance import Relevance
from .._objectives.objective import Objective
from .._table.cross_fitting import TargetRows
from .._table.crosses import known_cross
from .._table.encoding import Features
from .._table.fold_encoding import Extras, TrainingEncoding, fit_encoding, target_free_encoding
from .._table.formulas import Formulas
from .._table.time_axis import TimeAxis
from .block import Block
from .rows import Rows
from .splits import EVERY_ROW, Splits

# A few corrections must outvote a consistent mistake. Confirmed rows get no more weight: they were checked
# for being surprising, and would distort the fit.
_CORRECTED_WEIGHT = 10.0
_TRUSTED_WIDTHS = 3.0  # of the loss. A checked target beyond them pulls no harder, or it would ruin the fit.
_DOUBTED = 0.3  # of its weight, that a row keeps where it is as likely wrong as right


@dataclass(frozen=True)
class FoldRows:
    """A block as one fold sees it."""

    block: Block
    features: Features
    y: Array  # standardised
    weights: Array  # with the objective's factors
    trains: Array
    pilot_estimates: Array | None = None  # the pilot's estimates

    @property
    def validates(self) -> Array:
        return ~self.trains

    def take(self, rows: Array) -> "FoldRows":
        block = self.block.take(rows)
        features = self.features.take(rows, block.inputs)
        y, weights = self.y[rows], self.weights[rows]
        pilot_estimates = None if self.pilot_estimates is None else self.pilot_estimates[rows]
        return FoldRows(block, features, y, weights, self.trains[rows], pilot_estimates)


@dataclass(frozen=True)
class FoldView:
    """Shows any block to one fold. It holds no rows, so it can travel to the process that does."""

    splits: Splits
    number: int
    objective: Objective
    encoding: TrainingEncoding
    time_axis: TimeAxis | None = None
    pilot: Layer | None = None  # whose estimates the objective reweights rows by
    holidays: Holidays | None = None  # which keep their weight

    def __call__(self, block: Block) -> FoldRows:
        trains = self.splits.trains(block, self.number)
        features = self.training_features(block, trains)
        y = self.objective.standardised(block.y)
        rows = FoldRows(block, features, y, _emphasised(block), trains)
        if self.pilot is None:
            return rows
        pilot_estimates = self.pilot(features)
        factors = self.robust_weights(rows, self.unmasked(rows, self.pilot, pilot_estimates))
        return replace(rows, weights=rows.weights * factors, pilot_estimates=pilot_estimates)

    def robust_weights(self, rows: FoldRows, estimates: Array) -> Array:
        factors = self.objective.robust_weights(rows.y, estimates)
        # A factor falls as the residual's fourth power, so this falls as its first, like Huber's weight.
        checked = rows.block.is_checked
        factors[checked] = np.minimum(_TRUSTED_WIDTHS * factors[checked] ** 0.25, 1)
        if self.holidays:
            factors[self.holidays(rows.block.inputs, self.is_above(rows.y, estimates))] = 1
        return factors

    def is_above(self, y: Array, estimates: Array) -> Array:
        """Return 1 where the target exceeds its estimate in the user's units, and else 0."""
        return np.asarray(1 * (self.objective.orientation * (y - estimates[:, 0]) > 0))

    def is_masked(self, block: Block) -> Array:
        """Mark the rows that have some level masked, if they train."""
        return np.asarray(block.draws < self.encoding.masked_share)

    def unmasked(self, rows: FoldRows, pilot: Layer, pilot_estimates: Array) -> Array:
        """Return the estimates to judge targets by. A row is not wrong for missing without its level."""
        if not len(masked := np.flatnonzero(rows.trains & self.is_masked(rows.block))):
            return pilot_estimates
        estimates = pilot_estimates.copy()
        estimates[masked] = pilot(self.features(rows.block.take(masked), np.ones(len(masked))))
        return estimates

    def training_features(self, block: Block, trains: Array) -> Features:
        """Only rows that train have levels masked."""
        return self.features(block, np.where(trains, block.draws, 1))

    def features(self, block: Block, draws: Array) -> Features:
        return self.encoding(block.inputs, self.splits.inner_folds(block, self.number), draws)


@dataclass(frozen=True)
class Fold:
    view: FoldView
    sample: FoldRows
    conversion: tuple[float, float]  # the scale and shift from its estimates to the units of the blend
    relevance: Relevance | None = None  # of the dense columns, if a probe learnt it
    ridge: float | None = None  # the last probe's, to start a walk from

    @classmethod
    def fit(cls, rows: Rows, splits: Splits, objective: Objective, extras: Extras, number: int) -> Self:
        """Standardise the targets and encode the columns."""
        trains = splits.trains(rows.sample, number)
        own = objective.fitted_to(rows.sample.y[trains], rows.sample.weights[trains])
        training = partial(_target_rows, splits, number, own)
        sample = training(rows.sample)
        levels = sample if rows.level_sample is rows.sample else training(rows.level_sample)
        encoding = fit_encoding(levels, sample, rows.preprocessor.reader, extras)
        view = FoldView(splits, number, own, encoding, rows.time_axis)
        return cls(view, view(rows.sample), own.conversion_to(objective))

    @classmethod
    def target_free(cls, rows: Rows, splits: Splits, objective: Objective) -> Self:
        """Return the fold that trains on every row. Its features saw no target."""
        encoding = target_free_encoding(
            rows.sample.inputs.cells, rows.sample.weights, rows.preprocessor.reader.level_counts
        )
        view = FoldView(splits, EVERY_ROW, objective, encoding)
        return cls(view, view(rows.sample), (1.0, 0.0))

    def with_pilot(self, pilot: Layer, estimates: Array) -> Self:
        """Reweight the rows around `estimates` of the sample. Those of training rows must be out of fold."""
        sample, trains = self.sample, self.sample.trains
        given, judged = sample.block.weights, self.view.unmasked(sample, pilot, estimates)
        objective = self.view.objective.reweighted_at(sample.y[trains], judged[trains], given[trains])
        is_doubted = trains & (objective.robust_weights(sample.y, judged) < _DOUBTED)
        holidays = Holidays.find(
            self.view.time_axis, sample.block.inputs, self.view.is_above(sample.y, judged), is_doubted
        )
        view = replace(self.view, objective=objective, pilot=pilot, holidays=holidays)
        weights = _emphasised(sample.block) * view.robust_weights(sample, judged)
        return replace(self, view=view, sample=replace(sample, weights=weights, pilot_estimates=estimates))

    def with_holiday_feature(self) -> Self:
        """A bin holds several days, so trees need a column that singles out each holiday."""
        holidays, rows = self.view.holidays, self.sample
        if holidays is None or rows.pilot_estimates is None:
            return self
        inputs = rows.block.inputs
        kept = np.flatnonzero(
            rows.trains & holidays(inputs, self.view.is_above(rows.y, rows.pilot_estimates))
        )
        residuals = rows.y[kept] - rows.pilot_estimates[kept, 0]
        cross = known_cross(inputs.cells.take(kept), holidays.day_of_year, residuals, rows.weights[kept])
        return self.for_trees(
            self.view.encoding.with_generated(Formulas.none(), [cross]), self.view.objective
        )

    def for_trees(self, encoding: TrainingEncoding, objective: Objective) -> Self:
        """Both must differ from the fold's only for trees, so that its weights and probes still hold."""
        view = replace(self.view, encoding=encoding, objective=objective)
        features = view.training_features(self.sample.block, self.sample.trains)
        return replace(self, view=view, sample=replace(self.sample, features=features))

    def converted(self, estimates: Array) -> Array:
        scale, shift = self.conversion
        return shift + scale * estimates

    def member(self, layers: list[Layer]) -> Member:
        scale, shift = self.conversion
        return Member(self.view.encoding.final, layers, scale, shift * sum(layer.weight for layer in layers))


def _emphasised(block: Block) -> Array:
    return np.asarray(
        block.weights * np.where(block.is_checked & (block.recorded != block.y), _CORRECTED_WEIGHT, 1)
    )


def _target_rows(splits: Splits, number: int, objective: Objective, block: Block) -> TargetRows:
    rows = np.flatnonzero(splits.trains(block, number))
    signal = objective.encoding_target(objective.standardised(block.y[rows]), block.weights[rows])
    folds = splits.inner_folds(block, number)[rows]
    return TargetRows(block.inputs.cells.take(rows), signal, block.weights[rows], folds)
