"""From an export to the page and the table."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from token_mtl import Detector, Guidelines
from undershare.errors import InputError
from undershare.outputs import refuse_overwriting
from undershare.posts.audit.page import About, page_writer
from undershare.posts.audit.verdicts import Judge, as_table, check_posts
from undershare.posts.exports import Columns, open_posts
from undershare.posts.journal import journal_for
from undershare.tables.writing import check_table_suffix, table_writer


@dataclass
class Tally:
    reposts: int
    statuses: Counter[str] = field(default_factory=Counter)
    aspects: Counter[str] = field(default_factory=Counter)


def write_report(
    source: Path,
    page: Path,
    table: Path,
    load: Callable[[], tuple[Detector, Guidelines]],
    basis: str,
    columns: Columns | None = None,
) -> Tally:
    """`load` is slow, and is called once the input is known to be sound."""
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(page, "the report's name must end in .html; --table names the table")
    check_table_suffix(table)

    # Reading is quick beside checking, so a first pass finds any fault before the long wait.
    with open_posts(source, columns) as export:
        refuse_overwriting(export.files if source.is_dir() else [source], [page, table])
        counts = Counter(post.is_repost for post in export.posts)
    own, tally = counts[False], Tally(reposts=counts[True])
    if not own:
        raise InputError(source, f"it holds no post of your own ({tally.reposts:,} reposts)")
    files = [file.name for file in export.files]
    about = About(source.resolve().name, export.platforms, files, tally.reposts, basis)

    detector, guidelines = load()
    with (
        journal_for(page) as journal,
        open_posts(source, columns) as export,
        page_writer(page, about, detector.taxonomy) as write_page,
        table_writer(table) as write_table,
        tqdm(total=own, unit=" posts", leave=False, disable=None) as progress,
    ):
        posts = (post for post in export.posts if not post.is_repost)
        for verdicts in check_posts(posts, detector, Judge(guidelines), journal):
            write_page(verdicts)
            write_table(as_table(verdicts))
            tally.statuses.update(verdict.status for verdict in verdicts)
            tally.aspects.update(found.aspect for x in verdicts for found in x.disclosures)
            progress.update(len(verdicts))
    return tally
