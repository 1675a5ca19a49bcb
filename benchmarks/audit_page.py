"""How quick the audit page is in Chromium: `python -m benchmarks.audit_page [POSTS]`.

The posts are the bundled ones, repeated, with their own labels as made-up findings.
"""

import json
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib import resources
from pathlib import Path

from boltons.iterutils import chunked_iter
from playwright.sync_api import sync_playwright

from token_mtl import Finding, Guidelines, Result, Taxonomy
from undershare.posts.audit.page import About, page_writer
from undershare.posts.audit.ranking import AuditedPost, Ranker
from undershare.posts.exports import Post

# From a change of a control until the frame that shows its result has been drawn.
_TIMED_INPUT = """async ([id, value]) => {
    const control = document.getElementById(id), start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("input", {bubbles: true}));
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""
_INPUTS = (
    ("search", "the"),
    ("search", "my sister"),
    ("search", ""),
    ("audience", "public"),
    ("order", "oldest"),
)


def made_up_posts(count: int) -> Iterator[AuditedPost]:
    lines = resources.files("token_mtl").joinpath("data/posts.jsonl").read_bytes().splitlines()
    samples = list(map(json.loads, lines))
    rng, rank = random.Random(0), Ranker(Guidelines.published())
    for number in range(count):
        sample = rng.choice(samples)
        text = sample["text"]
        when = datetime(2016, 1, 1) + timedelta(days=rng.triangular(0, 3400, 1500))
        audience = rng.choice(["public", "public", "unlisted", "followers", "direct"])
        post = Post(str(number), text, when, f"https://social.example/{number}", audience)
        names = [name for name in sample["labels"] if name != "neutral"]
        found = tuple(Finding(x, rng.uniform(0.3, 1), text, ((0, len(text)),)) for x in names)
        result = Result("found" if found else "nothing_found", found)
        yield rank(post, Result("other_language") if rng.random() < 0.05 else result)


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        about = About("made up", [], [], {}, 0, "a survey")
        with page_writer(path, about, Taxonomy.load()) as write:
            for posts in chunked_iter(made_up_posts(count), 2048):
                write(posts)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector(".post")
        print(f"{count:,} posts, {path.stat().st_size / 1e6:.0f} MB")
        print(f"open: {1000 * (time.perf_counter() - start):.0f} ms")
        for control, value in _INPUTS:
            print(f"{control}={value!r}: {page.evaluate(_TIMED_INPUT, [control, value]):.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
