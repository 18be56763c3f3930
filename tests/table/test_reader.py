"""What each kind of column is taken for, and the cells that it gives."""

import datetime as dt
import pickle
import warnings
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from rockelm._storage.format_2 import build_from_format_2
from rockelm._table.kinds import CategoryColumn, DateColumn, IgnoredColumn, NumberColumn, category, text
from rockelm._table.kinds.digests import digest
from rockelm._table.reader import Reader, fit_reader

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
ROWS = 120
DAYS = pd.Timestamp("2023-11-05") + pd.to_timedelta(np.arange(ROWS) * 5, "D")
MOMENTS = DAYS + pd.to_timedelta(np.arange(ROWS) * 90 % 1440, "min")


@pytest.fixture
def quiet():
    warnings.filterwarnings("ignore", "Column")


def frame(values):
    """The column "c", and after it one number that tells the rows apart."""
    return pd.DataFrame({"c": values}).assign(x=lambda X: np.sin(np.arange(len(X))))


def fitted(values, **options):
    return fit_reader(frame(values), **options)


def kind(reader):
    return reader.describe(["c", "x"]).loc["c", "kind"]


def numbers(reader, values):
    return reader(frame(values)).numbers[:, :-1]


@pytest.fixture(autouse=True)
def rare_levels_as_text(monkeypatch):
    monkeypatch.setattr(category, "LEAST_ROWS", 0)


def levels(reader, values):
    known = reader.columns[0].levels
    return [known[code] if code >= 0 else None for code in reader(frame(values)).codes[:, 0]]


def sentences(n, seed=0, length=9):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice([f"word{k}" for k in range(60)], length)) for _ in range(n)]


def assert_same_cells(a, b):
    assert_allclose(a.numbers, b.numbers)
    assert_array_equal(a.codes, b.codes)
    assert_allclose(a.words.toarray(), b.words.toarray())


def every_kind(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "amount": rng.normal(size=ROWS),
            "town": rng.choice([f"t{k}" for k in range(50)], ROWS),
            "day": rng.permutation(MOMENTS.strftime("%d/%m/%Y %H:%M")),
            "wait": pd.to_timedelta(rng.integers(10**6, size=ROWS), "s"),
            "years": rng.choice([*map(str, range(20)), ">20", "never"], ROWS),
            "note": sentences(ROWS, seed),
            "title": rng.choice(sentences(40, seed, length=3), ROWS),
            "id": [f"u{k}" for k in range(ROWS)],
        }
    )
    return X.mask(rng.random(X.shape) < 0.1)


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("seed", range(3))
def test_neither_order_nor_copies_change_what_is_learned(seed):
    X, rng = every_kind(seed), np.random.default_rng(seed)
    copies = X.iloc[rng.permutation(np.repeat(np.arange(ROWS), rng.integers(1, 16, ROWS)))]
    reader = fit_reader(X)
    expected = ["number", "category", "date", "duration", "number or word", "text", "category", "ignored"]
    assert list(reader.describe(X.columns)["kind"]) == expected
    for a, b in zip(reader.columns, fit_reader(copies).columns, strict=True):
        assert type(a) is type(b)
        for field in fields(a):
            assert_array_equal(getattr(a, field.name), getattr(b, field.name))


@pytest.mark.usefixtures("quiet")
def test_a_row_gives_the_same_cells_alone_and_after_pickling():
    X = every_kind(0)
    reader = fit_reader(X)
    before = pickle.dumps(reader)
    cells = reader(X)
    assert pickle.dumps(reader) == before
    for row in range(0, ROWS, 7):
        assert_same_cells(pickle.loads(before)(X[row : row + 1]), cells.take(slice(row, row + 1)))
    assert cells.take(np.array([5, 2])).codes.flags.f_contiguous
    assert list(reader.number_origins) == [0, *[2] * 7, 3, 4, 5, 7]
    assert list(reader.code_origins) == [1, 4, 6]
    assert list(reader.level_counts) == list(cells.codes.max(axis=0) + 1)
    assert len(reader.word_origins) == cells.words.shape[1]


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize("with_text", [False, True])
def test_a_lone_row_keeps_its_types(with_text):
    X = pd.DataFrame(
        {
            "long": 2**60 + np.arange(4),
            "unsigned": np.uint64(2**63) + np.arange(4, dtype=np.uint64),
            "short": np.float16([0.1, 0.7, np.nan, 0.3]),
            "nullable": pd.array([2**60, None, 2**60 + 1, 3], dtype="Int64"),
        }
    )
    X = X.assign(text=list("abcd"), zoned=MOMENTS[:4].tz_localize("Asia/Tokyo")) if with_text else X
    reader = fit_reader(X, categorical_features=[0, 1, 2, 3])
    for row in range(4):
        assert_array_equal(reader(X[row : row + 1]).codes[0], reader(X).codes[row])
        assert_array_equal(reader(X[row : row + 1]).numbers[0], reader(X).numbers[row])


def test_plain_numbers_pass_through_uncopied():
    dense, wide = np.ones((4, 3), np.float32), sparse.csr_array((4, 100_000))
    for X in (dense, wide):
        reader = fit_reader(X)
        assert (reader.columns, reader.n_plain) == ([], X.shape[1])
        assert reader(X).numbers is X


@pytest.mark.parametrize(
    ("training", "later"),
    [
        (["01", "02"], [1, 2]),
        ([7, 8], ["7.0", "08"]),
        (["FALSE", "TRUE"], [False, True]),
        ([False, True], [0.0, 1.0]),
        ([0.1, 0.7], np.float32([0.1, 0.7])),
        (np.float32([0.1, 0.7]), ["0.1", ".70"]),
        ([2**60, 2**60 + 1], [f"{2**60}.0", f"0{2**60 + 1}"]),
        ([" a", "b"], ["a", "b "]),
        (["a b", "é"], ["a\xa0b", "e\u0301"]),
    ],
)
def test_a_level_is_its_value(training, later):
    reader = fitted(training, categorical_features=["c"])
    assert levels(reader, later) == levels(reader, training) == list(reader.columns[0].levels)


def test_spellings_that_training_had_stay_apart():
    reader = fitted(["01", "1", "a", None])
    assert levels(reader, ["01", 1.0, "001", "A", None, " "]) == ["01", "1", None, "a", "", ""]


def test_columns_can_be_built_from_levels_alone():
    reader = Reader([CategoryColumn(np.array(["b", "1", " "], dtype=object)), NumberColumn()])
    assert levels(reader, [1.0, "b", "z", " "]) == ["1", "b", None, " "]
    assert Reader([IgnoredColumn(), NumberColumn()])(frame(["a"])).numbers.shape == (1, 1)


def test_digests_match_the_cells_that_their_levels_would(monkeypatch):
    training = ["1", "01", "a b", "US", "us", "2.5", "TRUE", "é", None]
    later = frame([*training, 1.0, " A  B", "Us", 2.5, np.float32(2.5), "e\u0301", "new", "number 1", ""])
    named = fitted(training)
    monkeypatch.setattr(category, "LEAST_ROWS", 99)
    hidden = fitted(training)
    assert not hidden.columns[0].named_levels
    assert_array_equal(hidden(later).codes, named(later).codes)


def test_only_the_commonest_levels_are_kept(monkeypatch):
    monkeypatch.setattr(category, "MOST_LEVELS", 2)
    with pytest.warns(UserWarning, match="All but the 2 commonest"):
        reader = fitted(list("abbbcdd"))
    assert levels(reader, list("abcd")) == [None, "b", None, "d"]


def test_unseen_levels_are_reported_only_when_unusual():
    def check(reader, X):
        reader.warn_unseen(X, reader(X))

    cities = fit_reader(pd.DataFrame({"city": ["Oslo", "Lima"] * 50}))
    with pytest.warns(UserWarning, match="'city'.*50%.*'Olso'"):
        check(cities, pd.DataFrame({"city": ["Olso", "Lima"] * 20}))
    check(cities, pd.DataFrame({"city": ["Olso"] * 3}))
    long_tail = frame([f"m{k}" for k in np.random.default_rng(0).zipf(1.2, 2000)])
    check(fit_reader(long_tail[:1000]), long_tail[1000:])


def test_numbers_with_words_give_a_number_and_a_word():
    with pytest.warns(UserWarning, match="'c' holds numbers and words") as caught:
        reader = fitted([*map(str, range(20)), "<1", ">20", "never", " ", "PC 17599"])
    assert len(caught) == 1
    later = ["3.5", "<2", ">-4", "never", "", "PC 12", "soon", "\N{MINUS SIGN}7"]
    assert_array_equal(numbers(reader, later)[:, 0], [3.5, 2, -4, np.nan, np.nan, 12, np.nan, -7])
    assert levels(reader, later) == ["#", "<#", ">#", "never", "", "PC #", None, "#"]
    assert levels(reader, [3.5, np.nan]) == ["#", ""]


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("1,524.5", 1524.5),
        ("1 524", 1524),
        ("1\u202f524,5", 1524.5),
        ("1'524.50", 1524.5),
        ("1.524.000", 1_524_000),
        ("12,34,567", 1_234_567),
        ("0,524", 0.524),
        ("1.524,5", 1524.5),
        ("1,5E-03", 0.0015),
        ("-$5", -5),
        ("$-5", -5),
        ("US$ 5", 5),
        ("5,20 €", 5.2),
        ("CHF 5.20", 5.2),
        ("$ -", 0),
        ("(1.5)", -1.5),
        ("$(1,000.00)", -1000),
        ("1.5-", -1.5),
        ("\N{MINUS SIGN}7", -7),
        ("85%", 0.85),
        ("8,3 %", 0.083),
        ("n/a", np.nan),
    ],
)
def test_notations_are_read_at_fit_and_at_prediction(cell, number):
    digits = [str(k * k) for k in range(20)]
    for training in ([*digits, cell], digits, np.sqrt(range(20))):
        reader = fitted(training)
        assert kind(reader) == "number"
        assert_array_equal(numbers(reader, [cell, "12"])[:, 0], [number, 12])


def test_what_may_be_thousands_is_settled_by_other_cells_or_by_training():
    for sure, number in (("986.65", 1524), ("986,65", 1.524)):
        assert numbers(fitted([sure, "1,524"]), ["1,524"])[0, 0] == number
    with pytest.raises(ValueError, match=r"'c' has '1,524' in row 1.*thousands"):
        fitted(["986", "1,524"])
    with pytest.warns(UserWarning, match=r"'c' has '1\.524' in row 1.*read as 1\.524"):
        fitted(["986", "1.524"])
    with pytest.raises(ValueError, match="'c' mixes decimal points and decimal commas"):
        fitted(["1.5", "2,5"])


def test_several_currencies_are_reported():
    with pytest.warns(UserWarning, match=r"'c' mixes the currencies \$, €"):
        fitted(["$5", "€5"])


@pytest.mark.usefixtures("quiet")
def test_a_bound_keeps_its_notation():
    reader = fitted([*(f"{k},5%" for k in range(20)), "<0,5%", "never"])
    assert_array_equal(numbers(reader, ["<0,5%", "1,250%"])[:, 0], [0.005, 0.0125])
    assert levels(reader, ["<0,5%", "3%"]) == ["<#", "#"]


def test_texts_with_half_an_emoji_stay_apart():
    cut = pd.Series(["good \ud83d", "bad \ud83d"] * ROWS, dtype=object)
    assert levels(fitted(cut), cut) == list(cut)


def test_a_number_column_takes_numerals_and_refuses_the_rest():
    reader = fitted([0.5, 2.0])
    assert_array_equal(numbers(reader, ["1.5", " ", None, "TRUE"])[:, 0], [1.5, np.nan, np.nan, 1])
    assert kind(fitted([True, 1.5, 2, None])) == "number"
    for cells, cause in ((["high"], "'high' in row 0"), ([np.inf], "infinity"), (DAYS, "real numbers")):
        with pytest.raises(ValueError, match=f"'c'.*{cause}"):
            numbers(reader, cells)


@pytest.mark.parametrize(
    "pattern", ["c{}", "d250.{:02}", "{:05}", "17900000000000000{:02}", "{}A", "192.168.100.1{:02}"]
)
def test_codes_are_categories(pattern):
    assert kind(fitted([pattern.format(k % 40) for k in range(ROWS)])) == "category"


def test_dates_give_days_month_weekday_hour_and_season():
    days = (MOMENTS - DAYS[0]) / pd.Timedelta(days=1)
    expected = np.c_[days, MOMENTS.month, MOMENTS.day_of_week, MOMENTS.hour + MOMENTS.minute / 60]
    day = np.array([moment.replace(year=2024).day_of_year for moment in MOMENTS])
    expected = np.c_[expected, day, np.sin(2 * np.pi * day / 366), np.cos(2 * np.pi * day / 366)]
    assert_allclose(numbers(fitted(MOMENTS), MOMENTS), expected, atol=1e-9)
    assert list(fitted(DAYS[::7]).columns[0].parts) == [
        "days",
        "month",
        "day_of_year",
        "season_sin",
        "season_cos",
    ]
    assert_array_equal(numbers(fitted(DAYS), ["9999-12-31", None])[:, 1:4], [[12, 4, 366], [np.nan] * 3])


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M",
        "%Y%m%dT%H%M%S",
        "%d.%m.%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d-%b-%Y %H:%M",
        "%B %d, %Y %H:%M",
    ],
)
def test_dates_as_text_equal_typed_ones(pattern):
    written, expected = MOMENTS.strftime(pattern), numbers(fitted(MOMENTS), MOMENTS)
    for training, later in ((written, written), (written, MOMENTS), (MOMENTS, written)):
        assert_allclose(numbers(fitted(training), later), expected)


@pytest.mark.parametrize(
    "pattern", ["%d.%m.%y", "%d-%m-%y", "%d%b%Y", "%d/%b/%Y", "%Y-%b-%d", "%a, %d %b %Y", "%d%b%y:00:00:00"]
)
def test_more_spellings_of_a_day(pattern):
    written = DAYS.strftime(pattern).str.replace("Nov", "NOV")
    assert_allclose(numbers(fitted(written), written), numbers(fitted(DAYS), DAYS))


@pytest.mark.parametrize("pattern", ["%b-%y", "%b-%Y", "%B %Y", "%m/%Y", "%Y/%m", "%Y-%m"])
def test_a_month_is_its_first_day(pattern):
    months = pd.date_range("1992-08", periods=ROWS, freq="MS")
    written = months.strftime(pattern)
    assert_allclose(numbers(fitted(written), written), numbers(fitted(months), months))


@pytest.mark.parametrize("years", [range(1950, 2005), range(2020, 2060)], ids=["births", "expiries"])
def test_short_years_that_lie_ahead_are_reported(years):
    written = [f"15/03/{year % 100:02}" for year in years]
    days = pd.to_datetime([f"{year + 100 * (year < 1969)}-03-15" for year in years])
    with pytest.warns(UserWarning, match="'c' has years of two digits, read as 1969 to 2068"):
        assert_allclose(numbers(fitted(written), written), numbers(fitted(days), days))


def test_durations_held_as_objects_keep_their_units():
    X = pd.DataFrame({"c": pd.Series([np.timedelta64(2, "s"), np.timedelta64(1, "h")], dtype=object)})
    assert_allclose(fit_reader(X)(X).numbers[:, 0] * 86_400, [2, 3600])


def test_minutes_beside_hours_are_reported():
    written = ["59:30", "1:02:10", "48:00"]
    with pytest.warns(UserWarning, match="'59:30' in row 0, read as hours and minutes"):
        assert_allclose(numbers(fitted(written), written)[:, 0] * 86_400, [214_200, 3730, 172_800])
    with pytest.warns(UserWarning, match="'19:30' in row 0, read as hours and minutes"):
        numbers(fitted(["18:00", "20:15"]), ["19:30", "1:02:10"])


@pytest.mark.usefixtures("quiet")
def test_columns_of_format_2_read_cells_as_they_did():
    def saved(name, parts):
        return Reader([build_from_format_2(name, parts), NumberColumn()])

    words = saved(
        "number or word column", {"levels": np.array(["#", "#%", "NA"], object), "unseen share": 0.0}
    )
    assert_array_equal(numbers(words, ["85%", "1.524", "NA"])[:, 0], [85, 1.524, np.nan])
    assert levels(words, ["85%", "1.524", "NA"]) == ["#%", "#", "NA"]
    parts = {"parts": np.array(["days"], object), "origin": 0.0, "zone": "", "day first": True}
    cells = [
        "02/01/70",
        "1970-01-03 12:00",
        "Jan 4, 1970",
        "01/01/68",
        "1970-W02-1",
        "02.01.70",
        "Aug-92",
        "03/2019",
    ]
    expected = [1, 2.5, 3, 35_794, 4, np.nan, np.nan, np.nan]
    assert_array_equal(numbers(saved("date column", parts), cells)[:, 0], expected)
    assert_allclose(numbers(saved("duration column", {}), ["36:00", "1:30:00"])[:, 0], [1.5, 1 / 16])


def test_another_zone_gives_the_same_cells():
    local = MOMENTS.tz_localize("UTC").tz_convert("America/New_York")
    reader, tokyo = fitted(local), local.tz_convert("Asia/Tokyo")
    assert_allclose(numbers(reader, local)[:, 3], local.hour + local.minute / 60)
    for later in (tokyo, tokyo.astype(str), local.astype(str)):
        assert_allclose(numbers(reader, later), numbers(reader, local))
    assert_allclose(numbers(fitted(tokyo.astype(str)), local), numbers(fitted(tokyo), tokyo))


@pytest.mark.parametrize("form", [lambda dates: dates, lambda dates: dates.astype(str)])
def test_a_zone_that_comes_or_goes_is_reported(form):
    local = MOMENTS.tz_localize("Asia/Tokyo")
    with pytest.warns(UserWarning, match="'c' has no time zone.*Asia/Tokyo"):
        assert_allclose(numbers(fitted(local), form(MOMENTS)), numbers(fitted(local), local))
    with pytest.warns(UserWarning, match="'c' has a time zone.*UTC"):
        assert numbers(fitted(form(MOMENTS)), form(local))[0, 3] == 15


def test_short_years_are_reported_where_training_reaches_back_further():
    births = pd.date_range("1930-01-15", periods=ROWS, freq="200D").strftime("%d/%m/%Y")
    with pytest.warns(UserWarning, match="'c' has years of two digits.*1930"):
        numbers(fitted(births), ["15/01/55"])


def test_codes_that_begin_with_a_date_are_not_dates():
    assert kind(fitted([f"202401{k % 5 + 10}-00{k % 7 + 10}" for k in range(ROWS)])) == "category"


def test_an_amount_keeps_its_exponent(quiet):
    reader = fitted([*map(str, range(20)), "<1e-5", "2.5e-3 g"])
    assert numbers(reader, ["<1e-5", "2.5e-3 g", "-4 g"])[:, 0].tolist() == [1e-5, 2.5e-3, -4]


def test_a_code_beside_its_name_is_no_identifier():
    towns = np.random.default_rng(0).integers(100, size=2000)
    X = pd.DataFrame({"code": [f"C{k}" for k in towns], "name": [f"Town of n{k}" for k in towns]})
    assert fit_reader(X).level_counts.tolist() == [100, 100]


def test_the_first_and_last_years_survive_a_change_of_zone():
    reader = fitted(MOMENTS.tz_localize("Asia/Tokyo"))
    assert numbers(reader, ["0001-01-01T00:00+10:00", "9999-12-31T23:00Z"])[:, 1].tolist() == [1, 12]


def test_the_order_of_day_and_month_is_never_guessed():
    either = [f"{k % 12 + 1}/{k % 5 + 1}/2020" for k in range(40)]
    for values in (either, [*either, "13/1/2020", "1/13/2020"]):
        with pytest.warns(UserWarning, match="'c'.*dayfirst"):
            assert kind(fitted(values)) == "ignored"
    day_first = fitted([*either, "13/1/2020"])
    assert numbers(day_first, ["2/3/2020"])[0, 1] == 3
    for reader, cell in ((day_first, "3/14/2020"), (fitted(DAYS), "2/3/2020")):
        with pytest.raises(ValueError, match="order of day and month"):
            numbers(reader, [cell])


def test_a_word_among_dates_is_a_missing_value_and_a_number_is_refused():
    with pytest.warns(UserWarning, match="'c'.*'soon'"):
        assert np.isnan(numbers(fitted(DAYS), ["soon"])).all()
    with pytest.raises(ValueError, match="'c' must hold a date"):
        numbers(fitted(DAYS), [45000])


@pytest.mark.parametrize(
    ("name", "forms", "expected"),
    [
        (
            "time",
            [
                [dt.time(0, 30), dt.time(18)],
                ["00:30:00", "18:00"],
                ["12:30 AM", "6:00 pm"],
                ["0:30 AM", "18:00 AM"],
            ],
            [0.5, 18],
        ),
        (
            "duration",
            [pd.to_timedelta([36, -6], "h"), ["P1DT12H", "-PT6H"], ["36:00", "-1 days +18:00:00"]],
            [1.5, -0.25],
        ),
    ],
)
def test_times_and_durations_in_any_form(name, forms, expected):
    for training in forms:
        reader = fitted(training)
        assert kind(reader) == name
        for later in forms:
            assert_allclose(numbers(reader, later)[:, 0], expected)


def test_text_agrees_with_scikit_learns_tf_idf():
    training, later = sentences(ROWS), [*sentences(5, seed=1), "unheard of", ""]
    expected = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit(training).transform(later)
    reader = fit_reader(pd.DataFrame({"c": training}))
    cells = reader(pd.DataFrame({"c": later}))
    assert_allclose(cells.words.toarray(), expected.toarray())
    assert cells.codes.shape[1] == 0


@pytest.mark.parametrize(
    ("phrase", "term"), [("बहुत अच्छा", "अच्छा"), ("质量很好", "质 量"), ("ÉCHEC total", "échec")]
)
def test_text_in_any_script(phrase, term):
    cells = [f"{start} {k}" for start in (phrase, "no remark") for k in range(20)]
    assert term in fitted(cells).columns[0].terms


def test_a_long_cell_is_cut_and_the_vocabulary_is_capped(monkeypatch):
    monkeypatch.setattr(text, "MOST_TERMS", 60)
    with pytest.warns(UserWarning, match="whose ends are not read"):
        reader = fitted([*sentences(ROWS), "word1 " * 200_000])
    assert set(reader.columns[0].terms) == {f"word{k}" for k in range(60)}
    assert reader(frame(["word1 " * 200_000 + "word2"])).words.nnz == 1


def test_an_identifier_gives_only_whether_it_is_empty():
    with pytest.warns(UserWarning, match="'c'.*identifier"):
        reader = fitted([f"u{k}" if k % 3 else None for k in range(ROWS)])
    assert numbers(reader, ["new", None, ""]).tolist() == [[0], [1], [1]]


@pytest.mark.parametrize("name", ["Store {}", "the store no. {}"])
def test_words_that_every_value_shares_do_not_make_text(name):
    reader = fit_reader(pd.DataFrame({"c": [name.format(k) for k in range(100)] * 5}))
    assert reader.level_counts == [100]
    assert reader.columns[0].n_words == 0


def test_a_lone_category_of_many_levels_is_no_identifier():
    assert fit_reader(pd.DataFrame({"c": [f"m{k}" for k in range(100)] * 5})).level_counts == [100]


def test_an_empty_column_is_ignored_whatever_it_holds_later():
    for later in (["call back"], [np.inf]):
        assert numbers(fitted([np.nan] * 5), later).shape == (1, 0)
    with pytest.raises(ValueError, match="nothing to learn"):
        fit_reader(pd.DataFrame({"c": [None, None]}))


def test_row_keys_are_reported_and_amounts_are_not():
    rng = np.random.default_rng(0)
    for key in (np.arange(240), np.arange(240) * 1000 + (np.arange(240) > 99), rng.permutation(400)[:240]):
        with pytest.warns(UserWarning, match="'c' counts the rows"):
            assert kind(fitted(key)) == "ignored"
    for n in (35, 200, 3000):
        for scale in (10, 1e3, 1e5, 1e8):
            assert kind(fitted(np.round(scale * rng.lognormal(size=n)).astype(int))) == "number"


def test_fields_that_do_not_fit_together_are_refused():
    words = fitted(sentences(ROWS)).columns[0]
    for build in (
        lambda: CategoryColumn(np.array(["a", "a"], dtype=object)),
        lambda: DateColumn(np.array(["season"], dtype=object)),
        lambda: DateColumn(np.array(["days"], dtype=object), zone="Mars/Olympus"),
        lambda: replace(words, idf=words.idf[1:]),
    ):
        with pytest.raises(ValueError, match="do not fit together"):
            build()


def test_a_million_short_texts_have_different_digests():
    """Two seeds of MurmurHash3 would not do."""
    words = ["".join(each) for each in np.random.default_rng(0).choice(list("etaoinshrdlu"), (1000, 5))]
    texts = {f"{first} {second}" for first in words for second in words}
    assert len(set(map(digest, texts))) == len(texts)
