import json

import numpy as np
import pandas as pd
import pytest
from safetensors.torch import load_file

from token_mtl import Detector, Taxonomy, TextFeatures
from token_mtl.features.text import DEFAULT_ENCODER
from undershare.errors import InputError, UsageError
from undershare.experiments.token.detector import corpus
from undershare.experiments.token.detector.open_posts import read_open_posts
from undershare.experiments.token.detector.targets import with_topics
from undershare.posts.labelled.splits import LabelledDataOptions

QUICK = (
    "experiment=token_detector",
    "experiment.teacher=null",
    "experiment.multilingual.finetune=1",
    f"experiment.multilingual.encoder={DEFAULT_ENCODER}",
    f"features.encoder={DEFAULT_ENCODER}",
    "solver.finetune=1",
    "solver.epochs=1",
    "solver.start.tol=0.05",
    "data.validation_size=0.2",
    "+trainer.num_sanity_val_steps=0",  # On so few posts the start might be kept.
    *(f"solver.start.{name}=1e-4" for name in ("beta", "gamma", "mu", "alpha")),
)


def test_the_recipe_joins_two_small_models_and_takes_own_posts(run, write, tmp_path, monkeypatch):
    few = []
    for path in corpus.BUNDLED_FILES:
        posts = pd.read_json(path, lines=True)
        marks = posts["labels"].explode().reset_index()
        marks["language"] = marks["index"].map(posts.get("language", {})).fillna("en")
        english = marks[marks["language"] == "en"].groupby("labels").head(4)
        chosen = pd.concat([english, marks[marks["language"] == "es"][:10]])["index"].unique()
        few.append(write(path.name, posts.loc[chosen].to_json(orient="records", lines=True)))
    monkeypatch.setattr(corpus, "BUNDLED_FILES", few)
    rows = "".join(f"the zorp is number {i},zorps\n" for i in range(30))
    own_file = write("own.csv", "text,labels\n" + rows)
    own = f"data.path={own_file}"
    output = tmp_path / "model"

    run("train", output, *QUICK, own, "experiment.only=english")
    assert [path.parent.name for path in output.rglob("model.safetensors")] == ["english"]
    run("train", output, *QUICK, own)

    detector = Detector.load(output)
    assert detector.taxonomy.labels == (*Taxonomy.extended().labels, "zorps")
    assert detector.languages == ("en", "es", "fr", "de", "pt", "it", "nl")
    zorps = detector.predict_proba(["the zorp is number 77", "my mum rang"])["zorps"]
    assert zorps[0] > 0.5 > zorps[1]
    spanish = ["Mi hermana vive en Madrid"]
    assert detector.predict_proba(spanish).equals(detector.foreign.predict_proba(spanish))
    changes = [x for name, x in load_file(output / "model.safetensors").items() if "delta" in name]
    assert len(changes) == 2 * 6
    assert all(change.element_size() == 1 and change.any() for change in changes)
    assert json.loads((output / "metrics.json").read_text())["rows_scored"] > 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("experiment.only=french", "english or multilingual"),
        ("data.test=test.csv", "holds rows out by"),
        ("trainer.devices=2", "one process"),
    ],
)
def test_a_setting_that_the_recipe_cannot_follow_is_refused(run, tmp_path, setting, message):
    with pytest.raises(UsageError, match=message):
        run("train", tmp_path, "experiment=token_detector", setting)


def test_a_file_that_is_no_open_set_is_refused(write):
    with pytest.raises(InputError, match="none of the open sets"):
        read_open_posts(write("own.csv", "text\nthe zorp is number 1\n"))


def test_the_corpus_takes_the_fuller_labels_and_leaves_out_the_test_rows():
    posts = corpus.read_corpus(LabelledDataOptions(test_size=0.1), [], seed=0)
    assert posts.written.index.is_unique
    assert not posts.written.index.isin(posts.test.inputs["text"]).any()
    extended = pd.read_json(corpus.BUNDLED_FILES[1], lines=True).set_index("text")["labels"]
    for text, labels in extended[:200].items():  # These repeat posts of the first file.
        if text in posts.written.index:
            marks = posts.written.loc[text]
            assert set(marks.index[marks == 1]) == set(labels)


def test_the_teacher_raises_only_a_no_of_the_papers_aspects_and_only_a_little(posts):
    names = Taxonomy.extended().labels
    marks = [[float(name in post["labels"]) for name in names] for post in posts[:600]]
    labels = pd.DataFrame(marks, [post["text"] for post in posts[:600]], names)
    labels.iloc[0, :32] = np.nan
    raised = with_topics(labels, TextFeatures(encoder=None, words=100)) - labels
    assert raised.isna().equals(labels.isna())
    assert raised.min(axis=None) == 0 < raised.max(axis=None) < 0.15
    assert not raised[labels == 1].any(axis=None)
    assert not raised.loc[:, "neutral":].any(axis=None)
