"""OSQP, made safe for threads and Ctrl-C."""

import os
import signal
from threading import Lock

import osqp

from .._common.types import Array, Table

_SETTINGS = {
    "eps_abs": 1e-6,
    "eps_rel": 1e-6,
    "max_iter": 20_000,
    "adaptive_rho_interval": 50,  # the default may depend on timing
    "verbose": False,
}
_SOLVED = ("solved", "solved inaccurate")  # the second is within ten times the tolerances

# A solve replaces the handler of SIGINT, and keeps the old one in a global. Of two that overlap, the last
# would "restore" OSQP's own for good. So would a fork during a solve.
_solving = Lock()
os.register_at_fork(
    before=_solving.acquire, after_in_parent=_solving.release, after_in_child=_solving.release
)


def solve_qp(P: Table, q: Array, A: Table, lower: Array, upper: Array) -> tuple[Array, set[str]]:
    """Minimise ``x'Px/2 + q'x`` over ``lower <= Ax <= upper``. Return x, and OSQP's reason if it gave up."""
    while True:
        solver = osqp.OSQP()
        solver.setup(P, q, A, lower, upper, **_SETTINGS)
        with _solving:
            result = solver.solve(raise_error=False)
        if result.info.status != "interrupted":
            return result.x, {result.info.status}.difference(_SOLVED)
        signal.raise_signal(signal.SIGINT)  # for the program's own handler, in its main thread
