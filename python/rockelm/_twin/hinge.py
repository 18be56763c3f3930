"""The twin models with hinge losses, solved in the dual."""

from typing import Any, Self

import numpy as np

from .._common.docstrings import with_shared_entries
from .._common.training_set import TrainingSet
from .._common.types import Array, ClassWeight, Data, PerClass, Seed
from .._layers.hidden_layer import HiddenLayer
from .base import TwinModel
from .sources import RowSource


@with_shared_entries
class TELM(TwinModel):
    """Twin extreme learning machine (TELM).

    $twin_notation
    Each plane minimises::

        1/2 sum_A f^2 + C sum_B max(u, 0) + ridge/2 |coef|^2

    The objective is exact: the published one, plus the ridge term and an intercept.

    Parameters
    ----------
    $C
    $ridge
    $hidden
    $n_hidden
    $gamma
    $scale
    $fit_intercept
    $class_weight
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    """

    _preset = {"loss": "hinge"}

    def __init__(
        self,
        *,
        C: PerClass = 0.5,
        ridge: float = 1.0,
        hidden: Any = "rbf",
        n_hidden: int = 500,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        tol: float = 0.001,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose


@with_shared_entries
class FTELM(TwinModel):
    """Twin extreme learning machine with Fisher regularisation (FTELM).

    $twin_notation
    Each plane minimises::

        1/2 sum_A f^2 + C sum_B max(u, 0) + fisher/2 sum_A (f - mean_A f)^2 + ridge/2 |coef|^2

    The objective is exact: the published one, plus the ridge term and an intercept.

    Parameters
    ----------
    $C
    $ridge
    $fisher
    $hidden
    $n_hidden
    $gamma
    $scale
    $fit_intercept
    $class_weight
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    """

    _preset = {"loss": "hinge"}

    def __init__(
        self,
        *,
        C: PerClass = 0.5,
        ridge: float = 1.0,
        fisher: PerClass = 0.1,
        hidden: Any = "rbf",
        n_hidden: int = 500,
        gamma: float | str = "scale",
        scale: str | None = "robust",
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        tol: float = 0.001,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.fisher = fisher
        self.hidden = hidden
        self.n_hidden = n_hidden
        self.gamma = gamma
        self.scale = scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose


@with_shared_entries
class CL1FTELM(TwinModel):
    """FTELM with capped L1 errors (CL1-FTELM).

    $twin_notation
    Each plane minimises::

        1/2 sum_A min(|f|, cap) + C sum_B min(max(u, 0), loss_cap)
            + fisher/2 sum_A (f - mean_A f)^2 + ridge/2 |coef|^2

    The objective is reconstructed, after the SF-RSTELM paper's description.

    Parameters
    ----------
    $C
    $ridge
    $fisher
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
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    """

    _preset = {"loss": "capped_hinge", "p": 1.0}

    def __init__(
        self,
        *,
        C: PerClass = 0.5,
        ridge: float = 1.0,
        fisher: PerClass = 0.1,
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
        tol: float = 0.001,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.fisher = fisher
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
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose


@with_shared_entries
class TWSVM(TwinModel):
    """Twin support vector machine (TWSVM).

    Each class gets a plane ``f`` in the kernel's space, and a row goes to the nearest: that of least
    ``|f| / |coef|``. With ``A`` the class's rows and ``B`` all others, each plane minimises::

        1/2 sum_A f^2 + C sum_B max(1 + f, 0) + ridge/2 |coef|^2

    The objective is exact: the standard one, with a ridge term. Where another class lies on both
    sides of a plane, as with crossed lines, the hinge term cannot be met: use a small `C` and `ridge`.

    Parameters
    ----------
    $C
    $ridge
    kernel : {"rbf", "linear"}, default="rbf"
        "rbf" makes every row a centre, so memory grows with the square of the rows and time with the cube.
    $gamma
    $scale
    $fit_intercept
    $class_weight
    $tol
    $max_iter
    $random_state
    $verbose

    Attributes
    ----------
    $twin_attributes
    norms_ : ndarray of shape (n_classes,)
        Each plane's ``|coef|``, in the kernel's norm.
    """

    _preset = {"loss": "hinge"}

    def __init__(
        self,
        *,
        C: PerClass = 0.5,
        ridge: float = 1.0,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        scale: str | None = "robust",
        fit_intercept: bool = True,
        class_weight: ClassWeight = None,
        tol: float = 0.001,
        max_iter: int = 1000,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.ridge = ridge
        self.kernel = kernel
        self.gamma = gamma
        self.scale = scale
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose

    def _layer(self, data: TrainingSet) -> HiddenLayer:
        return HiddenLayer(hidden=self.kernel, n_hidden=len(data), gamma=self.gamma, scale=self.scale)

    def _fit(self, data: TrainingSet, source: RowSource) -> Self:
        super()._fit(data, source)
        squares = np.einsum("ki,ij,kj->k", self.coef_, self.hidden_layer_._nodes_.penalty(), self.coef_)
        self.norms_ = np.where(data.present, np.sqrt(np.maximum(squares, 1e-200)), 1e-100)
        return self

    def _class_scores(self, X: Data) -> Array:
        return np.asarray(super()._class_scores(X) / self.norms_)
