"""How much less a form gives away with ranges, and how few questions an applicant is asked."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.minexp.flat_applicants import applicants
from benchmarks.minexp.setting import BENEFITS, FLAT_BENEFITS, Setting, households
from minexp import RuleSet, minimize, progress


def ranges(setting: Setting) -> None:
    print("\nForms with an exact income, with one at a range's end, and like no other form")
    for name, rules, table in _examples(2000, setting.seed):
        incomes = [x for x in table.columns if x == "yearly_income" or x.endswith(".amount")]
        incomes = [x for x in incomes if ".expenses." not in x]
        for widened in (False, True):
            forms = minimize(rules, table, ranges=widened).forms.drop(columns="case_number")
            low, high = (forms[incomes].map(_end, side=side) for side in ("left", "right"))
            exact = (low == high).any(axis=1).mean()
            at_end = ((low == table[incomes]) | (high == table[incomes])).any(axis=1).mean()
            unique = (~forms.astype(str).duplicated(keep=False)).mean()
            print(f"  {name:<12} ranges={widened!s:<6}{exact:>7.1%}{at_end:>7.1%}{unique:>7.1%}")


def questions(setting: Setting) -> None:
    print("\nQuestions asked until no label is open, of those that apply to the applicant")
    random = np.random.default_rng(setting.seed)
    for name, rules, table in _examples(30, setting.seed):
        rows = [row.dropna().to_dict() for _, row in table.filter(list(rules.fields)).iterrows()]
        applying = np.mean([len(row) for row in rows])
        for title, count in (("every label", len(rules.labels)), ("three labels", 3)):
            claims = [random.choice(rules.labels, count, replace=False).tolist() for _ in rows]
            asked = np.mean([_asked(rules, *pair) for pair in zip(rows, claims, strict=True)])
            sizes = f"{asked:.1f} of {applying:.1f} ({asked / applying:.0%})"
            print(f"  {name:<12}{title:<14}{sizes}; the form has {len(rules.fields)}", flush=True)


def _examples(rows: int, seed: int) -> Iterator[tuple[str, RuleSet, pd.DataFrame]]:
    yield "flat", RuleSet.load(FLAT_BENEFITS), applicants(rows, seed)
    yield "households", RuleSet.load(BENEFITS), households(rows, seed)


def _end(cell: object, side: str) -> float:
    return np.nan if pd.isna(cell) else float(getattr(cell, side, cell))  # type: ignore[arg-type]


def _asked(rules: RuleSet, row: dict[object, object], claim: list[str]) -> int:
    answers: dict[str, object] = {}
    declined: list[str] = []
    while field := progress(rules, answers, claim, declined).next:
        if field in row:
            answers[field] = row[field]
        else:
            declined.append(field)
    return len(answers) + len(declined)
