"""The wheel, installed outside the checkout and run from a folder with a `conf` of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PACKAGES = {"asp_norms", "minexp", "token_mtl", "undershare"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = "hatchling", "build", "-t", "wheel", "-d", folder
    subprocess.run([sys.executable, "-m", *build], cwd=ROOT, check=True)
    install = "pip", "install", "--no-deps", "--no-index", "--target", folder / "site"
    subprocess.run([sys.executable, "-m", *install, *folder.glob("*.whl")], check=True)
    return folder / "site"


@pytest.fixture
def undershare(site, tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "__init__.py").write_text("raise SystemExit('the wrong conf')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(site)])}

    def undershare(*arguments):
        command = [site / "bin" / "undershare", *arguments]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return undershare


def test_it_holds_the_four_typed_packages_and_nothing_else(site):
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == PACKAGES | {
        "bin"
    }
    assert {path.parent.name for path in site.glob("*/py.typed")} == PACKAGES


def test_train_and_evaluate(undershare, tmp_path):
    posts = f"data.path={EXAMPLES}/posts.csv"
    undershare("train", posts, "features.encoder=null", "output=m")
    undershare("evaluate", posts, "model.path=m", "output=e")
    assert json.loads((tmp_path / "e" / "metrics.json").read_text())["rows"] == 10


def test_norms_and_check(undershare):
    undershare("norms", "join", "Family", "mum")
    undershare("norms", "circle", "Family", "family")
    undershare("norms", "record", "--text", "I have asthma", "--not", "Family")
    printed = undershare("check", "I have been diagnosed with anaemia", "--repository", "norms.db")
    assert "Remove mum [norm]" in printed


def test_minimize_and_audit(undershare, tmp_path):
    rules = EXAMPLES / "benefits.yaml"
    undershare("minimize", rules, EXAMPLES / "benefits.csv", "-o", "forms.csv")
    assert "prove all that they claim" in undershare("minimize", rules, "forms.csv", "--verify")
    undershare("audit", EXAMPLES / "posts.csv", "-o", "report.html")
    assert "<script" in (tmp_path / "report.html").read_text("utf-8")
