"""Files written: never over an input, whole or absent, and with errors that name them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from undershare.errors import InputError
from undershare.outputs import private_file, refuse_overwriting, write_bytes

ROOT = Path(__file__).parents[2]


def python(program, *arguments, **streams):
    preamble = "import sys; from pathlib import Path; from undershare import console, outputs\n"
    command = [sys.executable, "-c", preamble + program, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, stderr=subprocess.PIPE, check=False, **streams)


@pytest.fixture(params=["linked", "copied"])
def system(request, monkeypatch):
    """Linux names an unnamed file by a link. Other systems copy it."""
    if request.param == "copied":
        monkeypatch.setattr(os, "O_TMPFILE", 0, raising=False)


@pytest.mark.parametrize(
    "spelling",
    ["in.csv", "./in.csv", "new/../in.csv", "a/b/../../here/in.csv", "soft.csv", "hard.csv"],
)
def test_no_spelling_overwrites_an_input(write, tmp_path, monkeypatch, spelling):
    source = write("in.csv", "mine")
    monkeypatch.chdir(tmp_path)
    Path("here").symlink_to(".")
    Path("soft.csv").symlink_to("in.csv")
    Path("hard.csv").hardlink_to("in.csv")
    with pytest.raises(InputError, match="would overwrite this input"):
        refuse_overwriting([source], [Path("other.csv"), Path(spelling)])
    with pytest.raises(InputError, match="would overwrite this input"):
        refuse_overwriting([Path(spelling)], [source])
    refuse_overwriting([source], [Path("new/in.csv")])


def test_two_results_cannot_share_a_file(tmp_path):
    with pytest.raises(InputError, match="two results"):
        refuse_overwriting([], [tmp_path / "a.csv", tmp_path / "x/../a.csv"])


@pytest.mark.usefixtures("system")
def test_two_writers_of_one_path_each_leave_a_whole_file(tmp_path):
    path = tmp_path / "out.csv"
    with private_file(path) as slow:
        slow.write(b"slow " * 10_000)
        write_bytes(path, b"quick")
        assert path.read_bytes() == b"quick"
        slow.write(b"end")
    assert path.read_bytes() == b"slow " * 10_000 + b"end"
    assert list(tmp_path.iterdir()) == [path]
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_killed_run_leaves_nothing(tmp_path):
    program = """
import os
with outputs.private_file(Path(sys.argv[1])) as file:
    file.write(b"secret" * 100_000)
    os.kill(os.getpid(), 9)
"""
    assert python(program, tmp_path / "out.csv").returncode == -9
    assert not list(tmp_path.iterdir())


def test_a_write_that_fails_names_its_own_file_and_keeps_the_old_one(write, tmp_path):
    program = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
first, second = map(outputs.private_file, map(Path, sys.argv[1:]))
with console.reported(), first as file, second:
    file.write(bytes(100_000))
"""
    old = write("first.csv", "old")
    result = python(program, old, tmp_path / "second.csv")
    assert (result.returncode, result.stderr.decode()) == (1, f"error: {old}: File too large\n")
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_only_a_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(InputError, match="a folder or a device"):
            write_bytes(path, b"")


@pytest.mark.parametrize("lines", [1, 100_000])
def test_a_closed_pipe_ends_quietly(lines):
    reading, writing = os.pipe()
    os.close(reading)
    result = python(f"with console.reported(): print('line\\n' * {lines})", stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_a_full_standard_output_is_one_line(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        result = python("with console.reported(): print('line')", stdout=full)
    assert result.stderr == b"error: standard output: No space left on device\n"
