"""Which layers are tried, given the table and what the user fixed."""

from dataclasses import replace

from scipy import sparse

from .._layers.kinds import KINDS, Boosted
from . import constants
from .block import Block
from .candidates import Recipe, Settings


def is_small(sample: Block) -> bool:
    return len(sample) <= constants.SMALL_TABLE


def grows_trees(sample: Block, settings: Settings) -> bool:
    if settings.kinds or settings.frozen:
        return any(isinstance(KINDS[kind], Boosted) for kind in settings.kinds or [])
    return len(sample) >= constants.LEAST_TREE_ROWS and not sparse.issparse(sample.features.dense)


def node_recipes(sample: Block, settings: Settings) -> list[Recipe]:
    if settings.frozen:
        return [Recipe(settings.frozen.kind)]
    is_sparse = sparse.issparse(sample.features.dense)
    recipes = _requested(sample, settings.kinds, is_sparse) if settings.kinds else _usual(sample, is_sparse)
    if settings.gamma:
        recipes = [replace(recipe, width=1) for recipe in recipes]
    if settings.relevance is not None:
        recipes = [replace(recipe, relevance=float(bool(KINDS[recipe.kind].kernel))) for recipe in recipes]
    return list(dict.fromkeys(recipes))


def _usual(sample: Block, is_sparse: bool) -> list[Recipe]:
    if is_sparse:
        return [Recipe(*row) for row in constants.SPARSE_RECIPES]
    recipes = [
        Recipe(*row) for row in (constants.SMALL_RECIPES if is_small(sample) else constants.LARGE_RECIPES)
    ]
    is_wide = sample.features.dense.shape[1] > constants.WIDE_TABLE
    return [recipe for recipe in recipes if not (is_wide and recipe.kind == "whitened")]


def _requested(sample: Block, kinds: list[str], is_sparse: bool) -> list[Recipe]:
    if is_sparse and (refused := [kind for kind in kinds if KINDS[kind].dense_only]):
        raise ValueError(f"hidden={refused[0]!r} needs dense input. Use 'rbf' or 'laplace'.")
    drawn = [kind for kind in kinds if not isinstance(KINDS[kind], Boosted)]
    plain = [Recipe(kind, constants.RBF_WIDTH if KINDS[kind].kernel == "rbf" else 1) for kind in drawn]
    return plain + [recipe for recipe in _usual(sample, is_sparse) if recipe.kind in drawn]
