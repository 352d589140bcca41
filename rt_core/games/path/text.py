"""Both text views. In words, places are numbered from 1."""

from rt_core.contract.state import State
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Stop, Tool
from rt_core.games.path.state import ASK, HIDE, Notebook, Truth


class Ask(Tool):
    """Learn on which side of the edge after this place the hider is. Costs 1."""

    tool = "ask"
    after: int


class Hide(Tool):
    """Move to a place. Costs 1."""

    tool = "hide"
    place: int


class SeekerText(Text[Notebook]):
    tools = (Ask, Stop)

    def brief(self, known: Notebook, row: int) -> str:
        return f"Someone hides on a line of places. You win if only one is left.\n{self.result(known, row, ())}"

    def resolve(self, known: Notebook, row: int, call: Tool) -> Action:
        assert isinstance(call, Ask)
        if not int(known.low[row]) < call.after <= int(known.high[row]):
            raise CallError(f"the edge after {call.after} would tell nothing. {self.result(known, row, ())}")
        return ASK, call.after - 1

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        return Ask(after=action[1] + 1)

    def result(self, known: Notebook, row: int, action: Action) -> str:
        low, high = known.low[row] + 1, known.high[row] + 1
        return f"The hider is at {low}." if low == high else f"The hider is at one of {low} to {high}."


class HiderText(Text[State[Truth, Notebook]]):
    tools = (Hide, Stop)

    def brief(self, known: State[Truth, Notebook], row: int) -> str:
        return f"Hide on a line of places 1 to {known.notebook.high[row] + 1}. You are at {known.truth.place[row] + 1}."

    def resolve(self, known: State[Truth, Notebook], row: int, call: Tool) -> Action:
        assert isinstance(call, Hide)
        if not 1 <= call.place <= int(known.notebook.high[row]) + 1:
            raise CallError(f"there is no place {call.place}")
        return HIDE, call.place - 1

    def phrase(self, known: State[Truth, Notebook], row: int, action: Action) -> Tool:
        return Hide(place=action[1] + 1)

    def result(self, known: State[Truth, Notebook], row: int, action: Action) -> str:
        return "Hidden."
