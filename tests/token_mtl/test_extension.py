import pickle
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from token_mtl import Detector, TextFeatures, TrainingDataError

OWN = pd.read_csv(Path(__file__).parents[2] / "benchmarks" / "data" / "own_aspects.csv")
PETS, CARS = (list(OWN.loc[OWN["aspect"] == name, "text"]) for name in ("pets", "vehicle"))
GERMAN = ["Mein Hund ist krank", "Meine Katze schläft", "Unser Hamster frisst nicht mehr"]
GERMAN += ["Mein Papagei spricht jetzt", "Unser Kaninchen ist weggelaufen"]


@pytest.fixture(scope="module")
def background(posts):
    return [post["text"] for post in posts[:400]]


@pytest.fixture(scope="module")
def extended(ready_made, background):
    return ready_made.extend({"pets": PETS[:15]}, background=background)


def test_a_new_aspect_is_found_and_seldom_elsewhere(extended, posts):
    def flagged(texts):
        return sum("pets" in labels for labels in extended.predict(texts)) / len(texts)

    assert flagged(PETS[15:]) >= 0.7
    assert flagged([post["text"] for post in posts[400:600]]) <= 0.04


def test_english_examples_serve_the_other_languages(extended):
    pet, train = extended.predict(["Mi perro se comió otro calcetín", "El tren llega a las ocho"])
    assert "pets" in pet
    assert "pets" not in train


def test_the_other_scores_and_the_original_stay_as_they_were(ready_made, extended):
    texts = [*PETS[15:20], "I have asthma", "Tengo diabetes", "call me on 07700 900123"]
    before = ready_made.predict_proba(texts)
    assert "pets" not in before
    assert_allclose(extended.predict_proba(texts)[before.columns], before, rtol=1e-10)
    assert extended.thresholds.drop("pets").equals(ready_made.thresholds)


def test_it_saves_pickles_explains_and_redacts(extended, tmp_path):
    text = "The train was on time. My puppy chewed up the sofa and the vet says he is fine."
    extended.save(tmp_path)
    loaded = Detector.load(tmp_path)
    assert loaded.fingerprint() == pickle.loads(pickle.dumps(extended)).fingerprint()
    assert "pets" in loaded.explain([text])[0].aspects
    assert loaded.redact([text], ["pets"]) == ["The train was on time. [removed]"]


def test_any_model_of_text_extends_again_and_learns_from_counterexamples(posts, background):
    rows = posts[:400]
    features = TextFeatures(encoder=None, words=300)
    base = Detector.fit(background, [post["labels"] for post in rows], features=features)
    once = base.extend({"pets": PETS}, background=background)
    alarm = "my sister and my mum"
    examples = {"kin": [f"{alarm} {end}" for end in ("came", "left", "rang", "sang", "ate")]}
    twice = once.extend(examples, background=background)
    assert twice.taxonomy.to_dict()["own"] == twice.training["added_aspects"] == ["pets", "kin"]
    assert_allclose(twice.predict_proba(PETS).drop(columns="kin"), once.predict_proba(PETS))
    corrected = once.extend(examples, counterexamples=[alarm], background=background)
    assert corrected.predict_proba([alarm]).at[0, "kin"] < twice.predict_proba([alarm]).at[0, "kin"]


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ({}, "no aspect to add"),
        ({"pets": PETS[:2] * 5}, "at least 5 different examples, and has 2"),
        ({"pets": []}, "and has 0"),
        ({"Salary": PETS}, "an aspect named 'Salary' already"),
        ({"a|b": PETS}, "cannot name an aspect"),
        ({"pets": [*PETS, "У меня есть кошка"]}, "does not check: 'У меня"),
        ({"pets": [*PETS, ""]}, "is empty"),
        ({"pets": GERMAN}, "in the language 'en', and has 0"),
    ],
)
def test_unusable_examples_are_refused(ready_made, background, examples, message):
    with pytest.raises(TrainingDataError, match=message):
        ready_made.extend(examples, background=background)


def test_other_mistakes_are_refused(ready_made):
    with pytest.raises(TypeError, match="must be a list of texts"):
        ready_made.extend({"pets": "My beagle ate another sock"})
    with pytest.raises(TrainingDataError, match="both an example and a counterexample"):
        ready_made.extend({"pets": PETS}, counterexamples=PETS[:1])
    with pytest.raises(TrainingDataError, match="background of at least 100"):
        ready_made.extend({"pets": PETS}, background=CARS)
