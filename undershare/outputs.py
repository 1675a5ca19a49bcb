"""Writing results: whole or not at all, never over an input, and readable by their owner alone."""

import io
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from undershare.errors import InputError


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raise `InputError` if an output is an input under any spelling, or is named twice."""
    targets = set()
    for output in outputs:
        if _real(output) in targets:
            raise InputError(output, "two results would be written to this one file")
        targets.add(_real(output))
    existing = [target for target in targets if target.exists()]
    if not existing:
        return
    for path in inputs:
        if _real(path).exists() and any(map(_real(path).samefile, existing)):
            raise InputError(path, "the results would overwrite this input; choose another output")


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that appears at `path` only if the block ends without an error.

    Until then the file has no name. So a killed run leaves nothing behind, and runs that share an
    output cannot disturb each other.
    """
    target = _real(path)
    if target.exists() and not target.is_file():
        raise InputError(path, "this is a folder or a device; name a file to write")
    with _blaming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor = _open_unnamed(target.parent)
    with io.BufferedRandom(_Output(descriptor, path)) as file:
        yield file
        with _blaming(path):
            _publish(file, target)


def write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps(content, indent=2, allow_nan=False) + "\n"
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with private_file(path) as file:
        file.write(content)


class _Output(io.FileIO):
    """A file whose errors, such as a full disk, name the path that it is meant for."""

    def __init__(self, descriptor: int, path: Path) -> None:
        super().__init__(descriptor, "r+")
        self.path = path

    def write(self, content: Any) -> int:
        with _blaming(self.path):
            return super().write(content)


def _real(path: Path) -> Path:
    """Without links and `..`, also where a folder on the way does not exist yet."""
    return Path(os.path.realpath(path))


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _open_unnamed(folder: Path) -> int:
    with suppress(AttributeError, OSError):  # Only Linux has this flag, on most file systems.
        return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
    with tempfile.TemporaryFile(dir=folder) as file:
        return os.dup(file.fileno())


def _publish(file: IO[bytes], target: Path) -> None:
    """Give the finished file a name of its own, and then move that over the target."""
    file.flush()
    os.fsync(file.fileno())
    part = target.with_name(f".{uuid4().hex}.part")
    try:
        try:
            # Python follows this link only in the form of the call that takes a descriptor.
            os.link(f"/proc/self/fd/{file.fileno()}", part, src_dir_fd=file.fileno())
        except (OSError, NotImplementedError):
            _copy(file, part)
        part.replace(target)
    finally:
        part.unlink(missing_ok=True)


def _copy(file: IO[bytes], path: Path) -> None:
    path.touch(0o600)
    with path.open("wb") as copy:
        file.seek(0)
        shutil.copyfileobj(file, copy)
        copy.flush()
        os.fsync(copy.fileno())
