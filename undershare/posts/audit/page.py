"""The report: one HTML file, written a batch of posts at a time, that makes no request.

Users' text is only ever JSON in a data block, which the scripts put on the page as text nodes.
"""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib import resources
from pathlib import Path
from string import Template

from token_mtl import CIRCLES, Taxonomy, severity_of
from undershare.outputs import private_file
from undershare.posts.audit.ranking import CATEGORIES, AuditedPost
from undershare.posts.exports import Post

_STATIC = resources.files("undershare") / "posts" / "audit" / "static"
_THEME = resources.files("undershare") / "theme.css"
# They become one script, in which each may use those before it.
_SCRIPTS = ("common", "posts", "search", "marks", "selection", "charts", "cards", "main")


@dataclass(frozen=True)
class About:
    """What the page says of its source.

    Attributes:
        unread: The export's other files, by kind.
        basis: Ends the sentence "Suggested audiences follow ...".
    """

    source: str
    platforms: Sequence[str]
    files: Sequence[str]
    unread: dict[str, int]
    reposts: int
    basis: str


@contextmanager
def page_writer(
    path: Path, about: About, taxonomy: Taxonomy
) -> Iterator[Callable[[Sequence[AuditedPost]], None]]:
    """Gives a function that adds posts to the page."""
    top, bottom = _empty_page().encode().split(b"<!-- posts -->")
    numbers = {label: number for number, label in enumerate(taxonomy.labels)}
    names = {
        "aspects": taxonomy.labels,
        "groups": taxonomy.groups,
        "severities": [severity_of(label) for label in taxonomy.labels],
        "categories": CATEGORIES,
        "circles": CIRCLES,
    }

    def write(posts: Sequence[AuditedPost]) -> None:
        file.write(_data_block("posts", [_row(post, numbers) for post in posts]))

    with private_file(path) as file:
        file.write(top + _data_block("about", asdict(about) | names))
        yield write
        file.write(bottom)


def _empty_page() -> str:
    style = _THEME.read_text("utf-8") + (_STATIC / "page.css").read_text("utf-8")
    scripts = [(_STATIC / f"{name}.js").read_text("utf-8") for name in _SCRIPTS]
    script = "\n".join(['"use strict";', *scripts])
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src {_allowed(style)}; script-src {_allowed(script)}"
    )
    template = Template((_STATIC / "page.html").read_text("utf-8"))
    return template.substitute(policy=policy, style=style, script=script)


def _row(audited: AuditedPost, numbers: dict[str, int]) -> list[object]:
    """In the order in which `posts.js` unpacks it."""
    post = audited.post
    return [
        post.id,
        _checksum(post),
        post.text,
        post.time and post.time.isoformat(timespec="minutes"),
        post.url if re.match("https?://", post.url or "") else None,
        post.audience,
        post.venue,
        audited.result.status,
        CATEGORIES.index(audited.category),
        audited.priority,
        _bits(audited.suggested),
        _bits(audited.exposed),
        [
            [numbers[x.name], int(x.probability * 100), int(x.confident), x.spans]
            for x in audited.result.findings
        ],
    ]


def _checksum(post: Post) -> str:
    """Where ids only count the posts, this keeps a mark from moving to another post."""
    content = json.dumps([str(post.time), post.text]).encode()
    return hashlib.blake2b(content, digest_size=3).hexdigest()


def _bits(circles: Sequence[str]) -> int:
    return sum(1 << CIRCLES.index(circle) for circle in circles)


def _data_block(kind: str, content: object) -> bytes:
    # Without a "<", nothing in the block can end it or open a comment.
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    block = f'<script type="application/json" class="{kind}">{text}</script>\n'
    return block.encode(errors="replace")


def _allowed(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
