"""A stop in mid-round."""

import signal

import pytest

from rt_league.launch import play_rounds
from rt_league.rollout.executor import Executor
from rt_league.runtime.stopping import Stopped
from tests.leagues import finish, new_run

LADDER = {"curriculum_kind": "ladder", "curriculum_window": 2, "curriculum_threshold": 0}
MAGNET = {"investigator_magnet": 0.5, "investigator_magnet_updates": 3}
CHANGES = LADDER | MAGNET | {"game_name": "path", "league_rounds": 2, "league_updates": 4}


def stop_after(run, moment, *numbers):
    def on_update(update, metrics):
        for number in numbers if update == moment else ():
            signal.raise_signal(number)

    with pytest.raises(Stopped):
        play_rounds(run, Executor(), on_update)


def learned(run):
    points = run.record(1).points | run.record(2).points
    curves = {update: {key: x for key, x in point.items() if "second" not in key} for update, point in points.items()}
    return run.standings().model_dump(exclude={"seconds"}), curves, run.checkpoints.files(2)[2].read_bytes()


@pytest.mark.parametrize("sharded", [True, False])
def test_stops_in_mid_round_lose_no_update_and_change_nothing(tmp_path, sharded):
    """The ladder climbs at the second update. Without shards, that is after the third's matches are chosen."""
    run = new_run(tmp_path / "stopped", **CHANGES, learner_sharded=sharded)
    stop_after(run, 2, signal.SIGTERM, signal.SIGTERM)
    pause, _ = run.checkpoints.paused()
    assert list(pause.points) == [1, 2]
    assert pause.planned.shares != pause.curriculum.shares
    assert bool(pause.planned.shares) is not sharded
    stop_after(run, 4, signal.SIGINT)
    assert (run.standings().round, run.checkpoints.paused()) == (1, None)
    stop_after(run, 5, signal.SIGTERM)
    stop_after(run, 7, signal.SIGTERM)
    assert list(run.checkpoints.paused()[0].points) == [5, 6, 7]

    finish(run)
    finish(calm := new_run(tmp_path / "calm", **CHANGES, learner_sharded=sharded))
    assert learned(run) == learned(calm)
    pulls = [point["investigator/magnet_kl"] for point in learned(run)[1].values()]
    assert pulls[2] > pulls[3]  # the magnet has just moved


@pytest.mark.parametrize("sharded", [True, False])
def test_a_stop_keeps_the_buffer_of_worlds_and_what_the_search_has_taught(tmp_path, sharded):
    changes = {"curriculum_kind": "adaptive", "curriculum_episodes": 8, "league_rounds": 2, "league_updates": 3}
    changes["learner_sharded"] = sharded
    run = new_run(tmp_path / "stopped", **changes, curriculum_own_share=0.8)
    stop_after(run, 2, signal.SIGTERM)
    pause, _ = run.checkpoints.paused()
    assert pause.planned.worlds != pause.curriculum.worlds
    stop_after(run, 4, signal.SIGTERM)

    finish(run)
    finish(calm := new_run(tmp_path / "calm", **changes, curriculum_own_share=0.8))
    assert learned(run) == learned(calm)
    points = learned(run)[1]
    last = points[6]
    assert last["curriculum/buffer/replays"] > 0
    assert any(point.get("adversary/imitation_loss") for point in points.values())  # `easy` has nothing to search
    assert 0 < last["league/under_attack"] < last["league/investigator_vs_random"]


def test_a_second_ctrl_c_stops_at_once_and_a_damaged_pause_is_passed_over(tmp_path, caplog):
    run, handler = new_run(tmp_path, game_name="path", league_updates=4), signal.getsignal(signal.SIGINT)
    stop_after(run, 1, signal.SIGINT, signal.SIGINT)
    assert run.checkpoints.paused() is None
    assert signal.getsignal(signal.SIGINT) is handler

    stop_after(run, 1, signal.SIGINT)
    (tmp_path / "checkpoints" / "pause.safetensors").write_bytes(b"")
    assert finish(run).round == 3
    assert "pause.safetensors is damaged" in caplog.text
