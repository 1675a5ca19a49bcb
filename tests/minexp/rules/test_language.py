"""What the language refuses, and what format 1 still means. `test_constructs` has the rest."""

from datetime import date, timedelta
from decimal import Decimal

import pandas as pd
import pytest

from minexp import MinExpError, RuleSet

MEMBERS = {"members": {"count": "1 to 2", "each": {"age": "whole number from 0"}}}


def decided(rule, cells, **sections):
    return RuleSet.from_dict({"y": rule}, **sections).decide(pd.DataFrame(cells))["y"].tolist()


@pytest.mark.parametrize(
    ("rule", "sections", "message"),
    [
        ("age in [17..0]", {}, "is empty"),
        ("grade in [a..f]", {}, "a range has numbers or dates"),
        ("age = 0..17", {}, "found '..'"),
        ("x > 100-rent", {}, "put spaces around a minus"),
        ("blind + 1 > 0 and blind", {}, "used as number and as yes/no"),
        ("x > 1e308 * 10 * y", {}, "too large"),
        ("x / 0 > 1", {}, "division by zero"),
        ("mx(a, b) > 1", {}, "did you mean 'max'"),
        ("x <= limt[size]", {"tables": {"limit": [1]}}, "did you mean 'limit'"),
        ("a", {"define": {"a": "b", "b": "not a"}}, "depends on itself: a -> b -> a"),
        ("label(y)", {}, "depends on itself"),
        ("age > 3", {"fields": MEMBERS}, r"use it as in some\(members where"),
        ("some(members where aeg > 3)", {"fields": MEMBERS}, "did you mean 'age'"),
        ("some(member)", {"fields": MEMBERS}, "did you mean 'members'"),
        ("tenure != ownd", {"fields": {"tenure": ["owned", "let"]}}, "did you mean 'owned'"),
        (
            "b != hihg",
            {"define": {"b": {"first match": {"x": "high", "otherwise": "low"}}}},
            "never",
        ),
        ("x", {"fields": {"x": "integer"}}, "a field is one of"),
        ("x in [12345678901234567, 12345678901234568]", {}, "too long to tell apart"),
        ("a + b > 2024-01-01", {}, "of two kinds"),
    ],
)
def test_a_rule_that_is_not_understood_is_an_error(rule, sections, message):
    with pytest.raises(MinExpError, match=message):
        RuleSet.from_dict({"y": rule}, **sections)


@pytest.mark.parametrize(
    ("rule", "cells", "message"),
    [
        ("age not in [0-17]", {"age": [16]}, "holds numbers, but .* the text '0-17'"),
        ("income != 10k", {"income": ["10000", "N/A"]}, "holds numbers"),
        ("home != work", {"home": ["NY"], "work": ["NY"]}, r"write \(work\) to mean the column"),
        ("a - b = 0", {"a": [2**60 + 1], "b": [2**60]}, "too many digits for arithmetic"),
        ("x > 1", {"x": [">= 2024-01-01"]}, "of another kind"),
        ("some(members)", {"members": [3]}, "expected a whole number from 1 up to 2"),
        ("some(members, age > 1)", {"members": [2], "members.1.age": [3]}, "'members.2.age' for"),
    ],
)
def test_a_table_that_shows_a_misunderstanding_is_an_error(rule, cells, message):
    with pytest.raises(MinExpError, match=message):
        decided(rule, cells, fields=MEMBERS if "members" in rule else None)


def test_a_word_for_missing_satisfies_nothing_unless_a_rule_names_it():
    cells = {"x": ["N/A", "null", "?", " nan", "NA", "none"]}
    assert decided("x != owned", cells) == [False] * 5 + [True]
    assert decided("x = NA", cells) == [False] * 4 + [True, False]


def test_no_digit_is_lost():
    numbers = [12345678901234566, 12345678901234567, 12345678901234568]
    for cells in (numbers, list(map(str, numbers)), list(map(Decimal, numbers))):
        assert decided("x = 12345678901234567", {"x": cells}) == [False, True, False]
        assert decided("x >= 12345678901234568", {"x": cells}) == [False, False, True]
    assert decided("x <= 0.3", {"x": ["0.30000000000000000001", "0.3"]}) == [False, True]


def test_a_value_outside_a_table_proves_nothing():
    cells, tables = {"size": [1, 2, 2.5, 3], "pay": 5}, {"limit": [9, 1]}
    assert decided("pay <= limit[size]", cells, tables=tables) == [True, False, False, False]
    assert decided("not pay <= limit[size]", cells, tables=tables) == [False, True, False, False]
    assert decided("min(pay / (size - 1), 2) <= 2", cells) == [False, True, True, True]


def test_an_age_is_todays_by_default():
    born = [date.today() - timedelta(days) for days in (300, 400)]
    assert decided("age(born) >= 1", {"born": born}) == [False, True]


def test_format_1_keeps_its_meaning(tmp_path):
    """There, a label's name is a field, a word is text, and a minus is part of a name."""
    (tmp_path / "old.yaml").write_text(
        "rules:\n  student: age < 25\n  aid: student and status = student and net-pay < 5\n"
        "  other: some college and time between jobs > 2 and blood = -a\n"
    )
    old = RuleSet.load(tmp_path / "old.yaml")
    old.extended({"third": "label(student) and age + 1 > 3"}).save(tmp_path / "new.yaml")
    row = {"age": 40, "student": True, "status": "student", "net-pay": 1, "some college": True}
    table = pd.DataFrame([row | {"time between jobs": 3, "blood": "-a"}])
    assert old.decide(table).iloc[0].tolist() == [False, True, True]
    assert RuleSet.load(tmp_path / "new.yaml").decide(table).iloc[0].tolist() == [0, 1, 1, 0]
    with pytest.raises(MinExpError, match=r"write label\(student\)"):
        old.decide(table.drop(columns="student"))


def test_a_mistake_in_a_concept_names_its_line(tmp_path):
    (tmp_path / "r.yaml").write_text(
        "rules: {y: poor}\ndefine:\n  rich: a\n  poor: pay < limit[n]\n"
    )
    with pytest.raises(MinExpError, match=r"r\.yaml, line 4: there is no table 'limit'"):
        RuleSet.load(tmp_path / "r.yaml")


def test_a_concept_reads_the_innermost_field_of_its_name():
    sections = {"fields": MEMBERS | {"age": "number"}, "define": {"child": "age < 18"}}
    cells = {"age": [17, 50], "members": 1, "members.1.age": [50, 17]}
    assert decided("some(members where child)", cells, **sections) == [False, True]
    assert decided("child", cells, **sections) == [True, False]


@pytest.mark.parametrize(
    ("rule", "cells", "expected"),
    [
        ("a != (b)", {"a": ["5.50", "7", "07"], "b": ["5.5", "7.0", "7"]}, [False, False, True]),
        ('a in ["1", "1.1"]', {"a": ["1.0", "1.10", "10"]}, [True, False, False]),
        ("a + b > 10000000.29", {"a": [10000000.05] * 2, "b": [0.24, 0.25]}, [False, True]),
        ("a + b <= c", {"a": [10000000.05], "b": [0.24], "c": [10000000.29]}, [True]),
        ("a = -2 ^ 2", {"a": [-4, 4]}, [True, False]),
        ("if(a, 1) = if(a, 1)", {"a": [True, False]}, [True, False]),
    ],
)
def test_numbers_compare_as_they_are_written(rule, cells, expected):
    assert decided(rule, cells) == expected
