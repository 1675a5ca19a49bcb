"""`undershare check` and `review`: the detector, the guidelines and the norms together."""

import io
import json
import sys
from datetime import datetime

import pandas as pd
import pytest

from asp_norms import ME, Repository, Rule, Share
from minexp import RuleSet, minimize
from token_mtl import Guidelines
from undershare import console, field_costs, review
from undershare.cli import main as cli
from undershare.posts.guidelines import read_shares

ILL = "I have been diagnosed with anaemia"
HEALTH = {"aspect": ["health_condition"]}


@pytest.fixture
def check(monkeypatch, capsys):
    def check(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["undershare", "check", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(console, "prepare", lambda: None)  # It would outlast the test.
        cli.main()
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return check


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "me.db")
    groups = {"Family": ["mum", "bo"], "Work": ["bo", "dev", "eve"], "Choir": ["fay"]}
    repository.import_groups(groups, ["gus"])
    repository.set_tag("Family", "family")
    repository.set_tag("Work", "casual_friends")
    return repository


def objections(*arguments, **options):
    return {(x.person, x.basis) for x in review(*arguments, **options).objections}


def test_json_has_the_aspects_and_the_circles(check):
    found = check(ILL, "--json", "--culture", "asia")
    assert (found["status"], found["circles"]) == ("found", ["family", "close_friends"])
    (aspect,) = found["aspects"]
    assert aspect == {
        "name": "health_condition",
        "probability": pytest.approx(1, 0.3),
        "evidence": ILL,
        "spans": [[0, len(ILL)]],
        "severity": "serious",
        "confident": True,
    }


def test_three_different_answers(check):
    assert "May see it: family, close friends\n" in check(ILL)
    assert check("The bridge opened in 1932.").startswith("Nothing found")
    assert check("").startswith("Not checked")
    unread = check("--json", "Jutro zaczynam chemioterapię", "--to", "ann")
    assert (unread["status"], unread["circles"], unread["cleared"]) == ("not_checked", [], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_standard_input_in_any_usual_encoding(check, encoding):
    text = "I’ve been diagnosed with anaemia – no more café trips"
    assert check("--json", stdin=text.encode(encoding))["aspects"][0]["evidence"] == text


def test_a_post_cannot_steer_the_terminal(check):
    assert "\x1b" not in (printed := check(f"{ILL} \x1b[2J"))
    assert r"\x1b[2J" in printed


def test_own_rows_replace_the_published_ones(check, write):
    header = "Aspect;Family;Close friends;Casual friends;Outsiders\n"
    rows = write("g.csv", header + "Health condition;no;yes;0,6;0\n")
    assert check(ILL, "--json", "--guidelines", rows)["circles"] == [
        "close_friends",
        "casual_friends",
    ]
    with pytest.raises(SystemExit, match=r"line 2.*did you mean 'health_condition'"):
        check(ILL, "--guidelines", write("g.csv", header + "helth_condition;no;yes;no;no\n"))


def test_a_column_of_guidelines_may_mix_answers_and_shares(write):
    rows = "aspect;family;close_friends;casual_friends;outsiders\nage;Yes;1;no;0\n"
    path = write("g.csv", rows + "salary;0,125;TRUE;0,5;no\n")
    shares = read_shares(path, ["age", "salary"])
    assert shares == {"age": (1, 1, 0, 0), "salary": (0.125, 1, 0.5, 0)}


def test_guidelines_go_by_circle_and_everyone_else_is_an_outsider(repository):
    found = review(ILL, repository, ["Family", "Work", "fay", "gus"])
    assert found.cleared == ("bo", "mum")
    reasons = {x.person: x.reason for x in found.objections if x.basis == "guideline"}
    assert reasons["dev"] == "not for casual_friends: health_condition"
    assert all("outsiders" in reasons[person] for person in ("fay", "gus"))
    assert objections("The bridge opened in 1932.", repository) == set()


def test_only_sharing_that_aspect_with_the_whole_group_lifts_a_guideline(repository):
    work = ["bo", "dev", "eve"]
    repository.record(Share([], {"aspect": "age"}, work))
    repository.record(Share(["fay"], HEALTH, work))
    repository.record(Share([], HEALTH, ["mum", "bo"]))
    repository.record(Share([], HEALTH, work, exceptions=work))
    assert objections(ILL, repository, ["Work"]) == {("dev", "guideline"), ("eve", "guideline")}
    repository.record(Share([], HEALTH, work))
    assert objections(ILL, repository, ["Work", "fay"]) == {("fay", "guideline")}
    assert ("dev", "guideline") in objections(f"{ILL}. My salary is £41,000.", repository)
    repository.record(Share([], HEALTH, hidden_from=["eve"]))
    assert ("dev", "guideline") in objections(ILL, repository)


def test_norms_are_learned_over_aspects_and_add_to_the_guidelines(repository, check):
    repository.record(Share([], {"aspect": "age"}, ["mum", "bo"]))
    repository.record(Share([], HEALTH, hidden_from=["mum", "bo"]))
    assert objections(ILL, repository, ["Family"]) == {("mum", "norm"), ("bo", "norm")}
    printed = check(ILL, "--repository", repository.path, "--to", "mum", "dev")
    assert "Remove mum [norm]" in printed
    assert "Remove dev [guideline]" in printed


def test_a_norm_can_depend_on_the_time_and_the_subject(repository):
    repository.add_rule(Rule("Family", "Choir", {"day": "weekend"}))
    repository.add_rule(Rule(ME, "Work", {"day": "weekday"}))
    saturday, text = datetime(2026, 5, 2), "The bridge opened in 1932."
    assert objections(text, repository, ["fay"], about=["mum"], when=saturday) == {("fay", "norm")}
    assert objections(text, repository, ["dev"], when=saturday) == set()


def test_a_missing_repository_is_not_created(check, tmp_path):
    with pytest.raises(SystemExit, match="no such repository"):
        check(ILL, "--repository", tmp_path / "typo.db")
    assert not list(tmp_path.iterdir())


def test_fields_priced_by_their_aspect_keep_the_more_private_one_back():
    rules = RuleSet.from_dict({"aid": ["illnesses >= 1", "age >= 80"]})
    form = pd.DataFrame({"illnesses": [2], "age": [85]})
    for aspects, kept in ((("health_condition", "age"), "age"), (("age", "salary"), "illnesses")):
        costs = field_costs(dict(zip(form, aspects, strict=True)), Guidelines.published("us"))
        assert list(minimize(rules, form, costs=costs).forms.dropna(axis=1)) == [kept]
    assert field_costs({"a": "health_condition"}, Guidelines.published("us"))["a"] == pytest.approx(
        1 + 0.02 + 0.29 + 0.825 + 0.93, abs=0.006
    )
    with pytest.raises(ValueError, match="did you mean 'salary'"):
        field_costs({"pay": "salery"})
