"""Every constant of the search, with its reason. docs/accuracy.md measures what each step gains."""

from dataclasses import dataclass
from typing import Any

from .._common import training_set

# Rows

SAMPLE_ROWS = training_set.SAMPLE_ROWS  # choices made on these hold for any more
SMALL_TABLE = 5000  # rows, up to which more layers are affordable, and their variety pays
PROBE_ROWS = 4000  # enough to rank the columns and to aim, at a fifth of the cost of the sample
ROWS_PER_LEVEL = 2000  # a level's mean is then known to a fiftieth of the target's deviation
MOST_LEVEL_ROWS = 1_000_000  # that the encoder learns levels and words from, in about a second a column
PIECE_ROWS = 50_000  # at a time, in a pass over a large table: a fold of them maps to some tens of megabytes
LAYER_FOLDS = 4  # more gained nothing, and four keep up to four threads busy

# Layers of nodes, each as (kind, factor on the usual gamma, power of the relevance). A power below 1
# allows for the relevance being an estimate, and the layers without any insure against its errors.

RBF_WIDTH = 1.5  # with a tuned ridge, nodes a little narrower than the twin models' fit better
FIRST_PROBE = ("ranks", 1.0, 0.0)  # assumes nothing of the columns' distributions
SECOND_PROBE = ("laplace", 1.0, 0.75)
SMALL_RECIPES = [
    FIRST_PROBE,
    ("whitened", RBF_WIDTH, 0.0),
    ("laplace", 1.0, 0.5),
    ("rbf", RBF_WIDTH, 0.5),
    ("rbf", 3 * RBF_WIDTH, 0.5),
]
LARGE_RECIPES = [("whitened", RBF_WIDTH, 0.0), ("rbf", RBF_WIDTH, 0.75)]  # those least like the trees
SPARSE_RECIPES = [("laplace", 1.0, 0.0), ("rbf", 0.5, 0.0), ("rbf", RBF_WIDTH, 0.0)]
WIDE_TABLE = 500  # columns, beyond which whitening costs more than it gives

SEARCH_NODES = 400  # enough to tell which layers are worth more
# A layer that is the whole blend, and whose error rises by HALVING_GAIN with half its nodes, gets FULL_NODES.
FULL_NODES, HALVING_GAIN = 1000, 0.05
MOST_GROWTH = 2.5  # times FULL_NODES, for numbers on a small table, where only the nodes' cube costs much
LEAST_GROWTH = 1.1  # a smaller rise in nodes is not worth another fit
LEAST_GROWING_WEIGHT = 0.25  # in the blend: a lighter layer's added nodes change too little for their cost
SQUARE_MATRICES = 20  # of the nodes' size, alive at once: Gram matrices by fold, the penalty and factors

FIRST_RIDGE = 0.3  # in units of one row's weight: the best is usually within a step or two of it
RIDGE_STEP = 4.0  # the held-out error is flat within this factor of the best ridge
# A stiffer fit is nearly the mean, whose held-out values fall as the row's own target rises. Their order
# would then be worse than chance, and the link can flatten a fit just as well.
MOST_RIDGE_PER_ROW = 0.01
CENTRE_JITTER = 1e-6  # keeps the penalty definite where centres nearly coincide
NODE_VARIANCE = 0.25  # of a step or a sigmoid. Summed over nodes, it plays the part of a kernel's 1.

RELEVANCE_ROWS = 500  # that swap cells: a column's relevance is then known to about a tenth
LEAST_RELEVANCE_ROWS, RELEVANCE_CELLS = 100, 20_000  # a wide table swaps fewer rows, for a bounded cost

# The grown layer

LEAST_TREE_ROWS = 500  # on fewer, trees win weight in the blend only by chance
LEAST_BINS, MOST_BINS, ROWS_PER_BIN = 64, 254, 30  # finer bins than the rows can support only add noise
# The rows that choose a tree's splits. More cost time, and vary the trees less.
SPLIT_SHARE, MOST_SPLIT_ROWS = 0.35, 20_000
MOST_RATE_FACTOR = (
    2.5  # beyond the sample's size the rate rises with the root of the rows, as a leaf's noise falls
)


@dataclass(frozen=True)
class TreePlan:
    growth: dict[str, Any]  # the core's TreeOptions
    stopping: dict[str, Any]  # and its StoppingRule
    # The mean of the folds overfits later than each of them, so it keeps up to this many times their best
    # length, as far as the patience let them grow.
    overrun: float
    # Held-out trees have seen three folds and stand alone, whereas new rows get the mean of four models. The
    # blend takes this share of the error that they share with no other layer for variance that the mean
    # removes. On a small table the correction can add more noise to the weights than it is worth.
    variance: float = 0.0
    small_table_variance: float = 0.0
    bounded: bool = False  # whether rows are weighted by the task's bounded loss, around earlier estimates


_GROWTH = {
    "depth": 6,  # 5 lost accuracy, and 8 gained none for twice the time
    "rate": 0.06,  # 0.1 had a worse log loss, and saved little time
    "speedup": 0.006,  # a table that still gains after many trees has little noise, and can take longer steps
    "l2": 2.0,  # about ten rows of a balanced class: a leaf of fewer mostly keeps to zero
    "gain_noise": 1.0,  # splits that differ by less than chance are taken in turn, which varies the trees
    "column_share": 0.35,  # lets weaker columns be heard, and cuts the time
    "by_gain": 0.3,  # so that one strong column among many useless ones is in most trees
    "leaf_rows": 1 << 20,  # a quarter of this left enough noise in the leaves to lose accuracy
}
_STOPPING = {
    "most_trees": 1000,
    "trees_per_check": 10,  # a check costs about as much as a tree
    "patience": 5,
    "least_gain": 3e-4,  # far below the sampling error of the loss
}
CLASS_TREES = TreePlan(_GROWTH, _STOPPING, overrun=1.4, variance=0.25)  # longer runs are overconfident
NUMBER_TREES = TreePlan(
    _GROWTH | {"l2": 1.0},  # a row's curvature is 1 here, and at most a quarter for classes
    _STOPPING | {"patience": 14},  # makes room for the overrun
    overrun=2.5,  # squares forgive a long run, which leaves more variance in each fold
    variance=0.35,
    small_table_variance=0.35,
    bounded=True,
)
SPREAD_TREES = TreePlan(  # the size of a residual is a weak signal, for which few small trees do
    _GROWTH | {"depth": 4, "rate": 0.2},
    _STOPPING | {"most_trees": 100, "patience": 1, "least_gain": 2e-3},
    overrun=1.4,
)

# The blend

BLEND_SHRINKAGE = 1.0  # toward equal weights, over the square root of the rows: the size of an error's noise
SLIGHT_WEIGHT = 0.05  # a layer with less is not worth its time at prediction

# Classes

CURVATURE_FLOOR = 0.15  # of the prior's curvature. Undamped Newton steps diverge on confident rows.
SCORE_KNEE = 0.02  # least-squares estimates of a probability below this are mostly noise
BIAS_PRIOR = 10.0  # rows' worth of belief that held-out estimates already have the classes' shares
ROBUSTNESS_PER_NOISE = 5.0  # full robustness when a fifth of the labels look wrong
NEGLIGIBLE_ROBUSTNESS = 0.1  # below it, a refit would change almost nothing

# Numbers

BULK_TAIL = 0.03  # compressed at each end for the first fit: slips of a decimal point are rarely more
MOST_BULK_TAIL = 0.1  # of the values beside an atom: more would flatten what little they tell
LARGEST_TARGET = 1e6  # in spreads. It is wrong by any measure, and its square fits single precision.
# Trees turn the last bit of a target into other splits. On this grid, its units change no bit.
TARGET_GRID = 2.0**-20
ROWS_PER_KNOT, MOST_KNOTS = 150, 20  # a median of 150 residuals is good to a tenth
# The ends get knots of their own, from so few rows, if their scale is this many times the next knot's.
LEAST_TAIL_ROWS, TAIL_EXCESS = 9, 3.0  # chance, or a tenth of wrong targets, seldom does that
SCALE_FLOOR = 0.3  # of the mean scale, so that a stretch of exact fits does not condemn every small miss
LEAST_SCALE = 1e-6  # in spreads, for targets that are fitted exactly
LEAST_JUDGED_ROWS = 5  # the residuals of fewer say nothing of which row is wrong
RESIDUAL_DOF = 10  # heavier tails would explain slips away, and lighter ones would condemn hard rows
LEAST_SIDE, MOST_SKEW = 0.2, 1.5  # bounds on the skew's estimate; 1.5 is a lognormal with a mean of 3 medians
ATOM_SHARE = 0.25  # of the rows at one value, such as no claim, which are then left out of the scale
MOST_WRONG = 0.4  # nearer a half, right and wrong targets could change places
FULL_CUT = 3.2  # deviations, at which a row is as likely wrong as right if a tenth are: that is robustness=1
SF_PER_CUT = 1.1  # the SF weight falls slowly, so it must be down to a third where the odds are even
REWEIGHTING_TOL, REWEIGHTING_STEPS = 1e-4, 100  # the gain left at that tolerance is far below the noise
SLOPE_PRIOR = 20.0  # residuals' worth of belief that the blend needs no stretching
SPREAD_OFFSET = 0.2  # keeps the log of a residual near 0 from swamping the others
SPREAD_STRETCH = 1.4  # undoes how that offset flattens the log
MOST_LOG_SPREAD = 3.0
