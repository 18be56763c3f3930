"""Growing the grown layer, on as many rows as fit in memory."""

from functools import partial

import numpy as np

from .. import _core
from .._common.rows import Blocks
from .._common.runtime import side_by_side, working_bytes
from .._common.types import Array
from .._layers.layer import Layer
from .._layers.trees import Binning, Trees, unordered_columns
from .._table.copies import mix
from . import constants
from .block import Block, TreeWeights, folds_of
from .candidates import Candidate, Recipe, held_out_by_fold


def grow(
    sample: Block,
    blocks: Blocks,
    n_rows: int,
    n_classes: int,
    plan: constants.TreePlan,
    weigh: TreeWeights,
    seed: int,
    core: _core.Runtime,
) -> Candidate:
    most_bins = np.clip(n_rows // constants.ROWS_PER_BIN, constants.LEAST_BINS, constants.MOST_BINS)
    binning = Binning.fit(sample.features, int(most_bins))
    share = working_bytes() / (n_rows * _bytes_per_row(len(binning.cuts), n_classes))
    share = max(share, constants.SAMPLE_ROWS / n_rows)
    bins, targets, weights, folds = _joined(blocks.map(partial(_binned, binning, weigh, share)))

    split_rows = min(int(constants.SPLIT_SHARE * len(targets)) + 1, constants.MOST_SPLIT_ROWS)
    rate_factor = np.clip(len(targets) / constants.SAMPLE_ROWS, 1, constants.MOST_RATE_FACTOR**2) ** 0.5
    options = plan.growth | {"rate": rate_factor * plan.growth["rate"], "split_rows": split_rows}
    unordered, objectives = unordered_columns(sample.features), {0: _core.SquaredError, 2: _core.BinomialLoss}
    growth = _core.boost(
        [([bins.T], unordered, targets, weights, folds == fold) for fold in range(constants.LAYER_FOLDS)],
        objectives[n_classes]() if n_classes in objectives else _core.MultinomialLoss(n_classes),
        _core.TreeOptions(**options),
        _core.StoppingRule(**plan.stopping),
        seed,
        core,
    )
    count = 1 + int(plan.overrun * plan.stopping["trees_per_check"] * np.argmin(growth.losses))
    trees = [Trees(binning, fold.splits[:count], fold.values[:count]) for fold in growth.folds]
    by_fold = [Layer(each, logistic=n_classes > 0) for each in trees]
    layer = Layer(Trees.mean_of(trees), logistic=n_classes > 0)
    return Candidate(Recipe("grown"), layer, held_out_by_fold(by_fold, sample), by_fold=by_fold)


def _bytes_per_row(n_columns: int, n_classes: int) -> int:
    """Bins, a target, a weight and a fold; and in each fold, a leaf and single-precision scores."""
    outputs = n_classes if n_classes > 2 else 1
    return n_columns + 9 + constants.LAYER_FOLDS * (1 + 4 * outputs)


def _binned(binning: Binning, weigh: TreeWeights, share: float, block: Block) -> list[Array]:
    return _joined(side_by_side(partial(_binned_piece, binning, weigh, share), block.pieces))


def _binned_piece(binning: Binning, weigh: TreeWeights, share: float, block: Block) -> list[Array]:
    if share < 1:
        draws = mix(block.keys, np.arange(len(block)))  # not whole groups, of which there may be few
        block = block.take(np.flatnonzero(draws < share * 2.0**64))
    targets, weights = weigh(block)
    folds = folds_of(block.keys, constants.LAYER_FOLDS).astype(np.uint8)
    return [binning(block.features).T, targets.astype(np.float32), weights.astype(np.float32), folds]


def _joined(parts: list[list[Array]]) -> list[Array]:
    return [
        np.concatenate(pieces, axis=-1) if len(pieces) > 1 else pieces[0]
        for pieces in zip(*parts, strict=True)
    ]
