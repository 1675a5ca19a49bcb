"""The files of an export, in a folder or in an archive. Nothing is unpacked to disk."""

import gzip
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from undershare.errors import InputError

MAX_FILES = 500_000
MAX_GROWTH = 200  # Text shrinks about tenfold when it is packed.
_ALWAYS_ALLOWED_BYTES = 2**24
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)

_Entry = tuple[str, int, Callable[[], Any] | None]  # name, size, and what opens it if it is a file


@dataclass(frozen=True)
class _Member:
    """A file in an archive, with as much of `Path` as the readers use."""

    archive: Path
    inside: PurePosixPath
    opener: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.inside.name

    @property
    def suffix(self) -> str:
        return self.inside.suffix

    def is_file(self) -> bool:
        return True

    def open(self, mode: str) -> IO[bytes]:
        return self.opener()

    def __str__(self) -> str:
        return f"{self.archive}/{self.inside}"


def plain_name(file: Path) -> str:
    """Without what a download or Windows may add: capitals, and the " (1)" of a second copy."""
    return re.sub(r" ?\(\d+\)(?=\.\w+$)", "", file.name.lower())


def is_container(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz"))


@contextmanager
def files_in(path: Path) -> Iterator[list[Path]]:
    """The files of a folder or an archive, which can be read until the block ends."""
    try:
        if path.is_dir():
            yield folder_files(path)
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                entries = (
                    (x.filename, x.file_size, None if x.is_dir() else partial(_unzip, zipped, x))
                    for x in zipped.infolist()
                )
                yield _members(path, entries)
        else:
            with tarfile.open(path) as tar:
                yield _members(
                    path,
                    (
                        (x.name, x.size, partial(tar.extractfile, x) if x.isfile() else None)
                        for x in tar
                    ),
                )
    except _DAMAGE as error:
        raise InputError(path, "not an archive, or damaged; download it again") from error


def folder_files(path: Path) -> list[Path]:
    files: list[Path] = []
    for folder, _, names in os.walk(path):
        files += (Path(folder, name) for name in names)
        _check_count(path, len(files))
    return files


def _members(path: Path, entries: Iterable[_Entry]) -> list[Path]:
    members, room = [], max(MAX_GROWTH * path.stat().st_size, _ALWAYS_ALLOWED_BYTES)
    for count, (name, size, opener) in enumerate(entries, 1):
        _check_count(path, count)
        if (room := room - size) < 0:
            raise InputError(path, f"it unpacks to over {MAX_GROWTH} times its size, the limit")
        if opener:
            members.append(_Member(path, PurePosixPath(name.replace("\\", "/")), opener))
    return cast(list[Path], members)


def _check_count(path: Path, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(path, f"it holds over {MAX_FILES:,} files, the limit")


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # Python puts no bound on what one block of the other methods unpacks to.
    if member.flag_bits & 1 or member.compress_type > zipfile.ZIP_DEFLATED:
        cause = "it has a password or an unusual compression; unpack it, and name the folder"
        raise InputError(Path(str(archive.filename)), cause)
    return archive.open(member)
