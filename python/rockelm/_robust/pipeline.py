"""The one path from training rows to a predictor, for every task and every source of rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from .. import _core
from .._common.rows import Rows
from .._common.runtime import side_by_side
from .._common.training_set import TrainingSet, take_rows
from .._common.types import Array
from .._layers.layer import blend
from .._tuning.blend import error_products
from .._tuning.block import Block
from .._tuning.candidates import Candidate, Settings, blended, held_out_by_fold
from .._tuning.preparation import Prepared, draw_rows, prepare
from .._tuning.selection import choose_layers
from .._tuning.task import Task
from .predictor import Predictor

SomeTask = TypeVar("SomeTask", bound=Task)


@dataclass(frozen=True)
class Tuned(Generic[SomeTask]):
    """A predictor, with the held-out evidence that it was chosen on."""

    predictor: Predictor
    task: SomeTask
    settings: Settings
    prepared: Prepared
    candidates: list[Candidate]
    estimates: Array  # held out, of the sample's rows
    seed: int

    @property
    def sample(self) -> Block:
        return self.prepared.sample

    def describe_layers(self) -> list[dict[str, str | float]]:
        standard = self.task.blend_aim(self.sample, self.estimates)(self.sample.y, self.estimates)
        errors = error_products([each.held_out for each in self.candidates], standard, self.sample.weights)
        pairs = zip(self.candidates, errors.diagonal().tolist(), strict=True)
        return [candidate.describe(error, self.prepared.unit) for candidate, error in pairs]

    def held_out(self, data: TrainingSet, candidates: list[Candidate] | None = None) -> Array:
        """Return the blend's estimate of each of the rows that were fitted, made without the row's group."""
        candidates, places = candidates or self.candidates, self.prepared.sample_rows
        if places is None:
            return np.concatenate(self.prepared.blocks.map(partial(_held_out_block, candidates)))
        of_sample, counted = blended(candidates), data.weights > 0
        estimates = np.empty((len(data), of_sample.shape[1]))
        estimates[counted] = of_sample[places]
        if not counted.all():  # a row without weight was in no fit
            unused = take_rows(data.X, np.flatnonzero(~counted))
            estimates[~counted] = self.predictor.map_blocks(
                unused, partial(blend, [c.layer for c in candidates])
            )
        return estimates

    def patterns(self, data: TrainingSet) -> Array | None:
        """Return a hash of each row's cells, unless the table is so large that rows left by folds."""
        if self.prepared.sample_rows is None:
            return None
        patterns = np.zeros(len(data), np.uint64)
        patterns[data.weights > 0] = self.prepared.patterns[self.prepared.sample_rows]
        return patterns


def _held_out_block(candidates: list[Candidate], block: Block) -> Array:
    def estimates(piece: Block) -> Array:
        shares = (each.layer.weight * held_out_by_fold(each.by_fold, piece) for each in candidates)
        return np.asarray(sum(shares))

    return np.concatenate(side_by_side(estimates, block.pieces))


def tune(
    rows: Rows,
    task_for: Callable[[TrainingSet], SomeTask],
    settings: Settings,
    seed: int,
    core: _core.Runtime,
) -> Tuned[SomeTask]:
    drawn = draw_rows(rows, settings, seed)
    task = task_for(drawn)
    prepared = prepare(rows, drawn, task, settings, seed)
    candidates = choose_layers(prepared, task, settings, seed, core)
    estimates = blended(candidates)
    predictor = Predictor(
        prepared.encoder, [each.layer for each in candidates], task.link(prepared.sample, estimates)
    )
    return Tuned(predictor, task, settings, prepared, candidates, estimates, seed)
