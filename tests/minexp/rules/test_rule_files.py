import pandas as pd
import pytest

from minexp import AtomicRule, Predicate, RuleSet
from tests.minexp.oracle import Problem

FILE = """\
# Made up.
required: [case no]
costs: {pension: 2.5}
rules:
  no: always
  007: []
  café:
    - pension <= 30_000 AND age ≥ 80 unless lives with in [partner, 'adult child'] and owner = yes
    - ("pension (EUR)" == -1.5e3 or not blind) and born < 1950-01-01
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "rules.yaml").write_bytes(text.encode(encoding, "replace"))
        return RuleSet.load(tmp_path / "rules.yaml")

    return load


def test_a_file_is_read_as_it_was_meant(load):
    rules = load(FILE)
    assert (rules.costs, rules.required) == ({"pension": 2.5}, ("case no",))
    assert rules.to_dict() == {
        "no": ["always"],
        "007": [],
        "café": [
            'pension <= 30000 and age >= 80 unless "lives with" in [partner, "adult child"]'
            " and owner",
            '("pension (EUR)" = -1500 or not blind) and born < 1950-01-01',
        ],
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows(load, encoding):
    text = FILE.replace("≥", ">=")
    assert load(text.replace("\n", "\r\n"), encoding) == load(text)


@pytest.mark.parametrize("seed", range(20))
def test_rules_round_trip(seed, tmp_path):
    rules = Problem(seed).rules
    rules.save(tmp_path / "rules.yaml")
    assert RuleSet.load(tmp_path / "rules.yaml") == rules


@pytest.mark.parametrize(
    "name", ["and", "Yes", "007", "1e5", 'a"b', "it's", "a: b #c", "x\ny", " a", "-", "é.ß-", "“q”"]
)
def test_any_name_round_trips(name, tmp_path):
    rule = AtomicRule.of([Predicate(name, "=", name), Predicate("n", "<", 1e22)])
    rules = RuleSet({name: [rule]}, {name: 1e-8}, [name])
    rules.save(tmp_path / "rules.yaml")
    assert RuleSet.load(tmp_path / "rules.yaml") == rules


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("age >=", "expected a value, but found the end"),
        ("age => 80", "expected a value"),
        ("pension <= 12,500", "write 12500 or 12.5"),
        ("pension <= 10.000", "write 10000 or 10"),
        ("pension <= 10k", "needs a number"),
        ("status = married adn blind", "text with spaces needs quotes"),
        ("status in [a b]", "expected `,` or `]`"),
        ("status = 'open", "quote is not closed"),
        ("(a or b", "expected `\\)`"),
        ("and age", "expected a field"),
        ("first = many", "used as number and as text"),
        ("born < 2024-02-30", "day"),
        ("'lives with' = partner", "in \\(brackets\\)"),
        ("! blind", "tags"),
        ("*all", "anchors"),
        ("age: 80", "expected plain text"),
        ("[" * 10**5, "nest"),
        ("[" * 20 + "]" * 20, "nested past the limit"),
        ("(" * 10**4, "nest past the limit"),
        (" and ".join(["(a and b or c and d)"] * 60), "multiplied out"),
        ("a unless " + " and ".join(["(a or b)"] * 60), "multiplied out"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_reported_by_line(load, rule, message):
    with pytest.raises(ValueError, match=f"rules.yaml, line 4: .*{message}"):
        load(f"rules:\n  aid:\n    - first > 1\n    - {rule}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("rule:\n  a: b", "line 1: .*did you mean 'rules'"),
        ("rules:\n  a: b\n  a: c", "line 3: 'a' is listed twice"),
        ("rules:\n  a:\n  b: c", "line 2: nothing is written"),
        ("version: 3\nfuture: 1", "needs a newer"),
        ("rules: {a: age}\ncosts:\n  aeg: 2", "line 3: no rule reads 'aeg'"),
        ("rules: {a: age}\ncosts:\n  age: 1,5", "line 3: a cost is a number"),
        ("#" * (2**24 + 1), "16 MiB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistaken_file(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_a_mistake_in_a_mapping_names_its_rule():
    with pytest.raises(ValueError, match="'aid', rule 2: a rule is text, not int"):
        RuleSet.from_dict({"aid": ["a", 3]})


def test_accents_saved_apart_from_their_letters_need_no_quotes():
    rules = RuleSet.from_dict({"local": "city in [Zu\u0308rich, Cafe\u0301]"})
    cities = pd.DataFrame({"city": ["Zürich", "Café", "Bern"]})
    assert rules.decide(cities)["local"].tolist() == [True, True, False]
