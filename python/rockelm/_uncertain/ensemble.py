"""Selective ensembles of uncertain ELMs."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import trange

from .._common.base import atomic_fit, draw_seed, warn_unconverged
from .._common.docstrings import with_shared_entries
from .._common.targets import check_training_set
from .._common.training_set import TrainingSet
from .._common.types import Array, Data, PerClass, Seed
from .._layers.kinds import HIDDEN
from .elm import ImputingClassifier, UncertainELM
from .selection import SelectionProblem

_SLIGHT = 1e-3  # of the largest weight
_LEARNER_PARAMETERS = ["min_probability", "shrinkage", "hidden", "n_hidden", "gamma", "scale"]


@with_shared_entries
class SelectiveEnsemble(ImputingClassifier):
    """A majority vote of the few uncertain ELMs, out of many, that a robust objective selects.

    Learners differ by bootstrap sample and hidden layer. With ``G`` +1 where a learner is right on a
    training row and -1 elsewhere, ``u = 1 - Gw`` and ``eta(u) = 1 - exp(-steepness |u|)``, the weights
    ``w >= 0`` minimise ``selection_ridge/2 |w|^2`` plus one of::

        "huber"      mean huber(u)  + sparsity sum w
        "bounded"    mean eta(u)    + sparsity sum w
        "sparse"     mean max(u, 0) + sparsity sum eta(w)

    Learners of more than slight weight vote, and weights break ties; if ``w = 0``, all vote. `EMImputer`
    fills missing values once for all learners. The objectives are reconstructed, after the paper.

    Parameters
    ----------
    n_estimators : int, default=40
        The number of learners trained.
    selection : {"huber", "bounded", "sparse"}, default="sparse"
        The objective. "sparse" keeps the fewest.
    sparsity : float, default=0.01
        The cost of keeping learners.
    steepness : float or "auto", default="auto"
        How fast ``eta`` flattens. "auto" is 10 for "sparse" and 1 for "bounded".
    selection_ridge : float, default=0.3
        Spreads the weight; near 0, one learner takes all.
    $min_probability
    $shrinkage
    $hidden
    $n_hidden
    $gamma
    $scale
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    weights_ : ndarray of shape (n_estimators,)
        ``w``, for every learner trained.
    estimators_ : list of UncertainELM
        The learners that vote.
    imputer_ : EMImputer
    objective_history_ : ndarray
        The selection's objective at the start and after each step.
    n_iter_ : int
        The length of that history.
    """

    _rules = {"hidden": HIDDEN}

    def __init__(
        self,
        *,
        n_estimators: int = 40,
        selection: str = "sparse",
        sparsity: float = 0.01,
        steepness: float | str = "auto",
        selection_ridge: float = 0.3,
        min_probability: PerClass = 0.9,
        shrinkage: float = 0.5,
        hidden: Any = "rbf",
        n_hidden: int = 100,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        tol: float = 1e-4,
        max_iter: int = 100,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.selection = selection
        self.sparsity = sparsity
        self.steepness = steepness
        self.selection_ridge = selection_ridge
        self.min_probability = min_probability
        self.shrinkage = shrinkage
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    @atomic_fit
    def fit(self, X: Data, y: Data) -> Self:
        """Fill the missing values in X, train the learners, and keep the selected ones."""
        data, seed = check_training_set(self, X, y), draw_seed(self.random_state)
        data, rng = self._fill_training_set(data, seed), np.random.default_rng(seed)
        learners = [
            self._train(_bootstrap(data, rng), int(rng.integers(2**31)))
            for _ in trange(self.n_estimators, desc="SelectiveEnsemble", disable=not self.verbose)
        ]
        sample = data.sample(seed)
        right = np.column_stack([_votes(learner, sample.X) == sample.labels for learner in learners])
        default_steepness = 10 if self.selection == "sparse" else 1
        steepness = default_steepness if isinstance(self.steepness, str) else self.steepness
        problem = SelectionProblem(right, self.sparsity, steepness, self.selection_ridge)
        result = problem.select(self.selection, self.tol, self.max_iter)

        self.weights_, self.objective_history_ = result.weights, np.array(result.history)
        self.n_iter_ = len(result.history)
        weights = self.weights_ if self.weights_.any() else np.ones(len(learners))
        kept = np.flatnonzero(weights > _SLIGHT * weights.max())
        self.estimators_ = [learners[index] for index in kept]
        votes = 1 + weights[kept] / (2 * weights[kept].sum())  # all the weights together are half a vote
        self._votes_ = votes / votes.sum()
        warn_unconverged(self, [result])
        if result.unsolved:
            warnings.warn(
                f"OSQP did not finish a step of the selection ({', '.join(sorted(result.unsolved))}), so the "
                "learners' weights are approximate. Raise selection_ridge.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict_proba(self, X: Data) -> Array:
        """Return each class's share of the votes, with the tie-break folded in. They are not calibrated."""
        check_is_fitted(self)
        return self._class_scores(X)

    def _train(self, data: TrainingSet, seed: int) -> UncertainELM:
        learner = UncertainELM(
            random_state=seed, **{name: getattr(self, name) for name in _LEARNER_PARAMETERS}
        )
        for name in {"classes_", "imputer_", "n_features_in_", "feature_names_in_"} & set(vars(self)):
            setattr(learner, name, getattr(self, name))
        return learner._fit(data, seed)

    def _filled_scores(self, X: Array) -> Array:
        shares = np.zeros((len(X), len(self.classes_)))
        for learner, vote in zip(self.estimators_, self._votes_, strict=True):
            shares[np.arange(len(X)), _votes(learner, X)] += vote
        return shares


def _votes(learner: UncertainELM, X: Array) -> Array:
    return np.asarray(learner._filled_scores(X).argmax(axis=1))


def _bootstrap(data: TrainingSet, rng: np.random.Generator) -> TrainingSet:
    """Resample within each class, so that none is lost."""
    classes = [np.flatnonzero(data.labels == label) for label in range(data.n_classes)]
    drawn = np.concatenate([rng.choice(rows, len(rows)) for rows in classes])
    return replace(data, weights=np.bincount(drawn, minlength=len(data)).astype(float))
