"""Dates, times of day and durations, typed or as text, as numbers."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..._common.containers import in_zone
from ..._common.types import Array
from . import calendar
from .base import Column, Parts, are_distinct_texts, distinct, mapped, place, refusal, texts_in, warn
from .calendar import DAY, FIRST_SHORT_YEAR, parse_date, parse_duration, parse_time
from .ignored import IgnoredColumn
from .profile import Profile
from .spelling import MISSING_WORDS, spell

_MOSTLY = 0.8  # of the different values: the others, such as "unknown", count as missing
_EPOCH = datetime(1970, 1, 1)
_DAYS_BEFORE_MONTH = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])
_SECOND = np.timedelta64(1, "s")
_HOW_TO_SETTLE = "Convert it with pandas.to_datetime(column, dayfirst=...), or write it as 2024-12-31."


def _month(seconds: Array) -> Array:
    months = np.nan_to_num(seconds // DAY).astype(np.int64).astype("M8[D]").astype("M8[M]").astype(np.int64)
    return np.where(np.isnan(seconds), np.nan, months % 12 + 1)


def _day_of_year(seconds: Array) -> Array:
    """Count as in a leap year, so that a fixed holiday always has the same number."""
    days = np.nan_to_num(seconds // DAY).astype(np.int64).astype("M8[D]")
    months = days.astype("M8[M]")
    counted = _DAYS_BEFORE_MONTH[months.astype(np.int64) % 12] + (days - months).astype(np.int64) + 1
    return np.where(np.isnan(seconds), np.nan, counted)


# From seconds since 1970 on the wall clock. That year began on a Thursday, and Monday is 0.
_PARTS: dict[str, Callable[[Array], Array]] = {
    "days": lambda seconds: seconds / DAY,
    "month": _month,
    "weekday": lambda seconds: (seconds // DAY + 3) % 7,
    "hour": lambda seconds: seconds % DAY / 3600,
    "day_of_year": _day_of_year,
    "season_sin": lambda seconds: np.sin(2 * np.pi / 366 * _day_of_year(seconds)),
    "season_cos": lambda seconds: np.cos(2 * np.pi / 366 * _day_of_year(seconds)),
}


@dataclass(frozen=True, eq=False)
class DateColumn(Column):
    """A date with a zone is moved to the zone of training. One without is taken to be there already."""

    parts: Array  # names from _PARTS
    origin: float = 0.0  # days from 1970 to the first day of training
    zone: str = ""  # none if training had none
    day_first: bool | None = None  # None if training did not show it
    knows_all_forms: bool = True  # or only those of format 2
    digits: str = ""  # one of the calendar's DIGIT_FORMS, if it reads whole numbers

    def __post_init__(self) -> None:
        self._require(are_distinct_texts(self.parts) and set(self.parts) <= set(_PARTS), "unknown parts")
        self._require(self.digits in ("", *calendar.DIGIT_FORMS), "unknown form of digits")
        try:
            self._require(self._tzinfo, "its zone must be named")
        except (KeyError, TypeError, OSError):
            self._require(False, f"the time zone {self.zone!r} is unknown")

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if not _mostly(profile, _either_date, "datetime", "datetime64", "date", "period"):
            return None
        texts = texts_in(profile.values) if profile.cells.dtype.kind != "M" else []
        if (orders := calendar.possible_orders(texts)) is not None and len(orders) != 1:
            problem = "may have the day or the month first" if orders else "mix day first and month first"
            warn(profile.name, f"holds dates that {problem}, and is ignored. {_HOW_TO_SETTLE}")
            return IgnoredColumn("dates whose order of day and month is unsettled", profile.has_missing)
        day_first = orders.pop() if orders else None
        column = cls(np.array([], dtype=object), zone=_zone(profile, bool(day_first)), day_first=day_first)
        return column._with_parts(profile)

    @classmethod
    def of_digits(cls, profile: Profile) -> Column | None:
        """For a column that is known to be a time. As a number, 202401 would lie far from 202312."""
        for form in calendar.DIGIT_FORMS:
            if all(calendar.parse_digits(text, form) for text in map(spell, profile.values) if text):
                return cls(np.array([], dtype=object), digits=form)._with_parts(profile)
        return None

    def _with_parts(self, profile: Profile) -> Column:
        seconds = self._seconds(profile.cells)
        known = seconds[~np.isnan(seconds)]
        parts = [name for name, part in _PARTS.items() if np.ptp(part(known)) > 0]
        if not parts:
            return IgnoredColumn("one date", profile.has_missing)
        return replace(self, parts=np.array(parts, dtype=object), origin=float(known.min() // DAY))

    @property
    def n_numbers(self) -> int:
        return len(self.parts)

    def number_names(self, name: str) -> list[str]:
        since = f" since {np.datetime64(int(self.origin), 'D')}"
        return [f"{part}({name}{since * (part == 'days')})" for part in self.parts]

    def read(self, cells: pd.Series) -> Parts:
        seconds = _checked(cells, self._seconds(cells), "date")
        return Parts([_PARTS[name](seconds) - self.origin * (name == "days") for name in self.parts])

    @staticmethod
    def through_a_leap_year(part: str) -> Array:
        """Return a part that follows from the day of the year, on each such day."""
        return _PARTS[part](DAY * (np.datetime64("2000-01-01").astype(float) + np.arange(366)))

    def moments(self, days: Array) -> Array:
        """Return the dates that its first number stands for."""
        return np.asarray(np.datetime64(_EPOCH, "s") + np.round((self.origin + days) * DAY).astype("m8[s]"))

    def describe(self) -> tuple[str, str]:
        order = {None: "", True: "; day first", False: "; month first"}[self.day_first]
        return "date", ", ".join(self.parts) + order + f"; in {self.zone}" * bool(self.zone)

    @cached_property
    def _tzinfo(self) -> tzinfo:
        return pd.DatetimeTZDtype(tz=self.zone or "UTC").tz

    def _seconds(self, cells: pd.Series) -> Array:
        if cells.dtype.kind == "M" and isinstance(array := cells.array, pd.arrays.DatetimeArray):
            self._check_zone(cells.name, {array.tz is not None})
            wall = array if array.tz is None else in_zone(array, self._tzinfo).tz_localize(None)
            return np.asarray((np.asarray(wall).astype("M8[us]") - np.datetime64(_EPOCH)) / _SECOND)
        positions, values = distinct(cells)
        if self.digits:
            values = [calendar.parse_digits(spell(value), self.digits) or value for value in values]
        if not self.knows_all_forms:
            is_known = calendar.FORMS_OF_FORMAT_2.match
            values = [None if isinstance(value, str) and not is_known(value) else value for value in values]
        day_first = self._order(cells, texts_in(values))
        moments = [_moment(value, day_first) for value in values]
        self._check_zone(cells.name, {moment.tzinfo is not None for moment in moments if moment})
        self._check_century(cells.name, zip(values, moments, strict=True))
        return np.array([self._wall_seconds(moment) if moment else np.nan for moment in moments])[positions]

    def _wall_seconds(self, moment: datetime) -> float:
        with suppress(OverflowError):  # the years 1 and 9999 stand for "always" and "never"
            moment = moment.astimezone(self._tzinfo) if moment.tzinfo else moment
        return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()

    def _check_zone(self, name: Any, are_zoned: set[bool]) -> None:
        if are_zoned == {not self.zone} and "hour" in self.parts:
            has, outcome = ("no", f"taken to be in {self.zone}") if self.zone else ("a", "moved to UTC")
            warn(name, f"has {has} time zone, unlike in training. Its times are {outcome}.")

    def _check_century(self, name: Any, read: Iterable[tuple[Any, datetime | None]]) -> None:
        years = [at.year for text, at in read if at and isinstance(text, str) and str(at.year) not in text]
        began = 1970 + int(self.origin // 365.25)
        if len(self.parts) and years and (max(years) > date.today().year or began < FIRST_SHORT_YEAR):
            finding = f"has years of two digits, read as 1969 to 2068, and training began in {began}."
            warn(name, f"{finding} If that is wrong, write all four digits.")

    def _order(self, cells: pd.Series, texts: list[str]) -> bool:
        if (orders := calendar.possible_orders(texts)) is None:
            return bool(self.day_first)
        if self.day_first is not None:
            orders &= {self.day_first}
        if len(orders) != 1:
            problem = "was not settled in training" if orders else "is not the one seen in training"
            raise refusal(cells, f"holds dates whose order of day and month {problem}. {_HOW_TO_SETTLE}")
        return orders.pop()


def _either_date(text: str) -> datetime | None:
    """Eight digits are a date in ISO 8601, but more often a code."""
    return None if text.strip().isdigit() else parse_date(text, True) or parse_date(text, False)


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
    n_numbers = 1
    description = "time", "hours since midnight"

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        if not _mostly(profile, parse_time, "time"):
            return None
        # "24:10" among times of day shows that they are durations.
        return None if any(not parse_time(t) and parse_duration(t) for t in profile.level_counts) else cls()

    def read(self, cells: pd.Series) -> Parts:
        return Parts([_spans(cells, parse_time, "time of day") / 3600])


@dataclass(frozen=True, eq=False)
class DurationColumn(Column):
    n_numbers = 1
    description = "duration", "days"

    @classmethod
    def recognise(cls, profile: Profile) -> Column | None:
        return cls() if _mostly(profile, parse_duration, "timedelta", "timedelta64") else None

    def read(self, cells: pd.Series) -> Parts:
        return Parts([_spans(cells, parse_duration, "duration") / DAY])


def _spans(cells: pd.Series, parse: Callable[[str], time | float | None], what: str) -> Array:
    """Return times of day or durations in seconds. A spreadsheet gives either for the other."""

    def seconds(value: Any) -> float | None:
        if isinstance(value, str) and not isinstance(value := parse(value), time):
            return value
        if isinstance(value, time):  # with an offset, it counts from midnight in UTC
            return datetime.combine(_EPOCH, value, value.tzinfo or UTC).timestamp() % DAY
        return pd.Timedelta(value).total_seconds() if isinstance(value, timedelta | np.timedelta64) else None

    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "m":
        return np.asarray(cells) / _SECOND
    if text := calendar.mixed_clock(texts_in(distinct(cells)[1])):
        warn(cells.name, f"has {place(cells, text)}, read as hours and minutes. If it is not, write h:mm:ss.")
    return _checked(cells, mapped(cells, seconds), what)


def _mostly(profile: Profile, parse: Callable[[str], Any], *types: str) -> bool:
    if profile.holds not in ("string", "mixed"):
        return profile.holds in types
    return sum(parse(text) is not None for text in profile.examples) >= _MOSTLY * len(profile.examples)


def _checked(cells: pd.Series, seconds: Array, what: str) -> Array:
    """A word is missing, as is Excel's date 0, which comes as midnight. A number has no unit."""
    is_nan = np.isnan(seconds)
    values = distinct(cells if is_nan.all() else cells[is_nan])[1] if is_nan.any() else []
    unread = [value for value in values if spell(value) and value not in MISSING_WORDS]
    if odd := [value for value in unread if not isinstance(value, str) and value != time()]:
        raise refusal(cells, f"must hold a {what} in each cell, not {place(cells, odd[0])}. Convert it.")
    if unread:
        warn(cells.name, f"has {place(cells, unread[0])}, which is not a {what}. It is read as missing.")
    return seconds
