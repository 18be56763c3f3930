"""A few seconds on real data, beside scikit-learn's SVC."""

from sklearn.datasets import load_breast_cancer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from .._robust.classifier import RobustELMClassifier
from .._twin.smooth import SFRSTELM
from ..evaluation import compare
from ..noise import flip_labels

_CONDITIONS = {
    "clean": ("labels", 0.0, "train"),
    "20% wrong labels": ("labels", 0.2, "train"),
    "10% outliers": ("outliers", 0.1, "train"),
    "30% missing cells": ("missing", 0.3, "all"),
}


def demo() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    models = {
        "RobustELMClassifier": RobustELMClassifier(),
        "SFRSTELM": make_pipeline(SimpleImputer(), SFRSTELM()),
        "SVC": make_pipeline(SimpleImputer(), StandardScaler(), SVC()),
    }
    print(f"Wisconsin breast cancer, {len(X)} rows, five folds. No model is tuned by hand.\n")
    print(f"{'':18} {'':20} accuracy     F1  seconds a fit")
    for condition, (noise, level, corrupt) in _CONDITIONS.items():
        results = compare(models, (X, y), noise=noise, levels=[level], corrupt=corrupt, verbose=False)
        means = results.groupby("model", sort=False)[["accuracy", "f1_macro", "fit_time"]].mean()
        for title, (name, accuracy, f1, seconds) in zip([condition, "", ""], means.itertuples(), strict=True):
            print(f"{title:18} {name:20} {accuracy:8.3f} {f1:6.3f} {seconds:14.3f}", flush=True)

    _, noisy = flip_labels(X, y, 0.1, random_state=0)
    suspects = RobustELMClassifier(random_state=0).fit(X, noisy).label_issues().index
    print(
        f"\nWith {(noisy != y).sum()} labels flipped, label_issues() lists {len(suspects)} rows, "
        f"and {(noisy != y)[suspects].sum()} of them are flipped ones."
    )
