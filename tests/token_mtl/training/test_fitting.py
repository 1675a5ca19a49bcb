import random

import numpy as np
import pandas as pd
import pytest
import torch
from pandas.testing import assert_frame_equal

from tests.token_mtl.oracles import planted
from token_mtl import Detector, GradientSolver, Taxonomy, TextFeatures, TokenError, TrainingRun

WORDS = TextFeatures(encoder=None, languages=[])
TEXTS = [f"{a} {b} {i}" for i in range(15) for a in ("cat", "owl") for b in ("rain", "sun")]
MARKS = pd.DataFrame({"pet": ["cat" in x for x in TEXTS], "wet": ["rain" in x for x in TEXTS]})
NAMES = [list(MARKS.columns[row]) for row in MARKS.to_numpy()]
PETS = [
    f"{start} {pet} {end}"
    for start in ("My", "Our")
    for pet in ("dog", "cat", "puppy", "hamster")
    for end in ("chewed the sofa again", "is due at the vet on Monday")
]


def fit(texts, labels, **options):
    return Detector.fit(texts, labels, **{"features": WORDS} | options)


def flagged(detector, texts, label=None):
    found = [set(labels or ()) for labels in detector.predict(texts)]
    return np.mean([label in labels if label else bool(labels) for labels in found])


@pytest.fixture(scope="module")
def expected():
    return fit(TEXTS, NAMES)


@pytest.fixture(scope="module")
def unrelated(posts):
    return [post["text"] for post in posts[-200:]]


def test_it_learns_saves_and_leaves_its_arguments_unfitted(expected, tmp_path):
    assert expected.predict(["cat sun 77", "owl rain 77", "owl sun 77"]) == [["pet"], ["wet"], []]
    assert not hasattr(WORDS, "scales_")
    expected.save(tmp_path)
    assert_frame_equal(Detector.load(tmp_path).predict_proba(TEXTS), expected.predict_proba(TEXTS))


@pytest.mark.parametrize(
    ("texts", "labels", "taxonomy"),
    [
        (pd.Series(TEXTS, range(100, 160)), MARKS, None),
        (iter(TEXTS), pd.Series(["|".join(names) or None for names in NAMES]), None),
        (pd.DataFrame({"text": TEXTS}), MARKS.to_numpy(int), Taxonomy({"all": ["pet", "wet"]})),
        (np.array(TEXTS * 2), list(map(set, NAMES * 2)), None),
    ],
)
def test_every_form_of_labels_gives_one_model(expected, texts, labels, taxonomy):
    detector = fit(texts, labels, taxonomy=taxonomy)
    assert_frame_equal(detector.predict_proba(TEXTS), expected.predict_proba(TEXTS))


def test_lightning_gives_the_same_model_whatever_slurm_says(expected, monkeypatch):
    for name, value in {"NTASKS": "4", "JOB_NAME": "job", "PROCID": "2", "LOCALID": "2"}.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    detector = fit(TEXTS, NAMES, run=TrainingRun(trainer={"max_epochs": 9}))
    assert_frame_equal(detector.predict_proba(TEXTS), expected.predict_proba(TEXTS))


def test_a_table_of_features_and_a_label_that_every_row_has():
    X, Y = planted(0)
    labels = pd.DataFrame(Y, columns=list("abcdef")).assign(always=1)
    detector = Detector.fit(pd.DataFrame(X).rename(columns=str), labels)
    assert detector.taxonomy.labels == tuple("abcdef")
    found = detector.predict_proba(pd.DataFrame(X).rename(columns=str)) > detector.thresholds
    assert (found == Y).mean(axis=None) > 0.8


@pytest.mark.parametrize("solver", [None, GradientSolver(epochs=1)])
def test_training_leaves_every_random_state_alone(solver):
    def states():
        numpy = np.random.get_state()  # noqa: NPY002
        return torch.get_rng_state().tolist(), random.getstate(), list(numpy[1]), numpy[2]

    before = states()
    fit(TEXTS[::4], [["pet"]] * 15, solver=solver)
    assert states() == before


def test_a_label_without_negatives_is_not_flagged_on_unrelated_posts(posts, unrelated):
    old = pd.DataFrame(posts[:300])
    marks = old["labels"].str.join("|").str.get_dummies()
    labels = pd.concat([marks, pd.DataFrame({"pets": [1] * len(PETS)})])
    detector = fit([*old["text"], *PETS], labels, solver=GradientSolver(epochs=1))
    assert detector.training["unknown_as_no"] == ["pets"]
    assert flagged(detector, unrelated, "pets") < 0.03
    assert flagged(detector, ["Our dog is due at the vet"], "pets") == 1


def test_a_file_without_neutral_posts_gets_background_posts(posts, unrelated):
    pay = [post["text"] for post in posts if post["labels"] == ["salary"]]
    texts, labels = PETS + pay[:20], ["pets"] * len(PETS) + ["pay"] * 20
    detector = fit(texts, labels, exclude=unrelated + pay[20:50])
    assert detector.training["background_posts"] == 300
    assert flagged(detector, unrelated) < 0.1
    # The bundled posts about salaries would have taught it that these are no pay.
    assert flagged(detector, pay[20:50], "pay") > 0.5
    assert flagged(fit(texts, labels, background=False), unrelated) > 0.5


def test_excluded_texts_are_not_trained_on_even_as_background(capsys):
    background = ["The bus is late", "Tea  time", "Hello there"]
    fit(PETS, ["pets"] * 16, background=background, exclude=["Tea time", PETS[0]], verbose=True)
    assert "Training on 17 rows" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("texts", "labels", "options", "message"),
    [
        (TEXTS, NAMES[1:], {}, "60 posts, but labels for 59"),
        (TEXTS, [[]] * 60, {}, "no training row has a label"),
        ([], [], {}, "no training row has a label"),
        (TEXTS, 2 * MARKS - 1, {}, "'pet' must hold 1 for yes"),
        (TEXTS, MARKS.replace({True: "yes"}), {}, "must hold 1 for yes"),
        (TEXTS, {"pet": TEXTS}, {}, "an entry for each post"),
        (TEXTS[:3], ["age", "salary", "salry"], {}, "did you mean 'salary'"),
        (TEXTS, MARKS.astype(float).mask(np.eye(60, 2) > 0), {}, "needs solver=gradient"),
        (TEXTS, NAMES, {"validation": (TEXTS, NAMES)}, "only the gradient solver"),
        (PETS, ["pets"] * 16, {"background": False}, "rows without it"),
        (
            [f"Mein Hund hat heute schon {i} Mal im Garten gebellt" for i in range(9)],
            ["Tier"] * 9,
            {},
            "add posts without a label",
        ),
    ],
)
def test_mistakes_are_named(texts, labels, options, message):
    with pytest.raises(TokenError, match=message):
        fit(texts, labels, **options)
