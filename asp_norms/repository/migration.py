"""The current schema, and the way to it from schema 1."""

import json
import sqlite3
from importlib.resources import files

from asp_norms.repository.monitor import is_named_by_digest
from asp_norms.repository.posts import Posts
from asp_norms.repository.tables import write_rules
from asp_norms.rule import Rule
from asp_norms.share import Share

VERSION = 2


def create_tables(db: sqlite3.Connection) -> None:
    # `executescript` would commit first, and let another process see half a schema.
    for statement in (files(__package__) / "schema.sql").read_text("utf-8").split(";\n"):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")


def migrate(db: sqlite3.Connection) -> None:
    """Schema 1 kept lists of names as JSON, and had one kind of rule. Its groups stay as they are.

    The learned rules are kept too, until a change calls for learning again.
    """
    for table in ("posts", "rules", "state"):
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(db)

    posts = Posts(db)
    query = "SELECT id, subjects, attributes, shared_with, hidden_from, exceptions FROM old_posts"
    for id, *fields in db.execute(f"{query} ORDER BY number"):
        subjects, attributes, shared_with, hidden_from, exceptions = map(json.loads, fields)
        source = "" if is_named_by_digest(id) else None
        share = Share(subjects, attributes, shared_with, hidden_from, exceptions, id, source=source)
        posts.write(share)
    # The old counter is kept, so that no new post gets the id of an erased one.
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'posts'")
    db.execute("UPDATE sqlite_sequence SET name = 'posts' WHERE name = 'old_posts'")

    for own in (True, False):
        query = "SELECT about, hidden_from, attributes FROM old_rules WHERE own = ? ORDER BY rowid"
        rows = db.execute(query, [own]).fetchall()
        write_rules(db, [Rule(about, to, json.loads(when)) for about, to, when in rows], own=own)
    db.execute(
        """UPDATE state SET (revision, learned_at, slack, settings, price) = (
            SELECT revision, learned_at, slack, settings,
                coalesce(json_extract(settings, '$.condition_cost'), 0)
            FROM old_state
        )"""
    )
    for table in ("posts", "rules", "state"):
        db.execute(f"DROP TABLE old_{table}")
