"""The play page, in Chromium, and the requests behind it."""

import json
import re
from pathlib import Path

import pytest
from pydantic_core import to_json

from rt_app.serve.catalogue import Catalogue, Matchup
from rt_app.serve.page import PageSession
from rt_app.serve.refusal import RefusalError
from rt_app.setting import choose
from rt_core import Side, transcribe
from rt_core.contract.episodes import Episodes
from tests.browsing import LAPTOP, MARKUP, PHONE, browsing, marked_up_network, press, serving
from tests.playing import seeds, sides


def investigate(page):
    """Click until nothing can be asked, and then name the first thing that may be named. Return the inquiries made."""
    press(page, "#deal")
    while (nodes := page.locator("#board .box.open")).count():
        nodes.last.locator("text").first.click()
        press(page, page.locator("button.act").last)
        while page.locator("#picked p").count():  # it asks for a further argument
            press(page, page.locator("button.act").last)
        page.get_by_label("Close").click()
    for node in page.locator("#board .box").all():
        node.locator("text").first.click()
        if page.locator("button.name").count():
            page.locator("button.name").first.click()
            assert page.locator("#draft p b").count() == 1
            page.get_by_label("Close").click()
            break
        page.get_by_label("Close").click()
    return page.locator("#log .call").count()


@pytest.mark.parametrize(
    ("game", "width"), [("recall", LAPTOP), ("mystery", PHONE), ("osint", LAPTOP), ("audit", PHONE), ("path", LAPTOP)]
)
def test_a_person_plays_to_the_end_by_clicking_and_sees_the_champion_on_the_same_world(server, game, width):
    with browsing(server, width) as page:
        page.select_option("#game", game)
        inquiries = investigate(page)
        assert inquiries >= 2
        assert page.locator(".truth").count() == 0
        press(page, "#conclude")
        assert re.fullmatch(r"Against random: you scored \S+, and expert scored \S+", page.inner_text("#outcome"))
        if game != "audit":  # its defender reacts to each player's queries
            assert len(set(page.locator(".truth").all_inner_texts())) == 1
        page.get_by_label("Turn").fill("0")
        for _ in range(inquiries):
            page.get_by_role("button", name="Next").click()
        assert page.locator(".film").first.locator(".asked").count() >= 1


def test_markup_in_a_sites_name_stays_text_as_one_plays_and_watches(tmp_path):
    with serving(f"--set=game.network={marked_up_network(tmp_path)}") as url, browsing(url) as page:
        investigate(page)
        assert MARKUP in page.text_content("#board")
        page.select_option("#player", "random")
        press(page, "#watch")
        assert "random scored" in page.inner_text("#outcome")
        page.get_by_role("button", name="Play").click()
        page.get_by_text("Turn 2 of").wait_for()
        assert MARKUP in page.text_content("#replay")


def test_markup_in_a_written_case_stays_text(tmp_path):
    written = (Path(__file__).parents[3] / "docs/mystery.md").read_text().partition("```yaml\n")[2].partition("```")[0]
    (case := tmp_path / "case.yaml").write_text(written.replace("the dog", MARKUP).replace("the garden", MARKUP))
    with serving("--game=mystery", f"--set=game.case={case}") as url, browsing(url) as page:
        investigate(page)
        assert MARKUP in page.text_content("#log")
        press(page, "#conclude")
        assert MARKUP in page.locator(".truth").first.inner_text()


def session_on(monkeypatch, game, world):
    monkeypatch.setattr(Matchup, "secret_world", lambda matchup: world)
    catalogue = Catalogue(choose([], game, None, [], ("game.",)), [], "random", True)
    session = PageSession(catalogue)
    return catalogue.matchup().game, lambda **request: json.loads(to_json(session.answer(json.dumps(request))))["data"]


@pytest.mark.parametrize("name", ["recall", "mystery", "osint", "audit"])
def test_the_experts_clicks_get_the_experts_score_and_nothing_is_told_early(monkeypatch, name):
    game, ask = session_on(monkeypatch, name, world := int(seeds(1)[0]))
    episodes, told = Episodes(game, seeds(1)), [ask(type="deal", everything=True)]

    def click(turn, actions):
        if turn.side is Side.INVESTIGATOR and (verb := actions[0, 0]):
            told.append(ask(type="act", action=actions[0, : 1 + turn.view.layout.arities[verb]].tolist()))
        episodes.advance(turn, actions)

    outcome = episodes.play(sides(game), click)
    named = {
        key: {slot: x for slot, x in enumerate(each[0].tolist()) if x} for key, each in outcome.verdict.fields.items()
    }
    own, champion = ask(type="conclude", verdict=named)["films"]
    assert own["score"] == champion["score"] == outcome.score[0]
    truth = transcribe(game, *sides(game).values(), world).truth
    assert own["truth"] == truth
    assert truth.splitlines()[0] not in str(told)
    assert str(world) not in str([told, own, champion])
    assert {(box["belief"], box["grade"]) for view in told for box in view["board"]["boxes"]} == {(0, None)}


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"type": "act", "action": [0]}, "not open now"),
        ({"type": "act", "action": [-1, 0]}, "not open now"),
        ({"type": "act", "action": [1, 10**30]}, "not allowed with those arguments"),
        ({"type": "act", "action": [1, 0, 0]}, "not allowed with those arguments"),
        ({"type": "conclude", "verdict": {"source": {"0": 1, "1": 1}}}, "more than one source"),
        ({"type": "conclude", "verdict": {"notify": {"0": 1e300}}}, "not 0 or 1"),
        ({"type": "conclude", "verdict": {"quarantine": {"39": 1}}}, "cannot hold"),
        ({"type": "watch", "player": "api:model@http://127.0.0.1:1"}, "unknown player"),
        ({"type": "peek"}, "type = 'peek'"),
    ],
)
def test_a_bad_request_is_refused_and_the_episode_goes_on(monkeypatch, request_, cause):
    _, ask = session_on(monkeypatch, "recall", 0)
    budget = ask(type="deal")["left"]
    with pytest.raises(RefusalError, match=cause):
        ask(**request_)
    assert ask(type="act", action=[1, 0])["left"] == budget - 1
