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
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_YEAR, _MONTH = r"(?P<year>\d{4}|\d\d)", r"(?P<month>[A-Za-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_FORMS = [
    re.compile(_WEEKDAY + form + r"(?:(?:[T:]|,?\s+)(?P<time>\d\d?:.*))?")
    for form in (
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",  # day and month in either order
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?|[A-Za-z]{3})(?P=mark)(?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d|[A-Za-z]{3})(?P<day>)",
        r"(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)(?P<day>)",
        rf"{_DAY}[-/ ]?{_MONTH}(?:[-/ ]|, )?{_YEAR}",
        rf"{_MONTH}[-/ ]{_DAY}(?:[-/ ]|, ){_YEAR}",
        rf"{_MONTH}(?:[-/]| ?(?=\d{{4}})){_YEAR}(?P<day>)",  # "Aug 12" is a day, and has no year
    )
]
FORMS_OF_FORMAT_2 = re.compile(  # the beginnings by which a model of that format knows a date
    r"\s*(?:\d{4}(?:[-/.]\d\d?[-/.]\d\d?|-?W\S+|-?\d\d-?\d\d|-\d\d)|[A-Za-z]+\.? \d\d?,? \d{4}"
    r"|\d\d?(?:[-/.]\d\d?[-/.]\d{4}|/\d\d?/\d\d|[- ][A-Za-z]+[- ]\d+))(?:$|[Tt,\s])"
)
_TIME = re.compile(
    r"(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s?(?:([AP])M)?\s?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?", re.I
)

_COUNT = r"(\d+(?:\.\d+)?)"
_ISO_DURATION = re.compile(
    rf"(-)?P(?=.*\d)(?:{_COUNT}Y)?(?:{_COUNT}M)?(?:{_COUNT}W)?(?:{_COUNT}D)?"
    rf"(?:T(?:{_COUNT}H)?(?:{_COUNT}M)?(?:{_COUNT}S)?)?"
)
_ISO_UNITS = (365.25 * DAY, 365.25 / 12 * DAY, 7 * DAY, DAY, 3600, 60, 1)
_SHORT_CLOCK, _LONG_CLOCK = re.compile(r"\d+:[0-5]\d"), re.compile(r"(\d\d?):\d\d:\d\d(?:\.\d+)?")
_WRITTEN_DURATION = re.compile(r"(?:(-?\d+) days?,? ?)?(?:([-+])?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)?")


def parse_date(text: str, day_first: bool) -> datetime | None:
    if _ISO_DAY.match(text := text.strip()):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    matches = (form.fullmatch(text) for form in _FORMS if len(text) <= LONGEST_VALUE)
    if not (fields := next((match.groupdict("") for match in matches if match), {})):
        return None
    names = ("day", "month") if "day" in fields else ("first", "second") if day_first else ("second", "first")
    day, month = (fields[name] for name in names)
    year = int(fields["year"])
    if len(fields["year"]) == 2:
        year = FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100
    clock = parse_time(fields["time"]) if fields["time"] else time()
    with suppress(ValueError):
        date = datetime(year, _MONTHS.get(month.lower()) or int(month), int(day or 1))
        return None if clock is None else datetime.combine(date, clock)
    return None


def possible_orders(texts: list[str]) -> set[bool] | None:
    """Return the values of `day_first` that fit every date, or None if the order makes no difference."""
    matches = (_FORMS[0].fullmatch(text.strip()) for text in texts if len(text) <= LONGEST_VALUE)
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
    hour = int(hours) % 12 + 12 * (half in "Pp") if half and int(hours) <= 12 else int(hours)
    with suppress(ValueError):
        return time.fromisoformat(f"{hour:02}{rest}{'Z' if zone.isalpha() else zone}")
    return None


def mixed_clock(texts: list[str]) -> str | None:
    """Return a text such as "59:30" that stands beside "1:02:10", and beside none such as "0:59:30"."""
    hours = [int(clock[1]) for clock in map(_LONG_CLOCK.fullmatch, texts) if clock]
    return max(filter(_SHORT_CLOCK.fullmatch, texts), default=None) if hours and min(hours) > 0 else None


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


DIGIT_FORMS = ("yyyymmdd", "yyyymm", "yyyyww")


def parse_digits(text: str, form: str) -> datetime | None:
    """Read a date in one of the `DIGIT_FORMS`. Weeks count from 1 January, which is near enough."""
    if len(text) != len(form) or not re.fullmatch(r"(?:19|20)[0-9]+", text):
        return None
    year, period = int(text[:4]), int(text[4:6])
    if form == "yyyyww":
        return datetime(year, 1, 1) + timedelta(weeks=period - 1) if period <= 53 else None
    with suppress(ValueError):
        return datetime(year, period, int(text[6:] or 1))
    return None
