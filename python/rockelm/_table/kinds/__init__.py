"""The kinds of column. Each is one small class, which recognises its columns and reads their cells."""

from .base import Column
from .category import CategoryColumn
from .dates import DateColumn, DurationColumn, TimeColumn
from .ignored import IgnoredColumn
from .number import NumberColumn, NumberOrWordColumn
from .text import TextColumn

# A column goes to the first kind that recognises it.
KINDS: dict[str, type[Column]] = {
    "number": NumberColumn,
    "date": DateColumn,
    "time": TimeColumn,
    "duration": DurationColumn,
    "number or word": NumberOrWordColumn,
    "text": TextColumn,
    "ignored": IgnoredColumn,
    "category": CategoryColumn,
}

__all__ = ["KINDS", "CategoryColumn", "Column", "IgnoredColumn", "NumberColumn", "NumberOrWordColumn"]
