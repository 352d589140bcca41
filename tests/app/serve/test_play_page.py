"""The play page, in Chromium."""

import re
import socket
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

import pytest
import uvicorn
from playwright.sync_api import expect

from rt_app.serve.catalogue import Catalogue, Matchup
from rt_app.serve.command import application
from rt_app.serve.guard import Limits
from rt_app.setting import Setting, choose
from rt_core import load_player
from rt_league import Config
from rt_llm.rollout.player import LanguagePlayer
from tests.browsing import LAPTOP, MARKUP, PHONE, browsing, chromium, is_in_view, marked_up_network, press
from tests.language import Scripted
from tests.playing import seeds


@contextmanager
def hosting(game=None, overrides=(), players=(), idle=900):
    """The server's application on a thread, which spares a process its imports. Yield its address."""
    catalogue = Catalogue(choose([], game, None, overrides), players, "random", True)
    server = uvicorn.Server(uvicorn.Config(application(catalogue, Limits(8, idle)), log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := Thread(target=server.run, args=([listener],))).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def site():
    with hosting() as url:
        yield url


@pytest.fixture(autouse=True)
def one_world(monkeypatch):
    monkeypatch.setattr(Matchup, "secret_world", lambda matchup: int(seeds(1)[0]))


def pick(node):
    node.locator("text").first.click()


def deal(page, game="recall", level="hard"):
    page.select_option("#game", game)
    page.select_option("#level", level)
    press(page, "#deal")


def trace_the_notice(page):
    pick(page.locator("#board .row").first)
    press(page, page.get_by_role("button", name="Trace lot"))


def conclude(page):
    page.click("#conclude")
    if page.locator("dialog").is_visible():
        page.click("#yes")
    page.wait_for_selector("#ending:visible")
    page.wait_for_selector("body:not([aria-busy])")


def investigate(page, most=4):
    """Make some inquiries, and then name the first thing that may be named. Return how many were made."""
    while (nodes := page.locator("#board .box.open")).count() and page.locator("#log .call").count() < most:
        pick(nodes.last)
        press(page, page.locator("button.act").last)
        while page.locator(".question").count():
            press(page, page.locator("button.act").last)
        page.get_by_label("Close").click()
    for node in page.locator("#board .box").all()[:10]:
        pick(node)
        if page.locator("button.name").count():
            page.locator("button.name").first.click()
            assert page.locator("#draft li").count() == 1
            break
        page.get_by_label("Close").click()
    return page.locator("#log .call").count()


@pytest.mark.parametrize(
    ("game", "width"), [("recall", LAPTOP), ("mystery", PHONE), ("osint", LAPTOP), ("audit", PHONE), ("path", LAPTOP)]
)
def test_a_person_plays_to_the_end_and_sees_why_they_and_the_expert_scored_so(browser, site, game, width):
    with browsing(site, width, browser) as page:
        deal(page, game)
        inquiries = investigate(page)
        assert inquiries >= 2
        assert page.locator(".truth").count() == 0
        conclude(page)
        assert re.fullmatch(r"You scored \S+, and the scripted expert scored \S+", page.inner_text("#outcome"))
        assert "champion" not in page.inner_text("body")
        assert is_in_view(page.locator(".parts tbody th").first)
        for table in page.locator(".parts").all():
            values = map(float, table.locator(".value").all_inner_texts())
            assert sum(values) == pytest.approx(float(table.locator(".total").inner_text()), abs=1e-9)
        if game != "audit":  # its defender reacts to each player's queries
            assert len(set(page.locator(".truth").all_inner_texts())) == 1
        page.get_by_label("Turn").fill("0")
        for _ in range(inquiries):
            page.get_by_role("button", name="Next").click()
        assert page.locator(".film").first.locator(".asked").count() >= 1


def test_a_newcomer_begins_at_easy_and_is_told_the_inquiries_their_costs_the_score_and_the_key(browser, site):
    with browsing(site, browser=browser) as page:
        assert "F1" in page.inner_text("#welcome")
        press(page, "#begin")
        assert page.inner_text("#setting") == "The recall game at level easy, against the random adversary."
        assert "Test lot · costs 2\nMeasure what share" in page.inner_text("#picked")
        assert is_in_view(page.locator(".scoring"))
        trace_the_notice(page)
        key = page.inner_text("#key")
        assert [each for each in ("units on hand", "tampering", "route", "on the record") if each not in key] == []
        conclude(page)
        press(page, page.get_by_role("button", name="Go on to level medium"))
        assert page.input_value("#level") == "medium"


def test_a_game_outlives_a_reload_and_going_back_and_nothing_ends_it_without_asking(browser, site):
    with browsing(site, browser=browser) as page:
        deal(page)
        trace_the_notice(page)
        page.get_by_role("button", name="Quarantine").click()
        before = page.inner_text("#budget"), page.inner_text("#draft"), page.inner_text("#log")

        def leave_and_return():
            page.go_back()
            page.go_forward()

        def decline(button):
            page.click(button)
            assert page.inner_text("#doubt") == "This ends your game in progress, without a score."
            page.get_by_role("button", name="Keep playing").click()

        for disturb in (page.reload, leave_and_return, lambda: decline("#deal"), lambda: decline("#watch")):
            disturb()
            expect(page.locator("#notice")).to_have_text("Your game is as you left it.")
            assert (page.inner_text("#budget"), page.inner_text("#draft"), page.inner_text("#log")) == before
        page.click("#deal")
        page.click("#yes")
        expect(page.locator("#budget")).to_have_text("Budget: 11 of 11")
        assert page.locator("#draft li").count() == 0


def test_reading_keeps_a_game_alive_and_an_expired_one_says_so(browser):
    with hosting("path", idle=4) as url, browsing(url, browser=browser) as page:
        press(page, "#begin")
        for step in range(24):
            page.mouse.move(100 + step, 300)
            page.wait_for_timeout(250)
        assert investigate(page, most=1) == 1
        page.wait_for_selector("#expired:visible")
        assert is_in_view(page.locator("#anew"))
        assert (page.inner_text("#budget"), page.get_attribute("#inquiry", "inert")) == ("This game has expired", "")
        press(page, "#anew")
        assert investigate(page, most=1) == 1


def test_a_typed_percentage_loses_no_click_and_is_listed_as_the_part_that_it_is(browser, site):
    with browsing(site, browser=browser) as page:
        deal(page)
        trace_the_notice(page)
        stocks = page.locator("#board .row", has_not_text=re.compile("· 0"))
        pick(stocks.nth(0))
        page.get_by_role("button", name="Quarantine").click()
        page.get_by_label("Percent to quarantine").fill("")
        page.keyboard.type("40")
        pick(stocks.nth(1))
        page.get_by_role("button", name="Quarantine").click()
        part, whole = re.findall(r": (\d+)%, ([\d,]+) of ([\d,]+)", page.inner_text("#draft"))
        held, of = (int(each.replace(",", "")) for each in part[1:])
        assert (part[0], whole[0], held) == ("40", "100", round(0.4 * of))
        conclude(page)
        assert f"· {held:,}/" in page.locator(".film .board").first.text_content()


def test_a_double_click_buys_one_lookup(browser, site):
    with browsing(site, browser=browser) as page:
        deal(page, "osint")
        pick(page.locator("#board .box.open").first)
        page.locator("button.act").first.hover()
        for count in (1, 2):  # the answer to the first has come before the second, as it does on loopback
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            page.wait_for_selector("body:not([aria-busy])")
        assert page.locator("#log .call").count() == 1


def test_an_empty_or_partial_verdict_is_questioned(browser, site):
    with browsing(site, browser=browser) as page:
        deal(page)
        page.click("#conclude")
        assert page.inner_text("#doubt") == "Your verdict is empty."
        page.keyboard.press("Enter")
        page.select_option("#draft select", label="mix")
        page.click("#conclude")
        assert page.inner_text("#doubt") == "Your verdict has no quarantine, notify, or source."


def test_the_keyboard_keeps_its_place(browser, site):
    with browsing(site, browser=browser) as page:
        deal(page)
        (stock := page.locator("#board .row").first).focus()
        page.keyboard.press("Enter")
        expect(stock).to_be_focused()
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        expect(page.get_by_role("button", name="Quarantine", pressed=True)).to_be_focused()
        page.get_by_role("button", name="Trace lot").press("Enter")
        expect(page.locator(".result")).to_be_focused()
        page.keyboard.press("Escape")
        assert page.evaluate("document.activeElement.matches('#board .row')")
        (tactic := page.locator("#draft select")).press("ArrowDown")
        expect(tactic).to_be_focused()


@pytest.mark.parametrize(("width", "least"), [(LAPTOP, 18), (PHONE, 40)])
def test_results_and_buttons_appear_in_view_and_rows_can_be_hit(browser, site, width, least):
    with browsing(site, width, browser) as page:
        deal(page)
        pick(page.locator("#board .box").nth(19))  # the last site, at the foot of the last column
        assert is_in_view(page.get_by_role("button", name="Inspect node"))
        assert is_in_view(page.locator("#board .asked text").first)
        page.get_by_label("Close").click()
        trace_the_notice(page)
        assert is_in_view(page.locator(".result .call"))
        assert any(is_in_view(found) for found in page.locator("#board .found.row:not(.asked)").all())
        assert is_in_view(page.locator("#conclude"))
        assert min(row.bounding_box()["height"] for row in page.locator("#board .row").all()) >= least


def test_a_language_model_plays_after_the_person_who_need_not_wait_for_their_own_score(browser, monkeypatch):
    may_speak = Event()

    def load(setting, name, game, *side):
        if name != "llm:rude":
            return load_player(name, game, *side)
        return LanguagePlayer(game, Scripted(lambda conversation: may_speak.wait() and MARKUP), Config().llm)

    monkeypatch.setattr(Setting, "load", load)
    with hosting("path", players=["llm:rude"]) as url, browsing(url, browser=browser) as page:
        try:
            press(page, "#begin")
            investigate(page, most=1)
            page.click("#conclude")
            page.get_by_role("button", name="Finish anyway").click()
            page.get_by_text("llm:rude is now playing the same world").wait_for()
            assert page.inner_text("#outcome") == "You scored 0.00"
        finally:
            may_speak.set()
        page.get_by_text("Its own words").click()
        assert page.inner_text("#outcome") == "You scored 0.00, and llm:rude scored 0.00"
        assert page.locator(".assistant").first.inner_text() == MARKUP


def test_markup_in_a_sites_name_stays_text_as_one_plays_and_watches(browser, tmp_path):
    network = f"game.network={marked_up_network(tmp_path)}"
    with hosting(overrides=[network]) as url, browsing(url, browser=browser) as page:
        press(page, "#begin")
        investigate(page)
        assert MARKUP in page.text_content("#board")
        page.select_option("#player", "random")
        page.click("#watch")
        page.click("#yes")
        page.get_by_role("heading", name="Watch the random script").wait_for()
        page.get_by_role("button", name="Play", exact=True).click()
        page.get_by_text("Turn 2 of").wait_for()
        page.get_by_role("button", name="Score").click()
        assert MARKUP in page.text_content("#replay")


def test_markup_in_a_written_case_stays_text(browser, tmp_path):
    written = (Path(__file__).parents[3] / "docs/mystery.md").read_text().partition("```yaml\n")[2].partition("```")[0]
    (case := tmp_path / "case.yaml").write_text(written.replace("the dog", MARKUP).replace("the garden", MARKUP))
    with hosting("mystery", [f"game.case={case}"]) as url, browsing(url, browser=browser) as page:
        press(page, "#begin")
        investigate(page, most=20)
        assert MARKUP in page.text_content("#log")
        conclude(page)
        assert MARKUP in page.locator(".truth").first.inner_text()
