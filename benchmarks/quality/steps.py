"""The steps of a self-tuning fit, each with the change to the plan that leaves it out."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rockelm._fit.plan import Plan
from rockelm._learners.boosted_trees import BoostedTrees
from rockelm._learners.learner import Learner


def _learners(keeps: Callable[[str], bool]) -> Callable[[Plan], Plan]:
    def change(plan: Plan) -> Plan:
        kept = tuple(each for each in plan.learners if keeps(getattr(each, "kind", "trees")))
        return replace(plan, learners=kept or plan.learners)

    return change


def _extra(name: str) -> Callable[[Plan], Plan]:
    return lambda plan: replace(plan, extras=replace(plan.extras, **{name: False}))


def _trees(**changes: Any) -> Callable[[Plan], Plan]:
    def changed(learner: Learner) -> Learner:
        return replace(learner, **changes) if isinstance(learner, BoostedTrees) else learner

    return lambda plan: replace(plan, learners=tuple(map(changed, plan.learners)))


def _generation(**changes: Any) -> Callable[[Plan], Plan]:
    return lambda plan: replace(plan, generation=plan.generation and replace(plan.generation, **changes))


def _no_plain_trees(plan: Plan) -> Plan:
    return replace(
        plan, learners=tuple(each for each in plan.learners if getattr(each, "reads_formulas", True))
    )


def _no_relevance(plan: Plan) -> Plan:
    return replace(plan, probes=tuple(replace(each, learns_relevance=False) for each in plan.probes))


def _one_relevance_probe(plan: Plan) -> Plan:
    return replace(plan, probes=(*plan.probes[:1], *(p for p in plan.probes[1:] if not p.learns_relevance)))


def _no_pilot(plan: Plan) -> Plan:
    return replace(plan, probes=tuple(each for each in plan.probes if each.learns_relevance))


WITHOUT: dict[str, Callable[[Plan], Plan]] = {
    "boosted trees": _learners(lambda kind: kind != "trees"),
    "the ELMs": _learners(lambda kind: kind == "trees"),
    "the kernel on ranks": _learners(lambda kind: kind != "ranks"),
    "the whitened kernel": _learners(lambda kind: kind != "whitened"),
    "the linear model": _learners(lambda kind: kind != "linear"),
    "the sparse linear model": _learners(lambda kind: kind != "sparse"),
    "formulas": _generation(n_kept=0),
    "crosses": _generation(most_crosses=0),
    "the trees' bounded loss": _generation(learns_floor=False),
    "sets of common levels": _extra("common_levels"),
    "the refit of the leaves": _trees(refits_leaves=False),
    "the trees without formulas": _no_plain_trees,
    "column relevance": _no_relevance,
    "the second fit for relevance": _one_relevance_probe,
    "missing indicators": _extra("indicators"),
    "pairs of categories": _extra("pairs"),
    "numeric codes": _extra("numeric_codes"),
    "the refit on trusted rows": lambda plan: replace(plan, refits_trusted=False),
    "the pilot fit": _no_pilot,
    "the model of the spread": lambda plan: replace(plan, spread=None),
}


def without(step: str, base: type, **parameters: Any) -> Any:
    class Ablated(base):
        @staticmethod
        def _plan(*arguments: Any) -> Plan:
            return WITHOUT[step](base._plan(*arguments))

    return Ablated(**parameters)
