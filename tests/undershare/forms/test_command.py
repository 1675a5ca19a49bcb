import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from minexp import RuleSet, minimize
from undershare import console
from undershare.cli import main as cli
from undershare.forms import applications, batch

EXAMPLES = Path(__file__).parents[3] / "examples"
RULES = """\
required: [case]
rules:
  aid: pension <= 20000 and blind
  late: applied > 2024-01-20
  agent: code = 007
  plus: blood = "+"
"""
CLEAN = """\
case,name,pension,blind,applied,code,blood
001,Ann,12500,yes,2024-02-01,007,-
002,Bo,-12.5,yes,2024-01-13,7,+
003,Cy,,no,2024-01-02,8,-
"""
FORMS = """\
case,name,pension,blind,applied,code,blood,claimed_labels
001,,12500,yes,2024-02-01,007,,aid|late|agent
002,,-12.5,yes,,,'+,aid|plus
003,,,,,,,(none)
"""


@pytest.fixture
def command(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(console, "prepare", lambda: None)
    Path("rules.yaml").write_text(RULES)
    Path("in.csv").write_text(CLEAN)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["undershare", "minimize", *map(str, arguments)])
        cli.main()
        return capsys.readouterr().out

    return command


def test_forms_keep_the_files_cells_and_are_private(command):
    command("rules.yaml", "in.csv", "-o", "out.csv", "--report", "report.csv", "--cost", "blind=3")
    assert Path("out.csv").read_text() == FORMS
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600
    assert pd.read_csv("report.csv").to_numpy().tolist() == [
        [2, 7, 7, True],
        [3, 6, 6, True],
        [4, 1, 1, True],
    ]


def test_a_file_as_people_save_it(command, write):
    text = (
        "Applications\r\n\r\nCase; Name;PENSION;Blind;Applied;Code;Blood\r\n"
        "001;Zoë;12.500 €;TRUE;01/02/2024;007;-\r\n;;;;;;\r\n"
        "002;Bo;-12,5;1;13/01/2024;7;+\r\n003;Cy;N/A;No;02/01/2024;8;-\r\n"
    )
    command("rules.yaml", write("saved.csv", text, "cp1252"), "-o", "out.csv")
    rows = Path("out.csv").read_text().replace("TRUE", "yes").replace(",1,", ",yes,").splitlines()
    assert rows[1:] == FORMS.splitlines()[1:]


@pytest.mark.parametrize("target", ["csv", "tsv", "parquet", "jsonl"])
@pytest.mark.parametrize("source", ["csv", "parquet", "jsonl", "xlsx"])
def test_withheld_cells_stay_missing_in_every_format(command, monkeypatch, source, target):
    table = pd.read_csv("in.csv", dtype={"case": str, "code": str, "name": "category"})[::-1]
    table = table.assign(blind=table["blind"] == "yes", applied=pd.to_datetime(table["applied"]))
    lines = partial(table.to_json, orient="records", lines=True, date_format="iso")
    save = {"csv": table.to_csv, "parquet": table.to_parquet, "xlsx": table.to_excel}
    save.get(source, lines)(f"table.{source}", index=False)
    whole = applications.read_chunks
    monkeypatch.setattr(applications, "read_chunks", lambda *x, rows: whole(*x, rows=1))
    command("rules.yaml", f"table.{source}", "-o", f"out.{target}")

    out = Path(f"out.{target}")
    read = {"parquet": pd.read_parquet, "jsonl": partial(pd.read_json, lines=True)}
    forms = read.get(target, partial(pd.read_csv, sep="\t" if target == "tsv" else ","))(out)
    assert forms.notna().sum(axis=1).tolist() == [2, 5, 6]
    assert b"Ann" not in out.read_bytes()
    assert "prove all that they claim: 3" in command("rules.yaml", out, "--verify")


def test_a_false_claim_fails(command, capsys):
    Path("forms.csv").write_text(FORMS.replace("12500", ""))
    with pytest.raises(SystemExit, match="1"):
        command("rules.yaml", "forms.csv", "--verify")
    assert "line 2 does not prove aid\n" in capsys.readouterr().out


def test_explain(command):
    told = command("rules.yaml", "in.csv", "--explain", 2)
    assert "  case: 002\n" in told
    assert "  aid: pension <= 20000 and blind\n" in told
    assert "  applied <= 2024-01-20, since late is not claimed\n" in told
    assert "Bo" not in told


def test_yes_and_no_serve_a_rule_written_with_1_but_no_amount(command, write):
    command(write("one.yaml", "rules: {x: blind = 1}"), "in.csv", "-o", "out.jsonl")
    claims = [json.loads(x)["claimed_labels"] for x in Path("out.jsonl").read_text().splitlines()]
    assert claims == ["x", "x", "(none)"]
    with pytest.raises(SystemExit, match=r"line 2, column 'blind': expected a.* number"):
        command(write("many.yaml", "rules: {x: blind < 5}"), "in.csv", "-o", "out.csv")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (("-12.5", '"12,500"'), [], "line 3, column 'pension': .*--decimal"),
        (("-12.5", "low"), [], "line 3, column 'pension': expected a number"),
        (("no,", "maybe,"), [], "line 4, column 'blind'"),
        (("pension", "pensions"), [], "no column 'pension' .did you mean 'pensions'"),
        (("name", "claimed_labels"), [], "forms already"),
        (("", ""), ["--require", "nam"], "did you mean 'name'"),
        (("", ""), ["--cost", "pensoin=2"], "did you mean 'pension'"),
        (("", ""), ["--report", "out.csv"], "a file of its own"),
        (("", ""), ["--report", "in.csv"], "overwrite this input"),
        (("", ""), ["--time-limit", "-1"], "time limit"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(command, change, options, message):
    Path("in.csv").write_text(CLEAN.replace(*change))
    with pytest.raises(SystemExit, match=message):
        command("rules.yaml", "in.csv", "-o", "out.csv", *options)
    assert {path.name for path in Path().iterdir()} == {"rules.yaml", "in.csv"}


def test_ctrl_c_leaves_the_earlier_file(command, monkeypatch):
    def interrupted(chunks):
        yield next(chunks)
        raise KeyboardInterrupt

    Path("out.csv").write_text("earlier")
    monkeypatch.setattr(batch, "_with_progress", interrupted)
    with pytest.raises(SystemExit, match="130"):
        command("rules.yaml", "in.csv", "-o", "out.csv")
    assert {path.name: path.read_text() for path in Path().glob("out*")} == {"out.csv": "earlier"}


def test_the_example_costs_what_the_bare_model_says(command):
    rules, table = EXAMPLES / "benefits.yaml", EXAMPLES / "benefits.csv"
    command(rules, table, "-o", "out.csv", "--report", "report.csv", "--time-limit", 600)
    bare = minimize(RuleSet.load(rules), pd.read_csv(table), reductions=False)
    assert pd.read_csv("report.csv")["cost"].tolist() == bare.cost.tolist()
    assert len(bare.labels.columns) == 37


@pytest.mark.parametrize(("private", "kept"), [("blind", "pension"), ("pension", "blind")])
def test_a_field_with_an_aspect_is_the_one_kept_back(command, private, kept):
    Path("rules.yaml").write_text("rules: {aid: [blind, pension <= 20000]}")
    command("rules.yaml", "in.csv", "-o", "out.csv", "--aspect", f"{private}=health_condition")
    assert list(pd.read_csv("out.csv").iloc[0].dropna().index) == [kept, "claimed_labels"]
    with pytest.raises(SystemExit, match="only the fields given an --aspect"):
        command("rules.yaml", "in.csv", "-o", "out.csv", "--culture", "us")


def test_a_row_of_totals_is_no_application(command):
    Path("in.csv").write_text(CLEAN + "Total,,12487.5,,,,\n")
    with pytest.raises(SystemExit, match=r"line 5.*row of totals"):
        command("rules.yaml", "in.csv", "-o", "out.csv")


def test_the_command_does_not_wait_for_pytorch():
    code = "import sys, undershare.forms.batch; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
