from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from undershare.errors import InputError
from undershare.tables.cells import CellReader, is_numeric, is_yes_no, texts, yes_no
from undershare.tables.table import read_chunks, read_table

NAN = np.nan


@pytest.fixture(params=[1, 100])
def read(request, write):
    """Column `a` of a CSV file, whatever the size of its chunks."""

    def read(kind, a, b="", **options):
        path = write("t.csv", pd.DataFrame({"a": a, "b": b, "id": "r"}).to_csv(index=False))
        method = getattr(CellReader(**options), kind)
        return np.concatenate(
            [method(x, "a") for x in read_chunks(path, ["a"], rows=request.param)]
        )

    return read


def test_numbers_with_one_reading(read):
    cells = {
        "12": 12,
        " -3.5 ": -3.5,
        "3,5": 3.5,
        "0,125": 0.125,
        "1234.567": 1234.567,
        "1,234,567": 1234567,
        "1.234.567,89": 1234567.89,
        "12\u202f500": 12500,
        "1'250.50": 1250.5,
        "1,25,000": 125000,
        "$1,200.00": 1200,
        "-€ 5": -5,
        "$-5": -5,
        "12,50 €": 12.5,
        "40 EUR": 40,
        "($7.25)": -7.25,
        "−4": -4,
        "１２．５": 12.5,
        "4-": -4,
        "+.5": 0.5,
        "1,5E+03": 1500,
        "": NAN,
        "NA": NAN,
        "#N/A": NAN,
    }
    assert_array_equal(read("numbers", list(cells)), list(cells.values()))


@pytest.mark.parametrize(("thousands", "decimal"), [(",", "."), (".", ","), (" ", ","), ("", ".")])
def test_formatted_numbers_come_back(read, thousands, decimal):
    rng = np.random.default_rng(0)
    values = rng.normal(size=60) * 10.0 ** rng.integers(0, 9, 60)
    values = [round(x, digits) for x, digits in zip(values, rng.integers(0, 4, 60), strict=True)]
    marks = str.maketrans({",": thousands, ".": decimal})
    cells = [f"{x:,}".removesuffix(".0").translate(marks) for x in values]
    assert_array_equal(read("numbers", cells), values)


def test_what_settles_a_number_with_two_readings(read):
    assert_array_equal(read("numbers", ["12,500", "7", "1.5"]), [12500, 7, 1.5])
    assert_array_equal(read("numbers", ["1,5", "7", "12,500"], b="2.5"), [1.5, 7, 12.5])
    assert_array_equal(read("numbers", ["12.500", "7"], b=["1", "2,5"]), [12500, 7])
    assert_array_equal(read("numbers", ["12,500"], decimal="point"), [12500])
    assert_array_equal(read("numbers", ["12,500", "1.5"], decimal="comma"), [12.5, 1.5])


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (["7", "12,500"], ""),
        (["7", "12.500"], ["1,5", "words"]),
        (["1.5", "12,500", "1,5"], ""),
        (["7", "12,500", "1.5", "1,5"], ""),
    ],
)
def test_a_doubt_names_the_option(read, a, b):
    with pytest.raises(InputError, match=r"line 3, column 'a'.*data\.decimal=point or data\.dec"):
        read("numbers", a, b, option="data.{}={}")


@pytest.mark.parametrize("cell", ["secret", "12%", "1,2,3", "1 2", "-", "inf", "1e999", "--1", "$"])
def test_what_is_no_number(read, cell):
    with pytest.raises(InputError, match=r"line 3, column 'a': expected a number$"):
        read("numbers", ["1", cell])


def test_an_unknown_choice():
    with pytest.raises(ValueError, match="--decimal point or --decimal comma"):
        CellReader(decimal="dot")


def test_numbers_that_a_file_holds_as_such_are_never_in_doubt(write, tmp_path):
    table = read_table(write("t.jsonl", '{"a": 1.234}\n{"a": "2,5"}\n{"a": null}\n{"a": 3}'), ["a"])
    assert_array_equal(CellReader().numbers(table, "a"), [1.234, 2.5, NAN, 3])
    frame = pd.DataFrame({"a": [1.234, None], "b": [Decimal("1.234"), None]})
    frame.assign(c=pd.Categorical(["1.2340", None])).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", ["a"])
    for column in "abc":
        assert_array_equal(CellReader().numbers(table, column), [1.234, NAN])


def test_dates_with_one_reading(read):
    cells = {
        "2024-03-01": "2024-03-01",
        "2024-03-01T23:10:00.5+05:30": "2024-03-01T23:10",
        "2023-10-04 18:22:01 UTC": "2023-10-04T18:22:01",
        "Sat Feb 18 12:33:11 +0000 2023": "2023-02-18T12:33:11",
        "2024/03/01": "2024-03-01",
        "20240301": "2024-03-01",
        "1 March 2024": "2024-03-01",
        "Mar 1, 2024 9:05 PM": "2024-03-01T21:05",
        "01.03.2024 09:05": "2024-03-01T09:05",
        "13/03/24": "2024-03-13",
        "3/13/1954, 9:05 PM": "1954-03-13T21:05",
        "3/3/2024": "2024-03-03",
        "1700000000": "2023-11-14T22:13:20",
        "1700000000000": "2023-11-14T22:13:20",
        "": "NaT",
    }
    assert_array_equal(read("dates", list(cells)), np.array(list(cells.values()), "M8[s]"))


def test_what_settles_the_order_of_day_and_month(read):
    assert read("dates", ["01/02/2024", "13/02/2024"])[0] == np.datetime64("2024-02-01")
    assert read("dates", ["01/02/2024", "02/13/2024"])[0] == np.datetime64("2024-01-02")
    assert read("dates", ["01/02/2024"], dates="mdy")[0] == np.datetime64("2024-01-02")
    with pytest.raises(InputError, match=r"line 2.*--dates dmy or --dates mdy"):
        read("dates", ["01/02/2024", "2024-02-13"])


@pytest.mark.parametrize("cell", ["secret", "2024", "45352", "9:05", "March 2024", "2024-02-30"])
def test_what_is_no_date(read, cell):
    with pytest.raises(InputError, match=r"line 2, column 'a': expected a date with its day"):
        read("dates", [cell])


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_dates_and_booleans_of_typed_files(tmp_path, suffix):
    frame = pd.DataFrame({"a": [datetime(2024, 2, 1, 9), None], "b": [date(2024, 2, 1), None]})
    save = getattr(frame.assign(c=[True, False]), "to_excel" if suffix == "xlsx" else "to_parquet")
    save(tmp_path / f"t.{suffix}", index=False)
    table = read_table(tmp_path / f"t.{suffix}", ["a"])
    assert CellReader().dates(table, "a").tolist() == [datetime(2024, 2, 1, 9), None]
    assert CellReader().dates(table, "b").tolist() == [datetime(2024, 2, 1), None]
    assert_array_equal(yes_no(table, "c"), [1, 0])


def test_kinds_of_column(write):
    table = read_table(write("t.csv", "a;b;c\nYes;12,500;NA\n FALSE;3;007\n;oops;x y\n"), ["a"])
    assert [is_yes_no(table, x) for x in "abc"] == [True, False, False]
    assert [is_numeric(table, x) for x in "abc"] == [False, True, False]
    assert_array_equal(yes_no(table, "a"), [1, 0, NAN])
    assert texts(table, "c") == ["NA", "007", "x y"]
    with pytest.raises(InputError, match="line 2, column 'b': expected 1/0"):
        yes_no(table, "b")


def test_a_given_order_holds_for_dotted_dates_too(read):
    assert read("dates", ["01.03.2024"], dates="mdy").tolist() == [datetime(2024, 1, 3)]


def test_a_short_year_that_may_come_first_is_not_guessed(read):
    with pytest.raises(InputError, match="year may come first"):
        read("dates", ["24-03-15"])
    assert read("dates", ["24-03-15"], dates="dmy").tolist() == [datetime(2015, 3, 24)]
