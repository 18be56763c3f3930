"""Candidate layers of nodes, each fitted to the sample at its best ridge."""

from dataclasses import replace

import numpy as np

from .. import _core
from .._common.runtime import side_by_side
from .._common.training_set import TrainingSet
from .._layers.kinds import KINDS, CentrePool, NodeSpec
from .._layers.nodes import Nodes
from .._table.scaling import Scaling
from . import constants
from .block import LeastSquares
from .candidates import Candidate, Recipe, RefitData, Settings
from .node_fits import MappedSample
from .preparation import Prepared
from .recipes import is_small, node_recipes
from .relevance import relevance
from .task import Task

_LEAST_RELEVANCE = 1e-50  # of the largest: as good as 0, and safe to divide by


class Search:
    """Probes pass on what they learn: the columns' relevance, the aim, and a ridge to start from."""

    def __init__(
        self, prepared: Prepared, task: Task, settings: Settings, seed: int, core: _core.Runtime
    ) -> None:
        self.sample, self.task, self.settings, self.core = prepared.sample, task, settings, core
        self.recipes = node_recipes(self.sample, settings)
        self.count = settings.n_hidden or constants.SEARCH_NODES
        self._require_memory()

        dense, strata = self.sample.features.dense, task.strata(self.sample.y)
        classes = np.arange(strata.max() + 1)
        self.ground = CentrePool(TrainingSet(dense, strata, self.sample.weights, classes, classes >= 0))
        self.seed = seed
        self.ridge = settings.ridge / prepared.unit if settings.ridge else constants.FIRST_RIDGE
        self.ridge_step = 1.0 if settings.ridge else constants.RIDGE_STEP
        self.problem = task.first_aim()(self.sample.y)
        self.relevance = np.ones(dense.shape[1])
        if settings.relevance is not None:
            self.relevance = prepared.encoder.per_dense_column(settings.relevance)

    def run(self) -> list[Candidate]:
        """Learn the columns' relevance and a closer aim from probes, then fit each recipe."""
        learns_relevance = self.settings.relevance is None and any(r.relevance for r in self.recipes)
        refines_aim = self.task.refines_small_tables or not is_small(self.sample)
        refines_aim &= "next aim" not in self.settings.omitted
        if not (learns_relevance or refines_aim):
            return self._fit_each(self.recipes)

        probe = self.probe(Recipe(*constants.FIRST_PROBE) if learns_relevance else self.recipes[0])
        if learns_relevance:
            self._learn_relevance(probe)
        if learns_relevance and not is_small(self.sample):  # many rows tell useless columns from weak ones
            probe = self.probe(Recipe(*constants.SECOND_PROBE))
            self._learn_relevance(probe)
        if refines_aim:
            self.problem = self.task.next_aim(self.sample, probe.held_out)(self.sample.y, probe.held_out)
        elif probe.recipe in self.recipes:
            return [probe, *self._fit_each([recipe for recipe in self.recipes if recipe != probe.recipe])]
        return self._fit_each(self.recipes)

    def probe(self, recipe: Recipe) -> Candidate:
        """Fit to a few whole groups of a large sample, from which all the other rows are held out anyway."""
        if is_small(self.sample):
            (candidate,) = self._fit_each([recipe])
            self.ridge = candidate.ridge
            return candidate
        groups, problem = self.sample.groups, self.problem
        rows = np.flatnonzero(groups <= max(1, groups.max() * constants.PROBE_ROWS // len(groups)))
        part = MappedSample(
            self.sample.take(rows),
            self._draw(recipe, self._next_order(recipe)),
            self.settings.single_precision,
            self.core,
        )
        layer, fit = part.tune(
            LeastSquares(problem.targets[rows], problem.factors[rows]), self.ridge, self.ridge_step
        )
        self.ridge, held_out = fit.ridge, layer(self.sample.features)
        held_out[rows] = fit.held_out.T
        return Candidate(recipe, layer, held_out)

    def _fit_each(self, recipes: list[Recipe]) -> list[Candidate]:
        def fit(job: tuple[Recipe, NodeSpec]) -> Candidate:
            return self._tuned(*job, self.problem, self.ridge, self.ridge_step)

        jobs = [(recipe, self._next_order(recipe)) for recipe in recipes]
        is_light = all(self._n_nodes(recipe, self.count) <= constants.SEARCH_NODES for recipe in recipes)
        # Threads gain little within a small fit. Large ones keep them busy, and together would hold too much.
        return side_by_side(fit, jobs) if is_light and is_small(self.sample) else list(map(fit, jobs))

    def _next_order(self, recipe: Recipe) -> NodeSpec:
        self.seed += 1  # different centres make layers err differently
        shares = np.maximum(self.relevance / max(self.relevance.max(), 1e-300), _LEAST_RELEVANCE)
        scaling = Scaling(np.zeros(len(shares)), shares**-recipe.relevance)
        return NodeSpec(self.count, scaling, self.settings.gamma or "scale", self.seed, recipe.width)

    def _draw(self, recipe: Recipe, order: NodeSpec) -> Nodes:
        return self.settings.frozen or KINDS[recipe.kind].draw(self.ground, order)

    def finished(self, candidate: Candidate, problem: LeastSquares | None) -> Candidate:
        """Fit a kept layer again if it has a new `problem`, or deserves more nodes."""
        origin, count = candidate.drawn, self._final_count(candidate)
        if problem is None and count == self.count:
            return candidate
        order = replace(origin.order, count=count)
        again = self._tuned(candidate.recipe, order, problem or origin.problem, candidate.ridge, step=1)
        return again.weighted(candidate.layer.weight)

    def mapped(self, nodes: Nodes) -> MappedSample:
        return MappedSample(self.sample, nodes, self.settings.single_precision, self.core)

    def _learn_relevance(self, probe: Candidate) -> None:
        self.relevance = relevance(probe.readout, self.sample.features.dense, self.core)

    def _tuned(
        self, recipe: Recipe, order: NodeSpec, problem: LeastSquares, ridge: float, step: float
    ) -> Candidate:
        layer, fit = self.mapped(self._draw(recipe, order)).tune(problem, ridge, step)
        origin = RefitData(order, problem, fit.error)
        return Candidate(recipe, layer, layer.estimates(fit.held_out.T), fit.ridge, origin=origin)

    def _can_grow(self, recipe: Recipe) -> bool:
        return not (self.settings.n_hidden or self.settings.frozen) and KINDS[recipe.kind].kernel is not None

    def _most_growth(self) -> float:
        return constants.MOST_GROWTH if is_small(self.sample) and self.task.refines_small_tables else 1

    def _final_count(self, candidate: Candidate) -> int:
        """Return more nodes for a layer whose error would rise with half as many."""
        nodes, origin = candidate.readout.nodes, candidate.drawn
        most = constants.FULL_NODES * np.sqrt(candidate.layer.weight)
        least = constants.LEAST_GROWTH * self.count
        if candidate.layer.weight < constants.LEAST_GROWING_WEIGHT:
            return self.count
        if (
            not self._can_grow(candidate.recipe)
            or len(nodes) < self.count
            or most * self._most_growth() <= least
        ):
            return self.count
        _, half = self.mapped(replace(nodes, vectors=nodes.vectors[::2])).tune(
            origin.problem, candidate.ridge, 1
        )
        gain = half.error / max(origin.error, 1e-300) - 1
        wanted = int(most * min(gain / constants.HALVING_GAIN, self._most_growth()))
        return wanted if wanted > least else self.count

    def _n_nodes(self, recipe: Recipe, count: int) -> int:
        if self.settings.frozen:
            return len(self.settings.frozen)
        return KINDS[recipe.kind].n_nodes(count, *self.sample.features.dense.shape)

    def _require_memory(self) -> None:
        for recipe in self.recipes:
            count = int(constants.FULL_NODES * self._most_growth()) if self._can_grow(recipe) else self.count
            size = self._n_nodes(recipe, count)
            follows_columns = size > count and not self.settings.frozen
            remedy = (
                "It has nodes for every column. Use hidden='rbf'." if follows_columns else "Lower n_hidden."
            )
            _core.require_memory(
                8.0 * constants.SQUARE_MATRICES * size**2, f"A layer of {size:,} nodes", remedy
            )
