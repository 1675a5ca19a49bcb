import json

import pandas as pd
import pytest


@pytest.fixture
def small(simple_posts, write):
    path = write("posts.jsonl", "\n".join(map(json.dumps, simple_posts)))
    sizes = "features.words=30", "experiment.folds=3", "experiment.max_rows=200"
    return "features.encoder=null", f"data.path={path}", *sizes


def is_picture(path):
    return path.read_bytes().startswith(b"\x89PNG")


def test_table_3(run, small, tmp_path):
    run("train", tmp_path, "experiment=token_baselines", *small)
    table, folds = (
        pd.read_csv(tmp_path / "table.csv", index_col=0),
        pd.read_csv(tmp_path / "folds.csv"),
    )
    assert list(table.index) == ["SVM", "MTL-Lasso", "MTFL", "GO-MTL", "TOKEN", "TOKEN-default"]
    assert table["S@5"].min() > 50
    assert table["S@3"]["MTFL"] == pytest.approx(100 * folds.query("name == 'MTFL'")["S@3"].mean())
    assert list(table.index[table["p"].isna()]) == ["TOKEN"]
    assert is_picture(tmp_path / "table.png")


def test_table_2(run, small, tmp_path):
    table = run("train", tmp_path, "experiment=token_features", *small[1:])
    families = ["embedding", "categories", "privacy", "sentiment", "meta", "words", "all"]
    assert list(table.index) == families
    assert table["S@3"]["all"] > table["S@3"]["sentiment"] + 10


def test_the_grid_and_the_picture_of_S(run, small, tmp_path):
    axes = [f"experiment.{name}=[1e-4,1e-2,100]" for name in ("beta", "gamma", "mu")]
    table = run("train", tmp_path, "experiment=token_grid", *small, *axes)
    assert len(table) == 27
    assert table["P@1"].max() > table["P@1"].iloc[-1] + 5
    assert pd.read_csv(tmp_path / "S.csv").any(axis=None)
    assert is_picture(tmp_path / "grid.png")
    assert is_picture(tmp_path / "S.png")


def test_figure_3_counts_real_hours_and_invents_none(run, write, tmp_path):
    data = write("p.csv", "text,labels,time\na,$x_$,21:10\nb,$x_$|y,21:50\nc,y,08:00\nd,y,\n")
    counts = run("train", tmp_path, "experiment=token_hours", f"data.path={data}")
    assert counts[counts.any(axis=1)].to_dict() == {"$x_$": {8: 0, 21: 2}, "y": {8: 1, 21: 1}}
    assert is_picture(tmp_path / "hours.png")
    with pytest.raises(ValueError, match="no post has a time of day"):
        run("train", tmp_path, "experiment=token_hours")


def test_preparation(run, write, tmp_path):
    votes = {
        "@ann I turn thirty on Friday": ["age|birthday", "birthday", "age|birthday|family"],
        "nobody agrees about this one": ["age", "family", "birthday"],
        "RT @bob: I am forty, says Bob": ["neutral"] * 3,
        "read https://example.org/news": ["neutral"] * 3,
        "I'm 9": ["age"] * 3,
    }
    rows = [{"text": t, "rater": i, "labels": v} for t in votes for i, v in enumerate(votes[t])]
    data = f"data.path={write('r.csv', pd.DataFrame(rows).to_csv(index=False))}"

    def prepared(*filters):
        table = run("train", tmp_path, "experiment=token_prepare", data, *filters)
        lines = (tmp_path / "posts.jsonl").read_text().splitlines()
        return {p["text"]: [x for x in p if p[x] == 1] for p in map(json.loads, lines)}, table

    posts, table = prepared()
    assert len(posts) == 4
    assert table["kappa"]["neutral"] == 1
    switches = "drop_reposts=true", "drop_outside_links=true", "min_characters=10"
    posts, _ = prepared(*(f"experiment.{switch}" for switch in switches))
    assert posts == {"@ann I turn thirty on Friday": ["age", "birthday"]}
    assert list(pd.read_csv(tmp_path / "dropped.csv")["dropped"]) == [1, 1, 1, 1]


def test_preparation_keeps_unknown_labels_unknown(run, write, tmp_path):
    data = write("r.csv", "text,age,salary\na,1,?\na,1,?\nb,0,1\n")
    run("train", tmp_path, "experiment=token_prepare", f"data.path={data}")
    first = json.loads((tmp_path / "posts.jsonl").read_text().splitlines()[0])
    assert (first["age"], first["salary"]) == (1, "?")


def test_one_method_alone(run, small, tmp_path):
    table = run(
        "train", tmp_path, "experiment=token_baselines", "experiment.methods=[MTFL]", *small
    )
    assert list(table.index) == ["MTFL"]


@pytest.mark.parametrize(
    "setting", ["solver.beta=1", "data.test_size=0.5", "experiment.max_rows=all"]
)
def test_a_setting_that_would_be_ignored_or_misread_is_refused(run, tmp_path, setting):
    with pytest.raises(ValueError, match=setting.split(".")[0]):
        run("train", tmp_path, "experiment=token_baselines", setting)
