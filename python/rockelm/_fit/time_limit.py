"""A fit against the clock: each effort in turn, and the last model that was finished."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeVar

from .. import _core
from .._common.notices import held_back, notify
from .._common.runtime import deadline
from .efforts import EFFORTS

Result = TypeVar("Result")

_GRACE = 1.2  # times the limit. The core notices a deadline only between steps.


@dataclass(frozen=True)
class Clock:
    limit: float | None  # in seconds
    started: float = field(default_factory=monotonic)

    def halved(self) -> "Clock":
        return Clock(self.limit and self.limit / 2, self.started)

    def best_model(self, effort: str, fit_with: Callable[[str], Result]) -> Result:
        """The least effort always finishes. Only the warnings of the model that is returned are shown."""
        if self.limit is None:
            return fit_with(effort)
        ladder, end = list(EFFORTS), self.started + self.limit
        finished: tuple[Result, list[Warning]] | None = None
        for each in ladder[: ladder.index(effort) + 1]:
            began = monotonic()
            try:
                with deadline(end if finished else None), held_back() as raised:
                    finished = fit_with(each), raised
            except _core.OutOfTime:
                break
            if end - monotonic() < monotonic() - began:  # the next effort would take longer still
                break
        assert finished is not None
        model, raised = finished
        for warning in raised:
            notify(warning)
        return model

    def warn_if_late(self) -> None:
        if self.limit is not None and (taken := monotonic() - self.started) > _GRACE * self.limit:
            warnings.warn(
                f"The fit took {taken:.3g} seconds, which is over time_limit={self.limit:g}. "
                "That is about the least for this table on this machine.",
                stacklevel=2,
            )
