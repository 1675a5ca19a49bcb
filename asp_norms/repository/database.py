"""The repository's SQLite file: creating it, checking it, and transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from asp_norms.errors import NormsError
from asp_norms.repository.migration import VERSION, create_tables, migrate

_APPLICATION = int.from_bytes(b"PDyn")
_WAIT_SECONDS = 60


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[sqlite3.Connection]:
    """All or nothing. A connection lasts one transaction, so threads and processes can share."""
    address = f"{path.resolve().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as db:
            db.execute("PRAGMA secure_delete = ON")  # What is deleted is overwritten.
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            _check(db, path)
            yield db
            db.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise OSError(f"{path}: {error}") from error
    except sqlite3.DatabaseError as error:
        raise NormsError(f"{path}: not a repository of norms, or damaged ({error})") from error
    except UnicodeEncodeError as error:
        raise NormsError(f"{error.object!a} is not valid Unicode text") from error


def prepare(path: Path) -> None:
    """Create the repository if there is none, and bring an older one up to the current schema."""
    if not path.exists():
        _create(path)
    with transaction(path, write=False) as db:
        is_current = _pragma(db, "user_version") == VERSION
    if not is_current:
        with transaction(path, write=True) as db:
            if _pragma(db, "user_version") < VERSION:  # Another process may have come first.
                migrate(db)
        compact(path)


def compact(path: Path) -> None:
    """Rewrite the file from its live rows, which leaves no stray copy of a deleted one."""
    with transaction(path, write=False) as db:
        db.executescript("VACUUM; BEGIN")


def _create(path: Path) -> None:
    """The file appears whole, so an empty one is always a damaged one."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.execute(f"PRAGMA application_id = {_APPLICATION}")
        create_tables(db)
        content = db.serialize()
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent) as file:  # Only its owner can read it.
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileExistsError):  # Another process has just created it.
            try:
                os.link(file.name, path.resolve())
            except PermissionError:  # FAT has no links.
                path.touch(0o600, exist_ok=False)
                path.write_bytes(content)


def _check(db: sqlite3.Connection, path: Path) -> None:
    if _pragma(db, "application_id") != _APPLICATION:
        if path.stat().st_size == 0:
            advice = "restore it from a backup, or delete it to start again"
            raise NormsError(f"{path}: the repository is damaged: the file is empty; {advice}")
        raise NormsError(f"{path}: not a repository of norms, or damaged")
    if (version := _pragma(db, "user_version")) > VERSION:
        raise NormsError(f"{path}: the repository has version {version}; upgrade to read it")


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchone()[0])
