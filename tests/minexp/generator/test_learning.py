import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from minexp import RuleSet, coverage, extract_rules, learn_rules, rules_from_tree, select_rules
from minexp.generator.conditions import Conditions, as_rows

TRUE_RULES = RuleSet.from_dict(
    {
        "home_aid": ["pension <= 30000 and age >= 80", "pension <= 10000", "lost >= 4"],
        "visit": ["home = alone and blind"],
        "common": ["always unless age >= 90 and blind"],
        "recent": ["applied >= 2024-10-01"],
        "never": [],
        "all": ["always"],
    }
)


def people(seed, rows=3000):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "pension": random.uniform(0, 90_000, rows).round(2),
            "age": random.integers(50, 100, rows),
            "lost": random.integers(5, size=rows),
            "home": random.choice(["alone", "partner", "parents"], rows),
            "blind": random.random(rows) < 0.3,
            "applied": pd.Timestamp("2024") + pd.to_timedelta(random.integers(365, size=rows), "D"),
            "noise": random.normal(size=rows),
            "id": [f"case{row}" for row in range(rows)],
        }
    )


def agreement(rules, X):
    return (rules.decide(X) == TRUE_RULES.decide(X)).mean().min()


def test_clean_rules_are_recovered():
    X = people(0)
    rules = learn_rules(X, TRUE_RULES.decide(X))
    learned = rules.to_dict()
    assert len(learned["home_aid"]) == 3
    assert set(map(str, rules.rules["visit"][0].predicates())) == {"home = alone", "blind"}
    assert learned["common"] == ["always unless age >= 90 and blind"]
    assert [learned[x] for x in ("recent", "never", "all")] == [
        ["applied >= 2024-10-01"],
        [],
        ["always"],
    ]
    assert agreement(rules, people(1)) > 0.995
    assert RuleSet.from_dict(learned) == rules


def test_pt3_learns_sets_of_labels():
    X = people(0)
    assert agreement(learn_rules(X, TRUE_RULES.decide(X), "PT3"), people(1)) > 0.95


def test_noise_and_missing_values_are_not_learned():
    X, random = people(0), np.random.default_rng(0)
    Y = (TRUE_RULES.decide(X) ^ (random.random((len(X), 6)) < 0.05)).astype("boolean")
    holes = X.mask(random.random(X.shape) < 0.03), Y.mask(random.random(Y.shape) < 0.3)
    rules = learn_rules(*holes)
    assert agreement(rules, people(1)) > 0.98
    assert rules == learn_rules(*holes, seed=0)


@pytest.mark.parametrize("seed", range(20))
def test_the_best_condition_is_that_of_a_plain_search(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.integers(0, [2, 3, 9, 99], (150, 4)), columns=list("abcd"))
    X = X.mask(random.random(X.shape) < 0.2)
    covered = random.random(150) < 0.7
    positive = covered & (random.random(150) < 0.4)

    def gain(mask):
        hits, total = (mask & positive).sum(), (mask & covered).sum()
        return hits * np.log2((hits + 1) / (total + 1) * (covered.sum() + 1) / (positive.sum() + 1))

    masks = [test(x) for _, c in X.items() for x in c.dropna().unique() for test in (c.le, c.ge)]
    conditions = Conditions(X)
    best = conditions.best(as_rows(covered), as_rows(positive))
    holds = RuleSet.from_dict({"x": str(best.predicate)}).decide(X)["x"].to_numpy()
    assert (holds == conditions.as_mask(best.rows)).all()
    assert gain(holds) == pytest.approx(max(map(gain, masks)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, Y: (X, Y[::-1]), "same index"),
        (lambda X, Y: (X.join(Y), Y), "would prove itself"),
        (lambda X, Y: (X, Y * 2), "expected yes or no"),
        (lambda X, Y: (X.assign(age=np.inf), Y), "infinite"),
        (lambda X, Y: (X, Y, "PT5"), "PT4 or PT3"),
    ],
)
def test_bad_training_data(change, message):
    X = people(0, 30)
    with pytest.raises(ValueError, match=message):
        learn_rules(*change(X, TRUE_RULES.decide(X)))


def test_coverage_and_selection():
    X = pd.DataFrame({"n": [1, 2, 3, 4, None, 6]})
    Y = pd.DataFrame({"x": [0, 0, 1, 1, 1, None]})
    rules = RuleSet.from_dict({"x": ["n >= 2", "n >= 4", "n > 9"]})
    table = coverage(rules, X, Y)
    assert table.iloc[0].tolist() == ["x", "n >= 2", 3, 2, 2, 1, 1, 1, 2 / 3, 2 / 3]
    assert select_rules(rules, X, Y) == rules
    assert select_rules(rules, X, Y, min_precision=0.9).to_dict() == {"x": ["n >= 4"]}
    assert select_rules(rules, X, Y, min_covered=2).to_dict() == {"x": ["n >= 2"]}


@pytest.mark.parametrize("missing", [0, 0.1])
def test_a_tree_is_converted_exactly_even_at_its_thresholds(missing):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 3)) * [1, 1e5, 1e-3], columns=list("abc"))
    Y = np.c_[X.a + X.b / 1e5 > 0, random.random(300) < 0.3, np.ones(300)].astype(int)
    tree = DecisionTreeClassifier(random_state=0).fit(X.mask(random.random(X.shape) < missing), Y)
    rules = rules_from_tree(tree, ["p", "q", "r"])
    edges = [x.value for own in rules.rules.values() for r in own for x in r.predicates()]
    edges = np.r_[edges, np.nextafter(edges, np.inf), tree.tree_.threshold]
    probes = pd.DataFrame(
        random.choice(edges[np.isfinite(edges)], (20_000, 3)), columns=list("abc")
    )
    assert (rules.decide(probes).to_numpy() == tree.predict(probes)).all()
    assert RuleSet.from_dict(rules.to_dict()) == rules


def test_the_classes_of_a_tree_become_labels():
    X, y = np.arange(9.0)[:, None], ["low"] * 3 + ["mid"] * 3 + ["top"] * 3
    tree = DecisionTreeClassifier().fit(X, y)
    decided = rules_from_tree(tree, fields=["n"]).decide(pd.DataFrame(X, columns=["n"]))
    assert decided.idxmax(axis=1).tolist() == y
    with pytest.raises(ValueError, match="give `fields`"):
        rules_from_tree(tree)


def test_a_black_box_is_imitated_and_the_fidelity_is_honest():
    X, fresh = (people(seed, 1200)[["pension", "age", "lost", "noise"]] for seed in (0, 1))
    y = (X.pension / 1000 + X.age > 130) | (X.lost >= 4)
    forest = RandomForestClassifier(20, random_state=0).fit(X, y)
    rules, fidelity, by_label = extract_rules(forest.predict, X, ["aid"])
    assert fidelity == by_label.loc["aid", "agreement"] > 0.95
    assert (rules.decide(fresh)["aid"] == forest.predict(fresh)).mean() == pytest.approx(
        fidelity, abs=0.03
    )
    coin = extract_rules(lambda rows: rows.pension * 100 % 2 < 1, X, ["coin"], queries=0)
    assert coin.fidelity < 0.65
