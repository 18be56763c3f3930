"""Each fold's encoding and learners, as `Features` lays them out and `Member` adds them up."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from .._layers.layer import Layer, Member
from .._layers.trees import Trees
from .._table.encoding import Encoding
from .._table.formulas import GROUP_MEAN, NUMBER, PRODUCT, SUM, Formulas
from .._table.kinds.category import UNSEEN
from .._table.number_coding import NumberCoding
from .._table.target_encoding import TargetEncoding
from . import numbers as forms
from .graph import Value
from .learners import readout_scores, tree_scores
from .levels import target_encoded

_LARGEST_RESULT = 1e150


@dataclass(frozen=True)
class Inputs:
    """A form is None where the table has no such columns."""

    codes: Value | None
    numbers: Value | None = None
    filled: Value | None = None
    unsquashed: Value | None = None
    for_trees: Value | None = None

    @classmethod
    def of(cls, numbers: Value | None, codes: Value | None, coding: NumberCoding) -> Self:
        if numbers is None:
            return cls(codes)
        filled = forms.filled(numbers, coding)
        return cls(
            codes,
            numbers,
            filled,
            forms.unsquashed(numbers, filled, coding),
            forms.for_trees(numbers, filled, coding),
        )

    def with_copies(self, rows: Value, codes: Value) -> Self:
        """Append these rows again, with other codes."""
        assert self.codes is not None
        others = (getattr(self, field.name) for field in fields(self)[1:])
        join = rows.graph.join
        return type(self)(
            join([self.codes, codes], 0), *(each and join([each, each.take(rows, 0)], 0) for each in others)
        )


def member_estimates(member: Member, inputs: Inputs, n_codes: int, n_outputs: int) -> Value:
    """A row with an unseen one-hot level gets the mean over copies of it that have the stand-ins."""
    encoding, codes = member.encoding, inputs.codes
    if codes is None or not encoding.stand_ins.size:
        return _estimates(member, inputs)
    n_copies, stand_ins = len(encoding.stand_ins), np.full((len(encoding.stand_ins), 1, n_codes), UNSEEN)
    stand_ins[:, 0, encoding.one_hot] = encoding.stand_ins
    has_unseen = codes.take(encoding.one_hot).op("ReduceMin", np.array([1]), keepdims=0).equals(UNSEEN)
    rows = has_unseen.op("NonZero", dtype=np.int64).reshape(-1)
    own = codes.take(rows, 0)
    copies = inputs.with_copies(
        rows.op("Tile", np.array([n_copies])),
        own.replaced(own.equals(UNSEEN), stand_ins).reshape(-1, n_codes),
    )
    estimates, n_rows = _estimates(member, copies), codes.op("Shape", end=1)
    of_rows = estimates.op("Slice", np.array([0]), n_rows)
    of_copies = estimates.op("Slice", n_rows, estimates.op("Shape", end=1, dtype=np.int64))
    means = of_copies.reshape(n_copies, -1, n_outputs).sum(0, keepdims=False) / n_copies
    return of_rows.op("ScatterND", rows.reshape(-1, 1), means)


def _estimates(member: Member, inputs: Inputs) -> Value:
    encoding, some = member.encoding, inputs.codes or inputs.numbers
    assert some is not None
    zeros = some.take([0]).equals(0).astype(np.float64) * 0
    statistics = [
        target_encoded(each, inputs.numbers, inputs.codes)
        if isinstance(each, TargetEncoding)
        else zeros * each.spread
        for each in (*encoding.statistics, *encoding.crosses)
    ]
    added = _indicators(encoding, inputs) + [
        x / each.spread for x, each in zip(statistics, encoding.statistics, strict=False)
    ]
    coded = _levels(encoding, inputs.codes) + [
        (each * encoding.resolution).op("Round") for each in statistics
    ]
    coded += _formulas(encoding.formulas, inputs)

    def estimates(layer: Layer) -> Value:
        if isinstance(scorer := layer.scorer, Trees):
            return _inverse_link(
                tree_scores(inputs.for_trees, some.graph.join(coded) if coded else None, scorer), layer
            )
        numbers = inputs.filled if scorer.squashed else inputs.unsquashed
        return _inverse_link(
            readout_scores(some.graph.join([*filter(None, [numbers]), *added]), scorer.readout), layer
        )

    return (
        sum((layer.weight * estimates(layer) for layer in member.layers), zeros) * member.scale + member.shift
    )


def _indicators(encoding: Encoding, inputs: Inputs) -> list[Value]:
    columns, levels = encoding.indicators
    flags = (
        [inputs.numbers.take(encoding.flagged).is_nan()] if inputs.numbers and len(encoding.flagged) else []
    )
    flags += [inputs.codes.take(columns).equals(levels)] if inputs.codes and len(columns) else []
    return [each.astype(np.float64) for each in flags]


def _levels(encoding: Encoding, codes: Value | None) -> list[Value]:
    if codes is None:
        return []
    levels = [codes.take(encoding.one_hot)] if len(encoding.one_hot) else []
    for column, common in encoding.common_levels.by_column:
        own = codes.take([column])
        levels.append((own.position_among(common) + 1).replaced(own.equals(UNSEEN), UNSEEN))
    return [each.astype(np.float64) for each in levels]


def _formulas(formulas: Formulas, inputs: Inputs) -> list[Value]:
    values: list[Value] = []
    by_step = np.split(formulas.constants, np.cumsum(formulas.steps[:, 3]))
    for (operation, left, right, _), constants in zip(formulas.steps.tolist(), by_step, strict=False):
        if operation == NUMBER and inputs.for_trees:
            value = inputs.for_trees.take([left])
        elif operation == GROUP_MEAN and inputs.codes:
            place = inputs.codes.take([right]) + 1
            value = place.replaced(place >= len(constants), 0).look_up(constants)
        else:
            a, b = values[left], values[right]
            if operation in (SUM, PRODUCT):
                value = a + b * constants[0] if operation == SUM else a * b
            else:
                value = a / b.replaced(b.equals(0), a.equals(0).astype(np.float64))
        values.append(value.clip(-_LARGEST_RESULT, _LARGEST_RESULT))
    return [values[step] for step in formulas.outputs]


def _inverse_link(scores: Value, layer: Layer) -> Value:
    scores = scores if layer.ceiling is None else scores.clip(-np.inf, layer.ceiling)
    if layer.link != "logit":
        return scores.op("Exp") if layer.link == "log" else scores
    assert isinstance(layer.scorer, Trees)
    n_scores = layer.scorer.values.shape[1]
    probabilities = (scores * np.array([-0.5, 0.5]) if n_scores == 1 else scores).op("Softmax")
    return probabilities * (1 - max(n_scores, 2) * layer.floor) + layer.floor
