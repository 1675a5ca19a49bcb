"""The repository, and the loop that keeps its rules in step with the user's decisions."""

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

from asp_norms.errors import NormsError
from asp_norms.history import History, check_limits
from asp_norms.knowledge import Groups, Knowledge
from asp_norms.learner.search import Hypothesis
from asp_norms.norms import Norms
from asp_norms.repository import database, monitor, tables
from asp_norms.repository.posts import Posts
from asp_norms.repository.tables import read_groups, read_rules, write_rules
from asp_norms.rule import Rule
from asp_norms.settings import Settings
from asp_norms.share import Condition, Share, conditions_of, names

_ROLES = ("subjects", "shared_with", "hidden_from", "exceptions")


class Repository:
    """A user's groups, decisions and rules, in one SQLite file that only she can read.

    Each method is one transaction, so threads and processes can share the file. A change that is
    refused changes nothing. An accepted one is committed before the rules are relearned, so a
    process that dies while learning loses nothing: the next to ask for the norms learns them.

    Names are compared exactly.

    Args:
        path: The file. One of schema 1 is brought up to the current schema.
        create: Whether to create the file if it is missing.
    """

    def __init__(self, path: str | os.PathLike[str], *, create: bool = True) -> None:
        self.path = Path(path)
        if not create and not self.path.exists():
            raise NormsError(f"{self.path}: there is no such repository")
        database.prepare(self.path)
        self._last_read: tuple[object, Norms] | None = None

    def groups(self) -> dict[str, list[str]]:
        """The members of each group."""
        with self._reading() as db:
            return read_groups(db)

    def tags(self) -> dict[str, str]:
        """The tag of each group that has one."""
        with self._reading() as db:
            return dict(db.execute("SELECT name, tag FROM groups WHERE tag NOT NULL ORDER BY name"))

    def people(self, *, former: bool = False) -> list[str]:
        """The contacts, in a group or not. `former` adds those whom only the history names."""
        with self._reading() as db:
            return tables.read_everyone(db) if former else tables.read_contacts(db)

    def history(self, *, recipients: bool = True) -> list[Share]:
        """The posts, oldest first. Without their `recipients`, a long history is read faster."""
        with self._reading() as db:
            return list(Posts(db)) if recipients else Posts(db).outlines()

    def post(self, id: str) -> Share:
        """One post of the history."""
        with self._reading() as db:
            return Posts(db)[id]

    def conditions(self) -> set[Condition]:
        """Each attribute with each value that a post or one of the user's own rules has."""
        with self._reading() as db:
            rows = db.execute("SELECT DISTINCT attributes FROM posts")
            posts = [conditions_of(json.loads(attributes)) for (attributes,) in rows]
            rules = [rule.conditions | rule.exemptions for rule in read_rules(db, own=True)]
        return set().union(*posts, *rules)

    def own_rules(self) -> tuple[Rule, ...]:
        """The rules that the user has stated, oldest first."""
        with self._reading() as db:
            return read_rules(db, own=True)

    def settings(self) -> Settings:
        """How rules are learned here."""
        with self._reading() as db:
            return tables.read_settings(db)

    def taxonomy(self) -> dict[str, list[str]]:
        """The aspects in each group of aspects, as given to `set_taxonomy`."""
        with self._reading() as db:
            return tables.read_taxonomy(db)

    def norms(self) -> Norms:
        """The current rules, with `advise`, `risk` and the rest. They are normally just read."""
        return self._norms(previous=())

    def record(self, share: Share) -> str:
        """Add a decision, and relearn if it contradicts the rules. Returns the post's id.

        A post without a date gets today's.
        """
        with self._change() as db:
            posts = Posts(db)
            id = posts.unused_id() if share.id is None else share.id
            if not id.strip():
                raise NormsError("a post's id cannot be empty")
            if id in posts:
                raise NormsError(f"there is a post {id!r} already")
            posts.write(replace(share, id=id, date=share.date or date.today(), source=None))
            # An optimum stays one if it explains the new decisions: no other rules can gain.
            rules = read_rules(db, own=True) + read_rules(db, own=False)
            if not _knowledge(db, History.of([share])).unexplained(rules).any():
                db.execute("UPDATE state SET learned_at = revision + 1 WHERE learned_at = revision")
        return id

    def correct(self, share: Share) -> None:
        """Replace the post that has this one's id. It keeps its position in the history."""
        with self._erasure() as db:
            posts = Posts(db)
            posts.write(replace(share, source=posts[str(share.id)].source))
            tables.check_size(db)

    def import_groups(
        self, groups: Groups, people: Iterable[str] = (), *, platform: str = "", export: str = ""
    ) -> monitor.Changes:
        """Bring a platform's groups in, with `people` who may be in none of them.

        This replaces what the same `export` of the platform brought before, and the platform's
        groups of these names. What the user or another platform added stays.
        """
        check_limits(groups=len(groups))
        with self._change() as db:
            return monitor.sync_groups(db, groups, people, platform, export)

    def import_history(self, history: Iterable[Share], *, overwrite: bool = False) -> int:
        """Add posts, and return how many were new or changed. A second import adds nothing.

        A post with a known id has its decisions updated. If its subjects or attributes differ too,
        it may well be another post, and replaces the first only with `overwrite`.
        """
        shares = list(history)
        with self._change() as db:
            check_limits(posts=len(shares), people=len(tables.read_everyone(db)))
            posts = Posts(db)
            changed = monitor.sync_history(posts, shares, overwrite)
            posts.forget_unlisted()
            if not changed:
                db.execute("UPDATE state SET learned_at = revision + 1 WHERE learned_at = revision")
        return changed

    def join(self, group: str | None, people: Iterable[str]) -> None:
        """Put people in a group, which is created if need be. With None, add them as contacts."""
        with self._change() as db:
            if group is not None:
                db.execute("INSERT OR IGNORE INTO groups (name) VALUES (?)", [group])
            rows = [(group, person) for person in names(people, "people")]
            db.executemany("INSERT INTO members (name, person) VALUES (?, ?)", rows)

    def leave(self, group: str, people: Iterable[str]) -> None:
        """Take people out of a group. They stay contacts."""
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

    def set_taxonomy(self, taxonomy: Groups) -> None:
        """Say which aspects are in each group of aspects, so that rules can name a group."""
        members = {group: names(taxonomy[group], group) for group in names(taxonomy, "taxonomy")}
        with self._change() as db:
            db.execute("UPDATE state SET taxonomy = ?", [json.dumps(members)])

    def add_rule(self, rule: Rule) -> None:
        """State a rule of the user's own. It holds whatever the history says."""
        with self._change() as db:
            _knowledge(db, History.of([])).check([rule])
            write_rules(db, [*read_rules(db, own=True), rule], own=True)

    def remove_rule(self, rule: Rule) -> None:
        """Withdraw a rule that the user has stated."""
        with self._change() as db:
            if rule not in (own := read_rules(db, own=True)):
                raise NormsError(f"this is not one of your own rules: {rule}")
            write_rules(db, [other for other in own if other != rule], own=True)

    def dismiss_rule(self, rule: Rule) -> None:
        """Drop a learned rule, by marking the decisions that only it explains as exceptions."""
        norms = self.norms()
        if rule not in norms.learned:
            raise NormsError(f"this is not one of the learned rules: {rule}")
        people: dict[str, list[str]] = {}
        for decision in norms.support(rule, alone=True):
            people.setdefault(str(decision.share.id), []).append(decision.person)
        with self._change() as db:
            posts = Posts(db)
            for id, marked in people.items():
                share = posts[id]
                posts.write(replace(share, exceptions=[*share.exceptions, *marked]))

    def mark_exception(
        self, post: str, people: Iterable[str] | None = None, *, undo: bool = False
    ) -> None:
        """Leave a post's decisions for these people (by default, all) out of learning."""
        with self._change() as db:
            posts = Posts(db)
            share = posts[post]
            decided = {*share.shared_with, *share.hidden_from}
            chosen = decided if people is None else set(names(people, "people"))
            if strangers := chosen - decided:
                raise NormsError(f"post {post!r} has no decision for {min(strangers)!r}")
            marked = set(share.exceptions) - chosen if undo else chosen.union(share.exceptions)
            posts.write(replace(share, exceptions=sorted(marked)))

    def configure(self, settings: Settings) -> None:
        """Change how rules are learned, and learn them again."""
        with self._change() as db:
            db.execute("UPDATE state SET settings = ?", [json.dumps(asdict(settings), default=int)])

    def erase_post(self, post: str) -> None:
        """Remove a post for good, with all that was learned from it."""
        with self._erasure() as db:
            Posts(db).delete(post)

    def erase_person(self, person: str) -> None:
        """Remove someone for good, from every group, decision and rule.

        The posts about them alone are erased too, and so are the notes that name them.
        """
        with self._erasure() as db:
            if person not in tables.read_everyone(db):
                raise NormsError(f"nobody is called {person!r}")
            db.execute("DELETE FROM members WHERE person = ?", [person])
            write_rules(db, [r for r in read_rules(db, own=True) if r.person != person], own=True)
            posts = Posts(db)
            mention = re.compile(rf"(?<!\w){re.escape(person)}(?!\w)", re.IGNORECASE)
            for share in posts:
                rest = {r: [p for p in getattr(share, r) if p != person] for r in _ROLES}
                note = "" if mention.search(share.note) else share.note
                without = replace(share, note=note, **rest)  # type: ignore[arg-type]
                if share.subjects == (person,):
                    posts.delete(str(share.id))
                elif without != share or note != share.note:
                    posts.write(without)
                    monitor.forget_source(db, posts, share)

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return database.transaction(self.path, write=False)

    def _norms(self, previous: tuple[Rule, ...]) -> Norms:
        with self._reading() as db:
            query = "SELECT revision, learned_at, slack, price FROM state"
            revision, learned_at, slack, price = db.execute(query).fetchone()
            # The time tells this file from another one that has taken its name.
            version = revision, self.path.stat().st_mtime_ns
            if (last := self._last_read) and last[0] == version:
                return last[1]
            known, settings = _knowledge(db, Posts(db).history()), tables.read_settings(db)
            own, learned = read_rules(db, own=True), read_rules(db, own=False)
        if learned_at == revision:
            hypothesis = Hypothesis(learned, tuple(json.loads(slack)), price)
            norms = Norms(known, own, settings, hypothesis)
            self._last_read = version, norms
            return norms

        # No lock is held while learning, so others can go on recording.
        norms = Norms(known, own, settings, previous=previous)
        with database.transaction(self.path, write=True) as db:
            update = """UPDATE state SET learned_at = ?1, slack = ?2, price = ?3
                WHERE revision = ?1 AND learned_at != ?1"""
            values = [revision, json.dumps(norms.hypothesis.slack), norms.condition_cost]
            if db.execute(update, values).rowcount:
                write_rules(db, norms.learned, own=False)
        return norms

    @contextmanager
    def _change(self, *, erasing: bool = False) -> Iterator[sqlite3.Connection]:
        with database.transaction(self.path, write=True) as db:
            previous = read_rules(db, own=False)
            yield db
            if erasing:
                Posts(db).forget_unlisted()
            else:
                tables.check_size(db)
            db.execute("UPDATE state SET revision = revision + 1")
            (stale,) = db.execute("SELECT learned_at != revision FROM state").fetchone()
            if stale:  # They may name a group that is gone, or a value that was erased.
                write_rules(db, (), own=False)
        if erasing:
            database.compact(self.path)
        if stale:
            self._norms(previous)

    def _erasure(self) -> AbstractContextManager[sqlite3.Connection]:
        """A change after which no trace of what it removed is left in the file."""
        return self._change(erasing=True)


def _knowledge(db: sqlite3.Connection, history: History) -> Knowledge:
    return Knowledge(read_groups(db), history, tables.read_taxonomy(db), tables.read_everyone(db))
