"""Generated features that are arithmetic on numbers. The core's formulas.hpp defines the steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from .. import _core
from .._common.picklable import Picklable
from .._common.runtime import runtime
from .._common.types import Array

NUMBER, GROUP_MEAN, SUM, PRODUCT, RATIO = range(5)


@dataclass(frozen=True)
class Formulas(Picklable):
    steps: Array  # a row each: the operation, its left and right operands, and its number of constants
    constants: Array
    outputs: Array  # the steps whose values are features

    def __len__(self) -> int:
        return len(self.outputs)

    @classmethod
    def of(cls, compiled: _core.Formulas) -> Self:
        return cls(*compiled.arrays())

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty((0, 4), np.int32), np.empty(0), np.empty(0, np.int32))

    @cached_property
    def compiled(self) -> _core.Formulas:
        return _core.Formulas(self.steps, self.constants, self.outputs)

    def __call__(self, numbers: Array, codes: Array) -> Array:
        return self.compiled.values(numbers, codes, runtime())

    def with_numbers(self, columns: Array) -> Self:
        """Add these columns of numbers to the outputs, each by the step that reads it already, if any."""
        steps = self.steps.tolist()
        reads = [[NUMBER, column, 0, 0] for column in columns.tolist()]
        steps += [step for step in reads if step not in steps]
        outputs = np.r_[self.outputs, [steps.index(step) for step in reads]]
        return type(self)(np.array(steps, np.int32).reshape(-1, 4), self.constants, outputs.astype(np.int32))

    def selected(self, outputs: Array) -> Self:
        return self.of(self.compiled.selected(outputs))

    @property
    def group_columns(self) -> Array:
        """The columns of codes that it reads."""
        return np.asarray(self.steps[self.steps[:, 0] == GROUP_MEAN, 2])

    def expressions(self, number_names: Sequence[str], code_names: Sequence[str]) -> list[str]:
        """Write each output with the usual precedence, such as ``(debt - cash) / income``."""
        texts: list[str] = []

        def operand(step: int, *bracketed: int) -> str:
            return f"({texts[step]})" if self.steps[step, 0] in bracketed else texts[step]

        first_constants = np.cumsum(self.steps[:, 3]) - self.steps[:, 3]
        for (operation, left, right, _), first in zip(self.steps.tolist(), first_constants, strict=True):
            if operation == NUMBER:
                text = number_names[left]
            elif operation == GROUP_MEAN:
                text = f"mean({number_names[left]} by {code_names[right]})"
            elif operation == SUM:
                factor = self.constants[first]
                scale = "" if abs(factor) == 1 else f"{abs(factor):g} * "
                text = f"{texts[left]} {'-' if factor < 0 else '+'} {scale}{operand(right, SUM)}"
            else:
                sign = "*" if operation == PRODUCT else "/"
                text = f"{operand(left, SUM)} {sign} {operand(right, SUM, PRODUCT, RATIO)}"
            texts.append(text)
        return [texts[step] for step in self.outputs]
