"""Seeded tables for the benchmarks."""

import numpy as np
import pandas as pd
from scipy import sparse

from rockelm._common.types import Array, Table
from rockelm.datasets import make_ndc
from rockelm.noise import flip_labels, mask_features

TEST_ROWS = 10_000


def clusters(rows: int) -> tuple[Array, Array, Array, Array]:
    """Return NDC training rows of 35 columns with 10% wrong labels, then clean test rows."""
    X, y = make_ndc(rows + TEST_ROWS, n_features=35, random_state=0)
    return *flip_labels(X[:rows], y[:rows], 0.1, random_state=0), X[rows:], y[rows:]


def gaussian_with_missing(rows: int, columns: int, share: float) -> tuple[Array, Array]:
    """Return correlated rows with missing values, and the same rows whole."""
    rng = np.random.default_rng(0)
    whole = rng.normal(size=(rows, 10)) @ rng.normal(size=(10, columns)) + rng.normal(size=(rows, columns))
    return mask_features(whole, None, share, random_state=0)[0], whole


def documents(rows: int, columns: int, entries: int) -> tuple[Table, Array]:
    """Return sparse rows in which a fifth of the entries come from a few columns of the row's class."""
    rng = np.random.default_rng(0)
    y, places = rng.integers(2, size=rows), rng.integers(columns, size=(rows, entries), dtype=np.int32)
    places[:, : entries // 5] = 200 * y[:, None] + rng.integers(300, size=(rows, entries // 5))
    X = sparse.csr_array(
        (np.ones(places.size), places.ravel(), entries * np.arange(rows + 1)), (rows, columns)
    )
    X.sum_duplicates()
    return X, y


def mixed(rows: int, columns: int = 20, levels: int = 50, classes: int = 2) -> tuple[pd.DataFrame, Array]:
    """Return a frame in which every fifth column is text levels, and a tenth of the numbers are missing.

    The target is noisy, and follows the first five columns. With 0 classes it is a number.
    """
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=(columns, rows)), rng.integers(levels, size=(columns // 5, rows))
    signal = rng.normal(size=levels)[codes[0]] + numbers[1] * numbers[2] + np.sin(2 * numbers[3])
    signal += (numbers[4] > 1) + rng.normal(size=rows)
    numbers[rng.random(numbers.shape) < 0.1] = np.nan
    names = np.array([f"level {k}" for k in range(levels)], dtype=object)
    frame = pd.DataFrame({f"x{j}": numbers[j] if j % 5 else names[codes[j // 5]] for j in range(columns)})
    return frame, pd.qcut(signal, classes, labels=False) if classes else signal


def notes(y: Array, words: int) -> list[str]:
    """Return a text for each row. Its words follow Zipf's law, and the first hints at the row's class."""
    rng = np.random.default_rng(0)
    ranks = rng.zipf(1.2, (len(y), words))
    ranks[:, 0] += y
    return [" ".join(f"w{rank}" for rank in row) for row in ranks.tolist()]
