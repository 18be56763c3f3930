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
    count = np.arange(36)
    y = (
        np.cos(count % 3 + count / 40)
        if "Regressor" in case
        else np.array(["ash", "birch", "cedar"])[count % 3]
    )
    X = np.sin(np.outer(count, [1.0, 2.3, 3.7])) + 1.5 * np.eye(3)[count % 3]
    if case.endswith("sparse"):
        return sparse.csr_array(X * (X > 0.3)), y
    if case.endswith("frame"):
        frame = pd.DataFrame(X, [f"tree {n}" for n in count], ["a", "b", "c"])
        return frame.assign(a=frame["a"].mask(count % 6 == 0), soil=np.array(["löss", "clay"])[count % 2]), y
    return X, None if case == "SVDD" else y


def cases():
    small = {"n_hidden": 8, "n_estimators": 3}
    layers = ["ranks", "whitened", "additive", "laplace", "linear", "tanh"]
    return {name: make(name, **small) for name in ALL} | {
        "RobustELMClassifier-frame": make("RobustELMClassifier", **small),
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
