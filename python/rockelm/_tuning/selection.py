"""From candidates to the few layers that the model keeps."""

from functools import partial

from .. import _core
from .._common.types import Array
from .._layers.layer import blend
from . import constants
from .blend import keep_best
from .block import Block, TreeWeights
from .candidates import Candidate, Recipe, Settings, blended
from .growing import grow
from .node_fits import refit_on_all
from .preparation import Prepared
from .recipes import grows_trees, is_small
from .search import Search
from .task import Task


def choose_layers(
    prepared: Prepared, task: Task, settings: Settings, seed: int, core: _core.Runtime
) -> list[Candidate]:
    sample, search = prepared.sample, Search(prepared, task, settings, seed, core)
    best_of = partial(_best_of, sample, task)

    def finished(candidate: Candidate, estimates: Array) -> Candidate:
        if candidate.origin is None:
            return candidate
        candidate = search.finished(candidate, None)
        if prepared.is_whole:
            return candidate
        aim = task.next_aim(sample, candidate.held_out)
        return refit_on_all(candidate, aim, prepared.blocks, sample, settings.single_precision, core)

    candidates = search.run() if search.recipes else []
    if grows_trees(sample, settings):
        weigh: TreeWeights = _as_given
        if task.trees.bounded:
            guides = best_of(candidates or [search.probe(Recipe(*constants.FIRST_PROBE))])
            weigh = _bounded_weights(prepared, task, guides)
        blocks, n_rows = prepared.blocks, prepared.n_rows
        candidates.append(grow(sample, blocks, n_rows, task.n_classes, task.trees, weigh, seed, core))
    kept = best_of(candidates)
    return best_of([finished(each, blended(kept)) for each in kept])


def _best_of(sample: Block, task: Task, candidates: list[Candidate]) -> list[Candidate]:
    """Blend twice: the first blend's estimates tell which targets the second should believe."""
    variance = task.trees.small_table_variance if is_small(sample) else task.trees.variance
    rough = keep_best(candidates, task.first_aim()(sample.y), sample.weights, variance)
    standard = task.blend_aim(sample, blended(rough))
    return keep_best(candidates, standard(sample.y, blended(rough)), sample.weights, variance)


def _as_given(block: Block) -> tuple[Array, Array]:
    return block.y, block.weights


def _bounded_weights(prepared: Prepared, task: Task, guides: list[Candidate]) -> TreeWeights:
    estimates = blended(guides)
    standard, layers = task.blend_aim(prepared.sample, estimates), [each.layer for each in guides]
    known = estimates if prepared.is_whole else None

    def weigh(block: Block) -> tuple[Array, Array]:
        problem = standard(block.y, blend(layers, block.features) if known is None else known)
        return block.y, block.weights * problem.factors

    return weigh
