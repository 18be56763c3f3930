"""The twin objective as plain data, which can travel to other processes."""

from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any

from .. import _core
from .._common.parameters import RULES, per_class
from .._common.types import Array, PerClass
from .custom_loss import LossFunction as LossFunction
from .custom_loss import evaluate


def compile_loss(loss: str | LossFunction, parameters: dict[str, Any]) -> _core.Loss:
    if callable(loss):
        return _core.Loss(partial(evaluate, loss, parameters))

    defaults = _core.loss_defaults()[loss]
    for name, value in parameters.items():
        if name not in defaults:
            raise ValueError(f"loss_params has {name!r}, but the {loss!r} loss takes only {list(defaults)}.")
        if name in RULES:
            RULES[name].check(name, value)
    return _core.Loss(loss, defaults | parameters)


@dataclass(frozen=True)
class Objective:
    """The defaults give the convex least-squares fit."""

    loss: str | LossFunction = "squared"
    loss_params: dict[str, Any] = field(default_factory=dict)
    C: PerClass = 1.0
    fisher: PerClass = 0.0
    cap: PerClass = inf
    p: float = 2.0
    tail: float = 0.0
    smoothing: float = 0.05

    @property
    def is_hinge(self) -> bool:
        return compile_loss(self.loss, self.loss_params).is_hinge

    def compile(self, present: Array) -> _core.Objective:
        C, fisher, cap = (
            per_class(n, getattr(self, n), len(present))[present] for n in ("C", "fisher", "cap")
        )
        loss = compile_loss(self.loss, self.loss_params)
        return _core.Objective(loss, C, fisher, cap, self.p, self.tail, self.smoothing)
