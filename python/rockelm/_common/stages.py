"""Where a fit's time goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

from .runtime import setting

_SPENT: ContextVar[dict[str, float] | None] = ContextVar("seconds by stage", default=None)


@contextmanager
def timed_stages(verbose: bool) -> Iterator[None]:
    """If `verbose`, end with each stage's seconds on standard error."""
    spent: dict[str, float] = {}
    began = monotonic()
    with setting(_SPENT, spent):
        yield
    if verbose:
        total = monotonic() - began
        spent["the rest"] = total - sum(spent.values())
        parts = ", ".join(f"{name} {seconds:.2f}" for name, seconds in spent.items())
        print(f"The fit took {total:.2f} seconds: {parts}.", file=sys.stderr)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """A stage within another counts toward the outer one."""
    spent, began = _SPENT.get(), monotonic()
    try:
        with setting(_SPENT, None):
            yield
    finally:
        if spent is not None:
            spent[name] = spent.get(name, 0) + monotonic() - began
