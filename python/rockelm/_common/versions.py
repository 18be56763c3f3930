"""What a bug report needs to say about an installation."""

import platform
from importlib import metadata

from threadpoolctl import threadpool_info

from .. import __version__, _core
from .runtime import thread_budget


def show_versions() -> None:
    """Print the versions of rockelm and its dependencies, and the code that does the arithmetic."""
    build = _core.build_info()
    own = f"rockelm's {build['instruction_set']} kernels"
    libraries = [
        f"{pool['internal_api']} {pool['version']} ({pool['filepath']})"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    ]
    lines = {
        "rockelm": __version__,
        "Python": f"{platform.python_version()} on {platform.platform()}",
        **{name: metadata.version(name) for name in ("numpy", "scipy", "scikit-learn", "pandas", "osqp")},
        "compiler": build["compiler"],
        "Eigen": build["eigen"],
        "instruction set": build["instruction_set"],
        "layers, ridge": own,
        "Gram, Cholesky": own if build["own_tiles"] else build["level3"],
        "hinge whitening": build["level3"],
        "BLAS": ", ".join(libraries) or "SciPy's, not identified",
        "threads": thread_budget(),
    }
    print("\n".join(f"{name:>16}: {value}" for name, value in lines.items()))
