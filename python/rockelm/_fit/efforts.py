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
    # A classifier's kernels gain little from relevance beside trees, and learning it takes a tenth of a fit.
    learns_class_relevance: bool = True
    reads_all_rows: bool = True  # or only the sample
    of_backtest: str = "low"  # the effort of the back-test, where the user named the time
    on_tiny_tables: "Effort | None" = None


_TINY_TABLE = 2000  # rows. So few are quick to fit, and a fold can spare few of them.
_MOST_NUMBER_FOLDS = 6  # a regressor's trees run about three times as long as a classifier's

# From the quickest. Only a time limit takes the first.
EFFORTS = {
    "minimal": Effort(2, (), (0,), 4.0, 0.25, reads_all_rows=False, of_backtest="minimal"),
    "low": Effort(
        2,
        (Round(100, 15, 15, 15),),
        (0,),
        2.0,
        1.0,
        learns_class_relevance=False,
        on_tiny_tables=Effort(4, (), (0,), 2.0, 1.0),
    ),
    "medium": Effort(4, (Round(170, 30, 20, 30),), (0,), 1.0, 1.0, 5000),
    "high": Effort(12, (Round(300, 60, 30, 40),) * 2, (0, 2), 0.6, 1.0, inf),
}


def effort_for(name: str, n_rows: int, has_classes: bool) -> Effort:
    effort = EFFORTS[name]
    if n_rows <= _TINY_TABLE:
        return effort.on_tiny_tables or effort
    return effort if has_classes else replace(effort, n_folds=min(effort.n_folds, _MOST_NUMBER_FOLDS))
