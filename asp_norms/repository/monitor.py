"""The platform monitor: keeping the repository in step with what a platform exports."""

import hashlib
import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from asp_norms.errors import NormsError
from asp_norms.knowledge import Groups
from asp_norms.repository.posts import Posts
from asp_norms.repository.tables import read_groups, read_rules
from asp_norms.share import Share, names

_DIGEST_ID = re.compile(r"[0-9a-f]{12}(-\d+)?")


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
    in_rules = [group for rule in read_rules(db, own=True) for group in rule.groups]
    db.execute(
        """DELETE FROM groups WHERE tag IS NULL AND name NOT IN (
            SELECT name FROM members WHERE name NOT NULL UNION SELECT value FROM json_each(?)
        )""",
        [json.dumps(in_rules)],
    )
    db.executemany("INSERT OR IGNORE INTO groups (name) VALUES (?)", named)
    after = _memberships(db)
    return Changes(sorted(after - before), sorted(before - after))


def sync_history(posts: Posts, history: Iterable[Share], overwrite: bool) -> int:
    """Returns how many posts were new or had changed. Exceptions that were marked stay marked."""
    stored = posts.outlines()
    imported = {(post.id, post.source) for post in stored}
    unclaimed = Counter(post.source for post in stored)
    unsourced = defaultdict(list)
    for post in stored:
        if post.source == "":
            unsourced[_topic(post)].append(str(post.id))

    changed = 0
    for share in history:
        source = _digest(share)
        if share.id is not None:
            if (share.id, source) not in imported:
                changed += _update(posts, replace(share, source=source), overwrite)
        elif unclaimed[source]:  # The same record twice is two posts.
            unclaimed[source] -= 1
        elif twin := _claim_twin(posts, unsourced[_topic(share)], share):
            posts.write(replace(twin, source=source))
        else:
            ids = (f"{source}-{copy}" if copy > 1 else source for copy in count(1))
            posts.write(replace(share, id=next(x for x in ids if x not in posts), source=source))
            changed += 1
    return changed


def forget_source(db: sqlite3.Connection, posts: Posts, share: Share) -> None:
    """Drop the digest of an imported post, from which an erased name could be guessed."""
    if share.source is not None:
        id = posts.unused_id() if is_named_by_digest(str(share.id)) else share.id
        db.execute("UPDATE posts SET id = ?, source = '' WHERE id = ?", [id, share.id])


def is_named_by_digest(id: str) -> bool:
    return bool(_DIGEST_ID.fullmatch(id))


def _update(posts: Posts, share: Share, overwrite: bool) -> bool:
    """Write a post that has an id, and say whether that changed anything but its source."""
    if str(share.id) not in posts:
        posts.write(share)
        return True
    old = posts[str(share.id)]
    if not overwrite and _topic(old) != _topic(share):
        cause = "with other subjects or attributes; change the id, or ask to overwrite"
        raise NormsError(f"there is a post {share.id!r} already, {cause}")
    exceptions = [*old.exceptions, *share.exceptions]
    new = replace(share, exceptions=exceptions, date=share.date or old.date)
    posts.write(replace(new, note=share.note or old.note))
    return _content(new) != _content(old) or set(new.exceptions) != set(old.exceptions)


def _claim_twin(posts: Posts, ids: list[str], share: Share) -> Share | None:
    """Among imported posts whose source is not known, one that has the same decisions.

    People who have since been added or erased are on one side only, and are not compared.
    """
    shared, hidden = set(share.shared_with), set(share.hidden_from)
    for id in ids:
        post = posts[id]
        agree = shared.intersection(post.shared_with) or hidden.intersection(post.hidden_from)
        if agree and shared.isdisjoint(post.hidden_from) and hidden.isdisjoint(post.shared_with):
            ids.remove(id)
            return post
    return None


def _topic(share: Share) -> object:
    return frozenset(share.subjects), share.conditions


def _content(share: Share) -> str:
    parts = share.subjects, share.conditions, share.shared_with, share.hidden_from
    return json.dumps([sorted(part) for part in parts])


def _digest(share: Share) -> str:
    """What a second import knows a post by: its source if it has one, or else its content."""
    record = share.source or _content(share)
    return hashlib.blake2b(record.encode(errors="replace"), digest_size=6).hexdigest()


def _memberships(db: sqlite3.Connection) -> set[tuple[str, str]]:
    return {(group, person) for group, members in read_groups(db).items() for person in members}
