"""The saved parts of each kind of column. Columns check their own parts further."""

from typing import Any

from .._table import kinds
from .._table.kinds import dates, text
from .entry import Entry

_LEVELS = {
    "levels": "levels: labels",
    "unseen share": "unseen_share: number",
    "ignores case": "ignores_case: flag",
}
_DECIMAL = {"decimal mark": "decimal: text"}
_MISSING_FLAG = {"flags missing": "flags_missing: flag"}

COLUMNS = {
    "number column": Entry(kinds.NumberColumn, _DECIMAL),
    "category column": Entry(kinds.CategoryColumn, _LEVELS),
    "number or word column": Entry(
        kinds.NumberOrWordColumn, _LEVELS | _DECIMAL | {"reads symbols": "reads_symbols: flag"}
    ),
    "date column": Entry(
        dates.DateColumn,
        {
            "parts": "parts: labels",
            "origin": "origin: number",
            "zone": "zone: text",
            "day first": "day_first: optional flag",
            "knows all forms": "knows_all_forms: flag",
            "digits": "digits: text",
        },
    ),
    "time column": Entry(dates.TimeColumn, {}),
    "duration column": Entry(dates.DurationColumn, {}),
    "text column": Entry(
        text.TextColumn, _LEVELS | _MISSING_FLAG | {"terms": "terms: labels t", "idf": "idf: finite t"}
    ),
    "ignored column": Entry(kinds.IgnoredColumn, {"reason": "reason: text"} | _MISSING_FLAG),
}

_IN_FORMAT_2: dict[str, dict[str, Any]] = {
    "number column": {"decimal mark": ""},
    "number or word column": {"decimal mark": "", "reads symbols": False},
    "date column": {"knows all forms": False, "digits": ""},
}


def column_from_format_2(name: str, parts: dict[str, Any]) -> dict[str, Any]:
    """Return the parts with which a column of an earlier format reads cells as it did."""
    parts = {"flags missing" if part == "flags gaps" else part: value for part, value in parts.items()}
    return parts | _IN_FORMAT_2.get(name, {}) | ({"ignores case": False} if "levels" in parts else {})
