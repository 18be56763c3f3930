"""What the search tries, and what it learns of each try."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from .._common.types import Array
from .._layers.kinds import NodeSpec
from .._layers.layer import Layer
from .._layers.nodes import Nodes, Readout
from .._layers.trees import Trees
from .._table.encoding import Extra
from .block import Block, LeastSquares, folds_of

Step: TypeAlias = Extra | Literal["next aim", "settling"]


@dataclass(frozen=True)
class Settings:
    """What the user fixed. None leaves it to the search."""

    kinds: list[str] | None = None
    frozen: Nodes | None = None
    n_hidden: int | None = None
    gamma: float | None = None
    ridge: float | None = None
    relevance: Array | None = None  # for each of the user's columns
    robustness: float | None = None
    categorical_features: Any = None
    omitted: frozenset[Step] = frozenset()  # so that an ablation can measure what each gains

    @property
    def single_precision(self) -> bool:
        """Users compare a frozen layer's fit with their own, and may fix a width too great for floats."""
        return self.frozen is None and self.gamma is None


@dataclass(frozen=True)
class Recipe:
    kind: str
    width: float = 1.0  # a factor on the usual gamma
    relevance: float = 0.0  # columns are multiplied by this power of their relevance


@dataclass(frozen=True)
class RefitData:
    """What is needed to fit a layer of nodes again."""

    order: NodeSpec
    problem: LeastSquares
    error: float  # held out, on that problem


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    layer: Layer
    held_out: Array  # its estimates of the sample's rows, each made without the row's group
    ridge: float = np.nan
    by_fold: list[Layer] = field(default_factory=list)  # each lacks one fold; none if groups left singly
    origin: RefitData | None = None  # of a layer of nodes

    @property
    def readout(self) -> Readout:
        assert isinstance(self.layer.readout, Readout)
        return self.layer.readout

    @property
    def drawn(self) -> RefitData:
        assert self.origin is not None
        return self.origin

    def weighted(self, weight: float) -> "Candidate":
        return replace(self, layer=replace(self.layer, weight=float(weight)))

    def describe(self, error: float, unit: float) -> dict[str, str | float]:
        readout = self.layer.readout
        nodes = None if isinstance(readout, Trees) else readout.nodes
        return {
            "hidden": self.recipe.kind,
            "n_hidden": readout.n_nodes if isinstance(readout, Trees) else len(readout.nodes),
            "gamma": np.nan if nodes is None or nodes.kind in ("step", "linear") else nodes.gamma,
            "ridge": self.ridge * unit,
            "relevance": self.recipe.relevance,
            "error": error,
            "weight": self.layer.weight,
        }


def blended(candidates: list[Candidate]) -> Array:
    return np.asarray(sum(each.layer.weight * each.held_out for each in candidates))


def held_out_by_fold(by_fold: list[Layer], block: Block) -> Array:
    """Return each row's estimate by the layer that lacks its fold."""
    folds = folds_of(block.keys, len(by_fold))
    parts = [layer(block.features.take(np.flatnonzero(folds == fold))) for fold, layer in enumerate(by_fold)]
    estimates = np.empty((len(block), parts[0].shape[1]))
    estimates[np.argsort(folds, kind="stable")] = np.vstack(parts)
    return estimates
