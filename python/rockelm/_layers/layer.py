"""The fitted learners of a self-tuning model, and their weighted sum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .._common.types import Array
from .._table.encoding import Encoding, Features
from .._table.inputs import Inputs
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


@dataclass(frozen=True)
class Member:
    """One fold's part of a model: ``shift + scale * sum(weight * layer)``, on the fold's own encoding."""

    encoding: Encoding
    layers: list[Layer]
    scale: float = 1.0
    shift: float = 0.0

    def __call__(self, inputs: Inputs) -> Array:
        estimates = self.estimates(self.encoding(inputs))
        if found := self.encoding.with_stand_ins(inputs):
            rows, copies = found
            estimates[rows] = (
                self.estimates(self.encoding(copies)).reshape(len(rows), -1, estimates.shape[1]).mean(axis=1)
            )
        return estimates

    def estimates(self, features: Features) -> Array:
        total = sum(layer.weight * layer(features) for layer in self.layers)
        return np.asarray(self.shift + self.scale * total)

    def times(self, factor: float) -> Self:
        return replace(self, scale=factor * self.scale, shift=factor * self.shift)


def estimates_of(members: list[Member], inputs: Inputs) -> Array:
    return np.asarray(sum(member(inputs) for member in members))
