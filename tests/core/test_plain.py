"""Plain classes, and games that lack optional parts."""

import pickle

import cloudpickle
import numpy as np
import pytest

from rt_core import Game, InputError, Side, TextPlayer, load_player, make_game, play, transcribe
from rt_core.adapters import GymEnv
from rt_core.checks import CHECKS, run_checks
from rt_core.contract.episodes import Episodes
from rt_core.outside.plain import plain_type
from tests.outside import save_smuggler
from tests.playing import seeds, sides
from tests.relay import Relay


class Coin:
    """The adversary lays a coin, which lands as it wished nine times in ten. A peek costs a fifth."""

    actions = {"adversary": ["heads", "tails"], "investigator": ["peek", "heads", "tails"]}  # noqa: RUF012
    levels = {"unseen": {"cost": 0.5}}  # noqa: RUF012
    adversary_sees_all = True

    def __init__(self, rng, cost=0.2):
        self.rng, self.cost = rng, cost
        self.face, self.peeked, self.called = None, False, None

    def to_move(self):
        return "adversary" if self.face is None else "investigator" if self.called is None else None

    def legal(self):
        return ["heads", "tails", *["peek"] * (self.face is not None and not self.peeked)]

    def step(self, move):
        if self.face is None:
            self.face = move if self.rng.random() < 0.9 else {"heads": "tails", "tails": "heads"}[move]
        elif move == "peek":
            self.peeked = True
        else:
            self.called = move

    def observe(self, side):
        return [self.peeked and self.face == "heads", self.peeked and self.face == "tails"]

    def describe(self, side):
        return f"It shows {self.face}." if self.peeked else "It is covered."

    def score(self):
        return (self.called == self.face) * (1 - self.cost * self.peeked)

    @staticmethod
    def expert(observation, legal, rng):
        return "peek" if "peek" in legal else ["heads", "tails"][int(observation[1])]

    def witness(self):
        return self.face


def coin(**members):
    return plain_type("coin", type("Coin", (Coin,), members) if members else Coin, 1).at("hard")


def outcome(game, investigator="random", count=400):
    return Episodes(game, seeds(count)).play(sides(game, investigator))


def test_a_plain_game_scores_as_its_rules_say_and_takes_settings():
    assert outcome(coin(), "expert").score.tolist() == [0.8] * 400
    assert outcome(type(coin()).at("hard", cost=0.4), "expert").score.tolist() == [0.6] * 400
    assert outcome(coin()).score.mean() == pytest.approx(0.5 * (1 - 0.2 / 3), abs=0.07)
    assert type(coin()).at("unseen").is_held_out()
    with pytest.raises(InputError, match=r"game\.cost = 'dear'"):
        type(coin()).at("hard", cost="dear")


def test_the_checks_that_apply_pass_and_the_others_say_why():
    findings = {each.name: each for each in run_checks(coin())}
    assert [each for each in findings.values() if not each.ok] == []
    applied = ["levels", "determinism", "views_agree", "bad_calls", "secrecy", "witness", "repeating", "score_range"]
    assert [name for name, each in findings.items() if each.applies] == applied


@pytest.mark.parametrize(
    ("check", "cause", "members"),
    [
        ("secrecy", "observes more than it is told", {"observe": lambda self, side: [self.face == "heads", 0]}),
        ("determinism", "other episodes", {"score": lambda self: np.random.default_rng().random()}),
        ("witness", "cannot be answered in full", {"witness": lambda self: "heads"}),
        ("levels", "scored an episode -1", {"score": lambda self: -1}),
        ("levels", "legal() allows nothing", {"legal": lambda self: []}),
        ("levels", "the move 'edge', which is not one of its actions", {"legal": lambda self: ["edge"]}),
        ("levels", "has not ended after 200 moves", {"to_move": lambda self: "investigator"}),
        ("levels", "observes 3 numbers, and at first 2", {"observe": lambda self, side: [0] * (2 + bool(self.face))}),
    ],
)
def test_a_fault_in_a_plain_game_is_named(check, cause, members):
    (found,) = run_checks(coin(**members), {check: CHECKS[check]})
    assert not found.ok
    assert cause in found.detail


def test_a_side_cannot_stop_and_one_that_leaves_has_lost():
    game = coin()
    said = iter(['<tool_call>{"name": "stop"}</tool_call>', None])
    leaver = TextPlayer(game.texts[Side.INVESTIGATOR], lambda messages: next(said))
    assert play(game, leaver, load_player("random", game, Side.ADVERSARY), seeds(1)).score.tolist() == [0]
    assert leaver.dialogues[0, 0].messages[-1].content == "Error: stop is refused, since the game is not over"


def test_a_fork_is_its_own_copy_with_new_chance():
    game = coin()
    episodes = Episodes(game, seeds(1))
    fork = episodes.fork(np.zeros(400, int), {}, seeds(400))
    fork.advance(fork.next_turn(), np.tile([1, 0, 0, 0], (400, 1)))
    assert np.mean([each.rules.face == "heads" for each in fork.state.truth.episodes]) == pytest.approx(0.9, abs=0.05)
    assert episodes.state.truth.episodes[0].rules.face is None


def test_a_graph_is_read_as_entities_and_links_and_travels_without_its_file(tmp_path):
    path = save_smuggler(tmp_path)
    game = make_game(f"{path}:Smuggler", towns=4)
    path.unlink()
    assert game.name == "smuggler.py:Smuggler"
    layout = game.views[Side.INVESTIGATOR].layout
    assert (layout.features, layout.summary) == (("far", "near"), ("listens_left",))
    env = GymEnv(game)
    seen, _ = env.reset(seed=0)
    assert (seen["entities"], seen["link_counts"], seen["summary"]) == (4, 6, 2)
    seen, *_ = env.step(int(seen["action_mask"].argmax()))
    assert (seen["features"].sum(), seen["summary"]) == (1, 1)
    copy = pickle.loads(cloudpickle.dumps(game))
    assert np.array_equal(outcome(copy, count=20).score, outcome(game, count=20).score)
    assert transcribe(game, *sides(game, "random").values(), 0).exchanges[0].call.tool == "hide"


class Bare(Game):
    """Relay's rules and tensor views, and nothing else."""

    name, rules_version = "bare", 1
    deal, step, score, answer, next_seats = Relay.deal, Relay.step, Relay.score, Relay.answer, Relay.next_seats

    def __init__(self, settings):
        super().__init__(settings)
        relay = Relay.at("hard")
        self.seats, self.views = relay.seats, relay.views


def test_a_batched_game_needs_no_expert_witness_texts_or_levels():
    game = Bare.at("hard")
    findings = {each.name: each for each in run_checks(game)}
    assert [each for each in findings.values() if not each.ok] == []
    assert "bare has no witness" in findings["witness"].detail
    with pytest.raises(InputError, match="bare has no expert script"):
        load_player("expert", game)
    with pytest.raises(InputError, match="bare has no text views"):
        transcribe(game, *sides(game, "random").values(), 0)
