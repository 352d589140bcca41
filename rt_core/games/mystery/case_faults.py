"""What can be wrong with a written case that is well formed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import networkx as nx

from rt_core.contract.layout import names
from rt_core.errors import unknown
from rt_core.games.mystery.case_file import CaseFile, Evidence
from rt_core.games.mystery.state import Aspect
from rt_core.games.mystery.wording import VERIFY
from rt_core.protocol.naming import fold

ACCUSING = re.compile(
    r"\b(culprit|guilty|murderer|killer|thief|did it|to blame|(?:killed|murdered|poisoned|stolen|forged) by)\b"
)
DEEDS = r"(?: has| had)? (?:killed|murdered|poisoned|stabbed|stole|stolen|forged)\b(?! by)"
TITLES = {"the", "mrs", "miss", "sir", "lady", "lord", "doctor", "old", "young"}


def faults(case: CaseFile, budget: int) -> list[str]:
    """Names come first, since the rest cannot be judged while one is wrong."""
    return list(_naming(case)) or [*_reach(case, budget), *_ambiguity(case), *_giveaways(case)]


def lead_graph(case: CaseFile) -> "nx.DiGraph[str]":
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(map(fold, case.actions))
    graph.add_edges_from((fold(need), fold(key)) for key, lead in case.actions.items() for need in lead.after)
    return graph


def is_required(case: CaseFile, piece: Evidence) -> bool:
    return bool(piece.clears) or fold(piece.implicates or "") == fold(case.culprit)


def needed_leads(case: CaseFile) -> set[str]:
    graph, required = lead_graph(case), {fold(key) for key, each in case.evidence.items() if is_required(case, each)}
    holders = {fold(key) for key, lead in case.actions.items() if required & set(map(fold, lead.finds))}
    return holders.union(*(nx.ancestors(graph, each) for each in holders))


def _naming(case: CaseFile) -> Iterator[str]:
    kinds: dict[str, Iterable[str]] = {"suspect": case.suspects, "action": case.actions, "evidence": case.evidence}
    for kind, keys in kinds.items():
        yield from (f"the {kind} {key!r} is given twice" for key in _repeated(map(fold, keys)))
        yield from (f"a key under {kind} is blank" for key in keys if not fold(key))
    uses = [("culprit", "suspect", case.culprit)]
    uses += [(f"evidence.{key}", "suspect", each.about) for key, each in case.evidence.items() if each.about]
    for key, lead in case.actions.items():
        uses += [(f"actions.{key}.after", "action", each) for each in lead.after]
        uses += [(f"actions.{key}.finds", "evidence", each) for each in lead.finds]
        uses += [(f"actions.{key}.hint", "suspect", lead.hint.about)] if lead.hint.about else []
        if fold(lead.name) == VERIFY:
            yield f"actions.{key}: the name {VERIFY!r} is kept for checking hearsay"
    for where, kind, name in uses:
        if fold(name) not in map(fold, kinds[kind]):
            yield f"{where}: {unknown(kind, name, kinds[kind])}"
    calls = (fold(" ".join([lead.name, *sorted(map(fold, lead.arguments.values()))])) for lead in case.actions.values())
    yield from (f"two actions are both {call!r}" for call in _repeated(calls))


def _reach(case: CaseFile, budget: int) -> Iterator[str]:
    graph, locked = lead_graph(case), set[str]()
    for knot in nx.strongly_connected_components(graph):
        if graph.subgraph(knot).number_of_edges():
            cycle = [edge[0] for edge in nx.find_cycle(graph.subgraph(knot), min(knot))]
            yield f"a cycle, in which each action waits for the one before: {' -> '.join([*cycle, cycle[0]])}"
            locked |= knot | nx.descendants(graph, min(knot))
    for key in case.evidence:
        holders = [fold(name) for name, lead in case.actions.items() if fold(key) in map(fold, lead.finds)]
        if len(holders) > 1:
            yield f"the evidence {key!r} may be found by one action only, and is found by {' and '.join(holders)}"
        elif not holders or holders[0] in locked:
            yield f"the evidence {key!r} is unreachable: " + ("a cycle locks it" if holders else "no action finds it")
    if (least := len(needed_leads(case))) > budget:
        yield f"the case is too long for its budget: the required evidence takes {least} actions, and it has {budget}"


def _ambiguity(case: CaseFile) -> Iterator[str]:
    for suspect in case.suspects:
        about = [each for each in case.evidence.values() if fold(each.about or "") == fold(suspect)]
        lacked, had = ([str(x.aspect) for x in about if bool(x.clears) is clears] for clears in (True, False))
        if fold(suspect) == fold(case.culprit):
            if lacked:
                yield f"the culprit is ambiguous: evidence clears {suspect}, who is named as the culprit"
            if missing := [aspect for aspect in names(Aspect) if aspect not in had]:
                yield f"the culprit is ambiguous: no evidence shows that {suspect} had {' or '.join(missing)}"
        elif not lacked:
            yield f"the culprit is ambiguous: no evidence clears {suspect}"
        elif set(lacked) & set(had):
            yield f"the culprit is ambiguous: {suspect} is both cleared and implicated on {lacked[0]}"
        for point in ["clear"] * (len(lacked) > 1) + [f"show the {aspect} of" for aspect in _repeated(had)]:
            yield f"several pieces {point} {suspect}; join them into one, so that it is plain which is required"


def _giveaways(case: CaseFile) -> Iterator[str]:
    """It reads words and not meaning, so it catches slips and cannot prove that a brief is safe."""
    culprit, patterns = fold(case.culprit), _patterns(case.suspects)
    named, leak = _named(case.brief, patterns), "the brief gives the answer:"
    if named == {culprit}:
        yield f"{leak} it names {case.culprit} and no other suspect"
    elif named == set(patterns) - {culprit} and len(named) > 1:
        yield f"{leak} it names every suspect but {case.culprit}"
    portrait = next(f"{name} {words}" for name, words in case.suspects.items() if fold(name) == culprit)
    for sentence in (*re.split(r"(?<!\b[DM]r)(?<!\bMrs)[.!?;]", case.brief), portrait):
        accused = ACCUSING.search(fold(sentence)) and _named(sentence, patterns) == {culprit}
        if accused or re.search(patterns[culprit] + DEEDS, fold(sentence)):
            yield f"{leak} {sentence.strip()!r}"
    for key, piece in case.evidence.items():
        if is_required(case, piece) and fold(piece.text).rstrip(".") in fold(case.brief):
            yield f"{leak} it repeats the evidence {key!r}"


def _patterns(suspects: Iterable[str]) -> dict[str, str]:
    """A suspect is named by their whole name, or by a word of it that is no other suspect's."""
    words = {name: set(re.findall(r"\w{3,}", name)) - TITLES for name in map(fold, suspects)}
    shared = set(_repeated(word for own in words.values() for word in own))
    return {name: rf"\b(?:{'|'.join(map(re.escape, [name, *own - shared]))})\b" for name, own in words.items()}


def _named(text: str, patterns: Mapping[str, str]) -> set[str]:
    return {name for name, pattern in patterns.items() if re.search(pattern, fold(text))}


def _repeated(items: Iterable[str]) -> list[str]:
    return [item for item, count in Counter(items).items() if count > 1]
