import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import pytest

from asp_norms import ANYONE, ME, NormsError, Repository, Rule, Settings, Share, describe, learn
from tests.asp_norms import oracles

GROUPS = {"close friends": ["Carol", "David"], "employers": ["Bob"], "parents": ["Carol"]}
HIDDEN = Share([], {"aspect": "health"}, ["Carol"], ["Bob"])

PAPER = {"only_rules": False, "condition_cost": 0}

RECORDER = """
import sys
from asp_norms import Repository, Settings, Share
repository = Repository(sys.argv[1])
repository.configure(Settings(only_rules=False, condition_cost=0))
repository.join("work", ["bob"])
for n in range(int(sys.argv[2])):
    print(repository.record(Share([], {"n": n}, hidden_from=["bob"])), flush=True)
"""


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "norms #1?.sqlite")
    repository.import_groups(GROUPS, export="first")
    return repository


def recorder(path, count):
    command = [sys.executable, "-c", RECORDER, path, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_the_story_of_alice_carol_and_bob(repository):
    school = describe({"location": "school"}, when=datetime(2016, 3, 8, 19))
    party = describe({"location": "party"}, when=datetime(2016, 3, 12, 21))
    picnic = describe({"location": "park"}, when=datetime(2016, 3, 20, 13))
    repository.record(Share(["Carol"], school, ["Bob", "Carol", "David"]))
    for outing in (party, picnic):
        repository.record(Share(["Carol"], outing, ["Carol", "David"], ["Bob"]))

    concert = describe({"location": "concert"}, when=datetime(2016, 7, 16, 23))
    advice = repository.norms().advise(["Carol"], concert, ["Bob", "Carol", "David"])
    assert list(advice) == ["Bob"]
    assert advice["Bob"].rules == (Rule("close friends", "employers", {"day": "weekend"}),)


def test_only_a_contradiction_calls_the_solver(repository, monkeypatch):
    repository.record(HIDDEN)
    monkeypatch.setattr("asp_norms.norms.search", None)
    repository.record(HIDDEN)
    norms = Repository(repository.path).norms()
    assert (norms.optimal, list(norms.advise([], {"aspect": "health"}))) == (True, ["Bob"])

    with pytest.raises(TypeError):  # The learner dies, but the decision is already safe.
        repository.record(Share([], {"aspect": "money"}, hidden_from=["Bob"]))
    monkeypatch.undo()
    assert repository.norms().blocked([], {"aspect": "money"}) == {"Bob"}


@pytest.mark.parametrize("seed", range(4))
def test_the_loop_keeps_the_optimum(tmp_path, seed):
    groups, history = oracles.random_world(seed, posts=12)
    repository = Repository(tmp_path / "r")
    repository.configure(Settings(leak_cost=2, **PAPER))
    repository.import_groups(groups)
    for count, share in enumerate(history, 1):
        repository.record(share)
        kept, fresh = repository.norms(), learn(groups, history[:count], leak_cost=2, **PAPER)
        assert (kept.cost, kept.size, kept.optimal) == (fresh.cost, fresh.size, True)


def test_a_killed_process_loses_no_recorded_decision(tmp_path):
    with recorder(tmp_path / "r", 10**6) as process:
        confirmed = {process.stdout.readline().strip() for _ in range(15)}
        process.kill()
    repository = Repository(tmp_path / "r")
    assert confirmed <= {share.id for share in repository.history()}
    assert repository.norms().size == len(repository.history())


def test_two_processes_create_and_share_one_file(tmp_path):
    processes = [recorder(tmp_path / "r", 20) for _ in range(2)]
    ids = [id for process in processes for id in process.communicate()[0].split()]
    repository = Repository(tmp_path / "r")
    assert len(set(ids)) == len(repository.history()) == 40
    assert (repository.norms().errors, repository.norms().size) == (0, 20)


def test_erasure_leaves_no_trace(repository):
    repository.join("employers", ["Quentin"])
    repository.import_history([Share([], {"n": n}, ["Bob"], ["Quentin"]) for n in range(200)])
    digest = repository.history()[0].id
    repository.record(Share(["Quentin"], {"place": "rehab"}, hidden_from=["Bob"]))
    post = repository.record(Share([], {"aspect": "bankruptcy"}, hidden_from=["Bob"]))
    assert "bankruptcy" in str(repository.norms())
    repository.erase_person("Quentin")
    repository.erase_post(post)
    content = b"".join(path.read_bytes() for path in repository.path.parent.iterdir())
    assert not [w for w in ("Quentin", "rehab", "bankruptcy", digest) if w.encode() in content]
    assert [share.shared_with for share in repository.history()] == [("Bob",)] * 200
    with pytest.raises(ValueError, match="nobody is called"):
        repository.erase_person("Quentin")


def test_a_second_import_keeps_the_groups_in_step(repository):
    repository.join("employers", ["by hand"])
    repository.import_groups({"employers": ["@eve"]}, platform="mastodon")
    repository.import_groups({"club": ["Pat"]}, ["Loner"], export="second")
    repository.set_tag("employers", "outsiders")
    changes = repository.import_groups({"close friends": ["Carol", "Fay"]}, export="first")
    assert changes.joined == [("close friends", "Fay")]
    assert changes.left == [("close friends", "David"), ("employers", "Bob"), ("parents", "Carol")]
    repository.import_groups({"club": ["Max"]}, export="second (1)")
    assert repository.groups() == {
        "close friends": ["Carol", "Fay"],
        "club": ["Max"],
        "employers": ["@eve", "by hand"],
    }
    assert repository.tags() == {"employers": "outsiders"}
    assert "Loner" in repository.people()


def test_a_second_import_repeats_no_post(repository):
    assert repository.import_history([HIDDEN, HIDDEN, Share(shared_with=["Bob"], id="7")]) == 3
    repository.mark_exception("7")
    assert repository.import_history([HIDDEN, HIDDEN, Share(hidden_from=["Bob"], id="7")]) == 1
    assert repository.history()[2:] == [Share(hidden_from=["Bob"], exceptions=["Bob"], id="7")]


def test_exceptions_and_own_rules(repository):
    repository.record(HIDDEN)
    slip = repository.record(Share([], {"aspect": "health"}, ["Bob"]))
    repository.mark_exception(slip, ["Bob"])
    assert (repository.norms().errors, repository.norms().size) == (0, 1)
    repository.mark_exception(slip, undo=True)
    assert repository.norms().errors == 1

    rule = Rule(ME, "parents", {"aspect": "money"})
    repository.add_rule(rule)
    repository.import_groups({}, export="first")
    assert (repository.norms().own_rules, repository.groups()) == ((rule,), {"parents": []})
    repository.remove_rule(rule)
    assert repository.norms().rules == ()


def test_a_refused_change_changes_nothing(repository):
    with pytest.raises(ValueError, match="'Zed' is not in"):
        repository.leave("close friends", ["Carol", "Zed"])
    with pytest.raises(ValueError, match="past the limit"):
        repository.import_groups({str(n): ["x"] for n in range(201)}, export="first")
    assert repository.groups() == GROUPS


def test_the_file_is_private_and_versioned(repository, tmp_path):
    assert repository.path.stat().st_mode & 0o077 == 0
    for path, statement, message in [
        (repository.path, "PRAGMA user_version = 3", "version 3"),
        (tmp_path / "other", "CREATE TABLE t (x)", "not a repository"),
    ]:
        with closing(sqlite3.connect(path)) as db:
            db.execute(statement)
        with pytest.raises(ValueError, match=message):
            Repository(path)
    (tmp_path / "text").write_text("group,person\n" * 100)
    with pytest.raises(ValueError, match="not a repository"):
        Repository(tmp_path / "text")
    with pytest.raises(ValueError, match="no such repository"):
        Repository(tmp_path / "missing", create=False)


def test_a_file_that_was_cut_short_is_refused_as_damaged(repository):
    whole = repository.path.read_bytes()
    for size in (0, 50, len(whole) // 2):
        repository.path.write_bytes(whole[:size])
        with pytest.raises(NormsError, match="damaged"):
            Repository(repository.path).norms()
        with pytest.raises(NormsError, match="damaged"):
            repository.record(HIDDEN)
        assert repository.path.stat().st_size == size


def test_a_change_past_the_limit_is_not_committed(repository, monkeypatch):
    monkeypatch.setattr("asp_norms.history.MAX_PAIRS", 7)
    repository.import_history([HIDDEN, HIDDEN])
    before = repository.path.read_bytes()
    for change in (
        lambda: repository.record(HIDDEN),
        lambda: repository.import_history([HIDDEN] * 3),
        lambda: repository.join("employers", ["Hana"]),
        lambda: repository.correct(replace(repository.history()[0], shared_with=["Hana"])),
    ):
        with pytest.raises(NormsError, match="past the limit"):
            change()
    assert repository.path.read_bytes() == before


def test_a_post_comes_back_as_it_was_recorded_or_corrected(repository):
    when = datetime(2024, 5, 6, 9)
    share = Share(["Carol"], {"a": [1, 2]}, ["David", "Carol"], ["Bob"], ["Bob"], "x", date=when)
    repository.record(replace(share, note="the wedding"))
    repository.record(HIDDEN)
    first, second = Repository(repository.path).history()
    assert (first, first.date, first.note) == (share, when, "the wedding")
    assert second.date == date.today()

    repository.correct(replace(share, attributes={"b": 1}))
    assert repository.history()[0].attributes == {"b": "1"}
    assert b"wedding" not in repository.path.read_bytes()


def test_every_kind_of_rule_is_stored(repository):
    rules = (
        Rule(ME, when={"aspect": "health"}, only_to=["parents", "close friends"]),
        Rule(ANYONE, never_to="Bob", unless={"aspect": "work"}),
        Rule("parents", always_to="David"),
    )
    for rule in rules:
        repository.add_rule(rule)
    assert Repository(repository.path).norms().rules == rules
    with pytest.raises(NormsError, match="no such person"):
        repository.add_rule(Rule(ANYONE, never_to="Zed"))
    repository.erase_person("David")
    assert repository.own_rules() == rules[:2]


def test_a_learned_rule_can_be_dismissed(repository):
    post = repository.record(HIDDEN)
    repository.dismiss_rule(*repository.norms().learned)
    assert (repository.norms().rules, repository.post(post).exceptions) == ((), ("Bob",))
    repository.mark_exception(post, undo=True)
    assert repository.norms().blocked([], HIDDEN.attributes) == {"Bob"}


def test_a_long_history_is_weighed_by_its_latest_posts(repository, monkeypatch):
    monkeypatch.setattr("asp_norms.belief.risk.MAX_PAIRS", 20)
    repository.import_history([HIDDEN, *[Share([], {"aspect": "sport"}, ["Bob", "Carol"])] * 9])
    risk = repository.norms().risk([], HIDDEN.attributes)
    assert risk["Carol"] < 0.2 < 0.9 < risk["Bob"]


def test_schema_1_is_migrated_whole(tmp_path):
    path = Path(shutil.copy(Path(__file__).parents[1] / "release/stored/norms.db", tmp_path))
    with closing(sqlite3.connect(path)) as db, db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        row = ["0123456789ab", "[]", '{"aspect": "age"}', '["Tom", "Mum"]', '["Bob"]', "[]"]
        db.execute("INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        db.execute("UPDATE sqlite_sequence SET seq = 40")
        db.execute("UPDATE state SET settings = ?", ['{"leak_cost": 3, "condition_cost": 0}'])
        old = db.execute("SELECT id, shared_with, hidden_from FROM posts").fetchall()

    repository = Repository(path)
    assert [(s.id, list(s.shared_with), list(s.hidden_from)) for s in repository.history()] == [
        (id, json.loads(shared), json.loads(hidden)) for id, shared, hidden in old
    ]
    assert repository.settings() == Settings(leak_cost=3, condition_cost=0)
    # The file that was imported before is still known, although someone has joined since.
    again = Share([], {"aspect": "age"}, ["Tom", "Mum", "Newcomer"], ["Bob"], source="row 1")
    assert repository.import_history([again]) == 0
    assert int(repository.record(HIDDEN).removeprefix("post-")) > 40
