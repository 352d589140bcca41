import numpy as np
import pytest

from rt_core import Purpose, Side, world_seeds
from rt_core.contract.episodes import Episodes
from rt_league.config.root import Config
from rt_league.population.curriculum import Curriculum, gain
from rt_league.rollout.episode_stats import EpisodeStats
from rt_league.runs.state import Progress
from tests.leagues import finish, new_run
from tests.playing import sides


def curriculum(**changes):
    config = Config().changed({key.replace("_", ".", 1): value for key, value in changes.items()})
    return Curriculum(config, config.game.build(), Progress())


def stats(scores, points=0):
    return EpisodeStats(np.array(scores), 0, {"points": points * len(scores)}, {}, {})


def test_the_stages_are_the_easier_levels_or_those_given_and_then_the_runs_own():
    assert [stage.name for stage in curriculum(curriculum_kind="ladder").stages] == ["easy", "medium", "hard"]
    assert [stage.name for stage in curriculum(curriculum_kind="none").stages] == ["hard"]
    given = [{"noise": 0.1}, {"level": "large", "budget": 30}, {"level": "hard"}]
    stages = curriculum(curriculum_kind="adaptive", curriculum_stages=given, game_spread=7).stages
    assert [stage.name for stage in stages] == ["noise-0.1", "large_budget-30", "hard"]
    assert [(stage.game.settings.sites, stage.game.settings.spread) for stage in stages] == [(20, 7), (200, 7), (20, 7)]


def test_a_stages_name_suits_mlflow():
    stage, _ = curriculum(curriculum_kind="ladder", curriculum_stages=[{"tactics": ["mix", "decoy"]}]).stages
    assert stage.name == "tactics-_mix_decoy"


def test_nothing_is_gained_where_the_learner_always_keeps_up_or_never_does():
    references = np.array([[1.0, 0, 0], [0, 1, 0]])
    assert gain(np.ones(3), references) == gain(np.zeros(3), references) == gain(np.ones(3), 0 * references) == 0
    assert gain(np.array([1.0, 0, 0]), references) == 0.25


def test_adaptive_draws_stages_by_their_gain_and_keeps_a_share_for_the_runs_own():
    adaptive, rng = curriculum(curriculum_kind="adaptive", curriculum_own_share=0.2), np.random.default_rng(0)
    adaptive.adapt([0.05, 0.15, 0])
    assert adaptive.progress.shares == pytest.approx([0.2, 0.6, 0.2])
    assert np.mean([adaptive.draw(Side.INVESTIGATOR, rng).name == "medium" for _ in range(1000)]) == pytest.approx(
        0.6, abs=0.05
    )
    assert {adaptive.draw(Side.ADVERSARY, rng).name for _ in range(100)} == {"medium", "hard"}  # easy has no adversary
    adaptive.adapt([0, 0, 0])
    assert adaptive.progress.shares == [0, 0, 1]


def test_the_ladder_goes_up_when_the_mean_of_a_full_window_passes():
    ladder, rungs = curriculum(curriculum_kind="ladder", curriculum_window=2, curriculum_threshold=0.7), []
    easy, medium, hard = ladder.stages
    for result in [(easy, 0.9), (easy, 0.4), (easy, 0.9), (easy, 0.6), (easy, 1), *[(medium, 1)] * 2, *[(hard, 1)] * 2]:
        ladder.climb([(result[0], stats([result[1]]))])
        rungs.append(ladder.progress.shares.index(1))
    assert rungs == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_a_game_with_its_own_rungs_is_judged_on_them_by_the_episode():
    ladder, rungs = curriculum(curriculum_kind="ladder", game_name="audit"), []
    assert [stage.name for stage in ladder.stages] == ["1", "2", "3", "4", "hard"]
    for stage, episodes, points in [(0, 30, 20), (0, 15, 19), (0, 15, 22), (1, 29, 30), (1, 1, 0), (2, 300, 18)]:
        ladder.climb([(ladder.stages[stage], stats([1] * episodes, points))])
        rungs.append(ladder.progress.shares.index(1))
    assert rungs == [0, 0, 1, 1, 2, 2]


def test_a_curriculum_is_logged_and_leaves_the_table_at_the_runs_own_level(tmp_path):
    run = new_run(tmp_path, curriculum_kind="adaptive", league_investigators=["expert"], league_rounds=2)
    standings, first, second = finish(run), run.record(1).points[2], run.record(2).points[3]
    gains = np.array([first[f"curriculum/gain/{name}"] for name in ("easy", "medium", "hard")])
    assert second["curriculum/share/easy"] == pytest.approx(0.15 * gains[0] / gains.sum())
    seeds = world_seeds(Purpose.TABLE, standings.episodes[0][0], 0)
    assert standings.payoff[0][0] == pytest.approx(Episodes(run.game, seeds).play(sides(run.game)).score.mean())


def test_a_script_that_suits_one_size_alone_is_built_again_for_each_stage(tmp_path):
    run = new_run(tmp_path, game_name="path", curriculum_kind="adaptive", league_investigators=["expert"])
    assert finish(run).investigators[0].weight > 0
    assert "curriculum/gain/easy" in run.record(3).points[6]
