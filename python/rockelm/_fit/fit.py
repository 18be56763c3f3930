"""The one path from training rows to a fitted model, for every objective and every source of rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from .. import _core
from .._common.blocks import LocalBlocks
from .._common.notices import notify
from .._common.runtime import runtime, side_by_side
from .._common.stages import stage
from .._common.types import Array
from .._folds.block import Block
from .._folds.fold import Fold
from .._folds.folds import Folds
from .._folds.rows import Rows
from .._folds.splits import Splits
from .._layers.layer import Member, estimates_of
from .._learners.learner import Candidate, Trust
from .._learners.probe import probed
from .._objectives.estimated import Estimated, EstimatedRows
from .._objectives.numbers import BoundedSquares
from .._objectives.objective import Objective
from .auditor import Auditor, RowEstimates
from .background import Background
from .blend import Blend
from .model import FittedModel
from .out_of_fold import Masked, OutOfFold, mean_of_folds, members_by_fold
from .plan import Plan
from .predictor import Predictor
from .spread import fit_spread


def fit(
    rows: Rows, splits: Splits, objective: Objective, plan: Plan, core: _core.Runtime | None = None
) -> FittedModel:
    """Fit each learner in each fold, then blend, calibrate and score their out-of-fold estimates."""
    core, sample = core or runtime(), rows.sample
    objective = objective.fitted_to(sample.y, sample.weights)
    folds = fit_folds(rows, splits, objective, plan, core)
    blend = Blend.fit(fit_learners(folds, splits, objective, plan, core), sample, objective)
    pairs = zip(blend.candidates, blend.worth_enlarging(), strict=True)
    blend = blend.again([each.enlarged(core) if worth else each for each, worth in pairs], sample, objective)
    blend = blend.again([each.refined(core) for each in blend.candidates], sample, objective)
    _warn_of_rows_left_out(blend, rows.n_rows)

    target, spread = OutOfFold.of(blend.pairs(), splits, sample), None
    masked = target.masked(folds)
    if plan.spread:
        assert isinstance(objective, BoundedSquares)
        sizes = fit_spread(plan.spread, folds, objective, target.sample_estimates, masked, core)
        spread = OutOfFold.of([(sizes, 1.0)], splits, sample)
    estimate = RowEstimates(target, spread)

    def members(trust: Trust | None) -> list[Member]:
        final = [
            (replace(each, layers=each.for_new_rows(trust, core)), weight) for each, weight in blend.pairs()
        ]
        return mean_of_folds(members_by_fold(final), splits)

    def in_sample() -> Array:
        return estimates_of(members(None), sample.inputs)

    with stage("calibration and scores"):
        calibrated = objective.calibrate(_estimated_rows(rows, estimate, masked, in_sample))

    trust = (
        partial(_trust_in, estimate, calibrated.trust) if calibrated.trust and plan.refits_trusted else None
    )
    predictor = Predictor(rows.preprocessor, members(trust), calibrated.calibrator)
    return FittedModel(
        predictor,
        calibrated.assessment,
        blend.describe(),
        Background.draw(sample, blend.estimates, predictor),
        calibrated.intervals,
        mean_of_folds(spread.members, splits) if spread else None,
        plan.effort,
        profiles=rows.profiles,
        auditor=Auditor(rows.read, estimate, calibrated.judge).with_holidays(folds),
    )


def fit_folds(rows: Rows, splits: Splits, objective: Objective, plan: Plan, core: _core.Runtime) -> Folds:
    """Learn, in each fold, what its learners share."""

    def prepared(number: int) -> Fold:
        return probed(
            Fold.fit(rows, splits, objective, plan.extras, number), plan.probes, core
        ).with_holiday_feature()

    with stage("encoding and probes"):
        rows.sample.inputs.keep_filled()
        folds = side_by_side(prepared, range(splits.n_folds))
    if all(fold.view.encoding.is_blank for fold in folds):
        raise ValueError(
            "X has nothing to learn from: its words say nothing of the target, or its levels occur in "
            "one row or group each. Add other columns, or more rows."
        )
    if plan.generation:
        with stage("generated features"):
            folds = side_by_side(partial(plan.generation, rows.number_cuts, rows.n_bins, core), folds)
    return Folds(rows, folds)


def fit_learners(
    folds: Folds, splits: Splits, objective: Objective, plan: Plan, core: _core.Runtime
) -> list[Candidate]:
    closed_form = [learner for learner in plan.learners if learner.leaves_one_out]
    candidates = [learner.fit(folds, core) for learner in plan.learners if not learner.leaves_one_out]
    if not closed_form:
        return candidates
    target_free = Folds(folds.rows, [Fold.target_free(folds.rows, splits, objective)])
    with stage("kernels"):
        return side_by_side(lambda learner: learner.fit(target_free, core), closed_form) + candidates


def _warn_of_rows_left_out(blend: Blend, n_rows: int) -> None:
    if (most := max(each.most_rows for each in blend.candidates)) < n_rows:
        notify(
            UserWarning(
                f"The learners trained on about {most:,.0f} of the {n_rows:,} rows, which is their limit. "
                "That of the boosted trees rises with scikit-learn's working_memory."
            )
        )


def _estimated_rows(
    rows: Rows, estimate: RowEstimates, masked: Masked, in_sample: Callable[[], Array]
) -> EstimatedRows:
    """A sample that has every row stands for the table, so that a weight of k is exactly k copies."""
    sample = estimate(rows.sample)
    blocks = rows.blocks.keep(estimate) if rows.is_sampled else LocalBlocks([sample])
    again = replace(sample.take(masked.rows), estimates=masked.estimates)
    return EstimatedRows(sample, blocks, rows.n_rows, again, in_sample)


def _trust_in(estimate: RowEstimates, trust: Callable[[Estimated], Array], block: Block) -> Array:
    return trust(estimate(block))
