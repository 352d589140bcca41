"""The path game's rules. Each is a line or two of numpy over the whole batch, so it needs no kernels."""

import numpy as np

from rt_core.arrays import Floats, Ints, Seeds
from rt_core.contract.explanation import Explanation
from rt_core.contract.game import Game, Scorecard
from rt_core.contract.layout import Seat, Side
from rt_core.contract.optional import Response
from rt_core.contract.scene import Scene
from rt_core.contract.state import State
from rt_core.contract.turn import Fields, Player, Turn, stops
from rt_core.contract.view import Movers
from rt_core.dice import uniforms
from rt_core.games.path import picture
from rt_core.games.path.exact import Hider, chances_found
from rt_core.games.path.expert import expert
from rt_core.games.path.state import ASK, LEVELS, Notebook, PathSettings, Truth
from rt_core.games.path.text import HiderText, SeekerText
from rt_core.games.path.view import HiderView, SeekerView


class Path(Game[PathSettings, Truth, Notebook]):
    name = "path"
    rules_version = 1
    settings_type = PathSettings
    levels = LEVELS
    ladder = ("easy", "hard", "large")
    headline = ("score", "places_left")
    guide = picture.GUIDE

    def __init__(self, settings: PathSettings) -> None:
        super().__init__(settings)
        self.seats = (Seat(Side.ADVERSARY, 1), Seat(Side.INVESTIGATOR, settings.queries))
        self.views = {Side.INVESTIGATOR: SeekerView(settings.nodes), Side.ADVERSARY: HiderView(settings.nodes)}
        self.texts = {Side.INVESTIGATOR: SeekerText(), Side.ADVERSARY: HiderText()}
        self.scripts = {Side.INVESTIGATOR: {"expert": expert(settings.nodes, settings.queries)}}

    def deal(self, seeds: Seeds) -> State[Truth, Notebook]:
        place = (uniforms(seeds, 1)[:, 0] * self.settings.nodes).astype(np.int64)
        return State(Truth(place), Notebook(np.zeros_like(place), np.full_like(place, self.settings.nodes - 1)))

    def step(self, state: State[Truth, Notebook], side: Side, movers: Movers, actions: Ints, points: Floats) -> None:
        (place,), (low, high), rows, named = state.truth, state.notebook, movers.rows, actions[:, 1]
        if side is Side.ADVERSARY:
            place[rows] = named
        else:
            beyond = place[rows] > named
            low[rows], high[rows] = np.where(beyond, named + 1, low[rows]), np.where(beyond, high[rows], named)

    def answer(self, state: State[Truth, Notebook], rows: Ints) -> Fields:
        return {}

    def score(self, state: State[Truth, Notebook], rows: Ints, verdict: Fields, spent: Floats) -> Scorecard:
        left = 1.0 + state.notebook.high[rows] - state.notebook.low[rows]
        return Scorecard(1.0 * (left == 1), {"places_left": left})

    def witness(self, state: State[Truth, Notebook], movers: Movers) -> Ints:
        place, low, high = (array[movers.rows] for array in (*state.truth, *state.notebook))
        actions, open_ = stops(len(place)), low < high
        actions[:, 0], actions[:, 1] = ASK * open_, (place - (low < place)) * open_
        return actions

    def reveal(self, state: State[Truth, Notebook], row: int) -> str:
        return f"The hider was at {state.truth.place[row] + 1}."

    def draw(self, turn: Turn[Notebook]) -> Scene:
        return picture.draw(self.settings.nodes, turn.known, int(turn.movers.rows[0]))

    def explain(self, state: State[Truth, Notebook], row: int, verdict: Fields, spent: float) -> Explanation:
        return picture.explain(state, row)

    def best_response(self, investigator: Player) -> Response | None:
        found = chances_found(investigator, self.views[Side.INVESTIGATOR], self.settings.nodes, self.settings.queries)
        return None if found is None else Response(Hider(int(found.argmin())), min(float(found.min()), 1.0))
