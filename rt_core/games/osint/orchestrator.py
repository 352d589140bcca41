"""The seat that plans a swarm's stages: its two views of the shared notebook, and its script."""

from enum import IntEnum

import numpy as np

from rt_core.arrays import NONE, Bools, Floats, Ints
from rt_core.contract.layout import Argument, Layout, Verb, names
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Effect, Tool
from rt_core.contract.turn import Fields, Player, Turn, stops
from rt_core.contract.view import Movers, Observation, View
from rt_core.games.osint.deduce import EXPLORING, LINKING
from rt_core.games.osint.prose import Prose
from rt_core.games.osint.schema import MAX_TRAILS, Role
from rt_core.games.osint.state import Notebook, notebook_of
from rt_core.games.osint.swarm import count_leads
from rt_core.games.osint.wording import Wording
from rt_core.kernels import kernel

SPAWN = 1
SETS = np.arange(1 << MAX_TRAILS)
"""An argument is a set of trails, as bits."""
BITS = 1 << np.arange(MAX_TRAILS)


class Feature(IntEnum):
    """Of a trail: the leads that each subtask has."""

    TO_LINK = 0
    TO_EXPLORE = 1


class Spawn(Tool):
    """Send one member for each trail's number in either list. They work at once. Costs 1."""

    tool = "spawn"
    explorers: tuple[int, ...] = ()
    linkers: tuple[int, ...] = ()


class SpawnReasoner(Tool):
    """Hand over to the reasoner, who answers."""

    tool, effect = "spawn_reasoner", Effect.STOP


def plans(actions: Ints) -> Ints:
    """The subtasks of each action, as the bits of a note's `work`."""
    bits: Ints = actions[:, 1] * EXPLORING + actions[:, 2] * LINKING
    return bits


class OrchestratorView(View[Notebook]):
    _sets = tuple(map(str, SETS))
    layout = Layout(
        features=names(Feature),
        summary=("members",),
        links=(),
        verbs=(Verb("spawn_reasoner"), Verb("spawn", 1, (Argument("explorers", _sets), Argument("linkers", _sets)))),
    )

    def __init__(self) -> None:
        super().__init__(MAX_TRAILS, 1)

    def observe(self, known: Notebook, movers: Movers, seen: Observation) -> None:
        case, count = known.case[movers.rows], len(movers.rows)
        _count_all(known, movers.rows, seen.features)
        seen.entities[:count], seen.summary[:count, 0] = case.trails, case.members
        seen.legal[:count, SPAWN] = _fit(case.trails, case.members)

    def narrow(self, known: Notebook, movers: Movers, actions: Ints, position: int, options: Bools) -> None:
        case = known.case[movers.rows]
        options[:] = _fit(case.trails, case.members - np.bitwise_count(actions[:, 1]))
        options[:, 0] = actions[:, 1] > 0


def _fit(trails: Ints, members: Ints) -> Bools:
    """The sets of trails that there are members for: [rows, sets]."""
    fitting: Bools = (SETS >> trails[:, None] == 0) & (np.bitwise_count(SETS) <= members[:, None])
    return fitting


@kernel
def _count_all(notebook: Notebook, rows: Ints, features: Floats) -> None:
    for i in range(len(rows)):
        book = notebook_of(notebook, rows[i])
        for trail in range(book.case.trails):
            features[i, trail, Feature.TO_LINK.value] = count_leads(book, Role.LINKER, trail)
            features[i, trail, Feature.TO_EXPLORE.value] = count_leads(book, Role.EXPLORER, trail)


class Dispatcher(Player):
    """Gives out every subtask that has a lead, the linkers' first, while members last."""

    def act(self, turn: Turn[Notebook]) -> Ints:
        seen, actions = turn.observation, stops(len(turn))
        wanted = seen.features[:, :MAX_TRAILS].transpose(0, 2, 1).reshape(len(turn), -1) > 0
        given = wanted & (wanted.cumsum(axis=1) <= seen.summary)
        sets = given.reshape(len(turn), len(Feature), MAX_TRAILS) @ BITS
        actions[:, 0] = SPAWN * given.any(axis=1)
        actions[:, 1], actions[:, 2] = sets[:, Feature.TO_EXPLORE], sets[:, Feature.TO_LINK]
        return actions


class OrchestratorText(Text[Notebook]):
    tools = (Spawn, SpawnReasoner)

    def __init__(self, words: Wording) -> None:
        self._words = words

    def brief(self, known: Notebook, row: int) -> str:
        rules = (
            "You lead a swarm, and each line above is a trail. An explorer searches where nothing is known yet, "
            "and a linker reads what was found. Members have few lookups each. Finish in few stages."
        )
        return "\n".join([*Prose(self._words, known, row).task(), rules, self._board(known, row)])

    def resolve(self, known: Notebook, row: int, call: Tool) -> Action:
        assert isinstance(call, Spawn)
        case, lists = known.case[row], (call.explorers, call.linkers)
        if not all(1 <= trail <= case.trails for each in lists for trail in each):
            raise CallError(f"the trails are numbered 1 to {case.trails}")
        if any(len(set(each)) < len(each) for each in lists):
            raise CallError("a trail takes one explorer and one linker at most")
        if not 1 <= sum(map(len, lists)) <= case.members:
            raise CallError(f"spawn 1 to {case.members} members, or the reasoner")
        return SPAWN, *(sum(1 << trail - 1 for trail in each) for each in lists)

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        explorers, linkers = (tuple(np.flatnonzero(bits & BITS) + 1) for bits in action[1:3])
        return Spawn(explorers=explorers, linkers=linkers)

    def result(self, known: Notebook, row: int, action: Action) -> str:
        return ""

    def news(self, known: Notebook, row: int, seat: int) -> str:
        return self._board(known, row)

    def closing_calls(self, known: Notebook, row: int, verdict: Fields) -> list[Tool]:
        return [SpawnReasoner()]

    def _board(self, known: Notebook, row: int) -> str:
        case, leads = known.case[row], np.zeros((1, MAX_TRAILS, len(Feature)), np.float32)
        _count_all(known, np.array([row]), leads)
        lines = [
            f"Trail {trail + 1}: " + ("done." if case.done >> trail & 1 else f"{explore} to explore, {link} to link.")
            for trail, (link, explore) in enumerate(leads[0, : case.trails].astype(int))
        ]
        sure = "not known yet" if case.answer == NONE else "known"
        return "\n".join([*lines, f"The answer is {sure}. Members: {case.members}."])
