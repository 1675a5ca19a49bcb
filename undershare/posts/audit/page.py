"""The report: one HTML file that is written a batch of posts at a time and asks for nothing.

Users' text is only ever JSON in a data block, which `page.js` puts on the page as text nodes.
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

from token_mtl import CIRCLES, Taxonomy
from undershare.outputs import private_file
from undershare.posts.audit.verdicts import Verdict


@dataclass(frozen=True)
class About:
    """What the page says of its source. `basis` ends "Suggested audiences follow ..."."""

    source: str
    platforms: Sequence[str]
    files: Sequence[str]
    reposts: int
    basis: str


@contextmanager
def page_writer(
    path: Path, about: About, taxonomy: Taxonomy
) -> Iterator[Callable[[Sequence[Verdict]], None]]:
    """Gives a function that adds posts to the page."""
    html, style, script = (
        resources.files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    policy = (
        f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src {_allowed(style)}; script-src {_allowed(script)}"
    )
    page = Template(html).substitute(policy=policy, style=style, script=script)
    top, bottom = page.encode().split(b"<!-- posts -->")
    places = {label: place for place, label in enumerate(taxonomy.labels)}
    names = {"aspects": taxonomy.labels, "groups": taxonomy.groups, "circles": CIRCLES}

    def write(verdicts: Sequence[Verdict]) -> None:
        file.write(_data_block("posts", [_row(verdict, places) for verdict in verdicts]))

    with private_file(path) as file:
        file.write(top + _data_block("about", asdict(about) | names))
        yield write
        file.write(bottom)


def _row(verdict: Verdict, places: dict[str, int]) -> list[object]:
    """In the order in which `page.js` unpacks it."""
    post = verdict.post
    return [
        post.id,
        post.text,
        post.time and post.time.isoformat(timespec="minutes"),
        post.url if re.match("https?://", post.url or "") else None,
        post.audience,
        post.venue,
        verdict.status,
        verdict.priority,
        _bits(verdict.suggested),
        _bits(verdict.exposed),
        [[places[name], round(p * 100), start, end] for name, p, start, end in verdict.disclosures],
    ]


def _bits(circles: Sequence[str]) -> int:
    return sum(1 << CIRCLES.index(circle) for circle in circles)


def _data_block(kind: str, content: object) -> bytes:
    # Without a "<", nothing in the block can end it or open a comment.
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    block = f'<script type="application/json" class="{kind}">{text}</script>\n'
    return block.encode(errors="replace")


def _allowed(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
