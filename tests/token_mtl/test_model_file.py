import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from tests.token_mtl.small_detector import small_detector
from token_mtl import Detector, TokenError

RELEASED = Path(__file__).parents[1] / "release" / "stored"


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    folder = tmp_path_factory.mktemp("current")
    small_detector().save(folder)
    return folder


def rewritten(source, folder, change):
    """A copy of a model after `change(description, tensors)`."""
    with safe_open(source / "model.safetensors", "pt") as file:
        description = json.loads(file.metadata()["token_mtl"])
    tensors = load_file(source / "model.safetensors")
    change(description, tensors)
    save_file(tensors, folder / "model.safetensors", {"token_mtl": json.dumps(description)})
    return folder


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d, _: d.update(version=3), "needs a newer undershare"),
        (lambda d, _: d.pop("taxonomy"), "damaged"),
        (lambda d, _: d.pop("checksum"), "damaged"),
        (lambda d, _: d["features"]["scales"].update(words=9), "damaged"),
        (lambda _, t: t["head.L"][-1].zero_(), "damaged"),
    ],
)
def test_a_changed_model_is_refused(current, tmp_path, change, message):
    assert Detector.load(rewritten(current, tmp_path, lambda *_: None))
    with pytest.raises(TokenError, match=message):
        Detector.load(rewritten(current, tmp_path, change))


@pytest.mark.parametrize("model", ["words-model", "table-model", "encoder-model", "tuned-model"])
@pytest.mark.parametrize("value", [0, torch.nan])
@pytest.mark.parametrize("prefix", ["", "head.", "head.L", "head.S", "calibration."])
def test_format_1_with_blanked_weights_is_refused(model, prefix, value, tmp_path):
    def blank(_, tensors):
        for name in tensors:
            if name.startswith(prefix):
                tensors[name].fill_(value)

    with pytest.raises(TokenError, match="damaged"):
        Detector.load(rewritten(RELEASED / model, tmp_path, blank))


@pytest.mark.parametrize("model", ["words-model", "encoder-model", "tuned-model"])
def test_format_1_whose_file_ends_in_zeros_is_refused(model, tmp_path):
    path = Path(shutil.copy(RELEASED / model / "model.safetensors", tmp_path))
    path.write_bytes(path.read_bytes()[:-4096] + bytes(4096))
    with pytest.raises(TokenError, match="damaged"):
        Detector.load(tmp_path)


def test_format_1_may_have_no_weight_for_a_word_but_not_for_the_embedding(tmp_path):
    model = RELEASED / "encoder-model"
    assert Detector.load(rewritten(model, tmp_path, lambda _, t: t["head.L"][-5:].zero_()))
    with pytest.raises(TokenError, match="damaged"):
        Detector.load(rewritten(model, tmp_path, lambda _, t: t["head.L"][9].zero_()))


def test_format_1_notices_another_encoder(tmp_path):
    def change(description, _):
        description["features"]["encoder"]["probe"].reverse()

    with pytest.raises(TokenError, match="has changed since"):
        Detector.load(rewritten(RELEASED / "encoder-model", tmp_path, change))


@pytest.mark.parametrize("kept", [0, 5, 200, -1])
def test_a_file_that_was_cut_off(current, tmp_path, kept):
    (tmp_path / "model.safetensors").write_bytes(
        (current / "model.safetensors").read_bytes()[:kept]
    )
    with pytest.raises(TokenError, match="damaged"):
        Detector.load(tmp_path)


def test_loading_leaves_the_random_state_alone(current):
    before = torch.get_rng_state()
    Detector.load(current)
    assert torch.equal(torch.get_rng_state(), before)
