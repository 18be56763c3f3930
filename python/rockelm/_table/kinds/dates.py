"""Dates, times of day and durations, typed or as text, as numbers."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..._common.types import Array
from .base import Column, Parts, RawColumn, are_distinct_texts, distinct, is_blank, quoted, warn
from .calendar import (
    DAY,
    FIRST_SHORT_YEAR,
    has_short_year,
    parse_date,
    parse_duration,
    parse_time,
    possible_orders,
    seconds_of_day,
)
from .ignored import IgnoredColumn
from .profile import Profile

_MOSTLY = 0.8  # of the different values: the others, such as "unknown", count as missing
_EPOCH = datetime(1970, 1, 1)
_SECOND = np.timedelta64(1, "s")
_HOW_TO_SETTLE = "Convert it with pandas.to_datetime(column, dayfirst=...), or write it as 2024-12-31."


def _month(seconds: Array) -> Array:
    months = np.nan_to_num(seconds // DAY).astype(np.int64).astype("M8[D]").astype("M8[M]").astype(np.int64)
    return np.where(np.isnan(seconds), np.nan, months % 12 + 1)


# From seconds since 1970 on the wall clock. That year began on a Thursday, and Monday is 0.
_PARTS: dict[str, Callable[[Array], Array]] = {
    "days": lambda seconds: seconds / DAY,
    "month": _month,
    "weekday": lambda seconds: (seconds // DAY + 3) % 7,
    "hour": lambda seconds: seconds % DAY / 3600,
}


@dataclass(frozen=True, eq=False)
class DateColumn(Column):
    """A date with a zone is moved to the zone of training. One without is taken to be there already."""

    parts: Array  # names from _PARTS
    origin: float = 0.0  # days from 1970 to the first day of training
    zone: str = ""  # none if training had none
    day_first: bool | None = None  # None if training did not show it

    def __post_init__(self) -> None:
        self._require(are_distinct_texts(self.parts) and set(self.parts) <= set(_PARTS), "unknown parts")
        self._require(isinstance(self.origin, float | int) and np.isfinite(self.origin), "no finite origin")
        self._require(self.day_first in (None, True, False), "day_first must be true, false or none")
        try:
            self._require(isinstance(self.zone, str) and self._tzinfo, "its zone must be named")
        except (KeyError, TypeError, OSError):
            self._require(False, f"the time zone {self.zone!r} is unknown")

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        day_first = None
        if profile.holds not in ("datetime", "datetime64", "date", "period"):
            if not _mostly(profile, _is_date):
                return None
            orders = possible_orders([value for value in profile.values if isinstance(value, str)])
            if orders is not None and len(orders) != 1:
                problem = "may have the day or the month first" if orders else "mix day first and month first"
                warn(profile.name, f"holds dates that {problem}, and is ignored. {_HOW_TO_SETTLE}")
                return IgnoredColumn("dates whose order of day and month is unsettled", profile.has_missing)
            day_first = orders.pop() if orders else None
        column = cls(np.array([], dtype=object), 0.0, _zone(profile, bool(day_first)), day_first)
        seconds = column._seconds(profile.cells, quiet=True)
        known = seconds[~np.isnan(seconds)]
        parts = [name for name, part in _PARTS.items() if np.ptp(part(known)) > 0]
        if not parts:
            return IgnoredColumn("one date", profile.has_missing)
        return replace(column, parts=np.array(parts, dtype=object), origin=float(known.min() // DAY))

    @property
    def n_numbers(self) -> int:
        return len(self.parts)

    def read(self, cells: RawColumn) -> Parts:
        seconds = self._seconds(cells)
        return Parts([_PARTS[name](seconds) - self.origin * (name == "days") for name in self.parts])

    def describe(self) -> tuple[str, str]:
        order = {None: "", True: "; day first", False: "; month first"}[self.day_first]
        return "date", ", ".join(self.parts) + order + f"; in {self.zone}" * bool(self.zone)

    @cached_property
    def _tzinfo(self) -> tzinfo:
        return pd.DatetimeTZDtype(tz=self.zone or "UTC").tz

    def _seconds(self, cells: RawColumn, quiet: bool = False) -> Array:
        if isinstance(array := cells.array, pd.arrays.DatetimeArray):
            self._check_zone(cells.name, {array.tz is not None})
            wall = array if array.tz is None else array.tz_convert(self._tzinfo).tz_localize(None)
            return np.asarray((np.asarray(wall).astype("M8[us]") - np.datetime64(_EPOCH)) / _SECOND)
        positions, values = distinct(cells)
        texts = [value for value in values if isinstance(value, str)]
        day_first, are_zoned = self._order(cells.name, texts), set()
        self._check_century(cells.name, texts)

        def wall_seconds(value: Any) -> float | None:
            if (moment := _moment(value, day_first)) is None:
                return None
            are_zoned.add(moment.tzinfo is not None)
            if moment.tzinfo is not None:
                with suppress(OverflowError):  # the years 1 and 9999 stand for "always" and "never"
                    moment = moment.astimezone(self._tzinfo)
            return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()

        seconds = _convert(cells.name, values, wall_seconds, "date", quiet)
        self._check_zone(cells.name, are_zoned)
        return seconds[positions]

    def _check_zone(self, name: Any, are_zoned: set[bool]) -> None:
        if are_zoned != {not self.zone} or "hour" not in self.parts:
            return
        if self.zone:
            warn(name, f"has no time zone, unlike in training. Its times are taken to be in {self.zone}.")
        else:
            warn(name, "has a time zone, unlike in training. Its times are moved to UTC.")

    def _check_century(self, name: Any, texts: list[str]) -> None:
        began = 1970 + int(self.origin // 365.25)
        if began < FIRST_SHORT_YEAR and (short := next(filter(has_short_year, texts), None)):
            warn(
                name,
                f"has years of two digits, such as {quoted(short)}, which are read as {FIRST_SHORT_YEAR} or "
                f"later, but training began in {began}. Write all four digits.",
            )

    def _order(self, name: Any, texts: list[str]) -> bool:
        if (orders := possible_orders(texts)) is None:
            return bool(self.day_first)
        if self.day_first is not None:
            orders &= {self.day_first}
        if len(orders) != 1:
            problem = "was not settled in training" if orders else "is not the one seen in training"
            raise ValueError(
                f"Column {name!r} holds dates whose order of day and month {problem}. {_HOW_TO_SETTLE}"
            )
        return orders.pop()


def _is_date(text: str) -> bool:
    """Eight digits are a date in ISO 8601, but more often a code."""
    return not text.strip().isdigit() and bool(parse_date(text, True) or parse_date(text, False))


def _moment(value: Any, day_first: bool) -> datetime | None:
    if isinstance(value, str):
        return parse_date(value, day_first)
    if isinstance(value, pd.Period | np.datetime64):
        value = value.start_time if isinstance(value, pd.Period) else pd.Timestamp(value)
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz())  # without pandas's narrower range of years
    return datetime.combine(value, time()) if isinstance(value, date) else None


def _zone(profile: Profile, day_first: bool) -> str:
    """Return the name of the zone or the offset that all dates share: "UTC" if they differ, or ""."""
    array = profile.cells.array
    if isinstance(array, pd.arrays.DatetimeArray) and (array.tz is None or _zone_name(array.tz)):
        return _zone_name(array.tz)
    moments = filter(None, (_moment(value, day_first) for value in profile.values))
    names = {_zone_name(m.tzinfo) or str(timezone(m.utcoffset() or timedelta())) for m in moments if m.tzinfo}
    return "UTC" if len(names) > 1 else "".join(names)


def _zone_name(zone: Any) -> str:
    return str(getattr(zone, "key", None) or getattr(zone, "zone", None) or "")  # zoneinfo's, or pytz's


@dataclass(frozen=True, eq=False)
class TimeColumn(Column):
    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        # "24:10" among times of day shows that they are durations.
        if profile.holds != "time" and not (_mostly(profile, parse_time) and _within_a_day(profile)):
            return None
        return cls()

    @property
    def n_numbers(self) -> int:
        return 1

    def read(self, cells: RawColumn) -> Parts:
        positions, values = distinct(cells)
        return Parts([_convert(cells.name, values, _clock_seconds, "time of day")[positions] / 3600])

    def describe(self) -> tuple[str, str]:
        return "time", "hours since midnight"


def _within_a_day(profile: Profile) -> bool:
    return all(parse_time(text) or parse_duration(text) is None for text in profile.level_counts)


def _clock_seconds(value: Any) -> float | None:
    clock = parse_time(value) if isinstance(value, str) else value
    return seconds_of_day(clock) if isinstance(clock, time) else _duration_seconds(value)


@dataclass(frozen=True, eq=False)
class DurationColumn(Column):
    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        typed = profile.holds in ("timedelta", "timedelta64")
        return cls() if typed or _mostly(profile, lambda text: parse_duration(text) is not None) else None

    @property
    def n_numbers(self) -> int:
        return 1

    def read(self, cells: RawColumn) -> Parts:
        if isinstance(cells.array, pd.arrays.TimedeltaArray):
            return Parts([np.asarray(cells.array) / _SECOND / DAY])
        positions, values = distinct(cells)
        return Parts([_convert(cells.name, values, _duration_seconds, "duration")[positions] / DAY])

    def describe(self) -> tuple[str, str]:
        return "duration", "days"


def _duration_seconds(value: Any) -> float | None:
    if isinstance(value, str):
        return parse_duration(value)
    if isinstance(value, time):  # as a spreadsheet gives a duration below one day
        return seconds_of_day(value)
    return pd.Timedelta(value).total_seconds() if isinstance(value, timedelta | np.timedelta64) else None


def _mostly(profile: Profile, matches: Callable[[str], Any]) -> bool:
    return profile.holds in ("string", "mixed") and profile.share(matches) >= _MOSTLY


def _convert(
    name: Any, values: list[Any], seconds: Callable[[Any], float | None], what: str, quiet: bool = False
) -> Array:
    """Return the seconds in each value. A word is missing, but a bare number has no unit and is refused."""
    converted = np.array([None if value is None else seconds(value) for value in values], dtype=float)
    unread = [values[k] for k in np.flatnonzero(np.isnan(converted)) if not is_blank(values[k])]
    if odd := [value for value in unread if not isinstance(value, str)]:
        raise ValueError(f"Column {name!r} must hold a {what} in each cell, not {odd[0]!r}. Convert it.")
    if unread and not quiet:
        warn(name, f"has text that is no {what}, such as {quoted(min(unread))}. It is read as missing.")
    return converted
