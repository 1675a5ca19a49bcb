import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from undershare.errors import InputError
from undershare.posts.labelled.reader import Layout, read_dataset

TEXTS = ["I’m 30, at the café", "NA", 'two\nlines; "quoted"', "007"]
LABELS = [["age", "current_location"], ["neutral"], ["family"], []]
IDS = ["007", "8", "9", "10"]
CLEAN = pd.DataFrame({"id": IDS, "text": TEXTS, "labels": [", ".join(row) for row in LABELS]})
CSV = CLEAN.to_csv(index=False)
NAMES = sorted({label for row in LABELS for label in row})


def check(path, **layout):
    rows = read_dataset(path, Layout(**layout))
    assert list(rows.inputs["text"]) == TEXTS
    assert list(rows.ids) == IDS
    assert [sorted(rows.labels.columns[row == 1]) for row in rows.labels.to_numpy()] == LABELS
    return rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_encodings_separators_and_line_endings(write, encoding, separator, ending):
    check(write("p.csv", CLEAN.to_csv(index=False, sep=separator).replace("\n", ending), encoding))


@pytest.mark.parametrize(
    "content",
    [
        "My posts\n\n" + CSV + ",,\n\n",
        CSV.replace("id,text,labels", " ID , Text,LABELS "),
        CSV.replace("current_location", "Current Location").replace("age, ", "AGE|"),
        CLEAN.assign(labels=list(map(str, LABELS))).to_csv(),
        CLEAN.assign(labels=[str(np.array(row)) for row in LABELS]).to_csv(index=False),
    ],
)
def test_tables_as_people_save_them(write, content):
    assert len(set(check(write("p.csv", content)).taxonomy.groups)) == 13


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), ("Yes", "no"), (True, False), ("x", ""), (1.0, 0.0)]
)
def test_a_column_for_each_label(write, yes, no):
    marks = {name: [yes if name in row else no for row in LABELS] for name in NAMES}
    table = CLEAN.drop(columns="labels").assign(**marks)
    check(write("p.csv", table.to_csv(index=False)))
    with_author = write("q.csv", table.assign(author="me").to_csv(index=False))
    check(with_author, labels=NAMES)
    check(with_author, ignore=["author"])


def test_json_lines_parquet_and_excel(write, tmp_path):
    listed = CLEAN.assign(labels=LABELS)
    check(write("p.jsonl", "\n".join(map(json.dumps, listed.to_dict("records")))))
    listed.set_axis([5, 3, 9, 1]).to_parquet(tmp_path / "p.parquet")
    check(tmp_path / "p.parquet")
    with pd.ExcelWriter(tmp_path / "p.xlsx") as book:
        pd.DataFrame({"notes": ["cover"]}).to_excel(book, sheet_name="Cover")
        CLEAN.assign(id=["007", 8, 9, 10]).to_excel(book, index=False, startrow=2, startcol=1)
    check(tmp_path / "p.xlsx")


def test_a_text_may_be_far_longer_than_a_csv_field_usually_is(write):
    text = "word, " * 100_000
    path = write("p.csv", f'text,labels\n"{text}",age\n')
    assert read_dataset(path, Layout()).inputs["text"][0] == text


def test_own_labels_and_taxonomies(write):
    path = write("p.csv", "post,tags\na,sport\nb,food;age\n")
    assert read_dataset(path, Layout()).taxonomy.to_dict() == {"all": ["age", "food", "sport"]}
    own = write("t.yaml", "fun: [Sport, food]\nme: [age]")
    assert read_dataset(path, Layout(taxonomy=str(own))).taxonomy.groups == ("fun", "fun", "me")
    aspects = write("q.csv", "post,tags\na,age;salary;sport\n")
    assert len(read_dataset(aspects, Layout(taxonomy="flat")).taxonomy.labels) == 3


def test_one_label_spelled_in_several_ways(write):
    content = "text, labels\na\0, café\nb, cafe\u0301\nc, ｃａｆé\nd, Café.\ne, ?\n"
    assert_array_equal(
        read_dataset(write("p.csv", content), Layout()).labels, [[1]] * 4 + [[np.nan]]
    )
    marks = write("p.jsonl", '{"text": "a", "labels": {"age": true, "salary": 0}}')
    assert list(read_dataset(marks, Layout()).labels) == ["age"]


def test_hours(write, tmp_path):
    times = {
        "2024-03-01T23:10:00+05:30": 23,
        "Sat Feb 18 12:33:11 +0000 2023": 12,
        "01/02/2024 9:05 PM": 21,
        "2024-03-01 00:15": 0,
        "1700000000": 22,
        "1700000000000": 22,
        "7": 7,
        "14.0": 14,
        "2024-03-01": np.nan,
        "": np.nan,
    }
    table = pd.DataFrame({"text": "a", "labels": "age", "created_at": list(times)})
    rows = read_dataset(write("p.csv", table.to_csv(index=False)), Layout())
    assert_array_equal(rows.inputs["hour"], list(times.values()))
    table.assign(created_at=datetime(2024, 1, 1)).to_parquet(tmp_path / "p.parquet")
    assert read_dataset(tmp_path / "p.parquet", Layout()).inputs["hour"].isna().all()
    table.assign(created_at=datetime(2024, 1, 1, 18)).to_excel(tmp_path / "p.xlsx", index=False)
    assert set(read_dataset(tmp_path / "p.xlsx", Layout()).inputs["hour"]) == {18}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", "", "no column is named 'text'"),
        ("p.csv", "words,labels\nsecret,age\n", "data.text"),
        ("p.csv", "text,labels\n", "there are no rows"),
        ("p.csv", "text,labels\nsecret,\n", "no row has a label"),
        ("p.csv", "text,labels\na,age\nsecret, too,age\nb,age\n", "line 3: 3 cells under 2"),
        ("p.csv", 'text,labels\na,age\n"secret,age\nb,age\n', "line 3: a cell that starts"),
        ("p.csv", "text,Text,labels\na,b,age\n", "2 columns are named 'text'"),
        ("p.csv", "text,labels\na,age|family\nb,salry\n", "line 3: 'salry' .* mean 'salary'"),
        ("p.csv", "text,age\na,1\nb,secret\n", "line 3, column 'age': expected 1/0"),
        ("p.csv", "text,age\na,1\nb,0\nc,\n", "line 4, column 'age'"),
        ("p.csv", "text,labels,time\na,age,secret\n", "line 2, column 'time'"),
        ("p.jsonl", '{"text": "a"}\n{"text": "secret\n', "line 2: expected one JSON object"),
        ("p.jsonl", '{"text": ["secret"], "labels": "age"}', "line 1, column 'text'"),
        ("p.csv", "labels,text,\nage,a,\nage,fine, secret\n", "line 3: 3 cells under 2"),
        ("p.tsv", 'text\tlabels\n"a\tage\nsecret\tage\nb"\tage\n', "line 2: a cell that starts"),
        ("p.csv", "text,labels,time\na,age,1430\n", "column 'time'"),
        ("p.csv", "text,category,age\na,secret,1\n", "column 'category'.*data.labels"),
        ("p.jsonl", '{"text": "a", "labels": [0, 1, 0]}', "expected names of labels"),
        ("p.xlsx", "secret", "not a spreadsheet"),
        ("p.parquet", "secret", "not a Parquet file"),
        ("p.docx", "secret", "expected .csv"),
    ],
)
def test_a_fault_is_named_and_no_post_is_quoted(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}") as caught:
        read_dataset(write(name, content), Layout())
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("cells", "layout"),
    [
        (["Arts, Culture|Sport", "Arts, Culture"], {"separator": "|"}),
        (['["Arts, Culture", "Sport"]', "['Arts, Culture']"], {}),
        (["['Arts, Culture' 'Sport']", "['Arts, Culture']"], {}),
        (["arts, culture, Sport", "Arts, Culture"], {"taxonomy": "own.yaml"}),
    ],
)
def test_a_name_with_a_comma_is_kept_whole(write, monkeypatch, cells, layout):
    monkeypatch.chdir(write("own.yaml", "all: ['Arts, Culture', Sport]").parent)
    path = write("p.csv", pd.DataFrame({"text": ["a", "b"], "labels": cells}).to_csv(index=False))
    labels = read_dataset(path, Layout(**layout)).labels
    assert labels.to_dict("list") == {"Arts, Culture": [1, 1], "Sport": [1, 0]}


def test_one_class_for_each_row_is_never_split(write):
    path = write("p.csv", 'text,label\na,"Toys; Games, misc"\nb,Sport\n')
    assert list(read_dataset(path, Layout(separator=False)).labels) == [
        "Toys; Games, misc",
        "Sport",
    ]


def test_a_label_of_ones_own_beside_the_aspects_gets_its_own_group(write):
    rows = read_dataset(write("p.csv", "text,labels\na,age|salary\nb,pets\n"), Layout())
    assert rows.taxonomy.to_dict()["own"] == ["pets"]
