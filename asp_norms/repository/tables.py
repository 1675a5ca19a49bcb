"""Groups, rules and settings, to and from their rows."""

import json
import sqlite3
from collections.abc import Iterable

from asp_norms.history import check_limits
from asp_norms.rule import Rule
from asp_norms.settings import Settings
from asp_norms.share import ME

_RULE_FIELDS = ("about", "hidden_from", "when", "only_to", "never_to", "always_to", "unless")


def read_groups(db: sqlite3.Connection) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {
        name: [] for (name,) in db.execute("SELECT name FROM groups ORDER BY name")
    }
    query = "SELECT DISTINCT name, person FROM members WHERE name NOT NULL ORDER BY person"
    for name, person in db.execute(query):
        groups[name].append(person)
    return groups


def read_contacts(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT person FROM members ORDER BY person")]


def read_everyone(db: sqlite3.Connection) -> list[str]:
    """The contacts, and the people whom only the history or one of the user's rules still names."""
    query = """SELECT person FROM members UNION SELECT name FROM recipients
        UNION SELECT value FROM posts, json_each(subjects)"""
    named = {rule.person for rule in read_rules(db, own=True) if rule.person is not None}
    return sorted(({name for (name,) in db.execute(query)} | named) - {ME})


def read_rules(db: sqlite3.Connection, *, own: bool) -> tuple[Rule, ...]:
    query = "SELECT rule FROM rules WHERE own = ? ORDER BY rowid"
    return tuple(Rule(**json.loads(rule)) for (rule,) in db.execute(query, [own]))


def write_rules(db: sqlite3.Connection, rules: Iterable[Rule], *, own: bool) -> None:
    db.execute("DELETE FROM rules WHERE own = ?", [own])
    rows = [(json.dumps({name: getattr(r, name) for name in _RULE_FIELDS}), own) for r in rules]
    db.executemany("INSERT OR IGNORE INTO rules VALUES (?, ?)", rows)


def read_settings(db: sqlite3.Connection) -> Settings:
    return Settings(**json.loads(db.execute("SELECT settings FROM state").fetchone()[0]))


def read_taxonomy(db: sqlite3.Connection) -> dict[str, list[str]]:
    return dict(json.loads(db.execute("SELECT taxonomy FROM state").fetchone()[0]))


def check_size(db: sqlite3.Connection) -> None:
    query = "SELECT (SELECT count(*) FROM groups), (SELECT count(*) FROM posts)"
    groups, posts = db.execute(query).fetchone()
    check_limits(groups=groups, posts=posts, people=len(read_everyone(db)))
