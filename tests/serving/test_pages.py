"""The lookup page, the review page and the exported page, in a browser of a phone's width."""

import pytest

import udict
from tests.browser import PHONE, chromium, watched_page
from tests.evidence.test_text import ENGLISH, WOLOF, shelve
from tests.formats.test_publishing import HOSTILE, publish, shelf  # noqa: F401 - a fixture


@pytest.fixture
def page():
    with chromium() as browser, watched_page(browser) as opened:
        yield opened


def shows(page, selector, text):
    page.locator(selector).filter(has_text=text).first.wait_for(state="attached")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def pick(page, side, name):
    page.get_by_label(side, exact=True).fill(name)
    page.keyboard.press("Tab")


def test_looking_up(page, served, lists, tmp_path):
    page.goto(served.url)
    page.locator("#languages option").first.wait_for(state="attached")
    pick(page, "From", "Wolof")
    pick(page, "To", "english")
    page.get_by_label("Word").press_sequentially("xa")
    page.locator("#suggestions option[value=xaj]").wait_for(state="attached")
    page.keyboard.type("j\n")
    shows(page, ".senses", "<b>hound</b>")
    assert page.url.endswith("?from=wol&to=eng&word=xaj")
    page.get_by_role("link", name="dog").click()
    shows(page, "h2", "dog")
    page.go_back()
    shows(page, "h2", "xaj")

    page.goto(f"{served.url}/?from=arb&to=wol&word=ماء")
    page.get_by_text("why?").click()
    shows(page, ".predicted details[open]", "through water (eng)")
    assert page.locator(".senses").count() == 0
    assert page.locator("h2").evaluate("heading => getComputedStyle(heading).direction") == "rtl"

    shelve(lists, tmp_path, "eng", "wol")
    page.goto(f"{served.url}/?from=eng&to=wol&word={ENGLISH[3]}")
    shows(page, "article > blockquote mark", WOLOF[3])


def test_reviewing_and_undoing(page, served, lists):
    def press(keys, message):
        page.keyboard.type(keys)
        shows(page, "#message", message)
        return {(one.word, one.translation, one.verdict) for one in udict.list_verdicts(lists, "wol,fra")}

    page.goto(f"{served.url}/review?from=wol&to=fra")
    shows(page, "h2", "xaj")
    first, second = page.locator(".choices .word").all_inner_texts()[:2]
    assert press("r", "Rejected") == {("xaj", first, "rejected")}
    assert press("a", "Accepted") == {("xaj", first, "rejected"), ("xaj", second, "accepted")}
    assert page.locator("h2").inner_text() != "xaj"
    assert press("uu", f"Undone: xaj = {first}") == set()
    page.keyboard.press("c")
    page.get_by_label("The right translation").fill("Toutou; cabot")
    assert press("\n", "Accepted") == {("xaj", first, "rejected"), ("xaj", "Toutou; cabot", "accepted")}
    assert served.words("xaj", "wol", "fra")[0] == "Toutou; cabot"


def test_rejecting_a_dictionary_s_pair(page, served):
    page.goto(f"{served.url}/?from=eng&to=fra&word=dog")
    page.get_by_role("link", name="Correct this entry").click()
    page.get_by_role("option").filter(has_text="suivre").click()
    page.get_by_role("button", name="Reject").click()
    shows(page, "#message", "Rejected dog = suivre")
    assert served.words("dog", "eng", "fra") == ["chien"]


def test_searching_the_exported_page(page, shelf, tmp_path):  # noqa: F811
    page.goto(publish(shelf, tmp_path / "out.html").as_uri())
    for typed, headword in (("ECL", "Éclair"), ("riva", "bank"), ("=sum", "=SUM(1)")):
        page.get_by_label("Search").fill(typed)
        assert page.locator("article h2").all_inner_texts() == [headword]
    shows(page, ".senses", HOSTILE)
    page.goto(f"{(tmp_path / 'out.html').as_uri()}#word=water")
    shows(page, ".predicted", "acqua")
    shows(page, "footer", "CC BY 4.0")
    page.get_by_label("Search").fill("qqq")
    shows(page, "#message", "No word")
