"""From the graph's inputs, one for each of the user's columns, to numbers and codes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._table.kinds import Column, IgnoredColumn, NumberColumn, NumberOrWordColumn
from .._table.kinds.calendar import DAY
from .._table.kinds.category import CodedColumn
from .._table.kinds.dates import DateColumn, DurationColumn, TimeColumn
from .._table.kinds.digests import PREFIXES, hashes_in, is_digest
from .graph import Graph, Value

_UNITS: dict[type, float] = {NumberColumn: 1, TimeColumn: 3600, DurationColumn: DAY}
_ZONE_YEARS = "1900", "2100"  # between which a time zone's changes are followed
_DAYS_FROM_MARCH_0 = 719_468  # to 1970
_DAYS_IN_400_YEARS = 146_097


def read_columns(
    graph: Graph, columns: Sequence[Column], names: Sequence[str]
) -> tuple[list[Value], list[Value]]:
    """Return the numbers and the codes. A column that gives neither has no input."""
    numbers, codes = [], []
    for column, name in zip(columns, names, strict=True):
        if isinstance(column, NumberOrWordColumn):
            raise ValueError(
                f"Column {name!r} mixes numbers and words, which ONNX cannot take apart. Split it in two, or "
                "list it in categorical_features, and fit again."
            )
        if isinstance(column, DateColumn):
            numbers += _date_parts(graph.input(name, np.float64), column)
        elif not isinstance(column, CodedColumn | IgnoredColumn):
            numbers.append(graph.input(name, np.float64) / _UNITS[type(column)])
        elif column.n_numbers or column.n_levels:
            texts = graph.input(name, object)
            numbers += [texts.equals("").astype(np.float64)] if column.n_numbers else []
            codes += [_codes(texts, column)] if isinstance(column, CodedColumn) and column.n_levels else []
    return numbers, codes


def _codes(texts: Value, column: CodedColumn) -> Value:
    """A rare level is known only by its digest."""
    levels = column.levels.tolist()
    named = [code for code, level in enumerate(levels) if not is_digest(level)]
    spelled = [levels[code].encode(errors="replace").decode() for code in named]
    codes = texts.position_among(spelled).look_up(np.array([*named, -1]))
    if not (rare := [code for code, level in enumerate(levels) if is_digest(level)]):
        return codes
    prefixed = (texts.graph.constant(np.array([each], object)).op("StringConcat", texts) for each in PREFIXES)
    high, low = (
        each.op("MurmurHash3", seed=0, positive=1, dtype=np.uint32).astype(np.uint64) for each in prefixed
    )
    keys = (
        high.op("BitShift", np.array(32, np.uint64), direction="LEFT").op("BitwiseOr", low).astype(np.int64)
    )
    known = np.array([hashes_in(levels[code]) for code in rare], np.uint64).view(np.int64)
    return codes.replaced(codes < 0, keys.position_among(known).look_up(np.array([*rare, -1])))


def _date_parts(timestamps: Value, column: DateColumn) -> list[Value]:
    is_missing = timestamps.is_nan()
    seconds = _wall_clock(timestamps.replaced(is_missing, 0), column.zone)
    days = _floor(seconds / DAY)
    day_of_year = _day_of_year(days).astype(np.int64)

    def part(name: str) -> Value:
        match name:
            case "days":
                return seconds / DAY - column.origin
            case "weekday":
                return days + 3 - 7 * _floor((days + 3) / 7)
            case "hour":
                return (seconds - days * DAY) / 3600
        return day_of_year.look_up(column.through_a_leap_year(name))

    return [part(name).replaced(is_missing, np.nan) for name in column.parts]


def _wall_clock(timestamps: Value, zone: str) -> Value:
    """Offsets change on the hour or the half hour, and stay for days."""
    if not zone:
        return timestamps

    def offsets(moments: pd.DatetimeIndex) -> np.ndarray:
        local = moments.tz_localize("UTC").tz_convert(pd.DatetimeTZDtype(tz=zone).tz).tz_localize(None)
        return np.asarray((local - moments).total_seconds())

    days = pd.date_range(*_ZONE_YEARS)
    changing = days[:-1][np.diff(offsets(days)) != 0].to_numpy()[:, None] + np.arange(49) * np.timedelta64(
        30, "m"
    )
    moments = days[:1].append(pd.DatetimeIndex(changing.ravel()))
    found = offsets(moments)
    changes = np.flatnonzero(np.diff(found)) + 1
    starts = np.asarray((moments[changes] - pd.Timestamp(0)).total_seconds())
    period = timestamps.count_below(np.r_[np.nextafter(starts, -np.inf), np.inf][None])
    return timestamps + period.look_up(found[np.r_[0, changes]])


def _day_of_year(days: Value) -> Value:
    """Count from 0, as in a leap year. Years are taken to begin in March, so that a leap day comes last."""
    counted = days + _DAYS_FROM_MARCH_0
    in_era = counted - _DAYS_IN_400_YEARS * _floor(counted / _DAYS_IN_400_YEARS)
    year = _floor((in_era - _floor(in_era / 1460) + _floor(in_era / 36_524) - _floor(in_era / 146_096)) / 365)
    since_march = in_era - (365 * year + _floor(year / 4) - _floor(year / 100))
    return since_march + 60 - 366 * _floor((since_march + 60) / 366)


def _floor(values: Value) -> Value:
    return values.op("Floor")
