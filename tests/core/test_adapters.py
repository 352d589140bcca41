import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from rt_core import Purpose, Side, make_game
from rt_core.adapters import GymEnv, ZooEnv, stepper
from rt_core.contract.episodes import Episodes
from tests.playing import seeds, sides
from tests.relay import Relay

GAMES = {name: make_game(name) for name in ("recall", "path", "mystery", "osint", "audit")} | {
    "relay": Relay.at("hard")
}
every_game = pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)


@every_game
@pytest.mark.parametrize(("side", "verdict"), [("investigator", "expert"), ("investigator", None), ("adversary", None)])
def test_gymnasium_accepts_the_environment(game, side, verdict):
    check_env(GymEnv(game, side, verdict=verdict), skip_render_check=True)


@every_game
@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # it would prefer plain arrays, and equal agents
def test_pettingzoo_accepts_the_environment(game):
    api_test(ZooEnv(game), num_cycles=50)
    seed_test(lambda: ZooEnv(game), num_cycles=50)


def recorded(game, world):
    """The moves of two random players in one world, as (agent, picks), and how it ended."""
    episodes, moves = Episodes(game, world), []

    def note(turn, actions):
        verb, *arguments = actions[0].tolist()
        picks = [verb * turn.view.slots + slot for slot in arguments[: max(turn.view.layout.arities[verb], 1)]]
        moves.extend((f"{turn.side}_{turn.movers.seat}", pick) for pick in picks)
        episodes.advance(turn, actions)

    return moves, episodes.play(sides(game, "random"), note)


@every_game
@pytest.mark.parametrize("verdict", ["expert", None])
def test_the_same_moves_score_the_same_through_either_adapter(game, verdict, monkeypatch):
    scores = []
    for world in seeds(12)[:, None]:
        monkeypatch.setattr(stepper, "world_seeds", lambda *key, world=world: world)
        moves, outcome = recorded(game, world)
        if verdict is None and (fields := {name: array[0] for name, array in outcome.verdict.fields.items()}):
            moves.append(("investigator_0", {"move": 0, "verdict": fields}))
        zoo, gym = ZooEnv(game, verdict=verdict), GymEnv(game, verdict=verdict)
        zoo.reset()
        seen, rewards = gym.reset()[0], []
        for agent, pick in moves:
            assert (zoo.agent_selection, zoo.last()[1]) == (agent, 0)
            if agent.startswith("investigator"):
                assert all(np.array_equal(array, seen[name]) for name, array in zoo.observe(agent).items())
                seen, reward, ended, _, info = gym.step(pick)
                rewards.append(reward)
            zoo.step(pick)
            assert not zoo.infos[agent]["illegal"]
        score = pytest.approx(outcome.score[0])
        assert (ended, info["score"], rewards[-1], any(rewards[:-1])) == (True, score, score, False)
        assert (zoo.rewards["investigator_0"], 1 - zoo.rewards["adversary_0"]) == (score, score)
        scores.append(outcome.score[0])
    assert np.ptp(scores) > 0


def test_an_illegal_pick_stops_the_seat_and_says_so():
    env = GymEnv(GAMES["recall"])
    seen, _ = env.reset(seed=0)
    _, _, ended, _, info = env.step(seen["action_mask"].argmin())
    assert (ended, info["illegal"]) == (True, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_an_agent_sees_nothing_on_anothers_turn():
    env = ZooEnv(GAMES["recall"])
    env.reset(seed=0)
    assert env.observe("adversary_0")["features"].any()
    assert not any(array.any() for array in env.observe("investigator_0").values())


def test_a_side_with_no_move_can_only_stop_and_is_still_paid():
    env = GymEnv(make_game("recall", "easy"), "adversary", "blind")
    assert env.reset(seed=0)[0]["action_mask"].nonzero()[0].tolist() == [0]
    _, reward, ended, _, info = env.step(0)
    assert (reward, ended, info["illegal"]) == (1 - info["score"], True, False)


@pytest.mark.parametrize("source", [np.zeros(3), np.full(GAMES["recall"].views[Side.INVESTIGATOR].slots, np.nan)])
def test_a_verdict_of_the_wrong_shape_is_refused(source):
    env = GymEnv(GAMES["recall"], verdict=None)
    env.reset(seed=0)
    env.step({"move": 0})
    with pytest.raises(ValueError, match="the verdict's source must be"):
        env.step({"move": 0, "verdict": env.action_space.sample()["verdict"] | {"source": source}})


def test_evaluation_deals_other_worlds_than_training():
    first, again, other = (
        GymEnv(GAMES["recall"], purpose=purpose).reset(seed=1)[0]["links"]
        for purpose in (Purpose.TRAINING, Purpose.TRAINING, Purpose.EVALUATION)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
