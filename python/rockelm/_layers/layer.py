"""The fitted learners of a self-tuning model, and their weighted sum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .. import _core
from .._common.picklable import Picklable
from .._common.runtime import runtime
from .._common.types import Array
from .._table.encoding import NO_COLUMNS, Encoding, Features
from .._table.inputs import Inputs
from .._table.kinds.category import UNSEEN
from .nodes import Readout
from .trees import Trees


def probabilities(logits: Array) -> Array:
    """Return the softmax. One column is the second class's logit against the first's."""
    by_class = np.array(
        [-logits[:, 0] / 2, logits[:, 0] / 2] if logits.shape[1] == 1 else logits.T, order="C"
    )
    powers = np.exp(by_class - by_class.max(axis=0))
    return np.asarray(powers / powers.sum(axis=0)).T


INVERSE_LINKS: dict[str, Callable[[Array], Array]] = {
    "identity": np.asarray,
    "logit": probabilities,
    "log": np.exp,
}


def estimates_from(scores: Array, link: str, ceiling: float | None, floor: float = 0.0) -> Array:
    estimates = INVERSE_LINKS[link](scores if ceiling is None else np.minimum(scores, ceiling))
    return floor + (1 - estimates.shape[1] * floor) * estimates if floor else estimates


@dataclass(frozen=True)
class KernelReadout:
    """A readout of nodes on the dense view of the features."""

    readout: Readout
    squashed: bool = True

    def __call__(self, features: Features) -> Array:
        return self.readout(features.columns(self.squashed))


@dataclass(frozen=True)
class Layer:
    """One learner as one fold fitted it. It estimates the target, or each class's probability."""

    scorer: KernelReadout | Trees
    link: str = "identity"
    weight: float = 1.0  # in the blend
    ceiling: float | None = None  # on the scores, which a log link would blow up
    floor: float = 0.0  # on each class's probability, for labels that were drawn at random

    def __call__(self, features: Features) -> Array:
        return estimates_from(self.scorer(features), self.link, self.ceiling, self.floor)

    def compile(self) -> _core.MemberLayer:
        ceiling, scorer = np.inf if self.ceiling is None else self.ceiling, self.scorer
        rest = getattr(_core.Link, self.link), self.weight, ceiling, self.floor
        if isinstance(scorer, Trees):
            return _core.MemberLayer.trees(scorer.arrays, scorer.binning.coded_cuts.T, *rest)
        return _core.MemberLayer.kernel(
            scorer.readout.nodes.compiled, scorer.readout.planes, scorer.squashed, *rest
        )


@dataclass(frozen=True)
class Member(Picklable):
    """One fold's part of a model: ``shift + scale * sum(weight * layer)``, on the fold's own encoding."""

    encoding: Encoding
    layers: list[Layer]
    scale: float = 1.0
    shift: float = 0.0

    def __call__(self, inputs: Inputs, core: _core.Runtime, has_unseen: bool = True) -> Array:
        if inputs.preprocessor.numbers.sparse:
            return self.estimates(self.encoding(inputs))
        estimates = self._in_one_call(inputs, core)
        if found := has_unseen and self.encoding.with_stand_ins(inputs):
            rows, copies = found
            estimates[rows] = (
                self._in_one_call(copies, core).reshape(len(rows), -1, estimates.shape[1]).mean(axis=1)
            )
        return estimates

    def _in_one_call(self, inputs: Inputs, core: _core.Runtime) -> Array:
        cells, (compiled, views, cuts) = inputs.cells, self._compiled
        return compiled.estimates(
            cells.numbers,
            cells.codes,
            NO_COLUMNS if cells.words is None else self.encoding.word_scores(cells),
            inputs.filled if True in views else NO_COLUMNS,
            inputs.unsquashed if False in views else NO_COLUMNS,
            NO_COLUMNS if cuts is None else inputs.for_trees,
            [] if cuts is None else [inputs.bins(cuts)],
            core,
        ).T

    @cached_property
    def _compiled(self) -> tuple[_core.Member, set[bool], Array | None]:
        """The core's form; the values of `squashed` among the kernels; and the cuts that all trees share."""
        scorers, layers = [layer.scorer for layer in self.layers], [layer.compile() for layer in self.layers]
        views = {each.squashed for each in scorers if isinstance(each, KernelReadout)}
        cuts = next((each.binning.number_cuts for each in scorers if isinstance(each, Trees)), None)
        return _core.Member(self.encoding.compile(), layers, self.scale, self.shift), views, cuts

    def estimates(self, features: Features) -> Array:
        total = sum(layer.weight * layer(features) for layer in self.layers)
        return np.asarray(self.shift + self.scale * total)

    def times(self, factor: float) -> Self:
        return replace(self, scale=factor * self.scale, shift=factor * self.shift)


def estimates_of(members: list[Member], inputs: Inputs) -> Array:
    core, has_unseen = runtime(), UNSEEN in inputs.cells.codes
    return np.asarray(sum(member(inputs, core, has_unseen) for member in members))
