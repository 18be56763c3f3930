"""Pictures of results and of fitted models. Needs ``pip install 'rockelm[plot]'``.

Each function draws on `ax`, or on a new figure, and returns the axes.
"""

try:
    from ._explanations import effect, explanation, importances
    from ._models import capped_metrics, convergence, decision_regions, losses
    from ._quality import backtest, calibration, label_quality, noise_curves
except ImportError as error:
    raise ImportError("rockelm.plot needs matplotlib: pip install 'rockelm[plot]'.") from error

__all__ = [
    "backtest",
    "calibration",
    "capped_metrics",
    "convergence",
    "decision_regions",
    "effect",
    "explanation",
    "importances",
    "label_quality",
    "losses",
    "noise_curves",
]
