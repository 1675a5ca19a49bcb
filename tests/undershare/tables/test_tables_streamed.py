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
from undershare.tables import text, typed_formats
from undershare.tables.table import read_chunks, read_table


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


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_every_format_gives_the_same_chunks(tmp_path, suffix):
    frame = pd.DataFrame({"id": [f"00{i}" for i in range(7)], "text": list("abcdefg")})
    path = tmp_path / f"t.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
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
def test_memory_does_not_grow_with_the_file(write, name, header, line):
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
    monkeypatch.setattr(typed_formats, "_MAX_WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("sheet.xml", " " * 2000)
    with pytest.raises(InputError, match="past the limit"):
        read_table(tmp_path / "t.xlsx", ["text"])
