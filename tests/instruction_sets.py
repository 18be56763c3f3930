"""A fixture that repeats a test on each instruction set that this processor has."""

import pytest

from rockelm import _core


@pytest.fixture(params=_core.instruction_sets())
def instruction_set(request):
    _core.use_instruction_set(request.param)
    yield
    _core.use_instruction_set(_core.instruction_sets()[-1])
