import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A copy of the release's files as the working folder, since opening one may migrate it."""
    folder = shutil.copytree(Path(__file__).parent / "stored", tmp_path / "stored")
    monkeypatch.chdir(folder)
    return folder
