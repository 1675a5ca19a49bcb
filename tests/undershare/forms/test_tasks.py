import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from minexp import RuleSet, progress
from undershare.forms.jrip import read_jrip

ROOT = Path(__file__).parents[3]
QUICK = "task=minexp", "solver.draws=[1,8]"
JRIP = """\
JRIP rules:
===========

(rent (GBP) >= 700.5) and (lives in = shared flat) => help=no (20.0/1.0)
(owner = 1) => help=no (9.0/0.0)
 => help=yes (71.0/2.0)

Number of Rules : 3

## (age <= 17) => band=<18 (5.0/0.0)
## (retired = TRUE) => band=old (9.0/0.0)
##  => band=rest (80.0/0.0)
"""


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": range(400),
            "pension": random.integers(5, 60, 400) * 1000.5,
            "blind": random.choice(["Yes", "no"], 400),
            "office": random.choice(["007", "08", "9"], 400),
        }
    )
    aid = (table["pension"] < 30_000) & (table["blind"] == "Yes")
    return table.assign(aid=aid * 1, visit=(table["office"] == "007") * 1)


@pytest.fixture
def csv(people, tmp_path):
    people.to_csv(tmp_path / "people.csv", sep=";", decimal=",", index=False)
    return "task=rules", f"data.path={tmp_path}/people.csv", "data.labels=[aid,visit]"


def write_arff(people, path):
    header = "@attribute aid {0,1}\n@attribute visit {0,1}\n@attribute pension numeric\n"
    header += "@attribute blind {Yes,no}\n@attribute office {007,08,9}\n"
    body = people[["aid", "visit", "pension", "blind", "office"]].to_csv(header=False, index=False)
    path.write_text(f"@relation 'made up: -C 2'\n{header}@data\n{body}0,0,?,?,?\n")
    return path


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("model.transformation=PT3",),
        ("model.method=imitation", "model.trees=20"),
        ("select.min_precision=0.9",),
    ],
)
def test_rules_are_learned_from_a_table(run, csv, people, tmp_path, options):
    metrics = run("train", tmp_path / "model", *csv, *options)
    assert (metrics["rows"], metrics["micro_f1"] > 0.95) == (400 - metrics["rows_held_out"], True)
    rules = RuleSet.load(tmp_path / "model" / "rules.yaml")
    assert rules.fields == {"pension": "number", "blind": "yes/no", "office": "text"}
    assert len(pd.read_csv(tmp_path / "model" / "coverage.csv")) == metrics["atomic_rules"]


@pytest.mark.parametrize("method", ["logistic", "forest", "boosting", "histogram_boosting"])
def test_a_models_own_decision_is_trained_and_measured(run, csv, tmp_path, method):
    metrics = run("train", tmp_path / "model", *csv, f"model.method={method}", "model.trees=12")
    assert metrics["micro_f1"] > 0.9
    assert RuleSet.load(tmp_path / "model" / "rules.yaml").labels == ("aid", "visit")
    if method == "logistic":
        gains = run("evaluate", tmp_path / "gains", *QUICK, csv[1], f"model.path={tmp_path}/model")
        assert (gains["optimal"], gains["exp_full"]) == (400, None)


def test_a_tree_needs_numbers(run, csv, tmp_path):
    with pytest.raises(ValueError, match=r"list 'office' in data\.ignore"):
        run("train", tmp_path, *csv, "model.method=tree")
    only_aid = "data.labels=aid", "data.ignore=[office,visit]"
    assert run("train", tmp_path, *csv, "model.method=tree", *only_aid)["micro_f1"] > 0.95


def test_a_column_may_list_the_labels(run, people, tmp_path):
    listed = np.where(people.pop("aid"), "aid|", "") + np.where(people.pop("visit"), "visit", "")
    people.assign(labels=listed).to_csv(tmp_path / "people.csv", index=False)
    metrics = run("train", tmp_path, "task=rules", f"data.path={tmp_path}/people.csv")
    assert (metrics["labels"], metrics["micro_f1"] > 0.95) == (2, True)


def test_edited_rules_are_not_overwritten(run, csv, tmp_path):
    assert run("train", tmp_path, *csv) == run("train", tmp_path, *csv)
    (tmp_path / "rules.yaml").write_text("rules: {aid: blind}")
    with pytest.raises(ValueError, match="your own changes"):
        run("train", tmp_path, *csv)


def test_trained_rules_are_measured_as_freshly_learned_ones(run, people, tmp_path):
    data = f"data.path={write_arff(people, tmp_path / 'people.arff')}"
    run("train", tmp_path / "model", "task=rules", data, "data.test_size=0")
    metrics = run("evaluate", tmp_path / "a", *QUICK, data, f"model.path={tmp_path}/model")
    assert metrics == run("evaluate", tmp_path / "b", *QUICK, data, "scoring.measure=iloss")
    kept = (2 * people["aid"] + people["visit"]).sum()
    assert metrics["form_gain"] == pytest.approx(1 - kept / 3 / 401)
    assert json.loads((tmp_path / "a" / "metrics.json").read_text()) == {"version": 1} | metrics


def test_the_papers_experiment(run, people, tmp_path):
    for name in ("enron", "medical"):
        write_arff(people, tmp_path / f"{name}.arff")
    options = "experiment=minexp_paper", f"data.path={tmp_path}", "social.rows=20", QUICK[1]
    social = run("evaluate", tmp_path, *options)["SOCIAL"]
    assert [social[x] for x in ("predicates", "atomic_rules", "labels")] == [440, 225, 56]
    assert social["full_optimal"]
    gains = pd.read_csv(tmp_path / "curves.csv").pivot_table("exp", ["data", "graphs"], "method")
    assert len(gains) == 9
    assert (gains["exact"] > gains["RAND*"]).loc["SOCIAL"].all()
    assert (tmp_path / "gain.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "option", ["model.method=riper", "model.transformation=PT5", "data.test_size=1", "data.blank=x"]
)
def test_a_mistyped_value_is_an_error(run, csv, tmp_path, option):
    with pytest.raises(ValueError, match=option.split("=")[0].split(".")[1]):
        run("train", tmp_path, *csv, option)


@pytest.mark.parametrize("margin", ["    ## ", "#> ", "\t", "> ## "])
def test_jrip_output_may_be_quoted_or_indented(write, margin):
    lines = ["JRIP rules:", "", "(age >= 80) => aid=yes (12.0/1.0)", " => aid=no (30.0/2.0)"]
    text = "".join(f"{margin}{line}\n" for line in [*lines, "", "Number of Rules : 2"])
    assert read_jrip(write("weka.txt", text)).to_dict() == {"aid": ["age >= 80"]}


def test_jrip_lists_become_rules_with_exceptions(run, write, tmp_path):
    run("train", tmp_path, "task=rules", f"model.jrip={write('weka.txt', JRIP)}")
    assert RuleSet.load(tmp_path / "rules.yaml").to_dict() == {
        "help": [
            'always unless "rent (GBP)" >= 700.5 and "lives in" = "shared flat" unless owner = 1'
        ],
        "band=<18": ["age <= 17"],
        "band=old": ["retired unless age <= 17"],
        "band=rest": ["always unless age <= 17 unless retired"],
    }


@pytest.mark.parametrize(
    ("lost", "message"),
    [
        ("(owner = 1) => help=no (9.0/0.0)\n", "line 7: some of these rules are missing"),
        ("##  => band=rest (80.0/0.0)\n", "no default rule"),
        (" => help=no (20.0/1.0)", "line 4: expected a rule"),
        (JRIP, "no JRip rules"),
    ],
    ids=["rule", "default", "conclusion", "all"],
)
def test_damaged_jrip_output(write, lost, message):
    with pytest.raises(ValueError, match=message):
        read_jrip(write("weka.txt", JRIP.replace(lost, "") + "\n"))


@pytest.mark.parametrize("page", ["minexp", "minexp-rules", "minexp-models", "minexp-method"])
def test_the_manuals_examples_run(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    for sample in re.findall(r"```yaml\n(.*?)```", text, re.DOTALL):
        Path("sample.yaml").write_text(sample)
        assert RuleSet.load("sample.yaml").fields
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert isinstance(names["rules"], RuleSet)


@pytest.mark.parametrize(
    ("place", "row", "expected"),
    [
        ("france", {"age": 17, "incapacity_percent": 80, "dependent_child": False}, ["aah"]),
        (
            "philadelphia",
            {"lives_in_philadelphia": True, "owner_occupant": True, "has_tax_freeze": False}
            | {"spouse_born": "1961-12-31"},
            ["senior_tax_freeze"],
        ),
    ],
)
def test_the_smaller_examples(place, row, expected):
    assert progress(RuleSet.load(ROOT / "examples" / f"benefits_{place}.yaml"), row).won == expected
