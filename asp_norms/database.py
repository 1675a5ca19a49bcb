"""The repository's SQLite file: opening it, transactions, and rows to and from objects."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from asp_norms.errors import NormsError
from asp_norms.rule import Rule
from asp_norms.share import Share

VERSION = 1

_APPLICATION = int.from_bytes(b"PDyn")
_WAIT_SECONDS = 60
_SHARE_FIELDS = ("subjects", "attributes", "shared_with", "hidden_from", "exceptions")


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[sqlite3.Connection]:
    """All or nothing. A connection lasts one transaction, so threads and processes can share."""
    address = f"{path.resolve().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as db:
            db.execute("PRAGMA secure_delete = ON")  # What is deleted is overwritten.
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db
            db.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise OSError(f"{path}: {error}") from error
    except sqlite3.DatabaseError as error:
        raise NormsError(f"{path}: not a repository of norms, or damaged ({error})") from error


def prepare(path: Path) -> None:
    """Create the repository if there is none, and check that what is there is one."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    with transaction(path, write=path.stat().st_size == 0) as db:
        if not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            # `executescript` would commit first, and let another process see half a schema.
            for statement in (files(__package__) / "schema.sql").read_text("utf-8").split(";\n"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {_APPLICATION}")
            db.execute(f"PRAGMA user_version = {VERSION}")
        application, version = db.execute(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    if application != _APPLICATION:
        raise NormsError(f"{path}: not a repository of norms")
    if version > VERSION:
        raise NormsError(f"{path}: the repository has version {version}; upgrade to read it")


def compact(path: Path) -> None:
    """Rewrite the file from its live rows, which leaves no stray copy of a deleted one."""
    with transaction(path, write=False) as db:
        db.executescript("VACUUM; BEGIN")


def read_groups(db: sqlite3.Connection) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {
        name: [] for (name,) in db.execute("SELECT name FROM groups ORDER BY name")
    }
    query = "SELECT DISTINCT name, person FROM members WHERE name NOT NULL ORDER BY person"
    for name, person in db.execute(query):
        groups[name].append(person)
    return groups


def read_shares(db: sqlite3.Connection, id: str | None = None) -> list[Share]:
    """The whole history, or one post of it."""
    where = "?1 IS NULL" if id is None else "id = ?1"
    query = f"SELECT id, {', '.join(_SHARE_FIELDS)} FROM posts WHERE {where} ORDER BY number"
    return [
        Share(**dict(zip(_SHARE_FIELDS, map(json.loads, fields), strict=True)), id=post)
        for post, *fields in db.execute(query, [id])
    ]


def write_share(db: sqlite3.Connection, share: Share) -> None:
    """A post that is already there keeps its place in the history."""
    columns = ", ".join(_SHARE_FIELDS)
    db.execute(
        f"INSERT INTO posts (id, {columns}) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
        f" ON CONFLICT (id) DO UPDATE SET ({columns}) = (?2, ?3, ?4, ?5, ?6)",
        [share.id, *(json.dumps(getattr(share, name)) for name in _SHARE_FIELDS)],
    )


def unused_id(db: sqlite3.Connection) -> str:
    """A number that no post has, and that no erased post was given."""
    (number,) = db.execute("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence").fetchone()
    while db.execute("SELECT 1 FROM posts WHERE id = ?", [f"post-{number}"]).fetchone():
        number += 1
    return f"post-{number}"


def read_rules(db: sqlite3.Connection, *, own: bool) -> tuple[Rule, ...]:
    query = "SELECT about, hidden_from, attributes FROM rules WHERE own = ? ORDER BY rowid"
    return tuple(Rule(a, b, json.loads(when)) for a, b, when in db.execute(query, [own]))


def write_rules(db: sqlite3.Connection, rules: Iterable[Rule], *, own: bool) -> None:
    db.execute("DELETE FROM rules WHERE own = ?", [own])
    rows = [(rule.about, rule.hidden_from, json.dumps(rule.when), own) for rule in rules]
    db.executemany("INSERT OR IGNORE INTO rules VALUES (?, ?, ?, ?)", rows)
