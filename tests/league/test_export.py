"""A champion elsewhere: as an agent, as a file, and under OpenSpiel's own measure."""

import json
import subprocess
import sys

import numpy as np
import pytest

from rt_core import InputError, Mixture, Side, load_player, play
from rt_core.adapters import GymEnv, stepper
from rt_league import Agent, export, load_champion
from rt_league.config.league import NetworkConfig
from rt_league.models.policy import NetworkPlayer
from tests.acceptance.manual import blocks
from tests.leagues import finish, new_run
from tests.playing import seeds
from tests.relay import Relay


def episode(env, agent, verdict=False):
    (seen, _), ended = env.reset(), False
    agent.reset()
    while not ended:
        seen, reward, ended, _, info = env.step(agent.act(seen, verdict))
        assert not info["illegal"]
    return reward


def greedy(game, seed):
    player = NetworkPlayer.untrained(game.views[Side.INVESTIGATOR].layout, NetworkConfig(width=8), seed)
    return NetworkPlayer(player.layout, player.shape, player.weights, player.thresholds, temperature=0)


def test_an_agent_from_its_file_plays_as_its_network_does(tmp_path, monkeypatch):
    """Relay has several seats, moves of three arguments, and a verdict."""
    game, scores = Relay.at("hard"), []
    for seed, world in enumerate(seeds(24)[:, None]):
        monkeypatch.setattr(stepper, "world_seeds", lambda *key, world=world: world)
        (file := tmp_path / "agent").write_bytes(Agent(player := greedy(game, seed)).to_bytes())
        scores.append(play(game, player, load_player("random", game, Side.ADVERSARY), world).score[0])
        assert episode(GymEnv(game, verdict=None), Agent.load(file), verdict=True) == pytest.approx(scores[-1])
    assert np.ptp(scores) > 0


def test_an_agent_refuses_what_it_cannot_play(tmp_path):
    game = Relay.at("hard")
    with pytest.raises(InputError, match="reads a notebook"):
        Agent(Mixture([greedy(game, 0), load_player("expert", game)], [1, 1]))
    with pytest.raises(InputError, match="another game or side"):
        Agent(greedy(game, 0)).act(GymEnv(game, "adversary").reset()[0])
    (file := tmp_path / "cut").write_bytes(Agent(greedy(game, 0)).to_bytes()[:-9])
    with pytest.raises(InputError, match="is not an agent"):
        Agent.load(file)


def test_an_exported_champion_plays_without_ray_or_its_run(tmp_path):
    finish(run := new_run(tmp_path / "run", game_name="path", league_rounds=1))
    with pytest.raises(InputError, match=r"must end in \.safetensors"):
        export(run.folder, tmp_path / "path.json")
    file = export(run.folder, tmp_path / "path.safetensors")
    assert 0 <= episode(GymEnv(run.game, "adversary"), Agent(load_champion(run, Side.ADVERSARY))) <= 1
    run.folder.rename(tmp_path / "gone")
    script = f"import sys, rt_league; rt_league.Agent.load({str(file)!r}); sys.exit('ray' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_kuhn_poker_is_solved_by_openspiels_own_measure(rt, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    outputs = []
    for line in blocks("first-game", "sh")[1].splitlines():
        code, out, errors = rt(*line.split()[1:], "--json")
        assert code == 0, errors
        outputs.append(json.loads(out))
    exec(blocks("first-game", "python")[1], {})
    exploitability, (_, attacked, _) = float(capsys.readouterr().out), outputs
    assert exploitability <= 0.01
    assert attacked["exact"]
    assert attacked["exploitability"] == pytest.approx(exploitability, abs=1e-6)
    assert attacked["nash_conv"]["mean"] == pytest.approx(2 * exploitability, abs=1e-6)
