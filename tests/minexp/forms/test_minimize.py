import pickle
import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import pytest

from minexp import Graph, RandStar, RuleSet, exposure, iloss, minimal_distortion, minimize
from tests.minexp.oracle import tangle

HOME_AID = RuleSet.from_dict(
    {"home_aid": ["pension <= 30000 and age >= 80", "pension <= 10000", "lost_abilities >= 2"]}
)


@pytest.fixture
def people():
    columns = {"pension": [25000, 9000, 40000], "age": [85, 85, 60], "lost_abilities": [0, 3, 0]}
    return pd.DataFrame(columns | {"case": ["007", "008", "009"]}, ["b", "a", "a"])


def shown(result):
    return [list(row.dropna().index) for _, row in result.forms.iterrows()]


def test_the_papers_example(people):
    before = people.copy()
    result = minimize(HOME_AID, people, {"pension": 2}, "case")
    assert shown(result) == [["pension", "age", "case"], ["lost_abilities", "case"], ["case"]]
    assert result.cost.tolist() == [4, 2, 1]
    assert result.labels["home_aid"].tolist() == [True, True, False]
    assert result.forms.index.equals(people.index)
    assert people.equals(before)


def test_a_required_field_is_used_since_it_is_paid_for(people):
    assert shown(minimize(HOME_AID, people, {"pension": 9}, ["pension"]))[1] == ["pension"]


def test_cells_keep_their_values_and_nothing_withheld_lingers():
    secret = 0x1122334455667788
    table = pd.DataFrame(
        {
            "ok": [True, False],
            "long": [2**60 + 1, secret],
            "nullable": pd.array([1, secret], "Int64"),
            "arrow": pd.array([1, secret], "int64[pyarrow]"),
            "single": np.float32([0.5, 2]),
            "kind": pd.Categorical(["open", "hushhush"]),
            "text": ["open", "hushhush"],
            "mixed": pd.Series(["open", "hushhush"], dtype=object),
            "day": pd.to_datetime(["2024-01-02", "2020-01-01"]),
        }
    )
    table.attrs["note"] = "hushhush"
    rule = "ok and long > 0 and nullable = 1 and arrow = 1 and single < 1 and day > 2024-01-01"
    rules = RuleSet.from_dict({"x": f"{rule} and kind = open and text = open and mixed = open"})
    result = minimize(rules, table)
    assert result.forms.astype(object).loc[0].tolist() == table.astype(object).loc[0].tolist()
    assert result.forms.loc[1].isna().all()
    assert b"hushhush" not in pickle.dumps(result)
    assert secret.to_bytes(8, "little") not in pickle.dumps(result)


@pytest.mark.parametrize("options", [{}, {"reductions": False}, {"solver": RandStar()}])
@pytest.mark.parametrize("rows", [0, 3])
@pytest.mark.parametrize("own", [[], ["always"], ["age > 200"], ["always", "age > 1"]])
def test_nothing_to_prove(people, own, rows, options):
    result = minimize(RuleSet.from_dict({"x": own}), people[:rows], **options)
    assert shown(result) == [[]] * rows
    assert result.labels["x"].tolist() == ["always" in own] * rows
    assert (result.cost == 0).all()


@pytest.mark.parametrize("seconds", [0, 1e-4, 0.2])
@pytest.mark.parametrize(
    "options", [{}, {"reductions": False}, {"reductions": False, "solver": "SCIPY"}]
)
def test_at_a_time_limit_the_form_is_valid_and_not_called_optimal(seconds, options):
    _, rules, row = tangle(0, 300, 60, 6, 8)
    result = minimize(rules, row, time_limit=seconds, **options)
    assert rules.decide(result.forms).all(axis=None)
    assert not result.optimal[0]
    assert 0 <= result.bound[0] < 150 < result.cost[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"costs": {"pensoin": 1}}, "did you mean 'pension'"),
        ({"costs": {"age": -1}}, "from 0 up"),
        ({"costs": {"age": float("nan")}}, "from 0 up"),
        ({"costs": {"age": "2"}}, "from 0 up"),
        ({"costs": {"age": 1e20}}, "past the limit"),
        ({"required": ["cases"]}, "did you mean 'case'"),
        ({"time_limit": -1}, "time limit"),
        ({"solver": "OSQP"}, "installed MIP solvers: .*HIGHS"),
        ({"solver": RandStar(None)}, "draws or a time limit"),
    ],
)
def test_bad_arguments(people, arguments, message):
    with pytest.raises(ValueError, match=message):
        minimize(HOME_AID, people, **arguments)


@pytest.mark.parametrize(
    ("rule", "cells", "expected"),
    [
        ("x", ["Yes", " TRUE ", "1", 1, True, "no", 0, "", None], [1, 1, 1, 1, 1, 0, 0, 0, 0]),
        ("not x", ["N", "false", "", None], [1, 1, 0, 0]),
        ("x != single", ["Married", " SINGLE", " ", None], [1, 0, 0, 0]),
        ("x = 007", ["007", "7"], [1, 0]),
        ("x in [a, '2']", [2.0, 3.0, np.nan], [1, 0, 0]),
        ("x not in [1, 3]", [1, 2, 3, 4], [0, 1, 0, 1]),
        ("x < 0.3", ["0.3", "0.29", "-1e3"], [0, 1, 1]),
        ("x <= 2024-01-31", ["2024-01-31 23:00", date(2024, 2, 1), None], [1, 0, 0]),
    ],
)
def test_cells(rule, cells, expected):
    decided = RuleSet.from_dict({"y": rule}).decide(pd.DataFrame({"x": cells}))
    assert decided["y"].tolist() == expected


@pytest.mark.parametrize(
    ("rule", "cells", "message"),
    [
        ("x < 20000", ["1", "12,500"], "row 1, column 'x': expected a plain number"),
        ("x", [0, 2], "row 1, column 'x': expected yes or no"),
        ("x > 2024-01-31", ["01/02/2024"], "expected a date"),
        ("x = 007", [7], "read the column as text"),
        ("x = a", [["a"]], "holds lists"),
        ("X_ > 1", [1], "no column 'X_' .did you mean 'x'"),
    ],
)
def test_a_cell_of_another_kind_is_an_error(rule, cells, message):
    with pytest.raises(ValueError, match=message):
        RuleSet.from_dict({"y": rule}).decide(pd.DataFrame({"x": cells}))


def test_an_organisation_verifies_claims(people):
    result = minimize(HOME_AID, people)
    assert HOME_AID.verify(result.forms, result.labels).all()
    tampered = result.forms.assign(age=None)
    assert HOME_AID.verify(tampered, result.labels | True).tolist() == [False, True, False]
    with pytest.raises(ValueError, match="did you mean 'home_aid'"):
        HOME_AID.verify(result.forms, result.labels.add_suffix("s"))


def test_graphs_and_their_gain(people):
    full, local = Graph.full(HOME_AID), Graph.local(HOME_AID, people.iloc[1])
    assert (len(full.predicates), len(full.atomic_rules), full.labels) == (4, 3, ["home_aid"])
    least = local.minimized({"lost_abilities": 5})
    assert [str(rule) for rule in least.atomic_rules] == ["pension <= 10000"]
    assert (least.cost, least.optimal, local.optimal, local.exp(least)) == (1, True, False, 0.75)
    table = exposure(people, minimize(HOME_AID, people))
    assert table.iloc[:, :5].to_numpy().tolist() == [[2, 1, 1, 2, 2], [4, 3, 1, 3, 1], [0] * 5]
    np.testing.assert_allclose(
        table[["exp", "form_gain"]].T, [[0, 0.75, np.nan], [1 / 3, 2 / 3, 1]]
    )


def test_a_local_graph_has_the_refutations_that_hold():
    rules = RuleSet.from_dict({"x": "a unless b and c and d"})
    local = Graph.local(rules, {"a": True, "b": False, "c": True, "d": False})
    assert str(local.atomic_rules[0]) == "a and (not b or not d)"
    assert local.minimized({"b": 2}).fields == ["a", "d"]


def test_information_loss(people):
    assert iloss(people[["age", "case"]], {"age": 4}) == {"age": 2, "case": pytest.approx(2 / 3)}
    assert iloss({"sex": 2, "city": 1}) == {"sex": 0.5, "city": 0}
    assert shown(minimize(HOME_AID, people, minimal_distortion({"pension": 3})))[1] == [
        "lost_abilities"
    ]
    with pytest.raises(ValueError, match="whole number"):
        minimal_distortion({"age": 0.5})


def test_what_a_form_gives_away():
    rules = RuleSet.from_dict({"aid": "a or b and c", "rich": ["n > 5", "n > 9", "n > 7 and a"]})
    told = minimize(rules, pd.DataFrame([{"a": False, "b": True, "c": True, "n": 1}])).explain()
    assert (told.form, told.blank) == ({"b": True, "c": True}, ["a", "n"])
    assert str(told.proofs["aid"]) == "b and c"
    assert list(map(str, told.inferences)) == [
        "n <= 5, since rich is not claimed",
        "not a, since aid would have had a cheaper proof",
    ]
    assert "does not make them secret" in str(told)


def test_a_form_not_known_to_be_cheapest_shows_nothing_of_cheaper_ones():
    rules = RuleSet.from_dict({"aid": "a or b and c or c and d"})
    row = pd.DataFrame([{"a": False, "b": True, "c": True, "d": True}])
    assert minimize(rules, row).explain().inferences
    assert not minimize(rules, row, solver=RandStar()).explain().inferences


def test_no_heavy_library_is_loaded_without_need():
    program = (
        "import sys, pandas, minexp;"
        "minexp.minimize(minexp.RuleSet.from_dict({'x': 'a'}), pandas.DataFrame({'a': [1]}));"
        "sys.exit(bool({'torch', 'cvxpy', 'sklearn', 'hydra', 'undershare'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
