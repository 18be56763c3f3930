"""Small seeded data sets."""

import numpy as np


def blobs(rows=120, columns=4, classes=2, gap=3.0, flipped=0.0, seed=0):
    """Return unit Gaussians whose centres lie `gap` along successive axes."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    X = rng.normal(size=(rows, columns)) + gap * np.eye(classes, columns)[y]
    wrong = rng.random(rows) < flipped
    return X, (y + wrong * rng.integers(1, classes, rows)) % classes


def with_gaps(X, share, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)
