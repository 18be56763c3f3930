"""What a fit will do, given the table's size and what the user fixed. It reads no target."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .. import _core
from .._folds.rows import Rows
from .._layers.kinds import KINDS, TREES
from .._layers.nodes import Nodes
from .._learners.boosted_trees import BoostedTrees
from .._learners.generation import Generation
from .._learners.kernel_ridge import N_NODES, KernelRidge
from .._learners.learner import Learner
from .._learners.probe import Probe
from .._objectives.objective import Objective
from .._table.fold_encoding import FEW_LEVELS, Extras
from .._table.kinds.dates import DateColumn
from .efforts import EFFORTS, Effort, effort_for

SMALL_TABLE = 5000  # rows, up to which more kernels are affordable, and their variety pays
WIDE_TABLE = 500  # columns, beyond which whitening and a dense linear model cost more than they give
LEAST_TREE_ROWS = 300  # on fewer, trees win weight in the blend only by chance
LEAST_SPREAD_ROWS = 500  # fewer residuals do not show where they are larger
ROWS_FOR_DEPTH = {4: 0, 5: 2000, 6: 4000}  # the fewest at which trees of each depth do best
BYTES_PER_ESTIMATE = 170.0  # of one class for one row: its copies in the learners, the blend and the audit
FEW_ROWS_PER_COLUMN = 10  # with fewer, a dense linear model is mostly noise

POWER = 2 / 3  # of the relevance. Less than 1 allows for its being an estimate.
RBF_WIDTH = 1.5  # with a tuned ridge, nodes a little narrower than the twin models' fit better
# A date's parts lie on one curve, which later dates leave. With less ridge, kernels swing wildly there.
DATED_RIDGE = 0.05
RANKS = KernelRidge("ranks")  # assumes nothing of the columns' distributions
WHITENED = KernelRidge("whitened", RBF_WIDTH)
WEIGHTED = KernelRidge("rbf", RBF_WIDTH, POWER)
SMALL_KERNELS = [RANKS, WHITENED, WEIGHTED]  # the first two insure against errors of the relevance
LARGE_KERNELS = [WEIGHTED]  # the one least like the trees
# Beside trees, most tables gain as much from small kernels as from large ones, which take ten times as long.
FIRST_NODES, MORE_NODES = 143, 639  # with the intercept, they fill whole vectors
ROWS_FOR_SMALL_KERNELS = 1500  # on fewer, kernels usually matter
LINEAR = KernelRidge("linear", squashed=False)  # gets exact sums and trends right
SPARSE_LINEAR = KernelRidge("sparse", squashed=False)
SPARSE_KERNELS = [KernelRidge("laplace"), KernelRidge("rbf", 0.5), KernelRidge("rbf", RBF_WIDTH)]

PROBE_ROWS = 3000  # enough to rank the columns, at a fifth of the cost of the sample
PROBES = [Probe(replace(WEIGHTED, power=power, n_nodes=250), PROBE_ROWS, True) for power in (0, POWER)]
TRIAL_ROWS = 4000  # of which a fold trains on as many as a probe takes
PILOT = KernelRidge("laplace", power=POWER)  # follows steps, so it doubts fewer right targets than RBF nodes

# A tree tells only a few classes apart, and its leaves hold them all. So many classes take longer steps.
FEW_CLASSES, MOST_RATE_FACTOR = 8, 5.0
CLASS_TREES = BoostedTrees(bagged_variance=0.3)
NUMBER_TREES = BoostedTrees(
    l2=1.0,  # a row's Hessian is 1 here, and at most a quarter for classes
    overrun=2.5,  # squares forgive a long run, which leaves more variance in each fold
    patience=14,  # makes room for that overrun
    bagged_variance=0.35,
)
# The size of a residual is a weak signal, for which few small trees do.
SPREAD_TREES = BoostedTrees(
    depth=4, rate=0.2, most_trees=100, patience=1, least_gain=2e-3, reads_formulas=False, refits_leaves=False
)


@dataclass(frozen=True)
class Settings:
    """What the user fixed. None leaves it to the fit."""

    kinds: list[str] | None = None
    frozen: Nodes | None = None
    n_hidden: int | None = None
    gamma: float | None = None
    ridge: float | None = None
    relevance: tuple[float, ...] | None = None  # of each of the user's columns
    robustness: float | None = None
    effort: str = "medium"
    signs: tuple[int, ...] = ()  # of the monotonic constraint on each of the user's columns, if there is any


@dataclass(frozen=True)
class Plan:
    effort: str
    extras: Extras
    probes: tuple[Probe, ...]  # each uses what the one before learnt
    generation: Generation | None
    learners: tuple[Learner, ...]
    spread: Learner | None  # of the size of a numeric target's residuals
    refits_trusted: bool  # whether learners are fitted again once wrong labels are known


@dataclass(frozen=True)
class LinkTrial:
    """The quick fits by which the links of a numeric target are compared."""

    n_rows: int
    extras: Extras
    probes: tuple[Probe, ...]
    rivals: tuple[Probe, ...]  # of the last probe. A linear model shows a sum, or a product, that is exact.

    @classmethod
    def of(cls, plan: Plan) -> Self:
        linear = [each for each in plan.learners if isinstance(each, KernelRidge) and not each.squashed]
        return cls(TRIAL_ROWS, plan.extras, plan.probes, tuple(Probe(each, TRIAL_ROWS) for each in linear))


def make_plan(rows: Rows, objective: Objective, settings: Settings, seed: int) -> Plan:
    is_small, is_sparse = rows.n_rows <= SMALL_TABLE, rows.preprocessor.numbers.sparse
    if settings.signs and (is_sparse or settings.frozen or settings.kinds not in (None, [TREES])):
        raise ValueError(
            "Only trees can obey monotonic_cst, so it needs dense X, and hidden='auto' or 'grown'."
        )
    if objective.has_classes:
        size, what = BYTES_PER_ESTIMATE * len(rows.sample) * rows.n_classes, f"{rows.n_classes:,} classes"
        _core.require_memory(size, what, "Merge the rare ones or, if they are amounts, use a regressor.")
    effort = effort_for(settings.effort, rows.n_rows, objective.has_classes)
    kernels = [_fixed(each, rows, settings, seed) for each in _kernels(rows, objective, settings, effort)]
    kernels = list({(each.kind, each.width, each.power): each for each in kernels}.values())

    probes = _probes(rows, objective, settings, kernels) if effort.tunes_kernels else []
    learns_relevance = any(probe.learns_relevance for probe in probes)
    if not (objective.reweights or rows.is_sampled) and _needs_no_target_encoding(rows):
        kernels = [
            replace(each, leaves_one_out=not _reads_targets(each, learns_relevance)) for each in kernels
        ]

    suits_trees = rows.n_rows >= LEAST_TREE_ROWS and not is_sparse
    wants_trees = TREES in settings.kinds if settings.kinds else suits_trees and not settings.frozen
    trees = _trees(rows, objective, effort, seed) if wants_trees or settings.signs else []
    if trees and rows.n_rows > ROWS_FOR_SMALL_KERNELS and settings.n_hidden is None:
        kernels = list(map(_small_at_first, kernels))
        probes = [_small(each) for each in probes if not (each.learns_relevance and each.kernel.power)]
    constrained = tuple(np.flatnonzero(rows.signs).tolist())
    if settings.signs:  # kernels cannot obey, and serve only as probes
        kernels = []
    return Plan(
        settings.effort,
        Extras(False, False, False, False)
        if settings.frozen or is_sparse
        else Extras(constrained=constrained),
        tuple(_fixed_probe(each, rows, settings, seed) for each in probes),
        Generation(effort.rounds, trees[0].l2, seed, constrained) if trees and effort.rounds else None,
        (*kernels, *trees),
        replace(SPREAD_TREES, seed=seed)
        if suits_trees and rows.n_rows >= LEAST_SPREAD_ROWS and not objective.has_classes
        else None,
        is_small or settings.robustness is not None,  # beside the trees of a large table it gains nothing
    )


def _small_at_first(kernel: KernelRidge) -> KernelRidge:
    if not KINDS[kernel.kind].kernel or kernel.n_nodes <= FIRST_NODES:
        return kernel
    return replace(kernel, n_nodes=FIRST_NODES, more_nodes=MORE_NODES)


def _small(probe: Probe) -> Probe:
    """A pilot keeps its size: its errors would cost right rows their weight."""
    if not probe.learns_relevance:
        return probe
    return replace(probe, kernel=replace(probe.kernel, n_nodes=FIRST_NODES))


def _reads_targets(kernel: KernelRidge, learns_relevance: bool) -> bool:
    return KINDS[kernel.kind].reads_targets or bool(kernel.power and learns_relevance)


def _trees(rows: Rows, objective: Objective, effort: Effort, seed: int) -> list[BoostedTrees]:
    trees = CLASS_TREES if objective.has_classes else NUMBER_TREES
    depth = max(depth for depth, least in ROWS_FOR_DEPTH.items() if rows.n_rows >= least)
    factor = min(effort.rate_factor * max(1, (rows.n_classes / FEW_CLASSES) ** 0.5), MOST_RATE_FACTOR)
    trees = replace(trees.with_rate_factor(factor), seed=seed, signs=rows.signs)
    learners = [replace(trees, depth=depth + change) for change in effort.depth_changes]
    has_plain = rows.n_rows <= effort.most_rows_for_plain_trees
    return learners + [replace(trees, depth=depth - 1, reads_formulas=False)] * has_plain


def _probes(rows: Rows, objective: Objective, settings: Settings, kernels: list[KernelRidge]) -> list[Probe]:
    is_usual = not (settings.kinds or settings.frozen or rows.preprocessor.numbers.sparse)
    pilots = (kernels[:1] if kernels and not is_usual else [PILOT]) if objective.reweights else []
    learns_relevance = settings.relevance is None and any(each.power for each in kernels + pilots)
    first = PROBES if learns_relevance else [Probe(pilot, PROBE_ROWS) for pilot in pilots]
    return first + [Probe(pilot, len(rows.sample)) for pilot in pilots]


def _kernels(rows: Rows, objective: Objective, settings: Settings, effort: Effort) -> list[KernelRidge]:
    if settings.frozen:
        return [KernelRidge(settings.frozen.kind, frozen=settings.frozen)]
    if not settings.kinds:
        return _usual_kernels(rows, objective, effort)
    refused = [kind for kind in settings.kinds if kind == TREES or KINDS[kind].dense_only]
    if rows.preprocessor.numbers.sparse and refused:
        raise ValueError(f"hidden={refused[0]!r} needs dense input. Use 'rbf' or 'laplace'.")
    kinds = [kind for kind in settings.kinds if kind != TREES]
    plain = [KernelRidge(kind, RBF_WIDTH if KINDS[kind].kernel == "rbf" else 1.0) for kind in kinds]
    if rows.preprocessor.numbers.sparse:
        return plain + [each for each in SPARSE_KERNELS if each.kind in kinds]
    plain = [{"linear": LINEAR, "sparse": SPARSE_LINEAR}.get(each.kind, each) for each in plain]
    return plain + [replace(each, power=POWER) for each in plain if each.kind in ("rbf", "laplace")]


def _usual_kernels(rows: Rows, objective: Objective, effort: Effort) -> list[KernelRidge]:
    if rows.preprocessor.numbers.sparse:
        return SPARSE_KERNELS
    is_wide = rows.preprocessor.n_columns > WIDE_TABLE
    usual = SMALL_KERNELS if rows.n_rows <= SMALL_TABLE and effort.tunes_kernels else LARGE_KERNELS
    usual = usual if objective.has_classes else [*usual, LINEAR]
    if is_wide or rows.n_rows < FEW_ROWS_PER_COLUMN * rows.preprocessor.n_columns:
        usual = [*usual, SPARSE_LINEAR]
    return [each for each in usual if not (is_wide and each in (WHITENED, LINEAR))]


def _fixed(kernel: KernelRidge, rows: Rows, settings: Settings, seed: int) -> KernelRidge:
    """Return the kernel with the user's settings."""
    return replace(
        kernel,
        width=1.0 if settings.gamma else kernel.width,
        power=kernel.power if settings.relevance is None else float(bool(KINDS[kernel.kind].kernel)),
        n_nodes=settings.n_hidden or int(EFFORTS[settings.effort].node_factor * kernel.n_nodes),
        seed=seed,
        gamma=settings.gamma,
        ridge=settings.ridge and settings.ridge / rows.read.unit,
        least_ridge=DATED_RIDGE
        * any(isinstance(each, DateColumn) for each in rows.preprocessor.reader.columns),
        relevance=settings.relevance,
    )


def _fixed_probe(probe: Probe, rows: Rows, settings: Settings, seed: int) -> Probe:
    """A probe stays quick, however many nodes the learners get."""
    kernel = _fixed(probe.kernel, rows, settings, seed + 1)
    return replace(probe, kernel=replace(kernel, n_nodes=min(kernel.n_nodes, probe.kernel.n_nodes, N_NODES)))


def _needs_no_target_encoding(rows: Rows) -> bool:
    reader = rows.preprocessor.reader
    return not len(reader.word_origins) and bool(reader.level_counts.max(initial=0) <= FEW_LEVELS)
