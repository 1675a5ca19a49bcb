"""Other ways to the least cost of one local graph, each at the quickest settings found for it.

A graph is a set of labels, a label a set of rules, a rule a set of clauses, and a clause the set of
fields that can show it. Only the CVXPY model is given clauses of more than one field.
"""

from collections import defaultdict
from itertools import count
from threading import Timer
from typing import Any

import cvxpy as cp
import highspy
import numpy as np
from ortools.sat.python import cp_model
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF
from scipy import sparse

from minexp import Graph, Predicate
from minexp.solver.backends import HIGHS_OPTIONS

Rule = frozenset[frozenset[int]]
Plain = frozenset[frozenset[Rule]]

PATIENCE = 10.0  # seconds for one graph

_HIGHS: dict[str, Any] = HIGHS_OPTIONS | {
    "presolve": "on",
    "output_flag": False,
    "time_limit": PATIENCE,
}


def plain(graph: Graph, number: dict[str, int]) -> Plain:
    return frozenset(
        frozenset(
            frozenset(
                frozenset(number[x.field] for x in own if isinstance(x, Predicate))
                for own in rule.conditions
            )
            for rule in rules
        )
        for rules in graph.rules.values()
    )


def cvxpy_model(graph: Plain) -> float | None:
    """x for each field and y for each rule, with the constraints as two sparse products."""
    rules = [(label, rule) for label, own in enumerate(graph) for rule in own]
    clauses = [(index, clause) for index, (_, rule) in enumerate(rules) for clause in rule]
    if not clauses:
        return 0
    cells = [(row, field) for row, (_, clause) in enumerate(clauses) for field in clause]
    rows, fields = np.array(cells).T
    shows = sparse.csr_array(
        (np.ones(len(rows)), (rows, np.unique(fields, return_inverse=True)[1]))
    )
    proves = sparse.csr_array((np.ones(len(rules)), ([x for x, _ in rules], range(len(rules)))))
    x, y = (cp.Variable(matrix.shape[1], boolean=True) for matrix in (shows, proves))
    constraints = [shows @ x >= y[[index for index, _ in clauses]], proves @ y >= 1]
    problem = cp.Problem(cp.Minimize(np.ones(x.size) @ x), constraints)
    return float(problem.solve(solver="HIGHS", mip_rel_gap=0))  # type: ignore[no-untyped-call]


def cp_sat(graph: Plain) -> float | None:
    model = cp_model.CpModel()
    x: dict[int, cp_model.IntVar] = defaultdict(lambda: model.new_bool_var(""))
    for label in graph:
        y = [model.new_bool_var("") for _ in label]
        model.add_exactly_one(y)
        for field, users in _users(label).items():
            if len(users) == 1:
                model.add_implication(y[users[0]], x[field])
            else:
                model.add_at_most_one([~x[field], *(y[user] for user in users)])
    model.minimize(cp_model.LinearExpr.sum(list(x.values())))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
    solver.parameters.cp_model_probing_level = solver.parameters.symmetry_level = 0
    solver.parameters.max_presolve_iterations = 1
    solver.parameters.max_time_in_seconds = PATIENCE
    return solver.objective_value if solver.solve(model) == cp_model.OPTIMAL else None


def rc2(graph: Plain) -> float | None:
    formula, fresh = WCNF(), count(1)
    x: dict[int, int] = defaultdict(fresh.__next__)
    for label in graph:
        y = [next(fresh) for _ in label]
        formula.hard.append(y)
        formula.hard += [[-y[r], x[f]] for f, users in _users(label).items() for r in users]
    formula.soft, formula.wght = [[-field] for field in x.values()], [1] * len(x)
    formula.nv, formula.topw = next(fresh), len(x) + 1
    with RC2(formula, adapt=True) as solver:
        alarm = Timer(PATIENCE, solver.interrupt)
        alarm.start()
        solved = solver.compute(expect_interrupt=True)
        alarm.cancel()
        return None if solved is None else float(solver.cost)


def highs(graph: Plain) -> float | None:
    fresh = count()
    x: dict[int, int] = defaultdict(fresh.__next__)
    rows: list[tuple[list[int], list[int], int]] = []  # columns, coefficients, lower side
    for label in graph:
        y = [next(fresh) for _ in label]
        rows.append((y, [1] * len(y), 1))
        for field, users in _users(label).items():
            rows.append(([x[field], *(y[user] for user in users)], [1] + [-1] * len(users), 0))
    size, solver = next(fresh), highspy.Highs()  # type: ignore[no-untyped-call]
    for name, value in _HIGHS.items():
        solver.setOptionValue(name, value)
    every, costs = np.arange(size, dtype=np.int32), np.zeros(size)
    costs[list(x.values())] = 1
    solver.addVars(size, np.zeros(size), np.ones(size))
    solver.changeColsCost(size, every, costs)
    solver.changeColsIntegrality(size, every, np.ones(size, np.uint8))
    lower, lengths = np.array([(side, len(columns)) for columns, _, side in rows]).T
    solver.addRows(
        len(rows),
        lower.astype(float),
        np.where(lower, 1, np.inf),
        int(lengths.sum()),
        (lengths.cumsum() - lengths).astype(np.int32),
        np.array([column for columns, _, _ in rows for column in columns], np.int32),
        np.array([value for _, values, _ in rows for value in values], float),
    )
    solver.run()
    proved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return float(solver.getObjectiveValue()) if proved else None


def _users(label: frozenset[Rule]) -> dict[int, list[int]]:
    users = defaultdict(list)
    for index, rule in enumerate(label):
        for (field,) in rule:
            users[field].append(index)
    return users
