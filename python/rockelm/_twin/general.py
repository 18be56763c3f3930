"""The general twin model."""

from typing import Any, Self

from .. import _core
from .._common.docstrings import with_shared_entries
from .._common.parameters import Rule, instance, one_of
from .._common.training_set import TrainingSet
from .._common.types import ClassWeight, PerClass, Seed
from .base import TwinModel
from .custom_loss import LossFunction, check_derivative
from .objective import Objective
from .sources import RowSource


@with_shared_entries
class TwinELM(TwinModel):
    """Twin extreme learning machine with any loss. The named twin models are presets of it.

    $twin_notation
    Each plane minimises::

        1/2 sum_A min(|f|^p, cap) + C/2 sum_B loss(u)
            + fisher/2 sum_A (f - mean_A f)^2 + ridge/2 |coef|^2

    The defaults are those of `SFRSTELM`.

    Parameters
    ----------
    loss : str or callable, default="sf"
        "sf", "squared", "capped_l1", "welsch", "hinge" or "capped_hinge". A callable takes a 1-D array
        of ``u`` and returns two like it: the loss, which should be bounded below, and its derivative.
        The two are compared by finite differences before the fit.
    loss_params : dict or None, default=None
        ``r`` for "sf", ``sigma`` for "welsch", ``loss_cap`` for the capped losses and ``smoothing`` for
        "capped_l1". A callable gets them as keyword arguments.
    $C
    $ridge
    $fisher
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
    solver : {"auto", "lbfgs", "cccp"}, default="auto"
        As in `SFRSTELM`. The hinge losses need "auto", which solves their dual.
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    """

    _rules = TwinModel._rules | {
        "loss": one_of(*_core.loss_defaults()) | Rule("a callable", callable),
        "loss_params": one_of(None) | instance("a dict", dict),
    }

    def __init__(
        self,
        *,
        loss: str | LossFunction = "sf",
        loss_params: dict[str, Any] | None = None,
        C: PerClass = 1.0,
        ridge: float = 0.45,
        fisher: PerClass = 0.02,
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
        self.loss = loss
        self.loss_params = loss_params
        self.C = C
        self.ridge = ridge
        self.fisher = fisher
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

    def _objective(self) -> Objective:
        terms = {name: getattr(self, name) for name in ("C", "fisher", "cap", "p", "tail", "smoothing")}
        objective = Objective(self.loss, self.loss_params or {}, **terms)
        if objective.is_hinge and self.solver != "auto":
            raise ValueError(
                f"solver={self.solver!r} needs a smooth loss. Use solver='auto' for {self.loss!r}."
            )
        return objective

    def _fit(self, data: TrainingSet, source: RowSource) -> Self:
        if callable(self.loss):
            check_derivative(self.loss, self.loss_params or {})
        return super()._fit(data, source)
