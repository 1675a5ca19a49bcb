"""The pages in Chromium, against the real command."""

import pytest
from playwright.sync_api import expect

from tests.undershare.web.conftest import CONTACTS

ILL = "I was diagnosed with asthma today."
POST = f"𝗖omets are mostly made of ice. {ILL}"

expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser, server):
    """It must raise no error, and ask for nothing from elsewhere."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.goto(f"{server.url}/?token={server.token}")
        yield page
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_new_user_imports_contacts_and_assigns_a_circle(page, client, tmp_path):
    page.get_by_role("link", name="People and rules").click()
    (tmp_path / "photo.csv").write_text("nothing,useful\n1,2\n")
    page.locator("#contacts").set_input_files(tmp_path / "photo.csv")
    expect(page.locator("#toast.error")).to_contain_text("photo.csv")
    (tmp_path / "book.csv").write_text(CONTACTS)
    page.locator("#contacts").set_input_files(tmp_path / "book.csv")
    page.get_by_label("Circle of Work").select_option("outsiders")
    expect(page.locator("#toast")).to_have_text("Circle saved.")
    circles = {group["name"]: group["circle"] for group in client.get("/api/groups").json()}
    assert circles["Work"] == "outsiders"
    expect(page.locator("#groups")).to_contain_text("<b>Kit</b>")


def test_a_post_is_marked_and_one_click_copies_and_records_it(contacts, page, client):
    page.get_by_label("Your post").fill(POST)
    expect(page.locator("mark.serious")).to_have_text(ILL)
    expect(page.get_by_role("checkbox", name="Family")).to_be_checked()
    expect(page.get_by_role("checkbox", name="Work")).not_to_be_checked()
    expect(page.locator(".reason").first).to_contain_text("health condition")

    for shown_to in ({"Mum", "Sis"}, {"Mum", "Sis", "Bob", "Dev"}):
        page.get_by_role("checkbox", name="Work").set_checked("Bob" in shown_to)
        with page.expect_response(lambda response: response.request.method == "POST"):
            button(page, "Copy post").click()
        (post,) = client.get("/api/history").json()
        assert {name for party in post["shared_with"] for name in party["people"]} == shown_to
    assert page.evaluate("navigator.clipboard.readText()") == POST
    button(page, "Undo").click()
    expect(page.locator("#recorded")).to_have_text("No longer recorded.")
    assert client.get("/api/history").json() == []


def test_a_redacted_post_is_recorded_as_what_it_still_reveals(contacts, page, client):
    page.get_by_label("Your post").fill(POST)
    page.get_by_label("Redact", exact=True).check()
    button(page, "Copy redacted post").click()
    expect(page.locator("#recorded")).to_contain_text("recorded")
    assert page.evaluate("navigator.clipboard.readText()") == POST.replace(ILL, "[removed]")
    assert "health" not in client.get("/api/history").json()[0]["title"]


def test_a_tick_does_not_outlast_a_new_disclosure(contacts, page):
    page.get_by_label("Your post").fill("I turn 41 on Friday.")
    expect(page.locator("mark").first).to_be_visible()
    page.get_by_role("checkbox", name="Work").check()
    page.get_by_label("Your post").fill(f"I turn 41 on Friday. {ILL}")
    expect(page.get_by_role("checkbox", name="Work")).not_to_be_checked()


def test_rules_questions_and_corrections(contacts, page, client):
    page.get_by_role("link", name="People and rules").click()
    page.get_by_text("Add a rule").click()
    page.locator("#rule-aspect").select_option("salary")
    page.locator("#rule-kind").select_option("only")
    page.locator("#rule-who").select_option(["Family", "Climbing"])
    button(page, "Add the rule").click()
    expect(page.locator("#rules")).to_contain_text("only to Climbing and Family")
    page.get_by_role("button", name="Drop").click()
    expect(page.locator("#rules")).to_contain_text("None yet")

    expect(page.locator("#question")).to_contain_text("Who may see a post about you when")
    page.locator("#question").get_by_role("checkbox", name="Family").check()
    button(page, "Answer").click()
    page.locator("#history").get_by_text("shown to 2, hidden from 3").click()
    page.locator("#history").get_by_role("checkbox", name="Work").check()
    button(page, "Save the correction").click()
    expect(page.locator("#history")).to_contain_text("shown to 4, hidden from 1")


def test_an_application_by_keyboard_gives_a_form_of_ranges(page, server, command, tmp_path):
    page.get_by_role("link", name="Apply").click()
    page.get_by_label("home aid").check()
    answers = {"Lost abilities": "0", "Age": "85", "Pension": "9123", "Case number": "A7"}
    page.locator("#asking input").focus()
    while answers:
        question = page.locator("#asking label").inner_text().strip()
        page.keyboard.type(answers.pop(question) + "\n")
        expect(page.locator("#asking")).not_to_contain_text(question)
    expect(page.locator("#asking")).to_contain_text("Nothing more is needed")
    expect(page.locator("#sent")).to_contain_text("80")
    expect(page.locator("#kept")).to_contain_text("9123")
    with page.expect_download() as download:
        button(page, "Download the form").click()
    download.value.save_as(tmp_path / "form.csv")
    assert "9123" not in (tmp_path / "form.csv").read_text()
    assert "claim: 1" in command("minimize", server.folder / "rules.yaml", "form.csv", "--verify")


def test_every_view_fits_a_phone(contacts, page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_label("Your post").fill(f"{ILL} {'long' * 40}")
    views = {"Write": "#audience li", "People and rules": "#question li", "Apply": "#labels label"}
    for name, content in views.items():
        page.get_by_role("link", name=name).click()
        expect(page.locator(content).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
