"""Relay: a small game that uses the parts of the contract that recall does not.

A coin lies in one of six boxes. Two investigators and an adversary move in rotation. `weigh` takes two boxes
and a choice, and tells whether the coin is in or outside the span between them. The adversary jams a box,
also after the inquiry has begun; a later `weigh` that ends on a jammed box tells nothing. The coin's own box
cannot be jammed, so weighing it alone is a witness.
"""

from typing import Literal, NamedTuple

import numpy as np

from rt_core import (
    Argument,
    CallError,
    Effect,
    Field,
    Form,
    Game,
    Layout,
    Player,
    Scorecard,
    Seat,
    Settings,
    Side,
    State,
    Text,
    Tool,
    Verb,
    Verdict,
    View,
)
from rt_core.contract.turn import stops
from rt_core.dice import draw, uniforms

BOXES = 6
MODES = ("inside", "outside")
WEIGH, JAM = 1, 1
SEEKER, JAMMER, HELPER = range(3)


class RelaySettings(Settings):
    jams: int = 2


class Truth(NamedTuple):
    coin: np.ndarray


class Notebook(NamedTuple):
    possible: np.ndarray
    jammed: np.ndarray


class Seeking(View):
    layout = Layout(
        features=("possible", "jammed", "place", "possible_before"),
        summary=("seat",),
        links=("next",),
        verbs=(Verb("close"), Verb("weigh", 1, (Argument("low"), Argument("high"), Argument("ask", MODES)))),
        fields=(Field("box", Form.ONE),),
    )

    def observe(self, known, movers, seen):
        n, possible = len(movers.rows), known.possible[movers.rows]
        before = possible.cumsum(1) / possible.sum(1, keepdims=True)
        place = np.tile(np.arange(BOXES) / BOXES, (n, 1))
        seen.features[:n] = np.stack([possible, known.jammed[movers.rows], place, before], axis=2)
        seen.entities[:n], seen.link_counts[:n], seen.summary[:n] = BOXES, BOXES - 1, movers.seat
        seen.links[:n] = [(box, box + 1, 0) for box in range(BOXES - 1)]
        seen.legal[:n, WEIGH], seen.eligible[:n] = True, True

    def narrow(self, known, movers, actions, position, options):
        options[:] = np.arange(BOXES) >= actions[:, 1:2] if position == 1 else np.arange(BOXES) < len(MODES)


class Jamming(View):
    layout = Layout(
        features=("coin", "possible"),
        summary=("left",),
        links=("next",),
        verbs=(Verb("stop"), Verb("jam", 1, (Argument("box"),))),
    )

    def observe(self, known, movers, seen):
        n, coin = len(movers.rows), np.arange(BOXES) == known.truth.coin[movers.rows, None]
        seen.features[:n] = np.stack([coin, known.notebook.possible[movers.rows]], axis=2)
        seen.entities[:n], seen.summary[:n, 0] = BOXES, movers.left
        seen.legal[:n, JAM] = ~coin & ~known.notebook.jammed[movers.rows]


class Weigh(Tool):
    """Ask whether the coin is inside or outside a span of boxes."""

    tool = "weigh"
    low: int
    high: int
    ask: Literal["inside", "outside"]


class Jam(Tool):
    """Jam a box."""

    tool = "jam"
    box: int


class Close(Tool):
    """End your part, and name the box."""

    tool, effect = "close", Effect.STOP
    box: int | None = None


class SeekingText(Text):
    tools = (Weigh, Close)

    def brief(self, known, row):
        return f"The coin is in one of {np.flatnonzero(known.possible[row]).tolist()}."

    def resolve(self, known, row, call):
        return WEIGH, call.low, call.high, MODES.index(call.ask)

    def phrase(self, known, row, action):
        return Weigh(low=action[1], high=action[2], ask=MODES[action[3]])

    def result(self, known, row, action):
        return self.brief(known, row)

    def closing_calls(self, known, row, verdict):
        return [Close(box=int(verdict["box"].argmax()))]

    def read_verdict(self, known, row, calls, verdict):
        for call in calls:
            if call.box is not None:
                if call.box not in range(BOXES):
                    raise CallError(f"there is no box {call.box}")
                verdict["box"][0, call.box] = 1


class JammingText(Text):
    tools = (Jam, Close)

    def brief(self, known, row):
        return f"The coin is in {known.truth.coin[row]}."

    def resolve(self, known, row, call):
        return JAM, call.box

    def phrase(self, known, row, action):
        return Jam(box=action[1])

    def result(self, known, row, action):
        return "Jammed."


class Halver(Player):
    """Weighs the open span that best halves what is possible."""

    def act(self, turn):
        possible, jammed = (array[turn.movers.rows] for array in turn.known)
        spans = np.array([(low, high) for low in range(BOXES) for high in range(low, BOXES)])
        inside = np.stack([possible[:, low : high + 1].sum(1) for low, high in spans], axis=1)
        miss = np.abs(2 * inside - possible.sum(1, keepdims=True)) + 99 * jammed[:, spans].any(2)
        actions = stops(len(turn))
        actions[:, 0], actions[:, 1:3] = WEIGH, spans[(miss + uniforms(turn.dice(), len(spans))).argmin(1)]
        return actions

    def decide(self, turn):
        named = draw(turn.known.possible[turn.movers.rows], uniforms(turn.dice(), 1)[:, 0])
        return Verdict({"box": np.eye(BOXES, dtype=np.float32)[named]})


class Relay(Game):
    name = "relay"
    rules_version = 1
    settings_type = RelaySettings
    levels = {"hard": {}, "unseen": {"jams": 1}}  # noqa: RUF012

    def __init__(self, settings):
        super().__init__(settings)
        self.seats = (Seat(Side.INVESTIGATOR, 2), Seat(Side.ADVERSARY, settings.jams), Seat(Side.INVESTIGATOR, 1))
        self.views = {Side.INVESTIGATOR: Seeking(BOXES, BOXES - 1), Side.ADVERSARY: Jamming(BOXES, 1)}
        self.texts = {Side.INVESTIGATOR: SeekingText(), Side.ADVERSARY: JammingText()}
        self.scripts = {Side.INVESTIGATOR: {"expert": Halver()}}

    def deal(self, seeds):
        coin = (uniforms(seeds, 1)[:, 0] * BOXES).astype(int)
        return State(Truth(coin), Notebook(np.ones((len(seeds), BOXES), bool), np.zeros((len(seeds), BOXES), bool)))

    def step(self, state, side, movers, actions, points):
        (coin,), (possible, jammed), rows = state.truth, state.notebook, movers.rows
        if side is Side.ADVERSARY:
            jammed[rows, actions[:, 1]] = True
            return
        inside = (np.arange(BOXES) >= actions[:, 1:2]) & (np.arange(BOXES) <= actions[:, 2:3])
        same = inside == inside[np.arange(len(rows)), coin[rows], None]
        possible[rows] &= same | jammed[rows[:, None], actions[:, 1:3]].any(1, keepdims=True)

    def next_seats(self, state, rows, last, stopped):
        rotation = (last + 1 + np.arange(3)) % 3
        return rotation[stopped[:, rotation].argmin(axis=1)]

    def answer(self, state, rows):
        return {"box": np.eye(BOXES, dtype=np.float32)[state.truth.coin[rows]]}

    def score(self, state, rows, verdict, spent):
        named = verdict["box"]
        return Scorecard(1.0 * (named.any(1) & (named.argmax(1) == state.truth.coin[rows])))

    def witness(self, state, movers):
        actions = stops(len(movers.rows))
        actions[:, 0], actions[:, 1:3] = WEIGH, state.truth.coin[movers.rows, None]
        return actions

    def reveal(self, state, row):
        return f"The coin was in {state.truth.coin[row]}."
