"""Python values to and from a JSON tree whose arrays are kept beside it, by number."""

import math
import re
from collections.abc import Callable
from datetime import date, timezone
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

from .._common.parameters import check_parameters
from .._common.types import Array
from .checks import check_parts
from .format_1 import build_from_format_1
from .format_2 import build_from_format_2
from .records import build
from .schema import name_of, parts_of

_HALF_PAIRS = "surrogatepass"  # text that was cut inside an emoji is still a level


class Writer:
    """Every value that JSON lacks becomes an object with one key, its tag."""

    def __init__(self, keeps_rows: bool) -> None:
        self.keeps_rows = keeps_rows  # the audits of self-tuning models, also inside another estimator
        self.arrays: list[Array] = []
        self._numbers: dict[int, int] = {}  # a shared array is stored once

    def write(self, value: Any, where: str) -> Any:
        def each(items: Any) -> list[Any]:
            return [self.write(item, where) for item in items]

        match value:
            case np.bool_() | np.integer() | np.floating():
                return self.write(value.item(), where)
            case float() if not math.isfinite(value):
                return {"float": str(value)}
            case None | int() | float() | str():
                return value
            case list():
                return each(value)
            case tuple():
                return {"tuple": each(value)}
            case dict():
                return {"dict": [each(item) for item in value.items()]}
            case pd.Series():
                return self.write(value.to_numpy(), where)
            case np.ndarray() if value.dtype != object:
                if id(value) not in self._numbers:
                    self._numbers[id(value)] = len(self.arrays)
                    self.arrays.append(value)
                return {"array": self._numbers[id(value)]}
            case np.ndarray() if all(isinstance(item, str) for item in value):
                ends = np.cumsum([0, *map(len, value)])
                return {
                    "texts": each([np.frombuffer("".join(value).encode(errors=_HALF_PAIRS), np.uint8), ends])
                }
            case np.ndarray():
                return {"objects": each(value)}
            case sparse.csr_array() | sparse.csr_matrix():
                return {"csr": each([value.data, value.indices, value.indptr, value.shape])}
            case pd.Index():
                levels = [_plain_level(value.get_level_values(level)) for level in range(value.nlevels)]
                return {"index": each([levels, list(value.names)])}
            case date() if type(value) is date:
                return {"date": value.isoformat()}
            case np.random.RandomState():
                return {"random_state": each(value.get_state())}
            case FrozenEstimator():
                return {"frozen": self.write(value.estimator, where)}
            case _ if name := name_of(type(value)):
                return {"record": self._write_record(name, value)}
        kind = f"the function {value.__name__}" if hasattr(value, "__name__") else f"a {type(value).__name__}"
        raise TypeError(
            f"Cannot save {where}: it is or holds {kind}, which rockelm's format cannot store. Use pickle."
        )

    def _write_record(self, name: str, value: Any) -> dict[str, Any]:
        if hasattr(value, "_audit_") and not self.keeps_rows:
            value = value._without_rows()
        groups = {"parts": parts_of(name, value)}
        if isinstance(value, BaseEstimator):
            check_parameters(value)
            groups = {"parameters": value.get_params(deep=False)} | groups
        written = {
            group: {key: self.write(item, f"{name}.{key}") for key, item in items.items()}
            for group, items in groups.items()
        }
        if groups["parts"]:
            check_parts(name, groups["parts"])
        return {"kind": name, **written}


def _plain_level(level: pd.Index) -> Any:
    """Return an array or, for a type that NumPy lacks, its name and what it is made of."""
    match level:
        case pd.DatetimeIndex() if level.tz is not None:
            is_fixed = not hasattr(level.tz, "key") and (offset := level.tz.utcoffset(None)) is not None
            zone = timezone(offset) if is_fixed else level.tz  # a fixed offset may have any name
            return ("zoned", level.tz_convert(None).to_numpy(), str(zone))
        case pd.PeriodIndex():
            return ("periods", level.asi8, level.freqstr)
        case pd.CategoricalIndex():
            return ("categories", level.codes, level.categories, bool(level.ordered))
        case pd.IntervalIndex():
            return ("intervals", level.left, level.right, level.closed)
        case _ if not isinstance(level.dtype, np.dtype):
            return ("typed", level.to_numpy(object, na_value=None), str(level.dtype))
    return level.to_numpy()


def _zoned(instants: pd.DatetimeIndex, zone: str) -> pd.DatetimeIndex:
    """dateutil names a zone by its file. In a zone that is unknown here, the instants stay in UTC."""
    try:
        return instants.tz_convert(re.sub(r"tzfile\('(?:.*zoneinfo/)?(.*)'\)", r"\1", zone))
    except (KeyError, ValueError, OSError):
        return instants


def _pandas_level(plain: Any) -> pd.Index:
    match plain:
        case ("zoned", moments, zone):
            return _zoned(pd.DatetimeIndex(moments, tz="UTC"), zone)
        case ("periods", ordinals, frequency):
            return pd.PeriodIndex.from_ordinals(ordinals, freq=frequency)
        case ("categories", codes, categories, ordered):
            return pd.Index(pd.Categorical.from_codes(codes, categories, ordered))
        case ("intervals", left, right, closed):
            return pd.IntervalIndex.from_arrays(left, right, closed)
        case ("typed", values, dtype):
            # "str" is pandas 3's own type of text, which pandas 2 would take as an order to spell out None.
            return pd.Index(values, dtype=None if dtype == "str" else dtype)
    return pd.Index(plain, tupleize_cols=False)


def read(tree: Any, array: Callable[[int], Array], version: int) -> Any:
    """Undo the `Writer.write` of the format `version`, checking each record's parts on the way."""

    def each(items: Any) -> list[Any]:
        return [read(item, array, version) for item in items]

    def named(items: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(items, each(items.values()), strict=True))

    match tree:
        case None | int() | float() | str():
            return tree
        case list():
            return each(tree)
        case {"float": text}:
            return float(text)
        case {"tuple": items}:
            return tuple(each(items))
        case {"dict": items}:
            return dict(each(items))
        case {"array": number}:
            return array(number)
        case {"texts": parts}:
            data, ends = each(parts)
            text = data.tobytes().decode(errors=_HALF_PAIRS)
            if np.any(np.diff(ends.astype(np.int64), prepend=0, append=len(text)) < 0):
                raise ValueError("Its texts overlap.")
            return np.array([text[start:end] for start, end in pairwise(ends)], dtype=object)
        case {"objects": items}:
            return np.fromiter(each(items), dtype=object)
        case {"csr": parts}:
            data, indices, starts, shape = each(parts)
            matrix = sparse.csr_array((data, indices, starts), shape=shape)
            matrix.check_format()
            return matrix
        case {"index": parts}:
            levels, names = each(parts)
            if len(levels) == 1:
                return _pandas_level(levels[0]).rename(names[0])
            return pd.MultiIndex.from_arrays(list(map(_pandas_level, levels)), names=names)
        case {"random_state": parts}:
            generator = np.random.RandomState()
            generator.set_state(tuple(each(parts)))
            return generator
        case {"frozen": inner}:
            return FrozenEstimator(read(inner, array, version))
        case {"date": text}:
            return date.fromisoformat(text)
        case {"record": record} if version > 1:
            built = build_from_format_2 if version == 2 else build
            return built(record["kind"], named(record["parts"]), named(record.get("parameters", {})))
        case {"object": record} if version == 1:
            return build_from_format_1(
                record["class"], named(record["state"]), named(record.get("parameters", {}))
            )
    raise ValueError(f"It holds an unknown kind of value: {str(tree)[:60]}.")
