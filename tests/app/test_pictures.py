"""Every game draws itself, and its boards can be read."""

from itertools import combinations

import pytest

from rt_app.pictures.film import record_film
from rt_core import Grade, Side, make_game, transcribe
from rt_core.contract.episodes import Episodes
from tests.playing import seeds, sides
from tests.relay import Relay

GAMES = {
    "relay": lambda: Relay.at("hard"),  # it has no picture of its own
    **{name: lambda name=name: make_game(name) for name in ("path", "recall", "mystery", "osint")},
    "story": lambda: make_game("mystery", "speckled-band"),
    "swarm": lambda: make_game("osint", swarm=4),
    **{f"audit {level}": lambda level=level: make_game("audit", level) for level in ("6", "7")},
}


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]()


def test_a_scene_holds_every_entity_once_so_that_each_can_be_clicked(game):
    episodes = Episodes(game, seeds(3))

    def look(turn, actions):
        for row in range(len(turn) * (turn.side is Side.INVESTIGATOR)):
            scene, entities = game.draw(turn.select([row])), range(turn.observation.entities[row])
            cards = {node.slot for node in scene.nodes if node.parent is None and node.column in scene.columns}
            assert sorted(node.slot for node in scene.nodes) == list(entities)
            assert all(node.slot in cards or node.parent in cards for node in scene.nodes)
            assert all(edge.source in entities and edge.target in entities for edge in scene.edges)
        episodes.advance(turn, actions)

    assert episodes.play(sides(game, "random"), look).verbs[Side.INVESTIGATOR][:, 1:].any()


@pytest.mark.parametrize("investigator", ["random", "expert"])
def test_a_film_is_the_episode_and_nothing_in_it_moves_or_overlaps(game, investigator):
    for world in seeds(2).tolist():
        players = sides(game, investigator).values()
        film, played = record_film(game, investigator, *players, world), transcribe(game, *players, world)
        assert (film.score, film.truth) == (played.score, played.truth)  # asking for beliefs changes nothing
        calls = [each.call.spoken() for each in played.exchanges if each.side is Side.INVESTIGATOR]
        assert "\n".join(frame.call for frame in film.frames[1:]) == "\n".join(calls)

        last = film.frames[-1].board
        places = {(box.slot, box.x, box.y) for frame in film.frames for box in frame.board.boxes}
        assert len(places) == len(last.boxes)
        assert all(box.x + box.width <= last.width and box.y + box.height <= last.height for box in last.boxes)
        for one, other in combinations(last.boxes, 2):
            apart = one.x != other.x or one.y + one.height <= other.y or other.y + other.height <= one.y
            assert apart or one.is_row != other.is_row
        assert not any(box.grade for frame in film.frames[:-1] for box in frame.board.boxes)


@pytest.mark.parametrize("name", ["mystery", "audit"])
def test_a_right_verdict_is_painted_right(name):
    game = make_game(name)
    films = [record_film(game, "", *sides(game).values(), world) for world in seeds(12).tolist()]
    grades = {box.grade for film in films if film.score >= 0.95 for box in film.frames[-1].board.boxes}
    assert grades == {Grade.RIGHT, None}
