"""Small ways to drive episodes, for the tests."""

import numpy as np

from rt_core import Player, Purpose, Side, load_player, world_seeds
from rt_core.contract.episodes import Episodes


def seeds(count, key=0):
    return world_seeds(Purpose.TRAINING, count, "tests", key)


def sides(game, investigator="expert", adversary="random"):
    names = {Side.INVESTIGATOR: investigator, Side.ADVERSARY: adversary}
    return {side: load_player(name, game, side) if isinstance(name, str) else name for side, name in names.items()}


def concealed(game, count, adversary="random"):
    """Episodes in which the investigator is about to make its first move."""
    episodes, player = Episodes(game, seeds(count)), load_player(adversary, game, Side.ADVERSARY)
    while (turn := episodes.next_turn()).side is Side.ADVERSARY:
        episodes.advance(turn, player.act(turn))
    return episodes


def script(*messages):
    """A speaker that says these things in order."""
    remaining = iter(messages)
    return lambda conversation: next(remaining)


def reciting(game, side, calls):
    """A speaker whose seats each say their own calls, and then stop in words. A call is `("SIDE SEAT", message)`."""
    last = calls[-1][1] if side is Side.INVESTIGATOR else game.texts[side].closing_calls(None, 0, {})[0].render()
    seats = {}

    def speak(conversation):
        own = [message for by, message in calls if by == f"{side} {len(seats)}"]
        return next(seats.setdefault(id(conversation), iter([*own, last])))

    return speak


class Witness(Player):
    """Makes the witness's inquiries, and gives the expert's verdict."""

    def __init__(self, episodes):
        self.episodes = episodes

    def act(self, turn):
        return self.episodes.game.witness(self.episodes.state, turn.movers)

    def decide(self, turn):
        return load_player("expert", self.episodes.game).decide(turn)


def same_arrays(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))
