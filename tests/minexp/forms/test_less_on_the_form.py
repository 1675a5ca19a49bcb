"""Ranges, chosen claims, asking field by field, and fields that were not needed."""

from math import inf

import numpy as np
import pandas as pd
import pytest

from minexp import MinExpError, NoneOf, RuleSet, minimize, progress, spelled_range, unneeded_fields
from tests.minexp.oracle import Problem

AID = RuleSet.from_dict(
    {
        "home_aid": ["age >= 80 and pension < 30000", "lost_abilities >= 2"],
        "refused": "pension >= 90000",
        "bus_pass": "age >= 60 and local",
    },
    {"pension": 5, "lost_abilities": 9},
)
ANNA = {"age": 85, "pension": 9000, "lost_abilities": 0, "local": True}


def widened(rule, row, **sections):
    rules = RuleSet.from_dict({"y": rule}, **sections)
    return minimize(rules, pd.DataFrame([row]), ranges=True).forms.iloc[0].dropna().to_dict()


@pytest.mark.parametrize(
    ("rule", "value", "cell", "text"),
    [
        ("x >= 80", 85, pd.Interval(80.0, inf, "left"), ">= 80"),
        ("x > -0.5 and x <= 1e6", 3, pd.Interval(-0.5, 1e6), "(-0.5..1000000]"),
        ("x != 0", -2, pd.Interval(-inf, 0.0, "neither"), "< 0"),
        ("x in [1..5] or x in [4..9)", 2, pd.Interval(1.0, 9.0, "left"), "[1..9)"),
        ("x / 12 <= 2608", 5, pd.Interval(-inf, 31296.0), "<= 31296"),
        ("x * x <= 2", 1, pd.Interval(-1.0, 1.41421, "both"), None),
        ("x = 4", 4, pd.Interval(4.0, 4.0, "both"), "4"),
        ("x in [a, 'b c']", "A", frozenset({"a", "b c"}), 'in [a, "b c"]'),
        ("x != owned", "let", NoneOf(frozenset({"owned"})), "not in [owned]"),
        ("x = a", "A", "A", "A"),
        ("x < 2024-02-01", "2020-01-01", None, "<= 2024-01-31"),
        ("age(x, 2026-06-30) in [18..64]", "1990-01-01", None, "[1961-07-01..2008-06-30]"),
    ],
)
def test_a_cell_becomes_the_widest_range(rule, value, cell, text):
    found = widened(rule, {"x": value})["x"]
    if text is None:
        assert found.left < 1 < found.right <= cell.right
    else:
        assert spelled_range(found) == text
        assert cell is None or found == cell


def test_fields_in_one_sum_share_its_slack():
    form = widened("income - 12 * rent > 9000", {"income": 31_234, "rent": 987})
    assert form["income"].left < 30_000
    assert form["rent"].right > 1100
    assert 0 < form["income"].left - 12 * form["rent"].right - 9000 < 1


def test_a_required_field_stays_exact():
    assert widened("x > 1 and n > 1", {"x": 5, "n": 5}, required=["n"])["n"] == 5


@pytest.mark.parametrize("seed", range(8))
def test_no_end_of_a_range_can_move_further(seed):
    problem = Problem(seed)
    result = minimize(problem.rules, problem.table, ranges=True)
    for name, side in ((name, side) for name in problem.rules.fields for side in (0, 1)):

        def wider(cell, side=side):
            return pd.Interval(
                cell.left - 0.1 * (1 - side),
                cell.right + 0.1 * side,
                cell.closed if cell.length else "both",
            )

        cells = result.forms[name]
        can_move = cells.map(
            lambda x, side=side: np.isfinite([x.left, x.right][side]), "ignore"
        ).eq(True)
        forms = result.forms.assign(**{name: cells.map(wider, "ignore")})
        assert problem.rules.verify(forms, result.labels).equals(~can_move.rename(None))


def test_an_unclaimed_label_costs_no_field_and_shows_nothing():
    table = pd.DataFrame([ANNA, ANNA | {"pension": 95_000}])
    result = minimize(AID, table, claim=["bus_pass"])
    assert result.forms.notna().to_numpy().tolist() == [[True, False, False, True]] * 2
    assert result.labels.sum().tolist() == [0, 0, 2]
    assert not result.explain().inferences
    assert minimize(AID, table.assign(age=70)).explain().inferences
    assert minimize(AID, table, claim=[]).cost.tolist() == [0, 0]
    with pytest.raises(MinExpError, match="did you mean 'bus_pass'"):
        minimize(AID, table, claim=["buspass"])


def test_the_cheapest_field_that_matters_is_asked_first():
    assert progress(AID, {}).questions == ["age", "local", "pension", "lost_abilities"]
    state = progress(AID, {"age": 50}, ["home_aid", "bus_pass"])
    assert (state.lost, state.open, state.questions) == (
        ["bus_pass"],
        ["home_aid"],
        ["lost_abilities"],
    )
    state = progress(AID, {"age": 70, "local": "yes"}, declined=["pension", "lost_abilities"])
    assert (state.won, state.lost, state.next) == (["bus_pass"], ["home_aid", "refused"], None)
    with pytest.raises(MinExpError, match="did you mean 'age'"):
        progress(AID, {"aeg": 70})


def test_fields_that_a_form_did_not_need():
    forms = pd.DataFrame([ANNA | {"lost_abilities": 3, "name": "Anna"}] * 2)
    claimed = pd.DataFrame({"home_aid": [True, False], "bus_pass": [False, True]})
    unneeded = unneeded_fields(AID, forms, claimed)
    assert [list(row.index[row]) for _, row in unneeded.iterrows()] == [
        ["lost_abilities", "local", "name"],
        ["pension", "lost_abilities", "name"],
    ]


@pytest.mark.parametrize(("a", "cost"), [(100_000.5, 1), (100_000, 2)])
def test_a_strict_threshold_is_passed_by_any_margin_but_not_by_a_tie(a, cost):
    rules = RuleSet.from_dict(
        {"y": "a + b + c > 100000"}, fields=dict.fromkeys("abc", "number from 0")
    )
    result = minimize(rules, pd.DataFrame({"a": [a], "b": 60_000, "c": 60_000}))
    assert (result.cost[0], result.optimal[0]) == (cost, True)


def test_a_range_of_births_does_not_expire_at_midnight():
    born = widened("age(born) < 18", {"born": pd.Timestamp.now() - pd.Timedelta(days=2000)})["born"]
    later = (pd.Timestamp.now() + pd.Timedelta(days=80)).date()
    rules = RuleSet.from_dict({"y": f"age(born, {later}) < 18"})
    assert rules.decide(pd.DataFrame({"born": [born]}))["y"][0]
