"""A Parquet file's types survive."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest

import rockelm
from cli.tables import FIT, PREDICT, csv, parsed, table

pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
FIT_PARQUET = "fit data.parquet --target kind -o m"


def write(column, **options):
    cells = {name: table()[name].to_numpy() for name in table()} | {"extra": column}
    pq.write_table(pa.table(cells), "data.parquet", **options)


def kept(run):
    return [line.rpartition(",")[2] for line in run("predict m data.parquet --keep extra").splitlines()[1:]]


def test_an_index_is_a_column(run):
    run(FIT, csv())
    table().set_index(["site", "größe"]).to_parquet("data.parquet")
    assert parsed(run("predict m data.parquet")).iloc[:, 1:].equals(parsed(run(PREDICT)).iloc[:, 1:])


def test_dasks_placeholder_is_no_column(run):
    table().rename_axis("__null_dask_index__").to_parquet("data.parquet", index=True)
    run(FIT_PARQUET)
    assert list(rockelm.load("m").feature_names_in_) == ["length", "größe", "site"]


def test_long_integers_beside_a_null_keep_their_digits(run):
    run(FIT, csv())
    ids = [2**60 + k for k in range(79)]
    write(pa.array([None, *ids]))
    assert kept(run) == ["", *map(str, ids)]
    run("predict m data.parquet --keep extra -o out.parquet")
    assert pq.read_table("out.parquet")["extra"].to_pylist() == [None, *ids]


@pytest.mark.parametrize(
    ("zone", "options"),
    [
        (None, {"use_deprecated_int96_timestamps": True, "store_schema": False}),
        ("UTC", {}),
        ("Europe/Berlin", {}),
        ("America/New_York", {}),
    ],
)
def test_the_first_and_last_years(run, zone, options):
    moments = [dt.datetime(1, 1, 1), dt.datetime(9999, 12, 31, 23, 59), *pd.date_range("2024", periods=78)]
    write(pa.array(moments, pa.timestamp("us", zone)), **options)
    run(FIT_PARQUET)
    assert rockelm.load("m").columns_.loc["extra", "kind"] == "date"
    assert [text.lstrip("0").split(" ")[0] for text in kept(run)[:2]] == ["1-01-01", "9999-12-31"]


def test_a_duration_is_fitted(run):
    write(pd.to_timedelta(np.arange(80) * 37 % 91, "min"))
    run(FIT_PARQUET)
    assert rockelm.load("m").columns_.loc["extra", "kind"] == "duration"


def test_a_category_as_polars_writes_it(run):
    pl = pytest.importorskip("polars")
    run(FIT, csv())
    expected = parsed(run(PREDICT)).iloc[:, 1:]
    pl.from_pandas(table()).cast({"site": pl.Categorical, "kind": pl.Categorical}).write_parquet(
        "data.parquet"
    )
    run(FIT_PARQUET)
    assert parsed(run("predict m data.parquet")).iloc[:, 1:].equals(expected)
