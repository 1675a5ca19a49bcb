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


def test_the_manuals_python_runs(norms):
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)), names)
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
        alice("advise --text 'Mañana empiezo la quimioterapia'")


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
    ],
)
def test_mistakes_get_one_line_and_change_nothing(alice, line, message):
    before = Path("norms.db").read_bytes()
    with pytest.raises(ValueError, match=message):
        alice(line)
    assert Path("norms.db").read_bytes() == before


def test_names_cannot_steer_the_terminal(norms):
    assert "\x1b" not in norms("join 'a\x1b[2J' 'b\x1b[2J'") + norms("groups")


def test_nothing_here_loads_torch():
    modules = "undershare.cli.norms_actions, undershare.norms.tasks, benchmarks.norms.__main__"
    code = f"import sys, {modules}, undershare.experiments.norms.paper; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert "torch" not in loaded.split()
