"""What each effort spends."""

from dataclasses import dataclass, replace
from math import inf

from .._learners.generation import Round


@dataclass(frozen=True)
class Effort:
    n_folds: int  # each has its own features and trees, so more of them make a better mean
    rounds: tuple[Round, ...]  # of generated features
    depth_changes: tuple[int, ...]  # one set of trees for each, beside the depth that suits the rows
    rate_factor: float  # on the trees' learning rate
    node_factor: float  # on the nodes of kernels and probes
    # Formulas that were chosen on few or noisy rows can mislead, which trees without them insure against.
    most_rows_for_plain_trees: float = 0
    tunes_kernels: bool = True  # or has one, and does not learn the columns' relevance for it
    reads_all_rows: bool = True  # or only the sample
    of_backtest: str = "low"  # the effort of the back-test, where the user named the time


# From the quickest. Only a time limit takes the first.
EFFORTS = {
    "minimal": Effort(2, (), (0,), 4.0, 0.25, reads_all_rows=False, of_backtest="minimal"),
    "low": Effort(2, (Round(100, 15, 15, 15),), (0,), 2.0, 1.0),
    "medium": Effort(4, (Round(170, 30, 20, 30),), (0,), 1.0, 1.0, 5000),
    "high": Effort(12, (Round(300, 60, 30, 40),) * 2, (0, 2), 0.6, 1.0, inf),
}

_TINY_TABLE = 2000  # rows. So few are quick to fit, and a fold can spare few of them.
_ON_TINY_TABLES = {"low": replace(EFFORTS["low"], n_folds=4, rounds=())}
# On larger ones, these steps took a fifth of a classifier's time for almost no gain.
_FOR_CLASSES = {"low": replace(EFFORTS["low"], rounds=(Round(50, 15, 10, 10),), tunes_kernels=False)}
# A regressor's trees run about three times as long as a classifier's.
_FOR_NUMBERS = {"high": replace(EFFORTS["high"], n_folds=6)}


def effort_for(name: str, n_rows: int, has_classes: bool) -> Effort:
    variants = _ON_TINY_TABLES if n_rows <= _TINY_TABLE else _FOR_CLASSES if has_classes else _FOR_NUMBERS
    return variants.get(name, EFFORTS[name])
