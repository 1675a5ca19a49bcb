import json
import os
import shutil
import sys

import pytest
from hydra import compose, initialize_config_dir
from playwright.sync_api import sync_playwright

from undershare import console
from undershare.cli.launch import CONFIGS, run_task
from undershare.cli.main import main
from undershare.posts.labelled import splits as token_data


@pytest.fixture(scope="session")
def few_bundled_posts(posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("bundled") / "posts.jsonl"
    path.write_text("".join(json.dumps(post) + "\n" for post in posts[:1200]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(token_data, "BUNDLED_POSTS", path)
        yield


@pytest.fixture(scope="session")
def simple_posts(posts):
    """The bundled posts that have only these ten labels, which train many times faster."""
    labels = {"neutral", "age", "salary", "family", "religion", "education", "treatment"}
    labels |= {"contact", "drug_alcohol", "passing_away"}
    simple = [post for post in posts if labels.issuperset(post["labels"])]
    return [x for i, x in enumerate(simple) if x["labels"] != ["neutral"] or i % 8 == 0][:300]


@pytest.fixture(scope="session")
def run(few_bundled_posts):
    """Run a task in this process, on the real configs. Fewer bundled posts keep that quick."""

    def run(command, output, *overrides):
        with initialize_config_dir(str(CONFIGS), version_base="1.3"):
            config = compose(command, list(overrides))
        return run_task(command, config, output)

    return run


@pytest.fixture(scope="session")
def default_model(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    run("train", folder)
    return folder


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Without it a test is skipped, except in CI.

    Playwright keeps an event loop running, which would disturb the tests of other modules.
    """
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("no Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `undershare ...` in this process, in `tmp_path`. It returns what was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(console, "prepare", lambda: None)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["undershare", *map(str, arguments)])
        main()
        return capsys.readouterr().out

    return command
