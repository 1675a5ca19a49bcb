"""`check`, `norms advise`, `review` and the service give one answer, under any spelling."""

import io
import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

from asp_norms import ANYONE, ME, Repository, Rule, Share
from token_mtl import Detector
from undershare import NormsService, Post, console, review
from undershare.cli.main import main
from undershare.errors import UsageError

GROUPS = {
    "Close friends": ["Carol Ng", "Zoë"],
    "Employers": ["Bob", "Hana"],
    "Family": ["Mum", "Zoë"],
}
ILL, PLAIN = "I have been diagnosed with anaemia", "The bridge opened in 1932."


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    repository = Repository("norms.db")
    repository.import_groups(GROUPS, ["Loner"])
    repository.set_tag("Family", "family")
    return repository


@pytest.fixture
def command(monkeypatch, capsys, ready_made):
    monkeypatch.setattr(console, "prepare", lambda: None)  # It would outlast the test.
    monkeypatch.setattr(Detector, "load", lambda *_: ready_made)

    def command(*arguments, typed=None):
        stdin = io.StringIO(typed or "")
        stdin.isatty = lambda: typed is not None
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys, "argv", ["undershare", *arguments])
        main()
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return command


def respelled(rng, name):
    spellings = [name, name.upper(), name.lower(), f" {name} ", name.replace(" ", "_")]
    return rng.choice([*spellings, name.replace("ë", "e\u0308")])


def test_under_any_spelling_all_interfaces_agree_and_clear_nobody_forbidden(repository, command):
    repository.add_rule(Rule("Close friends", "Employers"))
    repository.add_rule(Rule(ME, when={"aspect": "health_condition"}, only_to=["Family"]))
    repository.add_rule(Rule(ANYONE, when={"aspect": "neutral"}, never_to="Loner"))
    repository.record(Share([], {"aspect": "neutral"}, ["Bob"], ["Hana"]))
    people = repository.people()
    members = GROUPS | {name: [name] for name in people} | {"everyone": people, "me": [ME]}
    service, rng, forbidden_in_all = NormsService(), random.Random(0), 0
    for _ in range(12):
        text = rng.choice([ILL, PLAIN])
        about = rng.sample(["me", "Carol Ng", "Zoë", "Family"], rng.randint(1, 2))
        to = rng.sample([*GROUPS, *people, "everyone"], rng.randint(1, 3))
        subjects, recipients = ({p for n in names for p in members[n]} for names in (about, to))
        about, to = ([respelled(rng, name) for name in names] for names in (about, to))

        options = ["--about", *about, "--to", *to, "--json"]
        checked = command("check", text, *options)
        advised = command("norms", "advise", "--text", text, *options)
        found = review(text, repository, to, about=about)
        by_norm = {each.person for each in found.objections if each.basis == "norm"}
        assert [asdict(each) for each in found.objections] == checked["objections"]
        assert by_norm == set(advised["remove"])
        assert by_norm == set(service.advise(Post(about, text=text), to).remove)

        forbidden = repository.norms().blocked(subjects, advised["attributes"])
        forbidden = forbidden & recipients - subjects
        assert forbidden <= by_norm
        assert forbidden.isdisjoint(checked["cleared"])
        assert set(advised["recipients"]) == recipients
        forbidden_in_all += len(forbidden)
    assert forbidden_in_all > 5


def test_an_unknown_or_ambiguous_name_is_an_error(repository, command):
    with pytest.raises(SystemExit, match="did you mean 'Employers'"):
        command("check", PLAIN, "--to", "Employer")
    with pytest.raises(UsageError, match="did you mean 'Carol Ng'"):
        review(PLAIN, repository, "Bob", about=["Carl Ng"])
    repository.join("Family", ["bob"])
    assert review(PLAIN, repository, "bob").cleared == ("bob",)
    with pytest.raises(UsageError, match="could be 'Bob' or 'bob'"):
        review(PLAIN, repository, "BOB")


def test_a_rule_stored_in_another_spelling_still_applies(repository):
    repository.add_rule(Rule(ME, "Family", {"Aspect": "Health Condition"}))
    assert review(ILL, repository, ["Family"]).cleared == ()


def test_a_post_with_nothing_found_is_the_same_post_everywhere(repository, command):
    command("norms", "record", "--text", PLAIN, "--to", "everyone", "--not", "Employers")
    assert command("norms", "advise", "--text", PLAIN, "--json")["remove"] == ["Bob", "Hana"]
    assert "Remove Employers (2). Post to" in command("check", PLAIN)


def test_check_speaks_of_groups_and_lists_people_on_request(repository, command):
    printed = command("check", ILL)
    assert printed.endswith("Remove Employers (2), Carol Ng and Loner. Post to Family.\n")
    assert "Bob" not in printed
    assert "Remove Bob [guideline]" in command("check", ILL, "--people")


def test_two_decisions_outweigh_the_survey_until_one_reverses_them(repository, command):
    def objected():
        return bool(review(ILL, repository, ["Loner"]).objections)

    for _ in range(2):
        assert objected()
        command("check", ILL, "--record", "--to", "Loner")
    assert not objected()
    command("check", ILL, "--record", "--to", "Family", "--not", "Loner")
    assert ("Loner", "guideline") in {
        (x.person, x.basis) for x in review(ILL, repository).objections
    }

    repository.add_rule(Rule(ANYONE, always_to="Loner"))
    assert not objected()


@pytest.mark.parametrize(
    ("typed", "shared"),
    [("y\n", {"Mum", "Zoë"}), ("what\ne\nemployers, Zoë\n", {"Carol Ng", "Loner", "Mum"})],
)
def test_check_records_the_answer_on_a_terminal(repository, command, typed, shared):
    assert "Not recorded" in command("check", ILL, "--record", typed="n\n")
    assert "Recorded post-1" in command("check", ILL, "--record", "--note", "anaemia", typed=typed)
    [post] = repository.history()
    assert (set(post.shared_with), list(post.attributes), post.note) == (
        shared,
        ["aspect"],
        "anaemia",
    )
    assert {*post.shared_with, *post.hidden_from} == set(repository.people())
    assert b"diagnosed" not in repository.path.read_bytes()


def test_nothing_is_recorded_that_the_user_did_not_decide(repository, command):
    with pytest.raises(SystemExit, match="needs your decision"):
        command("check", ILL, "--record")
    with pytest.raises(SystemExit, match="could not be checked"):
        command("check", "", "--record", "--to", "Mum")
    assert repository.history() == []


def test_threads_share_one_service_and_get_json(repository):
    service = NormsService(repository)

    def work(number):
        recorded = service.record(Post((), {"aspect": "salary"}), "everyone", "Employers")
        results = [recorded, service.advise(Post((), {"aspect": "salary"})), service.question()]
        results += [*service.rules(), *service.groups(), *service.history(number)]
        return json.loads(json.dumps(list(map(asdict, results))))

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(work, range(8)))
    assert len({answer[0]["entry"]["id"] for answer in answers}) == 8
    assert all(answer[1]["remove"] == ["Bob", "Hana"] for answer in answers)
