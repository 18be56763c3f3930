"""Finding flipped labels, beside cleanlab."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import average_precision_score, precision_recall_fscore_support
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from rockelm import RobustELMClassifier, plot
from rockelm.noise import flip_labels

from ..report import Results, Scope
from .peers import boosted, prepared
from .protocol import DEVELOPMENT, tables

SCORES = ["precision", "recall", "F1", "average precision"]


def _findings(X: Any, y: Any) -> Iterator[tuple[str, Any, Any]]:
    """Yield each method's name, flagged rows and label quality."""
    model = RobustELMClassifier(random_state=0).fit(X, y)
    yield "label_issues()", np.isin(np.arange(len(y)), model.label_issues().index), model.label_quality_
    peers = {"SVC": prepared(CalibratedClassifierCV(SVC(), cv=3, ensemble=False)), "LightGBM": boosted()}
    for name, peer in peers.items():
        probabilities = cross_val_predict(peer, X, y, method="predict_proba")
        flagged = find_label_issues(y, probabilities, n_jobs=1)
        yield f"cleanlab on {name}", flagged, get_label_quality_scores(y, probabilities)


def _score(X: Any, y: Any, level: float) -> list[list[Any]]:
    _, noisy = flip_labels(X, y, level, random_state=0)
    return [
        [
            f"{level:.0%}",
            method,
            *precision_recall_fscore_support(noisy != y, flagged, average="binary", zero_division=0)[:3],
            average_precision_score(noisy != y, -quality),
        ]
        for method, flagged, quality in _findings(X, noisy)
    ]


def audit(scope: Scope) -> Results:
    sets = tables(scope.some(DEVELOPMENT)).values()
    rows = Parallel(-1)(delayed(_score)(X, y, level) for level in (0.05, 0.2) for X, y in sets)
    table = pd.DataFrame([row for part in rows for row in part], columns=["flipped", "method", *SCORES])
    yield "audit", 100 * table.groupby(["flipped", "method"], sort=False).mean()

    figure, noisy = (
        Figure((6, 3.2), layout="constrained"),
        flip_labels(*tables(["wdbc"])["wdbc"], 0.1, random_state=0),
    )
    ax = plot.label_quality(RobustELMClassifier(random_state=0).fit(*noisy), ax=figure.subplots())
    ax.set_title("WDBC with 57 of 569 labels flipped")
    yield "label-quality", figure
