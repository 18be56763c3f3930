"""Estimates of any training row, each from the fold that did not train on it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from .._common.lookup import Lookup
from .._common.types import Array
from .._folds.block import Block
from .._folds.folds import Folds
from .._folds.splits import EVERY_ROW, Splits
from .._layers.layer import Layer, Member, estimates_of
from .._learners.learner import Candidate


class Masked(NamedTuple):
    """The sample's rows whose levels training masks, and their out-of-fold estimates with that mask."""

    rows: Array
    estimates: Array


def members_by_fold(weighted: list[tuple[Candidate, float]]) -> dict[int, Member]:
    """Gather the candidates' layers, with their weights, into one member for each fold."""
    folds, layers = {}, dict[int, list[Layer]]()
    for candidate, weight in weighted:
        for fold, layer in zip(candidate.folds.folds, candidate.layers, strict=True):
            folds[fold.view.number] = fold
            layers.setdefault(fold.view.number, []).append(replace(layer, weight=weight))
    return {number: folds[number].member(layers[number]) for number in sorted(folds, reverse=True)}


def mean_of_folds(members: dict[int, Member], splits: Splits) -> list[Member]:
    """Return the members whose sum new rows get."""
    return [each if fold == EVERY_ROW else each.times(1 / splits.n_folds) for fold, each in members.items()]


@dataclass(frozen=True)
class OutOfFold:
    """The sample's estimates are known already, some of them in closed form, and are looked up."""

    splits: Splits
    members: dict[int, Member]
    sample_ids: Lookup
    sample_estimates: Array
    closed_form: Array  # their part from the learners that need no folds, and mask no level

    @classmethod
    def of(cls, weighted: list[tuple[Candidate, float]], splits: Splits, sample: Block) -> Self:
        parts = np.array([weight * each.estimates for each, weight in weighted])
        is_closed = [each.folds.folds[0].view.number == EVERY_ROW for each, _ in weighted]
        members = members_by_fold(weighted)
        return cls(splits, members, Lookup(sample.ids), parts.sum(axis=0), parts[is_closed].sum(axis=0))

    def __call__(self, block: Block) -> Array:
        places = self.sample_ids(block.ids)
        estimates, validated = self.sample_estimates[places], self.splits.validated(block)
        for fold in np.unique(validated[places < 0]):
            rows = np.flatnonzero((places < 0) & (validated == fold))
            members = [self.members[number] for number in (fold, EVERY_ROW) if number in self.members]
            estimates[rows] = estimates_of(members, block.inputs.take(rows))
        return np.asarray(estimates)

    def masked(self, folds: Folds) -> Masked:
        found, estimates = [np.empty(0, np.intp)], [self.sample_estimates[:0]]
        for fold in folds.folds:
            view, block = fold.view, fold.sample.block
            rows = np.flatnonzero(fold.sample.validates & view.is_masked(block))
            if len(rows) and view.number in self.members:
                found.append(rows)
                features = view.features(block.take(rows), block.draws[rows])
                estimates.append(self.members[view.number].estimates(features) + self.closed_form[rows])
        return Masked(np.concatenate(found), np.vstack(estimates))
