"""The shell game, made to test what an attack may know.

The adversary puts a coin under one of four cups, and the investigator lifts one. With `shuffled`, the game's own dice
move the coin after it is hidden. With `reacts`, the investigator lifts first, and the adversary moves second.
"""

from typing import NamedTuple

import numpy as np

from rt_core import (
    Argument,
    Game,
    Layout,
    Player,
    Scorecard,
    Seat,
    Settings,
    Side,
    State,
    Verb,
    Verdict,
    View,
    stops,
    uniforms,
)

CUPS = 4


class ShellSettings(Settings):
    shuffled: bool = False
    reacts: bool = False


class Truth(NamedTuple):
    coin: np.ndarray
    dice: np.ndarray


class Notebook(NamedTuple):
    favourite: np.ndarray
    lifted: np.ndarray


class Cups(View):
    """It shows nothing, so that only a search, and no learned adversary, can tell worlds apart."""

    layout = Layout(("cup",), ("nothing",), ("next",), (Verb("stop"), Verb("pick", 1, (Argument("cup"),))))

    def observe(self, known, movers, seen):
        rows = len(movers.rows)
        seen.entities[:rows] = CUPS
        seen.features[:rows, :, 0] = np.arange(CUPS)
        seen.legal[:rows, 1] = True


class Guesser(Player):
    """Lifts a cup by its own dice."""

    def act(self, turn):
        actions = stops(len(turn))
        actions[:, 0] = 1
        actions[:, 1] = self.cups(turn)
        return actions

    def cups(self, turn):
        return uniforms(turn.dice(), 1)[:, 0] * CUPS

    def decide(self, turn):
        return Verdict({})


class Habitual(Guesser):
    """Lifts the cup that its world suggests."""

    def cups(self, turn):
        return turn.known.favourite[turn.movers.rows]


class Shell(Game):
    name = "shell"
    rules_version = 1
    settings_type = ShellSettings
    levels = {"hard": {}, "unseen": {"reacts": True}}  # noqa: RUF012

    def __init__(self, settings):
        super().__init__(settings)
        hider, seeker = Seat(Side.ADVERSARY, 1), Seat(Side.INVESTIGATOR, 1)
        self.seats = (seeker, hider, seeker) if settings.reacts else (hider, seeker)
        self.views = {side: Cups(CUPS, 1) for side in Side}
        self.texts = {}
        self.scripts = {Side.INVESTIGATOR: {"expert": Guesser()}}

    def deal(self, seeds):
        coin, favourite = (uniforms(seeds, 2) * CUPS).astype(int).T.copy()
        return State(Truth(coin, ~seeds), Notebook(favourite, np.full(len(seeds), -1)))

    def step(self, state, side, movers, actions, points):
        rows = movers.rows
        if side is Side.ADVERSARY:
            state.truth.coin[rows] = actions[:, 1]
        elif movers.seat == 0:
            state.notebook.lifted[rows] = actions[:, 1]

    def answer(self, state, rows):
        return {}

    def score(self, state, rows, verdict, spent):
        shift = (uniforms(state.truth.dice[rows], 1)[:, 0] * CUPS).astype(int) * self.settings.shuffled
        return Scorecard(1.0 * (state.notebook.lifted[rows] == (state.truth.coin[rows] + shift) % CUPS))

    def witness(self, state, movers):
        return stops(len(movers.rows))

    def reveal(self, state, row):
        return ""
