"""The page in a real browser: from the command itself, and with made-up findings."""

import random
import re
from datetime import datetime

import pytest

from benchmarks.audit_page import made_up_posts
from token_mtl import Finding, Guidelines, Result, Taxonomy
from undershare.posts.audit.page import About, page_writer
from undershare.posts.audit.ranking import Ranker
from undershare.posts.exports import Post

MARKUP = '</script><!-- <script>document.title="x"</script><img src=a.png> &amp; $style\u2028'
TEXTS = """() => [...document.querySelectorAll(".post > .text")].map((text) =>
    [...text.childNodes].filter((x) => !x.matches?.(".badge"))
    .map((x) => x.textContent).join(""))"""


def audited(text, found=(), year=2020, audience="public", status=None, **more):
    """`found` has an aspect, its probability, and the words that show it."""
    time = year and datetime(year, 3, 9)
    post = Post(more.pop("id", text[:4]), text, time, audience=audience, **more)
    findings = tuple(
        Finding(name, probability, words, tuple(x.span() for x in re.finditer(words, text)))
        for name, probability, words in found
    )
    result = Result(status or ("found" if found else "nothing_found"), findings)
    return Ranker(Guidelines.published())(post, result)


FEW = [
    audited("Sunny again, for a moment", id="30"),
    audited("psst, my asthma is back", [("health_condition", 0.9, "my asthma")], 2021, "direct"),
    audited(
        "🎉🎉 Hi mom. I’m 30 at the café.",
        [("age", 0.9, "I’m 30"), ("family", 0.4, "Hi mom")],
        2022,
        url="https://t.example/1",
        id="=7",
    ),
    audited(
        "Chemo for my cancer, and Chemo again",
        [("treatment", 0.9, "Chemo"), ("health_condition", 0.8, "my cancer")],
    ),
    audited("Maybe a secret", [("credential", 0.3, "secret")]),
    audited("Hola a todos", status="other_language", year=None),
    audited("", status="empty"),
]


@pytest.fixture
def page(browser):
    """Whatever a test does with a report, it must make no request and log no error."""
    context, events = browser.new_context(), []
    context.on("request", lambda request: events.append(request.url))
    context.on("console", lambda message: events.append(message.text))
    context.on("weberror", lambda error: events.append(str(error.error)))
    yield context.new_page()
    context.close()
    assert [event for event in events if not re.match(r"file:.*/report\.html$", event)] == []


@pytest.fixture
def show(page, tmp_path):
    def show(posts, source="posts.zip"):
        about = About(source, ["X"], [source], {"private messages": 3}, 2, "a survey")
        with page_writer(tmp_path / "report.html", about, Taxonomy.extended()) as write:
            write(posts[:3])
            write(posts[3:])
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return show


def starts(page):
    return [text[:4] for text in page.evaluate(TEXTS)]


def all_texts(page, selector):
    return page.locator(selector).all_text_contents()


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    return started.value.path().read_text("utf-8").splitlines()


def reopened(page):
    url, context = page.url, page.context
    page.goto("about:blank")
    again = context.new_page()
    again.goto(url)
    return again


def test_from_the_command_to_a_list_of_links(command, write, page, tmp_path):
    posts = ["What a sunny day for a hike", "I was diagnosed with diabetes last week", "Good game"]
    rows = [f"{i},{text},https://social.example/{i}" for i, text in enumerate(posts)]
    command("audit", write("posts.csv", "\n".join(["id,text,url", *rows])))
    page.goto((tmp_path / "report.html").as_uri())
    assert "Of your 3 posts, the model found something serious in 1." in page.inner_text("header")
    assert page.inner_text(".post mark") == posts[1]
    assert "Health condition" in page.inner_text(".post .findings")
    page.click(".post >> text=Delete")
    assert download(page) == ["id,time,url", "1,,https://social.example/1"]


def test_the_summary_and_the_order(show):
    page = show(FEW)
    assert all_texts(page, ".total b") == ["0", "2", "1", "0", "1", "2", "1"]
    assert "something serious in 2. It could not check 2." in page.inner_text("#headline")
    assert "Mar 2020 to Mar 2022 · 44 aspects checked · 2 reposts" in page.inner_text("#source")
    assert page.inner_text("#unread") == "Files not read: private messages (3)"
    assert all_texts(page, "#aspects button")[:2] == ["Credential1", "Health condition2"]
    assert page.get_attribute("#timeline button", "aria-label") == (
        "Mar 2020: 1 serious, 1 only possible, 1 not checked, 1 nothing found"
    )
    assert starts(page) == ["Chem", "🎉🎉 H", "Mayb", "psst", "Hola", "Sunn"]
    too_wide = ["too widely" in line for line in all_texts(page, ".advice")]
    assert too_wide[:4] == [True, True, True, False]
    assert page.get_attribute(".post a", "href") == "https://t.example/1"


def test_every_place_is_marked_with_the_number_of_its_aspect(show):
    page = show(FEW)
    first, second = page.locator(".post").all()[:2]
    assert all_texts(first, "mark") == ["Chemo", "my cancer", "Chemo"]
    assert all_texts(first, "mark + .badge") == ["1", "2", "1"]
    assert all_texts(first, ".finding") == ["1 Treatment 90%", "2 Health condition 80%"]
    assert all_texts(second, "mark") == ["Hi mom", "I’m 30"]
    assert all_texts(second, ".weak") == ["Possibly2 Family 40%"]


def test_weak_findings_can_be_hidden(show):
    page = show(FEW)
    page.check("#confident")
    assert "Mayb" not in starts(page)
    assert page.locator(".weak, mark.possible").count() == 0
    assert all_texts(page, "#aspects button") == ["Health condition2", "Treatment1", "Age1"]
    page.click(".total.possible")
    assert starts(page) == ["Mayb"]


def test_posts_that_were_not_checked_are_shown_as_such(show):
    page = show(FEW)
    page.click(".total.unchecked")
    assert all_texts(page, ".advice") == [
        "Not checked: it has no text.",
        "Not checked: it is in a language that the model does not read.",
    ]
    page.click(".total.nothing_found")
    assert starts(page) == ["Sunn"]


def test_search_finds_whole_words_and_marks_them(show):
    page = show([*FEW, audited("我有糖尿病 (a+b) ﬁne", venue="r/Mom")])
    for query, expected in {
        "mom": ["mom", "Mom"],
        "mom*": ["mom", "Mom", "moment"],
        "30": ["30"],
        "CAFE i'm": ["I’m", "café"],
        '"my cancer"': ["my cancer"],
        '"cancer my"': [],
        "糖尿 (a+b) fine": ["糖尿", "(a+b)", "ﬁne"],
        "🎉": ["🎉", "🎉"],
    }.items():
        page.fill("#search", query)
        assert sorted(all_texts(page, ".match")) == sorted(expected)
        assert page.locator(".post:not(:has(.match))").count() == 0
    page.fill("#search", "id:30")
    assert starts(page) == ["Sunn"]


def test_filters(show):
    page = show(FEW)
    page.click("#aspects >> text=Health condition")
    assert starts(page) == ["Chem", "psst"]
    page.select_option("#order", "newest")
    assert starts(page) == ["psst", "Chem"]
    page.select_option("#audience", "direct")
    assert starts(page) == ["psst"]
    page.select_option("#audience", "")
    page.select_option("#period", label="2020")
    assert starts(page) == ["Chem"]


def test_filters_counts_charts_and_list_agree_after_any_step(show):
    posts, rng = list(made_up_posts(150)), random.Random(0)
    page = show(posts)
    choices = {
        "search": ["", "my", "the"],
        "category": ["", "mild", "serious", "possible"],
        "aspect": ["", "", "family", "positive_emotion"],
        "audience": ["", "public", "direct"],
    }

    def expected(search, category, aspect, audience, confident):
        return sum(
            (not search or search in re.findall(r"[^\W_]+", x.post.text.lower()))
            and category in ("", x.category)
            and audience in ("", x.post.audience)
            and not (confident and x.category == "possible")
            and aspect in ("", *(f.name for f in x.result.findings if f.confident or not confident))
            for x in posts
        )

    def check(state):
        controls = "Object.fromEntries(new FormData(document.forms[0]))"
        shown = page.evaluate(controls)
        assert {name: shown[name] for name in choices} | {
            "confident": "confident" in shown
        } == state
        count = expected(**state)
        assert page.inner_text("#count").split()[0] == (str(count) if count else "No")
        assert page.locator(".post").count() == min(count, 50)
        bars = page.locator("#timeline button").evaluate_all("all => all.map((x) => x.title)")
        assert sum(map(int, re.findall(r"[:,] (\d+) ", "".join(bars)))) == count
        totals = page.locator(".total").evaluate_all(
            "all => all.map((x) => [x.value, x.innerText])"
        )
        for category, text in totals:
            assert int(text.split()[0]) == expected(**state | {"category": category})
        for aspect, text in page.locator("#aspects button").evaluate_all(
            "all => all.map((x) => [x.value, x.lastChild.textContent])"
        ):
            assert int(text) == expected(**state | {"aspect": aspect})

    states = [dict.fromkeys(choices, "") | {"confident": False}]
    for name in ["search", "audience", "confident", "category", "search", "aspect", "category"]:
        value = rng.choice([x for x in choices.get(name, [True]) if x != states[-1][name]])
        act = {"search": page.fill, "confident": page.set_checked}.get(name, page.select_option)
        act(f"#{name}", value)
        states.append(states[-1] | {name: value})
        check(states[-1])
    page.reload()
    check(states[-1])
    page.click("#clear")
    check(states[0])
    assert page.is_hidden("#clear")
    for state in reversed(states):
        page.go_back()
        check(state)
    assert page.url.endswith("report.html")


def test_marks_last_and_become_a_list_without_text(show):
    page = show(FEW)
    page.locator(".post >> text=Keep").first.click()
    page.locator(".post >> text=Delete").nth(1).click()
    page.fill("#search", "asthma")
    page.click(".post >> text=Delete")
    page = reopened(page)
    assert page.inner_text("#marked") == "2 to delete · 1 to keep"
    assert not re.search("asthma|cancer|mom", page.evaluate("JSON.stringify(localStorage)"))
    page.click("#show-list")
    assert starts(page) == ["🎉🎉 H", "psst"]
    assert download(page) == [
        "id,time,url",
        "'=7,2022-03-09 00:00,https://t.example/1",
        "psst,2021-03-09 00:00,",
    ]
    page.select_option("#mark", "none")
    page.click("#keep-rest")
    assert (page.inner_text("#count"), page.inner_text("#marked")[-9:]) == (
        "No post matches",
        "5 to keep",
    )
    page.click("#undo")
    assert page.inner_text("#count") == "4 posts"
    page.click("#forget")
    assert page.inner_text("#count") == "7 posts"


def test_a_mark_does_not_move_to_another_post_with_the_same_number(show):
    page = show([audited("First", id="1"), audited("Second", id="2")])
    page.click("#posts >> text=Delete")
    page.locator("#posts >> text=Delete").nth(1).click()
    page = show([audited("Newer", id="1"), audited("Second", id="2")])
    assert all_texts(page, "[data-mark=delete] .text") == ["Second"]


def test_a_browser_that_stores_nothing_is_told_of(show, page):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    show(FEW).click(".post >> text=Delete")
    page.locator(".post >> text=Delete").nth(1).click()
    assert re.match("2 to delete .* not saving your marks", page.inner_text("#marked"))


def test_she_comes_back_to_the_same_place(show):
    page = show(list(made_up_posts(400)))
    page.select_option("#audience", "public")
    page.click("#next")
    card = page.locator(".post").nth(20)
    card.evaluate("card => card.scrollIntoView()")
    text = card.inner_text()
    page = reopened(page)
    assert page.inner_text("#page").startswith("Page 2 of")
    assert page.locator(".post").nth(20).inner_text() == text
    assert 0 <= page.locator(".post").nth(20).bounding_box()["y"] < 40


def test_printing_gives_the_whole_selection(show):
    posts = list(made_up_posts(200))
    page = show(posts)
    page.select_option("#audience", "public")
    count = "window.printed = document.querySelectorAll('.post').length"
    page.evaluate(f"addEventListener('beforeprint', () => {{ {count} }})")
    page.pdf()
    assert page.evaluate("printed") == sum(x.post.audience == "public" for x in posts) > 50
    assert page.locator(".post").count() == 50


def test_the_keyboard_alone(show):
    page = show(FEW)

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press(*["Tab"] * 4, "ArrowDown", "ArrowDown", "Enter")
    assert (page.inner_text("#count"), page.text_content(":focus")) == ("1 post", "Treatment1")
    press("Enter", "Shift+Tab", "End", "ArrowLeft", "Space")
    assert page.inner_text("#count") == "No post matches"
    press("Space", "j", "j", "j", "k")
    assert "I’m 30" in page.text_content(":focus")
    press("d", "s", "s", "u")
    assert page.inner_text("#marked") == "1 to delete · 1 to keep"
    press("/", *"back")
    assert starts(page) == ["psst"]


def test_text_stays_text(show):
    post = audited(MARKUP, [("age", 0.9, "<img")], url="javascript:void(0)", venue=MARKUP)
    page = show([post], source=MARKUP)
    page.fill("#search", "<script>")
    assert page.evaluate(TEXTS) == [MARKUP]
    assert MARKUP in page.text_content("#source")
    assert page.title() == "What your posts reveal"
    assert page.locator("img, .post a").count() == 0


def test_a_long_post_shows_its_evidence_first(show):
    text = "Filler. " * 250 + "Needle. " + "Filler. " * 250 + "I am 30."
    page = show([audited(text, [("age", 0.9, "I am 30.")], year=None)])
    assert page.evaluate(TEXTS) == ["I am 30. … "]
    page.fill("#search", "needle")
    assert page.is_visible(".match")
    page.click("summary")
    assert page.inner_text("details .text") == text + "1"
    assert page.is_hidden("#history")


def test_nothing_overflows_on_a_phone(show):
    page = show([*FEW, audited("w" * 600, [("age", 0.9, "^w")], year=1970)], source="n" * 200)
    page.set_viewport_size({"width": 320, "height": 640})
    page.click(".post >> text=Delete")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.click("#aspects button")
    assert 0 <= page.locator("#browse").bounding_box()["y"] + 1 < 640


def test_many_posts_put_few_on_the_page(show):
    posts = list(made_up_posts(20_000))
    page = show(posts)
    page.select_option("#audience", "followers")
    expected = sum(x.post.audience == "followers" for x in posts)
    assert page.inner_text("#count") == f"{expected:,} posts"
    page.click("#next")
    assert page.locator(".post").count() == 50
    assert page.locator("*").count() < 3000
