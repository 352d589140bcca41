"""Recorded episodes. `python -m tests.promises.playthroughs` records each game whose rules version has none yet."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import walk_tree

from rt_core import STOP, make_game
from rt_core.contract.episodes import Episodes
from rt_core.players.registry import game_type
from rt_core.players.transcript import Transcriber
from tests.playing import seeds, sides

FOLDER = Path(__file__).with_name("recordings")
GAMES = sorted(distribution("recalltrace").entry_points.select(group="recalltrace.games").names)


def file_of(game):
    return FOLDER / f"{game}-{game_type(game).rules_version}.yaml"


def weigh(array):
    """One number, which moves if any element does or if two change places."""
    return round(float(array.ravel() @ np.cos(np.arange(array.size))), 4)


def write_down(name, level, world, players):
    scribe, seen = Transcriber(make_game(name, level), world), []

    def watch(turn, actions):
        if actions[0, 0] != STOP:
            seen.append([weigh(array) for array in turn.observation])
        scribe.advance(turn, actions)

    told = scribe.transcript(outcome := scribe.episodes.play(players, watch))
    turns = [
        {"by": f"{each.side} {each.seat}", "call": each.call.render(), "result": each.result} for each in told.exchanges
    ]
    figures = {"score": [told.score], "metrics": list(told.metrics.values()), "points": outcome.points[0].tolist()}
    figures |= {f"observation {number}": weights for number, weights in enumerate(seen, 1)}
    return {
        "level": level,
        "world": world,
        "brief": told.brief,
        "turns": turns,
        "truth": told.truth,
        "figures": figures,
    }


def sum_up(name, level, **settings):
    """Many episodes of random play reach the rules that two do not. The verdict is the truth with a third left out."""
    game = make_game(name, level, **settings)
    outcome = (episodes := Episodes(game, seeds(100))).play(sides(game, "random"))
    verdict = {field: x * (np.indices(x.shape).sum(axis=0) % 3 > 0) for field, x in outcome.answer.items()}
    card = episodes.score(episodes.rows, verdict)
    arrays = [*outcome.last_seen, *outcome.answer.values(), episodes.points, card.score, *card.metrics.values()]
    return [weigh(array) for array in arrays + ([] if card.points is None else [card.points])]


def batches(name):
    swarm = {"swarm": sum_up(name, "hard", swarm=4)} if name == "osint" else {}
    return {level: sum_up(name, level) for level in game_type(name).levels} | swarm


def record(name):
    """The expert reaches a verdict that is worth scoring, and `random` the inquiries that the expert never makes."""
    plays = zip(("hard", "unseen"), ("expert", "random"), seeds(2).tolist(), strict=True)
    episodes = [write_down(name, level, world, sides(make_game(name, level), player)) for level, player, world in plays]
    yaml = YAML()
    yaml.default_flow_style, yaml.width = None, 10_000
    walk_tree(episodes)
    yaml.dump({"episodes": episodes, "batches": batches(name)}, file_of(name))


if __name__ == "__main__":
    for game in GAMES:
        if not file_of(game).exists():
            record(game)
