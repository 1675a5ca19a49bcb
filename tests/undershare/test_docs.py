import re
from pathlib import Path

import pytest
import torch

from token_mtl import Detector, Taxonomy

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/check.md"])
def test_the_python_examples_run(page, default_model, tmp_path, monkeypatch):
    (tmp_path / "my-model").symlink_to(default_model)
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert set(names["detector"].taxonomy.labels) >= set(Taxonomy.load().labels)


@pytest.mark.parametrize("page", ["features", "saving", "gpu", "evaluation", "own-aspects"])
def test_the_examples_on_encoders_and_evaluation_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_the_example_files_train(run, tmp_path):
    examples = ROOT / "examples"
    run(
        "train",
        tmp_path,
        f"data.path={examples}/posts.csv",
        f"data.taxonomy={examples}/taxonomy.yaml",
    )
    assert Detector.load(tmp_path).taxonomy.groups == ("health", "health", "money", "money")
