"""Where a fit's time goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

_SPENT: ContextVar[dict[str, float] | None] = ContextVar("seconds by stage", default=None)


@contextmanager
def timed_stages(verbose: bool) -> Iterator[None]:
    """If `verbose`, end with each stage's seconds on standard error."""
    spent: dict[str, float] = {}
    began, token = monotonic(), _SPENT.set(spent)
    try:
        yield
    finally:
        _SPENT.reset(token)
    if verbose:
        total = monotonic() - began
        spent["the rest"] = total - sum(spent.values())
        parts = ", ".join(f"{name} {seconds:.2f}" for name, seconds in spent.items())
        print(f"The fit took {total:.2f} seconds: {parts}.", file=sys.stderr)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """A stage within another counts toward the outer one."""
    spent, began, token = _SPENT.get(), monotonic(), _SPENT.set(None)
    try:
        yield
    finally:
        _SPENT.reset(token)
        if spent is not None:
            spent[name] = spent.get(name, 0) + monotonic() - began
