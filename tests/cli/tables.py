"""Small tables, and the commands that the tests run on them."""

import io

import numpy as np
import pandas as pd

from samples import blobs

WRONG_ROWS = [4, 40]  # as a spreadsheet numbers them
AUDIT, FIT, PREDICT = "audit data.csv --target kind", "fit data.csv --target kind -o m", "predict m data.csv"
REGRESSION = "--task regression"


def table(labels=("007", "NA")):
    X, y = blobs(80, columns=2, gap=6)
    y[np.subtract(WRONG_ROWS, 2)] ^= 1
    frame = pd.DataFrame(X.round(3), columns=["length", "größe"])
    frame.loc[::9, "length"] = np.nan
    return frame.assign(site=np.array(["north", "south"])[np.arange(80) % 2], kind=np.array(labels)[y])


def amounts():
    """Return a table whose `kind` is a number, ten times too large in WRONG_ROWS."""
    frame = table()
    values = (50 + 3 * frame["größe"] + np.random.default_rng(0).uniform(-1, 1, 80)).round(2)
    return frame.assign(kind=values.mask(np.isin(frame.index + 2, WRONG_ROWS), 10 * values).round(2))


def csv(frame=None, **options):
    return (table() if frame is None else frame).to_csv(index=False, **options)


def with_cell(row, column, value):
    frame = table().astype(object)
    frame.loc[row - 2, column] = value
    return csv(frame)


def parsed(text, **options):
    labels = dict.fromkeys(["given", "suggested", "prediction"], str)
    return pd.read_csv(io.StringIO(text), dtype=labels, keep_default_na=False, **options)
