import json

import pandas as pd
import pytest

from undershare.errors import InputError
from undershare.posts.redacting import redact_file

SICK = "I was diagnosed with diabetes last week."
PLAIN = "The train leaves from platform two."
RUSSIAN = "У меня диабет, и я никому об этом не говорила."


@pytest.fixture
def redact(ready_made, tmp_path):
    def redact(source, output, **options):
        return redact_file(source, tmp_path / output, lambda: ready_made.redact, **options)

    return redact


def test_a_table_keeps_its_rows_and_other_columns(command, write, tmp_path):
    content = f'Id;Title;Body;Amount\n007;{SICK};{PLAIN} {SICK};1,50\n8;;"{RUSSIAN}";NA\n'
    printed = command("redact", write("in.csv", content, "utf-16"), "-o", "out.csv")
    assert pd.read_csv("out.csv", dtype=str, na_filter=False).to_dict("list") == {
        "Id": ["007", "8"],
        "Title": ["[removed]", ""],
        "Body": [f"{PLAIN} [removed]", "[not checked]"],
        "Amount": ["1,50", "NA"],
    }
    assert "2  Redacted\n" in printed
    assert "1  Not checked (another language), and replaced whole\n" in printed
    assert "Columns copied without a check: Id, Amount\n" in printed
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


def test_the_options(command, write, tmp_path):
    source = write("in.txt", f"{SICK} I turn forty today.\n{RUSSIAN}\n")
    options = "--aspects", "age, birthday", "--replacement", "…", "--keep-unchecked"
    printed = command("redact", source, "-o", "out.txt", *options)
    assert (tmp_path / "out.txt").read_text("utf-8") == f"{SICK} …\n{RUSSIAN}\n"
    assert "1  Not checked (another language), and copied UNREDACTED" in printed
    command("redact", source, "-o", "out.txt", "--severity", "serious")
    assert (tmp_path / "out.txt").read_text() == "[removed] I turn forty today.\n[not checked]\n"
    with pytest.raises(SystemExit, match="birthday"):
        command("redact", source, "-o", "typo.txt", "--aspects", "brithday")
    assert not (tmp_path / "typo.txt").exists()


def test_named_columns_and_types(redact, tmp_path):
    frame = pd.DataFrame({"text": SICK, "note": [SICK, None], "n": [1, 2], "x": [0.1, None]})
    frame.to_parquet(tmp_path / "in.parquet")
    redact(tmp_path / "in.parquet", "out.parquet", columns=["Note"])
    expected = frame.assign(note=["[removed]", None])
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), expected)


def test_an_index_without_a_heading_is_kept(redact, write, tmp_path):
    redact(write("in.csv", f"Exported,2024-03-01\n,text\nA17,{SICK}\n"), "out.csv")
    assert (tmp_path / "out.csv").read_text() == "Unnamed: 0,text\nA17,[removed]\n"


def test_json_keeps_its_nested_values(redact, write, tmp_path):
    records = [{"text": SICK, "user": {"tags": [1]}}, {"text": None, "user": None}]
    redact(write("in.json", json.dumps(records)), "out.json")
    records[0]["text"] = "[removed]"
    assert json.loads((tmp_path / "out.json").read_bytes()) == records


def test_plain_text_keeps_its_layout_and_a_foreign_line_cannot_hide(redact, write, tmp_path):
    wrapped = "After many months of tests and of waiting I was told that I have\nleukaemia."
    lines = [PLAIN, "", "---", wrapped, PLAIN, RUSSIAN, f"  {PLAIN}"]
    summary = redact(write("in.md", "\n".join(lines)), "out.md")
    lines[3], lines[5] = "[removed]", "[not checked]"
    assert (tmp_path / "out.md").read_text() == "\n".join(lines)
    assert summary.texts == {"unchanged": 3, "redacted": 1, "not_checked": 1}


def test_a_foreign_line_cannot_hide_in_a_wrapped_sentence(redact, write, tmp_path):
    line = "the train to the coast leaves from platform two at the usual time\n"
    redact(write("in.txt", line * 5 + RUSSIAN), "out.txt")
    assert "диабет" not in (tmp_path / "out.txt").read_text("utf-8")


def test_an_export_becomes_a_table_without_links_or_addresses(redact, write, tmp_path):
    row = f"c,https://r.example/my_diabetes,2024-03-01 10:00:00 UTC,192.0.2.1,diabetes,{SICK}"
    redact(write("comments.csv", f"id,permalink,date,ip,subreddit,body\n{row}\n"), "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == {
        "id": "c",
        "time": "2024-03-01T10:00:00",
        "audience": "public",
        "text": "[removed]",
    }


@pytest.mark.parametrize(
    ("name", "content", "output", "columns", "message"),
    [
        ("a.csv", "text\nhi\n", "new/../a.csv", [], "would overwrite"),
        ("a.csv", "words\nhi\n", "b.csv", [], "with --text"),
        ("a.csv", "text,note\na,b\n", "b.csv", ["text", "notes"], "did you mean 'note'"),
        ("a.csv", "text,n\na,1\nb,2,3\n", "b.csv", [], "line 3"),
        ("a.csv", "id,type,words\n1,photo,a\n2,post,b\n3,photo,c\n", "b.csv", [], "with --text"),
        ("a.csv", "text\nhi\n", "b.txt", [], "is written as .csv"),
        ("a.pdf", "%PDF-1.4\n1 0 obj", "b.pdf", [], "plain text"),
        ("a.html", "<p>hi</p>", "b.html", [], "plain text"),
    ],
)
def test_a_fault_is_found_before_the_model_loads(
    write, tmp_path, name, content, output, columns, message
):
    source = write(name, content)
    with pytest.raises(InputError, match=message):
        redact_file(source, tmp_path / output, pytest.fail, columns)
    assert (list(tmp_path.iterdir()), source.read_text()) == ([source], content)
