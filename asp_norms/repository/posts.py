"""Posts, to and from their rows. Recipients are stored as numbers, so millions load quickly."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asp_norms.errors import NormsError
from asp_norms.history import HIDDEN, SHARED, History, check_limits
from asp_norms.share import Share

_OUTLINE = "id, subjects, attributes, date, note, source"
_LISTS = "shared_with, hidden_from, exceptions"


class Posts:
    """The history, within one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._names: dict[int, str] = dict(db.execute("SELECT number, name FROM recipients"))
        self._numbers = {name: number for number, name in self._names.items()}

    def outlines(self) -> list[Share]:
        """Every post, without its recipients."""
        rows = self._db.execute(f"SELECT {_OUTLINE} FROM posts ORDER BY number")
        return [_outline(*row) for row in rows]

    def __iter__(self) -> Iterator[Share]:
        for outline, lists in zip(self.outlines(), self._lists(), strict=True):
            yield _filled(outline, lists, self._names)

    def __contains__(self, id: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM posts WHERE id = ?", [id]).fetchone())

    def __getitem__(self, id: str) -> Share:
        query = f"SELECT {_LISTS}, {_OUTLINE} FROM posts WHERE id = ?"
        if not (row := self._db.execute(query, [id]).fetchone()):
            raise NormsError(f"there is no post {id!r}")
        return _filled(_outline(*row[3:]), row[:3], self._names)

    def history(self) -> History:
        outlines, lists, names = self.outlines(), self._lists(), self._names
        check_limits(posts=len(outlines), people=len(names))
        column = np.zeros(max(names, default=0) + 1, np.intp)
        column[list(names)] = np.arange(len(names))
        decisions = np.zeros((len(outlines), len(names)), np.int8)
        for row, packed in zip(decisions, lists, strict=True):
            for people, decision in zip(packed, (SHARED, HIDDEN, 0), strict=True):
                if people:
                    row[column[_unpack(people)]] = decision

        def share(post: int) -> Share:
            return _filled(outlines[post], lists[post], names)

        return History(outlines, list(names.values()), decisions, share)

    def write(self, share: Share) -> None:
        """A post that is already there keeps its position in the history."""
        values = [share.id, json.dumps(share.subjects), json.dumps(share.attributes)]
        values += [share.date.isoformat() if share.date else None, share.note, share.source]
        lists = map(self._pack, (share.shared_with, share.hidden_from, share.exceptions))
        columns, marks = f"{_OUTLINE}, {_LISTS}", "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9"
        self._db.execute(
            f"INSERT INTO posts ({columns}) VALUES ({marks})"
            f" ON CONFLICT (id) DO UPDATE SET ({columns}) = ({marks})",
            [*values, *lists],
        )

    def delete(self, id: str) -> None:
        if not self._db.execute("DELETE FROM posts WHERE id = ?", [id]).rowcount:
            raise NormsError(f"there is no post {id!r}")

    def forget_unlisted(self) -> None:
        """Delete the names of the recipients whom no post lists any longer."""
        listed = np.zeros(max(self._names, default=0) + 1, bool)
        for packed in self._lists():
            for people in filter(None, packed):
                listed[_unpack(people)] = True
        unlisted = [(number,) for number in self._names if not listed[number]]
        self._db.executemany("DELETE FROM recipients WHERE number = ?", unlisted)

    def unused_id(self) -> str:
        """An id that no post has, and that no erased post was given."""
        query = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence"
        (number,) = self._db.execute(query).fetchone()
        while f"post-{number}" in self:
            number += 1
        return f"post-{number}"

    def _lists(self) -> list[Any]:
        return self._db.execute(f"SELECT {_LISTS} FROM posts ORDER BY number").fetchall()

    def _pack(self, people: Collection[str]) -> bytes:
        if not people:
            return b""
        for name in [name for name in people if name not in self._numbers]:
            query = "INSERT INTO recipients (name) VALUES (?) RETURNING number"
            (number,) = self._db.execute(query, [name]).fetchone()
            self._names[number], self._numbers[name] = name, number
        numbers = np.fromiter(map(self._numbers.__getitem__, people), np.int32)
        return zlib.compress(np.diff(numbers, prepend=0).astype("<i4").tobytes(), 1)


def _unpack(packed: bytes) -> NDArray[np.int64]:
    try:
        return np.frombuffer(zlib.decompress(packed) if packed else b"", "<i4").cumsum()
    except zlib.error as error:
        raise sqlite3.DatabaseError("a list of recipients cannot be read") from error


def _outline(
    id: str, subjects: str, attributes: str, day: str | None, note: str, source: str | None
) -> Share:
    when = None if day is None else (datetime if "T" in day else date).fromisoformat(day)
    post = json.loads(subjects), json.loads(attributes)
    return Share(*post, id=id, date=when, note=note, source=source)


def _filled(outline: Share, lists: Sequence[bytes], names: dict[int, str]) -> Share:
    shared, hidden, excepted = (list(map(names.__getitem__, _unpack(x).tolist())) for x in lists)
    return replace(outline, shared_with=shared, hidden_from=hidden, exceptions=excepted)
