import json

import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.metrics import f1_score

from tests.token_mtl.oracles import planted
from token_mtl import Detector, TextFeatures

QUICK = "features.encoder=null"


@pytest.fixture
def table(simple_posts):
    return pd.DataFrame(simple_posts).assign(labels=lambda rows: rows["labels"].str.join("|"))


@pytest.fixture
def small(table, write):
    """The settings for a run that takes a moment."""
    return f"data.path={write('small.csv', table.to_csv(index=False))}", QUICK, "features.words=20"


def predictions(folder):
    return pd.read_csv(folder / "predictions.csv", dtype={"id": str}).set_index("id")


def test_the_default_model_finds_what_posts_reveal(default_model, device):
    assert json.loads((default_model / "metrics.json").read_text())["S@1"] > 0.6
    detector = Detector.load(default_model, device)
    texts = pd.Series(
        ["I was diagnosed with asthma today", " ", None, "hi \ud83d"], list("abcd"), object
    )
    probabilities, found = detector.predict_proba(texts), detector.predict(texts)
    assert probabilities.shape == (4, 32)
    assert list(probabilities.index[probabilities.isna().all(axis=1)]) == ["b", "c"]
    assert found[0][0] == "health_condition"
    assert found[1:3] == [None, None]
    assert detector.predict([]) == []
    with pytest.raises(TypeError, match="not one text"):
        detector.predict("hello")


def test_a_saved_model_predicts_the_same(run, default_model, posts, tmp_path):
    # The training run wrote these from the model in memory, before it was ever loaded.
    before = predictions(default_model)
    texts = [posts[int(row) - 1]["text"] for row in before.index]
    detector = Detector.load(default_model)
    assert_allclose(detector.predict_proba(texts), before.filter(like="p_"), atol=1e-6)
    detector.save(tmp_path)
    assert_frame_equal(Detector.load(tmp_path).predict_proba(texts), detector.predict_proba(texts))


def test_evaluation_scores_only_rows_that_training_never_saw(run, table, write, tmp_path):
    data = write("p.csv", pd.concat([table, table[:50]]).to_csv(index=False))
    trained = run("train", tmp_path / "m", f"data.path={data}", QUICK)
    shuffled = pd.concat([table, table[:50]]).sample(frac=1, random_state=0)
    other = write("p.jsonl", shuffled.to_json(orient="records", lines=True))
    scored = run("evaluate", tmp_path / "e", f"data.path={other}", f"model.path={tmp_path}/m")
    assert scored["rows_scored"] == trained["rows"] == 350 - scored["rows_in_training"]
    assert scored["macro_f1"] == pytest.approx(trained["macro_f1"])

    rows = predictions(tmp_path / "e").assign(text=shuffled["text"].to_numpy())
    assert (rows.groupby("text")["status"].nunique() == 1).all()
    unseen = (rows["status"] == "checked").to_numpy()
    both = pd.concat(
        [shuffled["labels"][unseen], rows["labels"][unseen].fillna("")]
    ).str.get_dummies()
    truth, predicted = np.split(both.to_numpy(), 2)
    assert scored["macro_f1"] == pytest.approx(f1_score(truth, predicted, average="macro"))


def test_held_out_rows_shape_nothing_in_the_model(run, table, write, tmp_path):
    def model(name, rows):
        run(
            "train", tmp_path / name, f"data.path={write('p.csv', rows.to_csv(index=False))}", QUICK
        )
        return (tmp_path / name / "model.safetensors").read_bytes()

    first = model("a", table)
    held_out = predictions(tmp_path / "a").index.astype(int) - 1
    table.loc[held_out, "labels"] = "age"
    assert model("b", table) == first


def test_seeds(run, small, tmp_path):
    runs = [run("train", tmp_path / str(i), *small, f"seed={s}") for i, s in enumerate([0, 0, 1])]
    assert runs[0] == runs[1] != runs[2]


def test_no_rare_word_is_saved(run, table, write, tmp_path):
    table["text"] += " @quillfeather 5550123"
    table.loc[:3, "text"] += " Zebulon"
    run("train", tmp_path / "m", f"data.path={write('p.csv', table.to_csv(index=False))}", QUICK)
    for file in (tmp_path / "m").iterdir():
        assert file.stat().st_mode & 0o077 == 0
        for secret in (b"quillfeather", b"5550123", b"zebulon"):
            assert secret not in file.read_bytes().lower()


def test_own_lexicon_and_hours_travel_with_the_model(run, write, tmp_path):
    rows = [
        {"text": f"{animal} {i}", "hour": hour, "pet": animal == "cats", "late": hour > 20}
        for i, (animal, hour) in enumerate([(a, h) for a in ("cats", "owls") for h in (9, 23)] * 20)
    ]
    data = write("p.csv", pd.DataFrame(rows).to_csv(index=False))
    lexicon = write("own.dic", "%\n1\tpets\n%\ncat*\t1\nkitten\t1\n")
    own = f"features.categories={lexicon}"
    run("train", tmp_path / "m", f"data.path={data}", own, "features.words=false", QUICK)
    lexicon.unlink()
    new = pd.DataFrame({"text": ["kitten 1", "owls 2"], "hour": [9, 23]})
    assert Detector.load(tmp_path / "m").predict(new) == [["pet"], ["late"]]


def test_arff_from_training_to_evaluation(run, write, tmp_path, device):
    X, Y = planted(0, rows=400)
    header = ["@relation 'r: -C 6'", *(f"@attribute y{q} {{0,1}}" for q in range(6))]
    header += [*(f"@attribute x{d} real" for d in range(12)), "@attribute k {a,b}", "@data"]
    lines = [",".join(map(str, [*y, *x * 1000, "a"])) for x, y in zip(X, Y, strict=True)]
    train, test = (write(f"{i}.arff", "\n".join(header + lines[i::2])) for i in (0, 1))
    trained = run(
        "train", tmp_path / "m", f"data.path={train}", f"data.test={test}", f"device={device}"
    )
    assert trained["macro_f1"] > 0.65
    model = f"model.path={tmp_path}/m"
    assert run("evaluate", tmp_path / "e", f"data.path={test}", model) == trained
    assert run("evaluate", tmp_path / "e", f"data.path={train}", model)["rows_scored"] == 0
    with pytest.raises(ValueError, match="reads ready-made features"):
        run("evaluate", tmp_path / "e", model)


def test_predictions_keep_ids_and_run_no_formula(run, default_model, write, tmp_path):
    data = write("p.csv", "id,text\n007,I turn 30 today\n=1+1,\n")
    metrics = run("evaluate", tmp_path / "e", f"data.path={data}", f"model.path={default_model}")
    assert predictions(tmp_path / "e")["status"].to_dict() == {
        "007": "checked",
        "'=1+1": "not_checked",
    }
    assert "macro_f1" not in metrics


def test_a_label_without_training_rows_is_left_out_and_counts_as_missed(run, write, tmp_path):
    train = write(
        "a.csv", "text,age,salary\n" + "".join(f"I am {i},{i % 2},0\n" for i in range(30))
    )
    test = write("b.csv", "text,labels\nI earn little,salary\nI am 99,age\n")
    metrics = run(
        "train",
        tmp_path / "m",
        f"data.path={train}",
        f"data.test={test}",
        "data.labels=null",
        QUICK,
    )
    assert Detector.load(tmp_path / "m").taxonomy.labels == ("age",)
    assert (metrics["labels_not_in_model"], metrics["S@1"]) == (["salary"], 0.5)


def test_held_out_rows_with_only_such_labels_still_get_scores(run, write, tmp_path):
    rows = "".join(f"I am {i},{i % 2},0\n" for i in range(30))
    train = write("a.csv", "text,age,salary\n" + rows)
    test = write("b.csv", "text,age,salary\nI earn little,0,1\n")
    metrics = run("train", tmp_path / "m", f"data.path={train}", f"data.test={test}", QUICK)
    assert (metrics["labels_not_in_model"], metrics["S@1"]) == (["salary"], 0)
    with pytest.raises(ValueError, match="none of its labels"):
        run("evaluate", tmp_path / "e", f"data.path={test}", f"model.path={tmp_path}/m")


def test_an_input_is_never_overwritten(run, default_model, write, tmp_path):
    data = write("predictions.csv", "text\nhello\n")
    with pytest.raises(ValueError, match="overwrite"):
        run("evaluate", tmp_path, f"data.path={data}", f"model.path={default_model}")
    assert data.read_text() == "text\nhello\n"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_stopped_run_resumes_but_another_run_does_not(run, small, tmp_path, capsys):
    with pytest.raises(ValueError, match="to resume"):
        run("train", tmp_path, *small, "trainer.max_epochs=1")
    run("train", tmp_path, *small, "features.meta=false")
    assert "Resuming" not in capsys.readouterr().out
    resumed = run("train", tmp_path, *small)
    assert "Resuming" in capsys.readouterr().out
    assert resumed == run("train", tmp_path / "whole", *small)
    assert not (tmp_path / "checkpoints").exists()


def test_copies_and_test_rows_stay_out_of_training(run, table, write, tmp_path):
    test = write("test.csv", table[:50].to_csv(index=False))

    def predicted(name, rows):
        data = f"data.path={write('p.csv', rows.to_csv(index=False))}"
        run("train", tmp_path / name, data, f"data.test={test}", QUICK)
        return predictions(tmp_path / name)

    assert_frame_equal(predicted("a", table[50:]), predicted("b", table.loc[table.index.repeat(3)]))


def test_a_file_is_scored_on_the_labels_that_it_has(run, write, tmp_path):
    rows = pd.DataFrame({"text": [f"{word} {i}" for i in range(40) for word in ("cat", "rain")]})
    rows = rows.assign(pet=rows["text"].str.contains("cat"), wet=rows["text"].str.contains("rain"))
    run("train", tmp_path / "m", f"data.path={write('p.csv', rows.to_csv(index=False))}", QUICK)

    def scored(*contents):
        files = ",".join(str(write(f"{i}.csv", content)) for i, content in enumerate(contents))
        return run("evaluate", tmp_path / "e", f"data.path=[{files}]", f"model.path={tmp_path}/m")

    fewer = scored("text,pet\ncat 77,1\nrain 77,0\n")
    assert (fewer["macro_f1"], fewer["labels_not_in_file"]) == (1, ["wet"])
    more = scored("text,pet,rich,author\ncat 77,1,1,me\n")
    assert (more["macro_f1"], more["labels_not_in_model"]) == (0.5, ["rich"])
    pooled = scored("text,labels\ncat 77,Pet\n", "text\nrain 77\n")
    assert (pooled["S@1"], pooled["rows_scored"]) == (1, 1)
    assert list(predictions(tmp_path / "e").index) == ["0.csv:1", "1.csv:1"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_changed_lexicon_does_not_resume(run, small, write, tmp_path, capsys):
    for word in ("my", "the"):
        lexicon = write("own.dic", f"%\n1\tx\n%\n{word}\t1\n")
        run(
            "train",
            tmp_path,
            *small,
            f"features.privacy={lexicon}",
            "solver.max_rounds=1",
            "trainer.max_epochs=9",
        )
    assert "Resuming" not in capsys.readouterr().out
    assert len(list(tmp_path.glob("checkpoints/*"))) == 2


def test_it_trains_what_detector_fit_does(run, table, small, tmp_path):
    run("train", tmp_path / "m", *small, "data.test_size=0")
    features = TextFeatures(encoder=None, words=20)
    fitted = Detector.fit(table["text"], table["labels"], features=features)
    assert_frame_equal(*(x.predict_proba(table) for x in (Detector.load(tmp_path / "m"), fitted)))


def test_a_file_without_neutral_posts_does_not_flag_everything(run, posts, write, tmp_path):
    rows = [post for post in posts[:1500] if post["labels"] in (["age"], ["salary"])]
    data = f"data.path={write('p.jsonl', chr(10).join(map(json.dumps, rows)))}"
    unrelated = [post["text"] for post in posts[-150:] if not {"age", "salary"} & {*post["labels"]}]

    def flagged(*settings):
        run("train", tmp_path / "m", data, QUICK, *settings)
        return np.mean(list(map(bool, Detector.load(tmp_path / "m").predict(unrelated))))

    assert flagged() < 0.05 < 0.5 < flagged("data.background=false")


@pytest.mark.parametrize("solver", ["alternating", "gradient"])
def test_a_logger_gets_the_settings_the_rounds_and_the_scores(run, small, tmp_path, solver):
    metrics = run("train", tmp_path, *small, f"solver={solver}", "logger=csv", "seed=3")
    (folder,) = tmp_path.glob("logs/*")
    settings = yaml.safe_load((folder / "hparams.yaml").read_text())
    assert (settings["solver"]["seed"], settings["features"]["words"]) == (3, 20)
    log = pd.read_csv(folder / "metrics.csv")
    assert log["objective"].count() > 1
    assert log["objective"].dropna().is_monotonic_decreasing
    assert list(log["test_macro_f1"].dropna()) == pytest.approx([metrics["macro_f1"]])
    assert ("val_map" in log) == (solver == "gradient")


def test_tensorboard(run, small, tmp_path):
    run("train", tmp_path, *small, "logger=tensorboard")
    events = b"".join(path.read_bytes() for path in tmp_path.glob("logs/*/events.*"))
    assert all(name in events for name in (b"solver/max_rounds", b"objective", b"test_macro_f1"))


def test_a_sweep_over_an_experiment_outside_the_checkout_ends_with_a_table(
    command, small, write, tmp_path
):
    (tmp_path / "mine" / "experiment").mkdir(parents=True)
    write("mine/experiment/few.yaml", "# @package _global_\nmodel:\n  n_latent: 3\n")
    settings = "--config-dir", "mine", "--multirun", "experiment=few", *small, "output=sweep"
    printed = command("train", *settings, "seed=0,1")
    table = pd.read_csv(tmp_path / "sweep" / "summary.csv")
    assert list(table.columns[:3]) == ["run", "seed", "S@1"]
    second = json.loads((tmp_path / "sweep" / "1" / "metrics.json").read_text())
    assert table["macro_f1"][1] == pytest.approx(second["macro_f1"])
    assert f"{second['macro_f1']:.3f}" in printed.splitlines()[-2]
    assert len(Detector.load(tmp_path / "sweep" / "1").head.S) == 3
