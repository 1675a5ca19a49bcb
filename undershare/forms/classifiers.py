"""Fitting scikit-learn's classifiers to labelled applications, and turning them into rules."""

from typing import Any

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from minexp import RuleSet, extract_rules, rules_from_model, rules_from_tree
from undershare.errors import UsageError


def tree_rules(X: pd.DataFrame, Y: pd.DataFrame, depth: int | None, seed: int) -> RuleSet:
    """A decision tree for each label, with an atomic rule for each leaf that grants it."""
    if others := list(X.select_dtypes(exclude=["number", "bool"])):
        raise UsageError(f"a tree reads only numbers and yes/no; list {others[0]!r} in data.ignore")
    tree = DecisionTreeClassifier(max_depth=depth, random_state=seed)
    own = (rules_from_tree(tree.fit(X.astype(float), Y[label]), [label]) for label in Y.columns)
    return RuleSet({label: rules for one in own for label, rules in one.rules.items()})


def imitating_rules(
    X: pd.DataFrame, Y: pd.DataFrame, depth: int | None, trees: int, seed: int
) -> tuple[RuleSet, float]:
    """RIPPER's rules for a random forest's answers, and how often the two agree."""
    forest = RandomForestClassifier(trees, max_depth=depth, random_state=seed)
    categories = X.select_dtypes(exclude=["number", "bool"]).astype("category").dtypes

    def numbers(rows: pd.DataFrame) -> pd.DataFrame:
        codes = {str(name): rows[name].astype(kind).cat.codes for name, kind in categories.items()}
        return rows.assign(**codes).astype(float)

    forest.fit(numbers(X), Y.squeeze(axis=1))
    found = extract_rules(lambda rows: forest.predict(numbers(rows)), X, list(Y.columns), seed=seed)
    return found.rules, found.fidelity


def model_rules(
    method: str, X: pd.DataFrame, Y: pd.DataFrame, depth: int | None, trees: int, seed: int
) -> RuleSet:
    """A classifier for each label, as rules that are its own decision."""
    if dates := list(X.select_dtypes("datetime")):
        raise UsageError(f"model.method={method} reads no dates; list {dates[0]!r} in data.ignore")
    constant = {str(x): ["always"] * int(y.iloc[0]) for x, y in Y.items() if y.nunique() == 1}
    varying = Y.drop(columns=list(constant))
    if varying.empty:
        return RuleSet.from_dict(constant)
    X = pd.DataFrame({name: _filled(cells) for name, cells in X.items() if cells.notna().any()})
    scaler = StandardScaler() if method == "logistic" else "passthrough"
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    features = make_column_transformer(
        (encoder, list(X.select_dtypes(exclude=["number", "bool"]))),
        (scaler, list(X.select_dtypes(["number", "bool"]))),
    )
    model = make_pipeline(features, MultiOutputClassifier(_classifier(method, depth, trees, seed)))
    rules = rules_from_model(model.fit(X, varying), X, list(varying.columns))
    return rules.extended(constant) if constant else rules


def _classifier(method: str, depth: int | None, trees: int, seed: int) -> Any:
    options = {"max_depth": depth, "random_state": seed}
    if method == "forest":
        return RandomForestClassifier(trees, **options)
    if method == "boosting":
        return GradientBoostingClassifier(n_estimators=trees, **options)
    if method == "histogram_boosting":
        return HistGradientBoostingClassifier(max_iter=trees, **options)
    return LogisticRegression(max_iter=10_000)


def _filled(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """For fitting only. To the rules, a missing value is unknown."""
    if cells.dtype.kind in "iuf":
        return cells.astype(float).fillna(cells.median())
    return cells.fillna(cells.mode()[0]).astype(bool if cells.dtype.kind == "b" else object)
