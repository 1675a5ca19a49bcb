import json

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from safetensors.torch import load_file

from token_mtl import Detector, TextFeatures
from token_mtl.training.finetuning import TunableEncoder

QUICK = "features.encoder=null", "solver=gradient", "features.words=20"


def test_the_tunable_encoder_starts_as_the_fixed_features(posts, device):
    texts = [post["text"] for post in posts[:20]] + ["a long day at work. " * 150]
    features = TextFeatures(float32=True)
    X = features.fit_design(texts)
    network = TunableEncoder(features, 1)
    with torch.no_grad():
        tunable = network.eval().to(device)(network.tokenise(texts, X).to(device))
    assert_allclose(tunable.dense.cpu(), X.dense, atol=1e-4)


@pytest.fixture
def few(simple_posts, write):
    """Just enough to learn from, as fine-tuning on a CPU is slow."""
    return write("few.jsonl", "".join(json.dumps(post) + "\n" for post in simple_posts[:250]))


@pytest.mark.parametrize("layers", [2, "all"])
def test_a_fine_tuned_model_loads_like_any_other(run, simple_posts, few, tmp_path, layers, device):
    settings = f"solver.finetune={layers}", "solver.batch_size=32", "solver.epochs=1", "logger=csv"
    settings += ("+trainer.num_sanity_val_steps=0",)  # On so few posts the start might be kept.
    where = f"data.path={few}", f"device={device}"
    assert run("train", tmp_path, "solver=gradient", *settings, *where)["S@1"] > 0.45
    detector = Detector.load(tmp_path, device)
    assert detector.training["best_epoch"] > 0
    saved = " ".join(load_file(tmp_path / "model.safetensors"))
    assert "layer.4." in saved
    assert ("layer.3." in saved) == ("word_embeddings" in saved) == (layers == "all")

    before = pd.read_csv(tmp_path / "predictions.csv", index_col="id").filter(like="p_")
    texts = [simple_posts[row - 1]["text"] for row in before.index]
    assert_allclose(detector.predict_proba(texts), before, atol=1e-6)
    assert pd.read_csv(next(tmp_path.glob("logs/*/metrics.csv")))["val_map"].count() == 1


def test_a_low_rank_update_is_applied_as_it_was_trained(posts):
    texts = [post["text"] for post in posts[:12]]
    features = TextFeatures(float32=True)
    X = features.fit_design(texts)
    network = TunableEncoder(features, "all", rank=3).eval()
    torch.manual_seed(0)
    with torch.no_grad():
        for factor in filter(lambda p: p.requires_grad, network.parameters()):
            factor.normal_(0, 0.05)
        trained = network(network.tokenise(texts, X)).dense
    features.sentence_encoder = features.sentence_encoder.with_tuning(network.tuned_weights())
    assert (trained - X.dense).abs().max() > 0.01
    assert_allclose(features.design(texts).dense, trained, atol=2e-4)
    assert_allclose(TextFeatures(float32=True).fit_design(texts).dense, X.dense)  # not on disk too


def test_corpora_with_different_labels_are_pooled(run, write, tmp_path):
    rng = np.random.default_rng(0)

    def corpus(name, label, word):
        texts = [
            f"{rng.choice(['cat', 'owl'])} {rng.choice(['rain', 'sun'])} {rng.integers(10**4)}"
            for _ in range(150)
        ]
        labels = [label if word in text else "" for text in texts]
        return write(name, pd.DataFrame({"text": texts, "labels": labels}).to_csv(index=False))

    files = f"data.path=[{corpus('a.csv', 'pet', 'cat')},{corpus('b.csv', 'wet', 'rain')}]"
    with pytest.raises(ValueError, match="needs solver=gradient"):
        run("train", tmp_path / "m", files, QUICK[0])
    trained = run("train", tmp_path / "m", files, *QUICK)
    assert trained["macro_f1"] == 1
    # Read as no, the unknown labels would hold these at one half.
    assert Detector.load(tmp_path / "m").predict_proba(["cat rain 7"]).min(axis=None) > 0.7
    scored = run("evaluate", tmp_path / "e", files, f"model.path={tmp_path}/m")
    assert (scored["rows_scored"], scored["rows_in_training"]) == (60, 240)


def test_validation_rows_are_never_scored(run, posts, write, tmp_path):
    write("emotions.txt", "other\nneutral")
    for name, part in (("train", posts[:300]), ("dev", posts[300:400]), ("test", posts[400:450])):
        lines = [
            f"{p['text'].replace(chr(34), '')}\t{int('neutral' in p['labels'])}\tx" for p in part
        ]
        write(f"{name}.tsv", "\n".join(lines))
    folder, dev = f"data.path={tmp_path}", tmp_path / "dev.tsv"
    assert run("train", tmp_path / "m", folder, *QUICK)["rows_scored"] == 50
    scored = run("evaluate", tmp_path / "e", f"data.path={dev}", f"model.path={tmp_path}/m")
    assert (scored["rows_scored"], scored["rows_in_training"]) == (0, 100)
    with pytest.raises(ValueError, match="used for training already"):
        run("train", tmp_path / "m", folder, f"data.test={dev}", *QUICK)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_same_command_resumes(run, few, tmp_path, capsys):
    settings = *QUICK, f"data.path={few}"
    with pytest.raises(ValueError, match="to resume"):
        run("train", tmp_path, *settings, "trainer.max_epochs=1")
    run("train", tmp_path, *settings)
    assert "-gradient.ckpt" in capsys.readouterr().out
    run("train", tmp_path / "whole", *settings)
    resumed, whole = (load_file(f / "model.safetensors") for f in (tmp_path, tmp_path / "whole"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("solver.loss=hinge", "logistic or squared"),
        ("solver.finetune=some", "solver.finetune"),
        ("solver.finetune=2", "needs text and features.encoder"),
        ("solver.beta=[1,2]", "one number"),
        ("data.validation_size=0", "rows to validate on"),
    ],
)
def test_bad_settings_are_named(run, tmp_path, setting, message):
    with pytest.raises(ValueError, match=message):
        run("train", tmp_path, *QUICK, setting)
