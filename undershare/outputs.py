"""Writing results: atomically, and for their owner's eyes alone."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from boltons.fileutils import atomic_save

from undershare.errors import InputError


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    existing = [path for path in outputs if path.exists()]
    for path in inputs:
        if any(path.exists() and path.samefile(output) for output in existing):
            raise InputError(path, "the results would overwrite this input; choose another output")


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears under its name only if the block ends without an error."""
    if path.is_dir():
        raise InputError(path, "this is a folder; name a file to write")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_save(str(path), file_perms=0o600, overwrite_part=True) as file:
        yield file


def write_json(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps(content, indent=2, allow_nan=False) + "\n"
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with private_file(path) as file:
        file.write(content)
