"""Small seeded data sets."""

import numpy as np
import pandas as pd


def blobs(rows=120, columns=4, classes=2, gap=3.0, flipped=0.0, seed=0):
    """Return unit Gaussians whose centres lie `gap` along successive axes."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(rows) % classes
    X = rng.normal(size=(rows, columns)) + gap * np.eye(classes, columns)[y]
    wrong = rng.random(rows) < flipped
    return X, (y + wrong * rng.integers(1, classes, rows)) % classes


def with_missing(X, share, seed=0):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)


def every_kind(rows, seed=0):
    """Return a frame with each kind of column, and what a target could read from each."""
    rng = np.random.default_rng(seed)
    town, code, dose, mood = rng.integers([40, 30, 12, 2], size=(rows, 4)).T
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(700, size=rows), "D")
    filler = rng.choice([f"word{k}" for k in range(150)], (rows, 5))
    amount, hours, known = rng.normal(size=rows), rng.uniform(0, 48, rows), rng.random(rows) < 0.5
    X = pd.DataFrame(
        {
            "amount": np.where(rng.random(rows) < 0.05, np.nan, amount),
            "size": rng.choice(["S", "M", "L"], rows),
            "town": [f"town{k}" for k in town],
            "day": days,
            "note": [" ".join([*words, ("late", "quick")[k]]) for words, k in zip(filler, mood, strict=True)],
            "wait": pd.to_timedelta(hours, "h"),
            "code": code,
            "dose": np.where(dose == 0, "never", dose.astype(str)),
            "key": [f"id-{n:x}z" if has else None for n, has in enumerate(known)],
        }
    )
    signs = rng.choice([-1, 1], 40)
    effects = {
        "amount": amount,
        "town": signs[town],
        "day": np.where(days.day_of_week > 3, 1, -1),
        "note": 2 * mood - 1,
    }
    effects |= {
        "wait": hours / 24 - 1,
        "code": signs[code],
        "dose": np.where(dose % 7 > 3, 1, -1),
        "key": 2 * known - 1,
    }
    return X, effects
