import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import pytest

from asp_norms import ME, Repository, Rule, Settings, Share, describe, learn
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
