"""Weights for the learners, from their out-of-fold estimates."""

from dataclasses import dataclass
from operator import is_
from typing import Self

import numpy as np
from scipy.optimize import nnls

from .._common.types import Array
from .._folds.block import Block
from .._learners.learner import Candidate, Description
from .._objectives.objective import Objective
from .._objectives.residuals import variances

_SHRINKAGE = 1.0  # toward equal weights, over the square root of the rows: the size of an error's noise
_SLIGHT_WEIGHT = 0.05  # a learner with less is not worth its time at prediction
_KERNELS_MATTER = 0.02  # of the squared error. Where small kernels gain less, large ones gain no more.
_LEADING = 0.6  # of the largest weight of a kernel


@dataclass(frozen=True)
class Blend:
    candidates: list[Candidate]
    weights: Array  # which sum to 1
    products: Array  # the mean product of each two candidates' errors

    @classmethod
    def fit(cls, candidates: list[Candidate], sample: Block, objective: Objective) -> Self:
        """Blend twice: the first blend's estimates tell which targets the second should believe."""
        y = objective.standardised(sample.y)
        rough = cls._of_least_error(candidates, objective.response(y), sample.weights, sample.weights.sum())
        if not objective.reweights:
            return rough
        closer = objective.reweighted_at(y, rough.estimates, sample.weights)
        weights = sample.weights * closer.robust_weights(y, rough.estimates)
        weights /= variances(rough.estimates[:, 0], objective.power)
        return cls._of_least_error(candidates, closer.response(y), weights, sample.weights.sum())

    def again(self, candidates: list[Candidate], sample: Block, objective: Objective) -> Self:
        return self if all(map(is_, candidates, self.candidates)) else self.fit(candidates, sample, objective)

    @classmethod
    def _of_least_error(cls, candidates: list[Candidate], targets: Array, weights: Array, n: float) -> Self:
        products = error_products([each.estimates for each in candidates], targets, weights)
        kept, shares = blend_weights(products, np.array([each.bagged_variance for each in candidates]), n)
        return cls([candidates[i] for i in kept], shares, products[np.ix_(kept, kept)])

    @property
    def estimates(self) -> Array:
        return np.asarray(sum(weight * each.estimates for each, weight in self.pairs()))

    def worth_enlarging(self) -> Array:
        """Mark the leading kernels, unless all of them remove little of the trees' squared error."""
        is_tree = np.array([each.is_baseline for each in self.candidates])
        can_grow = np.array([each.can_grow for each in self.candidates])
        of_kernels, of_trees = self.weights * can_grow, self.weights * is_tree
        leads = can_grow & (of_kernels >= _LEADING * of_kernels.max())
        if not is_tree.any():
            return np.asarray(leads)
        mixes = self.weights, of_trees / of_trees.sum()
        with_them, without = (np.einsum("a,ab,b->", each, self.products, each) for each in mixes)
        return np.asarray(leads & (with_them < (1 - _KERNELS_MATTER) * without))

    def pairs(self) -> list[tuple[Candidate, float]]:
        return list(zip(self.candidates, self.weights.tolist(), strict=True))

    def describe(self) -> list[Description]:
        return [
            each.description | {"error": error, "weight": weight}
            for (each, weight), error in zip(self.pairs(), self.products.diagonal().tolist(), strict=True)
        ]


def error_products(estimates: list[Array], targets: Array, weights: Array) -> Array:
    """Return the mean product of each two learners' errors."""
    errors = (np.array(estimates) - targets) * np.sqrt(weights / weights.sum())[:, None]
    flat = errors.reshape(len(estimates), -1)
    return np.asarray(np.einsum("ai,bi->ab", flat, flat))


def blend_weights(products: Array, bagged_variances: Array, n_rows: float) -> tuple[Array, Array]:
    """Return the learners to keep, and their weights of least error."""
    products = products / max(products.diagonal().min(), 1e-300)
    products += _SHRINKAGE / np.sqrt(n_rows) * np.eye(len(products))
    products -= _removed_by_bagging(products, bagged_variances)
    kept = np.arange(len(products))
    while (shares := _least_on_simplex(products[np.ix_(kept, kept)])).min() < _SLIGHT_WEIGHT:
        kept = np.delete(kept, shares.argmin())
    return kept, shares


def _removed_by_bagging(products: Array, shares: Array) -> Array:
    """Return those shares of the part of the bagged learners' errors that no other learner's predicts."""
    others = shares == 0
    predicted = products[:, others] @ np.linalg.solve(products[np.ix_(others, others)], products[others])
    return np.asarray(np.sqrt(np.outer(shares, shares)) * (products - predicted))


def _least_on_simplex(products: Array) -> Array:
    """The least w'Gw over the simplex is, rescaled, the least w'Gw - 2 sum(w) over w >= 0."""
    sizes = np.sqrt(products.diagonal())  # a learner that failed badly must not spoil the factor
    root = np.linalg.cholesky(products / sizes / sizes[:, None] + 1e-12 * np.eye(len(sizes)))
    shares = nnls(root.T, np.linalg.solve(root, 1 / sizes))[0] / sizes
    return np.asarray(shares / shares.sum())
