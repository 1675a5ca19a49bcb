import pandas as pd
import pytest

from token_mtl import Detector
from undershare.errors import InputError, UsageError

PETS = [
    "My beagle ate another sock",
    "took the cat to the vet and she screamed the whole way",
    "our new puppy has chewed every rug we own",
    "my rabbit got through the laptop charger",
    "my kitten has discovered the curtains",
    "walking my dog in the rain again",
]


def table(texts, labels):
    return pd.DataFrame({"text": texts, "labels": labels}).to_csv(index=False)


def test_the_extended_model_works_in_the_commands(run, write, command, default_model, tmp_path):
    path = write("own.csv", table([*PETS, "hot dog for lunch"], ["pets"] * 6 + [""]))
    base = f"model.path={default_model}"
    assert run("train", tmp_path / "m", "task=extend", f"data.path={path}", base) == {"pets": 6}
    labels = Detector.load(default_model).taxonomy.labels
    assert Detector.load(tmp_path / "m").taxonomy.labels == (*labels, "pets")
    assert "pets" in command("check", "my puppy chewed the sofa", "--model", tmp_path / "m")


def test_mistakes_name_the_file_and_overwrite_nothing(run, write, default_model, tmp_path):
    path = write("own.csv", table(PETS[:3], ["pets"] * 3))
    settings = "task=extend", f"data.path={path}", f"model.path={default_model}"
    with pytest.raises(InputError, match=r"own.csv: 'pets' needs at least 5"):
        run("train", tmp_path / "m", *settings)
    with pytest.raises(InputError, match="would overwrite this input"):
        run("train", default_model, *settings)
    with pytest.raises(UsageError, match=r"data.path must name"):
        run("train", tmp_path / "m", "task=extend")
