import copy
import pickle
import subprocess
import sys

import joblib
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from tests.token_mtl.small_detector import LABELS, TEXTS
from token_mtl import Detector, Lexicon, TextFeatures, TokenClassifier

POSTS = ["I was diagnosed with asthma today", "The train was on time.", ""]

# It runs the encoder on two threads before the fork, which is what makes OpenMP hang in a child.
DATASETS_MAP = """
import sys, datasets, torch
from token_mtl import Detector
torch.set_num_threads(2)
detector = Detector.load(device="cpu")
posts = datasets.Dataset.from_dict({"text": sys.argv[1:]})
def label(batch):
    return {"labels": detector.predict(batch["text"])}
unused = datasets.fingerprint.Hasher.hash(label)
expected = detector.predict(posts["text"])
assert datasets.fingerprint.Hasher.hash(label) == unused
assert list(posts.map(label, batched=True, num_proc=2)["labels"]) == expected
print(datasets.fingerprint.Hasher.hash(detector))
"""


def unpickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, unpickled])
def test_a_copy_of_a_detector_gives_the_same(ready_made, copied):
    detector = ready_made.with_thresholds({"age": 0.9})
    other = copied(detector)
    assert_frame_equal(other.predict_proba(POSTS), detector.predict_proba(POSTS))
    assert other.fingerprint() == detector.fingerprint() != ready_made.fingerprint()
    assert other.thresholds["age"] == 0.9


def test_a_detectors_pickle_depends_on_nothing_but_the_model(ready_made):
    ready_made.predict(POSTS)
    assert pickle.dumps(ready_made) == pickle.dumps(Detector.load())
    assert joblib.hash(ready_made) == joblib.hash(copy.deepcopy(ready_made))


def test_datasets_maps_in_two_processes_under_one_fingerprint():
    from datasets.fingerprint import Hasher  # noqa: PLC0415 (slow)

    run = subprocess.run(
        [sys.executable, "-c", DATASETS_MAP, *POSTS], check=True, capture_output=True, timeout=300
    )
    assert run.stdout.decode().strip() == Hasher.hash(Detector.load(device="cpu"))


def test_a_fitted_pipeline_is_saved_without_the_pretrained_weights(tmp_path):
    features = TextFeatures(categories=Lexicon({"animals": ["cat*"]}))
    pipeline = make_pipeline(features, TokenClassifier(beta=0.01, gamma=0.01, mu=0.01))
    before = joblib.hash(pipeline.fit(TEXTS, LABELS))
    expected = pipeline.predict_proba(TEXTS)
    assert joblib.hash(pipeline) == before
    joblib.dump(pipeline, tmp_path / "pipeline")
    assert (tmp_path / "pipeline").stat().st_size < 200_000
    for other in (joblib.load(tmp_path / "pipeline"), copy.deepcopy(pipeline)):
        assert_allclose(other.predict_proba(TEXTS), expected)


def test_a_grid_search_in_two_processes():
    features = TextFeatures(categories=Lexicon({"animals": ["cat*"]}), encoder=None)
    pipeline = make_pipeline(features, TokenClassifier(beta=0.01, gamma=0.01, mu=0.01))
    grid = {"textfeatures__categories": [False, features.categories]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise")
    search.fit(TEXTS, [label for label, _ in LABELS])
    assert search.best_params_["textfeatures__categories"].categories == {"animals": ["cat*"]}
    assert search.best_score_ == 1
