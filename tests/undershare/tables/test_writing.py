import csv
import json
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from undershare.errors import InputError
from undershare.tables import table_writer, write_table

FRAME = pd.DataFrame(
    {
        "id": ["007", None, 'a, "b"\nc'],
        "count": pd.array([None, -2, 3], "Int64"),
        "share": [np.nan, 0.1 + 0.2, -1.5],
        "mixed": pd.Series([None, 4, "é"], dtype=object),
        "when": [pd.NaT, datetime(2024, 3, 1, 9), pd.NaT],
    }
)


def in_chunks(path):
    with table_writer(path) as write:
        write(FRAME[:1])
        write(FRAME[1:1])
        write(FRAME[1:])
    assert path.stat().st_mode & 0o777 == 0o600
    return path


def csv_rows(path, separator=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.parametrize(("name", "separator"), [("t.csv", ","), ("t.TSV", "\t")])
def test_delimited(tmp_path, name, separator):
    assert csv_rows(in_chunks(tmp_path / "new" / name), separator) == [
        list(FRAME),
        ["007", "", "", "", ""],
        ["", "-2", "0.30000000000000004", "4", "2024-03-01 09:00:00"],
        ['a, "b"\nc', "3", "-1.5", "é", ""],
    ]


def test_json_lines(tmp_path):
    lines = in_chunks(tmp_path / "t.jsonl").read_text("utf-8").splitlines()
    assert [list(json.loads(line).values()) for line in lines] == [
        ["007", None, None, None, None],
        [None, -2, 0.1 + 0.2, 4, "2024-03-01T09:00:00"],
        ['a, "b"\nc', 3, -1.5, "é", None],
    ]


def test_a_json_array_holds_the_records_of_json_lines(tmp_path):
    lines = in_chunks(tmp_path / "t.jsonl").read_bytes().splitlines()
    assert json.loads(in_chunks(tmp_path / "t.json").read_bytes()) == list(map(json.loads, lines))


def test_types_that_only_parquet_has(tmp_path):
    columns = {"a": [np.nan], "b": [b"\xff\0"], "c": [timedelta(days=1)]}
    table = pa.table(columns | {"d": pa.array([bytes(16)], pa.uuid())})
    frame = table.to_pandas(types_mapper=pd.ArrowDtype)
    expected = ["ff00", "1 day, 0:00:00", "00000000-0000-0000-0000-000000000000"]
    write_table(tmp_path / "t.csv", frame)
    write_table(tmp_path / "t.jsonl", frame)
    assert csv_rows(tmp_path / "t.csv")[1] == ["", *expected]
    assert list(json.loads((tmp_path / "t.jsonl").read_bytes()).values()) == [None, *expected]


def test_parquet(tmp_path):
    assert pq.read_table(in_chunks(tmp_path / "t.parquet")).to_pydict() == {
        "id": ["007", None, 'a, "b"\nc'],
        "count": [None, -2, 3],
        "share": [None, 0.1 + 0.2, -1.5],
        "mixed": [None, "4", "é"],
        "when": [None, datetime(2024, 3, 1, 9), None],
    }


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path, dtype):
    formulas = ["=1+1", "+1", "-2+3", "-A1", "@bob", "\tx", "\r=1", "-1\n=2"]
    harmless = ["-5", "-1,250.50", "-1e-3", "-.5", "a=b", "a;=b", ""]
    write_table(tmp_path / "t.csv", pd.DataFrame({"=a": formulas + harmless}, dtype=dtype))
    expected = ["'=a", *(f"'{cell}" for cell in formulas), *harmless]
    assert csv_rows(tmp_path / "t.csv") == [[cell] for cell in expected]


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.jsonl"])
def test_an_interruption_leaves_the_old_file(write, tmp_path, name):
    def interrupted():
        with table_writer(tmp_path / name) as append:
            append(FRAME)
            raise KeyboardInterrupt

    path = write(name, "old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_an_unknown_suffix(tmp_path):
    with pytest.raises(InputError, match=r"written as \.csv"):
        write_table(tmp_path / "t.xlsx", FRAME)
