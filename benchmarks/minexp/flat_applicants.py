"""Made-up applicants for flat_benefits.yaml, whose fields are totals for a whole household.

None of them is a real person, and the shares are not those of any real population.
"""

import numpy as np
import pandas as pd

RENTALS = ["market rate", "NYCHA", "rent controlled", "HDFC", "Mitchell-Lama", "Section 213"]
SOMETIMES = {
    "anyone_pregnant": 0.05,
    "anyone_disabled": 0.15,
    "anyone_blind": 0.02,
    "pays_for_care": 0.15,
    "head_is_student": 0.08,
    "head_worked_in_last_18_months": 0.7,
    "anyone_without_medicaid": 0.7,
}


def applicants(rows: int, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)

    def chance(share: float) -> np.ndarray:
        return random.random(rows) < share

    size, age = np.minimum(random.geometric(0.4, rows), 8), random.integers(18, 92, rows)
    income = (random.lognormal(10.3, 0.9, rows) * size**0.4).astype(int)
    children, owner = (size > 1) & (age < 60) & chance(0.7), chance(0.25)
    youngest = np.where(children, random.integers(18, size=rows), age)
    poor, unemployed = income < 14_000 * size**0.7, (age < 67) & chance(0.15)
    ssi, cash = poor & chance(0.25), poor & chance(0.35)
    numbers = {
        "case_number": [f"{case:07}" for case in range(1, rows + 1)],
        "phone": [f"212-555-01{case % 100:02}" for case in range(rows)],
        "household_size": size,
        "yearly_income": income,
        "cash_on_hand": pd.Series(income * random.exponential(0.3, rows))
        .round(2)
        .mask(chance(0.1)),
        "head_age": age,
        "youngest_age": youngest,
        "oldest_age": age + (size > 1) * random.integers(8, size=rows),
        "oldest_owner_age": pd.Series(age, dtype="Int64").where(owner),
        "rental_type": pd.Series(random.choice(RENTALS, rows)).mask(owner),
    }
    answers = {name: chance(share) for name, share in SOMETIMES.items()} | {
        "lives_in_nyc": chance(0.95),
        "head_married": (size > 1) & chance(0.5),
        "head_has_child": children,
        "has_foster_child": children & chance(0.03),
        "child_aged_3_or_4": np.isin(youngest, (3, 4)),
        "head_unemployed": unemployed,
        "has_earnings": ~unemployed & (age < 67),
        "gets_ssi": ssi,
        "gets_cash_assistance": cash,
        "everyone_gets_ssi_or_cash_assistance": (ssi | cash) & ((size == 1) | chance(0.4)),
        "head_gets_disability_income": ssi & chance(0.6),
        "on_medicaid": poor & chance(0.8),
        "owns_home": owner,
        "owner_disabled": owner & chance(0.1),
        "owner_veteran": owner & chance(0.07),
        "head_on_lease": ~owner & chance(0.9),
        "in_shelter": ~owner & poor & chance(0.05),
    }
    return pd.DataFrame(numbers | {x: np.where(yes, "yes", "no") for x, yes in answers.items()})
