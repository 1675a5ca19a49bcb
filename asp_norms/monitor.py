"""The platform monitor: keeping the repository in step with what a platform exports."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from asp_norms.database import read_groups, read_shares, unused_id, write_share
from asp_norms.errors import NormsError
from asp_norms.knowledge import Groups
from asp_norms.share import Share, names


@dataclass(frozen=True)
class Changes:
    """The memberships that an import added and removed, as (group, person)."""

    joined: list[tuple[str, str]]
    left: list[tuple[str, str]]


def sync_groups(
    db: sqlite3.Connection, groups: Groups, people: Iterable[str], platform: str, export: str
) -> Changes:
    before = _memberships(db)
    named = [(name,) for name in names(groups, "groups")]
    db.execute("DELETE FROM members WHERE platform = ? AND export = ?", [platform, export])
    db.executemany(
        "DELETE FROM members WHERE platform = ? AND name = ?", [(platform, g) for g in groups]
    )
    rows: list[tuple[str | None, str]] = [(None, person) for person in names(people, "people")]
    rows += [(group, person) for group in groups for person in names(groups[group], group)]
    db.executemany(
        "INSERT INTO members VALUES (?, ?, ?, ?)", [(*r, platform, export) for r in rows]
    )
    db.execute(
        """DELETE FROM groups WHERE tag IS NULL AND name NOT IN (
            SELECT name FROM members WHERE name NOT NULL
            UNION SELECT about FROM rules WHERE own UNION SELECT hidden_from FROM rules WHERE own
        )"""
    )
    db.executemany("INSERT OR IGNORE INTO groups (name) VALUES (?)", named)
    after = _memberships(db)
    return Changes(sorted(after - before), sorted(before - after))


def sync_history(db: sqlite3.Connection, history: Iterable[Share], overwrite: bool) -> int:
    """Returns how many posts were new or had changed. Exceptions that were marked stay marked."""
    stored = {share.id: share for share in read_shares(db)}
    copies: Counter[str] = Counter()
    changed = 0
    for share in history:
        id = share.id
        if id is None:
            digest = _digest(share)
            copies[digest] += 1
            id = digest if copies[digest] == 1 else f"{digest}-{copies[digest]}"
        old = stored.get(id)
        if old and not overwrite and _topic(old) != _topic(share):
            cause = "with other subjects or attributes; change the id, or ask to overwrite"
            raise NormsError(f"there is a post {id!r} already, {cause}")
        new = replace(
            share, id=id, exceptions=[*(old.exceptions if old else ()), *share.exceptions]
        )
        if new != old:
            write_share(db, new)
            stored[id] = new
            changed += 1
    return changed


def forget_digest(db: sqlite3.Connection, share: Share) -> None:
    """Rename a post that is named by its content, from which an erased name could be guessed."""
    if str(share.id).startswith(_digest(share)):
        db.execute("UPDATE posts SET id = ? WHERE id = ?", [unused_id(db), share.id])


def _topic(share: Share) -> object:
    return set(share.subjects), share.conditions


def _digest(share: Share) -> str:
    """A name for a post that has none, so that a second import knows it again."""
    parts = share.subjects, share.conditions, share.shared_with, share.hidden_from
    content = json.dumps([sorted(part) for part in parts])
    return hashlib.blake2b(content.encode(), digest_size=6).hexdigest()


def _memberships(db: sqlite3.Connection) -> set[tuple[str, str]]:
    return {(group, person) for group, members in read_groups(db).items() for person in members}
