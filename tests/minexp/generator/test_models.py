import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from minexp import MinExpError, RuleSet, minimize, rules_from_model
from tests.minexp.constructs import every_subset

NUMBERS = ["income", "age", "debt", "owner"]
MODELS = {
    "logistic": linear_model.LogisticRegression,
    "svm": LinearSVC,
    "tree": lambda: DecisionTreeClassifier(max_depth=5, random_state=0),
    "forest": lambda: ensemble.RandomForestClassifier(8, max_depth=5, random_state=0),
    "extra": lambda: ensemble.ExtraTreesClassifier(6, random_state=0, max_leaf_nodes=12),
    "boosting": lambda: ensemble.GradientBoostingClassifier(n_estimators=12, random_state=0),
    "histogram": lambda: ensemble.HistGradientBoostingClassifier(max_iter=8, max_leaf_nodes=8),
}


def people(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": random.normal(30_000, 9000, rows).round(2),
            "age": random.integers(18, 90, rows),
            "debt": random.normal(0, 1, rows),
            "owner": random.random(rows) < 0.4,
            "job": random.choice(["cook", "clerk", "none", "?"], rows),
        }
    )
    score = X["income"] / 9000 + X["age"] / 30 - X["debt"] + X["owner"] - 2 * (X["job"] == "none")
    return X, score + random.normal(0, 0.5, rows)


X, SCORE = people(300, 0)
NEW = people(200, 1)[0]


def behind_encoders(model, scaler=preprocessing.StandardScaler, **options):
    encoder = preprocessing.OneHotEncoder(sparse_output=False, **options)
    return make_pipeline(make_column_transformer((encoder, ["job"]), (scaler(), NUMBERS)), model)


def completions(forms, count, seed):
    """Each form, filled in many times from the extremes and the body of X."""
    random, filled = np.random.default_rng(seed), forms.loc[forms.index.repeat(count)]
    columns = {}
    for name, cells in filled.reset_index(drop=True).items():
        pool = [*X[name][:20], *[X[name].min(), X[name].max()] * 20]
        drawn = pd.Series(random.choice(pool, len(cells)))
        columns[name] = cells.astype(object).where(cells.notna(), drawn).astype(X[name].dtype)
    return pd.DataFrame(columns), filled.index


@pytest.mark.parametrize("name", MODELS)
def test_a_form_forces_the_models_own_decision_at_least_cost(name, tmp_path):
    model = behind_encoders(MODELS[name]()).fit(X, SCORE > 5)
    rules_from_model(model, X, ["loan"]).save(tmp_path / "rules.yaml")
    rules = RuleSet.load(tmp_path / "rules.yaml")
    assert rules.decide(NEW)["loan"].tolist() == model.predict(NEW).tolist()

    table = X[:40]
    result = minimize(rules, table)
    filled, origin = completions(result.forms[result.labels["loan"]], 100, 0)
    assert len(filled)
    assert model.predict(filled).all()
    subsets, origin = every_subset(table)
    proves = rules.verify(subsets, result.labels.loc[origin].reset_index(drop=True))
    least = subsets.notna().sum(axis=1).where(proves).groupby(origin).min()
    assert result.cost.tolist() == least.tolist()
    assert result.optimal.all()


@pytest.mark.parametrize("name", ["logistic", "forest", "boosting", "histogram"])
def test_each_of_several_classes_is_a_label(name):
    classes = pd.qcut(SCORE, 3, ["low", "middle", "high"]).astype(str)
    model = behind_encoders(MODELS[name](), preprocessing.MinMaxScaler, drop="first").fit(
        X, classes
    )
    rules = rules_from_model(model, X)
    assert rules.decide(NEW).equals(pd.get_dummies(model.predict(NEW)))
    result = minimize(rules, X[:10])
    filled, origin = completions(result.forms, 50, 1)
    assert model.predict(filled).tolist() == result.labels.idxmax(axis=1)[origin].tolist()


@pytest.mark.parametrize(
    "model",
    [
        MODELS["forest"](),
        MultiOutputClassifier(MODELS["boosting"]()),
        OneVsRestClassifier(MODELS["logistic"]()),
    ],
    ids=["native", "multi-output", "one-vs-rest"],
)
def test_several_labels(model):
    Y = np.c_[SCORE > 5, X["age"] > 60].astype(int)
    model = behind_encoders(model, preprocessing.RobustScaler, handle_unknown="ignore").fit(X, Y)
    new = NEW.assign(job=NEW["job"].replace("cook", "pilot"))
    decided = rules_from_model(model, X, ["loan", "senior"]).decide(new)
    np.testing.assert_array_equal(decided, model.predict(new))


def test_histogram_boosting_with_its_own_categories():
    table, new = (own.astype({"job": "category"}) for own in (X, NEW.replace("cook", "pilot")))
    model = MODELS["histogram"]().fit(table, SCORE > 5)
    decided = rules_from_model(model, table, ["loan"]).decide(new)
    assert decided["loan"].tolist() == model.predict(new).tolist()


def test_a_threshold_is_exact_to_the_last_bit():
    x = pd.DataFrame({"x": [-7.3, -0.1, 0.2, 5.7]})
    model = make_pipeline(preprocessing.StandardScaler(), MODELS["tree"]()).fit(x, [0, 1, 0, 1])
    rules = rules_from_model(model, x, ["y"])
    ranges = minimize(rules, x, ranges=True).forms["x"].dropna()
    ends = np.array([end for own in ranges for end in (own.left, own.right) if np.isfinite(end)])
    near = pd.DataFrame({"x": np.r_[ends, np.nextafter(ends, -np.inf), np.nextafter(ends, np.inf)]})
    assert len(ends) == 3
    assert rules.decide(near)["y"].tolist() == model.predict(near).tolist()


def test_a_value_outside_the_stated_range_is_never_withheld():
    x = pd.DataFrame({"a": [0.0, 1, 0, 1] * 5, "b": [0.0, 0, 1, 1] * 5})
    model = linear_model.LogisticRegression().fit(x, x["a"] > 0)
    model.coef_, model.intercept_ = np.array([[10.0, -1]]), np.array([-5.0])
    rows = pd.DataFrame({"a": [1.0, 1], "b": [1.0, 3]})
    assert minimize(rules_from_model(model, x, ["y"]), rows).cost.tolist() == [1, 2]
    wider = rules_from_model(model, x, ["y"], bounds={"b": (0, 4)})
    assert minimize(wider, rows).cost.tolist() == [1, 1]


def test_a_model_mixes_with_written_rules(tmp_path):
    model = MODELS["logistic"]().fit(X[["age", "debt"]], SCORE > 5)
    rules = rules_from_model(model, X, ["loan"]).extended({"mortgage": "loan and not owner"})
    rules = rules.extended(RuleSet.from_dict({"loan": "job = clerk"}, {"job": 3}))
    rules.save(tmp_path / "rules.yaml")
    assert RuleSet.load(tmp_path / "rules.yaml") == rules
    loan = model.predict(NEW[["age", "debt"]]) | (NEW["job"] == "clerk")
    assert rules.decide(NEW).to_numpy().tolist() == np.c_[loan, loan & ~NEW["owner"]].tolist()


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (KNeighborsClassifier(), ["y"], "KNeighborsClassifier is not supported"),
        (make_pipeline(PCA(), MODELS["tree"]()), ["y"], r"PCA\(\) is not supported"),
        (linear_model.LinearRegression(), ["y"], "expected a classifier"),
        (MODELS["tree"](), ["a", "b", "c"], "give `labels`"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(model, labels, message):
    with pytest.raises(MinExpError, match="a fitted"):
        rules_from_model(model, X[NUMBERS], labels)
    with pytest.raises(MinExpError, match=message):
        rules_from_model(model.fit(X[NUMBERS], SCORE > 5), X, labels)


def test_a_label_that_names_a_class_means_it_and_may_resemble_a_field():
    x = X[["age", "debt"]].rename(columns={"debt": "deny_score"})
    model = MODELS["logistic"]().fit(x, np.where(SCORE > 5, "approve", "deny"))
    for label in ("approve", "deny"):
        decided = rules_from_model(model, x, [label]).decide(x)
        assert decided[label].tolist() == (model.predict(x) == label).tolist()


@pytest.mark.parametrize("name", ["tree", "histogram"])
def test_a_model_that_learned_from_blanks_is_never_contradicted(name):
    x = X[["age", "debt"]].assign(debt=X["debt"].mask(X["owner"]))
    model = MODELS[name]().fit(x, x["debt"].notna() & (x["age"] > 40))
    assert rules_from_model(model, x, ["y"]).decide(x)["y"].tolist() == model.predict(x).tolist()
