"""What each effort spends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    n_folds: int  # each has its own features and trees, so more of them make a better mean
    generation_rounds: int
    depth_changes: tuple[int, ...]  # one set of trees for each, beside the depth that suits the rows
    rate_factor: float  # on the trees' learning rate
    node_factor: float  # on the nodes of kernels and probes
    reads_all_rows: bool = True  # or only the sample


# From the quickest. Only a time limit takes the first.
EFFORTS = {
    "minimal": Effort(2, 0, (0,), 4.0, 0.25, reads_all_rows=False),
    "low": Effort(4, 0, (0,), 1.6, 0.7),
    "medium": Effort(4, 1, (0,), 1.0, 1.0),
    "high": Effort(8, 2, (-1, 2), 0.6, 1.0),
}
