"""Weights for layers, from their leave-one-out scores."""

import numpy as np
from scipy.optimize import nnls

from .._common.types import Array

_SHRINKAGE = 1.0  # toward equal weights, over the square root of the rows
_SLIGHT = 0.05


def stack(scores: list[Array], labels: Array, counts: Array, most: int) -> Array:
    """Return at most `most` positive weights, summing to 1, whose blend of `scores` has the least error."""
    errors = (np.array(scores) - np.eye(scores[0].shape[1])[labels]) * np.sqrt(counts)[:, None]
    gram = np.einsum("aik,bik->ab", errors, errors)
    gram = gram / max(gram.diagonal().min(), 1e-300) + _SHRINKAGE / np.sqrt(counts.sum()) * np.eye(len(gram))
    kept = np.arange(len(gram))
    while True:
        # The least w'Gw over the simplex is, rescaled, the least w'Gw - 2 sum(w) over w >= 0.
        root = np.linalg.cholesky(gram[np.ix_(kept, kept)])
        shares = nnls(root.T, np.linalg.solve(root, np.ones(len(kept))))[0]
        shares /= shares.sum()
        if len(kept) <= most and shares.min() >= _SLIGHT:
            return np.bincount(kept, shares, len(gram))
        kept = np.delete(kept, shares.argmin())
