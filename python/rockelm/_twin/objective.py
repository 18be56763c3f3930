"""The twin objective as plain data, which can travel to other processes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._common.parameters import RULES, per_class
from .._common.types import Array, PerClass

LossFunction: TypeAlias = Callable[..., tuple[Array, Array]]


def compile_loss(loss: str | LossFunction, parameters: dict[str, Any]) -> _core.Loss:
    if callable(loss):

        def evaluate(u: Array) -> tuple[Array, Array]:
            result = loss(u, **parameters)
            if not isinstance(result, tuple | list) or [np.shape(part) for part in result] != [u.shape] * 2:
                raise ValueError(
                    "The loss must return two arrays shaped like its input: values and derivatives."
                )
            return np.asarray(result[0], dtype=float), np.asarray(result[1], dtype=float)

        return _core.Loss(evaluate)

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
