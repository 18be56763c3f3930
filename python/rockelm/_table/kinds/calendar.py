"""Dates, times of day and durations, from text. Text that is none gives None."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

from .spelling import LONGEST_VALUE

DAY = 86_400  # seconds

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:n]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for n in (3, 4, 9)}
FIRST_SHORT_YEAR = 1969  # as in POSIX, the year "69" is 1969 and "68" is 2068

_ISO_DAY = re.compile(r"\d{4}-?(?:\d\d-?\d\d|W\d\d(?:-?\d)?)(?:[Tt ]|$)")  # Python would take any mark for T
_THEN_TIME = r"(?:(?:T|,?\s+)(?P<time>\d\d?:.*))?"
_EITHER_ORDER = re.compile(
    rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{{4}}|(?<=/)\d\d){_THEN_TIME}"
)
_ONE_ORDER = [
    re.compile(pattern + _THEN_TIME)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)(?P<day>)",
        r"(?P<day>\d\d?)[- ](?P<month>[A-Za-z]{3,9})[- ](?P<year>\d{4}|\d\d)",
        r"(?P<month>[A-Za-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
_TIME = re.compile(
    r"(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s?(?:([AP])M)?\s?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?", re.I
)

_COUNT = r"(\d+(?:\.\d+)?)"
_ISO_DURATION = re.compile(
    rf"(-)?P(?=.*\d)(?:{_COUNT}Y)?(?:{_COUNT}M)?(?:{_COUNT}W)?(?:{_COUNT}D)?"
    rf"(?:T(?:{_COUNT}H)?(?:{_COUNT}M)?(?:{_COUNT}S)?)?"
)
_ISO_UNITS = (365.25 * DAY, 365.25 / 12 * DAY, 7 * DAY, DAY, 3600, 60, 1)
_WRITTEN_DURATION = re.compile(r"(?:(-?\d+) days?,? ?)?(?:([-+])?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?")


def parse_date(text: str, day_first: bool) -> datetime | None:
    if len(text := text.strip()) > LONGEST_VALUE:
        return None
    if _ISO_DAY.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if match := _EITHER_ORDER.fullmatch(text):
        day, month = match.group("first", "second") if day_first else match.group("second", "first")
    elif match := next(filter(None, (pattern.fullmatch(text) for pattern in _ONE_ORDER)), None):
        day, month = match.group("day", "month")
    else:
        return None
    year = int(match["year"])
    if len(match["year"]) == 2:
        year = FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100
    clock = parse_time(match["time"]) if match["time"] else time()
    try:
        date = datetime(year, _MONTHS.get(month.lower()) or int(month), int(day or 1))
    except ValueError:
        return None
    return None if clock is None else datetime.combine(date, clock)


def has_short_year(text: str) -> bool:
    matches = (pattern.fullmatch(text.strip()[:LONGEST_VALUE]) for pattern in (_EITHER_ORDER, *_ONE_ORDER))
    return any(match and len(match["year"]) == 2 for match in matches)


def possible_orders(texts: list[str]) -> set[bool] | None:
    """Return the values of `day_first` that fit every date, or None if the order makes no difference."""
    matches = (_EITHER_ORDER.fullmatch(text.strip()) for text in texts if len(text) <= LONGEST_VALUE)
    pairs = {(int(match["first"]), int(match["second"])) for match in matches if match}
    pairs = {(first, second) for first, second in pairs if first != second and 0 < min(first, second) <= 12}
    if not pairs:
        return None
    firsts, seconds = zip(*pairs, strict=True)
    return {day_first for day_first, months in ((True, seconds), (False, firsts)) if max(months) <= 12}


def parse_time(text: str) -> time | None:
    if len(text) > LONGEST_VALUE or not (match := _TIME.fullmatch(text.strip())):
        return None
    hours, rest, half, zone = match.groups(default="")
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours)
    try:
        return time.fromisoformat(f"{hour:02}{rest}{'Z' if zone.isalpha() else zone}")
    except ValueError:
        return None


def seconds_of_day(clock: time) -> float:
    """A time with an offset counts from midnight in UTC."""
    seconds = 3600 * clock.hour + 60 * clock.minute + clock.second + clock.microsecond / 1e6
    return (seconds - (clock.utcoffset() or timedelta()).total_seconds()) % DAY


def parse_duration(text: str) -> float | None:
    """Return the seconds in "P1DT2H", "1 days 02:00:00" or "26:00"."""
    if not 0 < len(text := text.strip()) <= LONGEST_VALUE:
        return None
    if match := _ISO_DURATION.fullmatch(text):
        sign, *counts = match.groups(default="0")
        total = sum(float(count) * unit for count, unit in zip(counts, _ISO_UNITS, strict=True))
        return -total if sign == "-" else total
    if match := _WRITTEN_DURATION.fullmatch(text):
        days, sign, hours, minutes, seconds = match.groups(default="0")
        clock = 3600 * int(hours) + 60 * int(minutes) + float(seconds)
        return DAY * int(days) + (-clock if sign == "-" else clock)
    return None
