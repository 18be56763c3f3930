"""A few seconds on real data, beside scikit-learn's SVC."""

import time

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from .._twin.smooth import SFRSTELM
from ..noise import flip_labels


def demo() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    models = {"SFRSTELM": SFRSTELM(random_state=0), "SVC": make_pipeline(StandardScaler(), SVC())}
    for level in (0.0, 0.2):
        for name, model in models.items():
            scores, start = [], time.perf_counter()
            for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
                guess = model.fit(*flip_labels(X[train], y[train], level, random_state=0)).predict(X[test])
                scores.append((accuracy_score(y[test], guess), f1_score(y[test], guess)))
            accuracy, f1 = np.mean(scores, 0)
            seconds = time.perf_counter() - start
            print(f"{level:.0%} flipped  {name:9} accuracy {accuracy:.3f}  F1 {f1:.3f}  {seconds:.2f} s")
