import json
import sys

import pandas as pd
import pytest

from token_mtl import Detector, Guidelines
from undershare.cli import main as cli
from undershare.errors import InputError
from undershare.posts.audit import verdicts
from undershare.posts.audit.report import write_report
from undershare.posts.exports import Post

SICK = "I was diagnosed with\nasthma  today."
POSTS = pd.DataFrame(
    {
        "id": ["007", "8", "9", "10", "11"],
        "text": [f"Here is the news. {SICK}", SICK, " ", "RT @bo: I have asthma", "=1+1"],
        "audience": ["public", "direct", "", "", ""],
        "date": ["2024-03-01 10:00", "", "", "", ""],
    }
)


@pytest.fixture(scope="module")
def detector(default_model):
    return Detector.load(default_model)


@pytest.fixture
def audit(detector, tmp_path):
    def audit(source, page="report.html", table="found.jsonl"):
        models = detector, Guidelines.published()
        return write_report(source, tmp_path / page, tmp_path / table, lambda: models, "a survey")

    return audit


def test_the_command(default_model, write, tmp_path, monkeypatch, capsys):
    source = write("posts.csv", POSTS.to_csv(index=False))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.console, "prepare", lambda: None)
    monkeypatch.setattr(
        sys, "argv", ["undershare", "audit", "posts.csv", f"--model={default_model}"]
    )
    cli.main()
    assert "1  Not checked: no text\n" in capsys.readouterr().out
    written = {
        path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir() if path != source
    }
    assert written == {"report.html": 0o600, "report-findings.csv": 0o600}
    assert pd.read_csv("report-findings.csv")["text"].iloc[-1] == "'=1+1"


def test_the_findings(audit, write, tmp_path):
    tally = audit(write("posts.csv", POSTS.to_csv(index=False)))
    public, direct, empty, _ = map(json.loads, (tmp_path / "found.jsonl").read_text().splitlines())
    assert (tally.reposts, tally.statuses.total()) == (1, 4)
    assert (public["id"], public["time"], direct["time"]) == ("007", "2024-03-01T10:00:00", None)
    evidence = dict(zip(public["aspects"].split("|"), public["evidence"].split("|"), strict=True))
    assert evidence["health_condition"] == SICK
    assert public["exposed_to"].endswith("casual_friends|outsiders")
    assert public["priority"] > direct["priority"] == 0
    assert (empty["status"], empty["priority"], empty["suggested_circles"]) == ("empty", None, "")


def test_an_unsurveyed_aspect_ranks_below_health_and_above_harmless_ones():
    judge, post = verdicts.Judge(Guidelines.published()), Post("1", "text", None, None, "public")
    health, friendship, gender = (
        judge(post, "found", [verdicts.Disclosure(aspect, 0.9, 0, 4)]).priority
        for aspect in ("health_condition", "friendship", "gender")
    )
    assert health > friendship > gender


def test_a_stopped_run_goes_on_where_it_was(audit, detector, posts, write, tmp_path, monkeypatch):
    source = write("p.jsonl", "\n".join(map(json.dumps, posts[:25])))
    monkeypatch.setattr(verdicts, "_POSTS_AT_ONCE", 10)
    audit(source, "whole.html", "whole.csv")
    explain, asked = detector.explain, []

    def stopping(texts):
        asked.append(len(texts))
        if len(asked) == 3:
            raise KeyboardInterrupt
        return explain(texts)

    monkeypatch.setattr(detector, "explain", stopping)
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
