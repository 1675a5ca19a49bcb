"""Make up households for benefits.yaml: python examples/benefits_applicants.py ROWS FILE.csv

None of them is real, and the proportions are not those of any real population.
"""

import sys

import numpy as np
import pandas as pd

RENTALS = ["market rate", "NYCHA", "rent controlled", "HDFC", "Mitchell-Lama", "Section 213"]
TIMES_A_YEAR = pd.Series({"weekly": 52, "biweekly": 26, "monthly": 12, "yearly": 1})
OTHER_INCOMES = [
    "SSI",
    "cash assistance",
    "unemployment",
    "investment",
    "gifts",
    "veteran",
    "rental",
]
PURPOSES = ["rent", "child care", "medical", "utilities", "child support", "dependent care"]


class Households:
    def __init__(self, rows: int, seed: int = 0) -> None:
        self.rows, self.random = rows, np.random.default_rng(seed)
        self.size = np.minimum(self.random.geometric(0.4, rows), 8)
        self.head_age = self.random.integers(18, 92, rows)
        self.owner = self.chance(0.25)

    def chance(self, probability: float) -> np.ndarray:
        return self.random.random(self.rows) < probability

    def table(self) -> pd.DataFrame:
        renting = ~self.owner & self.chance(0.9)
        columns = {
            "case_number": [f"{case:07}" for case in range(1, self.rows + 1)],
            "phone": [f"212-555-01{case % 100:02}" for case in range(self.rows)],
            "lives_in_nyc": answers(self.chance(0.95)),
            "cash_on_hand": self.random.lognormal(8, 2, self.rows).round(2),
            "owner": answers(self.owner),
            "renting": answers(renting),
            "in_shelter": answers(~self.owner & ~renting & self.chance(0.3)),
            "rental_type": categories(self.random.choice(RENTALS, self.rows)).where(renting),
            "members": self.size,
        }
        for number in range(1, self.size.max() + 1):
            for name, cells in self.member(number).items():
                columns[f"members.{number}.{name}"] = cells.where(self.size >= number)
        return pd.DataFrame(columns)

    def member(self, number: int) -> dict[str, pd.Series]:
        random, rows = self.random, self.rows
        is_spouse = (number == 2) & self.chance(0.6)
        is_child = (number > 1) & ~is_spouse & (self.head_age < 60) & self.chance(0.85)
        child = np.where(self.chance(0.03), "foster child", "child")
        other = "head" if number == 1 else random.choice(["parent", "sibling", "unrelated"], rows)
        age = (self.head_age + (number > 1) * random.integers(-8, 9, rows)).clip(18)
        age = np.where(is_child, random.integers(22, size=rows), age)
        unemployed = (age >= 16) & (age < 67) & self.chance(0.15)
        flags = {
            "student": (age >= 5) & ((age < 18) | ((age < 26) & self.chance(0.4))),
            "pregnant": (age >= 18) & (age < 45) & self.chance(0.04),
            "unemployed": unemployed,
            "worked_in_last_18_months": (age >= 18) & self.chance(0.7),
            "blind": self.chance(0.01),
            "disabled": self.chance(0.08),
            "veteran": (age >= 21) & self.chance(0.05),
            "on_medicaid": self.chance(0.2),
            "on_disability_medicaid": self.chance(0.02),
            "on_deed": self.owner & ((number == 1) | is_spouse),
            "on_lease": ~self.owner & ((number == 1) | is_spouse) & self.chance(0.9),
        }
        incomes = (age >= 18) * random.choice(4, rows, p=[0.15, 0.62, 0.18, 0.05])
        expenses = (number == 1) * random.choice(3, rows, p=[0.3, 0.5, 0.2])
        main = np.where(age >= 67, "pension", np.where(unemployed, "unemployment", "wages"))
        sources = [
            np.where(self.chance(0.85), main, "SSI"),
            *random.choice(OTHER_INCOMES, (2, rows)),
        ]
        return (
            {
                "age": pd.Series(age, dtype="Int64"),
                "relation": categories(
                    np.where(is_spouse, "spouse", np.where(is_child, child, other))
                ),
            }
            | {name: answers(flag) for name, flag in flags.items()}
            | self.entries("incomes", incomes, "source", sources, [10, 8, 7.5])
            | self.entries(
                "expenses", expenses, "purpose", random.choice(PURPOSES, (2, rows)), [8, 8]
            )
        )

    def entries(
        self, name: str, count: np.ndarray, kind: str, kinds: list, log_amounts: list[float]
    ) -> dict[str, pd.Series]:
        columns = {name: pd.Series(count, dtype="Int64")}
        for number, (own, typical) in enumerate(zip(kinds, log_amounts, strict=True), 1):
            often = TIMES_A_YEAR.sample(self.rows, replace=True, random_state=self.random)
            amount = self.random.lognormal(typical, 0.9, self.rows) / often.to_numpy()
            cells = {
                kind: categories(own),
                "amount": pd.Series(amount.round(2)),
                "frequency": categories(often.index),
            }
            columns |= {f"{name}.{number}.{x}": y.where(count >= number) for x, y in cells.items()}
        return columns


def categories(values: np.ndarray) -> pd.Series:
    return pd.Series(pd.Categorical(values))


def answers(flags: np.ndarray) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(flags.astype(int), ["no", "yes"]))


if __name__ == "__main__":
    Households(int(sys.argv[1])).table().to_csv(sys.argv[2], index=False)
