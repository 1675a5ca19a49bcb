"""The page in a real browser, with made-up findings."""

import os
import shutil
from datetime import datetime

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.audit_page import made_up_verdicts
from token_mtl import Guidelines, Taxonomy
from undershare.posts.audit.page import About, page_writer
from undershare.posts.audit.verdicts import Disclosure, Judge
from undershare.posts.exports import Post

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM and "CI" not in os.environ, reason="no Chromium")

MARKUP = '</script><!-- <script>document.title="x"</script><img src=a.png> &amp; $style\u2028'


def verdict(text, found=(), year=2020, audience="public", status=None, **more):
    post = Post(text[:4], text, year and datetime(year, 3, 9), audience=audience, **more)
    spans = [Disclosure(name, 0.9, text.index(x), text.index(x) + len(x)) for name, x in found]
    status = status or ("found" if found else "nothing_found")
    return Judge(Guidelines.published())(post, status, spans)


FEW = [
    verdict("Sunny again"),
    verdict("psst, my asthma is back", [("health_condition", "my asthma")], 2021, "direct"),
    verdict("🎉🎉 Hi. I’m 30 at the café.", [("age", "I’m 30")], 2022, url="https://t.example/1"),
    verdict("Chemo for my cancer", [("treatment", "Chemo"), ("health_condition", "my cancer")]),
    verdict("Hola a todos", status="other_language", year=None),
    verdict("", status="empty"),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Open a report. Whatever the test then does, it must make no request and log no error."""
    path, page, events = tmp_path / "report.html", browser.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)

    def show(verdicts, source="posts.zip"):
        with page_writer(
            path, About(source, ["X"], [source], 2, "a survey"), Taxonomy.load()
        ) as write:
            write(verdicts[:3])
            write(verdicts[3:])
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert events == [path.as_uri()]


def texts(page):
    return [text[:4] for text in page.locator(".post > .text").all_text_contents()]


def test_the_summary_and_the_order(show):
    page = show(FEW)
    assert page.locator(".total b").all_text_contents() == ["3", "2", "1"]
    assert "6 posts · Mar 2020 to Mar 2022 · 2 reposts skipped" in page.inner_text("#source")
    assert page.locator("#aspects button").all_text_contents()[0] == "Health condition2"
    assert page.get_attribute("#timeline button", "aria-label") == (
        "Mar 2020: 1 reveal something, 1 could not be checked, 1 nothing found"
    )
    assert page.locator("mark").all_text_contents() == ["Chemo", "my cancer", "I’m 30", "my asthma"]
    advice = page.locator(".advice").all_text_contents()
    assert ["Should not reach" in line for line in advice] == [True, True, False]
    assert page.get_attribute(".post a", "href") == "https://t.example/1"


def test_posts_that_were_not_checked_are_shown_as_such(show):
    page = show(FEW)
    page.click(".total.unchecked")
    assert page.locator(".advice b").all_text_contents() == [
        "Not checked: no text to read.",
        "Not checked: in another language.",
    ]
    page.click(".total.nothing_found")
    assert texts(page) == ["Sunn"]


def test_search_and_filters(show):
    page = show(FEW)
    page.fill("#search", "CAFE i'm")
    assert page.inner_text("#count") == "1 post"
    page.fill("#search", "sunny")
    page.click("text=1 more among all posts")
    assert texts(page) == ["Sunn"]
    page.click("#clear")
    page.click("#aspects >> text=Health condition")
    assert texts(page) == ["Chem", "psst"]
    page.select_option("#order", "newest")
    assert texts(page) == ["psst", "Chem"]
    page.select_option("#audience", "direct")
    assert texts(page) == ["psst"]
    page.select_option("#audience", "")
    page.select_option("#period", label="2020")
    assert texts(page) == ["Chem"]


def test_the_keyboard_alone(show):
    page = show(FEW)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press(*["Tab"] * 5, "ArrowDown", "Enter")
    assert (page.inner_text("#count"), page.text_content(":focus")) == ("1 post", "Age1")
    press("Enter", "Tab", "End", "ArrowLeft", "Home", "Space")
    assert texts(page) == ["Chem"]
    press("Space", "j", "j", "j", "k")
    assert "I’m 30" in page.text_content(":focus")
    press("/", *"back")
    assert texts(page) == ["psst"]


def test_text_stays_text(show):
    post = verdict(MARKUP, [("age", "<img")], url="javascript:void(0)", venue=MARKUP)
    page = show([post], source=MARKUP)
    assert page.text_content(".text") == MARKUP
    assert MARKUP in page.text_content("#source")
    assert page.title() == "What your posts reveal"
    assert page.locator("img, .post a").count() == 0


def test_a_long_post_shows_its_evidence_first(show):
    text = "Filler. " * 500 + "I am 30."
    page = show([verdict(text, [("age", "I am 30.")], year=None)])
    assert page.inner_text(".post > .text").strip() == "I am 30. …"
    page.click("summary")
    assert page.inner_text("details .text") == text
    assert page.is_hidden("#history")


def test_nothing_overflows_on_a_phone(show):
    page = show([*FEW, verdict("w" * 600, [("age", "w")], year=1970)], source="n" * 200)
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.click("#aspects button")
    assert 0 <= page.locator("#browse").bounding_box()["y"] + 1 < 640


def test_a_hundred_thousand_posts_put_few_on_the_page(show):
    verdicts = list(made_up_verdicts(100_000))
    page = show(verdicts)
    page.select_option("#audience", "followers")
    expected = sum(x.status == "found" and x.post.audience == "followers" for x in verdicts)
    assert page.inner_text("#count") == f"{expected:,} posts"
    page.click("#more")
    assert page.locator(".post").count() == 80
    assert page.locator("*").count() < 3000
