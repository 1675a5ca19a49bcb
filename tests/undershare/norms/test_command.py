import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest

from asp_norms import Repository
from undershare.cli import norms as command

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/norms.md").read_text("utf-8")


@pytest.fixture
def norms(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def norms(line):
        parser = ArgumentParser()
        command.configure(parser)
        command.run(parser.parse_args(shlex.split(line, comments=True)))
        return capsys.readouterr().out

    return norms


@pytest.fixture
def alice(norms):
    norms("import-groups examples/norms/groups.csv")
    norms("import-history examples/norms/history.csv")
    return norms


def test_the_manuals_session_prints_what_it_shows(norms):
    session = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL))
    steps = session.split("$ undershare norms ")[1:]
    assert len(steps) >= 4
    for step in steps:
        line, _, shown = step.partition("\n")
        assert norms(line) == shown


@pytest.mark.parametrize("page", ["norms-python", "recipients"])
def test_the_manuals_python_runs(norms, page):
    text, names = (ROOT / f"docs/{page}.md").read_text("utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert names["repository"].history()


def test_a_second_import_changes_nothing(alice):
    assert "0 memberships added" in alice("import-groups examples/norms/groups.csv")
    assert "0 new or changed" in alice("import-history examples/norms/history.csv")


def test_another_files_post_of_the_same_id_is_not_lost(alice):
    Path("other.csv").write_text("id,location,hidden_from\nparty,gym,Bob\n")
    with pytest.raises(ValueError, match="'party' already"):
        alice("import-history other.csv")
    assert "1 new or changed" in alice("import-history other.csv --overwrite")


def test_a_contradiction_is_listed_and_can_be_excused(alice):
    alice("record --id slip --about carol --when 2016-03-19T22:00 --with location=party --to bob")
    assert re.fullmatch(r"slip \(about Carol; .*\): shared with Bob\n", alice("unexplained"))
    assert "0 decisions unexplained" in alice("exception slip BOB")
    assert "exceptions: Bob" in alice("history")


def test_own_rules_circles_and_settings(alice):
    alice("add-rule --not family --with aspect=salary")
    advice = json.loads(alice("advise --with aspect=Salary --to Family Priya --json"))
    assert advice["remove"] == ["Mum", "Tom"]
    assert advice["recipients"]["Priya"]["verdict"] == "no_evidence"
    assert "(your rule 1)" in alice("rules --support")
    alice("remove-rule 1")
    assert "salary" not in alice("rules --asp")

    alice("circle employers 'Casual friends'")
    assert Repository("norms.db").tags() == {"Employers": "casual_friends"}
    assert "leak-cost: 3" in alice("settings --leak-cost 3 --max-conditions 0")
    assert Repository("norms.db").settings().leak_cost == 3
    assert "condition-cost: 0\nonly-rules: no" in alice(
        "settings --condition-cost 0 --only-rules no"
    )
    assert "condition-cost: auto" in alice("settings --condition-cost auto")


def test_a_repair_is_suggested_and_made(alice):
    alice("add-people Dana Eve Fay")
    for day in (1, 2, 3):
        alice(f"record --with aspect=health_condition n={day} --to everyone --not Employers Dana")
    assert alice("repairs").startswith("Dana behaves like a member of Employers")
    alice("join employers dana")
    assert alice("unexplained") == "Every decision is explained.\n"
    alice("leave employers hana")
    alice("erase --person DANA")
    assert "Employers: Bob\n" in alice("groups")
    assert alice("question").startswith("Who should not see")


def test_text_fills_the_aspect_and_is_not_stored(alice):
    assert "aspect is salary" in alice("record --text 'got a raise, 62k a year now' --not Parents")
    assert b"got a raise" not in Path("norms.db").read_bytes()
    with pytest.raises(ValueError, match="could not be checked"):
        alice("advise --text 'Jutro zaczynam chemioterapię'")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules -r missing.db", "no such repository"),
        ("circle Employer family", "did you mean 'Employers'"),
        ("record --with a=b", "--to"),
        ("record --to Bob --not bob", "both shared with and hidden from"),
        ("exception nothing", "no post"),
        ("remove-rule 1", "no rule 1"),
        ("settings --leak-cost 0", "leak_cost"),
        ("erase --person Nobody", "nobody is called"),
        ("record --with aspect=age --to everyone --not Emplyers", "did you mean 'Employers'"),
        ("record --about Carl --to Bob", "did you mean 'Carol'"),
        ("record --with apsect=age --to Bob", "attribute 'apsect' .did you mean 'aspect'"),
        ("record --with aspect=salry --to Bob", "did you mean 'salary'"),
        ("record --to everyone --not everyone", "both shared with and hidden from"),
        ("advise --to Zzz", "the nearest is"),
        ("advise --with apsect=age", "did you mean 'aspect'"),
        ("add-rule --not Employers --with aspect=health", "aspect 'health' .did you mean 'health"),
        ("add-rule --not Employers --with day=Saturday", "one of weekday, weekend"),
        ("add-rule --only Famly", "did you mean 'Family'"),
        ("add-rule --never Bobb", "did you mean 'Bob'"),
        ("correct partty --not Tom", "did you mean 'party'"),
        ("correct party", "say what to change"),
        ("correct party --without colour", "no attribute 'colour'"),
        ("exception party Bobb", "did you mean 'Bob'"),
        ("import-history examples/norms/groups.csv", "no column is named"),
        ("join Family me", "cannot be the name"),
        ("join everyone Newguy", "cannot be the name"),
        ("join Employer Newboss", "did you mean 'Employers'"),
        ("add-rule --not Family --with 'time=evening;night_time'", "only one time"),
        ("record --id '' --to Bob", "cannot be empty"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(alice, line, message):
    before = Path("norms.db").read_bytes()
    with pytest.raises(ValueError, match=message):
        alice(line)
    assert Path("norms.db").read_bytes() == before


@pytest.mark.parametrize("separator", ";,|")
def test_several_values_are_read_as_in_a_file(alice, separator):
    advice = json.loads(alice(f"advise --with 'Aspect=Health condition{separator}age' --json"))
    assert advice["attributes"]["aspect"] == ["age", "health_condition"]
    assert advice["remove"] == ["Bob", "Hana"]


def test_a_new_value_is_pointed_out_and_can_be_meant(alice):
    assert "No post has had the location 'gym'." in alice("advise --with location=gym")
    assert "aspect is pets" in alice("add-rule --not Family --with aspect=pets --new")
    assert "Remove Family (2)" in alice("advise --with aspect=Pets")


def test_importing_again_adds_nothing_after_the_groups_have_changed(alice):
    Path("h.csv").write_text("aspect,shared_with,hidden_from\nsalary,everyone,Employers\n")
    alice("import-history h.csv")
    before = Repository("norms.db").history()
    alice("join Employers Newboss Tom")
    assert "0 new or changed" in alice("import-history h.csv")
    assert "0 new or changed" in alice("import-history examples/norms/history.csv")
    assert Repository("norms.db").history() == before


def test_new_people_in_a_history_must_be_meant(alice):
    Path("h.csv").write_text("aspect,hidden_from\nsalary,Dana\n")
    with pytest.raises(ValueError, match=r"h\.csv, line 2: .*--add-people"):
        alice("import-history h.csv")
    assert "New people, in no group: Dana" in alice("import-history h.csv --add-people")


def test_a_history_past_the_limit_is_refused_before_it_is_expanded(alice, monkeypatch):
    monkeypatch.setattr("asp_norms.history.MAX_PAIRS", 100)
    Path("h.csv").write_text("shared_with\n" + "everyone\n" * 12 + "Unknown\n")
    with pytest.raises(ValueError, match=r"h\.csv: 13 posts times 8 people is past the limit"):
        alice("import-history h.csv")


def test_a_refused_first_import_leaves_no_file(norms):
    Path("g.csv").write_text("group,person\n" + "".join(f"g{n},a\n" for n in range(201)))
    with pytest.raises(ValueError, match="past the limit"):
        norms("import-groups g.csv")
    assert not Path("norms.db").exists()


def test_family_only_keeps_a_sister_who_is_also_a_neighbour(norms):
    norms("join Family mum sis")
    norms("join Neighbours sis n1 n2")
    for _ in range(3):
        norms("record --with aspect=health_condition --to Family --not everyone")
    assert norms("advise --with aspect=health_condition --to Family").endswith(
        "Nobody to remove.\n"
    )
    assert "Remove n1 and n2. Post to Family." in norms("advise --with aspect=treatment")


def test_every_kind_of_rule_can_be_stated(alice):
    for options, sentence in {
        "--only family parents --with aspect=healthcare": (
            "Show posts about you only to Family and Parents when aspect_group is healthcare."
        ),
        "--never tom": "Never show posts to Tom.",
        "--always hana --about me": "Always show posts about you to Hana.",
        "--not graduates --unless day=weekend": (
            "Hide posts about you from Graduates unless day is weekend."
        ),
    }.items():
        assert alice(f"add-rule {options}").startswith(f"Added: {sentence}\n")
    advice = json.loads(alice("advise --with aspect=treatment --json"))
    assert advice["remove"] == ["Bob", "David", "Tom", "Zoë"]
    alice("remove-rule 'Hide posts about Close friends from Employers when day is weekend.'")
    assert "Close friends from Employers" not in alice("rules")


def test_a_post_is_corrected_and_undone(alice):
    before = alice("rules")
    alice(
        "record --with aspect=age --to everyone --not Family --note 'turning 40' --when 2024-05-04"
    )
    assert alice("history --last 1").splitlines()[:2] == [
        "2024-05-04  post-9 (about you; aspect is age; day is weekend)",
        "    note: turning 40",
    ]
    corrected = alice("correct post-9 --to Family --not Parents --with aspect=salary --without day")
    assert "New rule: Hide posts about you from Parents when aspect is salary." in corrected
    assert "    hidden from: Carol, Priya\n" in alice("history --last 1 --people")
    assert alice("undo").startswith("Undid post-9")
    assert alice("rules") == before


def test_a_question_is_answered_where_it_is_asked(norms, monkeypatch):
    norms("import-groups examples/norms/groups.csv")
    first = norms("question").splitlines()[0]
    assert "from Employers" in norms("question --not Employers")
    assert norms("question").splitlines()[0] != first

    terminal = io.StringIO("only Famly\nonly family, Bob\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    assert "Recorded post-2" in norms("question")
    assert set(Repository("norms.db").post("post-2").shared_with) == {"Mum", "Tom", "Bob"}
    assert "Recorded" not in norms("question")


@pytest.mark.parametrize("heading", ["hiden_from", "Hidden", "not shared with"])
def test_a_mistyped_heading_is_no_attribute(alice, heading):
    Path("h.csv").write_text(f"aspect,shared_with,{heading}\nsalary,everyone,Employers\n")
    with pytest.raises(ValueError, match="did you mean 'hidden_from'"):
        alice("import-history h.csv")


def test_a_group_called_everyone_does_not_narrow_the_word(alice):
    Path("g.csv").write_text("group,person\nEveryone,Tom\n")
    alice("import-groups g.csv")
    assert "Remove Employers (2)" in alice("advise --with aspect=health_condition --to everyone")


def test_never_holds_for_a_posts_subject_and_other_rules_are_set_aside_aloud(alice):
    weekend = "advise --about Carol Bob --to Bob --with day=weekend"
    assert "Kept Bob, whom the post is about, despite a rule: Hide" in alice(weekend)
    alice("add-rule --never Bob")
    assert "Remove Bob" in alice(weekend)


def test_erasing_a_person_clears_only_the_notes_that_name_them(alice):
    alice("add-people Al")
    alice("record --to Bob --note 'salary chat'")
    alice("record --to Bob --note 'lunch with al'")
    alice("erase --person Al")
    assert [post.note for post in Repository("norms.db").history()[-2:]] == ["salary chat", ""]


def test_a_correction_leaves_no_stale_attribute(alice):
    alice("record --with aspect=healthcare --when 2024-05-03T10:00 --to Bob")
    corrected = alice("correct post-9 --with aspect=age --when 2024-05-04")
    assert "(about you; aspect is age; day is weekend)" in corrected


def test_the_environment_names_the_repository(norms, monkeypatch):
    monkeypatch.setenv("UNDERSHARE_REPOSITORY", "elsewhere/mine.db")
    norms("join Family mum")
    assert Repository("elsewhere/mine.db", create=False).people() == ["mum"]


def test_names_cannot_steer_the_terminal(norms):
    assert "\x1b" not in norms("join 'a\x1b[2J' 'b\x1b[2J'") + norms("groups")


def test_nothing_here_loads_torch():
    modules = "undershare.cli.norms_actions, undershare.norms.tasks, benchmarks.norms.__main__"
    code = f"import sys, {modules}, undershare.experiments.norms.paper; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert "torch" not in loaded.split()
