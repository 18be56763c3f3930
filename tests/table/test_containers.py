"""Every library's tables, names, labels and weights come in the same way."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator

from rockelm import SFRSTELM, EMImputer
from rockelm._common.targets import check_labels, check_weights, class_factors
from rockelm._table.frames import check_input
from rockelm._table.reader import fit_reader
from samples import blobs

pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def read(X):
    X = check_input(BaseEstimator(), X, reset=True)
    reader = fit_reader(X)
    return list(reader.describe(X.columns)["kind"]), reader(X)


def test_every_library_gives_the_same_kinds_and_cells():
    moments = pd.to_datetime(["2024-03-01 23:00", None, "2024-07-09 04:30"]).tz_localize("Europe/Oslo")
    X = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], dtype="Int64"),
            "flag": [True, None, False],
            "price": [Decimal("1.5"), None, Decimal("2.5")],
            "zone": pd.Categorical(["01", None, "2"]),
            "town": ["b", None, "a"],
            "moment": moments,
            "day": [dt.date(2024, 1, 1), None, dt.date(2024, 2, 3)],
            "clock": [dt.time(1), None, dt.time(2, 30)],
            "wait": pd.to_timedelta([1, None, 50], "h"),
            "nothing": [None] * 3,
        }
    )
    kinds, cells = read(X)
    assert kinds == [*["number"] * 3, "category", "category", "date", "date", "time", "duration", "ignored"]
    table = pa.Table.from_pandas(X)
    others = [table, table.to_batches()[0], pl.from_arrow(table), table.to_pandas(types_mapper=pd.ArrowDtype)]
    for other in (*others, X.astype(object).to_numpy(), X.astype(object).to_numpy().tolist()):
        other_kinds, other_cells = read(other)
        assert other_kinds == kinds
        assert_allclose(other_cells.numbers, cells.numbers)
        assert_array_equal(other_cells.codes, cells.codes)


def test_a_category_of_many_digits_stays_a_category():
    X = pl.DataFrame({"zone": [str(k % 12) for k in range(48)]}).cast(pl.Categorical)
    assert read(X)[0] == read(X.to_arrow())[0] == ["category"]


def test_polars_needs_no_pyarrow():
    program = """
import sys; sys.modules["pyarrow"] = None
import polars as pl
from rockelm._common.containers import as_pandas
X = pl.DataFrame({"a": ["x", None], "b": [1, None]})
X = X.with_columns(c=pl.col("a").cast(pl.Categorical), d=pl.col("b").cast(pl.Datetime("us", "Asia/Tokyo")))
print(as_pandas(X).count().sum())
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "4\n"


@pytest.mark.parametrize("names", [[2024, 2025], [0, 1], [("a", 1), ("a", 2)], ["a", 1]], ids=str)
def test_names_of_any_type_are_checked(names):
    X, y = blobs(40, columns=2)
    X = pd.DataFrame(X, columns=pd.Index(names))
    model, plain = SFRSTELM(random_state=0).fit(X, y), BaseEstimator()
    check_input(plain, X, reset=True)
    assert list(plain._column_names_) == [str(name) for name in names]
    assert_array_equal(model.predict(X), model.predict(X.to_numpy()))
    for use in (model.predict, lambda X: check_input(plain, X, reset=False)):
        with pytest.raises(ValueError, match="same order"):
            use(X.iloc[:, ::-1])


def test_other_and_repeated_names_are_refused():
    X, y = blobs(40, columns=2)
    with pytest.raises(ValueError, match=r"missing: \['2024'\]"):
        SFRSTELM().fit(pd.DataFrame(X, columns=[2024, 2025]), y).predict(
            pd.DataFrame(X, columns=[2025, 2026])
        )
    with pytest.raises(ValueError, match="same order"):
        SFRSTELM().fit(table := pa.table({"a": X[:, 0], "b": X[:, 1]}), y).predict(table.select(["b", "a"]))
    with pytest.raises(ValueError, match="several columns called 'a'"):
        SFRSTELM().fit(pd.DataFrame(X, columns=["a", "a"]), y)


def test_masked_cells_are_missing_values():
    X, y = blobs(40)
    masked = np.ma.masked_greater(X, 1.5)
    imputer = EMImputer().fit(X)
    assert_array_equal(imputer.transform(masked), imputer.transform(masked.filled(np.nan)))
    assert read(np.ma.masked_equal([["a"], ["b"]], "a"))[1].codes.tolist() == [[0], [1]]
    with pytest.raises(ValueError, match="missing labels"):
        check_labels(np.ma.masked_equal(y, 1))
    with pytest.raises(ValueError, match="sample_weight contains NaN"):
        check_weights(np.ma.masked_equal([1, 2], 1), 2)


@pytest.mark.parametrize("series", [pl.Series, pa.array, lambda values: pa.chunked_array([values])])
def test_labels_and_weights_from_other_libraries(series):
    for labels in (["b", "a"], [3, 1], [True, False]):
        assert repr(check_labels(series(labels)).tolist()) == repr(labels)
        with pytest.raises(ValueError, match="1 missing"):
            check_labels(series([*labels, None]))
    assert check_weights(series([1, 2]), 2).tolist() == [1, 2]


def test_one_index_in_two_orders_is_reported():
    X, y = blobs(40)
    X, y = pd.DataFrame(X), pd.Series(y)
    with pytest.warns(UserWarning, match="X and y have the same index"):
        SFRSTELM().fit(X[::-1], y)
    with pytest.warns(UserWarning, match="X and sample_weight"):
        SFRSTELM().fit(X, y, sample_weight=(y + 1)[::-1])
    SFRSTELM().fit(X.set_axis(X.index + 7), y)


def test_class_weight_finds_labels_that_are_digits():
    classes, totals = np.array(["0", "01", "1"]), np.ones(3)
    assert class_factors({"01": 2, "1": 5}, classes, totals).tolist() == [1, 2, 5]
    assert class_factors({0: 3, 1: 5}, classes, totals).tolist() == [3, 1, 5]
    with pytest.raises(ValueError, match="not in class_weight"):
        class_factors({"2": 5}, classes, totals)


def test_amounts_as_labels_point_to_the_regressor():
    with pytest.raises(ValueError, match=r"continuous.*RobustELMRegressor"):
        check_labels([1.5, 2.25])
    with pytest.warns(UserWarning, match="300 different numbers.*RobustELMRegressor"):
        check_labels(np.repeat(np.arange(300) * 500, 5))
    check_labels(np.repeat(np.arange(300), 5))


def test_dictionaries_and_wide_integers_keep_their_values():
    assert check_labels(pa.chunked_array([pa.array([7, 3, 7]).dictionary_encode()])).tolist() == [7, 3, 7]
    X = pl.DataFrame(
        {"a": pl.Series([1, 2, 3], dtype=pl.Int128), "b": pl.Series([2**70, None, 5], dtype=pl.Int128)}
    )
    assert_array_equal(read(X)[1].numbers, [[1, 2.0**70], [2, np.nan], [3, 5]])


@pytest.mark.skipif(not hasattr(np.dtypes, "StringDType"), reason="needs NumPy 2")
def test_numpys_string_type_is_text():
    assert check_labels(np.array(["b", "a"], "T")).tolist() == ["b", "a"]
    assert read(np.array([["b", "0.5"], ["a", "2"]], "T"))[0] == ["category", "number"]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_the_first_and_last_years_fit_in_any_zone(zone):
    instants = np.array(["0001-01-01", "9999-12-31T23:59:59", "2024-06-15", "NaT"], "M8[us]")
    typed = pa.table({"until": pa.array(instants).cast(pa.timestamp("us", zone))})
    zoned = pd.Series(instants).dt.tz_localize("UTC").dt.tz_convert(zone).to_frame("until")
    for X in (zoned, typed, typed.to_pandas(types_mapper=pd.ArrowDtype), pl.from_arrow(typed)):
        assert_array_equal(read(X)[1].numbers[:, 1], [1, 12, 6, np.nan])
