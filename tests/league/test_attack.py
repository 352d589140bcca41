import numpy as np
import pytest

from rt_core import Purpose, Side, load_player, make_game, play, world_seeds
from rt_core.players.slow import SlowPlayer
from rt_league import ExploitConfig, evaluate, exploit
from rt_league.config.league import NetworkConfig
from rt_league.evaluation import attack
from rt_league.evaluation.exploitability import terms_for
from rt_league.evaluation.halving import successive_halving
from rt_league.models.policy import NetworkPlayer
from rt_league.search.imitation import imitate
from rt_league.search.plans import OPEN, PlannedAdversary, mutate, opening_plans
from rt_league.stats import Interval
from tests.shell_game import Guesser, Habitual, Shell

BRIEF = ExploitConfig(updates=1, episodes=400, budget=32)
CHANCE = pytest.approx(0.25, abs=0.06)


def scores(result):
    return {each.name: each.score.mean for each in result.attacks}


def test_the_search_finds_what_a_world_gives_away():
    result = exploit(Shell.at(), Habitual(), BRIEF)
    assert result.score.mean == 0
    assert result.attack == "search"
    assert result.converged
    assert scores(result)["learned"] > 0.15


def test_the_search_plays_its_whole_budget_though_a_doubling_gains_nothing(monkeypatch):
    trials, run = [], attack.SearchTask.run

    def counted(task):
        trials.append(task.budget * len(task.worlds))
        return run(task)

    monkeypatch.setattr(attack.SearchTask, "run", counted)
    assert exploit(Shell.at(), Habitual(), BRIEF).last_gain == 0
    assert sum(trials) == BRIEF.budget * BRIEF.episodes


def test_the_search_does_not_know_the_investigators_dice():
    result = exploit(Shell.at(), Guesser(), BRIEF)
    assert scores(result)["search"] == CHANCE
    assert result.score.mean == CHANCE


def test_the_search_does_not_know_how_the_games_dice_will_fall():
    class Foreseeable(Shell):
        def redraw(self, state, rows, seeds):
            pass

    assert scores(exploit(Shell.at(shuffled=True), Habitual(), BRIEF))["search"] == CHANCE
    assert scores(exploit(Foreseeable.at(shuffled=True), Habitual(), BRIEF))["search"] == 0


def test_the_search_answers_a_move_that_is_made_during_the_inquiry():
    result = exploit(Shell.at(reacts=True), Guesser(), BRIEF)
    assert result.score.mean < 0.02
    assert result.last_gain is None
    assert scores(result)["learned"] > 0.15


def test_a_search_during_the_inquiry_does_not_know_the_games_dice_either():
    assert scores(exploit(Shell.at(reacts=True, shuffled=True), Guesser(), BRIEF))["search"] == CHANCE


def test_the_search_takes_more_from_the_expert_than_any_adversary_of_the_pool():
    game = make_game("recall")
    expert = load_player("expert", game)
    stages = []
    config = ExploitConfig(updates=1, episodes=50, budget=48)
    result = exploit(game, expert, config, seed=3, on_progress=lambda stage, done, total: stages.append(stage))
    pool = scores(result)
    assert result.score.mean == pool.pop("search")
    assert result.score.mean < min(pool.values()) - 0.05
    assert pool["devious"] == evaluate(game, expert, load_player("devious", game, Side.ADVERSARY), 50, 3).score.mean
    assert result.tail.mean < result.score.mean - 0.1
    assert not result.converged
    assert list(dict.fromkeys(stages)) == ["Training an adversary", "Trying each adversary", "Searching", "Scoring"]


def test_a_gain_on_a_single_world_counts():
    game = make_game("recall")
    result = exploit(game, load_player("expert", game), ExploitConfig(updates=1, episodes=1))
    assert result.attack == "search"
    assert result.score.mean == min(scores(result).values())


def test_more_worlds_than_one_wave_are_all_searched(monkeypatch):
    monkeypatch.setattr(attack, "WAVE", 150)
    assert exploit(Shell.at(), Habitual(), BRIEF).score.mean == 0


def test_without_the_exact_solver_the_attack_comes_to_the_exact_figure():
    game = make_game("path")
    player = load_player("random", game)
    exact, found = (exploit(game, player, ExploitConfig(updates=1, budget=64, exact=flag)) for flag in (True, False))
    assert (exact.exact, found.exact) == (True, False)
    assert found.score.mean == pytest.approx(exact.score.mean, abs=0.005)
    assert scores(found)["random"] > exact.score.mean + 0.05


class SlowExpert(SlowPlayer):
    messages = close = None
    rivals = ("greedy",)

    def __init__(self, game):
        self.expert = load_player("expert", game)
        self.episodes = 0

    def act(self, turn):
        return self.expert.act(turn)

    def decide(self, turn):
        self.episodes += len(turn)
        return self.expert.decide(turn)

    def investigate(self, game, adversary, seeds, on_episode):
        return [play(game, self, adversary, seeds[i : i + 1]) for i in range(len(seeds))]


def test_a_slow_player_meets_the_plans_that_hurt_the_expert_within_its_budget():
    game = make_game("recall")
    config = ExploitConfig(updates=1, episodes=30, budget=32, trials=60, transfer_budget=3)
    slow = SlowExpert(game)
    result = exploit(game, slow, config)
    assert result.best_of_pool == "devious"
    assert result.score.mean < scores(result)["devious"] - 0.05
    assert not result.converged
    assert slow.episodes <= 4 * 60 + 2 * 120 + 30 * (3 + 1)
    assert exploit(game, slow.expert, terms_for(game, config, [slow])).score == result.score


def test_a_slow_player_meets_the_runner_up_of_a_pool_that_was_ranked_wrongly(monkeypatch):
    def devious_second(pool, play):
        return dict.fromkeys(["random", "devious", *pool], np.ones(2))

    monkeypatch.setattr(attack, "successive_halving", devious_second)
    added, add = [], attack.Search.add
    monkeypatch.setattr(attack.Search, "add", lambda search, plans: added.append(plans) or add(search, plans))
    game = make_game("recall")
    result = exploit(game, SlowExpert(game), ExploitConfig(updates=1, episodes=10, budget=4))
    assert result.best_of_pool == "random"
    devious = opening_plans(game, world_seeds(Purpose.EVALUATION, 10, 0), load_player("devious", game, Side.ADVERSARY))
    assert np.array_equal(added[-1][:, -1], devious)


def test_halving_finds_the_adversary_that_one_short_trial_of_each_often_misses():
    rng, means = np.random.default_rng(0), [0.5, 0.5, 0.6, 0.43, 0.5, 0.55, 0.52]

    def trial(each, number, left):
        return rng.normal(means[each], 0.25, 32 * 2**number)

    ranked = [successive_halving(range(7), trial) for _ in range(300)]
    assert np.mean([min(each, key=lambda name: each[name][:32].mean()) == 3 for each in ranked]) < 0.8
    assert np.mean([next(iter(each)) == 3 for each in ranked]) > 0.93
    assert [len(scores) for scores in ranked[0].values()] == [224, 224, 96, 96, 32, 32, 32]


def test_a_plan_plays_as_the_adversary_that_it_was_taken_from():
    game = make_game("mystery")
    expert, adversary = (load_player(name, game, side) for name, side in zip(("expert", "random"), Side, strict=True))
    worlds = world_seeds(Purpose.TABLE, 20, 0)
    planned = PlannedAdversary(game, worlds, opening_plans(game, worlds, adversary), fallback=None)
    assert np.array_equal(
        play(game, expert, planned, worlds[::-1]).score, play(game, expert, adversary, worlds[::-1]).score
    )


def test_a_network_that_is_taught_plans_proposes_their_like_on_other_worlds():
    game = make_game("recall")
    greedy = load_player("greedy", game, Side.ADVERSARY)
    shown, others = (world_seeds(Purpose.TABLE, 600, key) for key in range(2))
    untaught = NetworkPlayer.untrained(game.views[Side.ADVERSARY].layout, NetworkConfig(width=16), 0)
    taught = imitate(
        untaught, game, shown.repeat(3), opening_plans(game, shown.repeat(3), greedy), np.random.default_rng(0)
    )
    wanted = opening_plans(game, others, greedy)[:, 0, :2]
    before, after = (
        (opening_plans(game, others, each)[:, 0, :2] == wanted).all(1).mean() for each in (untaught, taught)
    )
    assert after > 2 * before


def test_a_mutation_takes_out_one_move_and_keeps_the_others_in_order():
    plans = np.full((200, 5, 4), OPEN)
    plans[:, 1:4] = np.array([1, 2, 3])[:, None]
    mutants = {tuple(plan[:, 0]) for plan in mutate(plans, np.full_like(plans, 9), np.random.default_rng(0))}
    kept = [(None, 2, 3), (1, None, 3), (1, 2, None), (2, 3, None), (1, 3, None)]
    assert mutants == {(OPEN, *(move or new for move in moves), OPEN) for moves in kept for new in (OPEN, 9)}


def test_the_tail_is_of_hard_worlds_and_not_of_bad_luck():
    rng = np.random.default_rng(0)
    alike = 1.0 * (rng.random((20_000, 4)) < 0.6)
    assert Interval.of_tail(alike, 0.1).mean == pytest.approx(0.6, abs=0.02)
    assert Interval.of_tail(np.linspace(0, 1, 101)[1:, None].repeat(4, axis=1), 0.1).mean == pytest.approx(0.055)
    intervals = [Interval.of_tail(rng.random((500, 1)).repeat(2, axis=1), 0.1) for _ in range(400)]
    assert np.mean([each.low <= 0.05 <= each.high for each in intervals]) == pytest.approx(0.95, abs=0.04)
