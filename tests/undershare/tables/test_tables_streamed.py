import csv
import io
import json
import random
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest

from undershare.errors import InputError
from undershare.tables import CellReader, binary_formats, read_chunks, read_table, text


def rows_of(chunks):
    return [
        (number, list(cells))
        for chunk in chunks
        for number, *cells in zip(chunk.numbers, *chunk.columns.values(), strict=True)
    ]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("size", [1, 3, 1000])
def test_chunks_hold_what_was_written_with_its_line_numbers(write, seed, size):
    rng = random.Random(seed)
    pieces = ["plain", "007", "NA", "é", ""] * 6 + ["a,b", 'say "hi"', "two\n\nlines"]
    content, expected = io.StringIO("Title\n\nid,a,b\n"), []
    content.seek(0, io.SEEK_END)
    for row in range(60):
        content.write(rng.choice(["", "", "", "\n", ",,\n", " \n"]))
        cells = [str(row), *rng.choices(pieces, k=2)]
        expected.append((content.getvalue().count("\n") + 1, cells))
        csv.writer(content, lineterminator="\n").writerow(cells)
    chunks = list(read_chunks(write("t.csv", content.getvalue()), ["id"], rows=size))
    assert rows_of(chunks) == expected
    assert max(map(len, chunks)) <= size


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "parquet", "xlsx"])
def test_every_format_gives_the_same_chunks(tmp_path, suffix):
    frame = pd.DataFrame({"id": [f"00{i}" for i in range(7)], "text": list("abcdefg")})
    path = tmp_path / f"t.{suffix}"
    if suffix.startswith("json"):
        frame.to_json(path, orient="records", lines=suffix == "jsonl")
    else:
        getattr(frame, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    chunks = list(read_chunks(path, ["text"], rows=3))
    assert list(map(len, chunks)) == [3, 3, 1]
    assert rows_of(chunks) == rows_of([read_table(path, ["text"])])
    assert pd.concat(x.frame() for x in chunks).to_numpy().tolist() == frame.to_numpy().tolist()


def test_a_key_that_appears_late_is_a_column_of_every_chunk(write):
    path = write("t.jsonl", '{"a": 1}\n\n{"b": "x", "A": 2}\n')
    assert rows_of(read_chunks(path, ["b"], rows=1)) == [(1, [1, None]), (3, [2, "x"])]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(write, encoding):
    path = write(
        "t.csv", "id,text\n" + "1,plain words\n" * 50_000 + "2,I’m at the café\n", encoding
    )
    assert read_table(path, ["text"]).columns["text"][-1] == "I’m at the café"


def test_an_accent_past_the_examined_start_is_never_garbled(write, monkeypatch):
    monkeypatch.setattr(text, "_EXAMINED_BYTES", 1000)
    content = "text\n" + "plain words\n" * 100 + "café\n"
    assert read_table(write("t.csv", content), ["text"]).columns["text"][-1] == "café"
    with pytest.raises(InputError, match="save the file as UTF-8"):
        read_table(write("t.csv", content, "cp1252"), ["text"])


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("other", ",;\t|")
@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_the_separator_is_the_one_that_splits_the_header(write, separator, other, suffix):
    grid = "Results:\n" + f"{other} text {other} won {other} 3 {other}\n" * 200 + "end"
    content = io.StringIO()
    rows = [["My posts, all"], ["Post\nid", "text"], ["1", grid], ["2", "plain"]]
    csv.writer(content, delimiter=separator).writerows(rows)
    table = read_table(write(f"t.{suffix}", content.getvalue()), ["text"])
    assert list(table.columns["text"]) == [grid, "plain"]


def test_json_numbers_keep_every_digit(write):
    numbers = ["0.5", "9007199254740993.0", "0.10000000000000000001"]
    table = read_table(write("t.jsonl", "\n".join(f'{{"a": {x}}}' for x in numbers)), ["a"])
    assert list(map(str, CellReader().exact_numbers(table, "a"))) == numbers


def test_json_lines_may_be_named_json(write):
    assert len(read_table(write("t.json", '{"a": 1}\n{"a": 2}\n'), ["a"])) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": [1]}', "an array of objects"),
        ('[{"a": 1}, 2]', "item 2: expected one JSON object"),
        ('[{"a": 1}, {"a"', "item 2: the JSON is damaged"),
        ('[{"a": 1}]\n[{"a": 2}]', "item 2: the JSON is damaged"),
        ('[{"a": 1}]\n{"a": 2}', "item 2: the JSON is damaged"),
        ("[]", "there are no rows"),
    ],
)
def test_json_that_is_no_table(write, content, message):
    with pytest.raises(InputError, match=message):
        read_table(write("t.json", content), ["a"])


def test_a_file_of_one_column_is_read_whole(write):
    posts = ["one, two; three", "a\tb|c", '"Hello" she said, twice', "NA", "x,y,z"]
    path = write("t.csv", "\n".join(["text", *posts, '"quoted, and\nlong"']))
    assert list(read_table(path, ["text"]).columns["text"]) == [*posts, "quoted, and\nlong"]


def test_without_names_the_first_row_is_the_header(write):
    assert list(read_table(write("t.csv", "\na;b\n1;2\n"), []).columns) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [("t.csv", "id,text\n", '1,"a, b"\n'), ("t.jsonl", "", json.dumps({"text": "a b"}) + "\n")],
)
def test_memory_does_not_grow_with_the_file(write, monkeypatch, name, header, line):
    monkeypatch.setattr(text, "_EXAMINED_BYTES", 1000)

    def peak(rows):
        path = write(name, header + line * rows)
        tracemalloc.start()
        assert sum(map(len, read_chunks(path, ["text"], rows=500))) == rows
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert 1.2 * peak(3000) > peak(30_000)


def test_limits(write, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_LINE", 50)
    with pytest.raises(InputError, match="line 2: the line is past the limit"):
        read_table(write("t.csv", "text\n" + "a" * 60), ["text"])
    far = openpyxl.Workbook()
    far.active["XFD9000"] = "text"
    far.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="spans over"):
        read_table(tmp_path / "far.xlsx", ["text"])
    monkeypatch.setattr(binary_formats, "_MAX_WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("sheet.xml", " " * 2000)
    with pytest.raises(InputError, match="past the limit"):
        read_table(tmp_path / "t.xlsx", ["text"])
