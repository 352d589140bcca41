"""The requests behind the play page."""

import json
from pathlib import Path

import pytest
from pydantic_core import to_json

from rt_app.serve.catalogue import Catalogue, Matchup
from rt_app.serve.guard import Limits
from rt_app.serve.page import PageGames
from rt_app.serve.refusal import RefusalError
from rt_app.setting import choose
from rt_core import Side, transcribe
from rt_core.contract.episodes import Episodes
from tests.browsing import marked_up_network
from tests.playing import seeds, sides

STORED = Path(__file__).parents[2] / "promises/formats/1/league"


def catalogue_of(game=None, level=None, overrides=(), against="random"):
    return Catalogue(choose([against], game, level, overrides), [], against, True)


def session_on(monkeypatch, game, world):
    """`ask` gives the last answer to a request about the game that was last dealt."""
    monkeypatch.setattr(Matchup, "secret_world", lambda matchup: world)
    catalogue, held = catalogue_of(game), {}
    games = PageGames(catalogue, Limits(1, 900))

    def ask(**request):
        *_, answer = json.loads(to_json(list(games.answer(json.dumps(held | request)))))
        held.update({"token": answer["data"]["token"]} if answer["type"] == "inquiry" else {})
        return answer["data"] or answer["type"]

    return catalogue.matchup().game, ask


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
    assert {(box["belief"], box["grade"], box["unseen"]) for view in told for box in view["board"]["boxes"]} == {
        (0, None, False)
    }


@pytest.mark.parametrize("ending", [{"type": "conclude"}, {"type": "watch"}, {"type": "deal"}])
def test_a_game_that_has_ended_cannot_be_played_on_from_a_copied_tab(monkeypatch, ending):
    _, ask = session_on(monkeypatch, "path", 0)
    token = ask(type="deal")["token"]
    ask(**ending)
    assert [ask(type=kind, token=token) for kind in ("act", "conclude", "stay")] == ["expired"] * 3


def test_all_that_an_inquiry_brings_to_light_is_drawn_even_if_it_has_no_bearing_on_the_case(monkeypatch):
    _, ask = session_on(monkeypatch, "recall", 0)
    known, minor = {box["slot"] for box in ask(type="deal", everything=True)["board"]["boxes"]}, 0
    for site in range(8):
        view = ask(type="act", action=[1, site])
        drawn = {box["slot"] for box in view["board"]["boxes"]}
        whole = {box["slot"] for box in ask(type="act", everything=True)["board"]["boxes"]}
        assert whole - known <= drawn
        assert view["minor"] == len(whole - drawn)
        known, minor = whole, view["minor"]
    assert minor > 0


def test_a_person_begins_at_the_easiest_level_unless_the_server_was_set_up_for_its_own(tmp_path):
    plain = catalogue_of()
    assert [plain.first_level(name) for name in ("recall", "audit")] == ["easy", "1"]
    assert plain.matchup().level == "hard"  # for agents
    assert catalogue_of(level="hard").first_level("recall") == "hard"
    assert catalogue_of(overrides=[f"game.network={marked_up_network(tmp_path)}"]).first_level("recall") == "hard"


def test_a_runs_champion_and_its_adversary_have_names_of_their_own():
    catalogue = catalogue_of(against=str(STORED))
    matchup = catalogue.matchup()
    titles = [catalogue.title(name) for name in matchup.players]
    assert titles[:2] == ["the champion of league", "the scripted expert"]
    assert matchup.opponent_title == "the adversary of league"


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
