"""Each construct of the rule language, beside plain Python that says what it means.

A construct's function gets a complete application, and gives the labels that it wins.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from minexp import RuleSet


@dataclass
class Construct:
    sections: dict
    values: dict
    meaning: Callable
    applies: Callable = lambda row: row

    @cached_property
    def rules(self):
        return RuleSet.from_dict(**self.sections)

    @cached_property
    def rows(self):
        """Every complete application."""
        every = (dict(zip(self.values, x, strict=True)) for x in product(*self.values.values()))
        rows = pd.DataFrame(map(self.applies, every), columns=list(self.values))
        return rows.drop_duplicates(ignore_index=True)

    @cached_property
    def labels(self):
        rows = (row.dropna().to_dict() for _, row in self.rows.astype(object).iterrows())
        return pd.DataFrame(map(self.meaning, rows), columns=list(self.rules.labels)).astype(bool)

    def sample(self, count, seed):
        random = np.random.default_rng(seed)
        return self.rows.sample(count, replace=True, random_state=random).reset_index(drop=True)


def years(born, day):
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def score(r):
    by_age = 10 if r["age"] < 25 else 30 if r["age"] < 60 else 20
    return by_age + 25 * r["owner"] - 15 * (r["job"] == "none") + 5 * (r["owner"] and r["debt"] < 5)


def band(r):
    return "decline" if r["debt"] > 8 else "good" if score(r) >= 45 else "fair"


def members(r):
    return [
        {x: r[f"members.{i}.{x}"] for x in ("age", "pay")} for i in range(1, int(r["members"]) + 1)
    ]


def jobs(r):
    return [
        r[f"people.{i}.jobs.{j}.hours"]
        for i in range(1, int(r["people"]) + 1)
        for j in range(1, int(r[f"people.{i}.jobs"]) + 1)
    ]


def without_absent_entries(row):
    def applies(name):
        steps = name.split(".")
        return all(
            int(step) <= row[".".join(steps[:i])] for i, step in enumerate(steps) if step.isdigit()
        )

    return {name: value for name, value in row.items() if applies(name)}


CONSTRUCTS = {
    "arithmetic": Construct(
        {
            "rules": {
                "loan": "income - 12 * rent > 9",
                "burdened": "rent / (income + 1) >= 0.25 unless savings > 2 * rent",
                "even": "income = savings * 10 or 2 <= abs(rent - savings) < 3",
                "capped": "min(income, 20) + max(rent, savings) ^ 2 >= 24",
            }
        },
        {"income": [0, 10, 21, 22, 40], "rent": [0, 1, 3], "savings": [-1, 0, 1, 4]},
        lambda r: (
            r["income"] - 12 * r["rent"] > 9,
            r["rent"] / (r["income"] + 1) >= 0.25 and not r["savings"] > 2 * r["rent"],
            r["income"] == r["savings"] * 10 or 2 <= abs(r["rent"] - r["savings"]) < 3,
            min(r["income"], 20) + max(r["rent"], r["savings"]) ** 2 >= 24,
        ),
    ),
    "stated ranges": Construct(
        {
            "rules": {
                "high": "2 * a + 3 * b - c + d >= 7",
                "low": "a + b + c + d < 5 or a - d != 1 and b > 2",
                "tenths": "0.1 * a + 0.1 * b <= 0.3",
            },
            "fields": dict.fromkeys("abc", "whole number from 0 to 3") | {"d": "number from 0"},
        },
        dict.fromkeys("abc", range(4)) | {"d": [0, 1, 2.5, 9]},
        lambda r: (
            2 * r["a"] + 3 * r["b"] - r["c"] + r["d"] >= 7,
            sum(r.values()) < 5 or (r["a"] - r["d"] != 1 and r["b"] > 2),
            r["a"] + r["b"] <= 3,
        ),
    ),
    "fields and ranges": Construct(
        {
            "rules": {
                "commuter": "home != work and age in [18..65)",
                "local": "home = (work) and age not in [0..17, 70] and home not in [NJ]",
                "older": "age > spouse_age and spouse_age between 18 and 65",
            },
            "fields": {"home": "text", "work": "text"},
        },
        {"home": ["NY", "NJ", "CT"], "work": ["NY", "CT", "PA"], "age": [17, 18, 65, 70]}
        | {"spouse_age": [17, 18, 65, 66]},
        lambda r: (
            r["home"] != r["work"] and 18 <= r["age"] < 65,
            r["home"] == r["work"] and r["age"] not in (17, 70) and r["home"] != "NJ",
            r["age"] > r["spouse_age"] and 18 <= r["spouse_age"] <= 65,
        ),
    ),
    "dates": Construct(
        {
            "rules": {
                "adult": "age(born, applied) >= 18",
                "minor": "age(born, 2026-02-28) < 18",
                "prompt": "applied - moved <= 30 and moved + 1 > 2026-01-30",
            },
            "fields": {"moved": "date"},
        },
        {
            "born": [date(2008, 2, 28), date(2008, 2, 29), date(2008, 3, 2), date(1950, 1, 1)],
            "applied": [date(2026, 2, 27), date(2026, 2, 28), date(2026, 3, 1), date(2026, 3, 2)],
            "moved": [date(2026, 1, 29), date(2026, 1, 30), date(2026, 2, 5)],
        },
        lambda r: (
            years(r["born"], r["applied"]) >= 18,
            years(r["born"], date(2026, 2, 28)) < 18,
            (r["applied"] - r["moved"]).days <= 30 and r["moved"] >= date(2026, 1, 30),
        ),
    ),
    "tables, concepts and labels": Construct(
        {
            "rules": {
                "aid": "yearly <= limit[size]",
                "extra": "aid and not comfortable",
                "other": "not aid and period in short",
                "small": "pay <= limit[size] / 12",
            },
            "tables": {"limit": [24, 48, 60], "times": {"week": 52, "month": 12, "year": 1}}
            | {"short": ["week", "month"]},
            "define": {"yearly": "pay * times[period]", "comfortable": ["savings > 5", "pay > 4"]},
            "fields": {"size": "whole number from 1 to 3", "period": ["week", "month", "year"]},
        },
        {"pay": [0, 1, 2, 4, 5], "period": ["week", "month", "year"], "size": [1, 2, 3]}
        | {"savings": [0, 9]},
        lambda r: (
            aid := r["pay"] * {"week": 52, "month": 12, "year": 1}[r["period"]]
            <= (limit := [24, 48, 60][r["size"] - 1]),
            aid and not (r["savings"] > 5 or r["pay"] > 4),
            not aid and r["period"] != "year",
            r["pay"] * 12 <= limit,
        ),
    ),
    "scorecard and first match": Construct(
        {
            "rules": {
                "card": "score >= 30",
                "refer": "score < 30 and band != decline",
                "best": "band = good",
                "refused": "band in [decline]",
            },
            "define": {
                "score": {
                    "points": {"age < 25": 10, "age in [25..60)": 30, "age >= 60": 20}
                    | {"owner": 25, "job = none": -15, "owner and debt < 5": 5}
                },
                "band": {
                    "first match": {
                        "debt > 8": "decline",
                        "score >= 45": "good",
                        "otherwise": "fair",
                    }
                },
            },
        },
        {"age": [20, 25, 60], "owner": [False, True], "job": ["none", "cook"], "debt": [0, 5, 9]},
        lambda r: (
            score(r) >= 30,
            score(r) < 30 and band(r) != "decline",
            band(r) == "good",
            band(r) == "decline",
        ),
    ),
    "household": Construct(
        {
            "rules": {
                "some": "some(members where age >= 65 and pay < 5)",
                "none": "not some(members where age < 1)",
                "every": "every(members where age >= 18, pay > 0)",
                "count": "count(members where age < 18) >= 2 or count(members, pay > 0) < 1",
                "below": "sum(members where age >= 18, pay) <= limit[members]",
                "above": "sum(members, pay) >= 8",
            },
            "tables": {"limit": [4, 8, 9]},
            "fields": {
                "members": {"count": "1 to 3", "each": {"age": "number", "pay": "number from 0"}}
            },
        },
        {"members": [1, 2, 3]}
        | {f"members.{i}.age": [0, 10, 70] for i in (1, 2, 3)}
        | {f"members.{i}.pay": [0, 4, 8] for i in (1, 2, 3)},
        lambda r: (
            any(m["age"] >= 65 and m["pay"] < 5 for m in members(r)),
            not any(m["age"] < 1 for m in members(r)),
            all(m["pay"] > 0 for m in members(r) if m["age"] >= 18),
            sum(m["age"] < 18 for m in members(r)) >= 2 or not any(m["pay"] for m in members(r)),
            sum(m["pay"] for m in members(r) if m["age"] >= 18) <= [4, 8, 9][len(members(r)) - 1],
            sum(m["pay"] for m in members(r)) >= 8,
        ),
        without_absent_entries,
    ),
    "lists of lists": Construct(
        {
            "rules": {
                "few": "sum(people, own_hours) < 30",
                "many": "sum(people.jobs, hours) >= 30",
                "idle": "some(people where count(jobs) = 0)",
                "busy": "every(people, own_hours >= 20) and some(people)",
            },
            "define": {"own_hours": "sum(jobs, hours)"},
            "fields": {
                "people": {
                    "count": "0 to 2",
                    "each": {"jobs": {"count": "0 to 2", "each": {"hours": "number from 0 to 25"}}},
                }
            },
        },
        {"people": [0, 1, 2], "people.1.jobs": [0, 1, 2], "people.2.jobs": [0, 1, 2]}
        | {f"people.{i}.jobs.{j}.hours": [0, 10, 25] for i in (1, 2) for j in (1, 2)},
        lambda r: (
            sum(jobs(r)) < 30,
            sum(jobs(r)) >= 30,
            0 in (r.get("people.1.jobs"), r.get("people.2.jobs")),
            r["people"] > 0
            and all(
                sum(r.get(f"people.{i}.jobs.{j}.hours", 0) for j in (1, 2)) >= 20
                for i in range(1, int(r["people"]) + 1)
            ),
        ),
        without_absent_entries,
    ),
}


def senders(construct, form):
    """The complete applications from which this form could have been made."""
    possible = np.ones(len(construct.rows), bool)
    for name, cell in form.dropna().items():
        possible &= [not pd.isna(x) and allows(cell, x) for x in construct.rows[name]]
    return possible


def allows(cell, value):
    if isinstance(cell, str) or not hasattr(cell, "__contains__"):
        return cell == value
    return (pd.Timestamp(value) if isinstance(value, date) else value) in cell


def every_subset(table):
    """Each row with each subset of its cells, and the row that each came from."""
    masks = np.array(list(product([False, True], repeat=table.shape[1])))
    repeated = table.loc[table.index.repeat(len(masks))]
    return repeated.where(np.tile(masks, (len(table), 1))).reset_index(drop=True), repeated.index
