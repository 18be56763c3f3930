"""Frozen records that cache what they compile."""

from dataclasses import fields
from typing import Any


class Picklable:
    """A base for dataclasses with cached properties, which stay out of pickles and copies."""

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
