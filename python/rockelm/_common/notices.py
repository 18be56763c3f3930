"""Warnings about a model, which can be held back until it is known to be the one that the user gets."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .runtime import setting

_HELD: ContextVar[list[Warning] | None] = ContextVar("held", default=None)


def notify(warning: Warning) -> None:
    if (held := _HELD.get()) is None:
        warnings.warn(warning, stacklevel=3)
    else:
        held.append(warning)


@contextmanager
def held_back() -> Iterator[list[Warning]]:
    """Unlike ``warnings.catch_warnings``, this affects only the calling thread."""
    held: list[Warning] = []
    with setting(_HELD, held):
        yield held
