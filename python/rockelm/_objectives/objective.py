"""All that a fit knows of the targets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from .. import _core
from .._common.types import Array
from .calibration import Calibration, Rescaling
from .estimated import Estimated, EstimatedRows
from .intervals import Intervals
from .reliability import Reliability
from .scores import Scores


class Findings(NamedTuple):
    """What the out-of-fold estimates say of each of some rows."""

    predictions: Array
    quality: Array
    suggested: Array
    verdicts: Array

    @property
    def has_classes(self) -> bool:
        return self.predictions.ndim == 2

    def cleared(self, is_right: Array, y: Array) -> "Findings":
        """Return the findings with no doubt of some rows."""
        suggested = np.where(is_right, y, self.suggested) if self.has_classes else self.suggested
        return Findings(
            self.predictions, np.where(is_right, 1, self.quality), suggested, self.verdicts * ~is_right
        )


class Judge(Protocol):
    def __call__(self, rows: Estimated) -> Findings: ...

    def scores(self, rows: Estimated, found: Findings) -> Scores:
        """Score any predictions of the rows, by the metrics of the fit."""


@dataclass(frozen=True)
class Assessment:
    """Scores and estimates of the label noise, for the whole table."""

    scores: Scores | None  # None in a model from saved format 1, as is the matrix
    noise_rate: float
    can_judge: bool
    robustness: float
    noise_matrix: Array | None = None
    threshold: float = 0.5
    reliability: Reliability | None = None  # None in a model from saved formats 1 and 2


@dataclass(frozen=True)
class Calibrated:
    """The last steps of a fit, which read only out-of-fold estimates."""

    calibrator: Calibration | Rescaling
    assessment: Assessment
    judge: Judge
    intervals: Intervals | None = None
    trust: Callable[[Estimated], Array] | None = None  # factors on the rows' weights, if a refit would gain


class LeastSquares(NamedTuple):
    """What a ridge fits in place of the loss, and how its scores become estimates."""

    response: Array
    hessians: Array | float = 1.0  # factors on the rows' weights
    link: str = "identity"


class Objective(Protocol):
    """A loss. Learners estimate the standardised target, or each class's probability."""

    @property
    def link(self) -> str:
        """Name the link under which trees add up."""

    @property
    def ceiling(self) -> float | None:
        """Give the largest score that a learner may return, if the link needs one."""

    @property
    def floor(self) -> float:
        """Give the probability that trees leave each class, for labels that were drawn at random."""

    @property
    def power(self) -> float:
        """Give the power of the estimate that a target's variance is taken to follow."""

    @property
    def orientation(self) -> float:
        """Give 1 if a larger score means a larger target, and -1 if a smaller."""

    @property
    def has_classes(self) -> bool:
        """Say whether the targets are class numbers."""

    @property
    def reweights(self) -> bool:
        """Say whether learners need a first estimate of each row."""

    def compile(self) -> _core.TreeObjective:
        """Return the start, gradient, Hessian and loss that trees use."""

    def fitted_to(self, y: Array, weights: Array) -> Self:
        """Return the objective with its statistics taken from these targets alone."""

    def conversion_to(self, other: Self) -> tuple[float, float]:
        """Return the scale and the shift that take estimates to the units of another fitted objective."""

    def standardised(self, y: Array) -> Array:
        """Return the targets in the units that the next six methods take."""

    def encoding_target(self, y: Array, weights: Array) -> Array:
        """Return the targets as centred columns with a total variance of 1, for target encoding."""

    def response(self, y: Array) -> Array:
        """Return the columns that estimates should be near, by which learners are blended."""

    def least_squares(self, y: Array, estimates: Array | None) -> LeastSquares:
        """Return the working response and the Hessians at the estimates, if there are any yet."""

    def reweighted_at(self, y: Array, estimates: Array, weights: Array) -> Self:
        """Return the objective that suits these estimates, none of which saw its own row's target."""

    def with_noise_floor(self, y: Array, estimates: Array, weights: Array) -> Self:
        """Return the objective with the floor that these held-out rows show, if it has one."""

    def robust_weights(self, y: Array, estimates: Array) -> Array:
        """Return what each row's weight is multiplied by, given an estimate of it."""

    def calibrate(self, rows: EstimatedRows) -> Calibrated:
        """Fit the calibrator and the noise model, and score the result."""
