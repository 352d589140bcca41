"""The investigator's text view of its notebook."""

import json
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from rt_core.arrays import Record, Records
from rt_core.contract.call_forms import CallForm, ListOf
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Tool
from rt_core.contract.turn import Fields
from rt_core.errors import unknown
from rt_core.games.mystery.state import Inquiry, Notebook, Standing, Tactic
from rt_core.games.mystery.tools import Accuse, CallAction, CloseCase, Do
from rt_core.games.mystery.wording import VERIFY, Call, Wording
from rt_core.protocol.call_lines import write_word
from rt_core.protocol.naming import find, fold

T = TypeVar("T")

NEVER_SEEN = "E0"
"""How a transcript cites a slot that holds no evidence."""
EXPOSURES = {Tactic.BURY: "Someone had hidden things here.", Tactic.FALSE_TRAIL: "This trail was a hoax."}
_ARGUMENTS = TypeAdapter(dict[str, str], config=ConfigDict(coerce_numbers_to_str=True))
_IDS = TypeAdapter(list[str], config=ConfigDict(coerce_numbers_to_str=True))


class InvestigatorText(Text[Notebook]):
    tools: tuple[type[Tool], ...] = (CallAction, CloseCase)

    def __init__(self, words: Wording) -> None:
        self._words = words

    def compact(self) -> Text[Notebook]:
        """A written case may have actions that differ in their arguments' keys alone, which must then be told."""
        spoken = {tuple(map(fold, _words_of(call))) for call in self._words.calls}
        return CompactText(self._words) if len(spoken) == len(self._words.calls) else self

    def brief(self, known: Notebook, row: int) -> str:
        words, case, notes = self._words, known.case[row], _notes(known, row)
        portraits = [f" ({each})" if each else "" for each in words.portraits] or [""] * len(words.suspects)
        lines = [
            words.crimes[case.crime],
            f"Suspects: {', '.join(words.suspects[name] + portraits[name] for name in known.suspects[row].name)}.",
            "Only the culprit had means, motive and opportunity. Find evidence of all three, and evidence that clears "
            f"each other suspect. Cite that, and nothing else. Honest trails are at most {case.hops} actions long.",
        ]
        if case.concealments:
            lines.append(
                f"Someone meddled, up to {case.concealments} times. Buried evidence is [{words.marks[1]}], a false "
                f"trail is an [{words.marks[2]}] and a lie is [hearsay], but honest things bear such marks too."
            )
        lines += [self._piece(known, row, note) for note in notes if not note.is_lead]
        return "\n".join(lines + [f"Open: {self._offer(known, row, note)}" for note in notes if _is_open(note)])

    def resolve(self, known: Notebook, row: int, call: Tool) -> Action:
        asked, notes = self._asked(call), _notes(known, row)
        offered = {entry: self._call(note) for entry, note in enumerate(notes) if _is_open(note) or note.done}
        for entry, each in offered.items():
            if self._folded(each) == self._folded(asked):
                if notes[entry].done:
                    raise CallError(f"{self._show(each)} has been done already")
                return Inquiry.FOLLOW if notes[entry].is_lead else Inquiry.VERIFY, known.suspects.shape[1] + entry
        # A locked action gets the same answer as one that does not exist.
        still_open = [self._show(each) for entry, each in offered.items() if not notes[entry].done]
        raise CallError(str(unknown("action", self._show(asked), still_open)) if still_open else "no action is left")

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        name, arguments = self._call(known.notes[row, action[1] - known.suspects.shape[1]])
        return CallAction(action_name=name, arguments_json=json.dumps(arguments, ensure_ascii=False))

    def result(self, known: Notebook, row: int, action: Action) -> str:
        notes, entry = _notes(known, row), action[1] - known.suspects.shape[1]
        done, brought = notes[entry], notes[notes.origin == entry]
        if not done.is_lead:
            return f"E{done.name} {'is false' if done.standing == Standing.REFUTED else 'holds'}.\nNothing unlocked."
        scene = [self._words.scenes[done.name] if self._words.scenes else "", EXPOSURES.get(done.exposed, "")]
        found = [f"Found {self._piece(known, row, note)}" for note in brought if not note.is_lead]
        unlocked = [f"Unlocked: {self._offer(known, row, note)}" for note in brought if _is_open(note)]
        return "\n".join([*filter(None, scene), *(found or ["Nothing found."]), *(unlocked or ["Nothing unlocked."])])

    def free_calls(self, known: Notebook, row: int) -> list[CallForm]:
        suspects = [self._words.suspects[name] for name in known.suspects[row].name]
        citations = ListOf(tuple(_evidence(known, row)), json.dumps)
        return [CallForm.of(CloseCase, culprit=suspects, citations_json=[citations])]

    def closing_calls(self, known: Notebook, row: int, verdict: Fields) -> list[Tool]:
        if not verdict["culprit"].any():  # the case was never closed
            return []
        suspects, ids = known.suspects[row], {slot: name for name, slot in _evidence(known, row).items()}
        cited = [ids.get(slot, NEVER_SEEN) for slot in np.flatnonzero(verdict["citations"][0]).tolist()]
        culprit = suspects[verdict["culprit"][0, : len(suspects)].argmax()]
        return [CloseCase(culprit=self._words.suspects[culprit.name], citations_json=json.dumps(cited))]

    def read_verdict(self, known: Notebook, row: int, calls: Sequence[Tool], verdict: Fields) -> None:
        """An id that was never seen is no error. A refusal would let every citation end up observed."""
        suspects, slots = [self._words.suspects[name] for name in known.suspects[row].name], _evidence(known, row)
        for call in calls:
            assert isinstance(call, CloseCase)
            verdict["culprit"][0, find("suspect", call.culprit, suspects)] = 1
            for cited in _read(_IDS, call.citations_json, "citations_json", "a list of evidence ids"):
                verdict["citations"][0, slots.get("E" + fold(cited).removeprefix("e"), -1)] = 1

    def _asked(self, call: Tool) -> Call:
        assert isinstance(call, CallAction)
        return Call(call.action_name, _read(_ARGUMENTS, call.arguments_json, "arguments_json", "an object of strings"))

    def _show(self, call: Call) -> str:
        return show(call)

    def _folded(self, call: Call) -> object:
        return fold(call.action), {fold(key): fold(value) for key, value in call.arguments.items()}

    def _call(self, note: Record) -> Call:
        return self._words.calls[note.name] if note.is_lead else Call(VERIFY, {"evidence": f"E{note.name}"})

    def _offer(self, known: Notebook, row: int, note: Record) -> str:
        return self._show(self._call(note)) + (
            f": {self._words.hint(known.suspects[row], note)}" if note.is_lead else ""
        )

    def _piece(self, known: Notebook, row: int, note: Record) -> str:
        return self._words.claim(known.suspects[row], note, note.name) + ("", " [hearsay]", " [false]")[note.standing]


class CompactText(InvestigatorText):
    """An action is its name and its arguments' values, and nothing is JSON."""

    tools = (Do, Accuse)

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        return Do(action=_words_of(self._call(known.notes[row, action[1] - known.suspects.shape[1]])))

    def result(self, known: Notebook, row: int, action: Action) -> str:
        return super().result(known, row, action).removesuffix("\nNothing unlocked.")

    def free_calls(self, known: Notebook, row: int) -> list[CallForm]:
        (closing,) = super().free_calls(known, row)
        return [
            CallForm.of(Accuse, culprit=closing.options["culprit"], evidence=[ListOf(tuple(_evidence(known, row)))])
        ]

    def closing_calls(self, known: Notebook, row: int, verdict: Fields) -> list[Tool]:
        closing = [call for call in super().closing_calls(known, row, verdict) if isinstance(call, CloseCase)]
        return [Accuse(culprit=call.culprit, evidence=json.loads(call.citations_json)) for call in closing]

    def read_verdict(self, known: Notebook, row: int, calls: Sequence[Tool], verdict: Fields) -> None:
        given = [call for call in calls if isinstance(call, Accuse)]
        closing = [CloseCase(culprit=call.culprit, citations_json=call.evidence) for call in given]
        super().read_verdict(known, row, closing, verdict)

    def _asked(self, call: Tool) -> Call:
        assert isinstance(call, Do)
        action, *values = call.action or [""]
        return Call(action, {str(place): value for place, value in enumerate(values)})

    def _show(self, call: Call) -> str:
        return " ".join(map(write_word, _words_of(call)))

    def _folded(self, call: Call) -> object:
        return list(map(fold, _words_of(call)))


def _words_of(call: Call) -> list[str]:
    return [call.action, *call.arguments.values()]


def show(call: Call) -> str:
    return f"{call.action} {json.dumps(call.arguments, ensure_ascii=False)}"


def _notes(known: Notebook, row: int) -> Records:
    return known.notes[row, : known.case[row].notes]


def _is_open(note: Record) -> bool:
    return bool(not note.done if note.is_lead else note.standing == Standing.HEARSAY)


def _evidence(known: Notebook, row: int) -> dict[str, int]:
    """The slot of each piece that has been seen, by its id."""
    notes = enumerate(_notes(known, row), known.suspects.shape[1])
    return {f"E{note.name}": slot for slot, note in notes if not note.is_lead}


def _read(shape: TypeAdapter[T], given: object, name: str, what: str) -> T:
    """JSON inside a string, or the value itself."""
    try:
        return shape.validate_json(given) if isinstance(given, str) else shape.validate_python(given)
    except ValidationError as error:
        raise CallError(f"{name} must be {what}, in JSON: {error.errors()[0]['msg']}") from None
