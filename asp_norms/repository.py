"""The PD repository, and the loop that keeps its rules in step with the user's decisions."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from asp_norms import database, monitor
from asp_norms.database import read_groups, read_rules, read_shares, write_rules, write_share
from asp_norms.errors import NormsError
from asp_norms.knowledge import Groups, Knowledge, check_groups
from asp_norms.learner.search import Hypothesis
from asp_norms.norms import Norms
from asp_norms.rule import Rule
from asp_norms.settings import Settings
from asp_norms.share import Share, names


class Repository:
    """One SQLite file, which is created if it is missing, unless `create` is false.

    Each method is one transaction. A change is committed before the rules are relearned, so a
    process that dies while learning loses nothing: the next to ask for the norms learns them.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = True) -> None:
        self.path = Path(path)
        if not create and not self.path.exists():
            raise NormsError(f"{self.path}: there is no such repository")
        database.prepare(self.path)

    def groups(self) -> dict[str, list[str]]:
        with database.transaction(self.path, write=False) as db:
            return read_groups(db)

    def tags(self) -> dict[str, str]:
        """The tag of each group that has one."""
        with database.transaction(self.path, write=False) as db:
            return dict(db.execute("SELECT name, tag FROM groups WHERE tag NOT NULL ORDER BY name"))

    def people(self) -> list[str]:
        """The contacts, in a group or not."""
        with database.transaction(self.path, write=False) as db:
            return [p for (p,) in db.execute("SELECT DISTINCT person FROM members ORDER BY person")]

    def history(self) -> list[Share]:
        with database.transaction(self.path, write=False) as db:
            return read_shares(db)

    def settings(self) -> Settings:
        with database.transaction(self.path, write=False) as db:
            return _settings(db)

    def norms(self) -> Norms:
        """The current rules, with `advise`, `risk` and the rest. They are normally just read."""
        with database.transaction(self.path, write=False) as db:
            revision, learned_at, slack = db.execute(
                "SELECT revision, learned_at, slack FROM state"
            ).fetchone()
            groups, history, settings = read_groups(db), read_shares(db), _settings(db)
            own, learned = read_rules(db, own=True), read_rules(db, own=False)
        known = Knowledge(groups, history)
        if learned_at == revision:
            return Norms(known, own, settings, Hypothesis(learned, tuple(json.loads(slack))))
        norms = Norms(known, own, settings)  # No lock is held, so others can go on recording.
        with database.transaction(self.path, write=True) as db:
            update = "UPDATE state SET learned_at = ?1, slack = ?2 WHERE revision = ?1"
            if db.execute(update, [revision, json.dumps(norms.hypothesis.slack)]).rowcount:
                write_rules(db, norms.learned, own=False)
        return norms

    def record(self, share: Share) -> str:
        """Add a decision, and relearn if it contradicts the rules. Returns the post's id."""
        with self._change() as db:
            id = database.unused_id(db) if share.id is None else share.id
            if read_shares(db, id):
                raise NormsError(f"there is a post {id!r} already")
            write_share(db, replace(share, id=id))
            # An optimum stays one if it explains the new decisions: no other rules can gain.
            rules = read_rules(db, own=True) + read_rules(db, own=False)
            if not Knowledge(read_groups(db), [share]).unexplained(rules).any():
                db.execute("UPDATE state SET learned_at = revision + 1 WHERE learned_at = revision")
        return id

    def import_groups(
        self, groups: Groups, people: Iterable[str] = (), *, platform: str = "", export: str = ""
    ) -> monitor.Changes:
        """Bring a platform's groups in, with `people` who may be in none of them.

        This replaces what the same `export` of the platform brought before, and the platform's
        groups of these names. What the user or another platform added stays.
        """
        with self._change() as db:
            return monitor.sync_groups(db, groups, people, platform, export)

    def import_history(self, history: Iterable[Share], *, overwrite: bool = False) -> int:
        """Add posts, and return how many were new or changed.

        A post with a known id has its decisions updated. If its subjects or attributes differ too,
        it may well be another post, and replaces the first only with `overwrite`.
        """
        with self._change() as db:
            return monitor.sync_history(db, history, overwrite)

    def join(self, group: str, people: Iterable[str]) -> None:
        """Put people in a group, which is created if need be."""
        with self._change() as db:
            db.execute("INSERT OR IGNORE INTO groups (name) VALUES (?)", [group])
            rows = [(group, person) for person in names(people, "people")]
            db.executemany("INSERT INTO members (name, person) VALUES (?, ?)", rows)

    def leave(self, group: str, people: Iterable[str]) -> None:
        with self._change() as db:
            for person in names(people, "people"):
                update = "UPDATE members SET name = NULL WHERE name = ? AND person = ?"
                if not db.execute(update, [group, person]).rowcount:
                    raise NormsError(f"{person!r} is not in {group!r}")

    def set_tag(self, group: str, tag: str | None) -> None:
        """Keep a free-text tag with a group; None removes it. Learning ignores tags."""
        with database.transaction(self.path, write=True) as db:
            if not db.execute("UPDATE groups SET tag = ? WHERE name = ?", [tag, group]).rowcount:
                raise NormsError(f"there is no group {group!r}")

    def add_rule(self, rule: Rule) -> None:
        """State a rule of the user's own. It holds whatever the history says."""
        with self._change() as db:
            Knowledge(read_groups(db), ()).check([rule])
            write_rules(db, [*read_rules(db, own=True), rule], own=True)

    def remove_rule(self, rule: Rule) -> None:
        with self._change() as db:
            if rule not in (own := read_rules(db, own=True)):
                raise NormsError(f"this is not one of your own rules: {rule}")
            write_rules(db, [other for other in own if other != rule], own=True)

    def mark_exception(
        self, post: str, people: Iterable[str] | None = None, *, undo: bool = False
    ) -> None:
        """Leave a post's decisions for these people (by default, all) out of learning."""
        with self._change() as db:
            share = _post(db, post)
            decided = {*share.shared_with, *share.hidden_from}
            chosen = decided if people is None else set(names(people, "people"))
            if strangers := chosen - decided:
                raise NormsError(f"post {post!r} has no decision for {min(strangers)!r}")
            marked = set(share.exceptions) - chosen if undo else chosen.union(share.exceptions)
            write_share(db, replace(share, exceptions=sorted(marked)))

    def configure(self, settings: Settings) -> None:
        with self._change() as db:
            db.execute("UPDATE state SET settings = ?", [json.dumps(asdict(settings), default=int)])

    def erase_post(self, post: str) -> None:
        """Remove a post for good, with all that was learned from it."""
        with self._erasure() as db:
            db.execute("DELETE FROM posts WHERE id = ?", [_post(db, post).id])

    def erase_person(self, person: str) -> None:
        """Remove someone for good: from every group and decision, and the posts on them alone."""
        with self._erasure() as db:
            found = db.execute("DELETE FROM members WHERE person = ?", [person]).rowcount > 0
            for share in read_shares(db):
                roles = ("subjects", "shared_with", "hidden_from", "exceptions")
                rest = {r: [p for p in getattr(share, r) if p != person] for r in roles}
                without = replace(share, **rest)  # type: ignore[arg-type]
                found |= without != share
                if share.subjects == (person,):
                    db.execute("DELETE FROM posts WHERE id = ?", [share.id])
                elif without != share:
                    write_share(db, without)
                    monitor.forget_digest(db, share)
            if not found:
                raise NormsError(f"nobody is called {person!r}")

    @contextmanager
    def _change(self) -> Iterator[sqlite3.Connection]:
        with database.transaction(self.path, write=True) as db:
            yield db
            check_groups(db.execute("SELECT count(*) FROM groups").fetchone()[0])
            db.execute("UPDATE state SET revision = revision + 1")
            (stale,) = db.execute("SELECT learned_at != revision FROM state").fetchone()
            if stale:  # They may name a group that is gone, or a value that was erased.
                write_rules(db, (), own=False)
        if stale:
            self.norms()

    @contextmanager
    def _erasure(self) -> Iterator[sqlite3.Connection]:
        with self._change() as db:
            yield db
        database.compact(self.path)


def _post(db: sqlite3.Connection, id: str) -> Share:
    if not (found := read_shares(db, id)):
        raise NormsError(f"there is no post {id!r}")
    return found[0]


def _settings(db: sqlite3.Connection) -> Settings:
    return Settings(**json.loads(db.execute("SELECT settings FROM state").fetchone()[0]))
