"""Several seats on one episode."""

from itertools import groupby

import numpy as np
import pytest

from rt_core import Player, Side, TextPlayer, make_game, play
from rt_core.contract.episodes import Episodes
from rt_core.games.osint.schema import Lookup, Role
from rt_core.games.osint.tools import AddEdge, Answer
from rt_core.players.scripts import UniformPlayer
from rt_core.protocol.dialogue import Dialogue, split_by_episode
from tests.playing import seeds, sides


def things(episodes, seat):
    return set(episodes.state.truth.cast[0, seat, : episodes.game.known_to(episodes.state, seat).case[0].notes])


@pytest.mark.parametrize("members", [1, 3, 4, 8])
def test_a_swarm_has_the_budget_of_one_investigator(members):
    game = make_game("osint", swarm=members)
    assert sum(seat.budget for seat in game.seats if seat.side is Side.INVESTIGATOR) == 21
    assert set(play(game, *sides(game, "random").values(), seeds(50)).verbs[Side.INVESTIGATOR][:, 1:].sum(axis=1)) == {
        21
    }


@pytest.mark.parametrize("length", [1, 3])
def test_a_member_knows_the_stages_start_and_its_own_findings_and_the_figures_count_the_stages(length):
    game = make_game("osint", swarm=4, stage=length)
    for world in seeds(10):
        episodes, moves, found = Episodes(game, world[None]), [], {}

        def watch(turn, actions, episodes=episodes, moves=moves, found=found):
            seat, stage = turn.movers.seat, int(episodes.state.truth.crew[0].stages)
            if turn.side is Side.INVESTIGATOR and actions[0, 0]:
                moves.append((stage + (seat == 0), seat))
                if seat:
                    steps = episodes.state.truth.stage[0, : episodes.state.truth.crew[0].steps]
                    others = {x for step in steps if step.seat != seat for x in step.results[: step.count]}
                    own = {x for step in steps if step.seat == seat for x in step.results[: step.count]}
                    start = found.setdefault(stage, things(episodes, 0))
                    assert start | own <= things(episodes, seat)
                    assert things(episodes, 0) == start
                    if not own:
                        assert things(episodes, seat) == start
                    found["hidden"] = found.get("hidden", 0) + len(others - things(episodes, seat))
            episodes.advance(turn, actions)

        figures = {name: values[0] for name, values in episodes.play(sides(game), watch).metrics.items()}
        stages = [[len(list(own)) for _, own in groupby(each)] for _, each in groupby(moves, key=lambda move: move[0])]
        assert found["hidden"] > 0
        assert all(things(episodes, seat) <= things(episodes, 0) for seat in range(5))
        assert figures["critical_steps"] == sum(map(max, stages))
        assert (figures["depth"], figures["breadth"]) == (len(stages), max(map(len, stages)))
        assert figures["subtasks_finished"] <= figures["members_spawned"] == len({move for move in moves if move[1]})


def test_the_scripted_swarm_is_much_quicker_than_the_expert_and_nearly_as_good():
    alone, swarm = (
        play(game, *sides(game).values(), seeds(1000)) for game in (make_game("osint", swarm=n) for n in (0, 4))
    )
    assert swarm.metrics["critical_steps"].mean() <= 0.6 * alone.metrics["critical_steps"].mean()
    assert swarm.score.mean() >= alone.score.mean() - 0.05
    assert np.array_equal(alone.metrics["critical_steps"], alone.verbs[Side.INVESTIGATOR][:, 1:].sum(axis=1))


def test_an_episode_ends_whenever_members_leave_and_is_the_same_in_any_batch():
    game = make_game("osint", swarm=3, stage=2)
    player = sides(game, "random")[Side.INVESTIGATOR]
    player.act = UniformPlayer().act
    whole, part = (play(game, *sides(game, player).values(), each) for each in (seeds(200), seeds(200)[:50:-3]))
    assert all(np.array_equal(values[:50:-3], part.metrics[name]) for name, values in whole.metrics.items())


class Speaking(Player):
    """Plays as the expert does, and has each seat say its moves."""

    def __init__(self, game):
        self.expert, self.text, self.dialogues, self.roles = (
            sides(game)[Side.INVESTIGATOR],
            game.texts[Side.INVESTIGATOR],
            {},
            [],
        )
        self.decide = self.expert.decide

    def act(self, turn):
        actions, (one,) = self.expert.act(turn), split_by_episode(turn)
        dialogue = self.dialogues.setdefault(turn.movers.seat, Dialogue(self.text))
        dialogue.catch_up(one)
        if actions[0, 0]:
            self.roles.append((turn.known.case[0].role, actions[0, 0], dialogue.messages[-1].content))
            said = dialogue.receive(one, self.text.phrase(turn.known, 0, tuple(actions[0])).render())
            assert said == tuple(actions[0, :2])
        return actions


def test_members_are_told_their_subtasks_and_what_the_team_has_shared():
    game = make_game("osint", swarm=4)
    play(game, player := Speaking(game), sides(game)[Side.ADVERSARY], seeds(1))
    members = [each for each in player.roles if each[0] != Role.REASONER]
    assert all(f"You are a swarm's {Role(role).name.lower()}" in told for role, _, told in members)
    assert {verb for role, verb, _ in members if role == Role.LINKER} <= {
        Lookup.GET_POST,
        Lookup.GET_THREAD,
        Lookup.GET_PROFILE,
    }
    assert {role for role, *_ in members} == {Role.EXPLORER, Role.LINKER}
    assert any("Your team has shared:" in told for *_, told in members)


def test_only_the_reasoner_gives_the_verdict():
    game = make_game("osint", swarm=1)
    said = iter([AddEdge(source="a", relation="home", target="b"), Answer(node="a"), Answer(), Answer()])
    player = TextPlayer(game.texts[Side.INVESTIGATOR], lambda messages: next(said).render())
    play(game, player, sides(game)[Side.ADVERSARY], seeds(1))
    member = player.dialogues[0, 1]
    assert ["only the reasoner" in member.messages[place + 1].content for place in member.refused] == [True, True]
    assert player.dialogues[0, 0].closed
