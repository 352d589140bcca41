"""From a group's conversations to the trainer's samples, on an engine whose words the test decides."""

from rt_core import Side, load_player, make_game
from rt_core.contract.tools import render
from rt_league.config.llm import GrpoConfig, LlmConfig
from rt_llm.engines import SamplingPolicy
from rt_llm.loops.groups import INVALID, Attempt, Group
from rt_llm.rollout.episodes import Setup, play_episodes
from tests.language import Scripted
from tests.playing import seeds


def played(game, *messages):
    """Each message is read after two tokens, and sampled as two more. The last is repeated."""

    def speak(talk):
        talk.trajectory.add_read([0, 0])
        talk.trajectory.add_sampled([1, 1], [0.0, 0.0])
        return messages[min(talk.dialogue.turns, len(messages) - 1)]

    setup = Setup(game, load_player("random", game, Side.ADVERSARY), int(seeds(1)[0]))
    (episode,) = play_episodes(SamplingPolicy(Scripted(speak), LlmConfig(turns=9)), [setup])
    return episode.conversations


def by_turn(attempts):
    samples = Group.credited(None, attempts, GrpoConfig(invalid_cost=0.25)).samples()
    return [sample.advantages[::2] for sample in samples]


def test_episodes_that_come_to_one_notebook_by_other_ways_are_compared_there():
    path = make_game("path", nodes=8, queries=4)
    ask, stop = (lambda place: render({"name": "ask", "arguments": {"after": place}})), render({"name": "stop"})
    direct, slipping, idle = played(path, ask(4), stop), played(path, "Hm.", ask(4), stop), played(path, stop)
    attempts = [
        Attempt(direct, {"score": 0.5}, ""),
        Attempt(slipping, {"score": 1, INVALID: -0.25}, ""),
        Attempt(idle, {"score": 0}, ""),
    ]
    assert by_turn(attempts) == [[0, -0.25], [-0.25, 1, 0.75], [-1]]


def test_every_seat_gives_a_sample_with_its_episodes_advantage():
    seats = played(make_game("osint", swarm=4), render({"name": "answer"}))
    assert len(seats) == 5
    assert by_turn([Attempt(seats, {"score": score}, "") for score in (1, 0)]) == [[1]] * 5 + [[-1]] * 5
