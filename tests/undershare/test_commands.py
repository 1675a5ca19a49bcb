"""The commands and the package, from outside."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def python(*arguments, cwd):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_train_then_evaluate_with_no_settings(tmp_path):
    trained = python(ROOT / "train.py", cwd=tmp_path)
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
        ("train.py", "data.path=missing.csv", "missing.csv: there is no such file"),
        ("train.py", "data.path=posts (1).csv", "try quotes"),
        ("train.py", "data.pth=x", "data.pth"),
        ("train.py", "features.meta=flase", "meta"),
        ("train.py", "solver.mu=0", "mu must be above 0"),
        ("evaluate.py", "model.path=nowhere", "nowhere: there is no model"),
    ],
)
def test_a_mistake_is_one_line(script, override, message, tmp_path):
    result = python(ROOT / script, override, cwd=tmp_path)
    assert result.returncode == 1
    assert re.fullmatch(f"error: .*{message}.*\n", result.stderr)


def test_the_library_imports_lazily_and_stands_alone():
    program = """
import sys, token_mtl
assert "torch" not in sys.modules
token_mtl.TokenClassifier
assert not {"pytorch_lightning", "transformers"} & set(sys.modules)
[getattr(token_mtl, name) for name in token_mtl.__all__]
print({"undershare", "hydra", "cvxpy"} & set(sys.modules))
"""
    assert python("-c", program, cwd=ROOT).stdout == "set()\n"


def test_the_wheel_trains_beside_another_conf_package(tmp_path):
    assert (
        python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT).returncode == 0
    )
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.glob("*[!o]")} == {"token_mtl", "undershare"}
    (site / "conf").mkdir()
    (site / "conf" / "__init__.py").touch()
    main = "from undershare.cli import main; main()"
    result = python("-c", main, "train", "features.encoder=null", "output=m", cwd=site)
    assert (result.returncode, result.stderr) == (0, "")
    assert (site / "m" / "model.safetensors").is_file()
