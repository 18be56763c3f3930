"""A fitted layer of a self-tuning model."""

from dataclasses import dataclass

import numpy as np

from .._common.types import Array
from .._table.encoding import Features
from .nodes import Readout
from .trees import Trees


@dataclass(frozen=True)
class Layer:
    """Estimates the targets: numbers, or each class's indicator."""

    readout: Readout | Trees
    logistic: bool = False  # whether its scores are logits
    weight: float = 1.0  # in the blend

    def __call__(self, features: Features) -> Array:
        scores = self.readout(features if isinstance(self.readout, Trees) else features.dense)
        return self.estimates(scores)

    def estimates(self, scores: Array) -> Array:
        return probabilities(scores) if self.logistic else scores


def probabilities(logits: Array) -> Array:
    """Return the softmax. One column is the second class's logit against the first's."""
    by_class = np.array(
        [-logits[:, 0] / 2, logits[:, 0] / 2] if logits.shape[1] == 1 else logits.T, order="C"
    )
    powers = np.exp(by_class - by_class.max(axis=0))
    return np.asarray(powers / powers.sum(axis=0)).T


def blend(layers: list[Layer], features: Features) -> Array:
    return np.asarray(sum(layer.weight * layer(features) for layer in layers))
