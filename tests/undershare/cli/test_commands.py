"""The commands and the package, from outside."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
MAIN = "from undershare.cli.main import main; main()"


def python(*arguments, cwd):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_train_then_evaluate_on_the_bundled_posts(tmp_path):
    trained = python(ROOT / "train.py", "features.encoder=null", "features.words=300", cwd=tmp_path)
    assert (trained.returncode, trained.stderr) == (0, "")
    assert "S@1" in trained.stdout
    (model,) = tmp_path.glob("outputs/*")
    scored = python(ROOT / "evaluate.py", f"model.path={model}", "output=e", cwd=tmp_path)
    assert (scored.returncode, scored.stderr) == (0, "")
    before, after = (json.loads((f / "metrics.json").read_text()) for f in (model, tmp_path / "e"))
    assert after["S@3"] == pytest.approx(before["S@3"], abs=0.01)


@pytest.mark.parametrize(
    ("script", "override", "message"),
    [
        ("train.py", "data.path=posts (1).csv", "try quotes"),
        ("train.py", "data.pth=x", "data.pth"),
        ("train.py", "features.meta=flase", "meta"),
        ("evaluate.py", "model.path=nowhere", "nowhere: there is no model"),
    ],
)
def test_a_mistake_is_one_line(script, override, message, tmp_path):
    result = python(ROOT / script, override, cwd=tmp_path)
    assert result.returncode == 1
    assert re.fullmatch(f"error: .*{message}.*\n", result.stderr)


@pytest.mark.parametrize(
    ("library", "absent"),
    [
        ("token_mtl", "asp_norms minexp cvxpy clingo"),
        ("asp_norms", "token_mtl minexp torch cvxpy"),
        ("minexp", "token_mtl asp_norms torch clingo"),
    ],
)
def test_a_library_imports_lazily_and_stands_alone(library, absent):
    program = f"""
import sys, {library} as library
assert not {{"torch", "cvxpy", "clingo"}} & set(sys.modules)
[getattr(library, name) for name in library.__all__]
print(set("undershare hydra {absent}".split()) & set(sys.modules))
"""
    assert python("-c", program, cwd=ROOT).stdout == "set()\n"


def test_a_sweep_runs_under_the_joblib_launcher_and_its_mistakes_are_one_line(tmp_path):
    sweep = ROOT / "train.py", "-m", "hydra/launcher=joblib", "seed=0,1", "output=sweep"
    posts = f"data.path={ROOT}/examples/posts.csv", "features.encoder=null"
    assert python(*sweep, *posts, cwd=tmp_path).returncode == 0
    assert len(list(tmp_path.glob("sweep/*/model.safetensors"))) == 2
    failed = python(*sweep, "data.path=missing.csv", cwd=tmp_path)
    assert (failed.returncode, failed.stderr) == (1, "error: missing.csv: there is no such file\n")


@pytest.mark.parametrize("command", ["", "check", "audit", "redact", "minimize", "norms"])
def test_help_shows_examples_and_imports_nothing_heavy(command):
    result = python("-X", "importtime", "-c", MAIN, *command.split(), "--help", cwd=ROOT)
    assert f"  undershare {command}" in result.stdout.partition("example")[2]
    assert not re.search(r"\| +(torch|pandas|numpy|hydra|clingo)$", result.stderr, re.MULTILINE)


def test_check_starts_without_the_slow_libraries_and_says_nothing_else():
    slow = '{"transformers", "pytorch_lightning", "hydra", "clingo"}'
    program = f"{MAIN}; import sys; assert not {slow} & set(sys.modules)"
    python("-c", MAIN, "check", "warm the cache", cwd=ROOT)
    result = python("-c", program, "check", "--json", "I turn forty today", cwd=ROOT)
    assert (result.returncode, result.stderr) == (0, "")
    assert "age" in [aspect["name"] for aspect in json.loads(result.stdout)["aspects"]]


def test_with_no_network_and_no_encoder_one_line_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    result = python("-c", MAIN, "check", "hello", cwd=ROOT)
    assert result.returncode == 1
    assert re.fullmatch("error: .*connect to the internet.*\n", result.stderr)
