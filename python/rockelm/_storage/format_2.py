"""Format 2, which release 0.2 wrote."""

from typing import Any

from .checks import Parts
from .columns import COLUMNS, column_from_format_2
from .records import build


def build_from_format_2(name: str, parts: Parts, parameters: dict[str, Any] | None = None) -> Any:
    if name in COLUMNS:
        parts = column_from_format_2(name, parts)
    return build(name, parts, parameters)
