"""Real answers: may a sender pass a student's attribute to a recipient, under a condition?

Each respondent is a user, with five folds of their own answers. Every fifth respondent served to
choose the set-up and the pruned tree's penalty, and is left out of the results.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

from asp_norms import Share, learn

_FIELDS = ["sender", "recipient", "attribute", "condition"]
_ACADEMIC = ["professor", "TA", "advisor", "department_chair", "registrar"]
_OTHERS = ["IT_staff", "librarian", "parents", "classmates", "graduate_schools"]
_GROUPS = {"everyone": _ACADEMIC + _OTHERS, "not academic": _OTHERS}
_LEARNERS = {
    "learn": {},
    "learn, the paper's problem": {"only_rules": False, "condition_cost": 0},
}
_PRUNING = 0.04

Result = tuple[str, float, float]  # the method, its accuracy and its number of conditions


def classroom(seeds: range, data: Path) -> None:
    answers = pd.read_csv(data / "sharing" / "classroom-norms.csv").groupby("respondent")
    tables = [table for number, (_, table) in enumerate(answers) if number % 5]
    results = pd.concat(Parallel(-1)(delayed(respondent)(table, seeds[0]) for table in tables))
    summary = results.groupby("method", sort=False).mean()
    accuracy = results.set_index("method")["accuracy"]
    lead = {m: accuracy[m].to_numpy() - accuracy["tree"].to_numpy() for m in summary.index}
    summary["s.e. of lead over tree"] = [gap.std() / np.sqrt(len(gap)) for gap in lead.values()]
    print(f"{len(tables)} respondents\n{summary.round(3).to_string()}")


def respondent(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    folds = KFold(5, shuffle=True, random_state=seed).split(table)
    rows = [row for fold in folds for rival in (_norms, _peers) for row in rival(table, *fold)]
    results = pd.DataFrame(rows, columns=["method", "accuracy", "conditions"])
    return results.groupby("method", sort=False).mean().reset_index()


def _norms(table: pd.DataFrame, train: np.ndarray, test: np.ndarray) -> Iterator[Result]:
    """A constant attribute lets a rule apply to every flow. A test of the group is counted too."""
    posts = table[_FIELDS].assign(flow="any").to_dict("records")
    shares = [
        Share(
            [],
            {str(k): v for k, v in post.items()},
            [post["recipient"]] * yes,
            [post["recipient"]] * (1 - yes),
        )
        for post, yes in zip(posts, table["acceptable"], strict=True)
    ]
    for name, options in _LEARNERS.items():
        norms = learn(_GROUPS, [shares[row] for row in train], **options)  # type: ignore[arg-type]
        right = [
            (share.attributes["recipient"] in norms.blocked([], share.attributes))
            == bool(share.hidden_from)
            for share in map(shares.__getitem__, test)
        ]
        group_tests = sum(rule.hidden_from not in ("everyone", None) for rule in norms.rules)
        yield name, float(np.mean(right)), norms.size + group_tests


def _peers(table: pd.DataFrame, train: np.ndarray, test: np.ndarray) -> Iterator[Result]:
    """They get the same columns, and the group. A tree's conditions are its inner nodes."""
    X = pd.get_dummies(table[_FIELDS]).assign(other=table["recipient"].isin(_OTHERS)).to_numpy()
    y = table["acceptable"].to_numpy()
    for name, penalty in (("tree", 0.0), ("tree, pruned", _PRUNING)):
        tree = DecisionTreeClassifier(random_state=0, ccp_alpha=penalty).fit(X[train], y[train])
        yield name, tree.score(X[test], y[test]), tree.tree_.node_count // 2
    majority = float(np.mean(y[test] == round(y[train].mean())))
    linear = majority
    if y[train].min() < y[train].max():
        linear = LogisticRegression().fit(X[train], y[train]).score(X[test], y[test])
    yield "logistic regression", linear, np.nan
    yield "majority answer", majority, 0
