"""A loss written in Python."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._common.types import Array

LossFunction: TypeAlias = Callable[..., tuple[Array, Array]]

_PROBES = np.linspace(-2, 4, 61) + np.pi / 100  # where residuals lie, off the round numbers that kinks favour
_STEPS = (1e-2, 1e-6)  # the long one suits a loss computed in float32, the short one a sharply curved loss
_SLACK = 1e-3  # of the steepest slope


def evaluate(loss: LossFunction, parameters: dict[str, Any], u: Array) -> tuple[Array, Array]:
    result = loss(u, **parameters)
    if not isinstance(result, tuple | list) or [np.shape(part) for part in result] != [u.shape] * 2:
        raise ValueError("The loss must return two arrays shaped like its input: values and derivatives.")
    return np.asarray(result[0], dtype=float), np.asarray(result[1], dtype=float)


@np.errstate(all="ignore")
def check_derivative(loss: LossFunction, parameters: dict[str, Any]) -> None:
    """Refuse a derivative outside the loss's slopes to its left and right, a test that kinks pass."""
    values, claimed = evaluate(loss, parameters, _PROBES.copy())
    wrong = np.ones(len(_PROBES), dtype=bool)
    for step in _STEPS:
        sides = np.array([(evaluate(loss, parameters, _PROBES + h)[0] - values) / h for h in (-step, step)])
        slack = _SLACK * np.max(np.abs(sides), where=np.isfinite(sides), initial=0)
        wrong &= (claimed < sides.min(axis=0) - slack) | (claimed > sides.max(axis=0) + slack)
    if wrong.any():
        measured = sides.mean(axis=0)
        worst = np.argmax(np.where(wrong, np.abs(claimed - measured), 0))
        raise ValueError(
            f"The loss's derivative does not match its values: at u={_PROBES[worst]:.3g} it returns "
            f"{claimed[worst]:.4g}, and finite differences give {measured[worst]:.4g}. Return d loss / du."
        )
