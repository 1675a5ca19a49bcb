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


def claims(path="out.csv"):
    return pd.read_csv(path)["claimed_labels"].tolist()


@pytest.mark.parametrize(
    ("rules", "table", "expected"),
    [
        ("loan: pay >= 20 unless age in [0..17]", "pay,age\n25,16\n25,18", ["(none)", "loan"]),
        ("away: home != (work)", "home,work\nNY,ny\nNY,NJ", ["(none)", "away"]),
        ('odd: home != "work"', "home,work\nNY,NY", ["odd"]),
        ("aid: tenure != owned", "n,tenure\n1,N/A\n2,null\n3,?\n4,let", ["(none)"] * 3 + ["aid"]),
        (
            "one: n = 12345678901234567",
            "n\n12345678901234568\n12345678901234567",
            ["(none)", "one"],
        ),
        ("aid: tenure = let and poor", "tenure,poor\n\tlet,\tyes", ["aid"]),
        ("aid: n < 2 and m > 0", "n,m\n1.234,1\n7.5,1", ["aid", "(none)"]),
        ("aid: code != abc", "code,x\nabc,1\n123,1", ["(none)", "aid"]),
        ("aid: x = total", "x,y\ntotal,1", ["aid"]),
        ("aid: marked and n = 1", "marked,n\nx,yes\n-1,no", ["aid", "(none)"]),
    ],
)
def test_the_command_agrees_with_python_and_verifies_its_forms(command, rules, table, expected):
    Path("rules.yaml").write_text(f"rules:\n  {rules}\n")
    Path("in.csv").write_text(table + "\n")
    for options in ([], ["--ranges"]):
        command("rules.yaml", "in.csv", "-o", "out.csv", *options)
        assert claims() == expected
        assert command("rules.yaml", "out.csv", "--verify").endswith(f"claim: {len(expected)}\n")
    cells = pd.read_csv("in.csv", dtype=str, keep_default_na=False)
    granted = RuleSet.load("rules.yaml").decide(cells).iloc[:, 0]
    assert granted.tolist() == [claim != "(none)" for claim in expected]


@pytest.mark.parametrize(
    ("rules", "table", "message"),
    [
        ("away: home != work", "home,work\nNY,NY", "in.csv: .*which is also a column"),
        ("aid: age not in [0-17]", "age\n16", "line 2, column 'age': the column holds numbers"),
        ("child: born > 2009-01-01", "born\n15/03/34", "line 2, .*the century is ambiguous"),
        ("child: born > 2009-01-01", "born\n15 Mar 34", "the century is ambiguous"),
        ("x: n > 1\nfields: {n: number to 9}", "n\n3\n10", "line 3, column 'n': .*up to 9"),
    ],
)
def test_what_could_be_misunderstood_is_refused(command, rules, table, message):
    Path("rules.yaml").write_text(f"rules:\n  {rules}\n")
    Path("in.csv").write_text(table + "\n")
    with pytest.raises(SystemExit, match=message):
        command("rules.yaml", "in.csv", "-o", "out.csv")


def test_every_digit_is_written(command):
    Path("rules.yaml").write_text("rules: {big: n >= 1000}")
    Path("in.csv").write_text('n,x\n"12,345,678,901,234,567,891",1\n+4915112345678,1\n')
    command("rules.yaml", "in.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv", dtype=str)["n"].tolist() == [
        "12345678901234567891",
        "4915112345678",
    ]


@pytest.mark.parametrize("target", ["csv", "parquet", "jsonl"])
def test_ranges_and_chosen_claims(command, target):
    command(
        "rules.yaml",
        "in.csv",
        "-o",
        f"out.{target}",
        "--ranges",
        "--claim",
        "aid",
        "--claim",
        "late",
    )
    assert command("rules.yaml", f"out.{target}", "--verify").endswith("claim: 3\n")
    if target == "csv":
        assert (
            Path("out.csv").read_text().splitlines()[1]
            == "001,,<= 20000,yes,>= 2024-01-21,,,aid|late"
        )


def test_each_applicant_may_choose_her_claims(command):
    pd.read_csv("in.csv", dtype=str).assign(wants=["agent", "late|plus", ""]).to_csv(
        "in.csv", index=False
    )
    command("rules.yaml", "in.csv", "-o", "out.csv", "--claims-column", "wants")
    assert claims() == ["agent", "plus", "(none)"]


def test_verify_reports_fields_that_were_not_needed(command):
    Path("forms.csv").write_text(FORMS.replace("003,,,", "003,Cy,5,").replace("002,", "002,Bo"))
    assert command("rules.yaml", "forms.csv", "--verify").endswith(
        "did not need: 2\n  name: 2\n  pension: 1\n"
    )


def test_a_household_may_be_a_nested_record(command):
    Path("rules.yaml").write_text(
        "fields: {members: {count: 0 to 3, each: {age: number}}}\n"
        "rules: {adults: 'every(members, age >= 18)', infant: some(members where age < 2)}"
    )
    Path("in.jsonl").write_text(
        '{"members": [{"age": 30}, {"age": 1}]}\n{"members": [{"age": 70}]}'
    )
    command("rules.yaml", "in.jsonl", "-o", "out.csv")
    assert Path("out.csv").read_text().splitlines()[1:] == [",,1,,infant", "1,70,,,adults"]
