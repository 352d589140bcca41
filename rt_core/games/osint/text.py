"""The investigator's text view of its notebook."""

from collections.abc import Sequence

import numpy as np

from rt_core.arrays import Record
from rt_core.contract.call_forms import CallForm
from rt_core.contract.text import Action, Text
from rt_core.contract.tools import CallError, Tool
from rt_core.contract.turn import Fields
from rt_core.games.osint import compact
from rt_core.games.osint.prose import Prose
from rt_core.games.osint.schema import NODE_KINDS, TAKES, Lookup, Role
from rt_core.games.osint.searching import best_lines, best_name, exact_name
from rt_core.games.osint.state import Notebook
from rt_core.games.osint.swarm import open_lookups
from rt_core.games.osint.tools import LOOKUPS, AddEdge, Answer, Get, Search, SearchMemory, SearchSharedContext
from rt_core.games.osint.wording import RELATIONS, Wording
from rt_core.kernels import in_python
from rt_core.protocol.naming import find

TARGETS = {
    Lookup.GET_POST: "post",
    Lookup.GET_THREAD: "thread",
    **dict.fromkeys((Lookup.GET_USER_POSTS, Lookup.GET_USER_ACTIVITY, Lookup.GET_CONNECTIONS), "account"),
}


class InvestigatorText(Text[Notebook]):
    tools: tuple[type[Tool], ...] = (*LOOKUPS, SearchMemory, SearchSharedContext, AddEdge, Answer)
    prose = Prose

    def __init__(self, words: Wording) -> None:
        self._words = words

    def compact(self) -> Text[Notebook]:
        return CompactText(self._words)

    def brief(self, known: Notebook, row: int) -> str:
        prose, words = self.prose(self._words, known, row), self._words
        rules = (
            "Add every edge on the way, and no other. An alias stands for its owner, which is one more edge. "
            "Facts about a name are most often on the [platform] after it. "
            f"A post marked {words.new} or {words.viral} may be false. "
            f"A lookup costs 1. The relations are {', '.join(RELATIONS)}."
        )
        return "\n".join([*prose.task(), rules, *prose.findings(), *prose.recent(), *prose.subtask()])

    def resolve(self, known: Notebook, row: int, call: Tool) -> Action:
        lookup, asked = self._asked(call)
        prose, bit = self.prose(self._words, known, row), 1 << lookup
        # Of a post's two readings, the first was the one listed.
        named = {prose.label(i): i for i in reversed(range(len(prose.notes))) if TAKES[prose.notes[i].kind] & bit}
        what, is_search = TARGETS.get(lookup, "name"), issubclass(LOOKUPS[lookup - 1], Search)
        entry = best_name(asked, named) if is_search else exact_name(what, asked, named)
        if prose.notes[entry].spent & bit:
            raise CallError(f"{call.tool} has no more on {prose.label(entry)}; search_memory shows what you have found")
        if not in_python(open_lookups)(prose.notes[entry], int(prose.case.role), int(prose.case.trail)) & bit:
            raise CallError(f"that is not your subtask. {prose.subtask()[0]}")
        return lookup, entry

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        tool = LOOKUPS[action[0] - 1]
        return tool(**dict.fromkeys(tool.model_fields, self._words.label(known.notes[row, action[1]])))

    def result(self, known: Notebook, row: int, action: Action) -> str:
        prose = self.prose(self._words, known, row)
        target, lines = prose.notes[action[1]], prose.findings(shared=False, latest=True)
        lines = self._thread(prose, target, lines) if action[0] == Lookup.GET_THREAD else lines or ["Nothing new."]
        return "\n".join(lines + ([] if target.spent >> action[0] & 1 else ["Repeat the call for more."]))

    def news(self, known: Notebook, row: int, seat: int) -> str:
        prose = self.prose(self._words, known, row)
        shared = prose.findings(shared=True, latest=True)
        return "\n".join([*["Your team has shared:"] * bool(shared), *shared, *prose.subtask()])

    def reply(self, known: Notebook, row: int, call: Tool, verdict: Fields) -> str:
        prose = self.prose(self._words, known, row)
        if isinstance(call, SearchMemory):
            return best_lines(call.query, prose.findings(shared=False))
        if isinstance(call, SearchSharedContext):
            return best_lines(call.query, prose.task() + prose.findings(shared=True))
        edges = (" ".join(prose.edge(entry)) for entry in _named(verdict, "edges"))
        return f"Working graph: {'; '.join(edges)}."

    def free_calls(self, known: Notebook, row: int) -> list[CallForm]:
        """Any edge between known names may be claimed, since to list those that were read would do the reading."""
        prose = self.prose(self._words, known, row)
        searches = [CallForm.of(SearchMemory), CallForm.of(SearchSharedContext)]
        if prose.case.role != Role.REASONER:
            return [*searches, CallForm.only(Answer())]
        nodes = list(map(prose.label, np.flatnonzero(prose.notes.kind < NODE_KINDS).tolist()))
        edges = CallForm.of(AddEdge, source=nodes, relation=prose.relations(), target=nodes)
        return [*searches, edges, CallForm.of(Answer, node=[*nodes, None])]

    def closing_calls(self, known: Notebook, row: int, verdict: Fields) -> list[Tool]:
        prose = self.prose(self._words, known, row)
        edges = [prose.edge(entry) for entry in _named(verdict, "edges")]
        answer = next(map(prose.label, _named(verdict, "answer")), None)
        return [*(AddEdge(source=one, relation=how, target=other) for one, how, other in edges), Answer(node=answer)]

    def read_verdict(self, known: Notebook, row: int, calls: Sequence[Tool], verdict: Fields) -> None:
        prose = self.prose(self._words, known, row)
        nodes = {prose.label(entry): entry for entry in np.flatnonzero(prose.notes.kind < NODE_KINDS).tolist()}
        for call in calls:
            if prose.case.role != Role.REASONER and call != Answer():
                raise CallError("only the reasoner gives the verdict; answer with no node leaves the swarm")
            if isinstance(call, AddEdge):
                verdict["edges"][0, _evidence(prose, nodes, call)] = 1
            elif isinstance(call, Answer) and call.node is not None:
                verdict["answer"][0, exact_name("name", call.node, nodes)] = 1

    def _asked(self, call: Tool) -> tuple[Lookup, str]:
        assert isinstance(call, Search | Get)
        return call.lookup, call.query if isinstance(call, Search) else call.id

    def _thread(self, prose: Prose, thread: Record, posts: list[str]) -> list[str]:
        return [f"On the {RELATIONS[thread.relation]} of {prose.label(thread.subject)}:", *(posts or ["Nothing new."])]


class CompactText(InvestigatorText):
    tools = (*compact.TOOLS, SearchMemory, SearchSharedContext, AddEdge, Answer)
    prose = compact.CompactProse

    def brief(self, known: Notebook, row: int) -> str:
        prose, words = self.prose(self._words, known, row), self._words
        rules = (
            "Follow the relations from each name. Add every edge on the way, and no other. An alias adds an edge, to "
            f"its owner. A post marked {words.new} or {words.viral} may be false. A lookup costs 1."
        )
        return "\n".join([rules, *prose.task(), *prose.findings(), *prose.recent(), *prose.subtask()])

    def phrase(self, known: Notebook, row: int, action: Action) -> Tool:
        return compact.call_for(action[0], self._words.label(known.notes[row, action[1]]))

    def reply(self, known: Notebook, row: int, call: Tool, verdict: Fields) -> str:
        """The working graph is the edges that the seat itself has added, so it is not told again."""
        return "OK" if isinstance(call, AddEdge) else super().reply(known, row, call, verdict)

    def _asked(self, call: Tool) -> tuple[Lookup, str]:
        return compact.lookup_of(call)

    def _thread(self, prose: Prose, thread: Record, posts: list[str]) -> list[str]:
        """Each post names the topic."""
        return posts or [prose.line(thread), "Nothing new."]


def _named(verdict: Fields, field: str) -> list[int]:
    return list(map(int, np.flatnonzero(verdict[field][0])))


def _evidence(prose: Prose, nodes: dict[str, int], edge: AddEdge) -> int:
    source, target = (exact_name("name", each, nodes) for each in (edge.source, edge.target))
    notes, relation = prose.notes, find("relation", edge.relation, RELATIONS)
    found = np.flatnonzero((notes.subject == source) & (notes.relation == relation) & (notes.object == target))
    if not len(found):
        claim = f"{prose.label(target)} is the {RELATIONS[relation]} of {prose.label(source)}"
        raise CallError(f"nothing that you have read says that {claim}")
    return int(found[0])
