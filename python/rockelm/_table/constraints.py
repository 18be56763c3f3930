"""Monotonic constraints, from the user's columns to the numbers that trees read."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .frames import position_of
from .kinds import IgnoredColumn, NumberColumn, NumberOrWordColumn
from .kinds.dates import DurationColumn, TimeColumn
from .reader import Reader


def column_signs(given: Any, names: list[str]) -> tuple[int, ...]:
    """Return 1, -1 or 0 for each column, or nothing if none is constrained."""
    if given is None:
        return ()
    if isinstance(given, Mapping):
        by_position = {position_of(column, names, "monotonic_cst"): sign for column, sign in given.items()}
        if len(by_position) < len(given):
            raise ValueError("monotonic_cst has a column twice, by its name and by its position.")
        given = [by_position.get(position, 0) for position in range(len(names))]
    if len(given) != len(names):
        raise ValueError(f"monotonic_cst has {len(given)} values, but X has {len(names)} columns.")
    return tuple(map(int, given)) if np.any(given) else ()


def number_signs(signs: tuple[int, ...], reader: Reader, names: list[str]) -> tuple[int, ...]:
    ordered = NumberColumn | NumberOrWordColumn | DurationColumn | TimeColumn | IgnoredColumn
    for sign, column, name in zip(signs, reader.all_columns, names, strict=False):
        if sign and not isinstance(column, ordered):
            raise ValueError(
                f"monotonic_cst needs numbers, but column {name!r} was read as: {column.describe()[0]}. "
                "Give it as a number, or leave it unconstrained."
            )
    follows_order = [not isinstance(column, IgnoredColumn) for column in reader.all_columns]
    return tuple((np.array(signs) * follows_order)[reader.number_origins].tolist()) if signs else ()
