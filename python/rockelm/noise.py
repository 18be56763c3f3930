"""Ways to corrupt a data set.

Each is ``f(X, y, level, *, random_state, ...) -> (X, y)``. It leaves its inputs unchanged and NaN where it
is. A pandas frame stays a frame, and numeric noise touches only its numeric columns.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array, check_consistent_length, check_random_state

from ._common.parameters import NON_NEGATIVE, SHARE, one_of
from ._common.targets import check_labels
from ._common.types import Array, Data, Seed
from ._table.values import check_values

__all__ = ["add_gaussian_noise", "add_outliers", "corrupt_targets", "flip_labels", "mask_features"]


def add_gaussian_noise(
    X: Data, y: Data, level: float, *, random_state: Seed = None, kind: str = "frobenius", sigma: float = 1.0
) -> tuple[Data, Data]:
    """Add zero-mean Gaussian noise to the features.

    Parameters
    ----------
    level : float
        The size of the noise, as `kind` defines it.
    kind : {"frobenius", "variance", "rows"}, default="frobenius"
        "frobenius": the noise has `level` times the Frobenius norm of X, so scale the columns alike first.
        "variance": each column's noise has `level` times that column's variance.
        "rows": a share `level` of the rows get noise of standard deviation `sigma`.
    """
    one_of("frobenius", "variance", "rows").check("kind", kind)
    (SHARE if kind == "rows" else NON_NEGATIVE).check("level", level)
    NON_NEGATIVE.check("sigma", sigma)
    rng = check_random_state(random_state)

    def noise_for(values: Array) -> Array:
        noise = rng.normal(size=values.shape) * ~np.isnan(values)
        if kind == "frobenius":
            return noise * level * np.sqrt(np.nansum(values**2) / max(np.sum(noise**2), 1e-300))
        if kind == "variance":
            return noise * np.sqrt(level) * _deviations(values)
        return noise * sigma * _choose(len(values), level, rng)[:, None]

    return _add_to_numbers(X, noise_for), y


def add_outliers(
    X: Data, y: Data, level: float, *, random_state: Seed = None, distance: float = 10.0
) -> tuple[Data, Data]:
    """Throw a share `level` of the rows `distance` standard deviations away, with random labels.

    Each new label is one of the distinct values of y, which may be a numeric target.
    """
    SHARE.check("level", level)
    NON_NEGATIVE.check("distance", distance)
    check_consistent_length(X, y)
    rng = check_random_state(random_state)
    (check_values if np.asarray(y).dtype.kind in "iuf" else check_labels)(y)
    labels = np.asarray(y).flatten()
    rows = _choose(len(labels), level, rng)
    labels[rows] = rng.choice(np.unique(labels), rows.sum())
    moved = _add_to_numbers(X, lambda v: distance * _deviations(v) * rng.normal(size=v.shape) * rows[:, None])
    return moved, _like(y, labels)


def corrupt_targets(
    X: Data, y: Data, level: float, *, random_state: Seed = None, kind: str = "mixed"
) -> tuple[Data, Data]:
    """Make a share `level` of the numeric targets wrong. They are returned as floats.

    Parameters
    ----------
    level : float in [0, 1]
        The share of the rows whose target changes. It is less only where `kind` can change no more.
    kind : {"mixed", "swap", "decimal"}, default="mixed"
        "swap": a row gets the target of another row, drawn from those that differ from its own.
        "decimal": the target is multiplied or divided by ten, which cannot change a zero.
        "mixed": half of the rows each way, and a row that one way cannot change takes the other.
    """
    one_of("mixed", "swap", "decimal").check("kind", kind)
    SHARE.check("level", level)
    rng, targets = check_random_state(random_state), check_values(y)
    if not len(targets):
        raise ValueError("y is empty.")
    can_swap = kind != "decimal" and targets.min() < targets.max()
    can_slip = (targets != 0) & (kind != "swap")
    if level and not (can_swap or can_slip.any()):
        raise ValueError(f"Every target is {targets[0]:g}, so kind={kind!r} cannot make one wrong.")

    rows = rng.permutation(np.flatnonzero(can_swap | can_slip))[: round(level * len(targets))]
    prefers_slip = np.arange(len(rows)) % 2 == 1
    slips = can_slip[rows] & (prefers_slip | (not can_swap))
    wrong = targets.copy()
    wrong[rows[slips]] = _slip_decimal_point(targets[rows[slips]], rng)
    wrong[rows[~slips]] = _draw_other_values(targets[rows[~slips]], targets, rng)
    return X, pd.Series(wrong, y.index, name=y.name) if isinstance(y, pd.Series) else wrong


def flip_labels(
    X: Data, y: Data, level: float | dict[Any, float], *, random_state: Seed = None
) -> tuple[Data, Data]:
    """Move a share `level` of the labels to another class, chosen uniformly.

    A dict from label to share flips each listed class at its own rate and leaves the others.
    """
    rng = check_random_state(random_state)
    classes, codes = np.unique(check_labels(y), return_inverse=True)
    if len(classes) < 2:
        raise ValueError("Labels cannot be flipped where there is only one class.")
    for share in level.values() if isinstance(level, dict) else [level]:
        SHARE.check("level", share)

    if isinstance(level, dict):
        if unknown := set(level) - set(classes.tolist()):
            raise ValueError(f"level names labels that are not in y: {list(unknown)}.")
        rows = np.zeros(len(codes), dtype=bool)
        for code, label in enumerate(classes.tolist()):
            rows[codes == code] = _choose(int(np.sum(codes == code)), level.get(label, 0), rng)
    else:
        rows = _choose(len(codes), level, rng)
    codes[rows] += rng.randint(1, len(classes), rows.sum())
    return X, _like(y, classes[codes % len(classes)])


def mask_features(X: Data, y: Data, level: float, *, random_state: Seed = None) -> tuple[Data, Data]:
    """Blank a share `level` of the cells, completely at random."""
    SHARE.check("level", level)
    table = X if isinstance(X, pd.DataFrame) else _as_floats(X)
    blank = _choose(table.size, level, check_random_state(random_state)).reshape(table.shape)
    return table.mask(blank) if isinstance(table, pd.DataFrame) else np.where(blank, np.nan, table), y


def _choose(total: int, share: float, rng: np.random.RandomState) -> Array:
    return rng.permutation(total) < round(share * total)


def _slip_decimal_point(values: Array, rng: np.random.RandomState) -> Array:
    grows = (rng.random_sample(len(values)) < 0.5) & (np.abs(values) < np.finfo(float).max / 10)
    return np.multiply(values, 10, out=values / 10, where=grows)


def _draw_other_values(values: Array, pool: Array, rng: np.random.RandomState) -> Array:
    """Draw, for each value, from the members of `pool` that differ from it."""
    ordered = np.sort(pool)
    first_tie = np.searchsorted(ordered, values)
    ties = np.searchsorted(ordered, values, side="right") - first_tie
    places = rng.randint(len(ordered) - ties)
    return ordered[np.where(places < first_tie, places, places + ties)]


def _deviations(values: Array) -> Array:
    return np.ma.masked_invalid(values).std(axis=0).filled(0)


def _as_floats(X: Data) -> Array:
    if sparse.issparse(X):
        raise TypeError(
            "Feature noise would make sparse input dense. Pass X.toarray() if that is what you want."
        )
    return check_array(X, dtype=float, ensure_all_finite="allow-nan")


def _add_to_numbers(X: Data, noise_for: Callable[[Array], Array]) -> Data:
    if not isinstance(X, pd.DataFrame):
        values = _as_floats(X)
        return values + noise_for(values)
    numeric = X.select_dtypes("number", exclude="timedelta").columns
    if numeric.empty:
        raise ValueError("X has no numeric column to add noise to.")
    noisy = X.copy()
    noisy[numeric] = _add_to_numbers(_as_floats(X[numeric]), noise_for)
    return noisy


def _like(y: Data, labels: Array) -> Data:
    return pd.Series(labels, y.index, y.dtype, y.name) if isinstance(y, pd.Series) else labels
