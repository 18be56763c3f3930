"""The papers' generated data sets, and a loader for public benchmarks."""

from ._benchmarks import load_benchmark
from ._generators import make_banana, make_boundary_noise, make_ndc, make_xor

__all__ = ["load_benchmark", "make_banana", "make_boundary_noise", "make_ndc", "make_xor"]
