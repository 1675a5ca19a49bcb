import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from asp_norms import Repository, Share, learn
from benchmarks.norms import aspal
from undershare.norms.scores import scores
from undershare.norms.worlds import CONTEXTS, World, blocked

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/norms"
ALICE = ["task=norms", f"data.path={EXAMPLE}/history.csv", f"data.groups={EXAMPLE}/groups.csv"]


def test_train_then_evaluate(run, tmp_path):
    model = tmp_path / "model"
    trained = run("train", model, *ALICE)
    assert (trained["errors"], trained["size"], trained["optimal"]) == (0, 2, True)
    assert "when day is weekend." in (model / "rules.txt").read_text()
    assert not any(path.stat().st_mode & 0o077 for path in model.iterdir())

    run("evaluate", tmp_path, "task=norms", f"model.path={model}", f"data.path={EXAMPLE}/later.csv")
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["rules"] == {"specificity": 1, "sensitivity": 1, "accuracy": 1}
    assert (metrics["decisions"], metrics["posts_also_in_training"]) == (20, 0)
    assert pd.read_csv(tmp_path / "decisions.csv")["blocked"].sum() == 4


def test_the_made_up_user_is_scored_on_new_posts(run, tmp_path):
    run("train", tmp_path / "model", "task=norms", "seed=3")
    options = "task=norms", f"model.path={tmp_path}/model"
    metrics = run("evaluate", tmp_path, *options, "seed=3")
    assert metrics["posts_also_in_training"] == 0
    assert metrics["rules"]["specificity"] > 0.3
    with pytest.raises(ValueError, match=r"give data\.path"):
        run("evaluate", tmp_path, *options, "seed=4")


def test_training_again_spares_recorded_decisions(run, tmp_path):
    run("train", tmp_path, *ALICE)
    run("train", tmp_path, *ALICE, "model.leak_cost=2")
    Repository(tmp_path / "norms.db").record(Share(hidden_from=["Bob"]))
    with pytest.raises(ValueError, match="your own changes"):
        run("train", tmp_path, *ALICE)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["task=norms", "model.max_conditions=two"], "max_conditions"),
        (["task=norms", "model.time_limit=soon"], "time_limit"),
        (ALICE[:2], "data.groups"),
        (["experiment=norms_paper", "experiment.noise=[5]"], "between 0 and 1"),
        (["experiment=norms_paper", "experiment.draw=some", "experiment.jobs=1"], "draw"),
    ],
)
def test_a_mistyped_value_is_an_error(run, tmp_path, overrides, message):
    with pytest.raises(ValueError, match=message):
        run("train", tmp_path, *overrides)


def test_multirun(tmp_path):
    sweep = ["--multirun", *ALICE, "model.max_conditions=1,2", f"output={tmp_path}"]
    subprocess.run([sys.executable, ROOT / "train.py", *sweep], check=True, capture_output=True)
    assert len(list(tmp_path.glob("*/norms.db"))) == 2


def test_the_experiment_is_the_same_on_one_process_and_on_two(run, tmp_path):
    small = ["maps=3", "conflicts=[10]", "examples=[0,20]", "completeness=[0.5,1]"]
    options = ["experiment=norms_paper", *(f"experiment.{option}" for option in small)]
    one, two = (run("train", tmp_path, *options, f"experiment.jobs={n}") for n in (1, 2))
    pd.testing.assert_frame_equal(one, two)
    by_examples = one.groupby("examples").mean()
    assert by_examples.loc[0, ["specificity", "sensitivity"]].tolist() == [0, 1]
    assert by_examples.loc[20, "specificity"] > 0.5
    assert len(list(tmp_path.glob("figure*.png"))) == 3


@pytest.mark.parametrize("seed", range(6))
def test_worlds_follow_the_paper_and_learning_equals_the_baseline(seed):
    world = World.generate(seed, 20)
    sizes = world.member.sum(axis=0)
    assert (len(world.member), 2 <= len(sizes) <= 10) == (150, True)
    assert 1 <= sizes.min() <= sizes.max() <= 43
    assert {len(rule.conditions) for rule in world.conflicts} <= {1, 2}
    assert learn(world.groups(), world.history(20), own_rules=world.conflicts).errors == 0

    groups, history = world.groups(0.9), world.history(20, "withheld", noise=0.05)
    assert history[:5] == world.history(5, "withheld", noise=0.05)
    norms = learn(groups, history, only_rules=False, condition_cost=0)
    assert (norms.errors, norms.size) == aspal.optimum(world.people, groups, history)
    table = blocked(norms.rules, world.seen(0.9), world.seen(0.9))
    for share in history:
        row = table[CONTEXTS.index(share.attributes), world.people.index(share.subjects[0])]
        assert norms.blocked(share.subjects, share.attributes) == set(np.array(world.people)[row])


def test_the_scores_are_equations_1_to_3():
    hidden, found = np.array([[1, 1, 0, 0], [1, 0, 1, 0]], bool)
    expected = {"specificity": 1 / 3, "sensitivity": 4 / 7, "accuracy": 0.5}
    assert scores(hidden, found, [1, 2, 3, 4]) == expected
