"""The saved models that every release must open.

Run this file once when the format's version changes, and commit the new folder beside the old ones.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import rockelm
from estimators import ALL, make, output
from rockelm._storage.archive import FORMAT_VERSION

FOLDER = Path(__file__).with_name("saved")


def rows_for(case):
    """Return rows from a formula, which no change to a random generator can alter."""
    count = np.arange(240 if case.endswith(("kinds", "trend")) else 36)
    y = np.array(["ash", "birch", "cedar"])[count % 3]
    if case.endswith("kinds"):  # some wrong labels, which also end the trees' growth early
        y[np.cos(count**2) > 0.3] = "ash"
    y = count % 3 + np.cos(count**2) if "Regressor" in case else y
    X = np.sin(np.outer(count, [1.0, 2.3, 3.7])) + 1.5 * np.eye(3)[count % 3]
    if case.endswith("trend"):
        return np.column_stack([count, X]), 200 + count + X[:, 0]
    if case.endswith("sparse"):
        return sparse.csr_array(X * (X > 0.3)), y
    if case.endswith("frame"):
        frame = pd.DataFrame(X, [f"tree {n}" for n in count], ["a", "b", "c"])
        return frame.assign(a=frame["a"].mask(count % 6 == 0), soil=np.array(["löss", "clay"])[count % 2]), y
    if case.endswith("kinds"):
        return every_kind_of_column(count, X), y
    return X, None if case == "SVDD" else y


def every_kind_of_column(count, X):
    days = pd.Timestamp("2024-02-27", tz="Asia/Tokyo") + pd.to_timedelta(count * 7, "h")
    columns = {
        "height": np.where(count % 6 == 0, np.nan, X[:, 0]),
        "soil": np.array(["löss", "clay"])[count % 2],
        "plot": [f"plot{n}" for n in count % 33],
        "keeper": [f"keeper{n}" for n in count % 36],
        "batch": count % 12,
        "planted": days,
        "watered": days.strftime("%H:%M"),
        "grew for": pd.to_timedelta(count % 50, "D"),
        "rings": np.where(count % 30 == 0, "<1", (count % 30).astype(str)),
        "note": [
            f"{('tall', 'thin', 'wide')[n % 3]} trunk near post{n % 17} and gate{n % 19}" for n in count
        ],
        "tag": [f"tag-{n:x}z" if n % 5 else None for n in count],
    }
    return pd.DataFrame(columns)


def cases():
    small = {"n_hidden": 8, "n_estimators": 3}
    layers = ["ranks", "whitened", "additive", "laplace", "linear", "tanh"]
    return {name: make(name, **small) for name in ALL} | {
        "RobustELMClassifier-frame": make("RobustELMClassifier", **small),
        "RobustELMClassifier-kinds": make("RobustELMClassifier", hidden=["rbf", "grown"], **small),
        "RobustELMClassifier-sparse": make("RobustELMClassifier", **small),
        "RobustELMRegressor-grown": make("RobustELMRegressor", hidden="grown", **small),
        "RobustELMRegressor-trend": make("RobustELMRegressor", hidden="grown", time_column=0, **small),
        "CrowdClassifier": make("CrowdClassifier", effort="low"),
        "SFRSTELM-sparse": make("SFRSTELM", **small),
        "QHSVM-linear": make("QHSVM", kernel="linear", surround_ratio=0.5),
        **{f"RobustELMClassifier-{k}": make("RobustELMClassifier", hidden=k, **small) for k in layers},
    }


def response(model, X):
    return model.score_samples(X) if isinstance(model, rockelm.SVDD) else output(model, X)


if __name__ == "__main__":
    folder, expected = FOLDER / f"format-{FORMAT_VERSION}", {}
    folder.mkdir(parents=True)
    for case, model in cases().items():
        X, y = rows_for(case)
        rockelm.save(model.fit(X, y), folder / f"{case}.rockelm", audit=True)
        expected[case] = response(model, X)
    np.savez(folder / "expected.npz", **expected)
