"""Classifiers with one sphere per class."""

from math import ceil
from typing import Self

import numpy as np

from .. import _core
from .._common.base import ScoringClassifier, atomic_fit, with_absent_classes
from .._common.docstrings import with_shared_entries
from .._common.parameters import number
from .._common.runtime import reporting_runtime
from .._common.targets import check_training_set
from .._common.training_set import TrainingSet
from .._common.types import Array, Data
from .._common.validation import check_table
from .space import KernelSpace
from .sphere import Side, Sphere, fit_sphere, record_spheres, shares


class SphereClassifier(ScoringClassifier):
    _rules = {"C": number(1)}  # at 1 or below, the objective falls for ever as the radius shrinks

    verbose: bool

    @atomic_fit
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit one sphere per class."""
        data = check_training_set(self, X, y, sample_weight)
        with reporting_runtime(type(self).__name__, self.verbose) as runtime:
            space = KernelSpace.of(self, data, runtime)
            spheres = self._fit_spheres(space, data)
        self._readout_ = record_spheres(space, spheres)
        self.radii_ = data.for_all_classes(np.sqrt([sphere.squared_radii[0] for sphere in spheres]), 0)
        self._present_ = data.present
        return self

    def _fit_spheres(self, space: KernelSpace, data: TrainingSet) -> list[Sphere]:
        raise NotImplementedError

    def _class_scores(self, X: Data) -> Array:
        distances = self._readout_(check_table(self, X, reset=False))
        return with_absent_classes(-distances / self.radii_[self._present_] ** 2, self._present_)


@with_shared_entries
class THSVM(SphereClassifier):
    """Twin hypersphere support vector machine (THSVM).

    $sphere_notation
    Each sphere minimises the standard objective::

        R^2 - repulsion mean_other d + C mean_own max(d - R^2, 0)

    Parameters
    ----------
    C : float above 1, default=2.0
        At most ``1 / C`` of a class lies outside its sphere.
    repulsion : float in [0, 1), default=0.99
        How hard other classes push the centre away.
    $kernel
    $gamma
    $scale
    $tol
    $max_iter
    $verbose

    Attributes
    ----------
    $sphere_attributes
    $kernel_attributes
    """

    def __init__(
        self,
        *,
        C: float = 2.0,
        repulsion: float = 0.99,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        scale: str | None = "robust",
        tol: float = 1e-3,
        max_iter: int = 10_000_000,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.repulsion = repulsion
        self.kernel = kernel
        self.gamma = gamma
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    def _fit_spheres(self, space: KernelSpace, data: TrainingSet) -> list[Sphere]:
        gain = 1 / (1 - self.repulsion)  # centre = gain (sum a phi - repulsion mean_other phi)
        return [
            fit_sphere(
                space,
                -gain * self.repulsion * shares(data.weights, data.labels != label),
                Side(shares(data.weights, data.labels == label), 0, gain * self.C, total=gain),
            )
            for label in range(data.n_classes)
        ]


@with_shared_entries
class QHSVM(SphereClassifier):
    """Quantile hypersphere support vector machine (QHSVM), and rho-QHSVM.

    $sphere_notation
    With ``P(u) = max(u, -tau u)``, each sphere and an outer radius ``Q >= R`` minimise::

        R^2 - Q^2 + C mean_S P(d - R^2) + C mean_O P(Q^2 - d) + compactness mean_T d

    ``S`` and ``T`` are the class's rows and ``O`` all others. In rho-QHSVM, ``S`` and ``O`` hold only
    the rows that surround each class, and ``T`` the rest of the class. The objective is reconstructed,
    after the paper.

    Parameters
    ----------
    C : float above 1, default=2.5
        The weight of the loss. Nearly separable data wants 3 or more, and wrong labels 2 or less.
    compactness : float above 0, default=0.05
        How hard the centre is drawn to the class's mean.
    $tau
    surround_ratio : float in (0, 1] or None, default=None
        The share of each class, least dense first, that surrounds it. None is plain QHSVM.
    n_neighbors : int, default=8
        The neighbours that a row's density comes from.
    $kernel
    $gamma
    $scale
    $tol
    $max_iter
    $verbose

    Attributes
    ----------
    $sphere_attributes
    outer_radii_ : ndarray of shape (n_classes,)
        Each ``Q``.
    density_ : ndarray of shape (n_samples,)
        With `surround_ratio`, each row's local centre-based density within its class. It ignores weights,
        except that rows of zero weight get 0.
    surrounding_ : ndarray of shape (n_samples,)
        With `surround_ratio`, True for the surrounding rows.
    $kernel_attributes
    """

    def __init__(
        self,
        *,
        C: float = 2.5,
        compactness: float = 0.05,
        tau: float = 0.1,
        surround_ratio: float | None = None,
        n_neighbors: int = 8,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        scale: str | None = "robust",
        tol: float = 1e-3,
        max_iter: int = 10_000_000,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.compactness = compactness
        self.tau = tau
        self.surround_ratio = surround_ratio
        self.n_neighbors = n_neighbors
        self.kernel = kernel
        self.gamma = gamma
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    def _fit_spheres(self, space: KernelSpace, data: TrainingSet) -> list[Sphere]:
        weights, counted = data.weights, data.weights > 0
        bound = counted if self.surround_ratio is None else self._surround(space, data, self.surround_ratio)
        gain = 1 / self.compactness  # centre = mean_T phi + gain sum a phi
        high, low = gain * self.C, gain * self.C * self.tau
        spheres = []
        for label in range(data.n_classes):
            own = counted & (data.labels == label)
            core = own & ~bound
            inner = Side(shares(weights, bound & own), -low, high, total=gain)
            outer = Side(shares(weights, bound & ~own), -high, low, total=-gain)
            spheres.append(fit_sphere(space, shares(weights, core if core.any() else own), inner, outer))
        self.outer_radii_ = data.for_all_classes(np.sqrt([sphere.squared_radii[1] for sphere in spheres]), 0)
        return spheres

    def _surround(self, space: KernelSpace, data: TrainingSet, ratio: float) -> Array:
        self.density_, self.surrounding_ = np.zeros(len(data)), np.zeros(len(data), dtype=bool)
        for label in range(data.n_classes):
            rows = np.flatnonzero((data.labels == label) & (data.weights > 0))
            density = _core.local_density(space.points[rows].T, space.gamma, self.n_neighbors, space.runtime)
            count = max(1, ceil(round(ratio * len(rows), 9)))
            self.density_[rows] = density
            self.surrounding_[rows[np.argsort(density, kind="stable")[:count]]] = True
        return self.surrounding_
