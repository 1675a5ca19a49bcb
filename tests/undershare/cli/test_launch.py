"""Paths on Hydra's command line."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from undershare.errors import UsageError

TRAIN = Path(__file__).parents[3] / "train.py"


@pytest.mark.parametrize(
    ("command", "task", "empty"),
    [
        ("train", "token", ""),
        ("train", "token", "[]"),
        ("train", "token", "[a.csv,'']"),
        ("train", "norms", ""),
        ("train", "rules", "' '"),
        ("evaluate", "token", ""),
        ("evaluate", "norms", ""),
        ("evaluate", "minexp", ""),
    ],
)
def test_an_empty_path_is_an_error(run, tmp_path, command, task, empty):
    with pytest.raises(UsageError, match=r"data\.path is empty"):
        run(command, tmp_path, f"task={task}", f"data.path={empty}")


def test_any_file_name_works_and_so_does_the_advice_on_quotes(write, tmp_path):
    write("jo's (1).csv", "id,aspect,shared_with,hidden_from\n1,salary,Sam,Kit\n2,age,Sam;Kit,\n")
    write('Zoë, "all".csv', "group,person\nFamily,Sam\nWork,Kit\n")
    files = ["data.path=jo's (1).csv", 'data.groups=Zoë, "all".csv']

    def train(output):
        command = [sys.executable, TRAIN, "task=norms", *files, output]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    (advice,) = shlex.split(train("output=jo's model").stderr.partition("try quotes: ")[2])
    assert train(advice).stderr == ""
    assert "Work" in (tmp_path / "jo's model" / "rules.txt").read_text()
