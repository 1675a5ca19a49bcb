import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.metrics import f1_score

from tests.token_mtl.oracles import planted
from token_mtl import Detector

QUICK = "features.encoder=null"


@pytest.fixture
def table(posts):
    return pd.DataFrame(posts[:300]).assign(labels=lambda rows: rows["labels"].str.join("|"))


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


def test_seeds(run, tmp_path):
    runs = [run("train", tmp_path / str(i), QUICK, f"seed={s}") for i, s in enumerate([0, 0, 1])]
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
def test_a_stopped_run_resumes_but_another_run_does_not(run, tmp_path, capsys):
    with pytest.raises(ValueError, match="to resume"):
        run("train", tmp_path, QUICK, "trainer.max_epochs=1")
    run("train", tmp_path, QUICK, "features.meta=false")
    assert "Resuming" not in capsys.readouterr().out
    resumed = run("train", tmp_path, QUICK)
    assert "Resuming" in capsys.readouterr().out
    assert resumed == run("train", tmp_path / "whole", QUICK)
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
def test_a_changed_lexicon_does_not_resume(run, write, tmp_path, capsys):
    for word in ("my", "the"):
        lexicon = write("own.dic", f"%\n1\tx\n%\n{word}\t1\n")
        run("train", tmp_path, QUICK, f"features.privacy={lexicon}", "solver.max_rounds=1")
    assert "Resuming" not in capsys.readouterr().out
    assert len(list(tmp_path.glob("checkpoints/*"))) == 2
