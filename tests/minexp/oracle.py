"""Random problems, and their answers by plain three-valued logic and brute force."""

import operator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import Bounds, LinearConstraint, milp

from minexp import RuleSet

COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda cell, values: cell in values,
    "not in": lambda cell, values: cell not in values,
}


def random_formula(random, fields, depth):
    if depth == 0 or random.random() < 0.25:
        sign = str(random.choice(list(COMPARE)))
        value = [0, int(random.integers(1, 3))] if "in" in sign else int(random.integers(3))
        return "test", str(random.choice(fields)), sign, value
    joint = str(random.choice(["and", "and", "or", "not"]))
    count = 1 if joint == "not" else random.integers(2, 4)
    return joint, *(random_formula(random, fields, depth - 1) for _ in range(count))


def spelled(formula):
    joint, *parts = formula
    if joint == "test":
        return " ".join(map(str, parts))
    texts = [f"({spelled(part)})" for part in parts]
    return f"not {texts[0]}" if joint == "not" else f" {joint} ".join(texts)


def truth(formula, row):
    """1, 0, or 0.5 for unknown."""
    joint, *parts = formula
    if joint == "test":
        field, sign, value = parts
        return float(COMPARE[sign](row[field], value)) if field in row else 0.5
    values = [truth(part, row) for part in parts]
    if joint == "unless":
        return min(values[0], 1 - max(values[1:], default=0))
    return 1 - values[0] if joint == "not" else min(values) if joint == "and" else max(values)


class Problem:
    def __init__(self, seed, n_fields=7, rows=12):
        random = np.random.default_rng(seed)
        self.fields = [f"f{i}" for i in range(n_fields)]
        self.formulas = {
            f"label{label}": [
                ("unless", *(random_formula(random, self.fields, 2) for _ in range(size)))
                for size in random.choice([1, 1, 1, 2, 3], random.integers(1, 5))
            ]
            for label in range(random.integers(1, 6))
        }
        self.rules = RuleSet.from_dict({x: map(spelled, own) for x, own in self.formulas.items()})
        cells = random.integers(3, size=(rows, n_fields)).astype(float)
        cells[random.random(cells.shape) < 0.1] = np.nan
        self.table = pd.DataFrame(cells, columns=self.fields)
        self.costs = dict(zip(self.fields, random_costs(random, seed, n_fields), strict=True))

    def labels(self, row):
        return {x for x, own in self.formulas.items() if any(truth(f, row) == 1 for f in own)}

    def least_cost(self, row, required=()):
        return least_cost(row, self.labels, self.costs, required)


def random_costs(random, seed, size):
    return [
        np.ones(size),
        random.integers(0, 5, size),
        random.random(size) * 3,
        random.integers(1, 40, size) * 1e-9,
        10.0 ** random.uniform(-3, 3, size),
    ][seed % 5].tolist()


def known(row):
    return row.dropna().to_dict()


def least_cost(row, labels_of, costs, required=()):
    wanted, kept = labels_of(row), set(required) & set(row)
    subsets = (x for size in range(len(row) + 1) for x in combinations(row, size) if kept <= set(x))
    valid = (
        x
        for x in sorted(subsets, key=lambda x: sum(map(costs.get, x)))
        if labels_of({field: row[field] for field in x}) == wanted
    )
    return sum(map(costs.get, next(valid)))


def tangle(seed, n_fields, n_labels, n_rules, length):
    """Rules that overlap evenly, which no reduction unpicks, and a row that satisfies them all."""
    random = np.random.default_rng(seed)
    graph = [
        [random.choice(n_fields, length, replace=False).tolist() for _ in range(n_rules)]
        for _ in range(n_labels)
    ]
    texts = {
        f"l{i}": [" and ".join(f"f{x}" for x in rule) for rule in own]
        for i, own in enumerate(graph)
    }
    row = pd.DataFrame(True, [0], [f"f{x}" for x in range(n_fields)])
    return graph, RuleSet.from_dict(texts), row


def textbook_optimum(graph, costs):
    rules = [(label, rule) for label, own in enumerate(graph) for rule in own]
    unit = np.eye(len(costs) + len(rules))
    rows = [unit[x] - unit[len(costs) + r] for r, (_, rule) in enumerate(rules) for x in rule]
    picks = [[0] * len(costs) + [owner == x for owner, _ in rules] for x in range(len(graph))]
    scale = min(cost for cost in costs if cost)
    solution = milp(
        np.r_[costs, np.zeros(len(rules))] / scale,
        constraints=[LinearConstraint(np.array(rows), 0), LinearConstraint(np.array(picks), 1)],
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return np.dot(costs, solution.x[: len(costs)].round())
