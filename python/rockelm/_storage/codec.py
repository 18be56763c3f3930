"""Python values to and from a JSON tree whose arrays are kept beside it, by number."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

from .._common.parameters import check_parameters
from .._common.types import Array
from .schema import check_state, class_named, is_known, state_of


class Writer:
    """Every value that JSON lacks becomes an object with one key, its tag."""

    def __init__(self) -> None:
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
                return {"texts": each([np.frombuffer("".join(value).encode(), np.uint8), ends])}
            case np.ndarray():
                return {"objects": each(value)}
            case sparse.csr_array() | sparse.csr_matrix():
                return {"csr": each([value.data, value.indices, value.indptr, value.shape])}
            case pd.Index():
                levels = [value.get_level_values(level).to_numpy() for level in range(value.nlevels)]
                return {"index": each([levels, list(value.names)])}
            case np.random.RandomState():
                return {"random_state": each(value.get_state())}
            case FrozenEstimator():
                return {"frozen": self.write(value.estimator, where)}
            case _ if is_known(type(value)):
                return {"object": self._write_object(value)}
        kind = f"the function {value.__name__}" if hasattr(value, "__name__") else f"a {type(value).__name__}"
        raise TypeError(
            f"Cannot save {where}: it is or holds {kind}, which rockelm's format cannot store. Use pickle."
        )

    def _write_object(self, value: Any) -> dict[str, Any]:
        name, parts = type(value).__name__, {"state": state_of(value)}
        if isinstance(value, BaseEstimator):
            check_parameters(value)
            parts = {"parameters": value.get_params(deep=False)} | parts
        written = {
            part: {key: self.write(item, f"{name}.{key}") for key, item in items.items()}
            for part, items in parts.items()
        }
        if parts["state"]:
            check_state(name, parts["state"])
        return {"class": name, **written}


def read(tree: Any, array: Callable[[int], Array]) -> Any:
    """Undo `Writer.write`, checking each object's state on the way."""

    def each(items: Any) -> list[Any]:
        return [read(item, array) for item in items]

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
            text = data.tobytes().decode()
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
                return pd.Index(levels[0], name=names[0])
            return pd.MultiIndex.from_arrays(levels, names=names)
        case {"random_state": parts}:
            generator = np.random.RandomState()
            generator.set_state(tuple(each(parts)))
            return generator
        case {"frozen": inner}:
            return FrozenEstimator(read(inner, array))
        case {"object": description}:
            return _read_object(description, array)
    raise ValueError(f"It holds an unknown kind of value: {str(tree)[:60]}.")


def _read_object(description: dict[str, Any], array: Callable[[int], Array]) -> Any:
    def part(name: str) -> dict[str, Any]:
        return {key: read(item, array) for key, item in description[name].items()}

    kind, state = class_named(description["class"]), part("state")
    if state:
        check_state(description["class"], state)
    if not issubclass(kind, BaseEstimator):
        return kind(**state)
    estimator = kind(**part("parameters"))
    check_parameters(estimator)
    vars(estimator).update(state)
    return estimator
