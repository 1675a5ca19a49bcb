import json

import pandas as pd
import pytest

from token_mtl import Finding, Guidelines, Result
from undershare.errors import InputError
from undershare.posts.audit import report, write_report
from undershare.posts.audit.checking import results_of
from undershare.posts.audit.ranking import Ranker
from undershare.posts.exports import Post
from undershare.posts.journal import Journal

SICK = "I was diagnosed with\nasthma  today."
POSTS = pd.DataFrame(
    {
        "id": ["007", "8", "9", "10", "11"],
        "text": [f"Here is the news. {SICK}", SICK, " ", "RT @bo: I have asthma", "=1+1"],
        "audience": ["public", "direct", "", "", ""],
        "date": ["2024-03-01 10:00", "", "", "", ""],
    }
)


@pytest.fixture
def audit(ready_made, tmp_path):
    def audit(source, page="report.html", table="found.jsonl"):
        models = ready_made, Guidelines.published()
        return write_report(source, tmp_path / page, tmp_path / table, lambda: models, "a survey")

    return audit


def test_the_command(command, write, tmp_path):
    source = write("posts.csv", POSTS.to_csv(index=False))
    printed = command("audit", "posts.csv")
    assert "2  Serious\n" in printed
    assert "1  Not checked: no text\n" in printed
    written = {
        path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir() if path != source
    }
    assert written == {"report.html": 0o600, "report-findings.csv": 0o600}
    assert pd.read_csv("report-findings.csv")["text"].iloc[-1] == "'=1+1"
    assert "Serious" not in command("audit", "posts.csv", "--threshold", "0.99999999")


def test_the_summary_names_the_files_that_were_not_read(command, write, tmp_path):
    write("your_posts_1.json", '[{"timestamp": 1, "data": [{"post": "Hello"}]}]')
    write("message_1.json", "{}")
    assert "Files not read: private messages (1)\n" in command("audit", ".", "-o", "out/r.html")


def test_in_the_export_s_folder_only_an_earlier_report_is_replaced(audit, write, tmp_path):
    write("your_posts_1.json", '[{"timestamp": 1, "data": [{"post": "Hello"}]}]')
    write("index.html", "<p>Your archive")
    with pytest.raises(InputError, match=r"index\.html: the results would overwrite"):
        audit(tmp_path, "index.html")
    assert audit(tmp_path).categories == audit(tmp_path).categories


def test_the_findings(audit, write, tmp_path):
    summary = audit(write("posts.csv", POSTS.to_csv(index=False)))
    public, direct, empty, _ = map(json.loads, (tmp_path / "found.jsonl").read_text().splitlines())
    assert (summary.reposts, summary.categories.total()) == (1, 4)
    assert (public["id"], public["time"], direct["time"]) == ("007", "2024-03-01T10:00:00", None)
    evidence = dict(zip(public["aspects"].split("|"), public["evidence"].split("|"), strict=True))
    assert evidence["health_condition"] == SICK
    assert json.loads(public["spans"])["health_condition"] == [[18, 18 + len(SICK)]]
    assert public["severity"] == "serious"
    assert public["exposed_to"].endswith("casual_friends|outsiders")
    assert public["priority"] > direct["priority"] == 0
    assert (empty["status"], empty["priority"], empty["suggested_circles"]) == ("empty", None, "")


def ranked(audience="public", status="found", **probabilities):
    findings = tuple(Finding(name, value, "text") for name, value in probabilities.items())
    post = Post("1", "text", audience=audience)
    return Ranker(Guidelines.published())(post, Result(status, findings))


def test_the_gravest_confident_finding_sets_the_priority():
    mild = dict.fromkeys(["family", "friendship", "activity_outside", "negative_emotion"], 0.99)
    posts = [
        ranked(self_harm=0.9),
        ranked("close_friends", self_harm=0.5, family=0.9),
        ranked(health_condition=0.99, **mild),
        ranked(home_address=0.6),
        ranked(**mild, credential=0.49),
        ranked(credential=0.49),
        ranked(friendship=0.49),
        ranked("direct", self_harm=0.99),
    ]
    priorities = [post.priority for post in posts]
    assert priorities == sorted(set(priorities), reverse=True)
    assert priorities[0] == 4.9
    assert priorities[-1] == 0
    assert posts[2].priority == ranked(health_condition=0.99).priority
    categories = "grave grave serious serious mild possible possible grave"
    assert [post.category for post in posts] == categories.split()


def test_an_identifier_counts_in_a_post_that_was_not_checked():
    post = ranked(status="other_language", contact=0.999)
    assert (post.category, post.suggested) == ("serious", ())
    assert post.priority > 3
    assert ranked(status="other_language").category == "unchecked"


def test_the_journal_gives_the_results_back_whole_and_holds_no_text(ready_made, posts, tmp_path):
    texts = [post["text"] for post in posts[:30]]
    texts += [
        f"{SICK} Lovely weather today. My migraines are back.",
        "",
        "Привет, как у тебя дела?",
    ]
    journal = Journal(tmp_path)
    first = results_of(texts, ready_made, b"model", journal)
    assert first == results_of(texts, ready_made, b"model", journal) == ready_made.explain(texts)
    assert journal.recalled == 1
    assert b"asthma" not in next(tmp_path.iterdir()).read_bytes()


def test_a_stopped_run_goes_on_where_it_was(audit, ready_made, posts, write, tmp_path, monkeypatch):
    source = write("p.jsonl", "\n".join(map(json.dumps, posts[:25])))
    monkeypatch.setattr(report, "_POSTS_AT_ONCE", 10)
    audit(source, "whole.html", "whole.csv")
    explain, asked = ready_made.explain, []

    def stopping(texts):
        asked.append(len(texts))
        if len(asked) == 3:
            raise KeyboardInterrupt
        return explain(texts)

    monkeypatch.setattr(ready_made, "explain", stopping)
    with pytest.raises(KeyboardInterrupt):
        audit(source, "again.html", "again.csv")
    assert [path.name for path in tmp_path.glob("again*")] == ["again.html.resume"]
    audit(source, "again.html", "again.csv")
    assert asked == [10, 10, 5, 5]
    for suffix in ("html", "csv"):
        assert (tmp_path / f"again.{suffix}").read_bytes() == (
            tmp_path / f"whole.{suffix}"
        ).read_bytes()
    assert not (tmp_path / "again.html.resume").exists()


@pytest.mark.parametrize(
    ("content", "names", "message"),
    [
        ("text\nhello\n", {"table": "p.csv"}, "would overwrite"),
        ("text\nhello\n", {"table": "new/../p.csv"}, "would overwrite"),
        ("text\nhello\n", {"page": "out.csv"}, "must end in .html"),
        ("text\nhello\n", {"table": "out.xlsx"}, "is written as .csv"),
        ("text\nRT @a: b\n", {}, "no post of your own"),
        ("text,date\na,soon\n", {}, "line 2, column 'date'.*--time none"),
    ],
)
def test_a_fault_writes_nothing(audit, write, tmp_path, content, names, message):
    source = write("p.csv", content)
    with pytest.raises(InputError, match=message):
        audit(source, **names)
    assert (list(tmp_path.iterdir()), source.read_text()) == ([source], content)
