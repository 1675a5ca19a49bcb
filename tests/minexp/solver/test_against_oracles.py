from itertools import product

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest

from minexp import RandStar, RuleSet, learn_rules, minimize
from minexp.solver import effort, exact, selection
from tests.minexp.oracle import Problem, known, least_cost, random_costs, tangle, textbook_optimum


def granted(labels):
    return [set(labels.columns[row]) for row in labels.to_numpy()]


@pytest.mark.parametrize("seed", range(60))
def test_forms_are_the_cheapest_that_give_the_same_labels(seed):
    problem = Problem(seed)
    required = problem.fields[: seed % 3]
    result = minimize(problem.rules, problem.table, problem.costs, required)
    for index, labels in enumerate(granted(result.labels)):
        row, form = known(problem.table.loc[index]), known(result.forms.loc[index])
        assert form.items() <= row.items()
        assert problem.labels(form) == problem.labels(row) == labels
        assert result.cost[index] == pytest.approx(sum(map(problem.costs.get, form)), 1e-9, 0)
        assert result.cost[index] == pytest.approx(problem.least_cost(row, required), 1e-9, 0)
        for spare in form.keys() - set(required):
            assert problem.labels({x: form[x] for x in form if x != spare}) < labels
    assert result.optimal.all()
    assert result.bound.equals(result.cost.rename("bound"))


@pytest.mark.parametrize(("seed", "solver"), list(product(range(10), ["HIGHS", "scipy"])))
def test_the_bare_model_gives_the_same_cost(seed, solver):
    problem = Problem(seed, rows=6)
    arguments = problem.rules, problem.table, problem.costs
    bare = minimize(*arguments, reductions=False, solver=solver)
    np.testing.assert_allclose(bare.cost, minimize(*arguments).cost, rtol=1e-9)
    assert bare.optimal.all()


@pytest.mark.parametrize("seed", range(15))
def test_withholding_never_gains_a_label(seed):
    problem = Problem(seed, rows=200)
    hidden = problem.table.mask(np.random.default_rng(seed).random(problem.table.shape) < 0.3)
    after = problem.rules.decide(hidden)
    assert not (after & ~problem.rules.decide(problem.table)).any(axis=None)
    assert granted(after) == [problem.labels(known(row)) for _, row in hidden.iterrows()]


@pytest.mark.parametrize("seed", range(15))
def test_tangled_rules_match_the_textbook_model(seed):
    graph, rules, row = tangle(seed, 30, 9, 3, 4)
    costs = random_costs(np.random.default_rng(seed), seed, 30)
    result = minimize(rules, row, dict(zip(row, costs, strict=True)))
    assert result.cost[0] == pytest.approx(textbook_optimum(graph, costs), 1e-9, 0)
    assert result.optimal[0]


@pytest.mark.parametrize(("seed", "choices"), list(product(range(15), [False, True])))
def test_the_mip_finds_the_optimum_from_a_poor_start(seed, choices, monkeypatch):
    graph, rules, row = tangle(seed, 45, 12, 3, 5)
    if choices:
        text = "f{} and f{} and f{} unless not f{} and not f{}".format
        rules = RuleSet.from_dict({f"l{i}": [text(*x) for x in own] for i, own in enumerate(graph)})
    costs = dict(zip(row, random_costs(np.random.default_rng(seed), seed, 45), strict=True))
    expected = minimize(rules, row, costs, reductions=False).cost[0]
    monkeypatch.setattr(exact, "improve", lambda graph, picks, *_: graph.fields_of(picks))
    monkeypatch.setattr(exact, "anneal", lambda graph, *_: ~graph.is_goal)
    result = minimize(rules, row, costs)
    assert result.cost[0] == pytest.approx(expected, 1e-9, 0)
    assert result.optimal[0]


@pytest.mark.parametrize("options", [{}, {"solver": "SCIPY"}])
def test_the_default_path_reaches_the_mip_in_the_chosen_solver(monkeypatch, options):
    solve, solvers = cp.Problem.solve, []

    def watched(problem, solver, **others):
        solvers.extend([solver] * problem.is_mixed_integer())
        return solve(problem, solver=solver, **others)

    monkeypatch.setattr(cp.Problem, "solve", watched)
    graph, rules, row = tangle(1, 30, 9, 3, 4)
    result = minimize(rules, row, **options)
    assert (result.cost[0], result.optimal[0]) == (textbook_optimum(graph, [1] * 30), True)
    assert solvers == [options.get("solver", "HIGHS")]


def test_a_hard_application_stops_and_says_so_by_default(monkeypatch):
    monkeypatch.setattr(selection, "PATIENCE", 0.1)
    _, rules, row = tangle(0, 300, 60, 6, 8)
    with pytest.warns(UserWarning, match="may not be the cheapest"):
        result = minimize(rules, row)
    assert rules.verify(result.forms, result.labels).all()
    assert result.bound[0] < result.cost[0]


def test_rows_in_bulk_and_in_a_pool_cost_what_they_do_alone(monkeypatch):
    _, rules, row = tangle(0, 40, 12, 4, 3)
    table = pd.DataFrame(np.random.default_rng(0).random((40, 40)) < 0.9, columns=row.columns)
    bulk = minimize(rules, table, n_jobs=1)
    assert bulk.cost[:20].tolist() == [minimize(rules, table[i : i + 1]).cost[i] for i in range(20)]
    monkeypatch.setattr(effort, "_WORTH_A_POOL", -np.inf)
    assert minimize(rules, table, n_jobs=2).forms.equals(bulk.forms)


def test_pt3_rules_are_minimised_exactly():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((600, 6)) < 0.4, columns=list("abcdef"))
    Y = pd.DataFrame({"p": ~(X.a & X.b), "q": X.c | (X.d & X.e), "r": ~X.f & X.a})
    rules = learn_rules(X, Y, "PT3")
    assert any(rule.exceptions for rule in rules.rules["p"])
    table = X[:40].astype("boolean").mask(random.random((40, 6)) < 0.1)

    def labels_of(row):
        def proved(rule):
            shown = (any(row.get(x.field) == x.value for x in own) for own in rule.clauses())
            return all(shown)

        return {label for label, own in rules.rules.items() if any(map(proved, own))}

    costs = dict(zip("abcdef", [1, 2, 3, 1, 2, 3], strict=True))
    expected = [least_cost(known(row), labels_of, costs) for _, row in table.iterrows()]
    assert minimize(rules, table, costs).cost.tolist() == expected


@pytest.mark.parametrize("seed", range(10))
def test_rand_star_is_valid_and_given_enough_draws_optimal(seed):
    problem = Problem(seed, n_fields=5)
    arguments = problem.rules, problem.table, problem.costs
    best, once = minimize(*arguments), minimize(*arguments, solver=RandStar(1))
    assert once.labels.equals(best.labels)
    assert (once.bound <= best.cost * (1 + 1e-9)).all()
    np.testing.assert_allclose(minimize(*arguments, solver=RandStar(20_000)).cost, best.cost)


@pytest.mark.parametrize("seed", range(25))
def test_inferences_hold_of_every_application_that_could_have_sent_the_form(seed):
    problem = Problem(seed, n_fields=4)
    every = pd.DataFrame(product([0, 1, 2, np.nan], repeat=4), columns=problem.fields)
    result = minimize(problem.rules, every, problem.costs)
    for index in np.random.default_rng(seed).choice(len(every), 4):
        told = result.explain(index)
        senders = (every[list(told.form)] == pd.Series(told.form)).all(axis=1)
        senders &= (result.labels == result.labels.loc[index]).all(axis=1)
        senders &= np.isclose(result.cost, told.cost, 1e-9, 0)
        assert senders[index]
        assert set(told.proofs) == problem.labels(told.form)
        for inference in told.inferences:
            assert {x.field for x in inference.ruled_out.predicates()} <= set(told.blank)
            assert not RuleSet({"x": [inference.ruled_out]}).decide(every[senders])["x"].any()
