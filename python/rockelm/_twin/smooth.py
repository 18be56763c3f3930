"""The twin models with smooth losses, which read rows only through sums."""

from typing import Any

from .._common.docstrings import with_shared_entries
from .._common.types import ClassWeight, PerClass, Seed
from .base import TwinModel


@with_shared_entries
class SFRSTELM(TwinModel):
    """Twin extreme learning machine with the bounded squared-fractional loss (SF-RSTELM).

    $twin_notation
    Each plane minimises::

        1/2 sum_A min(|f|^p, cap) + C/2 sum_B u^2 / (r u^2 + 1)
            + fisher/2 sum_A (f - mean_A f)^2 + ridge/2 |coef|^2

    Both bounded terms limit what one wrong label can cost. The objective is exact: the paper's, plus the
    ridge term and an intercept.

    Parameters
    ----------
    $C
    $ridge
    $fisher
    r : float, default=0.5
        The loss never exceeds ``1 / r``; at 0 it is the squared loss.
    $p
    $cap
    $tail
    $smoothing
    $hidden
    $n_hidden
    $gamma
    $scale
    $fit_intercept
    $class_weight
    $solver
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    """

    _preset = {"loss": "sf"}

    def __init__(
        self,
        *,
        C: PerClass = 1.0,
        ridge: float = 0.45,
        fisher: PerClass = 0.02,
        r: float = 0.5,
        p: float = 2.0,
        cap: PerClass = 1.0,
        tail: float = 0.0,
        smoothing: float = 0.05,
        hidden: Any = "rbf",
        n_hidden: int = 500,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        solver: str = "auto",
        tol: float = 1e-06,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.fisher = fisher
        self.r = r
        self.p = p
        self.cap = cap
        self.tail = tail
        self.smoothing = smoothing
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose


@with_shared_entries
class FRTELM(TwinModel):
    """Twin extreme learning machine with capped absolute errors on both sides (FRTELM).

    $twin_notation
    Each plane minimises, with each absolute value smoothed::

        1/2 sum_A min(|f|, cap) + C sum_B min(|u|, loss_cap) + ridge/2 |coef|^2

    The objective is reconstructed, after the SF-RSTELM paper's description.

    Parameters
    ----------
    $C
    $ridge
    $loss_cap
    $cap
    $tail
    $smoothing
    $hidden
    $n_hidden
    $gamma
    $scale
    $fit_intercept
    $class_weight
    $solver
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    """

    _preset = {"loss": "capped_l1", "p": 1.0}

    def __init__(
        self,
        *,
        C: PerClass = 0.5,
        ridge: float = 0.5,
        loss_cap: float = 1.0,
        cap: PerClass = 1.0,
        tail: float = 0.0,
        smoothing: float = 0.05,
        hidden: Any = "rbf",
        n_hidden: int = 500,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        solver: str = "auto",
        tol: float = 1e-05,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.loss_cap = loss_cap
        self.cap = cap
        self.tail = tail
        self.smoothing = smoothing
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose


@with_shared_entries
class CWTELM(TwinModel):
    """Twin extreme learning machine with a capped metric and the Welsch loss (CWTELM).

    $twin_notation
    Each plane minimises::

        1/2 sum_A min(|f|^p, cap) + C/2 sum_B sigma^2 (1 - exp(-max(u, 0)^2 / (2 sigma^2)))
            + ridge/2 |coef|^2

    The objective is reconstructed, after the SF-RSTELM paper's description.

    Parameters
    ----------
    $C
    $ridge
    sigma : float, default=1.0
        The loss never exceeds ``sigma^2``.
    $p
    $cap
    $tail
    $smoothing
    $hidden
    $n_hidden
    $gamma
    $scale
    $fit_intercept
    $class_weight
    $solver
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    """

    _preset = {"loss": "welsch"}

    def __init__(
        self,
        *,
        C: PerClass = 2.0,
        ridge: float = 1.0,
        sigma: float = 1.0,
        p: float = 1.0,
        cap: PerClass = 1.0,
        tail: float = 0.0,
        smoothing: float = 0.05,
        hidden: Any = "rbf",
        n_hidden: int = 500,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        solver: str = "auto",
        tol: float = 1e-05,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.sigma = sigma
        self.p = p
        self.cap = cap
        self.tail = tail
        self.smoothing = smoothing
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose
