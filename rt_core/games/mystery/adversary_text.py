"""The adversary's text view of the whole case, and the truth as it is told after the verdict."""

from typing import ClassVar

from rt_core.contract.state import State
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import Stop, Tool
from rt_core.games.mystery.state import Notebook, Tactic, Truth
from rt_core.games.mystery.wording import Wording
from rt_core.protocol.naming import find

Known = State[Truth, Notebook]


class Move(Tool):
    tactic: ClassVar[Tactic]
    lead: str


class Bury(Move):
    """Move a lead's required evidence one step deeper. Costs 1."""

    tool, tactic = "bury", Tactic.BURY


class FalseTrail(Move):
    """Make a needed lead unlock two strong ones about a suspect, which go nowhere. Costs 1."""

    tool, tactic = "false_trail", Tactic.FALSE_TRAIL
    suspect: str


class Frame(Move):
    """Plant in a needed lead a false charge against an innocent, once for each. Costs 1."""

    tool, tactic = "frame", Tactic.FRAME
    suspect: str


class FalseAlibi(Move):
    """Plant in a needed lead a lie that clears the culprit, once. Costs 1."""

    tool, tactic = "false_alibi", Tactic.FALSE_ALIBI


MOVES = (Bury, FalseTrail, Frame, FalseAlibi)


class AdversaryText(Text[Known]):
    tools = (*MOVES, Stop)

    def __init__(self, words: Wording) -> None:
        self._words = words

    def brief(self, known: Known, row: int) -> str:
        task = "Keep the investigator from finding every required piece of evidence. The leads:"
        leads = [self._lead(known.truth, row, index) for index in range(known.truth.plot[row].leads)]
        return "\n".join([self._culprit(known.truth, row), task, *leads])

    def resolve(self, known: Known, row: int, call: Tool) -> Action:
        assert isinstance(call, Move)
        suspects = self._suspects(known.truth, row)
        action = (call.tactic, len(suspects) + find("lead", call.lead, self._leads(known.truth, row)))
        return (*action, find("suspect", call.suspect, suspects)) if isinstance(call, FalseTrail | Frame) else action

    def phrase(self, known: Known, row: int, action: Action) -> Tool:
        move, suspects = MOVES[action[0] - 1], self._suspects(known.truth, row)
        named = {"lead": self._leads(known.truth, row)[action[1] - len(suspects)]}
        return move(**named | ({"suspect": suspects[action[2]]} if "suspect" in move.model_fields else {}))

    def result(self, known: Known, row: int, action: Action) -> str:
        truth, plot = known.truth, known.truth.plot[row]
        if action[0] in (Tactic.FRAME, Tactic.FALSE_ALIBI):
            return f"Planted {self._piece(truth, row, plot.pieces - 1)}"
        first = plot.leads - 1 if action[0] == Tactic.BURY else truth.leads[row, plot.leads - 1].parent
        return "\n".join(self._lead(truth, row, index) for index in range(first, plot.leads))

    def reveal(self, truth: Truth, row: int) -> str:
        pieces, leads = truth.pieces[row, : truth.plot[row].pieces], self._leads(truth, row)
        told = [index for index, piece in enumerate(pieces) if piece.required or piece.lie]
        lines = [f"{leads[pieces[index].lead]} gives {self._piece(truth, row, index)}" for index in told]
        return "\n".join([self._culprit(truth, row), *lines])

    def _culprit(self, truth: Truth, row: int) -> str:
        suspects = self._suspects(truth, row)
        return f"Of {', '.join(suspects)}, the culprit is {suspects[truth.plot[row].culprit]}."

    def _suspects(self, truth: Truth, row: int) -> list[str]:
        return [self._words.suspects[name] for name in truth.suspects[row].name]

    def _leads(self, truth: Truth, row: int) -> list[str]:
        calls = (self._words.calls[name] for name in truth.leads[row, : truth.plot[row].leads].name)
        return [" ".join([call.action, *call.arguments.values()]) for call in calls]

    def _lead(self, truth: Truth, row: int, index: int) -> str:
        lead, names = truth.leads[row, index], self._leads(truth, row)
        needs = " and ".join(name for i, name in enumerate(names) if lead.needs >> i & 1)
        facts = [f"after {needs}" if needs else "open", "needed" if lead.needed else "a dead end"]
        held = [i for i in range(truth.plot[row].pieces) if truth.pieces[row, i].lead == index]
        line = f"{names[index]} ({', '.join(facts)}): {self._words.hint(truth.suspects[row], lead)}"
        return "\n  ".join([line, *(self._piece(truth, row, i) for i in held)])

    def _piece(self, truth: Truth, row: int, index: int) -> str:
        piece = truth.pieces[row, index]
        tags = "".join(f" [{tag}]" for tag in ("hearsay", "lie", "required") if piece[tag])
        return self._words.claim(truth.suspects[row], piece, piece.code) + tags
