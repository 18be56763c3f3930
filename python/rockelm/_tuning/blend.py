"""Weights for layers, from their held-out estimates."""

import numpy as np
from scipy.optimize import nnls

from .._common.types import Array
from .._layers.trees import Trees
from . import constants
from .block import LeastSquares
from .candidates import Candidate


def error_products(estimates: list[Array], standard: LeastSquares, weights: Array) -> Array:
    """Return the mean product of each two layers' errors."""
    shares = weights * standard.factors
    errors = (np.array(estimates) - standard.targets) * np.sqrt(shares / shares.sum())[:, None]
    flat = errors.reshape(len(estimates), -1)
    return np.asarray(np.einsum("ai,bi->ab", flat, flat))


def keep_best(
    candidates: list[Candidate], standard: LeastSquares, weights: Array, tree_variance: float = 0.0
) -> list[Candidate]:
    """Return the candidates, with weights that sum to 1, whose blend has the least error."""
    products = error_products([each.held_out for each in candidates], standard, weights)
    products /= max(products.diagonal().min(), 1e-300)
    products += constants.BLEND_SHRINKAGE / np.sqrt(weights.sum()) * np.eye(len(products))
    unshared = 1 / np.linalg.inv(products).diagonal()  # of a layer's error, what no other's predicts
    is_grown = np.array([isinstance(each.layer.readout, Trees) for each in candidates])
    products -= np.diag(tree_variance * unshared * is_grown)
    kept = np.arange(len(products))
    while True:
        shares = _least_on_simplex(products[np.ix_(kept, kept)])
        if shares.min() >= constants.SLIGHT_WEIGHT:
            return [candidates[i].weighted(share) for i, share in zip(kept, shares, strict=True)]
        kept = np.delete(kept, shares.argmin())


def _least_on_simplex(products: Array) -> Array:
    """The least w'Gw over the simplex is, rescaled, the least w'Gw - 2 sum(w) over w >= 0."""
    sizes = np.sqrt(products.diagonal())  # a layer that failed badly must not spoil the factor
    root = np.linalg.cholesky(products / sizes / sizes[:, None] + 1e-12 * np.eye(len(sizes)))
    shares = nnls(root.T, np.linalg.solve(root, 1 / sizes))[0] / sizes
    return np.asarray(shares / shares.sum())
