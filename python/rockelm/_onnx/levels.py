"""Target encodings. Their keys are the bits and hashes of cpp/generation/levels.cpp, found by arithmetic."""

from functools import reduce

import numpy as np

from .._common.types import Array
from .._table.kinds.category import UNSEEN
from .._table.target_encoding import TargetEncoding
from .graph import Value

_POWERS = 2.0 ** np.arange(-1022, 1024)  # each the least number with its exponent
_SPLITMIX_STEP, _SPLITMIX = 0x9E3779B97F4A7C15, [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)]
_INFINITY = np.array(np.inf).view(np.int64)


def target_encoded(encoding: TargetEncoding, numbers: Value | None, codes: Value | None) -> Value:
    lacked, unseen = len(encoding.levels), len(encoding.levels) + 1
    own = codes.take(encoding.codes) if codes and len(encoding.codes) else None
    if numbers and len(encoding.numbers):
        cells = numbers.take(encoding.numbers)
        is_one = own is None and len(encoding.numbers) == 1
        level = _level_of_number(cells, encoding.levels) if is_one else _level_of_cross(cells, own, encoding)
        level = level.replaced(level < 0, unseen)
    else:
        assert own is not None
        if len(encoding.codes) > 2:
            level = _level_of_cross(None, own, encoding)
        else:
            level = (own @ (1 << 32 * np.arange(len(encoding.codes)))[::-1, None]).position_among(
                encoding.levels
            )
        level = level.replaced(level < 0, lacked).replaced(
            own.op("ReduceMin", np.array([1])).equals(UNSEEN), unseen
        )
    return level.reshape(-1).look_up(np.vstack([encoding.table, encoding.unseen]))


def _level_of_number(x: Value, levels: Array) -> Value:
    """A number also matches its float32, whichever of them training had."""
    with np.errstate(over="ignore"):
        singles = levels.view(float).astype(np.float32).astype(float).view(np.int64)
    _, single, counts = np.unique(singles, return_inverse=True, return_counts=True)
    keys, rounded = (_bits(each).replaced(x.is_nan(), _INFINITY) for each in (x, _as_single(x)))
    near = rounded.position_among(np.where(counts[single] > 1, -1, singles))
    near = near.replaced(~(keys.equals(rounded) | near.look_up(np.r_[levels, -1]).equals(rounded)), -1)
    exact = keys.position_among(levels)
    return exact.replaced(exact < 0, near)


def _level_of_cross(numbers: Value | None, codes: Value | None, encoding: TargetEncoding) -> Value:
    parts = [_as_single(numbers).replaced(numbers.op("Round").equals(numbers), numbers)] if numbers else []
    parts += [codes.astype(np.float64)] if codes else []
    cells, width = parts[0].graph.join(parts), len(encoding.numbers) + len(encoding.codes)
    salt = _scrambled_constants(np.array([_SPLITMIX_STEP], np.uint64))
    salts = _scrambled_constants(salt + np.arange(width, dtype=np.uint64)).view(np.int64)
    terms = _scrambled(_bits(cells).replaced(cells.is_nan(), 1).op("BitwiseXor", salts)).replaced(
        cells.equals(0), 0
    )
    total = reduce(Value.__add__, (terms.take([j]) for j in range(width))) + salt.view(np.int64)
    return _scrambled(total).position_among(encoding.levels)


def _as_single(x: Value) -> Value:
    return x.astype(np.float32).astype(np.float64)


def _bits(x: Value) -> Value:
    """Return the bits of normal numbers and of 0. Those of NaN are of no use."""
    size = x.op("Abs").clip(0, np.finfo(float).max).replaced(x.is_nan(), 0)
    exponent = size.count_below(np.nextafter(_POWERS, 0)[None])
    fraction = (size / exponent.look_up(np.r_[1, _POWERS]) - 1) * 2.0**52
    bits = (
        exponent * (1 << 52) + fraction.astype(np.int64) + (x < 0).astype(np.int64) * np.iinfo(np.int64).min
    )
    return bits.replaced(exponent < 1, 0)


def _scrambled(x: Value) -> Value:
    for shift, factor in _SPLITMIX:
        shifted = x.astype(np.uint64).op("BitShift", np.array(shift, np.uint64), direction="RIGHT")
        x = x.op("BitwiseXor", shifted.astype(np.int64)) * np.array(factor, np.uint64).view(np.int64)
    return x


def _scrambled_constants(x: Array) -> Array:
    for shift, factor in _SPLITMIX:
        x = (x ^ x >> np.uint64(shift)) * np.uint64(factor)
    return x
