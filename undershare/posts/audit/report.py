"""From an export to the page and the table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from boltons.iterutils import chunked_iter
from tqdm import tqdm

from token_mtl import Detector, Guidelines
from undershare.errors import InputError
from undershare.outputs import refuse_overwriting
from undershare.posts.audit.checking import results_of
from undershare.posts.audit.page import About, page_writer
from undershare.posts.audit.ranking import AuditedPost, Ranker
from undershare.posts.audit.table import as_table
from undershare.posts.exports import Columns, open_posts, survey
from undershare.posts.journal import journal_for
from undershare.tables import check_table_suffix, table_writer

_POSTS_AT_ONCE = 2048


@dataclass
class AuditSummary:
    """The counts of a finished audit.

    Attributes:
        unread: The export's other files, by kind.
        categories: Posts by their gravest confident finding, or else "possible", "unchecked" or
            "nothing_found".
        unchecked: The posts in the category "unchecked", by status.
        aspects: Posts by each aspect found with confidence.
    """

    reposts: int
    unread: dict[str, int]
    categories: Counter[str] = field(default_factory=Counter)
    unchecked: Counter[str] = field(default_factory=Counter)
    aspects: Counter[str] = field(default_factory=Counter)

    def add(self, posts: Sequence[AuditedPost]) -> None:
        self.categories.update(post.category for post in posts)
        self.unchecked.update(post.result.status for post in posts if post.category == "unchecked")
        self.aspects.update(finding.name for post in posts for finding in post.result.confident)


def write_report(
    source: Path,
    page: Path,
    table: Path,
    load: Callable[[], tuple[Detector, Guidelines]],
    basis: str,
    columns: Columns | None = None,
) -> AuditSummary:
    """Check every post of an export or a table, and write the page and the table of findings.

    Args:
        load: Gives the detector and the guidelines. It is slow, so it is called only once the
            input is known to be sound.
        basis: Which guidelines those are, to end the sentence "Suggested audiences follow ...".
        columns: How to read the source, if it is a table.
    """
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(page, "the report's name must end in .html; --table names the table")
    check_table_suffix(table)
    contents = survey(source, columns)
    # A report that was written into the export's folder may be written again.
    earlier = {path.name for path in (page, table) if _is_earlier_result(path)}
    inputs = [path for path in contents.inputs if path.name not in earlier]
    refuse_overwriting([source, *inputs], [page, table])
    summary = AuditSummary(contents.reposts, contents.unread)
    about = About(
        source.resolve().name,
        contents.platforms,
        [file.name for file in contents.files],
        contents.unread,
        contents.reposts,
        basis,
    )
    detector, guidelines = load()
    model, rank = detector.fingerprint().encode(), Ranker(guidelines)
    with (
        journal_for(page) as journal,
        open_posts(source, columns) as opened,
        page_writer(page, about, detector.taxonomy) as write_page,
        table_writer(table) as write_table,
        tqdm(total=contents.own_posts, unit=" posts", leave=False, disable=None) as progress,
    ):
        for batch in chunked_iter(opened.own_posts(), _POSTS_AT_ONCE):
            results = results_of([post.text for post in batch], detector, model, journal)
            audited = list(map(rank, batch, results))
            write_page(audited)
            write_table(as_table(audited))
            summary.add(audited)
            progress.update(len(batch))
    return summary


def _is_earlier_result(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return (
            re.search(rb'content="undershare audit|suggested_circles', file.read(2**16)) is not None
        )
