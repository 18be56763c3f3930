"""The design itself: nothing that a fold learns depends on the targets of its validation rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._common.blocks import LocalSource
from rockelm._common.runtime import runtime
from rockelm._fit.fit import fit_folds, fit_learners
from rockelm._fit.out_of_fold import OutOfFold
from rockelm._fit.plan import Settings, make_plan
from rockelm._folds import rows as sampled
from rockelm._folds.splits import Splits
from rockelm._layers.kinds import KINDS
from rockelm._layers.trees import Trees
from rockelm._objectives.log_link import BoundedDeviance
from rockelm._table.copies import hash_groups
from rockelm._table.target_encoding import TargetEncoding
from rockelm._table.word_scores import WordScores
from samples import blobs, every_kind

pytestmark = pytest.mark.filterwarnings("ignore:Column")
EVERY_LEARNER = Settings(kinds=[*KINDS, "grown"], n_hidden=25)


def prepared(estimator, X, y, settings, groups=None, seed=0):
    data = estimator._training_set(X, y, None)
    data = data if groups is None else replace(data, groups=hash_groups(groups, len(y)))
    rows, objective = (
        sampled.read_rows(LocalSource(data), sampled.Reading([]), seed),
        estimator._objective(data, settings),
    )
    plan = make_plan(rows, objective, settings, seed)
    return rows, Splits.deal(rows.sample, 4), objective, plan


def candidates(rows, splits, objective, plan):
    objective, core = objective.fitted_to(rows.sample.y, rows.sample.weights), runtime()
    folds = fit_folds(rows, splits, objective, plan, core)
    return [each.refined(core) for each in fit_learners(folds, splits, objective, plan, core)]


def with_other_targets(rows, chosen, objective):
    def changed(block):
        others = (block.y + 1) % len(objective.names) if objective.has_classes else 30 - 7 * block.y
        y = np.where(chosen(block), others, block.y)
        return replace(block, y=y, strata=y if objective.has_classes else block.strata)

    samples = {name: changed(getattr(rows, name)) for name in ("sample", "level_sample")}
    return replace(rows, blocks=rows.blocks.keep(changed), **samples)


def predictions(pair, fold, inputs):
    """The folds choose the number of trees together, so only as many are compared as both fits kept."""
    scorers = [candidate.layers[fold].scorer for candidate in pair]
    if isinstance(scorers[0], Trees):
        n_trees = min(len(each.splits) for each in scorers)
        assert n_trees > 5
        scorers = [
            replace(each, splits=each.splits[:n_trees], values=each.values[:n_trees]) for each in scorers
        ]
    encodings = [candidate.folds.folds[fold].view.encoding.final for candidate in pair]
    return [scorer(encoding(inputs)) for scorer, encoding in zip(scorers, encodings, strict=True)]


def table_that_needs_every_encoding(seed):
    X, effects = every_kind(1200, seed)
    rng = np.random.default_rng(seed + 1)
    shop, season = rng.integers(11, size=(2, 1200))
    X = X.assign(shop=[f"shop{k}" for k in shop], season=[f"season{k}" for k in season], flag=shop > 5)
    pair = 3 * rng.choice([-1, 1], (11, 11))[shop, season]
    return X, sum(effects.values()) + effects["code"] + pair + 6 * X["amount"].isna().to_numpy()


@pytest.mark.parametrize("sample_rows", [900, 20_000])
@pytest.mark.parametrize("n_classes", [None, 2, 3])
@settings(max_examples=2, phases=[Phase.generate])
@given(seed=st.integers(0, 999), fold=st.integers(0, 3), grouped=st.booleans())
def test_a_folds_learners_never_see_its_validation_targets(n_classes, sample_rows, seed, fold, grouped):
    X, y = table_that_needs_every_encoding(seed)
    y = np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes)) if n_classes else y
    estimator = RobustELMClassifier() if n_classes else RobustELMRegressor()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampled, "SAMPLE_ROWS", sample_rows)
        groups = np.arange(len(y)) // 4 if grouped else None
        rows, splits, objective, plan = prepared(estimator, X, y, EVERY_LEARNER, groups, seed)
    changed = with_other_targets(
        rows, lambda block: (splits.validated(block) == fold) & (block.ids % 4 == 0), objective
    )
    before, after = (candidates(each, splits, objective, plan) for each in (rows, changed))

    assert {each.description["hidden"] for each in before} == {*KINDS, "grown"}
    for pair in zip(before, after, strict=True):
        assert_array_equal(*predictions(pair, fold, rows.sample.inputs))
        assert not np.allclose(*predictions(pair, fold - 1, rows.sample.inputs))


def test_nor_do_they_under_a_log_link():
    X, y = table_that_needs_every_encoding(0)
    rows, splits, *_ = prepared(RobustELMRegressor(), X, np.exp(y / 4), EVERY_LEARNER)
    objective = BoundedDeviance()
    plan, sample = make_plan(rows, objective, EVERY_LEARNER, 0), rows.sample
    changed = replace(sample, y=np.where(splits.validated(sample) == 1, 3 * sample.y, sample.y))
    before, after = (
        candidates(replace(rows, sample=each, level_sample=each), splits, objective, plan)
        for each in (sample, changed)
    )
    for pair in zip(before, after, strict=True):
        assert_array_equal(*predictions(pair, 1, sample.inputs))
        assert not np.allclose(*predictions(pair, 0, sample.inputs))


def test_that_table_does_need_every_encoding():
    problem = prepared(RobustELMRegressor(), *table_that_needs_every_encoding(0), EVERY_LEARNER)
    encoding = candidates(*problem)[0].folds.folds[0].view.encoding.final
    sources = {(len(s.codes), len(s.numbers)) for s in encoding.statistics if isinstance(s, TargetEncoding)}
    assert sources == {(1, 0), (2, 0), (0, 1)}
    assert any(isinstance(each, WordScores) for each in encoding.statistics)
    assert len(encoding.flagged) and len(encoding.one_hot)
    assert len(encoding.formulas) and len(encoding.common_levels.columns) and encoding.crosses


@given(st.integers(0, 39))
@settings(max_examples=3)
def test_a_closed_form_estimate_never_sees_its_groups_targets(group):
    X, y = blobs(200, classes=3, gap=1)
    fixed = Settings(kinds=["ranks", "whitened", "tanh"], n_hidden=25, ridge=0.5, gamma=0.2)
    rows, splits, objective, plan = prepared(RobustELMClassifier(), X, y, fixed, np.arange(200) // 5)
    assert all(learner.leaves_one_out for learner in plan.learners)

    def in_group(block):
        return block.positions // 5 == group

    changed, own = with_other_targets(rows, in_group, objective), in_group(rows.sample)
    for before, after in zip(
        *(candidates(each, splits, objective, plan) for each in (rows, changed)), strict=True
    ):
        assert_allclose(before.estimates[own], after.estimates[own], atol=1e-8)
        assert not np.allclose(before.estimates[~own], after.estimates[~own], atol=1e-4)


def test_adding_a_learner_reseeds_no_other():
    X, y = blobs(200)
    fits = (
        candidates(*prepared(RobustELMClassifier(), X, y, Settings(k))) for k in (["tanh"], ["relu", "tanh"])
    )
    assert_array_equal(*(fit[-1].estimates for fit in fits))


def test_a_subclass_with_a_parameter_of_its_own_fits():
    class Tagged(RobustELMClassifier):
        def __init__(self, tag="mine", robustness="auto"):
            super().__init__(robustness=robustness)
            self.tag = tag

    X, y = blobs()
    assert Tagged().fit(X, y).score(X, y) > 0.9
    with pytest.raises(ValueError, match="robustness must be"):
        Tagged(robustness=7).fit(X, y)


def test_masked_rows_get_the_whole_blend():
    rng = np.random.default_rng(0)
    codes = rng.integers(40, size=800)
    X, y = np.column_stack([codes, rng.normal(size=800)]), rng.integers(2, size=40)[codes]
    found = prepared(RobustELMClassifier(), X, y, Settings(kinds=["ranks", "grown"]))
    (kernel, trees, _), (rows, splits, _, plan) = candidates(*found), found
    assert plan.learners[0].leaves_one_out
    masked = OutOfFold.of([(kernel, 0.5), (trees, 0.5)], splits, rows.sample).masked(trees.folds)
    assert len(masked.rows) > 50
    assert_allclose(masked.estimates.sum(axis=1), 1, atol=1e-3)
