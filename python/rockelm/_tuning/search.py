"""Candidate layers, each fitted by least squares at its best ridge, and the few worth keeping."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from .. import _core
from .._common.types import Array
from .._layers.kinds import DENSE_ONLY, KERNEL_OF, LayerFactory, Recipe, penalty_of
from .._layers.nodes import Nodes
from .._twin.objective import Objective
from .._twin.sources import RowSource, Sums, TableSource, run_reduction, with_known_grams
from .blend import stack
from .judges import Judges
from .relevance import gradient_sizes

_RECIPES = [
    Recipe("ranks", 1.0),
    Recipe("whitened", 1.5),
    Recipe("additive"),
    Recipe("laplace", 1.0, relevance=0.5),
    Recipe("ranks", 1.0, relevance=1.0),
    Recipe("rbf", 1.5, relevance=0.5),
    Recipe("rbf", 4.5, relevance=0.5),
]
_SECOND_ROUND = [Recipe("laplace", 1.0, relevance=1.0), Recipe("rbf", 1.5, relevance=0.75)]
_WIDE = 500  # columns, beyond which whitening and steps cost more than they give
_FIRST_RIDGE = 0.3
_RIDGE_STEP = 4.0
_SMALL_TABLE = 5000  # rows, up to which any number of layers is affordable
_MOST_LARGE_LAYERS = 3
_SEARCH_NODES = 400
# A layer that is the whole blend, and whose error rises by _GAIN with half its nodes, gets _FULL_NODES.
_FULL_NODES, _GAIN = 1000, 0.05
_MOST_GROWTH = 2.5  # in units of _FULL_NODES, on a small table


@dataclass(frozen=True)
class Settings:
    """What the user fixed. None leaves it to the search."""

    kinds: list[str] | None
    frozen: Nodes | None
    n_hidden: int | None
    gamma: float | None
    ridge: float | None
    relevance: Array | None


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    factory: LayerFactory
    seed: int
    nodes: Nodes
    fit: _core.JudgedFit
    grams: Sums | None = None  # over all rows, where they were costly
    weight: float = 0

    @property
    def scores(self) -> Array:
        return self.fit.scores.T

    def describe(self) -> dict[str, str | float]:
        return {
            "hidden": self.recipe.kind,
            "n_hidden": len(self.nodes),
            "gamma": self.nodes.gamma if self.recipe.kind not in ("additive", "linear") else np.nan,
            "ridge": self.fit.ridge,
            "relevance": self.recipe.relevance,
            "error": self.fit.error,
            "weight": float(self.weight),
        }


def blend(candidates: list[Candidate]) -> Array:
    return np.asarray(sum(candidate.weight * candidate.scores for candidate in candidates))


class Search:
    def __init__(self, judges: Judges, settings: Settings, seed: int, core: _core.Runtime) -> None:
        self.judges, self.settings, self.seed, self.core = judges, settings, seed, core
        self.small = len(judges.data) <= _SMALL_TABLE
        self.count = settings.n_hidden or _SEARCH_NODES
        most = (
            min(self.count, len(judges.data)) if set(settings.kinds or []) <= set(KERNEL_OF) else self.count
        )
        _core.require_memory(
            8.0 * (3 * judges.data.n_classes + 16) * most**2, f"Layers of {most} nodes", "Lower n_hidden."
        )
        self.relevance = np.ones(judges.data.X.shape[1]) if settings.relevance is None else settings.relevance
        self.tried: list[Candidate] = []

    def run(self) -> list[Candidate]:
        """Try the plain layers, learn the columns' relevance from them, then try the layers that use it."""
        recipes = self._recipes()
        weighted = [recipe for recipe in recipes if recipe.relevance and self.settings.relevance is None]
        self._try([recipe for recipe in recipes if recipe not in weighted])
        self.gradients = self._gradients(self.tried[0])
        if weighted:
            self.relevance = self.gradients
            self._try(weighted)
        if weighted and not self.small:  # many rows can tell useless columns from weak ones
            self.relevance = self.gradients = self._gradients(
                min(self.tried[-len(weighted) :][:2], key=lambda candidate: candidate.fit.error)
            )
            self._try([recipe for recipe in _SECOND_ROUND if recipe.kind in {r.kind for r in weighted}])
        return self._keep(self.tried)

    def _gradients(self, candidate: Candidate) -> Array:
        return gradient_sizes(candidate.nodes, candidate.fit.planes[:-1].T, self.judges.data, self.seed)

    def refit(self, kept: list[Candidate], larger: RowSource | None) -> list[Candidate]:
        """Fit the kept layers to all rows, with more nodes where they were short of them."""
        source, refitted = larger or TableSource(self.judges.data, keep=False), []
        for candidate in kept:
            count = self._final_count(candidate)
            if larger or count > self.count:
                nodes = self._nodes(candidate.recipe, candidate.factory, count, candidate.seed)
                rows = source.rows(nodes, Objective(), self.core)
                grams, ridge = run_reduction(rows, "class_grams"), candidate.fit.ridge
                fit = self.judges.fit(
                    with_known_grams(rows, grams), nodes, penalty_of(nodes), ridge, 1, self.core
                )
                candidate = replace(candidate, nodes=nodes, fit=fit, grams=grams if larger else None)
            refitted.append(candidate)
        return self._keep(refitted)

    def _final_count(self, candidate: Candidate) -> int:
        """Return more nodes for a layer whose error would rise with half as many."""
        fixed = self.settings.n_hidden or self.settings.frozen or candidate.recipe.kind not in KERNEL_OF
        if fixed or len(candidate.nodes) < self.count:
            return self.count
        half = replace(candidate.nodes, vectors=candidate.nodes.vectors[::2])
        gain = self._judge(half, candidate.fit.ridge, 1).error / max(candidate.fit.error, 1e-300) - 1
        growth = min(gain / _GAIN, _MOST_GROWTH if self.small else 1)
        wanted = int(_FULL_NODES * np.sqrt(candidate.weight) * growth)
        return wanted if wanted > 1.1 * self.count else self.count

    def _judge(self, nodes: Nodes, ridge: float, step: float) -> _core.JudgedFit:
        rows = TableSource(self.judges.data, keep=False).rows(nodes, Objective(), self.core)
        return self.judges.fit(rows, nodes, penalty_of(nodes), ridge, step, self.core)

    def _recipes(self) -> list[Recipe]:
        X, settings = self.judges.data.X, self.settings
        if settings.frozen:
            return [Recipe(settings.frozen.kind)]
        if settings.kinds:
            if sparse.issparse(X) and (dense := DENSE_ONLY.intersection(settings.kinds)):
                raise ValueError(f"hidden={sorted(dense)[0]!r} needs dense input. Use 'rbf' or 'laplace'.")
            recipes = [Recipe(kind, 1.5 if KERNEL_OF.get(kind) == "rbf" else 1) for kind in settings.kinds]
            recipes += [recipe for recipe in _RECIPES if recipe.kind in settings.kinds]
        elif sparse.issparse(X):
            recipes = [Recipe("laplace"), Recipe("rbf", 0.5), Recipe("rbf", 1.5)]
        else:
            recipes = [r for r in _RECIPES if X.shape[1] <= _WIDE or r.kind not in ("whitened", "additive")]
        if settings.gamma:
            recipes = [replace(recipe, width=1) for recipe in recipes]
        if settings.relevance is not None:
            recipes = [replace(recipe, relevance=float(recipe.kind in KERNEL_OF)) for recipe in recipes]
        elif sparse.issparse(X):
            recipes = [replace(recipe, relevance=0) for recipe in recipes]
        return list(dict.fromkeys(recipes))

    def _nodes(self, recipe: Recipe, factory: LayerFactory, count: int, seed: int) -> Nodes:
        return self.settings.frozen or factory.build(recipe, count, seed)

    def _try(self, recipes: list[Recipe]) -> None:
        judges, settings = self.judges, self.settings
        factory = LayerFactory(judges.data, settings.gamma or "scale", self.relevance)
        for recipe in recipes:
            seed = self.seed + len(self.tried)  # different centres make layers err differently
            nodes = self._nodes(recipe, factory, self.count, seed)
            start = self.tried[-1].fit.ridge if self.tried else _FIRST_RIDGE * judges.unit
            walk = (settings.ridge, 1.0) if settings.ridge else (start, _RIDGE_STEP)
            self.tried.append(Candidate(recipe, factory, seed, nodes, self._judge(nodes, *walk)))

    def _keep(self, candidates: list[Candidate]) -> list[Candidate]:
        most = len(candidates) if self.small else _MOST_LARGE_LAYERS
        weights = stack([c.scores for c in candidates], self.judges.data.labels, self.judges.counts, most)
        return [replace(c, weight=w) for c, w in zip(candidates, weights, strict=True) if w > 0]
