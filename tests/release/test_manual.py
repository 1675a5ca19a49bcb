"""The programs and commands in the release's docs still work."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
import torch

from undershare import console
from undershare.cli.main import main

PAGES = sorted((Path(__file__).parent / "manual").glob("*.md"))
CONTACTS = "".join(
    f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nCATEGORIES:{group}\nEND:VCARD\n"
    for name, group in (("mum", "Family"), ("dev", "Work"), ("dana", "Climbing"))
)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_python_examples_pass_their_own_assertions(page, stored):
    (stored / "encoder-model").rename("my-model")
    (stored / "norms.db").unlink()
    blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert blocks
    torch.manual_seed(0)
    # The release could not read Spanish. The changelog lists this one change.
    program = "\n".join(blocks).replace(
        "Mañana empiezo la quimioterapia", "Jutro mam chemioterapię"
    )
    exec(program, {})


@pytest.fixture
def undershare(stored, monkeypatch, capsys):
    (stored / "norms.db").unlink()
    monkeypatch.setattr(console, "prepare", lambda: None)  # It sets state of the whole process.

    def undershare(command):
        monkeypatch.setattr(sys, "argv", ["undershare", *shlex.split(command)])
        main()
        return capsys.readouterr().out

    return undershare


def test_check_and_audit(undershare, stored):
    assert "health condition" in undershare("check 'Signed off sick again, it is the migraines.'")
    undershare("audit examples/posts.csv -o report.html")
    assert len((stored / "report-findings.csv").read_text("utf-8").splitlines()) == 11


def test_check_with_recipients(undershare, stored):
    (stored / "contacts.vcf").write_text(CONTACTS)
    undershare("norms import-groups contacts.vcf")
    undershare("norms circle Family family")
    undershare("norms record --text 'signed off sick again' --to Family --not Work")
    command = "check 'the migraines are back' --repository norms.db --to Family Work dana --json"
    answer = json.loads(undershare(command))
    assert {each["person"] for each in answer["objections"]} == {"dev", "dana"}
    assert answer["cleared"] == ["mum"]


def test_norms(undershare):
    undershare("norms import-groups examples/norms/groups.csv")
    undershare("norms import-history examples/norms/history.csv")
    assert "Close friends from Employers when day is weekend" in undershare("norms rules")
    post = "--about Carol --with location=concert --when 2016-07-16T23:00"
    assert "Remove Bob" in undershare(f"norms advise {post} --to Bob Tom")
    assert "post-9" in undershare("norms record --with aspect=salary --to everyone --not Parents")


def test_minimize(undershare):
    printed = undershare("minimize examples/benefits.yaml examples/benefits.csv -o forms.csv")
    assert "281 of the 1,274" in printed
    assert "claim: 40" in undershare("minimize examples/benefits.yaml forms.csv --verify")


@pytest.mark.parametrize(
    ("train", "evaluate"),
    [
        ("data.path=examples/posts.csv", "data.path=examples/posts.csv"),
        ("task=rules data.path=made-up.arff", "task=minexp data.path=made-up.arff"),
        (
            "task=norms data.path=examples/norms/history.csv data.groups=examples/norms/groups.csv",
            "task=norms data.path=examples/norms/later.csv",
        ),
    ],
    ids=["token", "rules", "norms"],
)
def test_train_and_evaluate(undershare, stored, train, evaluate):
    undershare(f"train {train} output=model")
    undershare(f"evaluate {evaluate} model.path=model output=results")
    assert json.loads((stored / "results" / "metrics.json").read_bytes())
